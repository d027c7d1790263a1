/* Finding the first matrix that failed, and naming it. */
#include "ops/linalg/failure.h"

#include "core/pool.h"
#include "plan/run.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    const char *function, *argument;
    ops_failure failure;
    int batch_ndim; /* the argument's, which may be fewer than the flags have */
} check_facts;

/* The first flag that is set has index 0 along any axis where the argument is broadcast, so its
 * last indices are the argument's own. */
static CORE_COLD tn_status report(const check_facts *facts, const tn_array *flags,
                                  int64_t position) {
    static const char *const words[] = {
        [OPS_SINGULAR] = "is singular",
        [OPS_INDEFINITE] = "is not positive definite",
        [OPS_UNCONVERGED] = "holds an infinity or a NaN, or else the iteration did not converge"};
    int64_t index[TN_MAX_DIMS];
    for (int i = facts->batch_ndim - 1, axis = flags->ndim - 1; i >= 0; i--, axis--) {
        index[i] = position % core_shape(flags)[axis];
        position /= core_shape(flags)[axis];
    }
    core_text subscript = {""};
    size_t used = 0;
    for (int i = 0; i < facts->batch_ndim; i++) {
        used +=
            (size_t)snprintf(subscript.text + used, sizeof subscript.text - used, "%s%" PRId64 "%s",
                             i ? ", " : "[", index[i], i == facts->batch_ndim - 1 ? "]" : "");
    }
    return core_fail(TN_ERROR_LINALG, "%s: %s%s %s", facts->function, facts->argument,
                     subscript.text, words[facts->failure]);
}

static tn_status check_values(const check_facts *facts, const tn_array *flags, const char *values) {
    const char *first = memchr(values, true, (size_t)flags->size);
    return first ? report(facts, flags, first - values) : TN_OK;
}

static tn_status check_flags(const void *facts, tn_array *const *arrays) {
    const tn_array *flags = arrays[0];
    if (flags->flags & CORE_HOST) return check_values(facts, flags, flags->data);
    const size_t bytes = (size_t)flags->size;
    char *values = core_allocate(bytes);
    const tn_status status = !values || tn_to_host(values, bytes, flags, TN_ROW_MAJOR)
                                 ? core_failed()
                                 : check_values(facts, flags, values);
    core_free(values, bytes);
    return status;
}

ops_block ops_linalg_partial_flags(ops_linalg *job) {
    const ops_block failed = ops_linalg_new(job, NULL, TN_BOOL, 0, 1, 1);
    ops_step_fill(job, failed, 0);
    return failed;
}

void ops_linalg_check(ops_linalg *job, const ops_block *failed, ops_failure failure,
                      const char *argument, const tn_array *x) {
    if (job->status || ops_is_empty(failed)) return;
    const check_facts facts = {job->function, argument, failure, x->ndim - 2};
    tn_array *flags = (tn_array *)failed->array;
    job->status = plan_run_host(
        flags->device,
        &(plan_host){job->function, check_flags, &facts, sizeof facts, {flags}, false});
}

void ops_linalg_settle(ops_linalg *job, ops_block out, const ops_block *failed, ops_failure failure,
                       const char *argument, const tn_array *x) {
    if (job->errors == TN_LINALG_FAIL)
        ops_linalg_check(job, failed, failure, argument, x);
    else
        ops_step_spoil(job, out, *failed);
}
