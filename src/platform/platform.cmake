# Finds which Linux and GNU calls there are. Each has a plain POSIX fallback in this folder, under ANIM_HAVE_NAME.

include(CheckCSourceCompiles)
include(CMakePushCheckState)

# Appends ANIM_HAVE_`name`=1 or 0 to anim_platform_definitions.
function(anim_check name header statement)
  set(found 0)
  if(NOT ANIM_POSIX_ONLY)
    check_c_source_compiles("#include <${header}>\nint main(int count, char **words) { ${statement} }"
                            ANIM_HAVE_${name})
    if(ANIM_HAVE_${name})
      set(found 1)
    endif()
  endif()
  set(anim_platform_definitions ${anim_platform_definitions} ANIM_HAVE_${name}=${found} PARENT_SCOPE)
endfunction()

if(NOT ANIM_POSIX_ONLY)
  set(anim_platform_definitions _GNU_SOURCE=1)
endif()

cmake_push_check_state(RESET)
set(CMAKE_REQUIRED_DEFINITIONS -D_GNU_SOURCE -Werror=implicit-function-declaration)
set(CMAKE_REQUIRED_LIBRARIES Threads::Threads)
anim_check(CONDATTR_SETCLOCK pthread.h "pthread_condattr_t a; return pthread_condattr_setclock(&a, CLOCK_MONOTONIC);")
anim_check(D_TYPE dirent.h "return readdir(opendir(*words))->d_type == DT_REG;")
anim_check(F_SETPIPE_SZ fcntl.h "return fcntl(0, F_SETPIPE_SZ, count);")
anim_check(F_SETSIG fcntl.h "return fcntl(0, F_SETSIG, count) + O_ASYNC;")
anim_check(GETRANDOM sys/random.h "return getrandom(*words, 1, GRND_NONBLOCK);")
anim_check(GNU_STRERROR_R string.h "return *strerror_r(count, *words, 1);")
anim_check(MADV_HUGEPAGE sys/mman.h "return madvise(*words, 1, MADV_HUGEPAGE);")
anim_check(MEMFD_CREATE sys/mman.h "return memfd_create(*words, MFD_CLOEXEC);")
anim_check(MEMMEM string.h "return !memmem(*words, count, words[1], count);")
anim_check(MEMRCHR string.h "return !memrchr(*words, 0, count);")
anim_check(MKOSTEMP stdlib.h "return mkostemp(*words, 0);")
anim_check(O_TMPFILE fcntl.h "return open(*words, O_TMPFILE, 0);")
anim_check(PIPE2 unistd.h "int ends[2]; return pipe2(ends, count);")
anim_check(PPOLL poll.h "return ppoll(0, 0, 0, 0);")
anim_check(RENAMEAT2 stdio.h "return renameat2(0, *words, 0, words[1], RENAME_EXCHANGE);")
anim_check(SCHED_GETAFFINITY sched.h "cpu_set_t s; return sched_getaffinity(0, sizeof s, &s) + CPU_COUNT(&s);")
anim_check(INCBIN stddef.h "
#define TEXT(words) #words
#define INCBIN(file) TEXT(.pushsection .rodata; .hidden a; a: .incbin file; .popsection)
  __asm__(INCBIN(__FILE__));")
cmake_pop_check_state()

# Builds the bytes of `file` into `target`, as `const char symbol[]` and `const size_t symbol_size`.
function(anim_embed target symbol file)
  file(SIZE "${file}" size)
  if(ANIM_HAVE_INCBIN AND NOT ANIM_POSIX_ONLY)
    set(definition "__asm__(\".pushsection .rodata\\n.balign 16\\n.globl ${symbol}\\n.hidden ${symbol}\\n\"
        \"${symbol}: .incbin \\\"${file}\\\"\\n.popsection\");")
  else()
    # Any C compiler takes a string of escapes, though more slowly than the assembler takes the file.
    file(READ "${file}" bytes HEX)
    string(REGEX REPLACE ".." "\\\\x\\0" bytes "${bytes}")
    set(definition "_Alignas(16) const char ${symbol}[] = \"${bytes}\";")
  endif()
  set(source "${PROJECT_BINARY_DIR}/embedded/${symbol}.c")
  file(CONFIGURE OUTPUT "${source}" @ONLY
       CONTENT "#include <stddef.h>\n@definition@\nconst size_t @symbol@_size = @size@;\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
  set_source_files_properties("${source}" PROPERTIES OBJECT_DEPENDS "${file}")
  target_sources(${target} PRIVATE "${source}")
endfunction()
