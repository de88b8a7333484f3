#!/bin/sh
# forget_dependencies.sh OUTPUT, run in a build folder of CMake's Makefile generator.
# CMake adds each depfile to its cache of the earlier ones, so a file that a scene once read, and that is gone,
# would make it render on every build. Without the cache, CMake reads the depfiles afresh.
for cache in CMakeFiles/*.dir/compiler_depend.internal; do
    if grep -qsxF -- "$1" "$cache"; then
        rm -f "$cache"
    fi
done
