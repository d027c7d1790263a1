/* Writes a batch as a plan_formula. Only here are all members seen together, so here it is settled
 * which constants they share and which values stand still along a row. */
#include "compile/fuse/fuser.h"

#include <string.h>

typedef struct {
    compile_fuser *fuser;
    const compile_batch *batch;
    plan_formula plan;
    plan_term *terms;
    /* For each of a member's operands: its slot among the plan's operands, or -1 less its slot
     * among the values. */
    int32_t *slots;
} draft;

#define FOR_EACH_MEMBER(member, work)                                                              \
    for (const compile_member *member = &(work)->fuser->members.items[(work)->batch->first];       \
         member; member = member->next < 0 ? NULL : &(work)->fuser->members.items[member->next])

static const compile_operand *operands_of(const draft *work, const compile_member *member) {
    return work->fuser->operands.items + member->first_operand;
}

static bool is_shared(const draft *work, int operand) {
    const compile_scalar *scalars = work->fuser->trace->scalars.items, *first = NULL;
    FOR_EACH_MEMBER(member, work) {
        if (operands_of(work, member)[operand].role != COMPILE_CONSTANT) return false;
        const compile_scalar *own = &scalars[operands_of(work, member)[operand].index];
        if (!first) first = own;
        if (own->base != first->base ||
            memcmp(own->value.bytes, first->value.bytes, sizeof own->value) != 0)
            return false;
    }
    return true;
}

static void set_slots(draft *work, int operand_count) {
    plan_formula *plan = &work->plan;
    work->slots = compile_allocate(work->fuser->memory, (size_t)operand_count, sizeof *work->slots);
    for (int i = 0; i < operand_count; i++)
        work->slots[i] = is_shared(work, i) ? -1 - plan->value_count++ : plan->operand_count++;
    for (plan_term *term = work->terms; term < work->terms + plan->term_count; term++) {
        if (term->kind == PLAN_TERM_CAST || term->kind == PLAN_TERM_APPLY) continue;
        const int32_t slot = work->slots[term->slot];
        if (slot < 0) term->kind = PLAN_TERM_SHARED;
        term->slot = (uint16_t)(slot < 0 ? -1 - slot : slot);
    }
}

static void set_layouts(draft *work, int64_t *shapes, int64_t *strides) {
    const int ndim = work->plan.ndim;
    FOR_EACH_MEMBER(member, work) {
        const compile_outline *outline = &work->fuser->groups[member->group].outline;
        for (int64_t i = 0, inner = 1; i < ndim; i++) {
            const int64_t cut = i < outline->cut_count ? outline->cuts[i] : outline->size;
            shapes[ndim - 1 - i] = cut / inner;
            inner = cut;
        }
        for (int i = 0; i < member->operand_count; i++) {
            const int32_t pattern = operands_of(work, member)[i].pattern;
            if (pattern >= 0)
                compile_pattern_strides(work->fuser->trace, pattern, ndim, shapes,
                                        strides + work->slots[i] * ndim);
        }
        shapes += ndim;
        strides += work->plan.operand_count * ndim;
    }
}

/* Whether an operand's last stride is 0 throughout. Along rows of one element a stride means
 * nothing, and is made to agree with the other members', or else with `otherwise`. */
static bool settle_last_stride(const plan_formula *plan, int64_t *strides, int operand,
                               bool otherwise) {
    const int64_t ndim = plan->ndim, pitch = plan->operand_count * ndim;
    int64_t *last = strides + operand * ndim + ndim - 1;
    bool known = false, still = true;
    for (int64_t i = 0; i < plan->count; i++) {
        if (plan->shapes[i * ndim + ndim - 1] == 1) continue;
        known = true;
        still &= last[i * pitch] == 0;
    }
    if (!known) still = otherwise;
    for (int64_t i = 0; i < plan->count; i++) {
        if (plan->shapes[i * ndim + ndim - 1] == 1) last[i * pitch] = !still;
    }
    return still;
}

