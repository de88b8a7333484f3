# anim_render(OUTPUT file SCENE file [DEFINES name=value...] [OPTIONS flag...])
#
# Adds a rule that renders SCENE (from the current source folder) to OUTPUT (in the current build folder), and
# again whenever a file that it read changes. As with add_custom_command, some target must depend on OUTPUT.
# The scene may read below the project's source folder and the current build folder.

# A function keeps the policies under which it was defined, whatever its caller asks for.
cmake_policy(PUSH)
cmake_policy(VERSION 3.20)

# Stops if `path` holds one of `characters`, which CMake would write into a broken build file.
function(_anim_refuse characters what path tool remedy)
  string(GENEX_STRIP "${path}" plain)
  if(plain MATCHES "[${characters}]")
    message(FATAL_ERROR "anim_render: ${what} `${path}` holds a `${CMAKE_MATCH_0}`, which ${tool} cannot use there. "
                        "Choose another name, or use ${remedy}.")
  endif()
endfunction()

function(anim_render)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "OUTPUT;SCENE" "DEFINES;OPTIONS")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    list(GET arg_UNPARSED_ARGUMENTS 0 stray)
    message(FATAL_ERROR "anim_render: `${stray}` is unexpected; it takes OUTPUT, SCENE, DEFINES and OPTIONS")
  endif()
  foreach(keyword OUTPUT SCENE)
    if("${arg_${keyword}}" STREQUAL "")
      message(FATAL_ERROR "anim_render: ${keyword} needs a file name")
    endif()
  endforeach()
  if(arg_OUTPUT MATCHES "/$|%[0-9]*d|^-$")
    message(FATAL_ERROR "anim_render: OUTPUT must be one file, which `${arg_OUTPUT}` is not")
  endif()

  # Without the `./`, CMake takes `a:b.gif` for a path on a Windows drive.
  string(REGEX REPLACE "^(.:.*)" "./\\1" output "${arg_OUTPUT}")
  string(REGEX REPLACE "^(.:.*)" "./\\1" scene "${arg_SCENE}")
  get_filename_component(output "${output}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
  get_filename_component(scene "${scene}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_SOURCE_DIR}")
  get_filename_component(output_folder "${output}" DIRECTORY)
  file(RELATIVE_PATH subfolder "${CMAKE_BINARY_DIR}" "${CMAKE_CURRENT_BINARY_DIR}")
  # Not beside the output, which may be among the sources.
  string(MD5 output_hash "${output}")
  set(depfile "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/anim-${output_hash}.d")

  set(scene_in_rule "${scene}")
  if(CMAKE_GENERATOR MATCHES "Makefiles")
    _anim_refuse("#" "the source folder" "${CMAKE_SOURCE_DIR}" Make Ninja)
    _anim_refuse("#" "the build folder" "${CMAKE_BINARY_DIR}" Make "Ninja and CMake 3.30 or later")
    _anim_refuse(":#$" "the build subfolder" "${subfolder}" Make Ninja)
    # A Makefile names what is below the top build folder from there.
    string(REPLACE "${CMAKE_BINARY_DIR}/" "" output_in_makefile "${output}")
    _anim_refuse(":" "the output" "${output_in_makefile}" Make Ninja)
    string(GENEX_STRIP "${scene}" plain_scene)
    if(plain_scene MATCHES ":")
      set(scene_in_rule "${depfile}.scene")
      file(CREATE_LINK "${scene}" "${scene_in_rule}" SYMBOLIC)
    endif()
  endif()
  if(CMAKE_VERSION VERSION_LESS 3.30)
    _anim_refuse("#" "the output" "${output}" "CMake ${CMAKE_VERSION}" "CMake 3.30 or later")
  endif()

  set(triggers DEPFILE "${depfile}")
  if(CMAKE_GENERATOR MATCHES "Makefiles" AND subfolder MATCHES " ")
    # CMake writes a broken Makefile for a DEPFILE here. Rendering on every build is slower, but never stale.
    set(triggers "${depfile}.always")
    add_custom_command(OUTPUT "${triggers}" COMMAND "${CMAKE_COMMAND}" -E true COMMENT "")
    set_source_files_properties("${triggers}" PROPERTIES SYMBOLIC ON)
  endif()

  set(afterwards "")
  if(CMAKE_GENERATOR MATCHES "Makefiles")
    set(afterwards COMMAND sh "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/forget_dependencies.sh" "${output}")
  endif()

  set(flags "")
  foreach(define IN LISTS arg_DEFINES)
    string(REPLACE ";" "$<SEMICOLON>" define "${define}")
    list(APPEND flags -D "${define}")
  endforeach()
  foreach(option IN LISTS arg_OPTIONS)
    string(REPLACE ";" "$<SEMICOLON>" option "${option}")
    list(APPEND flags "${option}")
  endforeach()

  add_custom_command(OUTPUT "${output}"
                     COMMAND "${CMAKE_COMMAND}" -E make_directory "${output_folder}"
                     COMMAND anim::animc "${scene}" -o "${output}" --depfile "${depfile}"
                             --root "${PROJECT_SOURCE_DIR}" ${flags}
                     COMMAND sh "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/alias_dependencies.sh" "${depfile}"
                     ${afterwards}
                     DEPENDS anim::animc "${scene_in_rule}" ${triggers}
                     COMMENT "Rendering ${arg_OUTPUT}" VERBATIM)
endfunction()

cmake_policy(POP)
