/* What passes.c and links.c share while they turn a formula into a program. */
#ifndef TENON_CPU_FORMULA_BUILDER_H
#define TENON_CPU_FORMULA_BUILDER_H

#include "cpu/formula/program.h"

typedef struct {
    cpu_value value;
    int last_use, use_count;
    int run;    /* the first term of its chain, or -1 */
    int next;   /* the next term of its chain, or 0 */
    int target; /* the store that it is written straight to, or -1 */
    bool leaves_run;
    bool is_addend; /* a product that the next term adds to the one before, or subtracts */
    bool summed;    /* its chain starts the sum that is its only use */
} term_state;

typedef struct {
    cpu_program *program;
    const plan_formula *plan;
    term_state *states;
    int64_t row_length; /* on average */
    bool short_rows;
    int use_count, link_count;
    bool *busy;  /* for each buffer */
    int held;    /* the term whose value is in the accumulator */
    int chains;  /* that are still to be started, of those with an element for each */
    int fetched; /* the terms before this have had their operands fetched ahead */
} builder;

/* Sets what the terms' states say of chains, from the rest. */
void cpu_find_chains(builder *work);
void cpu_add_to_chain(builder *work, int index, const cpu_value *inputs);

static inline bool is_operand(const builder *work, cpu_value value) {
    return value.place < work->plan->operand_count;
}

/* Whether an operand is contiguous along the rows, and with `dense` from one row to the next. */
static inline bool is_contiguous(const plan_formula *plan, int operand, bool dense) {
    const int last = plan->ndim - 1;
    for (int64_t i = 0; i < plan->count; i++) {
        const int64_t *shape = plan->shapes + i * plan->ndim,
                      *strides = cpu_strides_of(plan, i, operand);
        if (strides[last] != 1 ||
            (dense && last > 0 && shape[last - 1] > 1 && strides[last - 1] != shape[last]))
            return false;
    }
    return true;
}

static inline cpu_value new_buffer(builder *work, tn_dtype dtype, cpu_extent extent) {
    cpu_program *program = work->program;
    work->busy[program->buffer_count] = true;
    return program->buffers[program->buffer_count++] =
               (cpu_value){(uint16_t)program->place_count++, (uint8_t)dtype, (uint8_t)extent};
}

static inline cpu_value take_buffer(builder *work, tn_dtype dtype, cpu_extent extent) {
    cpu_value *buffers = work->program->buffers;
    for (int i = 0; i < work->program->buffer_count; i++) {
        if (work->busy[i] || buffers[i].extent != extent ||
            core_item_size(buffers[i].dtype) != core_item_size(dtype))
            continue;
        work->busy[i] = true;
        return (cpu_value){buffers[i].place, (uint8_t)dtype, (uint8_t)extent};
    }
    return new_buffer(work, dtype, extent);
}

static inline void give_buffer(builder *work, cpu_value value) {
    const int first = work->plan->operand_count + work->plan->value_count;
    if (value.place >= first) work->busy[value.place - first] = false;
}

static inline cpu_pass *add_pass(builder *work, cpu_pass_kind kind, const plan_term *term,
                                 cpu_extent extent) {
    cpu_pass *pass = &work->program->passes[work->program->pass_count++];
    *pass = (cpu_pass){kind, extent, .term = term, .inputs = work->program->uses + work->use_count};
    pass->in_parts =
        extent == CPU_EACH_ELEMENT || !(term->after_fold || term->kind == PLAN_TERM_STORE);
    pass->at_end = extent != CPU_EACH_ELEMENT || kind == CPU_PASS_FOLD;
    return pass;
}

static inline void note_value(const builder *work, cpu_pass *pass, cpu_value value) {
    if (pass->extent != CPU_EACH_ELEMENT || work->plan->ndim == 1 || value.extent == CPU_ONE)
        return;
    pass->by_rows |= value.extent == CPU_EACH_ROW ||
                     (is_operand(work, value) && !is_contiguous(work->plan, value.place, true));
}

static inline void add_input(builder *work, cpu_pass *pass, cpu_value value) {
    note_value(work, pass, value);
    pass->constants |=
        pass->kind == CPU_PASS_LOOP && value.extent < pass->extent ? 1U << pass->input_count : 0;
    pass->input_count++;
    work->program->uses[work->use_count++] = value;
}

static inline cpu_value use_in_place(builder *work, const plan_term *term) {
    const cpu_value value = {term->slot, term->dtype, CPU_EACH_ELEMENT};
    cpu_program *program = work->program;
    int i = 0;
    while (i < program->direct_count && program->directs[i].place != term->slot) i++;
    program->directs[i] = value;
    program->direct_count += i == program->direct_count;
    program->cost += 2;
    return value;
}

/* Whether an input needs a pass of its own to be spread over short rows. */
static inline bool needs_spreading(const builder *work, int term, int input) {
    return work->short_rows && work->states[term].value.extent == CPU_EACH_ELEMENT &&
           work->states[work->plan->terms[term].inputs[input]].value.extent == CPU_EACH_ROW;
}

static inline cpu_value place_result(builder *work, int index, cpu_extent extent) {
    const term_state *state = &work->states[index];
    return state->target >= 0 ? use_in_place(work, &work->plan->terms[state->target])
                              : take_buffer(work, state->value.dtype, extent);
}

#endif
