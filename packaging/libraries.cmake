# libanim.so and libanim.a. Both are made of anim_objects, and define no global name but anim_*.

add_library(anim_shared SHARED $<TARGET_OBJECTS:anim_objects>)
set_target_properties(anim_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
target_link_libraries(anim_shared PRIVATE ${anim_dependencies})

# An archive ignores visibility, so the objects are joined into one, whose hidden names can then be made local.
set(sealed_object "${PROJECT_BINARY_DIR}/CMakeFiles/anim$<CONFIG>.o")
add_custom_command(OUTPUT "${sealed_object}"
                   COMMAND "${CMAKE_LINKER}" -r -o "${sealed_object}.joined" "$<TARGET_OBJECTS:anim_objects>"
                   COMMAND "${CMAKE_OBJCOPY}" --localize-hidden "${sealed_object}.joined" "${sealed_object}"
                   DEPENDS anim_objects "$<TARGET_OBJECTS:anim_objects>"
                   COMMENT "Hiding libanim's internal names" COMMAND_EXPAND_LISTS VERBATIM)
add_library(anim_static STATIC "${sealed_object}")
set_target_properties(anim_static PROPERTIES LINKER_LANGUAGE C)
# Once installed they are plain linker flags, so that find_package(anim) needs no other package.
set(anim_other_flags -lgif -lcsv -lpthread -lm)
target_link_libraries(anim_static PRIVATE "$<BUILD_INTERFACE:${anim_dependencies}>"
                      "$<INSTALL_INTERFACE:${ANIM_DEPS_LDFLAGS};${anim_other_flags}>")

foreach(kind shared static)
  set_target_properties(anim_${kind} PROPERTIES OUTPUT_NAME anim EXPORT_NAME ${kind})
  target_include_directories(anim_${kind} INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
  add_library(anim::${kind} ALIAS anim_${kind})
endforeach()

# By default, a project that includes this one has no library to install beside its programs.
if(BUILD_SHARED_LIBS)
  add_library(anim::anim ALIAS anim_shared)
else()
  add_library(anim::anim ALIAS anim_static)
endif()
