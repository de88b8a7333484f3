# A project of its own, for `./dev ci arm`: the vector code and its test, which need no library built for Arm.
cmake_minimum_required(VERSION 3.20)
project(anim_vectors LANGUAGES C)

set(src ${PROJECT_SOURCE_DIR}/../../src)
add_executable(vectors_test vectors_test.c
               ${src}/base/color.c ${src}/base/geometry.c ${src}/base/pixmap.c ${src}/codec/gif/delta.c
               ${src}/codec/palette/color_map.c ${src}/codec/palette/palette.c ${src}/codec/pixel_rows.c
               ${src}/codec/png/unfilter.c ${src}/codec/rgb_row.c ${src}/codec/yuv.c ${src}/platform/cpu.c
               ${src}/platform/memory.c ${src}/raster/kernels.c ${src}/raster/kernels_avx2.c ${src}/raster/paint.c
               ${src}/raster/image/picture_shader.c)
target_include_directories(vectors_test PRIVATE ${src} ${src}/../include)
target_compile_definitions(vectors_test PRIVATE _XOPEN_SOURCE=700 VECTORS_REQUIRED)
# The flags of a release. SIMDe's and libpng's headers are the host's, so they are searched last.
target_compile_options(vectors_test PRIVATE -std=c11 -O3 -ffp-contract=off -fno-math-errno -Wall -Wextra -Wshadow
                       -Werror -ffunction-sections -fdata-sections -idirafter /usr/include)
# Functions that the test never reaches are dropped, and with them their calls to other files.
target_link_options(vectors_test PRIVATE -static LINKER:--gc-sections)
target_link_libraries(vectors_test PRIVATE m)
