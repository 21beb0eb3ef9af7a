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
  const auto take = [&] { return std::string(before(std::exchange(text, after(text, field_end)), field_end)); };
  BuildRecord::State state{.settings = take()};
  while (!text.empty()) {
    const bool is_input = take() == "input";
    const std::string path = take();
    const BuildRecord::Product facts{take(), take()};
    if (is_input) {
      state.inputs[path] = facts.stamp;
    } else {
      state.products[path] = facts;
    }
  }
  return state;
}

}  // namespace

BuildRecord::BuildRecord(const BuildJob& job, const std::string& name, BinaryStamps binaries)
    : job_(job),
      name_("record-" + hash_of(name).substr(0, 8)),
      before_(std::move(binaries)),
      inputs_(job.project.folder),
      flags_(hash_of(fmt::format("{} {} {} {}", job.fingerprint, job.options, job.project.profile.options,
                                 inputs_.bearing_variables(job.environment)))) {
  const std::string path = state_path(job.project.folder, name_);
  last_ = parse_state(try_read(path).value_or(""));
  last_saved_ = time_written(path);
  now_ = {hash_of(flags_ + job.scratch + file_stamp(own_program_path())), inputs_.hashes(), last_.products};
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
    const bool is_header = is_absolute(file) || inputs_.is_included(file);
    const bool is_tracked = is_source ? notices != Notices::Nothing : is_header && notices == Notices::Headers;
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

void BuildRecord::set_consistent(bool is_consistent) {
  std::string text = (is_consistent ? now_.settings : "") + std::string(field_end);
  for (const auto& [file, hash] : now_.inputs) {
    text += join({"input", file, hash, "", ""}, field_end);
  }
  for (const auto& [file, product] : now_.products) {
    text += join({"product", file, product.stamp, product.sources, ""}, field_end);
  }
  write_file(prepared_state_path(job_.project.folder, name_), text);
}

// One that names none of its sources, as when it is stripped, could come from any.
std::string BuildRecord::digest_of(const std::string& product) const {
  const std::set<std::string> sources =
      inputs_.sources_of(try_read(job_.path_of(product), largest_binary).value_or(""));
  std::string text = flags_;
  for (const auto& [file, hash] : inputs_.hashes()) {
    if (sources.empty() ? inputs_.is_source(file) || inputs_.is_included(file) : sources.contains(file)) {
      text += file + hash;
    }
  }
  return (sources.empty() ? "any " : "") + hash_of(text);
}

BuildRecord::Made BuildRecord::take_results(const BinaryStamps& binaries, const Strings& headers,
                                            Notices notices) {
  // What the build generated is an input of the next, and a source of these products.
  inputs_ = Inputs(job_.project.folder);
  now_.inputs.insert(inputs_.hashes().begin(), inputs_.hashes().end());
  for (const std::string& header : headers) {
    const std::string& project = job_.project.folder;
    if (!is_within(header, project) || !now_.inputs.contains(header.substr(project.size() + 1))) {
      now_.inputs.try_emplace(header, hash_of_file(header));
    }
  }
  const auto is_new = [&](const auto& binary) {
    const auto old = before_.find(binary.first);
    return old == before_.end() || old->second != binary.second;
  };
  const bool made_any = std::ranges::any_of(binaries, is_new);
  Made made;
  now_.products.clear();
  for (const auto& binary : binaries) {
    const auto& [file, stamp] = binary;
    const auto last = last_.products.find(file);
    if (is_new(binary)) {
      now_.products[file] = {stamp, digest_of(file)};
    } else if (last != last_.products.end() && last->second.stamp == stamp && notices != Notices::Sources) {
      now_.products[file] = last->second;
      const std::string digest = notices == Notices::Headers ? last->second.sources : digest_of(file);
      if (digest != last->second.sources && (!made_any || !digest.starts_with("any "))) {
        made.stale.push_back(file);
      }
    } else {
      continue;
    }
    made.products.push_back(file);
  }
  return made;
}

}  // namespace gpubuild
