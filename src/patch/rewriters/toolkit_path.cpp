#include <fmt/format.h>

#include <set>

#include "patch/job.h"
#include "patch/rewriters/registry.h"
#include "patch/script_flags.h"
#include "syntax/structure.h"

namespace gpubuild::patch {
namespace {

constexpr std::string_view usual_root = "/usr/local/cuda";

// The toolkit's root within the word, with any version; empty if there is none.
std::string_view root_in(std::string_view word) {
  const std::size_t begin = word.find(usual_root);
  if (begin == std::string_view::npos) {
    return {};
  }
  const std::size_t end =
      std::min(word.find_first_not_of("-.0123456789", begin + usual_root.size()), word.size());
  const bool is_whole =
      (end == word.size() || word[end] == '/') && word[end - 1] != '-' && word[end - 1] != '.';
  return is_whole && (begin == 0 || !is_word_char(word[begin - 1]) ||
                      word[begin - 2 + (begin == 1 ? 1 : 0)] == '-')
             ? word.substr(begin, end - begin)
             : "";
}

void unpin_in_python(Job& job, int string, std::size_t begin, std::size_t end) {
  const Source& source = job.source;
  const std::string_view quote = source[string].substr(0, 1);
  const Token& token = source.token(string);
  // Only a plain string that stands alone can become a sum.
  if (source.content(string).size() + 2 != token.size ||
      !source.is_any(string - 1, {"[", "(", ",", "=", ":"}) ||
      !(source.is_any(string + 1, {"]", ")", ",", "}"}) || source.is_end(string + 1))) {
    return;
  }
  const bool has_head = begin > token.begin + 1;
  const bool has_tail = end + 1 < token.end();
  job.editor.replace_bytes(
      has_head ? begin : token.begin, has_tail ? end : token.end(),
      fmt::format("{1}os.getenv({0}CUDA_HOME{0}, {0}{3}{0}){2}", quote,
                  has_head ? fmt::format("{} + ", quote) : "", has_tail ? fmt::format(" + {}", quote) : "",
                  source.text().substr(begin, end - begin)));
  job.support(string);
}

// The step's helper, with the path that the script had as the default.
void define_cuda_home(Job& job, int use, std::string_view root) {
  job.editor.need_helper(replace_all(job.step.helpers.at(0), usual_root, root), use);
}

// The path is the last resort of a search, or is not for this build.
bool is_meant_as_written(const Source& source, int word) {
  const int first = first_of_line(source, word);
  const std::string_view line = source[Span{first, source.line_end(word)}];
  // In a recipe, a path that no compiler gets may be another machine's.
  const std::string_view text = source[word];
  const bool is_for_compiler = text.starts_with("-I") || text.starts_with("-L") || text.ends_with("/nvcc") ||
                               source.is_any(word - 1, {"-I", "-L"});
  const bool is_command =
      source.indentation(first).starts_with('\t') && !source.is_any(first + 1, {"=", ":=", "?=", "+="});
  return (is_command && (!is_for_compiler || source.is_any(first, {"ssh", "docker"}))) ||
         line.contains("$(shell") || line.contains("$(wildcard") || line.contains("$(or ") ||
         line.contains("$(if ");
}

// Make refuses a variable that leads back to itself.
bool derives_cuda_home(const Source& source) {
  return std::ranges::any_of(source.places_of("CUDA_HOME"), [&](int name) {
    return source.is_any(name + 1, {"=", ":=", "?="}) && source[name + 2].starts_with('$');
  });
}

void unpin_in_make(Job& job, int word, std::size_t begin, std::size_t end) {
  const Source& source = job.source;
  const bool is_value = source.is_any(word - 1, {"=", ":=", "?="}) && source.is_end(word + 1);
  if (is_value && source.is_any(word - 2, {"CUDA_HOME", "CUDA_PATH"})) {
    job.editor.replace(word - 1, "?=");
  } else if (!derives_cuda_home(source) && !source.is_any(word - 1, {"-d", "-e", "-f"}) &&
             !is_meant_as_written(source, word)) {
    job.editor.replace_bytes(begin, end, "$(CUDA_HOME)");
    define_cuda_home(job, word, source.text().substr(begin, end - begin));
  }
}

}  // namespace

void unpin_toolkit_path(Job& job) {
  const Source& source = job.source;
  const std::vector<ScriptWord> words = script_words(source);
  std::set<std::string_view> roots;
  for (const ScriptWord& word : words) {
    roots.insert(root_in(word.text));
  }
  roots.erase("");
  for (const ScriptWord& word : words) {
    const std::string_view root = root_in(word.text);
    // Several toolkits are a choice that the script offers.
    if (root.empty() || !job.admits({.span = {word.token, word.token + 1}}) ||
        !job.may_edit(roots.size() == 1)) {
      continue;
    }
    const std::size_t begin = word.begin + static_cast<std::size_t>(root.data() - word.text.data());
    if (source.language() == Language::Python) {
      unpin_in_python(job, word.token, begin, begin + root.size());
    } else if (source.language() == Language::Make) {
      unpin_in_make(job, word.token, begin, begin + root.size());
    } else if (starts_with_any(command_of(source, word.token), {"set", "list", "add_", "include_", "link_",
                                                                "target_", "cuda_", "get_filename"}) &&
               !source[word.token].starts_with('[')) {
      job.editor.replace_bytes(begin, begin + root.size(), "${CUDA_HOME}");
      define_cuda_home(job, word.token, root);
    }
  }
}

}  // namespace gpubuild::patch
