#pragma once

#include <stdexcept>

namespace gpubuild {

// Bad usage, unreadable input or a failure of gpubuild itself: exit 2, with this message.
// What is wrong with the user's machine or source is a Finding instead.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace gpubuild