static bool is_stored_per_row(const draft *work, int operand) {
    for (const plan_term *term = work->terms; term < work->terms + work->plan.term_count; term++) {
        if (term->kind == PLAN_TERM_STORE && term->slot == operand) return term->per_row;
    }
    return false;
}

static void mark_terms(draft *work, int64_t *strides) {
    plan_formula *plan = &work->plan;
    for (plan_term *term = work->terms; term < work->terms + plan->term_count; term++) {
        bool per_row = true;
        for (int i = 0; i < term->input_count; i++) {
            per_row &= work->terms[term->inputs[i]].per_row;
            term->after_fold |= work->terms[term->inputs[i]].after_fold;
        }
        if (term->kind == PLAN_TERM_LOAD || term->kind == PLAN_TERM_INDEX ||
            term->kind == PLAN_TERM_STORE)
            per_row =
                settle_last_stride(plan, strides, term->slot, is_stored_per_row(work, term->slot));
        plan->revisits_rows |= term->after_fold && (term->kind == PLAN_TERM_FOLD || !per_row);
        term->per_row = per_row || term->kind == PLAN_TERM_FOLD;
        term->after_fold |= term->kind == PLAN_TERM_FOLD;
    }
}

static void emit_words(const draft *work, int32_t words, int32_t values) {
    compile_fuser *fuser = work->fuser;
    bool first = true;
    FOR_EACH_MEMBER(member, work) {
        for (int i = 0; i < member->operand_count; i++) {
            const compile_operand *operand = &operands_of(work, member)[i];
            const int32_t slot = work->slots[i];
            if (slot < 0) {
                if (first) compile_emit_scalar(fuser, values + 2 * (-1 - slot), operand->index, 2);
            } else if (operand->role == COMPILE_MEMORY) {
                compile_emit_address(fuser, words + slot, operand->index);
            } else if (operand->role == COMPILE_DIVISOR) {
                memcpy(&fuser->image.items[words + slot],
                       &fuser->trace->steps.items[operand->index].divisor, sizeof(double));
            } else {
                compile_emit_scalar(fuser, words + slot, operand->index, 1);
            }
        }
        words += work->plan.operand_count;
        first = false;
    }
}

int32_t compile_emit_formula(compile_fuser *fuser, const compile_batch *batch) {
    compile_memory *kept = &fuser->recording->memory;
    const compile_member *first = &fuser->members.items[batch->first];
    size_t bytes;
    const plan_term *terms = compile_interned(&fuser->term_lists, first->terms, &bytes);
    draft work = {fuser,
                  batch,
                  {.term_count = first->term_count, .count = batch->count, .words_changed = true},
                  compile_duplicate(kept, terms, 1, bytes),
                  NULL};
    plan_formula *plan = &work.plan;
    FOR_EACH_MEMBER(member, &work) {
        const compile_outline *outline = &fuser->groups[member->group].outline;
        plan->ndim = (int)core_max(plan->ndim, outline->cut_count + 1);
        plan->size += outline->size;
    }
    set_slots(&work, first->operand_count);
    const size_t count = (size_t)batch->count, word_count = count * (size_t)plan->operand_count;
    int64_t *shapes =
                compile_allocate(kept, count + word_count, (size_t)plan->ndim * sizeof *shapes),
            *strides = shapes + count * (size_t)plan->ndim;
    plan->terms = work.terms;
    plan->shapes = shapes;
    plan->strides = strides;
    set_layouts(&work, shapes, strides);
    mark_terms(&work, strides);

    const int32_t start = compile_append(fuser->memory, &fuser->image, plan, sizeof *plan);
    const size_t more = word_count + 2 * (size_t)plan->value_count;
    const int32_t words = compile_extend(fuser->memory, fuser->image, more);
    memset(fuser->image.items + words, 0, more * sizeof(uint64_t));
    emit_words(&work, words, words + (int32_t)word_count);
    return start;
}
