cmake_minimum_required(VERSION 3.20)
project(anim VERSION 1.1.0 LANGUAGES C)

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" anim_is_top_level)

option(ANIM_INSTALL "Add the install rules" ${anim_is_top_level})
option(ANIM_POSIX_ONLY "Use plain POSIX calls in place of Linux and GNU ones" OFF)
option(ANIM_TESTS "Build the unit tests" OFF)
option(ANIM_WERROR "Treat compiler warnings as errors" OFF)

# A project that includes this one keeps its own settings.
if(anim_is_top_level)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
  endif()
endif()

function(anim_set_flags target)
  set_target_properties(${target} PROPERTIES C_STANDARD 11 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF
                                             C_VISIBILITY_PRESET hidden)
  # Only src/platform and the tests may use more than POSIX.
  target_compile_definitions(${target} PRIVATE _XOPEN_SOURCE=700)
  # Fused multiply-add would make frames differ between compilers and machines.
  target_compile_options(${target} PRIVATE -ffp-contract=off -fno-math-errno -Wall -Wextra -Wshadow
                         -Wstrict-prototypes -Wmissing-prototypes $<$<BOOL:${ANIM_WERROR}>:-Werror>)
  if(NOT anim_is_top_level)
    # Nobody who debugs their own program wants to wait for an unoptimised renderer.
    target_compile_options(${target} PRIVATE $<$<NOT:$<CONFIG:Release,RelWithDebInfo,MinSizeRel>>:-O2>)
  endif()
endfunction()

find_package(Threads REQUIRED)
find_package(GIF REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(ANIM_DEPS REQUIRED IMPORTED_TARGET
                  libpng libjpeg libwebp lcms2 libdeflate freetype2 harfbuzz fribidi libutf8proc expat)
# libcsv has no pkg-config file.
find_library(ANIM_CSV_LIBRARY csv REQUIRED)
find_path(ANIM_CSV_INCLUDE_DIR csv.h REQUIRED)
set(anim_dependencies PkgConfig::ANIM_DEPS GIF::GIF ${ANIM_CSV_LIBRARY} Threads::Threads m)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.c)
# The library leaves signals and the terminal to its host.
file(GLOB_RECURSE command_sources CONFIGURE_DEPENDS src/cli/*.c src/platform/signals.c src/platform/terminal.c
     src/platform/cache.c)
list(REMOVE_ITEM library_sources ${command_sources})

include(src/platform/platform.cmake)
file(GLOB platform_sources CONFIGURE_DEPENDS src/platform/*.c)
set_source_files_properties(${platform_sources} PROPERTIES COMPILE_DEFINITIONS "${anim_platform_definitions}")

add_library(anim_objects OBJECT ${library_sources})
anim_set_flags(anim_objects)
set_target_properties(anim_objects PROPERTIES POSITION_INDEPENDENT_CODE ON)
# The static library hides its internal names with objcopy, which needs machine code.
target_compile_options(anim_objects PRIVATE -fno-lto)
target_include_directories(anim_objects PRIVATE include src ${ANIM_CSV_INCLUDE_DIR})
target_link_libraries(anim_objects PRIVATE ${anim_dependencies})
set_source_files_properties(src/api/context.c PROPERTIES COMPILE_DEFINITIONS ANIM_VERSION="${PROJECT_VERSION}")

include(src/text/fonts.cmake)
include(src/std/std.cmake)

# For the command and the unit tests. The libraries that users link are in packaging/libraries.cmake.
add_library(anim_core STATIC $<TARGET_OBJECTS:anim_objects>)
target_include_directories(anim_core INTERFACE include)
target_link_libraries(anim_core PRIVATE ${anim_dependencies})

add_library(animc_objects OBJECT ${command_sources})
anim_set_flags(animc_objects)
target_include_directories(animc_objects PRIVATE include src)
include(src/cli/serve/serve.cmake)

add_executable(animc $<TARGET_OBJECTS:animc_objects>)
target_link_libraries(animc PRIVATE anim_core ${ANIM_CIVETWEB_LIBRARY} m)
add_executable(anim::animc ALIAS animc)

include(packaging/libraries.cmake)
include(packaging/anim-render.cmake)
if(ANIM_INSTALL)
  include(packaging/install.cmake)
else()
  # Built only for those who use them.
  set_target_properties(anim_objects anim_core anim_shared anim_static animc_objects animc
                        PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

if(ANIM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
