#include "builder.h"

#include "core/array.h"

#include <string.h>

builder *new_builder(test_layout layout) {
    static builder b;
    b = (builder){.layout = layout};
    return &b;
}

static int add(builder *b, plan_term term, int x, int y) {
    const int inputs[SCALAR_MAX_INPUTS] = {x, y};
    bool per_row = true;
    for (int k = 0; k < term.input_count; k++) {
        term.inputs[k] = inputs[k];
        per_row &= b->terms[inputs[k]].per_row;
        term.after_fold |= b->terms[inputs[k]].after_fold;
    }
    term.per_row |= term.input_count > 0 && per_row;
    b->terms[b->term_count] = term;
    return b->term_count++;
}

static int slot_for(builder *b, reach axes) {
    b->reaches[b->operand_count] = axes;
    return b->operand_count++;
}

static int source(builder *b, plan_term_kind kind, tn_dtype dtype, int slot, bool per_row) {
    return add(b, (plan_term){.kind = kind, .dtype = dtype, .slot = slot, .per_row = per_row}, 0,
               0);
}

int load(builder *b, tn_dtype dtype, reach axes) {
    return source(b, PLAN_TERM_LOAD, dtype, slot_for(b, axes), axes == ALL_BUT_LAST);
}
int shared(builder *b, tn_dtype dtype) {
    return source(b, PLAN_TERM_SHARED, dtype, b->value_count++, true);
}
int own(builder *b, tn_dtype dtype) {
    return source(b, PLAN_TERM_OWN, dtype, slot_for(b, EVERY_AXIS), true);
}
int position(builder *b) {
    return source(b, PLAN_TERM_INDEX, TN_INT64, slot_for(b, EVERY_AXIS), false);
}

int cast(builder *b, tn_dtype dtype, int x) {
    return add(b, (plan_term){.kind = PLAN_TERM_CAST, .dtype = dtype, .input_count = 1}, x, 0);
}

int apply(builder *b, scalar_op op, int x, int y) {
    const tn_dtype dtype = b->terms[x].dtype;
    const plan_term term = {PLAN_TERM_APPLY, scalar_result_dtype(op, dtype), op, dtype,
                            .input_count = scalar_input_count(op)};
    return add(b, term, x, y);
}

int fold(builder *b, plan_reduction kind, int x, int y) {
    const tn_dtype dtype = b->terms[x].dtype;
    const plan_term term = {PLAN_TERM_FOLD,
                            kind == PLAN_COUNT ? TN_INT64 : dtype,
                            kind,
                            dtype,
                            .per_row = true,
                            .after_fold = true,
                            .root = kind == PLAN_DISTANCE,
                            .slot = slot_for(b, EVERY_AXIS),
                            .input_count = kind == PLAN_DOT || kind == PLAN_DISTANCE ? 2 : 1};
    return add(b, term, x, y);
}

int chain(builder *b, int x) {
    const int sum = fold(b, PLAN_SUM, x, 0);
    b->terms[sum].in_order = true;
    return sum;
}

static void store_to(builder *b, int slot, int x) {
    const plan_term term = {PLAN_TERM_STORE, b->terms[x].dtype, .slot = slot, .input_count = 1};
    add(b, term, x, 0);
}
void store(builder *b, int x) {
    store_to(b, slot_for(b, b->terms[x].per_row ? ALL_BUT_LAST : EVERY_AXIS), x);
}
void store_over(builder *b, int loaded, int x) { store_to(b, b->terms[loaded].slot, x); }

builder *three_passes(tn_dtype dtype, test_layout layout) {
    builder *b = new_builder(layout);
    const int x = load(b, dtype, EVERY_AXIS);
    const int below = apply(b, SCALAR_OP_SUBTRACT, x, fold(b, PLAN_MAX, x, 0));
    const int y = apply(b, SCALAR_OP_ADD, apply(b, SCALAR_OP_SQUARE, below, 0), x);
    store_over(b, x, apply(b, SCALAR_OP_MULTIPLY, y, fold(b, PLAN_SUM, y, 0)));
    return b;
}

/* ---- The plain way, in which every term is a dense array of the member's shape on the CPU */

typedef struct {
    int ndim;
    const int64_t *shape;
    int64_t size, length;
    tn_array **operands; /* by slot */
    uint64_t *words;
    int64_t *strides;
} member;

static tn_array *spread(const member *m, const tn_array *x) {
    return keep(tn_copy(keep(tn_broadcast_to(keep(tn_to_device(x, tn_cpu())), m->ndim, m->shape)),
                        TN_ROW_MAJOR));
}

static tn_array *constant(const member *m, const void *element, tn_dtype dtype) {
    const test_value value = test_load(element, dtype);
    return spread(m, test_array(&value, 0, NULL, dtype, TEST_ROW_MAJOR));
}

