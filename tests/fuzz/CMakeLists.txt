file(GLOB target_sources CONFIGURE_DEPENDS *target*.c)
# libfuzzer.c is compiled in every build, so that warnings and clang-tidy reach it. The command's `main` is never linked.
add_library(fuzz_targets STATIC ${target_sources} libfuzzer.c mutate.c $<TARGET_OBJECTS:animc_objects>)
anim_set_flags(fuzz_targets)
target_include_directories(fuzz_targets PRIVATE ${ANIM_CIVETWEB_INCLUDE_DIR})
target_link_libraries(fuzz_targets PUBLIC anim_internals ${ANIM_CIVETWEB_LIBRARY})
set_source_files_properties(targets.c PROPERTIES COMPILE_DEFINITIONS
                            INPUTS_FOLDER="${PROJECT_SOURCE_DIR}/tests/compat/inputs")

# The targets stand in for these, so that none starts a program, opens a socket or needs a terminal.
foreach(call process_start process_read process_finish process_stop terminal_wait terminal_read
             mg_init_library mg_start mg_get_context mg_get_server_ports mg_get_request_info mg_get_header mg_printf
             mg_write mg_send_chunk mg_get_response_code_text mg_disable_connection_keep_alive)
  target_link_options(fuzz_targets INTERFACE LINKER:--wrap=${call})
endforeach()

add_executable(fuzz_replay replay.c)
anim_set_flags(fuzz_replay)
target_link_libraries(fuzz_replay PRIVATE fuzz_targets)
add_test(NAME fuzz_replay COMMAND fuzz_replay WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/findings)
set_tests_properties(fuzz_replay PROPERTIES TIMEOUT 300)

if(CMAKE_C_FLAGS MATCHES "fuzzer-no-link")
  add_executable(fuzz libfuzzer.c)
  anim_set_flags(fuzz)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
  target_link_libraries(fuzz PRIVATE fuzz_targets)
endif()
