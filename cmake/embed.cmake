# gpubuild_embed(OUT FOLDER...) sets OUT to a generated source that holds every file under the folders.
# src/base/embedded.h reads them back. The same file is the generator, run with cmake -P.
if(NOT CMAKE_SCRIPT_MODE_FILE)
  function(gpubuild_embed out)
    list(TRANSFORM ARGN APPEND "/*" OUTPUT_VARIABLE patterns)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${patterns})
    list(FILTER files EXCLUDE REGEX "(^|/)(\\.|__pycache__)")
    list(SORT files)
    set(listing ${PROJECT_BINARY_DIR}/embedded_files.txt)
    set(source ${PROJECT_BINARY_DIR}/embedded_files.cpp)
    file(CONFIGURE OUTPUT ${listing} CONTENT "${files}")
    add_custom_command(OUTPUT ${source}
      COMMAND ${CMAKE_COMMAND} -DLISTING=${listing} -DSOURCE=${source} -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
      DEPENDS ${files} ${listing} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      COMMENT "Embedding data files" VERBATIM)
    set(${out} ${source} PARENT_SCOPE)
  endfunction()
  return()
endif()

file(READ ${LISTING} files)
file(WRITE ${SOURCE} "#include \"base/embedded.h\"\nnamespace gpubuild {\nnamespace {\n")
set(index 0)
foreach(name IN LISTS files)
  # Arrays, since MSVC limits the length of a string literal.
  file(READ ${name} hex HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
  file(APPEND ${SOURCE} "const unsigned char f${index}[] = {${bytes}0};\n")
  string(APPEND table "{\"${name}\", {reinterpret_cast<const char*>(f${index}), sizeof f${index} - 1}},\n")
  math(EXPR index "${index} + 1")
endforeach()
file(APPEND ${SOURCE} "}\nstd::span<const EmbeddedFile> all_embedded_files() {\n"
  "static const EmbeddedFile files[] = {\n${table}};\nreturn files;\n}\n}\n")
