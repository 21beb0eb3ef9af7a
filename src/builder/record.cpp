#include "builder/record.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "base/hash.h"
#include "base/path.h"
#include "doctor/binary.h"
#include "platform/host.h"
#include "project/folder.h"

// The file is fields that each end in \0: the settings, and then four for each input or product.
namespace gpubuild {
namespace {

constexpr std::string_view field_end("\0", 1);

BuildRecord::State parse_state(std::string_view text) {
  const auto take = [&] {
    return std::string(before(std::exchange(text, after(text, field_end)), field_end));
  };
  BuildRecord::State state{.settings = take()};
  while (!text.empty()) {
    const std::string kind = take();
    const std::string path = take();
    const BuildRecord::Product facts{take(), take()};
    if (kind == "product") {
      state.products[path] = facts;
    } else {
      (kind == "input" ? state.inputs : state.generated)[path] = facts.stamp;
    }
  }
  return state;
}

std::string kind_of_product(const std::string& file) {
  return std::string(after(file_name(file), "."));
}

Inputs inputs_of(const BuildJob& job) {
  return {job.project.folder, fmt::to_string(fmt::join(std::views::values(job.options), " "))};
}

}  // namespace

BuildRecord::BuildRecord(const BuildJob& job, const std::string& name, BinaryFinder find_binaries)
    : job_(job),
      name_("record-" + hash_of(name).substr(0, 8)),
      find_binaries_(std::move(find_binaries)),
      inputs_(inputs_of(job)),
      flags_(hash_of(fmt::format("{} {} {} {}", job.fingerprint, job.options, job.project.profile.options,
                                 inputs_.bearing_variables(job.environment)))) {
  const std::string path = state_path(job.project.folder, name_);
  last_ = parse_state(try_read(path).value_or(""));
  last_saved_ = time_written(path);
  now_ = {hash_of(flags_ + job.scratch + file_stamp(own_program_path())), inputs_.hashes(), last_.generated,
          last_.products};
  for (const auto& [file, hash] : last_.inputs) {
    if (const std::string today = is_absolute(file) ? hash_of_file(file) : ""; !today.empty()) {
      now_.inputs[file] = today;
    }
  }
}

bool BuildRecord::is_outdated(Notices notices) const {
  const auto is_missed = [&](const auto& input) {
    const auto& [file, hash] = input;
    const auto last = last_.inputs.find(file);
    const bool is_source = inputs_.is_source(file);
    if (last == last_.inputs.end()) {
      return !is_source || notices == Notices::Nothing;  // it may come before a header that was used
    }
    const bool is_header = !inputs_.hashes().contains(file) || inputs_.is_included(file);
    const bool is_tracked =
        is_source ? notices != Notices::Nothing : is_header && notices == Notices::Headers;
    return last->second != hash && (!is_tracked || time_written(job_.path_of(file)) <= last_saved_);
  };
  const auto is_gone = [&](const auto& input) { return !now_.inputs.contains(input.first); };
  const auto was_replaced = [&](const auto& product) {
    const auto found = before_.find(product.first);
    return found == before_.end() || found->second != product.second.stamp;
  };
  return !job_.uses_cache || last_.settings != now_.settings || std::ranges::any_of(now_.inputs, is_missed) ||
         std::ranges::any_of(last_.inputs, is_gone) || std::ranges::any_of(last_.products, was_replaced);
}

Strings BuildRecord::earlier_products() const {
  const auto files = std::views::keys(last_.products);
  return {files.begin(), files.end()};
}

Strings BuildRecord::untouched_generated_paths() const {
  Strings paths;
  for (const auto& [file, hash] : last_.generated) {
    if (const auto archive = before_.find(file); archive != before_.end() && archive->second == hash) {
      paths.push_back(job_.path_of(file));
    }
    if (const auto today = now_.inputs.find(file); today != now_.inputs.end() && today->second == hash) {
      paths.push_back(job_.path_of(file));
    }
  }
  return paths;
}

void BuildRecord::set_consistent(bool is_consistent) {
  std::string text = (is_consistent ? now_.settings : "") + std::string(field_end);
  for (const auto& [file, hash] : now_.inputs) {
    text += join({"input", file, hash, "", ""}, field_end);
  }
  for (const auto& [file, hash] : now_.generated) {
    text += join({"generated", file, hash, "", ""}, field_end);
  }
  for (const auto& [file, product] : now_.products) {
    text += join({"product", file, product.stamp, product.sources, ""}, field_end);
  }
  write_file(prepared_state_path(job_.project.folder, name_), text);
}

std::set<std::string> BuildRecord::sources_of(const std::string& binary) const {
  return inputs_.sources_of(try_read(job_.path_of(binary), largest_binary).value_or(""));
}

// One that names none of its sources, as when it is stripped, could come from any.
std::string BuildRecord::digest_of(const std::set<std::string>& sources) const {
  std::string text = flags_;
  for (const std::string& file : sources) {
    text += file + inputs_.hashes().at(file);
  }
  if (sources.empty()) {
    for (const auto& [file, hash] : inputs_.hashes()) {
      text += inputs_.is_source(file) || inputs_.is_included(file) ? file + hash : "";
    }
  }
  return hash_of(text);
}

BuildRecord::Made BuildRecord::take_results(const Strings& headers, Notices notices) {
  // What the build generated is an input of the next, and a source of these products.
  inputs_ = inputs_of(job_);
  const BinaryStamps binaries = find_binaries_(inputs_);
  Made made;
  for (const auto& [file, hash] : inputs_.hashes()) {
    const bool is_written_again = std::ranges::contains(job_.generated, job_.path_of(file));
    if ((!now_.inputs.contains(file) || is_written_again) && !is_absolute(file)) {
      now_.generated[file] = now_.inputs[file] = hash;
    }
    const bool has_changed = now_.inputs.try_emplace(file, hash).first->second != hash;
    made.rewrote_a_header |= has_changed && inputs_.is_included(file);
  }
  for (const std::string& header : headers) {
    const std::string& project = job_.project.folder;
    if (!is_within(header, project) || !now_.inputs.contains(header.substr(project.size() + 1))) {
      now_.inputs.try_emplace(header, hash_of_file(header));
    }
  }
  now_.products.clear();
  std::set<std::pair<std::string, std::set<std::string>>> made_now;  // each one's kind and sources
  std::set<std::string> linked_now;
  Strings left;
  for (const auto& [file, stamp] : binaries) {
    const auto last = last_.products.find(file);
    if (const auto old = before_.find(file); old == before_.end() || old->second != stamp) {
      const std::set<std::string> sources = sources_of(file);
      now_.products[file] = {stamp, digest_of(sources)};
      made_now.emplace(kind_of_product(file), sources);
      if (file.ends_with(".a") && !sources.empty() &&
          (old == before_.end() || std::ranges::contains(job_.generated, job_.path_of(file)))) {
        now_.generated[file] = stamp;
      }
      if (!is_object_file(file)) {
        linked_now.insert(sources.begin(), sources.end());
        made.products.push_back(file);
      }
    } else if (last != last_.products.end() && last->second.stamp == stamp &&
               (notices != Notices::Sources || !is_library(file) || file_name(file).starts_with("lib"))) {
      now_.products[file] = last->second;
      left.push_back(file);
    }
  }
  for (const std::string& file : left) {
    const std::set<std::string> sources =
        notices == Notices::Headers ? std::set<std::string>() : sources_of(file);
    // Superseded, as app_debug is once app_release has been made.
    if (!sources.empty() && made_now.contains({kind_of_product(file), sources})) {
      continue;
    }
    const bool can_tell = notices != Notices::Headers && (!sources.empty() || made_now.empty());
    const bool is_in_use =
        !is_object_file(file) || std::ranges::any_of(sources, [&](const std::string& source) {
          return inputs_.is_source(source) && linked_now.contains(source);
        });
    if (can_tell && is_in_use && digest_of(sources) != last_.products.at(file).sources) {
      made.stale.push_back(file);
    }
    if (!is_object_file(file)) {
      made.products.push_back(file);
    }
  }
  std::ranges::sort(made.products);
  return made;
}

}  // namespace gpubuild
