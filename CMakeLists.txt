cmake_minimum_required(VERSION 3.18)
project(anim VERSION 1.0.0 LANGUAGES C)

option(ANIM_TESTS "Build the tests" OFF)
option(ANIM_WERROR "Treat compiler warnings as errors" OFF)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Fused multiply-add would make frames differ between compilers and machines.
add_compile_options(-ffp-contract=off -fno-math-errno -Wall -Wextra -Wshadow -Wstrict-prototypes
                    -Wmissing-prototypes $<$<BOOL:${ANIM_WERROR}>:-Werror>)
add_compile_definitions(_GNU_SOURCE)

find_package(Threads REQUIRED)
find_package(GIF REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(DEPS REQUIRED IMPORTED_TARGET libpng libdeflate freetype2 harfbuzz fribidi libutf8proc libcjson)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
list(FILTER sources EXCLUDE REGEX "/src/cli/")
add_library(anim_static STATIC ${sources})
target_include_directories(anim_static PUBLIC include src)
target_link_libraries(anim_static PUBLIC PkgConfig::DEPS GIF::GIF Threads::Threads m)

# The built-in fonts are embedded by src/raster/font_data.c.
find_path(ANIM_FONT_DIR DejaVuSansMono-Bold.ttf REQUIRED
          PATHS /usr/share/fonts /usr/local/share/fonts PATH_SUFFIXES truetype/dejavu dejavu TTF)
set_source_files_properties(src/raster/font_data.c PROPERTIES COMPILE_DEFINITIONS ANIM_FONT_DIR="${ANIM_FONT_DIR}")

if(ANIM_TESTS)
  enable_testing()
  file(GLOB unit_tests CONFIGURE_DEPENDS tests/unit/*_test.c)
  file(GLOB support CONFIGURE_DEPENDS tests/unit/support/*.c)
  if(support)
    add_library(test_support STATIC ${support})
    target_link_libraries(test_support PUBLIC anim_static cmocka)
  endif()
  foreach(file IN LISTS unit_tests)
    get_filename_component(name ${file} NAME_WE)
    add_executable(${name} ${file})
    target_link_libraries(${name} PRIVATE $<TARGET_NAME_IF_EXISTS:test_support> anim_static cmocka)
    add_test(NAME ${name} COMMAND ${name})
  endforeach()
endif()
