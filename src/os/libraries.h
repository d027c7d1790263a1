/* Shared libraries that are loaded at run time. */
#ifndef TENON_OS_LIBRARIES_H
#define TENON_OS_LIBRARIES_H

#include "os/files.h"

#ifdef _WIN32
#include "os/windows/library_names.h"
#elif defined(__APPLE__)
#include "os/darwin/library_names.h"
#else
#include "os/posix/library_names.h"
#endif

/* A bare name is sought on the loader's path. On failure it returns NULL and writes the reason, if
 * `size` is not 0. */
void *os_library_open(const char *file, char *why, size_t size);
void os_library_close(void *library);
/* NULL if the library lacks it. */
void *os_library_symbol(void *library, const char *name);
/* The loaded file that holds a function or a static variable, with / between its folders. False
 * if that is not known. */
bool os_library_file_of(const void *address, char path[OS_PATH_BYTES]);

#endif
