/* What Linux tells about the machine and the process. */
#include "os/system.h"

#include "os/memory.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* More caches than any processor lists. */
enum { MOST_CACHES = 8 };

int64_t os_cpu_count(void) {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
    const int64_t online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 1 ? online : 1;
}

int64_t os_memory_bytes(void) { return (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE); }

static bool read_cache_file(int index, const char *file, char *text, int size) {
    char path[96];
    snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu0/cache/index%d/%s", index, file);
    FILE *stream = fopen(path, "re");
    if (!stream) return false;
    const bool read = fgets(text, size, stream) != NULL;
    fclose(stream);
    return read;
}

/* The kernel gives sizes as "64K". */
int64_t os_cache_bytes(int level) {
    for (int index = 0; index < MOST_CACHES; index++) {
        char type[16], digit[16], size[16];
        if (!read_cache_file(index, "type", type, sizeof type) ||
            !read_cache_file(index, "level", digit, sizeof digit) ||
            !read_cache_file(index, "size", size, sizeof size))
            break;
        if (type[0] != 'I' && digit[0] - '0' == level) return strtoll(size, NULL, 10) * 1024;
    }
    return 0;
}

const char *os_trusted_variable(const char *name) { return secure_getenv(name); }

void os_prefer_huge_pages(void *start, size_t bytes) { madvise(start, bytes, MADV_HUGEPAGE); }
