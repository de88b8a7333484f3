# find_package(anim) gives anim::anim (the shared library), anim::shared, anim::static, anim::animc and anim_render().
if(CMAKE_VERSION VERSION_LESS 3.20)
  set(anim_FOUND FALSE)
  set(anim_NOT_FOUND_MESSAGE "anim needs CMake 3.20 or later")
  return()
endif()

include("${CMAKE_CURRENT_LIST_DIR}/anim-targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/anim-render.cmake")
if(NOT TARGET anim::anim)
  add_library(anim::anim INTERFACE IMPORTED)
  set_target_properties(anim::anim PROPERTIES INTERFACE_LINK_LIBRARIES anim::shared)
endif()
