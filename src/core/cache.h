/* The lock-free front of the pool: each thread's lists of small blocks. `counted` is how many of a
 * block's bytes are elements, for TN_COUNTER_BYTES_IN_USE. */
#ifndef TENON_CORE_CACHE_H
#define TENON_CORE_CACHE_H

#include "core/classes.h"
#include "core/thread.h"

/* The shared pool behind the caches. The first records no failure. */
void *core_pool_take(unsigned size_class, size_t bytes, size_t counted);
void core_pool_give(void *block, unsigned size_class, size_t counted);
void core_pool_join(core_thread *thread);
void core_pool_leave(core_thread *thread);

/* NULL if this thread has no such block. */
CORE_INLINE void *core_cache_try(unsigned size_class, size_t counted) {
    core_thread *self = core_self;
    void **block = size_class < CORE_THREAD_CLASSES ? self->free_lists[size_class] : NULL;
    if (CORE_UNLIKELY(!block)) return NULL;
    self->free_lists[size_class] = *block;
    core_thread_add(&self->cached, -core_class_bytes(size_class));
    core_thread_add(&self->in_use, (int64_t)counted);
    return block;
}

/* NULL, without a record, if there is no memory. */
CORE_INLINE void *core_cache_take(unsigned size_class, size_t bytes, size_t counted) {
    void *block = core_cache_try(size_class, counted);
    return CORE_LIKELY(block) ? block : core_pool_take(size_class, bytes, counted);
}

CORE_INLINE bool core_cache_keep(core_thread *self, void *block, unsigned size_class,
                                 size_t counted) {
    const int64_t cached =
        atomic_load_explicit(&self->cached, memory_order_relaxed) + core_class_bytes(size_class);
    if (CORE_UNLIKELY(size_class >= CORE_THREAD_CLASSES ||
                      cached > atomic_load_explicit(&self->allowance, memory_order_relaxed)))
        return false;
    *(void **)block = self->free_lists[size_class];
    self->free_lists[size_class] = block;
    atomic_store_explicit(&self->cached, cached, memory_order_relaxed);
    core_thread_add(&self->in_use, -(int64_t)counted);
    return true;
}

CORE_INLINE void core_cache_give(void *block, unsigned size_class, size_t counted) {
    if (!core_cache_keep(core_self, block, size_class, counted))
        core_pool_give(block, size_class, counted);
}

#endif
