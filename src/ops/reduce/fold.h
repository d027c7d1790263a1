/* Turning a reduction into a plan, and running it. */
#ifndef TENON_OPS_REDUCE_FOLD_H
#define TENON_OPS_REDUCE_FOLD_H

#include "ops/common/result.h"
#include "plan/plan.h"

/* A reduction whose operands have been checked. */
typedef struct {
    const char *function;
    plan_reduction kind;
    const tn_array *x, *y; /* y, if the kind uses it, broadcasts to x */
    ops_axis_set axes;
    bool keepdims;
    tn_dtype dtype;  /* in which it computes; may be a 16-bit float */
    tn_dtype result; /* the plain form's */
    bool averaged;   /* divide by the number of elements less `correction` */
    double correction;
    bool root;
} ops_reduction;

/* out may be NULL; see ops/common/result.h. */
tn_array *ops_reduce(const ops_reduction *job, tn_array *out);

/* The dtype of a sum, product or scan of x: out's if there is one, else `dtype`, else the default.
 * TN_DEFAULT_DTYPE on failure. */
tn_dtype ops_accumulator(const char *function, const tn_array *x, tn_dtype dtype,
                         const tn_array *out);

#endif
