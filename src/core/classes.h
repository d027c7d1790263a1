/* The sizes in which host blocks come: multiples of a cache line up to 4 KiB, then four to each
 * doubling. Those have 1 KiB more, so that a power of two of elements and their header fit. */
#ifndef TENON_CORE_CLASSES_H
#define TENON_CORE_CLASSES_H

#include "core/base.h"

enum {
    CORE_LINEAR_CLASSES = 64,
    CORE_LINEAR_BYTES = CORE_LINEAR_CLASSES * CORE_CACHE_LINE,
    CORE_HEADER_ROOM = 1024,
    /* The classes from 256 KiB on, where a call to the system is small beside touching the pages.
     */
    CORE_FIRST_LARGE_CLASS = 89,
    CORE_CLASS_COUNT = 206
};

/* More than any address space in use has room for, and the last class. */
#define CORE_MAX_BLOCK_BYTES ((size_t)1 << 47)

/* bytes is from 1 to CORE_MAX_BLOCK_BYTES. */
static inline unsigned core_class_of(size_t bytes) {
    if (CORE_LIKELY(bytes <= CORE_LINEAR_BYTES))
        return (unsigned)((bytes + CORE_CACHE_LINE - 1) / CORE_CACHE_LINE);
    const uint64_t below =
        (uint64_t)core_max((int64_t)bytes - CORE_HEADER_ROOM, CORE_LINEAR_BYTES) - 1;
    const unsigned exponent = 63 - (unsigned)__builtin_clzll(below);
    return CORE_LINEAR_CLASSES + (exponent - 11) * 4 + (unsigned)(below >> (exponent - 2) & 3) - 2;
}

static inline int64_t core_class_bytes(unsigned size_class) {
    if (CORE_LIKELY(size_class <= CORE_LINEAR_CLASSES))
        return (int64_t)size_class * CORE_CACHE_LINE;
    const unsigned steps = size_class - CORE_LINEAR_CLASSES - 1;
    return ((int64_t)(4 + steps % 4) << (10 + steps / 4)) + CORE_HEADER_ROOM;
}

#endif
