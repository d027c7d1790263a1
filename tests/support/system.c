/* system.h for Windows, and for POSIX. */
#include "support/system.h"

#include "support/support.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#ifdef __APPLE__
#include <malloc/malloc.h>
#else
#include <malloc.h>
#endif

void test_needs_long_double(void) {
    if (LDBL_MANT_DIG >= 64) return;
    print_message("A long double has only %d bits of precision\n", LDBL_MANT_DIG);
    skip();
}

#ifdef _WIN32

void test_needs_posix(const char *thing) {
    print_message("Windows has no %s\n", thing);
    skip();
}

int test_fork(void) { abort(); }
int test_wait(int child) { (void)child, abort(); }
uint64_t test_limit_file_size(uint64_t bytes) { (void)bytes, abort(); }

bool test_make_folder(char *path, int size) {
    return tmpnam_s(path, (size_t)size) == 0 && mkdir(path) == 0;
}

void test_default_variable(const char *name, const char *value) {
    if (!getenv(name)) _putenv_s(name, value);
}

int64_t test_heap_bytes(void) {
    int64_t bytes = 0;
    for (_HEAPINFO block = {0}; _heapwalk(&block) == _HEAPOK;)
        bytes += block._useflag == _USEDENTRY ? (int64_t)block._size : 0;
    return bytes;
}

#else

#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>

void test_needs_posix(const char *thing) { (void)thing; }

int test_fork(void) { return fork(); }

int test_wait(int child) {
    int status = -1;
    return waitpid(child, &status, 0) == child ? status : -1;
}

uint64_t test_limit_file_size(uint64_t bytes) {
    struct rlimit limit;
    signal(SIGXFSZ, SIG_IGN);
    getrlimit(RLIMIT_FSIZE, &limit);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, limit.rlim_max});
    return limit.rlim_cur;
}

bool test_make_folder(char *path, int size) {
    const char *base = getenv("TMPDIR");
    snprintf(path, (size_t)size, "%s/tenon-test-XXXXXX", base ? base : "/tmp");
    return mkdtemp(path) != NULL;
}

void test_default_variable(const char *name, const char *value) { setenv(name, value, 0); }

int64_t test_heap_bytes(void) {
#ifdef __APPLE__
    return (int64_t)mstats().bytes_used;
#else
    const struct mallinfo2 heap = mallinfo2();
    return (int64_t)(heap.uordblks + heap.hblkhd);
#endif
}

#endif
