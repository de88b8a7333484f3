# Each unit/NAME_test.c is a cmocka program, built as NAME_test beside animc. The tests in e2e/ are pytest's.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_compile_definitions(_GNU_SOURCE)

# Aborts at a sort that has no total order. The unit tests and the fuzzers always have it.
add_library(checked_sort STATIC portability/checked_sort.c)
anim_set_flags(checked_sort)
target_link_options(checked_sort INTERFACE LINKER:--wrap=qsort LINKER:--undefined=__wrap_qsort)
option(ANIM_CHECK_SORTS "Make animc abort at a sort that has no total order" OFF)
mark_as_advanced(ANIM_CHECK_SORTS)
if(ANIM_CHECK_SORTS)
  target_link_libraries(animc PRIVATE checked_sort)
endif()

add_library(anim_internals INTERFACE)
target_include_directories(anim_internals INTERFACE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(anim_internals INTERFACE anim_core ${anim_dependencies} checked_sort cmocka)

file(GLOB support_sources CONFIGURE_DEPENDS unit/support/*.c)
if(support_sources)
  add_library(test_support STATIC ${support_sources})
  anim_set_flags(test_support)
  target_link_libraries(test_support PUBLIC anim_internals)
endif()

file(GLOB test_sources CONFIGURE_DEPENDS unit/*_test.c)
foreach(source IN LISTS test_sources)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  anim_set_flags(${name})
  target_link_libraries(${name} PRIVATE $<TARGET_NAME_IF_EXISTS:test_support> anim_internals)
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_BINARY_DIR})
endforeach()

set_source_files_properties(unit/support/fault_jobs.c PROPERTIES
                            COMPILE_DEFINITIONS COMPAT_INPUTS="${CMAKE_CURRENT_SOURCE_DIR}/compat/inputs")
# These calls go through unit/support/faults.c, which can make them fail.
foreach(call malloc calloc realloc strdup strndup pthread_create
             open opendir mkstemp mkostemp mkdir read pread write pwrite close rename renameat2 linkat)
  target_link_options(fault_test PRIVATE LINKER:--wrap=${call})
endforeach()

# It stands in for a FreeType that scans in strips.
target_link_options(span_order_test PRIVATE LINKER:--wrap=FT_Outline_Render)

# Not a cmocka program, since `./dev ci arm` compares what it prints on two processors.
add_executable(vectors_test vectors/vectors_test.c)
anim_set_flags(vectors_test)
target_link_libraries(vectors_test PRIVATE anim_internals)
if(CMAKE_CROSSCOMPILING)
  # Without SIMDe's headers, the scalar code would be compared with itself.
  target_compile_definitions(vectors_test PRIVATE VECTORS_REQUIRED)
endif()
add_test(NAME vectors_test COMMAND vectors_test)

# Prints docs/reference.md.
add_executable(write_reference write_reference.c)
anim_set_flags(write_reference)
target_link_libraries(write_reference PRIVATE anim_internals)

add_executable(locale_host locale_host.c)
anim_set_flags(locale_host)
target_link_libraries(locale_host PRIVATE anim_internals)

add_subdirectory(fuzz)

# Each compat/programs/NAME.c sees only anim.h and the shared library.
file(GLOB compat_sources CONFIGURE_DEPENDS compat/programs/*.c)
foreach(source IN LISTS compat_sources)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  anim_set_flags(${name})
  target_link_libraries(${name} PRIVATE anim::shared)
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_BINARY_DIR})
endforeach()
