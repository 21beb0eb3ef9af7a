#include "builder/products.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/path.h"
#include "builder/driver.h"
#include "doctor/binary.h"
#include "platform/files.h"
#include "platform/process.h"
#include "project/folder.h"

namespace gpubuild {
namespace {

// Not file_stamp, which the driver for Make changes on files that it leaves as they were.
void add_if_binary(const std::string& file, const BuildJob& job, BinaryStamps& stamps) {
  if (const std::string path = job.path_of(file);
      path.ends_with(".whl") || is_object_file(path) || is_device_file(path) || is_library_or_program(path)) {
    stamps[file] = fmt::format("{} {}", time_written_text(path), file_size(path).value_or(0));
  }
}

}  // namespace

bool is_object_file(std::string_view path) {
  return ends_with_any(path, {".o", ".obj"});
}

bool is_device_file(std::string_view path) {
  return ends_with_any(path, {".ptx", ".cubin", ".fatbin"});
}

bool is_compilers_output(const std::string& path) {
  // A mesh may be an .obj too.
  const bool is_object = is_object_file(path) && try_read(path, 64).value_or("").contains('\0');
  return !is_link(path) && (is_object || is_device_file(path) || is_library_or_program(path));
}

BinaryStamps binaries_in_project(const BuildJob& job, bool builds_apart, const Strings& neighbours) {
  BinaryStamps stamps;
  for (const std::string& folder : neighbours) {
    for (const FolderEntry& entry : list_folder(folder)) {
      add_if_binary(join_path(folder, entry.name), job, stamps);
    }
  }
  for (const std::string& file : project_files(job.project.folder, Walk::IntoHiddenFolders)) {
    // setuptools copies what it makes there to its real place.
    if (!contains_any("/" + file, {"/build/lib.", "/build/temp."})) {
      add_if_binary(file, job, stamps);
    }
  }
  const std::string prefix = job.build.prefix() + output_folder + "/";
  for (const std::string& file : builds_apart ? project_files(job.project.path(prefix)) : Strings()) {
    add_if_binary(prefix + file, job, stamps);
  }
  return stamps;
}

BinaryStamps installed_binaries(const BuildJob& job) {
  BinaryStamps stamps;
  for (const std::string& site : job.toolchain.python ? job.toolchain.python->site_dirs : Strings()) {
    for (const std::string& origin : find_paths(site, "*.dist-info/direct_url.json")) {
      const bool is_local = try_read(origin).value_or("").contains("file:");
      const std::string record =
          is_local ? try_read(join_path(parent_of(origin), "RECORD")).value_or("") : "";
      for (const std::string_view line : lines_of(record)) {
        add_if_binary(absolute_path(join_path(site, before(line, ","))), job, stamps);
      }
    }
    // `setup.py install` makes these two kinds.
    for (const std::string& list : find_paths(site, "*.egg-info/installed-files.txt")) {
      const std::string text = try_read(list).value_or("");
      for (const std::string_view line : lines_of(text)) {
        add_if_binary(absolute_path(join_path(parent_of(list), line)), job, stamps);
      }
    }
    for (const std::string& egg : find_paths(site, "*.egg")) {
      for (const std::string& file : project_files(egg)) {
        add_if_binary(join_path(egg, file), job, stamps);
      }
    }
  }
  return stamps;
}

Strings with_wheels_unpacked(const Strings& products, const BuildJob& job) {
  const std::string home = join_path(job.scratch, "wheels");
  remove_path(home);
  Strings files;
  for (const std::string& product : products) {
    if (!product.ends_with(".whl")) {
      files.push_back(product);
      continue;
    }
    if (!job.toolchain.python) {
      throw Error("there is no Python with which to check " + product + "; name one with --python");
    }
    const std::string folder = join_path(home, file_name(product));
    const ProcessResult unpacked = run_process({job.toolchain.python->path,
                                                {"-I", "-m", "zipfile", "-e", job.path_of(product), folder},
                                                job.environment});
    if (!unpacked.ok()) {
      throw Error(fmt::format("cannot unpack {}: {}", product, trim(unpacked.output)));
    }
    for (const std::string& file : project_files(folder)) {
      if (const std::string path = join_path(folder, file); is_library_or_program(path)) {
        files.push_back(path.substr(job.project.folder.size() + 1));
      }
    }
  }
  return files;
}

}  // namespace gpubuild
