# Most of a file's compile time goes to the standard library, so each folder of src/ is one translation unit.
# Private names must therefore differ within a folder. Build systems name theirs alike, and are compiled apart.
function(gpubuild_compile_by_folder target)
  # clang's analyzer looks into included sources only under this prefix.
  set_target_properties(${target} PROPERTIES
    UNITY_BUILD ON UNITY_BUILD_MODE GROUP UNITY_BUILD_FILENAME_PREFIX UnifiedSource_)
  foreach(source IN LISTS ARGN)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR}/src OUTPUT_VARIABLE name)
    if(NOT name MATCHES "/(systems|drivers)/")
      # patch/ is a quarter of the source, and would keep one core busy alone.
      string(REGEX MATCH "^patch/(diff|rewriters)|^[a-z]+" folder ${name})
      string(MAKE_C_IDENTIFIER ${folder} group)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
endfunction()
