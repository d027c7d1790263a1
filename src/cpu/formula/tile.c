/* Runs the passes of a formula over one tile. */
#include "cpu/formula/tile.h"

#include "cpu/copy/copy.h"
#include "cpu/copy/moves.h"
#include "cpu/reduce/leaf.h"

#include <string.h>

/* An operand's word, moved on to the tile. It wraps, since an index may. */
CORE_INLINE uint64_t word_at(const cpu_formula_tile *tile, int operand, int64_t unit) {
    const plan_formula *plan = tile->plan;
    uint64_t word = plan->words[tile->member * plan->operand_count + operand];
    const int64_t *strides = cpu_strides_of(plan, tile->member, operand);
    for (int axis = 0; !tile->at_origin && axis < plan->ndim; axis++)
        word += (uint64_t)tile->start[axis] * (uint64_t)strides[axis] * (uint64_t)unit;
    return word;
}

CORE_INLINE bool is_operand(const cpu_formula_tile *tile, cpu_value value) {
    return value.place < tile->plan->operand_count && value.extent != CPU_ONE;
}

/* Elements from one row of a value to the next. */
CORE_INLINE int64_t row_stride(const cpu_formula_tile *tile, cpu_value value) {
    const int ndim = tile->plan->ndim;
    if (is_operand(tile, value))
        return ndim > 1 ? cpu_strides_of(tile->plan, tile->member, value.place)[ndim - 2] : 0;
    return value.extent == CPU_EACH_ELEMENT ? tile->length : value.extent == CPU_EACH_ROW;
}

CORE_INLINE cpu_rows rows_of(const cpu_formula_tile *tile, cpu_value value) {
    cpu_rows rows = {tile->places[value.place], value.dtype, row_stride(tile, value),
                     value.extent == CPU_EACH_ELEMENT};
    if (is_operand(tile, value)) {
        rows.data = (char *)word_at(tile, value.place, core_item_size(value.dtype));
        rows.stride = cpu_strides_of(tile->plan, tile->member, value.place)[tile->plan->ndim - 1];
    }
    return rows;
}

CORE_INLINE int64_t rows_in(const cpu_formula_tile *tile, const cpu_pass *pass) {
    return pass->extent == CPU_ONE ? 1 : tile->rows;
}

CORE_INLINE int64_t length_in(const cpu_formula_tile *tile, const cpu_pass *pass) {
    return pass->extent == CPU_EACH_ELEMENT ? tile->length : 1;
}

static void copy(const cpu_formula_tile *tile, const cpu_pass *pass) {
    const cpu_rows to = rows_of(tile, pass->out), from = rows_of(tile, pass->inputs[0]);
    const int64_t rows = rows_in(tile, pass), length = length_in(tile, pass);
    const int64_t size = core_item_size(to.dtype);
    if (rows * length == 1 && to.dtype == from.dtype && (size == 4 || size == 8)) {
        if (size == 4) memcpy(to.data, from.data, 4);
        if (size == 8) memcpy(to.data, from.data, 8);
    } else {
        cpu_copy_rows(to, from, rows, length);
    }
}

static void count(const cpu_formula_tile *tile, const cpu_pass *pass) {
    const int operand = pass->inputs[0].place;
    const uint64_t first = word_at(tile, operand, 1),
                   pitch = (uint64_t)row_stride(tile, pass->inputs[0]),
                   step = (uint64_t)cpu_strides_of(tile->plan, tile->member,
                                                   operand)[tile->plan->ndim - 1];
    const int64_t length = length_in(tile, pass);
    for (int64_t row = 0; row < tile->rows; row++)
        cpu_moves.count((uint64_t *)tile->places[pass->out.place] + row * length,
                        first + (uint64_t)row * pitch, step, length);
}

CORE_INLINE void call(const cpu_pass *pass, char *const *places, int64_t elements) {
    if (pass->kind == CPU_PASS_CHAIN) {
        pass->chain(pass->links, places, 0, elements * pass->item_size);
    } else if (pass->binary) {
        pass->binary(places[pass->out.place], places[pass->inputs[0].place],
                     places[pass->inputs[pass->input_count - 1].place], elements,
                     (core_constant)pass->constants);
    } else {
        const void *inputs[SCALAR_MAX_INPUTS] = {NULL};
        for (int i = 0; i < pass->input_count; i++) inputs[i] = places[pass->inputs[i].place];
        pass->variadic(places[pass->out.place], inputs, elements, pass->constants);
    }
}

/* The places move from row to row, each once though it be named twice, and then go back. */
static void call_by_rows(const cpu_formula_tile *tile, const cpu_pass *pass) {
    struct {
        char **place;
        int64_t pitch;
    } moving[3 * PLAN_FORMULA_STEPS];
    int count = 0;
    for (int i = pass->kind == CPU_PASS_CHAIN ? 0 : -1; i < pass->input_count; i++) {
        const cpu_value value = i < 0 ? pass->out : pass->inputs[i];
        moving[count].place = &tile->places[value.place];
        moving[count].pitch = row_stride(tile, value) * core_item_size(value.dtype);
        bool again = false;
        for (int k = 0; pass->kind != CPU_PASS_CHAIN && k < count; k++)
            again |= moving[k].place == moving[count].place;
        count += !again;
    }
    call(pass, tile->places, tile->length);
    for (int64_t row = 1; row < tile->rows; row++) {
        for (int i = 0; i < count; i++) *moving[i].place += moving[i].pitch;
        call(pass, tile->places, tile->length);
    }
    for (int i = 0; i < count; i++) *moving[i].place -= (tile->rows - 1) * moving[i].pitch;
}

