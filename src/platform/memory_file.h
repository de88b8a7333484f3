/* A file that is on no disk, for code and programs that take only a descriptor. */
#ifndef ANIM_PLATFORM_MEMORY_FILE_H
#define ANIM_PLATFORM_MEMORY_FILE_H

/* As scratch_create, which is also what it does on a system that has no such files. */
int memory_file_create(int *descriptor);

#endif
