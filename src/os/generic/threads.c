/* The alarm as a condition variable, since not every Unix has nameless semaphores. */
#include "os/threads.h"

#include "os/posix/extensions.h"

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    int rings;
} bell;

_Static_assert(sizeof(bell) <= sizeof(os_alarm), "an alarm holds a lock and a condition");

void os_alarm_make(os_alarm *alarm) {
    *(bell *)alarm = (bell){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, 0};
}

void os_alarm_wait(os_alarm *alarm) {
    bell *self = (bell *)alarm;
    pthread_mutex_lock(&self->lock);
    while (self->rings == 0) pthread_cond_wait(&self->changed, &self->lock);
    self->rings--;
    pthread_mutex_unlock(&self->lock);
}

void os_alarm_ring(os_alarm *alarm) {
    bell *self = (bell *)alarm;
    pthread_mutex_lock(&self->lock);
    self->rings++;
    pthread_mutex_unlock(&self->lock);
    pthread_cond_signal(&self->changed);
}

/* POSIX has no names for threads. */
void os_thread_name(pthread_t thread, const char *name) { (void)thread, (void)name; }
