/* What the tests need of the operating system. */
#ifndef TESTS_SUPPORT_SYSTEM_H
#define TESTS_SUPPORT_SYSTEM_H

#include <stdbool.h>
#include <stdint.h>

/* Skips the rest of the test on Windows, saying that it has no such thing. */
void test_needs_posix(const char *thing);
/* Skips it where a long double is a double, as on Apple silicon, and so cannot hold what it
 * expects. */
void test_needs_long_double(void);

/* These three need POSIX. Waiting gives the child's status, which is 0 after success. */
int test_fork(void);
int test_wait(int child);
/* Makes writes past a size fail, as on a full disk, and returns the limit before. */
uint64_t test_limit_file_size(uint64_t bytes);

/* Makes a new folder among the temporary files, and writes its path. */
bool test_make_folder(char *path, int size);
/* Sets an environment variable, unless it is set. */
void test_default_variable(const char *name, const char *value);
/* What the process holds of malloc. */
int64_t test_heap_bytes(void);

#endif
