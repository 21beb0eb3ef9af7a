# conda's compilers write their own library folder into every program. gpubuild needs nothing from it.
file(RPATH_REMOVE FILE ${PROGRAM})
