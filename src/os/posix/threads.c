/* os/threads.h with POSIX threads, less the alarm. */
#include "os/threads.h"

#include "os/posix/extensions.h"
#include "os/system.h"

#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>

/* The least that glibc gives a thread unless it is told otherwise. macOS gives 512 KiB. */
enum { LEAST_STACK_BYTES = 2 << 20 };

bool os_key_make(os_key *key, void (*end)(void *value)) {
    return pthread_key_create(key, end) == 0;
}

bool os_key_set(os_key key, void *value) { return pthread_setspecific(key, value) == 0; }

static bool create(pthread_t *thread, void *(*run)(void *argument), void *argument) {
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes)) return false;
    size_t stack = 0;
    pthread_attr_getstacksize(&attributes, &stack);
    if (stack < LEAST_STACK_BYTES) pthread_attr_setstacksize(&attributes, LEAST_STACK_BYTES);
    const bool started = pthread_create(thread, &attributes, run, argument) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

/* The thread inherits a mask. Faults stay open, since a blocked one would end the process without
 * its handler. */
bool os_thread_start(void *(*run)(void *argument), void *argument, const char *name) {
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
    sigset_t blocked, previous;
    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &previous);
    pthread_t thread;
    const bool started = create(&thread, run, argument);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (!started) return false;
    os_thread_name(thread, name);
    pthread_detach(thread);
    return true;
}

void os_thread_yield(void) { sched_yield(); }

void os_thread_nap(int nanoseconds) {
    int cancel;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel);
    nanosleep(&(struct timespec){nanoseconds / 1000000000, nanoseconds % 1000000000}, NULL);
    pthread_setcancelstate(cancel, NULL);
}

void os_at_exit(void (*run)(void)) { atexit(run); }

bool os_watch_forks(void (*before)(void), void (*in_parent)(void), void (*in_child)(void)) {
    return pthread_atfork(before, in_parent, in_child) == 0;
}
