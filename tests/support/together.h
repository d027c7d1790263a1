/* Runs a piece of work on several threads at once. */
#ifndef TESTS_SUPPORT_TOGETHER_H
#define TESTS_SUPPORT_TOGETHER_H

#include "support/support.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

enum { THREADS = 6, SIDE = 64 };

typedef struct {
    bool (*work)(int k, tn_scope *scope);
    int k, rounds;
    bool passed;
    char message[256];
} worker;

static inline void *run_worker(void *argument) {
    worker *self = argument;
    tn_scope *scope = tn_scope_new();
    self->passed = true;
    for (int round = 0; round < self->rounds && self->passed; round++) {
        self->passed = self->work(self->k, scope);
        tn_scope_clear(scope);
    }
    snprintf(self->message, sizeof self->message, "%s", tn_error_message());
    tn_scope_release(scope);
    return NULL;
}

/* Thread k, from 1 up, repeats the work, which says whether its results were right. */
static inline void run_together(bool (*work)(int k, tn_scope *scope), int rounds) {
    worker workers[THREADS];
    pthread_t threads[THREADS];
    test_use_threads(3);
    for (int i = 0; i < THREADS; i++) {
        workers[i] = (worker){work, i + 1, test_exhaustive() ? rounds : rounds / 10, false, ""};
        assert_int_equal(pthread_create(&threads[i], NULL, run_worker, &workers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    for (int i = 0; i < THREADS; i++)
        if (!workers[i].passed) test_fail("thread %d failed: \"%s\"", i + 1, workers[i].message);
}

static inline tn_array *filled(tn_scope *scope, int64_t rows, double value) {
    const tn_array *fill = tn_defer(scope, tn_scalar(value));
    return tn_defer(scope, tn_full(TN_DIMS(rows, SIDE), fill, TN_FLOAT32, test_device));
}

/* For at most SIDE rows. */
static inline bool all_equal(const tn_array *x, double value) {
    float elements[SIDE * SIDE];
    if (tn_to_host(elements, sizeof elements, x, TN_ROW_MAJOR) != TN_OK) return false;
    for (int64_t i = 0, size = tn_size(x); i < size; i++)
        if (elements[i] != value) return false;
    return true;
}

#endif
