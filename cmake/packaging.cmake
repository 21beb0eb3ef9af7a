# What `cmake --install`, CPack and the wheel hold. scripts/reference.py generates the files in packaging/.
include(GNUInstallDirs)

if(SKBUILD)
  set(CMAKE_INSTALL_BINDIR ${SKBUILD_SCRIPTS_DIR})
  set(share ${SKBUILD_DATA_DIR}/share)
else()
  set(share ${CMAKE_INSTALL_DATAROOTDIR})
endif()

if(LINUX)
  add_custom_command(TARGET gpubuild POST_BUILD VERBATIM
    COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:gpubuild> -P ${CMAKE_CURRENT_LIST_DIR}/remove_rpath.cmake)
endif()

install(TARGETS gpubuild RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR})
install(FILES packaging/gpubuild.1 DESTINATION ${share}/man/man1)
install(FILES packaging/gpubuild.bash DESTINATION ${share}/bash-completion/completions RENAME gpubuild)
install(FILES packaging/gpubuild.zsh DESTINATION ${share}/zsh/site-functions RENAME _gpubuild)
install(FILES packaging/gpubuild.fish DESTINATION ${share}/fish/vendor_completions.d)
install(FILES packaging/gpubuild.ps1 profiles/gpubuild.schema.json DESTINATION ${share}/gpubuild)
install(FILES README.md LICENSE DESTINATION ${share}/doc/gpubuild)
install(DIRECTORY docs third_party/licenses DESTINATION ${share}/doc/gpubuild)

string(TOLOWER ${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR} CPACK_SYSTEM_NAME)
if(WIN32)
  set(CPACK_SYSTEM_NAME windows-x86_64)
  set(CPACK_GENERATOR ZIP)
else()
  set(CPACK_GENERATOR TGZ)
endif()
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CHECKSUM SHA256)
include(CPack)
