/* Shared libraries that are loaded at run time. */
#ifndef TENON_OS_LIBRARIES_H
#define TENON_OS_LIBRARIES_H

#include "os/posix/library_names.h"

/* A bare name is sought on the loader's path. On failure it returns NULL and sets *why, which lasts
 * until the thread's next call here. */
void *os_library_open(const char *file, const char **why);
void os_library_close(void *library);
/* NULL if the library lacks it. */
void *os_library_symbol(void *library, const char *name);
/* The loaded file that holds a function or a static variable, or NULL if that is not known. */
const char *os_library_file_of(const void *address);

#endif