/* The bytes of a row that its chain has added up, and those of the one group that they became. */
CORE_INLINE int64_t summed_bytes(int64_t bytes, int64_t *group) {
    *group = CPU_SUM_VECTORS * CPU_ISA_PICK(cpu_chain_table)->vector_bytes;
    const int64_t whole = bytes & -*group;
    if (whole == 0) *group = 0;
    return whole;
}

/* Leaves in the spill a shorter row whose sum has the same bits. */
static void start_sum(const cpu_formula_tile *tile, const cpu_pass *pass) {
    int64_t group;
    const int64_t bytes = tile->length * pass->item_size, whole = summed_bytes(bytes, &group);
    char **place = &tile->places[pass->out.place], *spill = *place;
    memset(spill, 0, (size_t)group);
    pass->chain(pass->links, tile->places, 0, whole);
    if (whole == bytes) return;
    *place = (char *)((uintptr_t)spill + (uintptr_t)(group - whole));
    pass->chain(pass->last_links, tile->places, whole, bytes);
    *place = spill;
}

/* The tree that a reduction makes of its leaves, which lie `apart` apart. The first gets it. */
static void merge(cpu_across_kernel *across, scalar_value *leaves, int64_t count, int apart) {
    if (count == 1) return;
    const int64_t left = cpu_left_leaves(count);
    merge(across, leaves, left, apart);
    merge(across, leaves + left * apart, count - left, apart);
    across(leaves,
           &(cpu_fold_block){.x = (const char *)(leaves + left * apart), .rows = 1, .length = 1},
           true);
}

#define ADD_IN_ORDER(type)                                                                         \
    {                                                                                              \
        type total = *(const type *)x;                                                             \
        for (int64_t i = 1; i < length; i++) total += ((const type *)x)[i];                        \
        *(type *)out = total;                                                                      \
    }

static void add_in_order(char *out, const char *x, int64_t length, tn_dtype dtype) {
    if (dtype == TN_FLOAT32) ADD_IN_ORDER(float)
    if (dtype == TN_FLOAT64) ADD_IN_ORDER(double)
}

static void fold(const cpu_formula_tile *tile, const cpu_pass *pass) {
    const plan_term *term = pass->term;
    const cpu_value x = pass->inputs[0], y = pass->inputs[pass->input_count - 1];
    const int64_t size = core_item_size(term->computed);
    cpu_fold_block block = {tile->places[x.place],
                            tile->places[y.place],
                            row_stride(tile, x) * size,
                            row_stride(tile, y) * size,
                            tile->rows,
                            tile->length};
    if (pass->summed) {
        int64_t group;
        const int64_t whole = summed_bytes(block.length * size, &group);
        block.length -= size == 4 ? (whole - group) / 4 : (whole - group) / 8;
    }
    char *out = tile->places[pass->out.place];
    if (tile->stage == CPU_IN_PARTS) {
        pass->fold->along(tile->partials + pass->fold_number, &block);
        return;
    }
    if (tile->stage == CPU_AT_END) {
        const plan_reduction kind =
            term->op == PLAN_MAX || term->op == PLAN_MIN ? term->op : PLAN_SUM;
        merge(CPU_ISA_PICK(cpu_reduce_table)->of[term->dtype]->folds[kind].across,
              tile->partials + pass->fold_number, tile->program->cuttings[tile->member].parts,
              tile->program->fold_count);
        memcpy(out, tile->partials + pass->fold_number, (size_t)core_item_size(term->dtype));
    } else if (term->in_order) {
        add_in_order(out, block.x, block.length, term->dtype);
    } else {
        pass->fold->along(out, &block);
    }
    double divisor;
    memcpy(&divisor, &tile->plan->words[tile->member * tile->plan->operand_count + term->slot],
           sizeof divisor);
    if (divisor != 1 || term->root)
        cpu_finish_fold(term->op, term->computed, divisor, term->root, out, tile->rows);
}

void cpu_run_passes(const cpu_formula_tile *tile) {
    const cpu_program *program = tile->program;
    const plan_formula *plan = tile->plan;
    char **places = tile->places;
    const uint64_t *words = plan->words + tile->member * plan->operand_count;
    for (int i = 0; i < program->direct_count; i++) {
        const cpu_value value = program->directs[i];
        places[value.place] = value.extent == CPU_ONE ? (char *)&words[value.place]
                              : tile->at_origin
                                  ? (char *)words[value.place]
                                  : (char *)word_at(tile, value.place, core_item_size(value.dtype));
    }
    for (const cpu_pass *pass = program->passes, *end = pass + program->pass_count; pass < end;
         pass++) {
        if (tile->stage != CPU_WHOLE_ROWS &&
            !(tile->stage == CPU_IN_PARTS ? pass->in_parts : pass->at_end))
            continue;
        if (pass->kind == CPU_PASS_CHAIN || pass->kind == CPU_PASS_LOOP) {
            if (pass->summed)
                start_sum(tile, pass);
            else if (pass->by_rows && tile->rows > 1)
                call_by_rows(tile, pass);
            else
                call(pass, places, rows_in(tile, pass) * length_in(tile, pass));
        } else {
            (pass->kind == CPU_PASS_FOLD   ? fold
             : pass->kind == CPU_PASS_COPY ? copy
                                           : count)(tile, pass);
        }
    }
}
