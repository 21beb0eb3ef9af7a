#pragma once

#include <string>
#include <system_error>

// The system calls behind platform/writing.h. For use inside src/platform/ only.
namespace gpubuild::calls {

std::error_code create_folders(const std::string& path);
std::error_code create_link(const std::string& link, const std::string& target);
std::error_code allow_running(const std::string& path);
std::error_code make_private(const std::string& folder);
std::error_code rename(const std::string& from, const std::string& to);
std::error_code replace_keeping_permissions(const std::string& from, const std::string& to);
// A link is removed, never followed.
std::error_code remove_all(const std::string& path);
std::error_code find_temp_folder(std::string& folder);

}  // namespace gpubuild::calls
