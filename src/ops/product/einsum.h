/* What einsum's parts share. subscripts.c reads the text, pairing.c chooses which two factors to
 * multiply next, and einsum.c multiplies them.
 *
 * A label is a letter of the subscripts or an axis of their ellipsis, numbered as first met. */
#ifndef TENON_OPS_PRODUCT_EINSUM_H
#define TENON_OPS_PRODUCT_EINSUM_H

#include "ops/common/check.h"

enum { OPS_MOST_LABELS = 64 };

/* Bit i stands for label i. */
typedef uint64_t ops_label_set;

/* An array by its labels. A repeated label is one axis, the diagonal, and an extent of 1 is none.
 */
typedef struct {
    tn_array *x;
    ops_label_set labels;
    int64_t strides[OPS_MOST_LABELS]; /* set only for those */
} ops_factor;

typedef struct {
    int count;
    uint8_t labels[OPS_MOST_LABELS];
} ops_label_list;

typedef struct {
    ops_label_list output; /* the result's axes */
    int64_t extents[OPS_MOST_LABELS];
} ops_equation;

static inline ops_label_set ops_label_bit(int label) { return (ops_label_set)1 << label; }

/* Removes the lowest label of a set that has one, and returns it. */
static inline int ops_take_label(ops_label_set *set) {
    const int label = __builtin_ctzll(*set);
    *set &= *set - 1;
    return label;
}

/* Sets the labels and strides of a factor for each of the checked arrays, but not its x. */
tn_status ops_read_subscripts(ops_equation *equation, ops_factor *factors, const char *subscripts,
                              size_t count, tn_array *const *arrays);

/* The number of points that some labels span, which may be beyond any integer. */
double ops_points(const ops_equation *equation, ops_label_set labels);

/* Two factors, and the labels that their product must keep. */
typedef struct {
    size_t first, second; /* ascending */
    ops_label_set kept;
} ops_pair;

/* Of two factors or more. A label that only one of them has must be among those of the output. */
ops_pair ops_choose_pair(const ops_equation *equation, const ops_factor *factors, size_t count,
                         ops_label_set output);

#endif
