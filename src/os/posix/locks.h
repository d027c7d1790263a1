/* The part of os/threads.h that is inline. */
#ifndef TENON_OS_POSIX_LOCKS_H
#define TENON_OS_POSIX_LOCKS_H

#include <pthread.h>

typedef pthread_mutex_t os_lock;
typedef pthread_once_t os_once;
typedef pthread_key_t os_key;

#define OS_LOCK_INIT PTHREAD_MUTEX_INITIALIZER
#define OS_ONCE_INIT PTHREAD_ONCE_INIT

static inline void os_lock_take(os_lock *lock) { pthread_mutex_lock(lock); }
static inline void os_lock_give(os_lock *lock) { pthread_mutex_unlock(lock); }
static inline void os_run_once(os_once *once, void (*run)(void)) { pthread_once(once, run); }

#endif
