# What `cmake --install` puts where. No installed file names the prefix, so the whole tree can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(ANIM_DOC_DIR "${CMAKE_INSTALL_DATAROOTDIR}/doc/animc" CACHE STRING "Where the docs and licences go")
set(generated "${PROJECT_BINARY_DIR}/generated")

install(TARGETS animc anim_shared anim_static EXPORT anim INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY include/anim TYPE INCLUDE)

# A project that enables no language, and only renders, would not look below lib/ARCHITECTURE.
string(REGEX REPLACE "^lib/.*" "lib" cmake_package_dir "${CMAKE_INSTALL_LIBDIR}")
string(APPEND cmake_package_dir "/cmake/anim")
write_basic_package_version_file("${generated}/anim-config-version.cmake" COMPATIBILITY SameMajorVersion)
install(EXPORT anim NAMESPACE anim:: FILE anim-targets.cmake DESTINATION "${cmake_package_dir}")
install(FILES packaging/anim-config.cmake packaging/anim-render.cmake "${generated}/anim-config-version.cmake"
        DESTINATION "${cmake_package_dir}")
install(PROGRAMS packaging/alias_dependencies.sh packaging/forget_dependencies.sh
        DESTINATION "${cmake_package_dir}")

# Requires.private would make even users of the shared library install our dependencies' headers.
file(RELATIVE_PATH pc_libdir_to_includedir "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
set(pc_private_flags ${ANIM_DEPS_STATIC_LDFLAGS} ${anim_other_flags})
# The linker searches these anyway, and their names differ between systems.
foreach(folder IN LISTS CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
  list(REMOVE_ITEM pc_private_flags "-L${folder}")
endforeach()
list(JOIN pc_private_flags " " pc_private_flags)
configure_file(packaging/anim.pc.in "${generated}/anim.pc" @ONLY)
install(FILES "${generated}/anim.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

# The man page and the completions are made from the command's own help, so they cannot drift from it.
function(anim_install_from_help script name destination)
  set(folder "${PROJECT_SOURCE_DIR}/packaging")
  add_custom_command(OUTPUT "${generated}/${name}"
                     COMMAND sh "${folder}/from_help.sh" "${folder}/${script}" "${generated}/${name}"
                             ${CMAKE_CROSSCOMPILING_EMULATOR} "$<TARGET_FILE:animc>"
                     DEPENDS animc "${folder}/from_help.sh" "${folder}/read_help.awk" "${folder}/${script}"
                     COMMENT "Writing ${name} from the help" VERBATIM)
  target_sources(anim_manuals PRIVATE "${generated}/${name}")
  install(FILES "${generated}/${name}" DESTINATION "${destination}")
endfunction()

if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  add_custom_target(anim_manuals ALL)
  anim_install_from_help(man.awk animc.1 "${CMAKE_INSTALL_MANDIR}/man1")
  anim_install_from_help(bash.awk animc.bash "${CMAKE_INSTALL_DATAROOTDIR}/bash-completion/completions")
  anim_install_from_help(zsh.awk _animc "${CMAKE_INSTALL_DATAROOTDIR}/zsh/site-functions")
endif()

# Laid out as they are here, so that the pages' links hold.
install(FILES README.md LICENSE DESTINATION "${ANIM_DOC_DIR}")
install(DIRECTORY docs grammar scenes include DESTINATION "${ANIM_DOC_DIR}" PATTERN .gitignore EXCLUDE)

# src/text/fonts.cmake finds the licences.
function(anim_install_font_license variable font name)
  if(${variable})
    file(REAL_PATH "${${variable}}" license)
    install(FILES "${license}" DESTINATION "${ANIM_DOC_DIR}" RENAME ${name})
  else()
    install(CODE "message(FATAL_ERROR \"The embedded font ${font} must go with its licence, which was not found. \"
                                      \"Configure with -D${variable}=FILE.\")")
  endif()
endfunction()
anim_install_font_license(ANIM_FONT_LICENSE DejaVu LICENSE.fonts)
anim_install_font_license(ANIM_INTER_LICENSE Inter LICENSE.inter)
