/* Bodies for the tests of compiled functions, written as steps that get a scope. */
#ifndef TESTS_COMPILE_STEPS_H
#define TESTS_COMPILE_STEPS_H

#include "support/support.h"

#define HOLD(...) tn_defer(scope, __VA_ARGS__)
#define NUMBER(value) HOLD(tn_scalar(value))

/* Returns the function's one result, or NULL on failure. */
typedef tn_array *step(tn_scope *scope, size_t count, tn_array *const *x);
#define STEP(name)                                                                                 \
    static tn_array *name(tn_scope *scope __attribute__((unused)),                                 \
                          size_t count __attribute__((unused)),                                    \
                          tn_array *const *x __attribute__((unused)))

static _Atomic int body_runs;

static inline tn_status run_step(void *context, tn_array **results, size_t count,
                                 tn_array *const *arguments) {
    tn_scope *scope = tn_scope_new();
    body_runs++;
    results[0] = scope ? ((step *)context)(scope, count, arguments) : NULL;
    tn_scope_release(scope);
    return results[0] ? TN_OK : tn_error_code();
}

static inline tn_function *compile_step(step *work) {
    body_runs = 0;
    return tn_compile(run_step, (void *)work, 1);
}

static inline tn_array *call(tn_function *function, size_t count, tn_array *const *arguments) {
    tn_array *result = NULL;
    return tn_call(function, &result, count, arguments) == TN_OK ? result : NULL;
}

#endif
