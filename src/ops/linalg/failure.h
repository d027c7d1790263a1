/* Matrices that fail. Plans set a flag for each, and a check turns the first into an error. */
#ifndef TENON_OPS_LINALG_FAILURE_H
#define TENON_OPS_LINALG_FAILURE_H

#include "ops/linalg/steps.h"

typedef enum { OPS_SINGULAR, OPS_INDEFINITE, OPS_UNCONVERGED } ops_failure;

/* The flags for one plan. They are absent under TN_LINALG_NAN, as the plan writes the NaNs itself.
 */
static inline ops_block ops_linalg_flags(ops_linalg *job) {
    return job->errors == TN_LINALG_FAIL ? ops_linalg_new(job, NULL, TN_BOOL, 0, 1, 1)
                                         : (ops_block){0};
}

/* Cleared flags, for the partial plans of a blocked algorithm. */
ops_block ops_linalg_partial_flags(ops_linalg *job);

/* Fails the job if a flag is set, and names that matrix of the argument x. A replay does so too. */
void ops_linalg_check(ops_linalg *job, const ops_block *failed, ops_failure failure,
                      const char *argument, const tn_array *x);
/* After partial plans: that check, or under TN_LINALG_NAN the NaNs in out. */
void ops_linalg_settle(ops_linalg *job, ops_block out, const ops_block *failed, ops_failure failure,
                       const char *argument, const tn_array *x);

#endif
