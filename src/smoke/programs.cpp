#include "smoke/programs.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>

#include "base/lists.h"
#include "base/parallel.h"
#include "base/path.h"
#include "platform/files.h"
#include "platform/log.h"

namespace gpubuild::smoke {
namespace {

using Groups = std::vector<const Group*>;

constexpr std::uint64_t memory_per_job = std::uint64_t{700} << 20;

struct Library {
  std::string include_dir;
  std::string file;
};

std::string library_file(const std::string& folder, const std::string& name, Os os) {
  const Strings files = find_paths(folder, os == Os::Windows ? name + ".lib" : "lib" + name + ".so*");
  const auto file = std::ranges::find_if(files, is_file);
  return file == files.end() ? "" : *file;
}

// In the toolkit, or where a library of that name was detected.
std::optional<Library> find_library(const Group& group, const BuildTarget& target) {
  const CudaToolkit& cuda = target.toolchain.cuda;
  std::vector<std::pair<std::string, std::string>> places = {{cuda.include_dir, cuda.library_dir}};
  if (const Tool* header = target.inventory.tool(group.library)) {
    const std::string include_dir = parent_of(header->path);
    for (const char* folder : {"lib", "lib64", "lib/x64"}) {
      places.emplace_back(include_dir, join_path(parent_of(include_dir), folder));
    }
    if (is_within(include_dir, "/usr/include")) {
      places.emplace_back(include_dir, "/usr/lib/" + target.inventory.processor + "-linux-gnu");
    }
  }
  for (const auto& [include_dir, library_dir] : places) {
    const std::string file = library_file(library_dir, group.library, target.toolchain.os);
    if (!file.empty() && is_file(join_path(include_dir, group.library_header))) {
      return Library{include_dir, file};
    }
  }
  return std::nullopt;
}

Strings code_flags(const Group& group, const Archs& archs) {
  if (group.code == Group::Code::Both) {
    return gencode_flags(archs);
  }
  Strings flags;
  for (const Arch& arch : archs) {
    const char* kind = group.code == Group::Code::PtxOnly ? "compute" : "sm";
    flags.push_back(fmt::format("-gencode=arch=compute_{0},code={1}_{0}", arch.code(), kind));
  }
  return flags;
}

Strings dialect_flags(const Group& group, const Toolchain& toolchain) {
  if (group.uses_thrust && toolchain.cuda.version >= Version{12}) {
    return {"-std=c++17"};
  }
  if (toolchain.host.kind == CompilerKind::Msvc) {
    return {};  // it has no dialect below C++14, its default
  }
  return {group.uses_thrust ? "-std=c++14" : "-std=c++11"};
}

class SuiteBuilder {
 public:
  SuiteBuilder(Builder& builder, const Suite& suite, const BuildTarget& target)
      : builder_(builder), suite_(suite), target_(target) {}

  SuiteBuild build(const Groups& groups) {
    std::vector<Groups> plans(1);
    for (const Group* group : groups) {
      (group->library.empty() ? plans.front() : plans.emplace_back()).push_back(group);
    }
    std::erase_if(plans, [&](const Groups& plan) { return plan.empty() || restore(plan); });
    if (!plans.empty()) {
      result_.cached = false;
      compile(plans);
      std::ranges::for_each(plans, [&](const Groups& plan) { link(without_failures(plan)); });
    }
    return std::move(result_);
  }

 private:
  // Thrust's take longest and the harness's least, so this order ends the build soonest.
  std::vector<Unit> units_of(Groups groups) const {
    std::ranges::stable_partition(groups, &Group::uses_thrust);
    std::vector<Unit> units;
    for (const Group* group : groups) {
      for (const std::string& file : group->files) {
        units.push_back({file, compile_flags(*group, target_)});
      }
    }
    for (const std::string& file : suite_.harness) {
      units.push_back({file, compile_flags({.name = "harness"}, target_)});
    }
    return units;
  }

  Strings link_flags(const Groups& groups) const {
    Strings flags = gencode_flags(target_.archs);
    for (const std::string& file : library_files(groups)) {
      // By file name, since a wheel has libcublas.so.13 and no libcublas.so.
      append(flags, {"-L" + parent_of(file), target_.toolchain.os == Os::Windows
                                                 ? "-l" + replace_all(file_name(file), ".lib", "")
                                                 : "-l:" + file_name(file)});
    }
    return flags;
  }

  Strings library_files(const Groups& groups) const {
    Strings files;
    for (const Group* group : groups) {
      if (!group->library.empty()) {
        files.push_back(find_library(*group, target_).value().file);
      }
    }
    return files;
  }

  static std::string program_name(const Groups& groups) { return "suite-" + groups.front()->name; }

  bool keep(const Groups& groups, const Artifact& artifact) {
    if (artifact.ok()) {
      Program& program = result_.programs.emplace_back(Program{groups, artifact.path});
      std::ranges::transform(library_files(groups), std::back_inserter(program.library_folders), parent_of);
    }
    return artifact.ok();
  }

