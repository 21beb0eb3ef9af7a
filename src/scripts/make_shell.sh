#!/bin/sh
# Make's shell during `gpubuild build`: a recipe that starts with a compiler gets the launcher in front of it.
if [ "$#" = 2 ] && [ "$1" = -c ]; then
  case ${2%%[[:space:]]*} in
    *=*) ;;
    *cc | *++ | *clang | *cc-[0-9]* | *++-[0-9]* | *clang-[0-9]*)
      exec /bin/sh -c "\"\$GPUBUILD_PROGRAM\" --launch $2"
      ;;
  esac
fi
exec /bin/sh "$@"
