/* Writes a group as terms. A value that a step takes from its own group never passes through
 * memory, but it is still cast to the dtype that it would have had there. A write is stored only if
 * something outside the group may read it, and a step that no store depends on is left out. */
#include "compile/fuse/fuser.h"

#include <string.h>

void compile_find_stores(compile_fuser *fuser) {
    const compile_trace *trace = fuser->trace;
    const compile_access *accesses = trace->accesses.items;
    const size_t count = (size_t)trace->accesses.count;
    fuser->forwarded = compile_allocate(fuser->memory, count, sizeof *fuser->forwarded);
    fuser->stored = compile_allocate(fuser->memory, count, sizeof *fuser->stored);
    for (size_t i = 0; i < count; i++) {
        fuser->forwarded[i] = -1;
        fuser->stored[i] =
            accesses[i].source >= 0 && compile_outlasts(&trace->sources.items[accesses[i].source]);
    }
    /* What is written over inside its group has no reader outside: that would have come between. */
    for (int32_t i = 0; i < fuser->edges.count; i++) {
        const compile_edge *edge = &fuser->edges.items[i];
        if (!accesses[edge->from].writes) continue;
        const bool inside = compile_group_of(fuser, accesses[edge->from].step) ==
                            compile_group_of(fuser, accesses[edge->to].step);
        if (inside && accesses[edge->to].writes) fuser->stored[edge->from] = false;
        if (inside && !accesses[edge->to].writes) fuser->forwarded[edge->to] = edge->from;
        if (!inside && !(accesses[edge->to].writes && edge->same)) fuser->stored[edge->from] = true;
    }
}

typedef struct {
    compile_fuser *fuser;
    compile_member member;
    int64_t size;
    int32_t steps[PLAN_FORMULA_STEPS];
    int32_t values[PLAN_FORMULA_STEPS]; /* the term that each step writes; -1 if it is left out */
    int step_count;
    plan_term terms[PLAN_FORMULA_TERMS];
    compile_words tail; /* what else must be equal in the members of one list */
} writer;

static int position_of(const writer *work, int32_t access) {
    int position = 0;
    // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): the step is among them
    while (work->steps[position] != compile_step_of(work->fuser, access)) position++;
    return position;
}

static uint16_t add_term(writer *work, plan_term term) {
    work->terms[work->member.term_count] = term;
    return (uint16_t)work->member.term_count++;
}

/* A load or cast that has been written before is used again. */
static uint16_t add_shared_term(writer *work, plan_term term) {
    for (int i = work->member.term_count - 1; i >= 0; i--) {
        if (work->terms[i].kind == term.kind && memcmp(&work->terms[i], &term, sizeof term) == 0)
            return (uint16_t)i;
    }
    return add_term(work, term);
}

static uint16_t cast(writer *work, uint16_t value, tn_dtype dtype) {
    if (work->terms[value].dtype == dtype) return value;
    return add_shared_term(
        work, (plan_term){PLAN_TERM_CAST, (uint8_t)dtype, .input_count = 1, .inputs = {value}});
}

static uint16_t add_operand(writer *work, compile_operand operand) {
    compile_push(work->fuser->memory, work->fuser->operands, operand);
    return (uint16_t)work->member.operand_count++;
}

static uint16_t memory_operand(writer *work, const compile_step *step, int32_t index) {
    compile_trace *trace = work->fuser->trace;
    const compile_access *access = &trace->accesses.items[index];
    const int32_t pattern =
        compile_pattern_repeated(trace, access->pattern, work->size / step->size);
    for (int32_t i = 0; i < work->member.operand_count; i++) {
        const compile_operand *operand =
            &work->fuser->operands.items[work->member.first_operand + i];
        if (operand->role != COMPILE_MEMORY || operand->pattern != pattern) continue;
        const compile_access *other = &trace->accesses.items[operand->index];
        if (other->source == access->source && other->offset == access->offset &&
            other->dtype == access->dtype)
            return (uint16_t)i;
    }
    if (!compile_outlasts(&trace->sources.items[access->source]))
        work->member.temporary_bytes +=
            core_min(access->high - access->low, step->size * core_item_size(access->dtype));
    return add_operand(work, (compile_operand){COMPILE_MEMORY, index, pattern});
}

static uint16_t constant(writer *work, int32_t scalar, tn_dtype dtype) {
    compile_fuser *fuser = work->fuser;
    /* A member's own constant has 8 bytes, so a list must agree on a larger one. */
    if (dtype == TN_COMPLEX128) {
        const compile_scalar *given = &fuser->trace->scalars.items[scalar];
        compile_append(fuser->memory, &work->tail, &given->value, sizeof given->value);
        compile_append(fuser->memory, &work->tail, &given->base, sizeof given->base);
    }
    const uint16_t slot = add_operand(work, (compile_operand){COMPILE_CONSTANT, scalar, -1});
    return add_term(work, (plan_term){PLAN_TERM_OWN, (uint8_t)dtype, .slot = slot});
}