static plan_space line(int64_t size) { return (plan_space){size > 1, size, {size}}; }

static plan_view view(const tn_array *x, int64_t stride) {
    return (plan_view){x->data, x->dtype, {stride}};
}

static tn_array *plain_apply(const member *m, const plan_term *term, tn_array *const *values) {
    tn_array *out = keep(tn_zeros(m->ndim, m->shape, term->dtype, tn_cpu()));
    plan_map plan = {.op = term->op,
                     .dtype = term->computed,
                     .input_count = term->input_count,
                     .space = line(m->size),
                     .out = view(out, 1)};
    for (int k = 0; k < term->input_count; k++)
        plan.inputs[k].view = view(values[term->inputs[k]], 1);
    assert_ok(tn_cpu()->backend->map(tn_cpu(), &plan));
    return out;
}

static tn_array *plain_fold(const member *m, const plan_term *term, tn_array *const *values) {
    int64_t shape[PLAN_FORMULA_DIMS];
    memcpy(shape, m->shape, m->ndim * sizeof *shape);
    shape[m->ndim - 1] = 1;
    tn_array *out = test_output(m->ndim, shape, term->dtype, TEST_ROW_MAJOR);
    const tn_array *x = keep(tn_to_device(values[term->inputs[0]], test_device));
    const tn_array *y =
        keep(tn_to_device(values[term->inputs[term->input_count - 1]], test_device));
    const plan_reduce plan = {.kind = term->op,
                              .dtype = term->computed,
                              .kept = line(m->size / m->length),
                              .reduced = line(m->length),
                              .out = view(out, 1),
                              .x = view(x, m->length),
                              .y = view(y, m->length),
                              .x_reduced = {1},
                              .y_reduced = {term->op == PLAN_DOT},
                              .divisor = (double)m->length,
                              .root = term->root};
    assert_int_equal(test_device->backend->folding(test_device, &plan),
                     m->length <= 4096 ? PLAN_FOLD_WITHIN : PLAN_FOLD_LAST);
    assert_ok(test_device->backend->reduce(test_device, &plan));
    return spread(m, out);
}

static tn_array *plain_chain(const member *m, const tn_array *x) {
    assert_dtype(x, TN_FLOAT32);
    const float *terms = test_read_bytes(x);
    float sum = terms[0];
    for (int64_t i = 1; i < m->size; i++) sum += terms[i];
    return constant(m, &sum, TN_FLOAT32);
}

static tn_array *plain_index(const member *m, int slot) {
    test_value *values = test_allocate(m->size, sizeof *values);
    for (int64_t i = 0; i < m->size; i++) {
        int64_t index[PLAN_FORMULA_DIMS];
        test_unravel(index, i, m->ndim, m->shape);
        uint64_t sum = m->words[slot];
        for (int k = 0; k < m->ndim; k++)
            sum += (uint64_t)index[k] * m->strides[slot * m->ndim + k];
        values[i] = test_wrap(sum, TN_INT64);
    }
    return spread(m, test_array(values, m->ndim, m->shape, TN_INT64, TEST_ROW_MAJOR));
}

static tn_array *plain_term(const member *m, const plan_term *term, const scalar_value *constants,
                            tn_array *const *values) {
    switch ((plan_term_kind)term->kind) {
    case PLAN_TERM_LOAD: return spread(m, m->operands[term->slot]);
    case PLAN_TERM_SHARED: return constant(m, &constants[term->slot], term->dtype);
    case PLAN_TERM_OWN: return constant(m, &m->words[term->slot], term->dtype);
    case PLAN_TERM_INDEX: return plain_index(m, term->slot);
    case PLAN_TERM_CAST: return keep(tn_astype(values[term->inputs[0]], term->dtype));
    case PLAN_TERM_APPLY: return plain_apply(m, term, values);
    case PLAN_TERM_FOLD:
        return term->in_order ? plain_chain(m, values[term->inputs[0]])
                              : plain_fold(m, term, values);
    case PLAN_TERM_STORE: break;
    }
    tn_array *stored = values[term->inputs[0]];
    return term->per_row ? keep(tn_slice(stored, -1, 0, 1, 1)) : stored;
}

/* ---- Checking */

