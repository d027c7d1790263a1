/* The arithmetic and the addressing that the matrix product's kernels share.
 *
 * STORED is the type of an element in memory, PART the type that it is computed in, and GEMM_REAL,
 * GEMM_HALF (a suffix), GEMM_COMPLEX or GEMM_BOOL says what it is, unless it is an integer.
 * PART_FROM_BITS reads a factor's part. */
#include "gpu/kernels/gemm/gemm_job.h"

#define GEMM_PARAMETERS                                                                            \
    POINTER_PARAMETER(out), POINTER_PARAMETER(a), POINTER_PARAMETER(b), POINTER_PARAMETER(c),      \
        VALUE_PARAMETER(gemm_job, job)

#define UNROLLED _Pragma("unroll")

/* For parts, and for OpenCL's vectors of them. */
#if defined(GEMM_BOOL)
#define PART_MULTIPLY_ADD(a, b, sum) ((sum) | ((a) & (b)))
#elif defined(GEMM_REAL) || defined(GEMM_HALF) || defined(GEMM_COMPLEX)
#define PART_MULTIPLY_ADD(a, b, sum) fma(a, b, sum)
#else
#define PART_MULTIPLY_ADD(a, b, sum) ((sum) + (a) * (b))
#endif

#ifdef GEMM_COMPLEX

#define PARTS 2
typedef struct {
    PART re, im;
} gemm_value;

FUNCTION gemm_value gemm_make(PART re, PART im) {
    const gemm_value z = {re, im};
    return z;
}

FUNCTION gemm_value gemm_load(GLOBAL const STORED *from, int conjugate) {
    return gemm_make(from->re, conjugate ? -from->im : from->im);
}

FUNCTION void gemm_store(GLOBAL STORED *to, gemm_value z) {
    to->re = z.re;
    to->im = z.im;
}

FUNCTION gemm_value gemm_add(gemm_value a, gemm_value b) {
    return gemm_make(a.re + b.re, a.im + b.im);
}

FUNCTION gemm_value gemm_multiply_add(gemm_value a, gemm_value b, gemm_value sum) {
    return gemm_make(fma(-a.im, b.im, fma(a.re, b.re, sum.re)),
                     fma(a.im, b.re, fma(a.re, b.im, sum.im)));
}

/* A real factor scales each part alone, so that an infinity in one does not make the other NaN. */
FUNCTION gemm_value gemm_add_scaled(gemm_value factor, gemm_value z, gemm_value sum) {
    if (factor.im != 0) return gemm_multiply_add(factor, z, sum);
    return gemm_make(fma(factor.re, z.re, sum.re), fma(factor.re, z.im, sum.im));
}

#define GEMM_ZERO gemm_make(0, 0)
#define GEMM_FACTOR(bits) gemm_make(PART_FROM_BITS((bits)[0]), PART_FROM_BITS((bits)[1]))

#else

#define PARTS 1
typedef PART gemm_value;

FUNCTION gemm_value gemm_load(GLOBAL const STORED *from, int conjugate) {
    (void)conjugate;
#if defined(GEMM_HALF)
    return SCALAR_CAST(f32, GEMM_HALF, *from);
#elif defined(GEMM_BOOL)
    return *from != 0;
#else
    return *from;
#endif
}

FUNCTION void gemm_store(GLOBAL STORED *to, gemm_value x) {
#ifdef GEMM_HALF
    *to = SCALAR_CAST(GEMM_HALF, f32, x);
#else
    *to = (STORED)x;
#endif
}

FUNCTION gemm_value gemm_multiply_add(gemm_value a, gemm_value b, gemm_value sum) {
    return PART_MULTIPLY_ADD(a, b, sum);
}

FUNCTION gemm_value gemm_add(gemm_value a, gemm_value b) { return gemm_multiply_add(1, a, b); }

#define gemm_add_scaled gemm_multiply_add
#define GEMM_ZERO ((PART)0)
#define GEMM_FACTOR(bits) PART_FROM_BITS((bits)[0])

#endif

FUNCTION int64_t gemm_divide_up(int64_t a, int64_t b) { return (a + b - 1) / b; }

/* Removes the last digit from a position and returns it. 64-bit division is slow on GPUs. */
FUNCTION int64_t gemm_take_digit(int64_t *position, int64_t base) {
    const int64_t whole = *position;
    *position = (whole | base) >> 32 ? whole / base : (int64_t)((uint32_t)whole / (uint32_t)base);
    return whole - *position * base;
}

/* The first elements of one product's matrices, and the depth of its segment. */
typedef struct {
    int64_t a, b, c, out, depth;
} gemm_offsets;

FUNCTION gemm_offsets gemm_locate(const gemm_job *job, int64_t matrix) {
    gemm_offsets at = {0, 0, 0, 0, job->k};
    matrix += job->first;
    const int64_t sums = matrix * job->m * job->n;
    if (job->segments > 1) {
        const int64_t start = gemm_take_digit(&matrix, job->segments) * job->segment_depth;
        at.a = start * job->a.column;
        at.b = start * job->b.row;
        at.depth = job->k - start < job->segment_depth ? job->k - start : job->segment_depth;
    }
    UNROLLED for (int axis = 0; axis < GEMM_AXES; axis++) {
        if (axis >= job->axes) continue;
        const int64_t index = gemm_take_digit(&matrix, job->shape[axis]);
        at.a += index * job->a.batch[axis];
        at.b += index * job->b.batch[axis];
        at.c += index * job->c.batch[axis];
        at.out += index * job->out.batch[axis];
    }
    if (job->segments > 1) at.out = sums;
    return at;
}

/* Writes element (i, j) of out, given that of a b. */
FUNCTION void gemm_finish(const gemm_job *job, GLOBAL STORED *out, GLOBAL const STORED *c,
                          gemm_offsets at, int64_t i, int64_t j, gemm_value sum) {
    if (job->segments > 1) {
        ((GLOBAL gemm_value *)out)[at.out + i * job->n + j] = sum;
        return;
    }
    gemm_value result = gemm_add_scaled(GEMM_FACTOR(job->alpha), sum, GEMM_ZERO);
    if (job->has_c) {
        const gemm_value old = gemm_load(c + at.c + i * job->c.row + j * job->c.column, 0);
        result = gemm_add_scaled(GEMM_FACTOR(job->beta), old, result);
    }
    gemm_store(out + at.out + i * job->out.row + j * job->out.column, result);
}
