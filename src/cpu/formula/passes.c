/* From a formula's terms to passes, and to the buffers between them. An operand that is contiguous
 * along its rows is read where it lies, and a value is written straight to the operand that stores
 * it. Any other operand is gathered at the start, or scattered from a buffer. */
#include "cpu/formula/builder.h"

#include "core/error.h"

#include <stdlib.h>

/* Shorter rows are gathered, so that a loop runs once for many. */
enum { SHORT_ROW = 32 };

static bool is_direct(const builder *work, const plan_term *term) {
    return !term->per_row && is_contiguous(work->plan, term->slot, work->short_rows);
}

static void add_copy(builder *work, const plan_term *term, cpu_value to, cpu_value from) {
    cpu_pass *pass = add_pass(work, term->kind == PLAN_TERM_INDEX ? CPU_PASS_COUNT : CPU_PASS_COPY,
                              term, to.extent);
    add_input(work, pass, from);
    note_value(work, pass, pass->out = to);
    work->program->cost += to.extent == CPU_EACH_ELEMENT;
}

/* An input of a term with an element for each, which is spread into a buffer if it has fewer. */
static cpu_value spread(builder *work, const plan_term *term, cpu_value value) {
    if (value.extent >= CPU_EACH_ELEMENT) return value;
    const cpu_value buffer = take_buffer(work, value.dtype, CPU_EACH_ELEMENT);
    add_copy(work, term, buffer, value);
    return buffer;
}

static bool is_computed(const plan_term *term) {
    return term->kind == PLAN_TERM_APPLY || term->kind == PLAN_TERM_CAST;
}

/* Finds each term's extent, uses and target. */
static void survey(builder *work) {
    const plan_formula *plan = work->plan;
    term_state *states = work->states;
    for (int i = 0; i < plan->term_count; i++) {
        const plan_term *term = &plan->terms[i];
        const bool is_constant = term->kind == PLAN_TERM_SHARED || term->kind == PLAN_TERM_OWN;
        cpu_extent extent = is_constant || is_computed(term) ? CPU_ONE
                            : term->per_row                  ? CPU_EACH_ROW
                                                             : CPU_EACH_ELEMENT;
        for (int k = 0; k < term->input_count; k++) {
            term_state *input = &states[term->inputs[k]];
            input->use_count += input->last_use != i;
            input->last_use = i;
            if (is_computed(term) && input->value.extent > extent) extent = input->value.extent;
        }
        states[i] = (term_state){{0, term->dtype, (uint8_t)extent}, i, .run = -1, .target = -1};
        term_state *stored = term->kind == PLAN_TERM_STORE ? &states[term->inputs[0]] : NULL;
        if (stored && stored->target < 0 && is_computed(&plan->terms[term->inputs[0]]) &&
            stored->value.extent == CPU_EACH_ELEMENT && is_direct(work, term))
            stored->target = i;
    }
}

/* Whether an operand is written while its loaded value is still to be used. */
static bool is_overwritten(const builder *work, int load) {
    const plan_term *terms = work->plan->terms;
    for (int i = load; i < work->plan->term_count; i++) {
        if (terms[i].kind != PLAN_TERM_STORE || terms[i].slot != terms[load].slot) continue;
        return (work->states[terms[i].inputs[0]].target == i ? terms[i].inputs[0] : i) <
               work->states[load].last_use;
    }
    return false;
}

static void place_leaf(builder *work, int index) {
    const plan_term *term = &work->plan->terms[index];
    cpu_value *value = &work->states[index].value;
    if (term->kind == PLAN_TERM_SHARED) {
        value->place = (uint16_t)(work->plan->operand_count + term->slot);
    } else if (term->kind == PLAN_TERM_OWN) {
        value->place = term->slot;
        work->program->directs[work->program->direct_count++] = *value;
    } else if (term->kind == PLAN_TERM_LOAD && is_direct(work, term) &&
               !is_overwritten(work, index)) {
        *value = use_in_place(work, term);
    } else {
        const cpu_value operand = {term->slot, term->dtype, value->extent};
        add_copy(work, term, *value = take_buffer(work, term->dtype, value->extent), operand);
    }
}

