/* The part of os/memory.h that every Unix shares. */
#include "os/memory.h"

#include <stdlib.h>

void *os_allocate(size_t bytes, size_t alignment) {
    void *block;
    return posix_memalign(&block, alignment, bytes) == 0 ? block : NULL;
}

void os_free(void *block) { free(block); }
