/* Threads, and what they need to take turns. */
#ifndef TENON_OS_THREADS_H
#define TENON_OS_THREADS_H

/* It gives the types os_lock, os_once and os_key, the initialisers OS_LOCK_INIT and OS_ONCE_INIT,
 * and these:
 *   void os_lock_take(os_lock *), os_lock_give(os_lock *)   not recursive; needs no destruction
 *   void os_run_once(os_once *, void (*)(void))             later callers wait for the first */
#ifdef _WIN32
#include "os/windows/locks.h"
#else
#include "os/posix/locks.h"
#endif

#include <stdbool.h>
#include <stdint.h>

/* A key holds one value for each thread. `end` gets it, on that thread, when the thread ends. */
bool os_key_make(os_key *key, void (*end)(void *value));
bool os_key_set(os_key key, void *value);

/* Starts a thread that is never joined, and that leaves the program's signals to the program's own
 * threads. The name, of up to 15 bytes, is for debuggers. */
bool os_thread_start(void *(*run)(void *argument), void *argument, const char *name);
void os_thread_yield(void);
/* For at most a second. The thread cannot be cancelled meanwhile. */
void os_thread_nap(int nanoseconds);

/* One thread sleeps until another rings. A ring that comes first is remembered. */
typedef struct {
    uint64_t storage[16];
} os_alarm;

void os_alarm_make(os_alarm *alarm);
void os_alarm_wait(os_alarm *alarm);
void os_alarm_ring(os_alarm *alarm);

/* Any handler may be NULL. The `before` handlers run last registered first, the others in order. */
bool os_watch_forks(void (*before)(void), void (*in_parent)(void), void (*in_child)(void));

/* How a thread rounds, treats subnormal numbers and traps; not which exceptions it has met. */
typedef uint64_t os_float_mode;

os_float_mode os_float_mode_get(void);
void os_float_mode_set(os_float_mode mode);

#endif
