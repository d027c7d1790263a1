/* How the lanes of a group share one matrix. The workspace is in local memory if LOCAL_NUMBERS is
 * defined, and otherwise in global memory. Its matrices lie in rows (plans/linalg_groups.c).
 *
 * Every lane follows a routine's steps, and gets the same pivots, norms and verdict. A routine
 * starts after a barrier, and the kernel puts one after it. A loop with a barrier is a do-while,
 * and few barriers stand under a condition: PoCL's time to compile doubles with each that does. */
#ifdef LOCAL_NUMBERS
#define LINALG_SPACE LOCAL
#define STEP_BARRIER() BARRIER()
#else
#define LINALG_SPACE GLOBAL
#define STEP_BARRIER() GLOBAL_BARRIER()
#endif
/* Compilers would unroll nearly every loop, and take twice as long. */
#define LINALG_UNROLL _Pragma("unroll 1")
#define LINALG_INDEXED 1
#include "gpu/kernels/linalg/operands.h"

/* What each lane tells the others. A barrier must follow the last read before the next write. */
typedef struct {
    linalg_number numbers[GROUP_SIZE];
    linalg_real sizes[GROUP_SIZE];
    int32_t rows[GROUP_SIZE];
} group_notes;

typedef LOCAL group_notes *notes_pointer;

/* Elements of the layout's matrices, where the workspace is w and the layout is s. */
#define A(i, j) w[s->a + (i)*s->a_pitch + (j)]
#define B(i, j) w[s->b + (i)*s->b_pitch + (j)]
#define C(i, j) w[s->c + (i)*s->c_pitch + (j)]

#define LANE ((linalg_int)LOCAL_ID)
#define ZERO linalg_from_real(LINALG_ZERO)

/* The log2 of how many neighbouring lanes share a row of this width: the exponent of a float,
 * which so rounds up. */
FUNCTION int across_shift(linalg_int width) {
    const int lanes = (int)GREATER(LESSER(width, GROUP_SIZE), 1);
    return (int)(FLOAT_BITS((float)(2 * lanes - 1)) >> 23) - 127;
}

#define FOR_EVERY(i, first, end, step)                                                             \
    LINALG_UNROLL for (linalg_int i = (first); i < (end); i += (step))

/* The lane's share of a range, and of a rectangle. */
#define FOR_SHARE(i, first, end) FOR_EVERY (i, (first) + LANE, end, GROUP_SIZE)
#define FOR_RECTANGLE(i, top, bottom, j, left, right)                                              \
    LINALG_UNROLL for (linalg_int shift_ = across_shift((right) - (left)),                         \
                       i = (top) + (LANE >> shift_);                                               \
                       i < (bottom); i += GROUP_SIZE >> shift_)                                    \
        FOR_EVERY (j, (left) + (LANE & ((1 << shift_) - 1)), right, 1 << shift_)

FUNCTION linalg_number identity_at(linalg_int i, linalg_int j) {
    return linalg_from_real(i == j ? LINALG_ONE : LINALG_ZERO);
}

/* c - a b */
FUNCTION linalg_number subtract_product(linalg_number c, linalg_number a, linalg_number b) {
    return linalg_add_product(c, linalg_negative(a), b);
}

/* The greater of z's parts in magnitude, where a NaN counts as `nan_size`. */
FUNCTION linalg_real size_of(linalg_number z, linalg_real nan_size) {
    const linalg_real re = linalg_abs(linalg_re(z)), im = linalg_abs(linalg_im(z));
    return linalg_max(re == re ? re : nan_size, im == im ? im : nan_size);
}

/* Notes are joined in two stages, if there are many: the first GATHERERS lanes share them
 * out, and then all lanes join what those have found. */
#define GATHERERS (GROUP_SIZE > 32 ? 16 : GROUP_SIZE)

FUNCTION linalg_real greatest_among(notes_pointer notes, linalg_int first, linalg_int end,
                                    linalg_int step) {
    linalg_real greatest = LINALG_ZERO;
    FOR_EVERY (lane, first, end, step) greatest = linalg_max(notes->sizes[lane], greatest);
    return greatest;
}

/* The greatest of the sizes that the first `lanes` lanes have. It has a barrier. */
FUNCTION linalg_real greatest_of_all(notes_pointer notes, linalg_real size, linalg_int lanes) {
    notes->sizes[LANE] = size;
    STEP_BARRIER();
#if GATHERERS < GROUP_SIZE
    if (LANE < GATHERERS)
        notes->sizes[LANE] = greatest_among(notes, LANE, LESSER(lanes, GROUP_SIZE), GATHERERS);
    STEP_BARRIER();
#endif
    return greatest_among(notes, 0, LESSER(lanes, GATHERERS), 1);
}

/* The greatest size_of an element of a. It has a barrier. */
FUNCTION linalg_real greatest_element(linalg_pointer w, const linalg_layout *s, notes_pointer notes,
                                      linalg_real nan_size) {
    linalg_real size = LINALG_ZERO;
    FOR_RECTANGLE (i, 0, s->m, j, 0, s->n) size = linalg_max(size_of(A(i, j), nan_size), size);
    return greatest_of_all(notes, size, GROUP_SIZE);
}
