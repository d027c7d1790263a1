/* The kernel that has a matrix in each lane, for any extents and strides. */
#include "cpu/linalg/isa/across.h"
#include "cpu/linalg/isa/pieces.h"

#include "scalar/linalg/lines.inc"

#define linalg_exchange exchange_in_lanes
#include "scalar/linalg/exchange.inc"

/* Where there are more items than lanes, each lane moves its own reals. Testing each item for a
 * lane that wants it would cost more, in branches that cannot be predicted. */
static CORE_NOINLINE void exchange_in_lanes(linalg_pointer x, int64_t pitch, int64_t count,
                                            int64_t step, int64_t length, vector which) {
    if (!linalg_any(linalg_less(LINALG_ZERO, which))) return;
    if (count <= LANES + 1) {
        linalg_exchange_plainly(x, pitch, count, step, length, which);
        return;
    }
    int64_t distances[LANES];
    UNROLLED for (int lane = 0; lane < LANES; lane++) {
        distances[lane] = (int64_t)which[lane] * pitch * PARTS * LANES;
    }
    for (; length > 0; length--, x += step) {
        UNROLLED for (int i = 0; i < PARTS * LANES; i++) {
            linalg_scalar *first = (linalg_scalar *)x + i, *other = first + distances[i % LANES];
            linalg_scalar_word words[2];
            memcpy(words, first, sizeof *first), memcpy(words + 1, other, sizeof *first);
            memcpy(other, words, sizeof *first), memcpy(first, words + 1, sizeof *first);
        }
    }
}

#include "cpu/linalg/isa/routines.inc"

/* Goes through a place's reals in the order of memory. Steps count vectors. */
typedef struct {
    vector *at;
    int64_t left, length; /* elements until a line ends, and in a line */
    int64_t step, turn;   /* to the next element, and further at the end of a line */
} cursor;

CORE_INLINE vector *next_element(cursor *c) {
    vector *element = c->at;
    c->at += c->step;
    if (--c->left == 0) c->at += c->turn, c->left = c->length;
    return element;
}

/* Moves `count` elements of `parts` reals, which start `at` bytes into each matrix and lie `stride`
 * bytes apart. */
CORE_INLINE void move_run(cursor *c, char *const *starts, int64_t at, int64_t count, int64_t stride,
                          int parts, bool out) {
    const int64_t size = parts * (int64_t)sizeof(linalg_scalar);
    for (; parts == PARTS && stride == size && count >= PIECE / PARTS;
         count -= PIECE / PARTS, at += 16) {
        vector piece[PIECE], *slots[PIECE];
        UNROLLED for (int i = 0; i < PIECE; i++) slots[i] =
            i % PARTS ? slots[i - 1] + 1 : next_element(c);
        UNROLLED for (int i = 0; i < PIECE; i++) piece[i] =
            out ? *slots[i] : load_quarters(starts + i, at);
        transpose_piece(piece);
        UNROLLED for (int i = 0; i < PIECE; i++) {
            if (out)
                store_quarters(starts + i, at, piece[i]);
            else
                *slots[i] = piece[i];
        }
    }
    for (; count > 0; count--, at += stride) {
        linalg_scalar *slot = (linalg_scalar *)next_element(c);
        for (int part = 0; part < parts; part++, slot += LANES) {
            UNROLLED for (int lane = 0; lane < LANES; lane++) {
                linalg_scalar *real = (linalg_scalar *)(starts[lane] + at) + part;
                *(out ? real : slot + lane) = *(out ? slot + lane : real);
            }
        }
    }
}

CORE_INLINE void move(linalg_pointer w, const plan_place *p, char *const *starts, bool out) {
    const int parts = out && p->content == PLAN_REALS ? 1 : PARTS;
    const int64_t size = parts * (int64_t)sizeof(linalg_scalar);
    const bool down = p->columns == 1 || (p->rows > 1 && p->row_stride == 1);
    const int64_t length = down ? p->rows : p->columns, lines = down ? p->columns : p->rows;
    const int64_t stride = down ? p->row_stride : p->column_stride;
    const int64_t pitch = down ? p->column_stride : p->row_stride;
    const int64_t step = (down ? p->row_step : p->column_step) * PARTS;
    const int64_t leap = (down ? p->column_step : p->row_step) * PARTS;
    cursor c = {(vector *)(w + p->offset), length, length, step, leap - length * step};
    const bool one_run = pitch == length * stride;
    for (int64_t line = 0; line < (one_run ? 1 : lines); line++)
        move_run(&c, starts, line * pitch * size, one_run ? lines * length : length, stride * size,
                 parts, out);
}

static uint32_t run(const plan_linalg *plan, const plan_workspace *workspace,
                    const cpu_linalg_group *group, void *memory) {
    for (int i = 0; i < workspace->input_count; i++)
        move(memory, &workspace->inputs[i], group->inputs[i], false);
    const uint32_t failed = mask_bits(compute(plan->routine, workspace, memory));
    for (int i = 0; i < workspace->output_count; i++)
        move(memory, &workspace->outputs[i], group->outputs[i], true);
    return failed;
}

const cpu_linalg_kernel CPU_ISA_NAME(KERNEL) = {.lanes = LANES, .unit = 2, .run = run};
