#include <fmt/format.h>

#include <algorithm>

#include "base/path.h"
#include "patch/job.h"
#include "patch/rewriters/registry.h"
#include "syntax/structure.h"

// A texture reference becomes a __device__ variable that holds a texture object, and a host-side binder with
// its settings. Fetches keep their filtering and what they give out of range.
namespace gpubuild::patch {
namespace {

bool is_fetch(const Source& source, int use) {
  return source.is_any(use - 2, {"tex1Dfetch", "tex1D", "tex2D", "tex3D"}) && source[use - 1] == "(" &&
         source[use + 1] == ",";
}

bool is_setting(const Source& source, int use) {
  return source[use + 1] == "." && source.is_any(use + 2, {"addressMode", "filterMode", "normalized"});
}

// The binder's method for a call that binds the texture at this argument; empty if it is not one, or leaves
// the size open or asks for an offset.
std::string_view binding_of(const Source& source, int use) {
  const int open = source.parent(use);
  const std::vector<Span> arguments = source.arguments(open);
  if (source[use + 1] != "," || is_qualified(source, open - 1)) {
    return {};
  }
  if (source[open - 1] == "cudaBindTextureToArray") {
    return use == open + 1 ? "bind_array" : "";
  }
  if (use != open + 3 || !source.is_any(open + 1, {"0", "NULL", "nullptr"})) {
    return {};
  }
  if (source[open - 1] == "cudaBindTexture2D") {
    return "bind_2d";
  }
  const auto is_format = [&](Span argument) {
    return to_lower(source[argument]).contains("desc") ||
           std::ranges::any_of(source.places_of(source[argument]), [&](int place) {
             return source[place - (source[place - 1] == "&" ? 2 : 1)] == "cudaChannelFormatDesc" ||
                    source.reads(place + 1, {"=", "cudaCreateChannelDesc"});
           });
  };
  const bool has_size = arguments.size() == 5 || (arguments.size() == 4 && !is_format(arguments[3]));
  return source[open - 1] == "cudaBindTexture" && has_size && !source[arguments.back()].contains("_MAX")
             ? "bind"
             : "";
}

// Through `extern`, or because either includes the other.
bool is_used_by_other_file(const Job& job, std::string_view name) {
  const std::string own_name = file_name(job.file.path);
  return std::ranges::any_of(job.tree.files(), [&](const TreeFile& other) {
    const std::string text =
        &other != &job.file && other.language == Language::Cpp ? job.tree.read(other) : "";
    if (!text.contains(name) ||
        !(text.contains(own_name + '"') || text.contains(own_name + '>') || text.contains("extern texture") ||
          job.source.text().contains(file_name(other.path)))) {
      return false;
    }
    return !job.tree.load(other).places_of(name).empty();
  });
}

// Whether the setting is sure to be in the next binding before any kernel reads the texture.
bool is_bound_at_once(const Job& job, int setting, int binding) {
  const Source& source = job.source;
  const auto is_runtimes = [&](int name) {
    return source[name].starts_with("cuda") && !job.tree.sees_declaration(job.file, source, source[name]);
  };
  const int block = source.parent(statement_start(source, binding));
  int outer = source.parent(setting);
  while (outer >= 0 && outer != block) {
    outer = source.parent(outer);
  }
  // A call of the project's own may launch a kernel.
  for (int i = setting; i < statement_start(source, binding); ++i) {
    const bool calls = source.is_word(i) && source[i + 1] == "(" && !is_runtimes(i) && !is_runtimes(i + 2) &&
                       !source.is_any(i, {"if", "for", "printf", "sizeof", "malloc", "make_cudaExtent",
                                          "make_cudaPitchedPtr"});
    if (calls || source[i] == "<<<") {
      return false;
    }
  }
  const bool is_conditional = source.is_any(statement_start(source, binding), {"if", "else"}) &&
                              source.next(statement_start(source, binding) + 1) < binding;
  return outer == block && !is_conditional;
}

// As in tex2D(tex_##n, x, y), which may mean any of them.
bool pastes_names(const Source& source) {
  for (int i = 0; i < source.size(); ++i) {
    if (source[i] == "##" && source[i - 3].starts_with("tex") && source[i - 2] == "(") {
      return true;
    }
  }
  return false;
}

bool port(Job& job, int keyword) {
  const Source& source = job.source;
  const int close = template_end(source, keyword + 1);
  const int name = close + 1;
  const std::string_view parameters = source[Span{keyword + 2, close}];
  const bool reads_elements =
      std::ranges::count(parameters, ',') < 2 || source[close - 1] == "cudaReadModeElementType";
  if (close < 0 || source[name + 1] != ";" || !is_at_namespace_scope(source, keyword) ||
      !job.file.path.ends_with(".cu") || source[keyword - 1] == "extern" || !reads_elements ||
      pastes_names(source) || !uses_of(source, source[name], {0, name}).empty() ||
      is_used_by_other_file(job, source[name])) {
    return false;
  }
  const std::vector<int> uses = uses_of(source, source[name], {name + 1, source.size()});
  const auto is_unbinding = [&](int use) {
    return source.reads(use - 2, {"cudaUnbindTexture", "(", source[name], ")"});
  };
  // One that is never bound here may be bound by name, through the driver.
  const auto is_scoped = [&](int place) { return source[place - 1] == "::"; };
  if (std::ranges::any_of(source.places_of(source[name]), is_scoped) ||
      (!uses.empty() &&
       std::ranges::all_of(uses, [&](int use) { return binding_of(source, use).empty(); }))) {
    return false;
  }
  // An object takes its settings when it is made, so each must come ahead of a binding.
  int next_binding = -1;
  for (auto at = uses.rbegin(); at != uses.rend(); ++at) {
    if (at == uses.rbegin() || function_body(source, *at) != function_body(source, *(at - 1))) {
      next_binding = -1;
    }
    if (is_setting(source, *at)) {
      if (next_binding < 0 || !is_bound_at_once(job, *at, next_binding)) {
        return false;
      }
    } else if (!binding_of(source, *at).empty()) {
      next_binding = *at;
    } else if (!is_fetch(source, *at) && !is_unbinding(*at)) {
      return false;
    }
  }
  const std::string_view type = trim(before(parameters, ","));
  const std::string binder = fmt::format("{}_binder", source[name]);
  job.editor.replace({statement_start(source, keyword), name + 1},
                     fmt::format("static __device__ cudaTextureObject_t {};\nstatic TextureBinder<{}> {}",
                                 source[name], type, binder));
  for (const int use : uses) {
    if (is_fetch(source, use)) {
      job.editor.insert_after(use - 2, fmt::format("<{}>", type));
    } else if (is_setting(source, use)) {
      job.editor.replace({use, use + 3},
                         fmt::format("{}.{}", binder,
                                     source[use + 2] == "normalized" ? "normalizedCoords" : source[use + 2]));
    } else {
      job.editor.replace({source.parent(use) - 1, use + 1},
                         fmt::format("{}.{}({}", binder,
                                     is_unbinding(use) ? "unbind" : binding_of(source, use), source[name]));
    }
  }
  job.support(keyword);
  return true;
}

}  // namespace

void port_textures(Job& job) {
  for (const Match& match : job.matches) {
    const int close = template_end(job.source, match.span.first + 1);
    if (close >= 0 && job.source.is_word(close + 1) && !port(job, match.span.first)) {
      job.report({close + 1, close + 2});
    }
  }
}

}  // namespace gpubuild::patch