static void add_operation(builder *work, int index, const cpu_value *inputs) {
    const plan_term *term = &work->plan->terms[index];
    cpu_value *value = &work->states[index].value;
    const bool folds = term->kind == PLAN_TERM_FOLD;
    cpu_pass *pass = add_pass(work, folds ? CPU_PASS_FOLD : CPU_PASS_LOOP, term,
                              folds ? CPU_EACH_ELEMENT : value->extent);
    for (int k = 0; k < term->input_count; k++) add_input(work, pass, inputs[k]);
    note_value(work, pass, pass->out = *value = place_result(work, index, value->extent));
    work->program->cost += pass->extent != CPU_EACH_ELEMENT ? 0 : folds ? 1 : 6;
    if (folds) {
        pass->fold = &CPU_ISA_PICK(cpu_reduce_table)->of[term->computed]->folds[term->op];
        pass->fold_number = work->program->fold_count++;
        pass->summed = work->states[term->inputs[0]].summed;
    } else {
        pass->binary = cpu_maps.binary[term->op][term->computed];
        pass->variadic = cpu_maps.variadic[term->op][term->computed];
    }
}

static void add_term(builder *work, int index) {
    const plan_term *term = &work->plan->terms[index];
    term_state *states = work->states;
    cpu_value inputs[SCALAR_MAX_INPUTS] = {0};
    for (int k = 0; k < term->input_count; k++) {
        const bool folded = term->kind == PLAN_TERM_FOLD && (k == 0 || term->op == PLAN_DOT);
        inputs[k] = states[term->inputs[k]].value;
        if (folded || (term->kind == PLAN_TERM_APPLY && inputs[k].extent == CPU_EACH_ROW &&
                       needs_spreading(work, index, k)))
            inputs[k] = spread(work, term, inputs[k]);
    }
    if (term->kind == PLAN_TERM_STORE) {
        if (states[term->inputs[0]].target != index)
            add_copy(work, term, (cpu_value){term->slot, term->dtype, states[index].value.extent},
                     inputs[0]);
    } else if (term->kind == PLAN_TERM_CAST) {
        add_copy(work, term,
                 states[index].value = place_result(work, index, states[index].value.extent),
                 inputs[0]);
    } else {
        (states[index].run >= 0 ? cpu_add_to_chain : add_operation)(work, index, inputs);
    }
    for (int k = 0; k < term->input_count; k++) {
        const term_state *input = &states[term->inputs[k]];
        if (inputs[k].place != input->value.place) give_buffer(work, inputs[k]);
        if (input->last_use == index) give_buffer(work, input->value);
    }
}

tn_status cpu_find_passes(cpu_program *program, const plan_formula *plan) {
    /* A term takes at most a pass and a buffer, and as many again for each input. */
    size_t most = 1;
    int64_t rows = 0;
    for (int i = 0; i < plan->term_count; i++) most += 1 + plan->terms[i].input_count;
    for (int64_t i = 0; i < plan->count; i++) {
        int64_t count = 1;
        for (int axis = 0; axis < plan->ndim - 1; axis++)
            count *= plan->shapes[i * plan->ndim + axis];
        rows += count;
    }
    const int64_t row_length = plan->size / core_max(rows, 1);
    builder work = {program, plan, calloc(most, sizeof(term_state) + sizeof(bool)),
                    .row_length = row_length,
                    .short_rows = plan->ndim > 1 && row_length < SHORT_ROW};
    program->passes =
        malloc(most * (sizeof(cpu_pass) + 4 * sizeof(cpu_value) + 6 * sizeof(cpu_chain_link)));
    if (!work.states || !program->passes) {
        free(work.states);
        return core_fail(TN_ERROR_MEMORY, "out of host memory for a formula");
    }
    work.busy = (bool *)(work.states + most);
    program->buffers = (cpu_value *)(program->passes + most);
    program->directs = program->buffers + most;
    program->uses = program->directs + most;
    program->links = (cpu_chain_link *)(program->uses + 2 * most);
    program->place_count = plan->operand_count + plan->value_count;
    survey(&work);
    cpu_find_chains(&work);
    for (int i = 0; i < plan->term_count; i++) {
        if (plan->terms[i].input_count == 0) place_leaf(&work, i);
    }
    for (int i = 0; i < plan->term_count; i++) {
        if (plan->terms[i].input_count > 0) add_term(&work, i);
    }
    free(work.states);
    return TN_OK;
}
