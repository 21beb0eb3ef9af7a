# Warnings, and static linking so that the executable is one file.
add_library(gpubuild_options INTERFACE)

if(MSVC)
  set(CMAKE_MSVC_RUNTIME_LIBRARY "MultiThreaded$<$<CONFIG:Debug>:Debug>")
  target_compile_options(gpubuild_options INTERFACE /W4 /utf-8 /permissive- /bigobj /Zc:preprocessor)
else()
  string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
  target_compile_options(gpubuild_options INTERFACE
    -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wno-missing-field-initializers)
  target_link_options(gpubuild_options INTERFACE
    -static-libstdc++ -static-libgcc $<$<BOOL:${MINGW}>:-static>)
endif()

if(WIN32)
  target_compile_definitions(gpubuild_options INTERFACE
    _WIN32_WINNT=0x0A00 NOMINMAX WIN32_LEAN_AND_MEAN NOGDI UNICODE _UNICODE _CRT_SECURE_NO_WARNINGS)
endif()
