/* What the system tells about the machine, the process's environment and its own errors. */
#ifndef TENON_OS_SYSTEM_H
#define TENON_OS_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The CPUs that this process may run on and has the quota for: at least one. */
int64_t os_cpu_count(void);
/* The machine's memory in bytes. */
int64_t os_memory_bytes(void);
/* How much of it the process may fill, which in a container is less. */
int64_t os_memory_limit(void);
/* How much the process may map, touched or not, or INT64_MAX. A program can change it. */
int64_t os_mapping_limit(void);
/* A core's data cache of level 1, 2 or 3, or 0 if the system does not tell. */
int64_t os_cache_bytes(int level);

/* Whether a thread gets AVX-512's registers only when it first uses them, so that XCR0 cannot tell
 * whether the system supports them. */
#ifdef __APPLE__
#define OS_ENABLES_AVX512_ON_USE true
#else
#define OS_ENABLES_AVX512_ON_USE false
#endif

/* An environment variable that names a file or code to trust, in the form of a path. NULL if it is
 * not set, or if the process has more rights than whoever started it. */
const char *os_trusted_variable(const char *name);

/* Runs a function when the process exits, while its other threads still run. */
void os_at_exit(void (*run)(void));

/* Writes an errno value in words, and returns `words`. */
const char *os_error_words(int code, char *words, size_t size);

#endif
