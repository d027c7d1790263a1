/* What the launches of reductions and scans share; kernels/reduce/fold.h is the other side. */
#ifndef TENON_GPU_PLANS_FOLD_H
#define TENON_GPU_PLANS_FOLD_H

#include "gpu/plans/shape.h"

typedef union {
    uint64_t bits;
    struct {
        uint64_t dtype : 4, index64 : 1, has_float64 : 1, compact : 1, scaled : 1;
        /* The rest is 0 for a general kernel. */
        uint64_t kind : 4, dtypes : 12, accesses : 8, pack_shift : 3, batch_shift : 3;
        uint64_t in_rows : 1, one_reduced_axis : 1;
    };
} gpu_fold_key;

/* Prints what kernels/reduce/fold.h needs, and PACK and BATCH. */
void gpu_specialize_fold(gpu_text *text, gpu_fold_key key);

/* What leaves any element of dtype as it is. */
gpu_bits gpu_identity(plan_reduction kind, tn_dtype dtype);
/* What a reduction starts from: that, but as in NumPy +0 for a sum, whose identity is -0. */
gpu_bits gpu_fold_start(plan_reduction kind, tn_dtype dtype);

/* Whether a fold's running results are scaled: kernels/reduce/scaled.h says what that is. */
static inline bool gpu_is_scaled(plan_reduction kind, tn_dtype dtype) {
    return kind == PLAN_PROD && core_is_floating(dtype);
}

/* gpu_reduce, with each running result starting as `identity`. If `exponents` is not NULL, scaled
 * results stay so, and their exponents go there as int64 with the strides of out. */
tn_status gpu_reduce_from(tn_device *device, const plan_reduce *plan, gpu_bits identity,
                          char *exponents);

/* Whether the lanes should lie along a folded axis and not along the innermost kept one. */
bool gpu_runs_along(const gpu_axis *folded, const gpu_axis *kept);

/* From columns, length and along_first, sets along_shift and blocks. A lane should have `depth` of
 * the length to itself. */
void gpu_seat_lanes(gpu_fold_job *fold, int group_size, int64_t depth);

/* Sets the strides of dense results for `parts` parts of each column, a column's together if its
 * lanes are, and returns the stride between parts. */
int64_t gpu_lay_out_parts(plan_view *results, const plan_space *kept, int64_t parts,
                          bool along_first);

#endif
