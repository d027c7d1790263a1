/* Threads' names, and the alarm as a semaphore. */
#include "os/threads.h"

#include "os/posix/extensions.h"

#include <semaphore.h>

_Static_assert(sizeof(sem_t) <= sizeof(os_alarm), "an alarm holds a semaphore");

void os_alarm_make(os_alarm *alarm) { sem_init((sem_t *)alarm, 0, 0); }
void os_alarm_ring(os_alarm *alarm) { sem_post((sem_t *)alarm); }

void os_alarm_wait(os_alarm *alarm) {
    while (sem_wait((sem_t *)alarm) != 0) continue;
}

void os_thread_name(pthread_t thread, const char *name) { pthread_setname_np(thread, name); }
