file(GLOB target_sources CONFIGURE_DEPENDS *target*.c)
# The language server is part of the command. All of it is fuzzed but the loop that reads standard input.
file(GLOB lsp_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/cli/lsp/*.c)
list(FILTER lsp_sources EXCLUDE REGEX "/lsp\\.c$")
list(APPEND target_sources ${lsp_sources} ${PROJECT_SOURCE_DIR}/src/platform/cache.c)
# libfuzzer.c is compiled in every build, so that warnings and clang-tidy reach it.
add_library(fuzz_targets STATIC ${target_sources} libfuzzer.c mutate.c)
anim_set_flags(fuzz_targets)
target_link_libraries(fuzz_targets PUBLIC anim_internals)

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
