#pragma once

#include <functional>
#include <map>
#include <string>

#include "builder/driver.h"
#include "builder/inputs.h"
#include "builder/products.h"
#include "platform/files.h"

namespace gpubuild {

// What one of a project's builds last read and made. Build tools go by the times of files, and so miss
// other flags, another toolchain, a header that no rule names and a file that arrives with an old time.
class BuildRecord {
 public:
  struct Product {
    std::string stamp;
    std::string sources;  // a hash of those that it names, and of the settings
  };
  struct State {
    std::string settings;  // empty while objects may be from mixed ones
    Hashes inputs;
    Hashes generated;  // those of them that a run wrote, and the stamps of archives that one began
    std::map<std::string, Product> products;
  };
  struct Made {
    Strings products;  // by this run, or by earlier ones and untouched since
    bool rewrote_a_header = false;
    Strings stale;  // those among them whose sources or settings have changed
  };

  using BinaryFinder = std::function<BinaryStamps(const Inputs&)>;

  // Before the build. `name` tells it from the project's others.
  BuildRecord(const BuildJob& job, const std::string& name, BinaryFinder find_binaries);

  const Inputs& inputs() const { return inputs_; }
  // Whether something changed that the build tool would miss.
  bool is_outdated(Notices notices) const;
  Strings earlier_products() const;
  Strings untouched_generated_paths() const;
  // Says whether every object that remains was made from today's inputs, or will be noticed not to be.
  void set_consistent(bool is_consistent);
  // After the build. `headers` are some that it read, by absolute path.
  Made take_results(const Strings& headers, Notices notices);

 private:
  std::set<std::string> sources_of(const std::string& binary) const;
  std::string digest_of(const std::set<std::string>& sources) const;

  const BuildJob& job_;
  std::string name_;
  FileTime last_saved_ = 0;
  BinaryFinder find_binaries_;
  Inputs inputs_;
  BinaryStamps before_ = find_binaries_(inputs_);
  std::string flags_;  // a hash of the toolchain, the options and the variables
  State last_;
  State now_;
};

}  // namespace gpubuild
