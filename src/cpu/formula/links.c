/* Which of a formula's terms form chains (chain.h), and their links. */
#include "cpu/formula/builder.h"

#include "cpu/reduce/kernels.h"

#include <string.h>

/* From this many elements on, a row and its buffer crowd the first-level cache. */
enum { LONG_ROW = 1024 };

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

static bool is_only_for(const term_state *state, int user) {
    return state->use_count == 1 && state->last_use == user;
}

/* The code by which the term after a product takes it together with the term before. */
static cpu_chain_code code_adding(const builder *work, int before, int product) {
    const plan_term *terms = work->plan->terms, *term = &terms[product];
    const term_state *states = work->states, *state = &states[product];
    if (!state->next || !is_only_for(state, state->next) || term->op != SCALAR_OP_MULTIPLY ||
        term->inputs[0] == before || term->inputs[1] == before)
        return CPU_CHAIN_END;
    const cpu_chain_code code = code_taking(&terms[state->next], before);
    return code == CPU_CHAIN_ADD        ? CPU_CHAIN_ADD_PRODUCT
           : code == CPU_CHAIN_SUBTRACT ? CPU_CHAIN_SUBTRACT_PRODUCT
                                        : CPU_CHAIN_END;
}

static bool is_summed(const builder *work, int index) {
    const term_state *state = &work->states[index];
    const plan_term *user = &work->plan->terms[state->last_use];
    return !state->next && state->use_count == 1 && user->kind == PLAN_TERM_FOLD &&
           user->op == PLAN_SUM && !user->in_order && state->value.extent == CPU_EACH_ELEMENT &&
           work->row_length >= LONG_ROW;
}

/* The bytes of all the members' operands that are contiguous. */
static int64_t bytes_touched(const builder *work) {
    int64_t bytes = 0;
    for (const plan_term *term = work->plan->terms, *end = term + work->plan->term_count;
         term < end; term++) {
        if ((term->kind == PLAN_TERM_LOAD || term->kind == PLAN_TERM_STORE) && !term->per_row &&
            is_contiguous(work->plan, term->slot, true))
            bytes += core_item_size(term->dtype);
    }
    return __builtin_mul_overflow(bytes, work->plan->size, &bytes) ? INT64_MAX : bytes;
}

