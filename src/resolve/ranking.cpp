#include "resolve/ranking.h"

#include "base/lists.h"
#include "model/tool_names.h"

namespace gpubuild {
namespace {

Merits variable_merits(const Strings& origins, const Strings& variables) {
  Merits merits;
  for (const std::string& name : variables) {
    merits.push_back(merit(std::ranges::contains(origins, name), "is named by " + name));
  }
  return merits;
}

Merit in_reach(const Strings& origins) {
  return merit(origins != Strings{origin_other_conda}, "is not in an inactive conda environment");
}

}  // namespace

Merit merit(bool holds, std::string winner_is) {
  return {{holds ? 1 : 0}, std::move(winner_is)};
}

Merits toolkit_merits(const CudaToolkit& toolkit, const Targets& targets, const Question& question) {
  const Torch* torch = question.torch;
  const std::optional<Driver>& driver = question.inventory.driver;
  const bool in_python = std::ranges::contains(toolkit.origins, origin_python) ||
                         std::ranges::contains(toolkit.origins, "CONDA_PREFIX");
  Merits merits = variable_merits(toolkit.origins, toolkit_variables());
  append(merits,
         {merit(targets.keeps_variables, "compiles for the architectures in your variables"),
          merit(targets.native, "compiles native code for every GPU"),
          merit(torch == nullptr || missing_torch_headers(toolkit).empty(),
                "has the headers that PyTorch includes"),
          merit(torch != nullptr && torch->cuda == toolkit.version.first(2), "is PyTorch's exact CUDA"),
          merit(std::ranges::contains(toolkit.origins, origin_default), "is the nvcc on PATH"),
          merit(!driver || driver->cuda.empty() || toolkit.version.first(2) <= driver->cuda,
                "is no newer than the driver"),
          in_reach(toolkit.origins),
          {toolkit.version.first(2), "is newer"},
          merit(in_python, "is in the Python environment"),
          {toolkit.version, "is newer"}});
  return merits;
}

Merits compiler_merits(const HostCompiler& compiler, const Inventory& inventory) {
  const VisualStudio* studio = inventory.studio_of(compiler);
  Merits merits = variable_merits(compiler.origins, compiler_variables());
  append(merits, {merit(is_default(compiler.origins), "is the default compiler"),
                  merit(studio == nullptr || !studio->incomplete, "is completely installed"),
                  merit(!compiler.msvc || !compiler.msvc->preview, "is no preview"),
                  merit(std::ranges::contains(compiler.origins, "CONDA_PREFIX"),
                        "is in the active conda environment"),
                  in_reach(compiler.origins),
                  merit(compiler.kind != CompilerKind::Clang, "is gcc, which most CUDA projects assume"),
                  {compiler.version, "is newer"}});
  return merits;
}

bool is_default(const Strings& origins) {
  return std::ranges::contains(origins, origin_default) ||
         std::ranges::contains(origins, origin_studio_default);
}

bool outranks(const Merits& a, const Merits& b) {
  return std::ranges::lexicographical_compare(b, a, {}, &Merit::score, &Merit::score);
}

std::string why_it_lost(const Merits& loser, const Merits& winner) {
  const auto deciding = std::ranges::mismatch(winner, loser, {}, &Merit::score, &Merit::score).in1;
  return "works, but the chosen one " + (deciding == winner.end() ? "was found first" : deciding->winner_is);
}

Strings missing_torch_headers(const CudaToolkit& toolkit) {
  Strings missing{"cublas_v2.h", "cusolverDn.h", "cusparse.h"};
  std::erase_if(missing,
                [&](const std::string& header) { return std::ranges::contains(toolkit.headers, header); });
  return missing;
}

}  // namespace gpubuild
