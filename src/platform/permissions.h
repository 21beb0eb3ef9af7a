#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

// Who may use a file.
namespace gpubuild {

// All that a file has besides its name, its content and its times.
struct Permissions {
  std::uint32_t owner = 0;  // on Windows, both are in the security descriptor
  std::uint32_t group = 0;
  std::uint32_t mode = 0;  // on Windows, attributes such as read-only
  // Extended attributes, of which the ACL is one; on Windows, the security descriptor.
  std::map<std::string, std::string> attributes;

  bool operator==(const Permissions&) const = default;
};

// Nothing for a missing file.
std::optional<Permissions> permissions_of(const std::string& path);
Permissions for_owner_alone(Permissions permissions);
// Without what would let a program do more than the user who starts it.
Permissions without_privileges(Permissions permissions);
bool anyone_may_enter(const Permissions& folder);
bool may_list(const std::string& folder);

// Tells a folder from a later one of the same name. Empty for a missing one.
std::string folder_identity(const std::string& folder);

// Under root, as with sudo or in a container, gives what is root's at the path and below it to the owner of
// the folder that holds it. Links are not followed.
void give_to_folders_owner(const std::string& path);

}  // namespace gpubuild