  bool restore(const Groups& groups) {
    return keep(groups, builder_.cached_program(program_name(groups), units_of(groups), link_flags(groups)));
  }

  void compile(const std::vector<Groups>& plans) {
    Groups groups;
    for (const Groups& plan : plans) {
      append(groups, plan);
    }
    const std::vector<Unit> units = units_of(groups);
    for (const Unit& unit : units) {
      objects_[unit.file] = {};
    }
    const Inventory& machine = target_.inventory;
    const std::size_t jobs =
        std::clamp<std::size_t>(machine.available_memory / memory_per_job, 1, std::max(machine.cores, 1));
    log::progress(fmt::format("Building {} for {}, {} at a time", count_of(units.size(), "file"),
                              describe(target_.archs), jobs));
    std::atomic<std::size_t> done = 0;
    parallel_for(units.size(), jobs, [&](std::size_t i) {
      objects_.at(units[i].file) = builder_.compile(units[i]);
      log::progress(fmt::format("[{}/{}] {}", ++done, units.size(), units[i].file));
    });
  }

  Groups without_failures(Groups groups) {
    std::erase_if(groups, [&](const Group* group) {
      for (const Unit& unit : units_of({group})) {
        if (const Artifact& object = objects_.at(unit.file); !object.ok()) {
          log::detail(object.failure.output);
          result_.failures[group->name] = compile_failure(object.failure);
          return true;
        }
      }
      return false;
    });
    return groups;
  }

  // Halves a set that does not link until the groups at fault stand alone.
  void link(const Groups& groups) {
    if (groups.empty() || restore(groups)) {
      return;
    }
    const std::vector<Unit> units = units_of(groups);
    std::vector<Artifact> objects;
    std::ranges::transform(units, std::back_inserter(objects),
                           [&](const Unit& unit) { return objects_.at(unit.file); });
    const Artifact program = builder_.link(program_name(groups), units, link_flags(groups), objects);
    if (keep(groups, program)) {
      return;
    }
    log::detail(program.failure.output);
    if (groups.size() == 1) {
      result_.failures[groups.front()->name] = link_failure(program.failure);
      return;
    }
    const auto middle = groups.begin() + std::ssize(groups) / 2;
    link({groups.begin(), middle});
    link({middle, groups.end()});
  }

  Builder& builder_;
  const Suite& suite_;
  const BuildTarget& target_;
  std::map<std::string, Artifact> objects_;  // by source file
  SuiteBuild result_;
};

}  // namespace

std::string obstacle_to(const Group& group, const BuildTarget& target) {
  const CudaToolkit& cuda = target.toolchain.cuda;
  if (cuda.version < group.oldest_cuda) {
    return fmt::format("needs CUDA {} or later", group.oldest_cuda.str());
  }
  if (group.uses_thrust && !is_folder(join_path(cuda.include_dir, "thrust")) &&
      !is_folder(join_path(cuda.include_dir, "cccl/thrust"))) {
    return "Thrust is not installed";
  }
  if (!group.library.empty()) {
    const std::optional<Library> library = find_library(group, target);
    if (!library) {
      return fmt::format("{} is not installed with its header {}", group.library, group.library_header);
    }
    if (!suits_nvcc(library->include_dir + library->file, target.toolchain.os)) {
      return "nvcc cannot be given the path " + library->file;
    }
  }
  const std::optional<Driver>& driver = target.inventory.driver;
  if (group.code == Group::Code::PtxOnly && driver && !driver->cuda.empty() &&
      driver->cuda < cuda.version.first(2)) {
    return fmt::format("a driver for CUDA {} cannot compile the PTX of CUDA {}", driver->cuda.str(),
                       cuda.version.first(2).str());
  }
  return "";
}

Strings compile_flags(const Group& group, const BuildTarget& target) {
  Strings flags = code_flags(group, target.archs);
  append(flags, dialect_flags(group, target.toolchain));
  append(flags, {"-I.", "-DSMOKE_GROUP=" + group.name});
  if (group.uses_thrust) {
    // Thrust is most of a build's time. CCCL_DISABLE_FP16_SUPPORT would save more, but breaks CUB 3.0's sum.
    append(flags, {"-DNVTX_DISABLE", "-DTHRUST_FORCE_32_BIT_OFFSET_TYPE"});
    if (target.toolchain.cuda.version >= Version{13}) {
      flags.emplace_back("--threads=2");  // the host's and the device's preprocessing side by side
    }
  } else {
    flags.emplace_back("-O1");  // for the references
  }
  if (group.relocatable) {
    flags.emplace_back("-rdc=true");
  }
  if (!group.library.empty()) {
    const std::string include_dir = find_library(group, target).value().include_dir;
    if (include_dir != target.toolchain.cuda.include_dir && include_dir != "/usr/include") {
      flags.push_back("-I" + include_dir);
    }
  }
  return flags;
}

SuiteBuild build_groups(Builder& builder, const Suite& suite, const Groups& groups,
                        const BuildTarget& target) {
  return SuiteBuilder(builder, suite, target).build(groups);
}

}  // namespace gpubuild::smoke
