#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "base/text.h"
#include "platform/interrupts.h"
#include "platform/permissions.h"

namespace gpubuild {

// Changes that are on the disk when commit() returns. After a power cut before that, each file is whole, old
// or new. The disk is waited for twice, however many files there are. Methods throw Error as in writing.h.
class DurableWrites {
 public:
  DurableWrites() = default;
  DurableWrites(const DurableWrites&) = delete;
  DurableWrites& operator=(const DurableWrites&) = delete;
  ~DurableWrites();

  // Without permissions a file keeps its own. What root makes anew goes to the owner of its folder.
  void write(const std::string& path, std::string_view content, std::optional<Permissions> permissions = {});
  void remove(const std::string& path);
  // One that exists is flushed too, since it may be new.
  void make_folder(const std::string& path);
  void commit();

 private:
  Uninterrupted whole_;
  Strings asides_;
  Strings targets_;  // one for each aside
  Strings removed_;
  std::set<std::string> folders_;
};

}  // namespace gpubuild
