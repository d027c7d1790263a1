/* Host memory for arrays and scratch space. Freed blocks are cached, within
 * TN_SETTING_CACHE_BYTES, so a warm loop never reaches the system. */
#ifndef TENON_CORE_POOL_H
#define TENON_CORE_POOL_H

#include "core/base.h"

/* Aligned to a cache line, not cleared. Records a failure and returns NULL when there is none. */
void *core_allocate(size_t bytes);
/* On any thread. bytes is what was asked for. NULL is fine. */
void core_free(void *block, size_t bytes);

/* Whether a block that has just been taken is pages of zeros straight from the system. It is then a
 * core_mapping, and the caller leaves them as its array's values. */
bool core_pool_claim_zeros(const void *block, unsigned size_class);

/* Gives cached blocks back to the system until at most `keep` bytes stay. */
void core_pool_trim(int64_t keep);
/* TN_COUNTER_ALLOCATIONS, TN_COUNTER_BYTES_IN_USE or TN_COUNTER_BYTES_CACHED; 0 for the others. */
int64_t core_pool_counter(tn_counter counter);

#endif
