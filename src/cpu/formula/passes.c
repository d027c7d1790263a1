/* From a formula's terms to passes, and to the buffers between them. An operand that is contiguous
 * along its rows is read where it lies, and a value is written straight to the operand that stores
 * it. Any other operand is gathered at the start, or scattered from a buffer. */
#include "cpu/formula/program.h"

#include "core/error.h"

#include <stdlib.h>

/* Shorter rows are gathered, so that a loop runs once for many. */
enum { SHORT_ROW = 32 };

typedef struct {
    cpu_value value;
    int last_use, use_count;
    int run;    /* the first term of its chain, or -1 */
    int target; /* the store that it is written straight to, or -1 */
    bool leaves_run;
} term_state;

typedef struct {
    cpu_program *program;
    const plan_formula *plan;
    term_state *states;
    bool short_rows;
    int use_count, link_count;
    bool *busy; /* for each buffer */
    int held;   /* the term whose value is in the accumulator */
} builder;

static bool is_operand(const builder *work, cpu_value value) {
    return value.place < work->plan->operand_count;
}

/* Whether an operand is contiguous along the rows, and with `dense` from one row to the next. */
static bool is_contiguous(const plan_formula *plan, int operand, bool dense) {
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

static bool is_direct(const builder *work, const plan_term *term) {
    return !term->per_row && is_contiguous(work->plan, term->slot, work->short_rows);
}

static cpu_value take_buffer(builder *work, tn_dtype dtype, cpu_extent extent) {
    cpu_program *program = work->program;
    int i = 0;
    while (i < program->buffer_count &&
           (work->busy[i] || program->buffers[i].extent != extent ||
            core_item_size(program->buffers[i].dtype) != core_item_size(dtype)))
        i++;
    if (i == program->buffer_count)
        program->buffers[program->buffer_count++].place = (uint16_t)program->place_count++;
    work->busy[i] = true;
    return program->buffers[i] =
               (cpu_value){program->buffers[i].place, (uint8_t)dtype, (uint8_t)extent};
}

static void give_buffer(builder *work, cpu_value value) {
    const int first = work->plan->operand_count + work->plan->value_count;
    if (value.place >= first) work->busy[value.place - first] = false;
}

static cpu_pass *add_pass(builder *work, cpu_pass_kind kind, const plan_term *term,
                          cpu_extent extent) {
    cpu_pass *pass = &work->program->passes[work->program->pass_count++];
    *pass = (cpu_pass){kind, extent, .term = term, .inputs = work->program->uses + work->use_count};
    pass->in_parts =
        extent == CPU_EACH_ELEMENT || !(term->after_fold || term->kind == PLAN_TERM_STORE);
    pass->at_end = extent != CPU_EACH_ELEMENT || kind == CPU_PASS_FOLD;
    return pass;
}

static void note_value(const builder *work, cpu_pass *pass, cpu_value value) {
    if (pass->extent != CPU_EACH_ELEMENT || work->plan->ndim == 1 || value.extent == CPU_ONE)
        return;
    pass->by_rows |= value.extent == CPU_EACH_ROW ||
                     (is_operand(work, value) && !is_contiguous(work->plan, value.place, true));
}

static void add_input(builder *work, cpu_pass *pass, cpu_value value) {
    note_value(work, pass, value);
    pass->constants |=
        pass->kind == CPU_PASS_LOOP && value.extent < pass->extent ? 1U << pass->input_count : 0;
    pass->input_count++;
    work->program->uses[work->use_count++] = value;
}

static void add_copy(builder *work, const plan_term *term, cpu_value to, cpu_value from) {
    cpu_pass *pass = add_pass(work, term->kind == PLAN_TERM_INDEX ? CPU_PASS_COUNT : CPU_PASS_COPY,
                              term, to.extent);
    add_input(work, pass, from);
    note_value(work, pass, pass->out = to);
    work->program->cost += to.extent == CPU_EACH_ELEMENT;
}

static cpu_value use_in_place(builder *work, const plan_term *term) {
    const cpu_value value = {term->slot, term->dtype, CPU_EACH_ELEMENT};
    cpu_program *program = work->program;
    int i = 0;
    while (i < program->direct_count && program->directs[i].place != term->slot) i++;
    program->directs[i] = value;
    program->direct_count += i == program->direct_count;
    program->cost += 2;
    return value;
}

/* An input of a term with an element for each, which is spread into a buffer if it has fewer. */
static cpu_value spread(builder *work, const plan_term *term, cpu_value value) {
    if (value.extent == CPU_EACH_ELEMENT) return value;
    const cpu_value buffer = take_buffer(work, value.dtype, CPU_EACH_ELEMENT);
    add_copy(work, term, buffer, value);
    return buffer;
}

static cpu_chain_code chain_code(const plan_term *term) {
    if (term->kind != PLAN_TERM_APPLY ||
        (term->computed != TN_FLOAT32 && term->computed != TN_FLOAT64))
        return CPU_CHAIN_END;
#define CODE_FOR(id)                                                                               \
    case SCALAR_OP_##id: return CPU_CHAIN_##id
    switch (term->op) {
        CODE_FOR(ADD);
        CODE_FOR(SUBTRACT);
        CODE_FOR(MULTIPLY);
        CODE_FOR(DIVIDE);
        CODE_FOR(MAXIMUM);
        CODE_FOR(MINIMUM);
        CODE_FOR(SQUARE);
        CODE_FOR(SQRT);
        CODE_FOR(NEGATIVE);
        CODE_FOR(ABS);
    default: return CPU_CHAIN_END;
    }
}

/* The code by which a term takes a value from the accumulator alone, or CPU_CHAIN_END. */
static cpu_chain_code code_taking(const plan_term *term, int held) {
    const cpu_chain_code code = chain_code(term);
    const bool first = term->inputs[0] == held,
               second = term->input_count > 1 && term->inputs[1] == held;
    if (first && second) return code == CPU_CHAIN_MULTIPLY ? CPU_CHAIN_SQUARE : CPU_CHAIN_END;
    if (first || !second) return first ? code : CPU_CHAIN_END;
    if (code == CPU_CHAIN_ADD || code == CPU_CHAIN_MULTIPLY) return code;
    return code == CPU_CHAIN_SUBTRACT ? CPU_CHAIN_SUBTRACT_FROM
           : code == CPU_CHAIN_DIVIDE ? CPU_CHAIN_DIVIDE_INTO
                                      : CPU_CHAIN_END;
}

/* Whether an input needs a pass of its own to be spread over short rows. */
static bool needs_spreading(const builder *work, int term, int input) {
    return work->short_rows && work->states[term].value.extent == CPU_EACH_ELEMENT &&
           work->states[work->plan->terms[term].inputs[input]].value.extent == CPU_EACH_ROW;
}

static bool is_computed(const plan_term *term) {
    return term->kind == PLAN_TERM_APPLY || term->kind == PLAN_TERM_CAST;
}

/* Finds each term's extent, uses, target and chain. */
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
        states[i] = (term_state){{0, term->dtype, (uint8_t)extent}, i, 0, -1, -1, false};
        term_state *stored = term->kind == PLAN_TERM_STORE ? &states[term->inputs[0]] : NULL;
        if (stored && stored->target < 0 && is_computed(&plan->terms[term->inputs[0]]) &&
            stored->value.extent == CPU_EACH_ELEMENT && is_direct(work, term))
            stored->target = i;
    }
    for (int i = 0, run = -1; i < plan->term_count; i++) {
        const plan_term *term = &plan->terms[i];
        if (term->input_count == 0 ||
            (term->kind == PLAN_TERM_STORE && states[term->inputs[0]].target == i))
            continue;
        const bool continues = run >= 0 && plan->terms[run].dtype == term->dtype &&
                               plan->terms[run].after_fold == term->after_fold &&
                               states[run].value.extent == states[i].value.extent &&
                               !needs_spreading(work, i, 0) &&
                               !needs_spreading(work, i, term->input_count - 1);
        states[i].run = run = !chain_code(term) ? -1 : continues ? run : i;
        for (int k = 0; k < term->input_count; k++)
            states[term->inputs[k]].leaves_run |= run < 0 || states[term->inputs[k]].run != run;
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

static cpu_value place_result(builder *work, int index, cpu_extent extent) {
    const term_state *state = &work->states[index];
    return state->target >= 0 ? use_in_place(work, &work->plan->terms[state->target])
                              : take_buffer(work, state->value.dtype, extent);
}

static void add_link(builder *work, cpu_chain_code code, const cpu_value *operand) {
    cpu_pass *pass = &work->program->passes[work->program->pass_count - 1];
    cpu_chain_link link = {(uint8_t)code, 0, 0};
    if (operand) {
        link.code += operand->extent < pass->extent;
        link.moves = operand->extent == pass->extent ? -1 : 0;
        link.place = operand->place;
        bool listed = operand->extent == CPU_ONE || operand->extent == CPU_SPILL;
        for (int i = 0; i < pass->input_count; i++)
            listed |= pass->inputs[i].place == operand->place;
        if (!listed) add_input(work, pass, *operand);
    }
    work->program->links[work->link_count++] = link;
    work->program->links[work->link_count] = (cpu_chain_link){CPU_CHAIN_END, 0, 0};
}

static void add_to_chain(builder *work, int index, const cpu_value *inputs) {
    const plan_term *term = &work->plan->terms[index];
    term_state *state = &work->states[index];
    if (state->run == index) {
        cpu_pass *pass = add_pass(work, CPU_PASS_CHAIN, term, state->value.extent);
        pass->links = work->program->links + ++work->link_count;
        pass->chain = term->dtype == TN_FLOAT32 ? CPU_ISA_PICK(cpu_chain_table)->f32
                                                : CPU_ISA_PICK(cpu_chain_table)->f64;
        work->held = -1;
    }
    cpu_chain_code code = code_taking(term, work->held);
    if (!code) {
        if (work->held != term->inputs[0]) add_link(work, CPU_CHAIN_LOAD, &inputs[0]);
        work->held = term->inputs[0];
        code = code_taking(term, work->held) ? code_taking(term, work->held) : chain_code(term);
    }
    add_link(work, code, code >= CPU_CHAIN_SQUARE ? NULL : &inputs[term->inputs[0] == work->held]);
    work->held = index;
    work->program->cost += state->value.extent != CPU_EACH_ELEMENT                      ? 0
                           : term->op == SCALAR_OP_DIVIDE || term->op == SCALAR_OP_SQRT ? 4
                                                                                        : 1;

    int next = index + 1;
    while (next < work->plan->term_count && work->states[next].run != state->run) next++;
    state->value.place = 0;
    if (state->use_count == 1 && state->last_use == next && next < work->plan->term_count &&
        code_taking(&work->plan->terms[next], index))
        return;
    state->value = place_result(work, index, state->leaves_run ? state->value.extent : CPU_SPILL);
    add_link(work, CPU_CHAIN_STORE, &state->value);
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
        (states[index].run >= 0 ? add_to_chain : add_operation)(work, index, inputs);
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
    builder work = {program,
                    plan,
                    calloc(most, sizeof(term_state) + sizeof(bool)),
                    plan->ndim > 1 && plan->size / rows < SHORT_ROW,
                    0,
                    0,
                    NULL,
                    -1};
    program->passes =
        malloc(most * (sizeof(cpu_pass) + 4 * sizeof(cpu_value) + 2 * sizeof(cpu_chain_link)));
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
    for (int i = 0; i < plan->term_count; i++) {
        if (plan->terms[i].input_count == 0) place_leaf(&work, i);
    }
    for (int i = 0; i < plan->term_count; i++) {
        if (plan->terms[i].input_count > 0) add_term(&work, i);
    }
    free(work.states);
    return TN_OK;
}
