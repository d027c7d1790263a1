/* Large blocks, each of which is a mapping of its own. It starts as zeros that take no memory, and
 * goes back to the system as soon as it is freed, neither of which malloc promises. */
#ifndef TENON_CORE_MAPPING_H
#define TENON_CORE_MAPPING_H

#include "core/base.h"

/* Lies before the block. */
typedef struct {
    _Alignas(CORE_CACHE_LINE) size_t capacity; /* which may be less than its class has */
    bool fresh;                                /* its pages have held no array yet */
    bool lazy;                                 /* its array took them for its zeros */
    bool sparse;                               /* it has small pages where huge ones would fit */
} core_mapping;

static inline core_mapping *core_mapping_of(const void *block) { return (core_mapping *)block - 1; }

/* A block of at least that capacity, or NULL without a record. */
void *core_map(size_t bytes);
void core_unmap(void *block);
/* Whether the block's untouched parts should become huge pages when they are touched. They do at
 * first. */
void core_mapping_prefer_huge(void *block, bool huge);
/* Readies a block for the pool. Returns it or one of the same capacity, or frees it and returns
 * NULL. */
void *core_mapping_recycle(void *block);

#endif