void cpu_find_chains(builder *work) {
    const plan_formula *plan = work->plan;
    term_state *states = work->states;
    for (int i = 0, run = -1, before = -1; i < plan->term_count; i++) {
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
        if (run >= 0 && run != i) states[before].next = i;
        work->chains += run == i && states[i].value.extent == CPU_EACH_ELEMENT;
        before = i;
        for (int k = 0; k < term->input_count; k++)
            states[term->inputs[k]].leaves_run |= run < 0 || states[term->inputs[k]].run != run;
    }
    for (int i = 0; i < plan->term_count; i++) {
        if (states[i].run < 0) continue;
        if (states[i].next && !states[i].is_addend)
            states[states[i].next].is_addend = code_adding(work, i, states[i].next);
        states[i].summed = is_summed(work, i);
    }
    work->program->exceeds_cache = bytes_touched(work) > cpu_machine.l3_bytes / 4;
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

/* At least one of the factors has elements, as the product has. */
static void add_product(builder *work, cpu_chain_code code, const cpu_value *factors,
                        cpu_extent extent) {
    const bool swapped = factors[0].extent < extent;
    add_link(work, code, &factors[!swapped]);
    add_link(work, CPU_CHAIN_END, &factors[swapped]);
}

static bool is_loaded(const plan_formula *plan, int slot) {
    for (int i = 0; i < plan->term_count; i++) {
        if (plan->terms[i].kind == PLAN_TERM_LOAD && plan->terms[i].slot == slot) return true;
    }
    return false;
}

/* Whether a term is an array's next values and nothing else, of more than the caches hold. */
static bool is_streamed(const builder *work, int index) {
    const term_state *state = &work->states[index];
    return state->target >= 0 && state->use_count == 1 && work->program->exceeds_cache &&
           work->plan->size * core_item_size(state->value.dtype) >= cpu_machine.l3_bytes / 4 &&
           !is_loaded(work->plan, work->plan->terms[state->target].slot);
}

/* Whether a term stands for a dense operand that passes through the caches, and is its first. */
static bool is_fetched(const builder *work, int index) {
    const plan_term *term = &work->plan->terms[index];
    if (term->kind == PLAN_TERM_LOAD)
        return is_operand(work, work->states[index].value) &&
               is_contiguous(work->plan, term->slot, true);
    if (term->kind != PLAN_TERM_STORE) return false;
    const int stored = term->inputs[0];
    return work->states[stored].target == index && !is_loaded(work->plan, term->slot) &&
           is_contiguous(work->plan, term->slot, true) &&
           !(work->states[stored].run >= 0 && is_streamed(work, stored));
}

/* Memory stands idle while passes work in the cache, unless it is asked for what comes next. The
 * chains share the operands out. */
static void fetch_ahead(builder *work, tn_dtype dtype) {
    const plan_formula *plan = work->plan;
    int left = 0;
    for (int i = work->fetched; i < plan->term_count; i++) left += is_fetched(work, i);
    for (int share = (int)core_divide_up(left, work->chains--); share > 0; work->fetched++) {
        const plan_term *term = &plan->terms[work->fetched];
        if (!is_fetched(work, work->fetched)) continue;
        share--;
        if (core_item_size(term->dtype) == core_item_size(dtype))
            add_link(work, CPU_CHAIN_FETCH,
                     &(cpu_value){term->slot, term->dtype, CPU_EACH_ELEMENT});
    }
}

static void start_chain(builder *work, const plan_term *term, cpu_extent extent) {
    cpu_pass *pass = add_pass(work, CPU_PASS_CHAIN, term, extent);
    pass->links = work->program->links + ++work->link_count;
    pass->chain = term->dtype == TN_FLOAT32 ? CPU_ISA_PICK(cpu_chain_table)->f32
                                            : CPU_ISA_PICK(cpu_chain_table)->f64;
    pass->item_size = (int)core_item_size(term->dtype);
    work->held = -1;
    if (extent == CPU_EACH_ELEMENT && work->program->exceeds_cache) fetch_ahead(work, term->dtype);
}

static void add_operation(builder *work, int index, const cpu_value *inputs) {
    const plan_term *term = &work->plan->terms[index];
    const term_state *state = &work->states[index];
    cpu_chain_code code = code_taking(term, work->held);
    if (state->is_addend) {
        add_product(work, code_adding(work, work->held, index), inputs, state->value.extent);
    } else if (!code && term->op == SCALAR_OP_MULTIPLY && term->inputs[0] != term->inputs[1]) {
        add_product(work, CPU_CHAIN_PRODUCT, inputs, state->value.extent);
    } else {
        if (!code) {
            if (work->held != term->inputs[0]) add_link(work, CPU_CHAIN_LOAD, &inputs[0]);
            work->held = term->inputs[0];
            code = code_taking(term, work->held) ? code_taking(term, work->held) : chain_code(term);
        }
        add_link(work, code,
                 code >= CPU_CHAIN_SQUARE ? NULL : &inputs[term->inputs[0] == work->held]);
    }
}

/* The links are followed by a copy that stores what is left of a row. The spill is a new one, since
 * it lasts from turn to turn. */
static void end_in_sum(builder *work, term_state *state) {
    cpu_program *program = work->program;
    cpu_pass *pass = &program->passes[program->pass_count - 1];
    pass->out = state->value = new_buffer(work, state->value.dtype, CPU_SPILL);
    pass->summed = program->sums_in_chains = true;
    add_link(work, CPU_CHAIN_SUM, &state->value);
    const int count = (int)(program->links + ++work->link_count - pass->links);
    cpu_chain_link *copy =
        memcpy(program->links + work->link_count, pass->links, (size_t)count * sizeof *copy);
    copy[count - 2] = (cpu_chain_link){CPU_CHAIN_STORE, -1, state->value.place};
    pass->last_links = copy;
    work->link_count += count - 1;
}

void cpu_add_to_chain(builder *work, int index, const cpu_value *inputs) {
    const plan_term *terms = work->plan->terms, *term = &terms[index];
    term_state *states = work->states, *state = &states[index];
    if (state->run == index) start_chain(work, term, state->value.extent);
    if (work->held < 0 || !states[work->held].is_addend) add_operation(work, index, inputs);
    work->held = index;
    work->program->cost += state->value.extent != CPU_EACH_ELEMENT                      ? 0
                           : term->op == SCALAR_OP_DIVIDE || term->op == SCALAR_OP_SQRT ? 4
                                                                                        : 1;

    const int next = states[state->next].is_addend ? states[state->next].next : state->next;
    state->value.place = 0;
    if (next && is_only_for(state, next) && code_taking(&terms[next], index)) return;
    if (state->summed) {
        end_in_sum(work, state);
        return;
    }
    const bool streams = is_streamed(work, index);
    work->program->streams |= streams;
    state->value = place_result(work, index, state->leaves_run ? state->value.extent : CPU_SPILL);
    add_link(work,
             streams                            ? CPU_CHAIN_STREAM
             : state->value.extent == CPU_SPILL ? CPU_CHAIN_SPILL
                                                : CPU_CHAIN_STORE,
             &state->value);
}
