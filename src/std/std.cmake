# Embeds each NAME.anim of this folder, and writes the table that `import "@std/NAME"` searches.

file(GLOB std_paths CONFIGURE_DEPENDS "${CMAKE_CURRENT_LIST_DIR}/*.anim")
set(std_declarations "")
set(std_rows "")
foreach(path IN LISTS std_paths)
  get_filename_component(name "${path}" NAME_WE)
  anim_embed(anim_objects std_${name} "${path}")
  string(APPEND std_declarations "extern const char std_${name}[];\nextern const size_t std_${name}_size;\n")
  string(APPEND std_rows "    {\"@std/${name}\", std_${name}, &std_${name}_size},\n")
endforeach()

set(std_table "${PROJECT_BINARY_DIR}/embedded/library_files.c")
file(CONFIGURE OUTPUT "${std_table}" @ONLY CONTENT
     "#include \"check/expand/library.h\"\n@std_declarations@const LibraryFile library_files[] = {\n@std_rows@    {0},\n};\n")
target_sources(anim_objects PRIVATE "${std_table}")
