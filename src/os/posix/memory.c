/* The part of os/memory.h that every Unix shares, and the limit on mappings. */
#include "os/memory.h"

#include "os/system.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

void *os_allocate(size_t bytes, size_t alignment) {
    void *block;
    return posix_memalign(&block, alignment, bytes) == 0 ? block : NULL;
}

void os_free(void *block) { free(block); }

static char *map(size_t bytes) {
    void *start = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return start == MAP_FAILED ? NULL : start;
}

void *os_map(size_t bytes, size_t alignment) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    bytes = (bytes + page - 1) / page * page;
    char *wide = alignment ? map(bytes + alignment) : NULL;
    if (!wide) return map(bytes);
    const size_t before = -((uintptr_t)wide + page) & (alignment - 1);
    if (before) munmap(wide, before);
    munmap(wide + before + bytes, alignment - before);
    return wide + before;
}

void os_unmap(void *start, size_t bytes) { munmap(start, bytes); }

int64_t os_mapping_limit(void) {
    static const int resources[] = {RLIMIT_AS, RLIMIT_DATA};
    rlim_t least = INT64_MAX;
    for (size_t i = 0; i < sizeof resources / sizeof *resources; i++) {
        struct rlimit limit;
        if (getrlimit(resources[i], &limit) == 0 && limit.rlim_cur < least) least = limit.rlim_cur;
    }
    return (int64_t)least;
}
