/* The wrappers behind failing_heap.h. */
#include "failing_heap.h"

#include "os/threads.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define WRAPPED(result, name, ...)                                                                 \
    result __real_##name(__VA_ARGS__);                                                             \
    result __wrap_##name(__VA_ARGS__);                                                             \
    result __wrap_##name(__VA_ARGS__)

enum { MOST_LIVE = 4096 };

/* MinGW-w64's pthread mutex would call malloc. */
static os_lock lock = OS_LOCK_INIT;
static bool armed, stays_failed;
static int countdown, live_count;
static void *live[MOST_LIVE];

void heap_start_failing(int successes, bool lasting) {
    os_lock_take(&lock);
    armed = true;
    countdown = successes;
    stays_failed = lasting;
    live_count = 0;
    os_lock_give(&lock);
}

bool heap_stop_failing(void) {
    os_lock_take(&lock);
    armed = false;
    const bool refused = countdown < 0;
    os_lock_give(&lock);
    return refused;
}

int heap_live_blocks(void) {
    os_lock_take(&lock);
    const int count = live_count;
    os_lock_give(&lock);
    return count;
}

static bool refuses(void) {
    os_lock_take(&lock);
    const bool refused = armed && (--countdown == -1 || (countdown < 0 && stays_failed));
    os_lock_give(&lock);
    if (refused) errno = ENOMEM;
    return refused;
}

static void *remember(void *block) {
    os_lock_take(&lock);
    if (live_count == MOST_LIVE) abort();
    if (armed && block) live[live_count++] = block;
    os_lock_give(&lock);
    return block;
}

static void forget(const void *block) {
    os_lock_take(&lock);
    for (int i = 0; i < live_count; i++)
        if (live[i] == block) live[i] = live[--live_count];
    os_lock_give(&lock);
}

WRAPPED(void *, malloc, size_t bytes) { return refuses() ? NULL : remember(__real_malloc(bytes)); }

WRAPPED(void *, calloc, size_t count, size_t size) {
    return refuses() ? NULL : remember(__real_calloc(count, size));
}

WRAPPED(void *, realloc, void *block, size_t bytes) {
    if (refuses()) return NULL;
    forget(block);
    return remember(__real_realloc(block, bytes));
}

WRAPPED(void, free, void *block) {
    forget(block);
    __real_free(block);
}

#ifdef _WIN32

/* The system's functions are reached through a table, so the library's thin covers are wrapped. */
WRAPPED(void *, os_allocate, size_t bytes, size_t alignment) {
    return refuses() ? NULL : remember(__real_os_allocate(bytes, alignment));
}

WRAPPED(void, os_free, void *block) {
    forget(block);
    __real_os_free(block);
}

WRAPPED(void *, os_map, size_t bytes, size_t alignment) {
    return refuses() ? NULL : remember(__real_os_map(bytes, alignment));
}

WRAPPED(void, os_unmap, void *start, size_t bytes) {
    forget(start);
    __real_os_unmap(start, bytes);
}

#else

#include <pthread.h>
#include <sys/mman.h>

WRAPPED(void *, aligned_alloc, size_t alignment, size_t bytes) {
    return refuses() ? NULL : remember(__real_aligned_alloc(alignment, bytes));
}

WRAPPED(int, posix_memalign, void **block, size_t alignment, size_t bytes) {
    const int error = refuses() ? ENOMEM : __real_posix_memalign(block, alignment, bytes);
    if (!error) remember(*block);
    return error;
}

WRAPPED(char *, strdup, const char *text) {
    return refuses() ? NULL : remember(__real_strdup(text));
}

WRAPPED(void *, mmap, void *at, size_t bytes, int access, int flags, int file, off_t offset) {
    if (refuses()) return MAP_FAILED;
    return remember(__real_mmap(at, bytes, access, flags, file, offset));
}

WRAPPED(int, munmap, void *start, size_t bytes) {
    forget(start);
    return __real_munmap(start, bytes);
}

WRAPPED(int, pthread_create, pthread_t *thread, const pthread_attr_t *attributes,
        void *(*start)(void *), void *argument) {
    return refuses() ? EAGAIN : __real_pthread_create(thread, attributes, start, argument);
}

#endif
