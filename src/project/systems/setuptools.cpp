#include <algorithm>

#include "project/build_system.h"

namespace gpubuild {
namespace {

bool compiles_cuda(const ProjectBuild& build, const Script& script) {
  return script.has_word("CUDAExtension") ||
         ((script.has_word("ext_modules") || script.has_word("skbuild")) &&
          (build.has_cuda_sources || build.prefix().empty()));
}

Requirements requirements(const Script& script) {
  Requirements found;
  for (const auto& [words, line, is_conditional, is_recipe] : script.statements()) {
    for (std::size_t i = 0, first = 0; i + 1 < words.size() && !is_conditional; ++i) {
      first = i > 0 && words[i - 1] == ";" ? i : first;
      if ((i == first && (words[i] == "import" || words[i] == "from")) ||
          (words[first] == "import" && words[i] == ",")) {
        found.python_modules.emplace(to_lower(words[i + 1]), line);
      }
    }
    auto word = std::ranges::find(words, "setup_requires");
    // Its value is a list, a tuple or one string.
    const auto last = words.end() - word > 3 && word[2] != "[" && word[2] != "(" ? word + 3 : words.end();
    for (; word != last && *word != "]" && *word != ")"; ++word) {
      found.python_modules.emplace(to_lower(word->substr(0, word->find_first_of("<>=~! "))), line);
    }
  }
  return found;
}

}  // namespace

const BuildSystem& setuptools_system() {
  static const BuildSystem system{.name = "setuptools",
                                  .scripts = {"setup.py"},
                                  .language = Language::Python,
                                  .rank = 10,
                                  .compiles_cuda = compiles_cuda,
                                  .requirements = requirements};
  return system;
}

}  // namespace gpubuild
