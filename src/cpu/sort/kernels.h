/* The kernels behind sorting and searching. Elements become signed integer keys that order as they
 * do, so that one quicksort for 32 bits and one for 64 serve every dtype and both directions. */
#ifndef TENON_CPU_SORT_KERNELS_H
#define TENON_CPU_SORT_KERNELS_H

#include "core/dtype.h"
#include "cpu/runtime/machine.h"

/* How a real element, or a part of a complex one, becomes a key. A float's key is its magnitude's
 * bits with its sign, so -0 has that of 0. Every NaN has the greatest key of the element's size. */
typedef struct {
    int64_t flip;     /* bits to invert: the top one if unsigned, and then all if descending */
    int64_t infinity; /* its bits; 0 for what is not a float */
} cpu_order;

/* Some elements of a row: their 64-bit keys, and their places, which ascend. */
typedef struct {
    int64_t *keys, *places;
    int64_t count;
} cpu_candidates;

/* `sift` may find this many more than it is asked for: the bytes in the widest vector. */
enum { CPU_SIFT_EXCESS = 64 };

/* For elements of one size. A narrow key has 32 bits, or 64 if the element has. */
typedef struct {
    /* Writes narrow keys. Returns whether it met a NaN or -0, which a key cannot give back. */
    bool (*encode)(void *keys, const void *x, int64_t count, cpu_order order);
    /* The inverse. Where keys have the elements' size, they must be `values` itself. */
    void (*decode)(void *values, const void *keys, int64_t count, cpu_order order);
    /* Rewrites the zeros and NaNs of x's sorted values, with x's bits and in x's order. */
    void (*restore)(void *values, const void *x, int64_t count, cpu_order order);
    /* Writes 64-bit keys, `parts` (1 or 2) for each of count elements. Where one of an element's
     * parts is NaN, both count as NaN. */
    void (*widen)(int64_t *keys, const void *x, int64_t count, int parts, cpu_order order);
    /* out[i] is how many of `sorted` have a key below keys[i], or with `right` not above it. Both
     * have `parts` parts. */
    void (*search)(int64_t *out, const int64_t *keys, int64_t count, const void *sorted,
                   int64_t length, int parts, bool right, cpu_order order);
    /* Appends the real elements from x[start] on whose keys are below `bound`, itself a key, until
     * it reaches x[end] or `found` has `enough`. Returns the place of the first one not seen. */
    int64_t (*sift)(cpu_candidates *found, int64_t enough, const void *x, int64_t start,
                    int64_t end, int64_t bound, cpu_order order);
} cpu_key_kernels;

/* Keys that are yet to be sorted, all of them from low to high. */
typedef struct {
    void *keys;
    int64_t count;
    int64_t low, high;
    int depth; /* how many splits led here */
} cpu_key_range;

/* For keys of one size. */
typedef struct {
    void (*sort)(cpu_key_range range);
    /* Leaves the lesser keys in range, and returns the greater ones. Either may be none. */
    cpu_key_range (*split)(cpu_key_range *range);
} cpu_quicksort;

typedef struct {
    cpu_key_kernels elements[4]; /* of 1, 2, 4 and 8 bytes */
    cpu_key_kernels truths;      /* of bools, which need no `restore` */
    cpu_quicksort keys32, keys64;
} cpu_order_kernels;

CPU_ISA_DECLARE(cpu_order_kernels, cpu_order_table);

/* For the elements of a real dtype, or the parts of a complex one. */
static inline const cpu_key_kernels *cpu_key_kernels_for(tn_dtype dtype) {
    if (dtype == TN_BOOL) return &CPU_ISA_PICK(cpu_order_table)->truths;
    const unsigned size = (unsigned)core_item_size(core_real_dtype(dtype));
    return &CPU_ISA_PICK(cpu_order_table)->elements[__builtin_ctz(size)];
}

static inline cpu_order cpu_order_of(tn_dtype dtype, bool descending) {
    static const int64_t infinities[CORE_DTYPE_COUNT] = {[TN_FLOAT16] = 0x7C00,
                                                         [TN_BFLOAT16] = 0x7F80,
                                                         [TN_FLOAT32] = 0x7F800000,
                                                         [TN_FLOAT64] = 0x7FF0000000000000};
    const uint64_t top = core_is(dtype, TN_KIND_UNSIGNED_INTEGER | TN_KIND_BOOL)
                             ? UINT64_MAX << (8 * core_item_size(dtype) - 1)
                             : 0;
    return (cpu_order){(int64_t)(descending ? ~top : top), infinities[core_real_dtype(dtype)]};
}

#endif
