# A toolchain for 64-bit Arm, on the libraries that arm_sysroot.sh unpacked in the build folder's sysroot/.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)

# CMake reads this file again for each trial compile, which has a build folder of its own.
set(ANIM_ARM_SYSROOT "${CMAKE_BINARY_DIR}/sysroot" CACHE PATH "The libraries for Arm")
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES ANIM_ARM_SYSROOT)
set(CMAKE_SYSROOT "${ANIM_ARM_SYSROOT}")
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(ENV{PKG_CONFIG_SYSROOT_DIR} "${CMAKE_SYSROOT}")
set(ENV{PKG_CONFIG_LIBDIR} "${CMAKE_SYSROOT}/usr/lib/aarch64-linux-gnu/pkgconfig:${CMAKE_SYSROOT}/usr/share/pkgconfig")

# ctest puts the emulator in front of each test by itself. pytest is given the script qemu/animc.
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -L "${CMAKE_SYSROOT}")
file(CONFIGURE OUTPUT "${CMAKE_BINARY_DIR}/qemu/animc" @ONLY
     CONTENT "#!/bin/sh\nexec qemu-aarch64 -L '@CMAKE_SYSROOT@' '@CMAKE_BINARY_DIR@/animc' \"$@\"\n")
file(CHMOD "${CMAKE_BINARY_DIR}/qemu/animc" PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
