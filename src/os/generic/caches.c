/* POSIX has no word on the processor's caches. */
#include "os/system.h"

int64_t os_cache_bytes(int level) {
    (void)level;
    return 0;
}
