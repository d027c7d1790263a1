/* What the files of posix/ need from linux/ or generic/. */
#ifndef TENON_OS_POSIX_EXTENSIONS_H
#define TENON_OS_POSIX_EXTENSIONS_H

#include <pthread.h>
#include <stdbool.h>
#include <sys/types.h>

void os_thread_name(pthread_t thread, const char *name);

/* A file for writing that has no name, and so leaves nothing behind if the process is killed.
 * Returns its descriptor, or -1 where the system or the folder has no such files. */
int os_nameless_open(const char *folder, mode_t mode);
/* Fails with EEXIST if the path is taken. */
bool os_nameless_link(int descriptor, const char *path);

#endif
