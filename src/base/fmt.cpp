// Compiles fmt once. Debian ships no static library, and FMT_HEADER_ONLY would slow every other file.
#include <fmt/format-inl.h>

// format.h declares these two as instantiated by the library.
namespace fmt::detail {
template thousands_sep_result<char> thousands_sep_impl(locale_ref);
template char decimal_point_impl(locale_ref);
}  // namespace fmt::detail
