# Stops with one sentence, where an old compiler would otherwise print pages of errors.
block()
  set(floor_GNU 13)
  set(floor_Clang 19)
  set(floor_MSVC 19.38)
  set(found "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
  if(CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL "${floor_${CMAKE_CXX_COMPILER_ID}}")
    # A new clang may still use an old gcc's library.
    try_compile(fits SOURCE_FROM_CONTENT library.cpp [[
      #include <version>
      static_assert(__cpp_lib_expected && __cpp_lib_ranges_contains && __cpp_lib_ranges_enumerate);
      int main() {}
    ]] NO_CACHE)
    string(APPEND found " with this C++ library")
  endif()
  if(NOT fits)
    message(FATAL_ERROR "${found} cannot build gpubuild: install GCC 16 (or GCC ${floor_GNU} or later, Clang "
      "${floor_Clang} or later with such a GCC's library, or Visual Studio 2022 17.8 or later) and name it in CXX.")
  endif()
endblock()
