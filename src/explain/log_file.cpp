#include "explain/log_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "base/error.h"
#include "base/json.h"
#include "base/quoting.h"
#include "platform/input.h"

namespace gpubuild {
namespace {

struct Packing {
  std::string_view magic;
  std::string_view name;
  std::string_view unpacker;
};

constexpr auto packings = std::to_array<Packing>({{"\x1F\x8B", "gzip", "gzip -dc"},
                                                  {"PK\x03\x04", "zip", "unzip -p"},
                                                  {"\xFD\x37zXZ", "xz", "xz -dc"},
                                                  {"\x28\xB5\x2F\xFD", "zstd", "zstd -dc"},
                                                  {"BZh", "bzip2", "bzip2 -dc"},
                                                  {"\x04\x22\x4D\x18", "lz4", "lz4 -dc"},
                                                  {"7z\xBC\xAF", "7z", "7z e -so"},
                                                  {"Rar!\x1A", "rar", "unrar p"}});

void refuse_packed(const std::string& path, const std::string& name, std::string_view start) {
  for (const Packing& packing : packings) {
    if (start.starts_with(packing.magic)) {
      throw Error(fmt::format("{} is compressed with {}; unpack it, as in: {} {} | gpubuild explain -", name,
                              packing.name, packing.unpacker, path == "-" ? "FILE" : quote_for_sh(path)));
    }
  }
}

// How much of the input's start no tool would print. NUL does not count: it is half of UTF-16.
class Noise {
 public:
  void add(std::string_view piece) {
    constexpr std::uint64_t enough = 1 << 20;
    if (size_ >= enough) {
      return;
    }
    is_document_ = is_document_ || (size_ == 0 && piece.starts_with("%PDF-"));
    size_ += piece.size();
    std::uint32_t nuls = 0;
    std::uint32_t controls = 0;
    for (const char c : piece) {
      const auto byte = static_cast<unsigned char>(c);
      nuls += byte == 0 ? 1 : 0;
      controls += byte < '\a' || (byte > 0x0F && byte < ' ' && byte != 0x1B) ? 1 : 0;
    }
    nuls_ += nuls;
    controls_ += controls - nuls;
  }

  bool is_binary() const { return is_document_ || controls_ * 50 > size_ - nuls_ || nuls_ * 10 > size_ * 9; }

 private:
  std::uint64_t size_ = 0;
  std::uint64_t nuls_ = 0;
  std::uint64_t controls_ = 0;
  bool is_document_ = false;
};

bool starts_as_json(std::string_view start) {
  start = trim(without_bom(start));
  return start.starts_with('{') && trim(start.substr(1)).starts_with('"');
}

// Every string but a notebook's own code and pictures, and the stamps on Docker's lines.
void feed_strings(const Json& document, LogReader& reader) {
  static const Strings not_output{"source", "metadata", "stream", "time"};
  for (std::vector<const Json*> pending{&document}; !pending.empty();) {
    const Json& value = *pending.back();
    pending.pop_back();
    if (value.is_string()) {
      reader.feed(value.get_ref<const std::string&>());
      reader.feed("\n");
    } else if (value.is_structured()) {
      const std::ptrdiff_t first = std::ssize(pending);
      for (const auto& item : value.items()) {
        if (!std::ranges::contains(not_output, item.key()) && !item.key().starts_with("image/")) {
          pending.push_back(&item.value());
        }
      }
      std::reverse(pending.begin() + first, pending.end());
    }
  }
}

// One document, such as a notebook, or one on each line.
void feed_json(std::string_view text, const std::string& name, LogReader& reader) {
  if (text.contains("\"cell_type\"") || Json::accept(text)) {
    feed_strings(parse_json(text, name), reader);
    return;
  }
  for (const std::string_view line : lines_of(text)) {
    const Json parsed = Json::parse(line, nullptr, false);
    feed_strings(parsed.is_discarded() ? Json(line) : parsed, reader);
  }
}

}  // namespace

LogFacts read_log(const std::string& path) {
  const std::string name = path == "-" ? "the input" : path;
  LogReader reader;
  Noise noise;
  std::optional<bool> is_json;
  std::string json;
  read_in_pieces(path, [&](std::string_view piece) {
    if (!is_json) {
      refuse_packed(path, name, piece);
      is_json = starts_as_json(piece);
    }
    noise.add(piece);
    if (*is_json) {
      json += piece;
    } else {
      reader.feed(piece);
    }
  });
  if (!json.empty()) {
    feed_json(json, name, reader);
  }
  LogFacts facts = reader.finish();
  const auto is_cause = [](const Sighting& seen) { return seen.sign->shows_cause(); };
  if (noise.is_binary() && facts.first_error.empty() && std::ranges::none_of(facts.sightings, is_cause)) {
    throw Error(name + " is binary, not a log; unpack it, or save the build's output as text");
  }
  return facts;
}

}  // namespace gpubuild
