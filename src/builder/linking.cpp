#include "builder/linking.h"

#include <algorithm>
#include <set>

#include "base/embedded.h"
#include "base/json.h"
#include "base/lists.h"
#include "base/parallel.h"
#include "base/path.h"
#include "builder/loading.h"
#include "doctor/binary.h"
#include "platform/files.h"
#include "platform/host.h"
#include "platform/process.h"

namespace gpubuild {

namespace {

// profiles/linking.json.
struct LinkingFacts {
  Strings driver_libraries;  // a machine without a GPU cannot be expected to have these
  Strings driver_symbols;
  Strings host_symbols;  // starts of those that a program gives to its plug-ins
};

void fields(Fields& f, LinkingFacts& facts) {
  f("driver_libraries", facts.driver_libraries);
  f("driver_symbols", facts.driver_symbols);
  f("host_symbols", facts.host_symbols);
}

const LinkingFacts& linking_facts() {
  constexpr const char* path = "profiles/linking.json";
  static const auto facts = Fields::read<LinkingFacts>(embedded_file(path), path, Fields::Unknown::Refuse);
  return facts;
}

bool is_shared_library(const std::string& file) {
  return is_library(file) || file_name(file).contains(".so.");
}

bool lacks_library(std::string_view line) {
  return line.ends_with("=> not found") && !starts_with_any(trim(line), linking_facts().driver_libraries);
}

// cuInit for "cu", but not cudaMalloc; PyList_New for "Py", but not PyramidDown.
bool has_prefix_among(std::string_view symbol, const Strings& prefixes) {
  return std::ranges::any_of(prefixes, [&](const std::string& prefix) {
    const char next = symbol.size() > prefix.size() ? symbol[prefix.size()] : '_';
    return symbol.starts_with(prefix) && (prefix.ends_with('_') || next < 'a' || next > 'z');
  });
}

// _ZN2at5emptyE and _ZTIN2at6TensorE both give 2at...
std::string_view without_mangling(std::string_view symbol) {
  return symbol.starts_with("_Z")
             ? symbol.substr(std::min(symbol.find_first_not_of("_ZNKRTIVS"), symbol.size()))
             : symbol;
}

// Where the products' own libraries and the toolchain's are, before the user has installed anything.
Variables with_all_libraries(const Strings& files, const BuildJob& job) {
  Strings folders = job.environment.list("LD_LIBRARY_PATH");
  for (const std::string& file : files) {
    if (is_shared_library(file)) {
      add_once(folders, parent_of(job.path_of(file)));
    }
  }
  if (job.toolchain.torch) {
    append(folders, {join_path(job.toolchain.torch->root, "lib"), job.toolchain.cuda.library_dir});
  }
  Variables environment = job.environment;
  environment.set("LD_LIBRARY_PATH", join(folders, ":"));
  return environment;
}

}  // namespace

Findings check_linking(const Strings& files, const BuildJob& job) {
  const std::optional<std::string> ldd = find_program("ldd", job.environment);
  if (!ldd || job.toolchain.os != Os::Linux) {
    return {};
  }
  const auto ask = [&](const std::string& file, Variables environment) {
    environment.set("LC_ALL", "C");
    return run_process({*ldd, {"-r", job.path_of(file)}, environment}).output;
  };
  const Variables generous = with_all_libraries(files, job);
  Strings answers(files.size());
  Strings as_the_user_starts_it(files.size());
  parallel_for(files.size(), job.jobs, [&](std::size_t i) {
    answers[i] = ask(files[i], generous);
    as_the_user_starts_it[i] = is_shared_library(files[i]) ? "" : ask(files[i], process_environment());
  });
  std::set<std::string, std::less<>> defined;
  std::string programs_load;
  for (std::size_t i = 0; i < files.size(); ++i) {
    visit_symbols(job.path_of(files[i]), SymbolUse::Defined,
                  [&](std::string_view name) { defined.emplace(name); });
    programs_load += is_shared_library(files[i]) ? "" : answers[i];
  }
  const auto is_fault = [&](std::string_view line) {
    const std::string_view symbol = undefined_symbol(line);
    return lacks_library(line) || line.contains("' not found") ||
           (!symbol.empty() && !defined.contains(symbol) &&
            !has_prefix_among(symbol, linking_facts().driver_symbols) &&
            !has_prefix_among(without_mangling(symbol), linking_facts().host_symbols));
  };
  Findings findings;
  for (std::size_t i = 0; i < files.size(); ++i) {
    // A program's answer covers the libraries that it loads, with all that it gives them.
    if (is_shared_library(files[i]) && programs_load.contains("/" + file_name(files[i]))) {
      continue;
    }
    const std::vector<std::string_view> lines = lines_of(answers[i]);
    const std::vector<std::string_view> users_lines = lines_of(as_the_user_starts_it[i]);
    if (const auto fault = std::ranges::find_if(lines, is_fault); fault != lines.end()) {
      findings.push_back(load_failure(files[i], trim(*fault), job));
    } else if (const auto gap = std::ranges::find_if(users_lines, lacks_library); gap != users_lines.end()) {
      findings.push_back({"needs-library-path", Severity::Warning,
                          "the program starts only where LD_LIBRARY_PATH leads to its libraries",
                          std::string(trim(*gap)),
                          "export LD_LIBRARY_PATH=" + generous.get("LD_LIBRARY_PATH"), files[i]});
    }
  }
  return findings;
}

}  // namespace gpubuild
