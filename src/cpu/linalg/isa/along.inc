/* The kernel that takes one matrix, with vectors along its lines. */
#include "cpu/copy/moves.h"
#include "cpu/linalg/isa/along.h"

#include "cpu/linalg/isa/routines.inc"

/* Element (i, j) of either side is at i * row + j * column. */
static void copy(linalg_number *to, int64_t to_row, int64_t to_column, const linalg_number *from,
                 int64_t from_row, int64_t from_column, int64_t rows, int64_t columns) {
    const int size = sizeof *to;
    if (to_column == 1 && from_column == 1 && columns >= UNIT) {
        for (int64_t i = 0; i < rows; i++, to += to_row, from += from_row) {
            for (int64_t j = 0; j < columns - UNIT; j += UNIT)
                simd_store(to + j, simd_load(vector, from + j));
            simd_store(to + columns - UNIT, simd_load(vector, from + columns - UNIT));
        }
    } else if (to_column == 1 && from_row == 1 && rows * size >= CPU_TRANSPOSE_READS &&
               columns * size >= CPU_TRANSPOSE_WRITES) {
        cpu_moves.transpose[__builtin_ctz(size)]((char *)to, to_row * size, (const char *)from,
                                                 from_column * size, rows, columns);
    } else {
        for (int64_t i = 0; i < rows; i++, to += to_row, from += from_row)
            for (int64_t j = 0; j < columns; j++) to[j * to_column] = from[j * from_column];
    }
}

/* Copies along the lines of the side that is written. */
CORE_INLINE void move_numbers(linalg_pointer w, const plan_place *p, char *start, bool out) {
    linalg_number *inside = w + p->offset, *outside = (linalg_number *)start;
    const int64_t steps[] = {p->row_step, p->column_step}, extents[] = {p->rows, p->columns};
    const int64_t strides[] = {p->row_stride, p->column_stride};
    const int64_t *to = out ? strides : steps, *from = out ? steps : strides;
    const int down = p->columns == 1 || (p->rows > 1 && to[0] == 1);
    copy(out ? outside : inside, to[down], to[!down], out ? inside : outside, from[down],
         from[!down], extents[down], extents[!down]);
}

static void load_place(linalg_pointer w, const plan_place *p, char *start) {
    if (p->content == PLAN_NUMBERS) {
        move_numbers(w, p, start, false);
        return;
    }
    for (int64_t i = 0; i < p->rows; i++)
        w[p->offset + i] = linalg_from_real((linalg_real)((int32_t *)start)[i * p->row_stride]);
}

static void store_place(linalg_pointer w, const plan_place *p, char *start,
                        const plan_linalg *plan) {
    if (p->content == PLAN_NUMBERS) {
        move_numbers(w, p, start, true);
        return;
    }
    for (int64_t i = 0; i < p->rows; i++) {
        const linalg_real x = linalg_re(w[p->offset + i]);
        if (p->content == PLAN_REALS)
            ((linalg_real *)start)[i * p->row_stride] = x;
        else
            ((int32_t *)start)[i * p->row_stride] = (int32_t)((int64_t)x + plan->first);
    }
}

static uint32_t run(const plan_linalg *plan, const plan_workspace *workspace,
                    const cpu_linalg_group *group, void *memory) {
    /* Vectors compute on what lies beside a line too, and subnormals there would slow them. */
    memset(memory, 0, (size_t)workspace->size * sizeof(linalg_number));
    for (int i = 0; i < workspace->input_count; i++)
        load_place(memory, &workspace->inputs[i], group->inputs[i][0]);
    const uint32_t failed = (uint32_t)compute(plan->routine, workspace, memory);
    for (int i = 0; i < workspace->output_count; i++)
        store_place(memory, &workspace->outputs[i], group->outputs[i][0], plan);
    return failed;
}

const cpu_linalg_kernel CPU_ISA_NAME(KERNEL) = {1, UNIT, run};
