/* The caches of Apple's processors. */
#include "os/system.h"

#include <sys/sysctl.h>

/* 0 if the system has no such name. A value of 32 bits fills the low half. */
static int64_t number(const char *name) {
    int64_t value = 0;
    size_t size = sizeof value;
    return sysctlbyname(name, &value, &size, NULL, 0) == 0 ? value : 0;
}

/* Of the fastest cores. A cluster of them shares its second level, which is also its last: so that
 * serves as the third, and a core's share of it as the second. */
int64_t os_cache_bytes(int level) {
    if (level == 1) return number("hw.perflevel0.l1dcachesize");
    const int64_t sharers = level == 2 ? number("hw.perflevel0.cpusperl2") : 1;
    return sharers > 0 ? number("hw.perflevel0.l2cachesize") / sharers : 0;
}