static uint16_t take_input(writer *work, const compile_step *step, const compile_input *input,
                           tn_dtype dtype) {
    compile_fuser *fuser = work->fuser;
    if (input->source == PLAN_CONSTANT) return constant(work, input->index, dtype);
    uint16_t value;
    if (input->source == PLAN_INDEX) {
        const int32_t pattern =
            compile_pattern_repeated(fuser->trace, input->pattern, work->size / step->size);
        const uint16_t slot =
            add_operand(work, (compile_operand){COMPILE_INDEX, input->index, pattern});
        value = add_term(work, (plan_term){PLAN_TERM_INDEX, TN_INT64, .slot = slot});
    } else if (fuser->forwarded[input->index] >= 0) {
        value = (uint16_t)work->values[position_of(work, fuser->forwarded[input->index])];
    } else {
        const uint16_t slot = memory_operand(work, step, input->index);
        value = add_shared_term(work, (plan_term){PLAN_TERM_LOAD,
                                                  fuser->trace->accesses.items[input->index].dtype,
                                                  .slot = slot});
    }
    return cast(work, value, dtype);
}

static uint16_t write_map(writer *work, const compile_step *step) {
    plan_term term = {PLAN_TERM_APPLY, (uint8_t)scalar_result_dtype(step->op, step->dtype),
                      step->op, step->dtype, .input_count = step->input_count};
    for (int i = 0; i < step->input_count; i++)
        term.inputs[i] =
            take_input(work, step, &step->inputs[i], scalar_input_dtype(step->op, step->dtype, i));
    return step->op == SCALAR_OP_COPY ? term.inputs[0] : add_term(work, term);
}

static uint16_t write_fold(writer *work, const compile_step *step) {
    compile_trace *trace = work->fuser->trace;
    const bool counts =
        step->op == PLAN_COUNT || step->op == PLAN_ARGMAX || step->op == PLAN_ARGMIN;
    plan_term term = {PLAN_TERM_FOLD,
                      counts ? TN_INT64 : step->dtype,
                      step->op,
                      step->dtype,
                      .root = step->root,
                      .in_order = step->in_order,
                      .input_count = step->input_count};
    for (int i = 0; i < step->input_count; i++)
        term.inputs[i] = take_input(work, step, &step->inputs[i], step->dtype);
    term.slot = add_operand(
        work, (compile_operand){COMPILE_DIVISOR, (int32_t)(step - trace->steps.items), -1});
    const uint16_t value = add_term(work, term);
    if (!step->plus_zero) return value;
    compile_push(&trace->memory, trace->scalars, (compile_scalar){.base = -1});
    const uint16_t zero = constant(work, trace->scalars.count - 1, step->dtype);
    return add_term(work, (plan_term){PLAN_TERM_APPLY, step->dtype, SCALAR_OP_ADD, step->dtype,
                                      .input_count = 2, .inputs = {zero, value}});
}

static uint16_t write_step(writer *work, const compile_step *step) {
    const bool folds = step->kind == PLAN_KIND_REDUCE;
    const int32_t out = step->first_access + step->access_count - 1;
    const uint8_t dtype = work->fuser->trace->accesses.items[out].dtype;
    const uint16_t value =
        cast(work, folds ? write_fold(work, step) : write_map(work, step), dtype);
    if (!work->fuser->stored[out]) return value;
    const uint16_t slot = memory_operand(work, step, out);
    add_term(work, (plan_term){PLAN_TERM_STORE, dtype, .per_row = folds || step->size < work->size,
                               .slot = slot, .input_count = 1, .inputs = {value}});
    return value;
}

static void find_live_steps(writer *work) {
    const compile_fuser *fuser = work->fuser;
    for (int i = 0; i < work->step_count; i++) work->values[i] = -1;
    for (int i = work->step_count - 1; i >= 0; i--) {
        const compile_step *step = &fuser->trace->steps.items[work->steps[i]];
        const int32_t out = step->first_access + step->access_count - 1;
        if (work->values[i] < 0 && !fuser->stored[out]) continue;
        work->values[i] = 0;
        work->member.live_steps++;
        work->member.live_step = work->steps[i];
        for (int32_t read = step->first_access; read < out; read++) {
            if (fuser->forwarded[read] >= 0)
                work->values[position_of(work, fuser->forwarded[read])] = 0;
        }
    }
}

void compile_add_member(compile_fuser *fuser, int32_t group) {
    writer work;
    work.fuser = fuser;
    work.member =
        (compile_member){.group = group, .first_operand = fuser->operands.count, .next = -1};
    work.size = fuser->groups[group].outline.size;
    work.step_count = 0;
    work.tail = fuser->spare_words;
    work.tail.count = 0;
    for (int32_t step = fuser->groups[group].first; step >= 0; step = fuser->groups[step].next)
        work.steps[work.step_count++] = step;
    find_live_steps(&work);
    for (int i = 0; i < work.step_count; i++) {
        if (work.values[i] >= 0)
            work.values[i] = write_step(&work, &fuser->trace->steps.items[work.steps[i]]);
    }
    work.member.constants = compile_intern(fuser->memory, &fuser->term_lists, work.tail.items,
                                           (size_t)work.tail.count * sizeof(uint64_t));
    work.member.terms = compile_intern(fuser->memory, &fuser->term_lists, work.terms,
                                       (size_t)work.member.term_count * sizeof(plan_term));
    fuser->spare_words = work.tail;
    fuser->groups[group].member = fuser->members.count;
    compile_push(fuser->memory, fuser->members, work.member);
}
