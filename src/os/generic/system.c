/* What any Unix tells about the machine and the process. It has no word on huge pages or
 * nameless files. */
#include "os/system.h"

#include "os/memory.h"
#include "os/posix/extensions.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

int64_t os_cpu_count(void) {
    const int64_t online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 1 ? online : 1;
}

int64_t os_memory_bytes(void) { return (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE); }

int64_t os_memory_limit(void) { return os_memory_bytes(); }

const char *os_trusted_variable(const char *name) {
    return getuid() == geteuid() && getgid() == getegid() ? getenv(name) : NULL;
}

void os_prefer_huge_pages(void *start, size_t bytes, bool huge) {
    (void)start, (void)bytes, (void)huge;
}

bool os_has_touched_at_most(void *start, size_t bytes, size_t most) {
    (void)start, (void)bytes, (void)most;
    return false;
}

int os_nameless_open(const char *folder, mode_t mode) {
    (void)folder, (void)mode;
    errno = ENOTSUP;
    return -1;
}

bool os_nameless_link(int descriptor, const char *path) {
    (void)descriptor, (void)path;
    errno = ENOTSUP;
    return false;
}
