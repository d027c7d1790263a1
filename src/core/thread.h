/* What each thread keeps for itself: its last failure and its cache of small blocks. */
#ifndef TENON_CORE_THREAD_H
#define TENON_CORE_THREAD_H

#include "core/base.h"
#include "os/thread_local.h"

#include <stdatomic.h>

/* The size classes up to 64 KiB; see core/classes.h. */
enum { CORE_THREAD_CLASSES = 82 };

typedef struct core_error {
    tn_status status;
    tn_cause cause;
    int code;
    char message[2048];
} core_error;

typedef struct core_thread {
    /* Only the thread itself writes these two; others read them for the counters. */
    _Atomic int64_t cached, in_use;
    /* The most that it may cache. Another thread zeroes it to ask for the cache back. */
    _Atomic int64_t allowance;
    struct core_recorder *recorder; /* see core/recorder.h */
    void *free_lists[CORE_THREAD_CLASSES];
    /* Under the pool's lock. */
    int64_t granted;
    struct core_thread *next, *previous;
    /* Wrapped arrays whose release callbacks are due, and whether one is running. */
    tn_array *dying;
    bool releasing;
    core_error error;
} core_thread;

/* Never NULL: until a thread needs state of its own, it points to a shared one that is never
 * written, whose cache is empty and has no room. */
#define core_self OS_OWN(core_each_self)
extern CORE_HIDDEN OS_THREAD_LOCAL core_thread *core_each_self;

/* The thread's own state, made if need be. NULL if there is no memory for it. */
core_thread *core_thread_own(void);
/* Sets what a thread without state of its own reports: no failure, or that memory ran out. */
void core_thread_starve(bool starved);

static inline void core_thread_add(_Atomic int64_t *counter, int64_t amount) {
    const int64_t value = atomic_load_explicit(counter, memory_order_relaxed);
    atomic_store_explicit(counter, value + amount, memory_order_relaxed);
}

#endif
