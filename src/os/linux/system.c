/* What Linux tells about the machine and the process. */
#include "os/system.h"

#include "os/linux/cgroup.h"
#include "os/memory.h"
#include "os/threads.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* More caches than any processor lists. */
enum { MOST_CACHES = 8 };

static os_cgroup_limits group;

static void read_group(void) { group = os_cgroup_read("/proc/self/cgroup", "/sys/fs/cgroup"); }

static const os_cgroup_limits *group_limits(void) {
    static os_once once = OS_ONCE_INIT;
    os_run_once(&once, read_group);
    return &group;
}

static int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }

int64_t os_cpu_count(void) {
    cpu_set_t allowed;
    const int64_t count = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                              ? CPU_COUNT(&allowed)
                              : sysconf(_SC_NPROCESSORS_ONLN);
    return count > 1 ? least(count, group_limits()->cpus) : 1;
}

int64_t os_memory_bytes(void) { return (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE); }

int64_t os_memory_limit(void) { return least(os_memory_bytes(), group_limits()->memory_bytes); }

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

void os_prefer_huge_pages(void *start, size_t bytes, bool huge) {
    madvise(start, bytes, huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

bool os_has_touched_at_most(void *start, size_t bytes, size_t most) {
    unsigned char resident[4096];
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), step = sizeof resident * page;
    size_t touched = 0;
    for (size_t at = 0; at < bytes && touched <= most; at += step) {
        const size_t length = bytes - at < step ? bytes - at : step;
        if (mincore((char *)start + at, length, resident) != 0) return false;
        for (size_t i = 0; i < length / page; i++) touched += (resident[i] & 1U) * page;
    }
    return touched <= most;
}
