#!/bin/sh
# Make's shell during `gpubuild build`, unless the Makefile chooses one. A command whose first word is plainly
# a compiler's path gets the launcher in front of it; every other is /bin/sh's as it stands.
if [ "$#" = 2 ] && [ "$1" = -c ]; then
  case ${2%%[[:space:]]*} in
    *[!A-Za-z0-9_./+-]*) ;;
    *cc | *++ | *clang | *cc-[0-9]* | *++-[0-9]* | *clang-[0-9]*)
      if command -v "${2%%[[:space:]]*}" >/dev/null; then
        exec /bin/sh -c "\"\$GPUBUILD_PROGRAM\" --launch $2"
      fi
      ;;
  esac
fi
exec /bin/sh "$@"
