#!/bin/sh
# Stands for a compiler, under a name that build scripts call it by. gpubuild sets four variables above this.
compiler=${when_called_directly:?}
# nvcc sets _THERE_ for its steps, after one question about a file named tmpxft_*.
case ${_THERE_+/tmpxft_}$* in
  */tmpxft_*) compiler=${when_called_by_nvcc:?} ;;
esac
# Only the newer of two compilers has a C++ library that serves the objects of both.
case " $* " in
  *" -c "* | *" -E "* | *" -S "*) ;;
  *" -o "*) compiler=${when_linking:?} ;;
esac
# The compiler may be a wrapper that looks for g++ on PATH, where it must not find this script.
case $PATH in
  *"${folder_on_path:?}:"*) PATH=${PATH%%"$folder_on_path:"*}${PATH#*"$folder_on_path:"} ;;
esac
exec "$compiler" "$@"
