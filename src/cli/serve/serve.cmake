# Finds civetweb, which only the command links, and builds the files of page/ into the command.

# Debian's CMake package insists on the civetweb program, and not every build has a pkg-config file.
find_library(ANIM_CIVETWEB_LIBRARY civetweb REQUIRED)
find_path(ANIM_CIVETWEB_INCLUDE_DIR civetweb.h REQUIRED)
target_include_directories(animc_objects PRIVATE ${ANIM_CIVETWEB_INCLUDE_DIR})

file(GLOB page_paths CONFIGURE_DEPENDS "${CMAKE_CURRENT_LIST_DIR}/page/*.html" "${CMAKE_CURRENT_LIST_DIR}/page/*.css"
     "${CMAKE_CURRENT_LIST_DIR}/page/*.js" "${CMAKE_CURRENT_LIST_DIR}/page/*.svg")
set(page_declarations "")
set(page_rows "")
foreach(path IN LISTS page_paths)
  get_filename_component(name "${path}" NAME)
  string(MAKE_C_IDENTIFIER "page_${name}" symbol)
  anim_embed(animc_objects ${symbol} "${path}")
  string(APPEND page_declarations "extern const char ${symbol}[];\nextern const size_t ${symbol}_size;\n")
  string(APPEND page_rows "    {\"${name}\", ${symbol}, &${symbol}_size},\n")
endforeach()

set(page_table "${PROJECT_BINARY_DIR}/embedded/page_files.c")
file(CONFIGURE OUTPUT "${page_table}" @ONLY CONTENT
     "#include \"cli/serve/page.h\"\n@page_declarations@const PageFile page_files[] = {\n@page_rows@    {0},\n};\n")
target_sources(animc_objects PRIVATE "${page_table}")
