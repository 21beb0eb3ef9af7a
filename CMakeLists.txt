cmake_minimum_required(VERSION 4.4)
project(gpubuild VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

option(GPUBUILD_TESTS "Build the tests" OFF)

include(cmake/compiler_floor.cmake)
include(cmake/options.cmake)
include(cmake/embed.cmake)
include(cmake/tables.cmake)
include(cmake/unity.cmake)
add_subdirectory(third_party)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS src/*.h)
list(FILTER sources EXCLUDE REGEX "/src/main\\.cpp$|/src/smoke/kernels/")
if(WIN32)
  list(FILTER sources EXCLUDE REGEX "/src/platform/posix/")
else()
  list(FILTER sources EXCLUDE REGEX "/src/platform/win32/")
endif()

gpubuild_embed(embedded profiles patches src/smoke/kernels src/scripts)
add_library(gpubuild_core STATIC ${sources} ${embedded})
target_sources(gpubuild_core PUBLIC FILE_SET HEADERS BASE_DIRS src FILES ${headers})
target_include_directories(gpubuild_core PUBLIC ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(gpubuild_core PUBLIC gpubuild_options gpubuild_dependencies)
set_source_files_properties(src/base/embedded.cpp PROPERTIES
  COMPILE_DEFINITIONS GPUBUILD_VERSION="${PROJECT_VERSION}")
gpubuild_compile_by_folder(gpubuild_core ${sources})

add_executable(gpubuild src/main.cpp)
target_link_libraries(gpubuild PRIVATE gpubuild_core)
if(MINGW)
  target_link_options(gpubuild PRIVATE -municode)
endif()

include(cmake/packaging.cmake)

if(GPUBUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