static void make_operand(const builder *b, member *m, const plan_term *term) {
    const int slot = term->slot;
    int64_t shape[PLAN_FORMULA_DIMS], *strides = m->strides + slot * m->ndim;
    for (int k = 0; k < m->ndim; k++) {
        const reach still = k == m->ndim - 1 ? ALL_BUT_LAST : LAST_AXIS;
        shape[k] = b->reaches[slot] == still ? 1 : m->shape[k];
    }
    tn_array *x = term->kind == PLAN_TERM_LOAD
                      ? test_random(m->ndim, shape, term->dtype, b->layout, TEST_FINITE)
                      : test_output(m->ndim, shape, term->dtype, b->layout);
    for (int k = 0; k < m->ndim; k++) strides[k] = shape[k] > 1 ? tn_strides(x)[k] : 0;
    m->operands[slot] = x;
    m->words[slot] = (uintptr_t)x->data;
}

static void make_member(const builder *b, member *m) {
    m->size = 1;
    for (int k = 0; k < m->ndim; k++) m->size *= m->shape[k];
    m->length = m->shape[m->ndim - 1];
    m->operands = test_allocate(b->operand_count, sizeof(tn_array *));
    for (const plan_term *term = b->terms; term < b->terms + b->term_count; term++) {
        uint64_t *word = &m->words[term->slot];
        if (term->kind == PLAN_TERM_LOAD || term->kind == PLAN_TERM_STORE) {
            if (!m->operands[term->slot]) make_operand(b, m, term);
        } else if (term->kind == PLAN_TERM_OWN) {
            test_store(word, term->dtype, test_random_value(term->dtype, TEST_FINITE));
        } else if (term->kind == PLAN_TERM_FOLD) {
            memcpy(word, &(double){term->in_order ? 1 : (double)m->length}, sizeof *word);
        } else if (term->kind == PLAN_TERM_INDEX) {
            *word = test_random_bits();
            for (int k = 0; k < m->ndim; k++)
                m->strides[term->slot * m->ndim + k] = (int64_t)test_random_bits();
        }
    }
}

static counts run_and_compare(const builder *b, const member *members, plan_formula *plan) {
    scalar_value *constants = test_allocate(b->value_count + 1, sizeof *constants);
    for (const plan_term *term = b->terms; term < b->terms + b->term_count; term++) {
        if (term->kind != PLAN_TERM_SHARED) continue;
        test_store(&constants[term->slot], term->dtype,
                   test_random_value(term->dtype, TEST_FINITE));
    }
    tn_array **values = test_allocate(plan->count * b->term_count, sizeof(tn_array *));
    for (int64_t m = 0; m < plan->count; m++) {
        tn_array **own_values = values + m * b->term_count;
        for (int i = 0; i < b->term_count; i++)
            own_values[i] = plain_term(&members[m], &b->terms[i], constants, own_values);
    }
    plan->values = constants;
    test_mark_counters();
    assert_ok(test_device->backend->formula(test_device, plan));
    const counts cost = {test_counted(TN_COUNTER_LAUNCHES), test_counted(TN_COUNTER_TRANSFERS),
                         test_counted(TN_COUNTER_WAITS), test_counted(TN_COUNTER_ALLOCATIONS)};
    for (int64_t m = 0; m < plan->count; m++) {
        for (int i = 0; i < b->term_count; i++) {
            if (b->terms[i].kind != PLAN_TERM_STORE) continue;
            test_case("member %d of %d, with rows of %d; term %d", (int)m, (int)plan->count,
                      (int)members[m].length, i);
            assert_same_bits(members[m].operands[b->terms[i].slot], values[m * b->term_count + i]);
        }
    }
    return cost;
}

counts check(const builder *b, int ndim, int64_t count, const int64_t *shapes) {
    uint64_t *words = test_allocate(count * b->operand_count, sizeof *words);
    int64_t *strides = test_allocate(count * b->operand_count * ndim, sizeof *strides);
    member *members = test_allocate(count, sizeof *members);
    plan_formula plan = {b->term_count,  b->operand_count,     b->value_count,   b->terms,
                         .ndim = ndim,   .count = count,       .shapes = shapes, .strides = strides,
                         .words = words, .words_changed = true};
    for (int64_t m = 0; m < count; m++) {
        members[m] = (member){ndim, shapes + m * ndim, .words = words + m * b->operand_count,
                              .strides = strides + m * b->operand_count * ndim};
        make_member(b, &members[m]);
        plan.size += members[m].size;
    }
    for (const plan_term *term = b->terms; term < b->terms + b->term_count; term++) {
        const bool along_row = !term->per_row || term->kind == PLAN_TERM_FOLD;
        for (int k = 0; along_row && k < term->input_count; k++)
            plan.revisits_rows |= b->terms[term->inputs[k]].after_fold;
    }
    assert_ok(test_device->backend->prepare_formula(test_device, &plan, &plan.prepared));
    run_and_compare(b, members, &plan);
    plan.words_changed = false;
    const counts warm = run_and_compare(b, members, &plan);
    test_device->backend->unprepare_formula(test_device, plan.prepared);
    test_clear();
    return warm;
}
