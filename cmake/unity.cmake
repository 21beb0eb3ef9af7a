# Most of a file's compile time goes to the standard library, so each folder of src/ is one translation unit.
# Private names must therefore differ within a folder. Build systems name theirs alike, and are compiled apart.
option(GPUBUILD_UNITY "Compile each folder of src/ as one file" ON)

function(gpubuild_compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${GPUBUILD_UNITY} UNITY_BUILD_MODE GROUP)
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
