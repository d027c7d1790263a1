/* The thread pool. */
#ifndef TENON_CPU_RUNTIME_THREADS_H
#define TENON_CPU_RUNTIME_THREADS_H

#include "core/base.h"

/* worker is below the `threads` of the call, and no two running tasks have the same one, so it can
 * index scratch memory. A task cannot fail: allocate before the call. */
typedef void cpu_task(void *context, int64_t task, int worker);

/* Runs tasks 0 to count - 1 on up to `threads` threads, the caller among them, and returns when all
 * are done. No task may wait for another: if the pool is busy or no thread can be made, the caller
 * runs them all. Each thread starts on a contiguous share of its own, the same from call to call,
 * so it finds its part of an array in its cache. One that runs out helps the others. */
void cpu_share(int threads, int64_t count, cpu_task *task, void *context);

/* How many threads (1 or more) the settings allow for this many elements. */
int cpu_threads_for(int64_t elements);
/* Likewise for work that is divided by slices. */
int cpu_threads_for_slices(int64_t elements, int64_t slices);

#endif
