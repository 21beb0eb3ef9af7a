# Lists that the code includes, made from the tree so that nobody has to keep them.

# gpubuild_table(NAME FORM ITEM...) writes generated/NAME.inc, with one line for each item in place of FORM's \0.
function(gpubuild_table name form)
  list(SORT ARGN)
  list(REMOVE_DUPLICATES ARGN)
  list(TRANSFORM ARGN REPLACE ".+" "${form}")
  list(JOIN ARGN "\n" lines)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/${name}.inc CONTENT "${lines}\n")
endfunction()

block()
  file(GLOB ids CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/patches patches/*.rule)
  foreach(name machine source gpubuild)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS profiles/causes/${name}.txt)
    file(STRINGS profiles/causes/${name}.txt headings REGEX "^\\[.+\\]$")
    list(APPEND ids ${headings})
  endforeach()
  list(TRANSFORM ids REPLACE "[][]|\\.rule$" "")
  gpubuild_table(finding_ids "\"\\0\"," ${ids})

  file(GLOB systems CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/src/project/systems src/project/systems/*.cpp)
  list(TRANSFORM systems REPLACE "\\.cpp$" "")
  gpubuild_table(build_systems "GPUBUILD_SYSTEM(\\0)" ${systems})
endblock()
