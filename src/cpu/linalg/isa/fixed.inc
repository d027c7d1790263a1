/* The kernels for matrices of 2, 3 and 4 rows. At these sizes a routine spends longer on its loops
 * than on arithmetic, and waits for its divisions. With a constant layout it becomes straight code
 * on registers, short enough for the processor to overlap one group with the next. */
#define LINALG_FIXED
#include "cpu/linalg/isa/across.h"
#include "cpu/linalg/isa/pieces.h"

#if LINALG_TUNED
#include "scalar/linalg/lines.inc"

#include "scalar/linalg/cholesky.inc"
#include "scalar/linalg/det.inc"

/* Moves the dense, row-major matrices that are `at` bytes after `starts`. Element (i, j) is number
 * i * row_step + j * column_step of w. A last piece overlaps the one before it. */
CORE_INLINE void move(linalg_pointer w, int row_step, int column_step, char *const *starts,
                      int64_t at, int rows, int columns, bool out) {
    const int size = rows * columns, singly = size < PIECE ? size : 0, in_pieces = size - singly;
#define SLOT(element) w[(element) / columns * row_step + (element) % columns * column_step]
    UNROLLED for (int element = 0; element < singly; element++) {
        vector v = out ? SLOT(element) : (vector){0};
        UNROLLED for (int lane = 0; lane < LANES; lane++) {
            linalg_scalar *real = (linalg_scalar *)(starts[lane] + at) + element;
            if (out) *real = v[lane];
            if (!out) v[lane] = *real;
        }
        if (!out) SLOT(element) = v;
    }
    UNROLLED for (int next = 0; next < in_pieces; next += PIECE) {
        const int first = next < size - PIECE ? next : size - PIECE;
        const int64_t where = at + first * (int64_t)sizeof(linalg_scalar);
        vector piece[PIECE];
        UNROLLED for (int i = 0; i < PIECE; i++) {
            piece[i] = out ? SLOT(first + i) : load_quarters(starts + i, where);
        }
        transpose_piece(piece);
        UNROLLED for (int i = 0; i < PIECE; i++) {
            if (out) store_quarters(starts + i, where, piece[i]);
            if (!out) SLOT(first + i) = piece[i];
        }
    }
#undef SLOT
}

enum { MOST_NUMBERS = (2 * CPU_LINALG_MOST_FIXED + 3) * CPU_LINALG_MOST_FIXED };

CORE_INLINE int64_t run(const cpu_linalg_series *series, plan_routine routine, int n) {
    const int k = routine == PLAN_INVERSE ? n : 1;
    const linalg_layout s = {.m = n,
                             .n = n,
                             .k = k,
                             .a_pitch = n,
                             .b = n * n,
                             .b_pitch = k,
                             .lists = 2 * n * n,
                             .list_pitch = n};
    const cpu_linalg_group *first = &series->first;
    for (int64_t group = 0; group < series->count; group++) {
        linalg_number w[MOST_NUMBERS];
        move(w, 1, n, first->inputs[0], group * series->input_leaps[0], n, n, false);
        if (routine == PLAN_SOLVE)
            move(w + s.b, 1, 1, first->inputs[1], group * series->input_leaps[1], n, 1, false);
        const linalg_mask failed = routine == PLAN_SOLVE     ? linalg_solve(w, &s)
                                   : routine == PLAN_INVERSE ? linalg_inverse(w, &s)
                                   : routine == PLAN_DET     ? linalg_det(w, &s)
                                                             : linalg_cholesky(w, &s);
        if (CORE_UNLIKELY(linalg_any(failed))) return group;
        const int64_t at = group * series->output_leap;
        if (routine == PLAN_DET)
            move(linalg_list(w, &s, 1), 1, 1, first->outputs[0], at, 1, 1, true);
        else if (routine == PLAN_CHOLESKY)
            move(w, 1, n, first->outputs[0], at, n, n, true);
        else
            move(w + s.b, k, 1, first->outputs[0], at, n, k, true);
    }
    return series->count;
}

#define KERNEL(name, routine, n)                                                                   \
    static int64_t name##_##n(const cpu_linalg_series *series) { return run(series, routine, n); }
#define SIZES(name, routine)                                                                       \
    KERNEL(name, routine, 2) KERNEL(name, routine, 3) KERNEL(name, routine, 4)

SIZES(solve, PLAN_SOLVE)
SIZES(inverse, PLAN_INVERSE)
SIZES(det, PLAN_DET)
SIZES(cholesky, PLAN_CHOLESKY)

const cpu_linalg_fixed_table CPU_ISA_NAME(KERNELS) = {
    .of = {[PLAN_SOLVE] = {solve_2, solve_3, solve_4},
           [PLAN_INVERSE] = {inverse_2, inverse_3, inverse_4},
           [PLAN_DET] = {det_2, det_3, det_4},
           [PLAN_CHOLESKY] = {cholesky_2, cholesky_3, cholesky_4}}};
#else
const cpu_linalg_fixed_table CPU_ISA_NAME(KERNELS) = {{{NULL}}};
#endif
