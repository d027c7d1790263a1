/* A state sums up some rows of one column. METHOD picks one of three kinds, each of which has:
 *
 *   no_rows    the state of none
 *   of_batch   that of BATCH values, of which the first `present` are rows and the rest PADDING
 *   extend     that of a's rows and b's, with two compensations so that a long series stays exact
 *   merge      the same for two that are joined once
 *   result_of  the element of out for a whole segment */
#include "gpu/kernels/reduce/partial.h"

#include "gpu/kernels/segments/runs.h"

#define ZERO SCALAR_CALL(from_i32, S)(0)

#if METHOD == BY_PARTIALS

typedef partial state;
#define PADDING VALUE_OF(S, fold->identity)
#define merge combine

FUNCTION state no_rows(const gpu_fold_job *fold) {
    const state none = {PADDING, SCALED ? 0 : NOWHERE};
    return none;
}

FUNCTION state of_value(number value, index_type place) {
#if SCALED
    return as_partial(make_scaled(value, 0));
#else
    const state one = {NORMALIZED(value), place};
    return one;
#endif
}

/* The values' places start at `place`, and are `apart` apart. */
FUNCTION state of_batch(const gpu_fold_job *fold, const number *values, int present,
                        index_type place, uint32_t apart) {
    state all = of_value(values[0], place);
#pragma unroll
    for (int n = 1; n < BATCH; n++) all = merge(fold, all, of_value(values[n], place + n * apart));
    return all;
}

FUNCTION state extend(const gpu_fold_job *fold, state a, state b, number *excess) {
    if (KIND != PLAN_SUM) return merge(fold, a, b);
    const state sum = {accumulate(a.value, excess, b.value), 0};
    return sum;
}

FUNCTION gpu_bits result_of(const gpu_segments_job *job, state all, index_type length) {
    const gpu_fold_job *fold = &job->fold;
    if (SEEKS) return write_place((int64_t)(length > 0 ? all.place : (uint64_t)1 << 63), DTYPE(1));
    number value = all.value;
#if SCALED
    value = unscaled(as_scaled(all));
#elif COMPLEX
    if (job->gives == GPU_GIVE_MEAN) value.re /= length, value.im /= length;
#elif FLOATING
    if (job->gives == GPU_GIVE_MEAN) value /= length;
#endif
    return write_number(value, DTYPE(1));
}

#elif METHOD == BY_MOMENTS

/* Chan's update of a mean and the sum of squared distances from it. The values come less their
 * segment's first, so that a large common part does not round the means. */
typedef struct {
    number mean, squares;
    index_type count;
} state;
#define PADDING ZERO

FUNCTION state no_rows(const gpu_fold_job *fold) {
    const state none = {0, 0, 0};
    return none;
}

FUNCTION state of_batch(const gpu_fold_job *fold, const number *values, int present,
                        index_type place, uint32_t apart) {
    number mean = 0, squares = 0;
#pragma unroll
    for (int n = 0; n < BATCH; n++) mean += values[n];
    mean /= present;
#pragma unroll
    for (int n = 0; n < BATCH; n++)
        squares += n < present ? (values[n] - mean) * (values[n] - mean) : 0;
    const state all = {mean, squares, (index_type)present};
    return all;
}

FUNCTION state extend(const gpu_fold_job *fold, state a, state b, number *excess) {
    if (b.count == 0) return a;
    const index_type count = a.count + b.count;
    const number distance = b.mean - a.mean, shift = distance * ((number)b.count / count);
    const state all = {accumulate(a.mean, excess, shift),
                       accumulate(a.squares, excess + 1, b.squares + shift * a.count * distance),
                       count};
    return all;
}

FUNCTION state merge(const gpu_fold_job *fold, state a, state b) {
    number excess[2] = {0, 0};
    return extend(fold, a, b, excess);
}

FUNCTION gpu_bits result_of(const gpu_segments_job *job, state all, index_type length) {
    const gpu_fold_job *fold = &job->fold;
    const number divisor = length - VALUE_OF(S, job->correction);
    return write_number(length > 0 && divisor > 0 ? all.squares / divisor : (number)NAN, DTYPE(1));
}

#else

/* The sum of exp(x - top). `top` is near the greatest value but always finite, so that the sum is 0
 * for nothing but -inf, infinite with +inf, and NaN only with a NaN. */
typedef struct {
    number top, sum;
} state;
#define PADDING (-(number)INFINITY)
#define HIGHEST SCALAR_CALL(from_bits, S)(SCALAR_CALL(bits, S)((number)INFINITY) - 1)

FUNCTION state no_rows(const gpu_fold_job *fold) {
    const state none = {-HIGHEST, 0};
    return none;
}

FUNCTION state of_batch(const gpu_fold_job *fold, const number *values, int present,
                        index_type place, uint32_t apart) {
    number top = -HIGHEST, sum = 0;
#pragma unroll
    for (int n = 0; n < BATCH; n++) top = fmax(top, values[n]);
    top = fmin(top, HIGHEST);
#pragma unroll
    for (int n = 0; n < BATCH; n++) sum += exp(values[n] - top);
    const state all = {top, sum};
    return all;
}

/* a's top stays unless b's exceeds it by more than `slack`. */
FUNCTION state join(state a, state b, number *excess, number slack) {
    const number rise = b.top - a.top;
    const int moves = rise > slack;
    const number scale = exp(moves ? -rise : rise);
    if (moves) *excess *= scale;
    const state all = {moves ? b.top : a.top, accumulate(moves ? a.sum * scale : a.sum, excess,
                                                         moves ? b.sum : b.sum * scale)};
    return all;
}

/* With slack, each rounding of the scale also shrinks the earlier ones, which would otherwise add
 * up along a slowly rising column. */
FUNCTION state extend(const gpu_fold_job *fold, state a, state b, number *excess) {
    return join(a, b, excess, 1);
}

FUNCTION state merge(const gpu_fold_job *fold, state a, state b) {
    number excess = 0;
    return join(a, b, &excess, 0);
}

FUNCTION gpu_bits result_of(const gpu_segments_job *job, state all, index_type length) {
    const gpu_fold_job *fold = &job->fold;
    return write_number(all.top + log(all.sum), DTYPE(1));
}

/* What a softmax multiplies by, or its logarithm subtracts. */
FUNCTION number normalizer_of(const gpu_segments_job *job, number sum) {
    if (!(sum > 0 && sum <= HIGHEST)) return (number)NAN;
    return job->gives == GPU_GIVE_SOFTMAX ? 1 / sum : log(sum);
}

#endif
