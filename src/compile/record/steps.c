/* Turns a plan into a step: each address becomes an access to the source of the array that was
 * noted for it. A map is kept as its patterns, since a program may have a great many. */
#include "compile/record/recorder.h"

#include "compile/pattern.h"
#include "core/header.h"
#include "plan/overlap.h"

#include <string.h>

/* From this size on, an input whose layout crosses the result's is better transposed in registers
 * or local memory by its own map than gathered by a formula. */
enum { LEAST_CROSSING = 4096 };

typedef struct {
    compile_recorder *recorder;
    compile_step step;
    int32_t sources[COMPILE_MOST_OPERANDS]; /* of the noted operands */
    int64_t next_piece;
    bool varies, writes_outside;
} draft;

static void add_access(draft *work, int32_t number, const char *address, plan_span span,
                       size_t field, bool writes) {
    compile_trace *trace = &work->recorder->trace;
    compile_source *source = &trace->sources.items[number];
    const uintptr_t start = (uintptr_t)source->data;
    work->varies |= source->varies && !writes;
    if (writes) {
        source->written = true;
        source->varies |= work->varies;
        work->writes_outside |= source->origin != COMPILE_TEMPORARY;
    }
    work->step.access_count++;
    compile_push(&trace->memory, trace->accesses,
                 (compile_access){.source = number,
                                  .step = trace->steps.count,
                                  .offset = (int64_t)((uintptr_t)address - start),
                                  .low = (int64_t)(span.low - start),
                                  .high = (int64_t)(span.high - start),
                                  .pattern = -1,
                                  .field = (int32_t)(field / sizeof(uint64_t)),
                                  .writes = writes});
}

/* Adds the access for an address, `field` bytes into the kept plan. Operands that overlap cannot be
 * told apart, so it spans all that hold the address; they will share a home. */
static void reach(draft *work, const tn_device *device, const char *address, size_t field,
                  bool writes) {
    compile_recorder *recorder = work->recorder;
    if (!address) return;
    int32_t source = -1;
    plan_span all = {UINTPTR_MAX, 0};
    for (int i = 0; i < recorder->operand_count; i++) {
        const plan_span span = plan_span_of(recorder->operands[i]);
        if (recorder->operands[i]->device != device || (uintptr_t)address < span.low ||
            (uintptr_t)address >= span.high)
            continue;
        source = work->sources[i];
        all = (plan_span){span.low < all.low ? span.low : all.low,
                          span.high > all.high ? span.high : all.high};
    }
    while (source < 0 && work->next_piece < recorder->piece_count) {
        const tn_array *piece = recorder->pieces[work->next_piece++];
        if (piece->data != address || piece->size == 0) continue;
        source = compile_source_for(recorder, piece);
        all = plan_span_of(piece);
    }
    if (source < 0) longjmp(*recorder->trace.memory.escape, 1);
    add_access(work, source, address, all, field, writes);
}

static void keep(draft *work, const void *bytes, size_t size) {
    compile_trace *trace = &work->recorder->trace;
    if (work->step.plan_words == 0) work->step.plan = trace->plans.count;
    if (size > 0) compile_append(&trace->memory, &trace->plans, bytes, size);
    work->step.plan_words = trace->plans.count - work->step.plan;
}

/* Gives the latest access its dtype and pattern, and returns its number. */
static int32_t describe_latest(compile_trace *trace, tn_dtype dtype, int ndim, const int64_t *shape,
                               const int64_t *strides) {
    const int32_t pattern = compile_pattern(trace, ndim, shape, strides);
    compile_access *access = &trace->accesses.items[trace->accesses.count - 1];
    access->pattern = pattern;
    access->dtype = (uint8_t)dtype;
    return trace->accesses.count - 1;
}

static int32_t add_scalar(draft *work, scalar_value value, int32_t base) {
    compile_trace *trace = &work->recorder->trace;
    work->varies |= base >= 0;
    compile_push(&trace->memory, trace->scalars, (compile_scalar){value, base});
    return trace->scalars.count - 1;
}

static bool crosses(const plan_space *space, const int64_t *strides) {
    const int last = space->ndim - 1;
    for (int axis = 0; axis < last && space->size >= LEAST_CROSSING; axis++) {
        if (strides[axis] != 0 && core_abs(strides[axis]) < core_abs(strides[last])) return true;
    }
    return false;
}

static compile_input add_input(draft *work, const plan_map *plan, int index) {
    compile_recorder *recorder = work->recorder;
    const plan_input *given = &plan->inputs[index];
    const plan_space *space = &plan->space;
    compile_input input = {given->source, -1, -1};
    if (given->source == PLAN_MEMORY) {
        reach(work, work->step.device, given->view.data, 0, false);
        input.index = describe_latest(&recorder->trace, given->view.dtype, space->ndim,
                                      space->shape, given->view.strides);
        if (crosses(space, given->view.strides)) work->step.obstacle = COMPILE_CROSSING;
        if (given->view.data == plan->out.data && given->view.dtype != plan->out.dtype)
            work->step.obstacle = COMPILE_REINTERPRETS;
        return input;
    }
    scalar_value value = given->value;
    int32_t base = recorder->constants[index] - 1;
    if (scalar_table[plan->op].form == SCALAR_RANDOM && index < 2 && recorder->draw_base >= 0)
        base = recorder->draw_base + index;
    if (given->source == PLAN_INDEX) {
        input.pattern =
            compile_pattern(&recorder->trace, space->ndim, space->shape, given->view.strides);
        value = (scalar_value){0};
        value.u64 = given->value.u64 - (base >= 0 ? recorder->draw_counter : 0);
    } else if (base >= 0) {
        value = (scalar_value){0};
    }
    input.index = add_scalar(work, value, base);
    return input;
}

static void set_shape(draft *work, int ndim, const int64_t *shape) {
    compile_trace *trace = &work->recorder->trace;
    work->step.shape =
        compile_intern(&trace->memory, &trace->patterns, shape, (size_t)ndim * sizeof *shape);
    if (ndim > PLAN_FORMULA_DIMS) work->step.obstacle = COMPILE_MANY_AXES;
    if (!work->step.device->backend->formula) work->step.obstacle = COMPILE_NO_FORMULAS;
}

static void add_map(draft *work, const plan_map *plan) {
    compile_step *step = &work->step;
    step->obstacle = COMPILE_FUSIBLE;
    step->size = plan->space.size;
    step->op = (uint8_t)plan->op;
    step->dtype = (uint8_t)plan->dtype;
    step->input_count = (uint8_t)plan->input_count;
    for (int i = 0; i < plan->input_count; i++) step->inputs[i] = add_input(work, plan, i);
    reach(work, step->device, plan->out.data, 0, true);
    describe_latest(&work->recorder->trace, plan->out.dtype, plan->space.ndim, plan->space.shape,
                    plan->out.strides);
    set_shape(work, plan->space.ndim, plan->space.shape);
}

static void add_reduce(draft *work, const plan_reduce *plan) {
    compile_step *step = &work->step;
    const core_backend *backend = step->device->backend;
    keep(work, plan, sizeof *plan);
    step->size = plan->kept.size * plan->reduced.size;
    step->op = (uint8_t)plan->kind;
    step->dtype = (uint8_t)plan->dtype;
    step->input_count = plan->kind == PLAN_DOT || plan->kind == PLAN_DISTANCE ? 2 : 1;
    step->row = plan->reduced.size;
    step->divisor = plan->divisor;
    step->root = plan->root;
    /* Rows of one element could not be told from their results. */
    const bool has_rows = plan->reduced.ndim == 1 || step->size == 1;
    step->folding =
        has_rows && backend->formula ? backend->folding(step->device, plan) : PLAN_FOLD_ALONE;
    step->obstacle = step->folding ? COMPILE_FUSIBLE : COMPILE_FOLD_ORDER;

    const int last = plan->kept.ndim;
    int64_t shape[PLAN_MAX_DIMS + 1], strides[PLAN_MAX_DIMS + 1];
    memcpy(shape, plan->kept.shape, (size_t)last * sizeof *shape);
    shape[last] = step->row;
    for (int i = 0; i <= step->input_count; i++) {
        const bool is_out = i == step->input_count;
        const plan_view *view = is_out ? &plan->out : i ? &plan->y : &plan->x;
        reach(work, step->device, view->data,
              (size_t)((const char *)&view->data - (const char *)plan), is_out);
        if (!step->folding) continue;
        memcpy(strides, view->strides, (size_t)last * sizeof *strides);
        strides[last] = is_out || step->row == 1 ? 0 : i ? plan->y_reduced[0] : plan->x_reduced[0];
        const int32_t access =
            describe_latest(&work->recorder->trace, view->dtype, last + 1, shape, strides);
        if (!is_out) step->inputs[i] = (compile_input){PLAN_MEMORY, access, -1};
    }
    if (step->folding) set_shape(work, last + 1, shape);
}

/* For pieces and transfers, whose table follows the plan's `size` bytes. */
static void add_table(draft *work, size_t size, size_t whole_field, const char *whole,
                      const tn_device *device, const plan_piece *table, int64_t count, bool split) {
    keep(work, table, (size_t)count * sizeof *table);
    if (split) reach(work, work->step.device, whole, whole_field, false);
    for (int64_t i = 0; i < count; i++)
        reach(work, device, table[i].data, size + (size_t)i * sizeof *table, split);
    if (!split) reach(work, work->step.device, whole, whole_field, true);
}

static void add_host(draft *work, const plan_host *plan) {
    compile_host_plan kept = {.plan = *plan};
    for (int i = PLAN_HOST_ARRAYS - 1; i >= 0; i--) {
        const tn_array *x = plan->arrays[i];
        if (!x) continue;
        core_layout_of(&kept.layouts[i], x);
        kept.devices[i] = x->device;
        kept.flags[i] = x->flags & COMPILE_FLAGS;
        add_access(work, compile_source_for(work->recorder, x), x->data, plan_span_of(x),
                   (size_t)((char *)&kept.layouts[i].data - (char *)&kept),
                   i == 0 && plan->writes_first);
    }
    keep(work, &kept, sizeof kept);
    keep(work, plan->facts, plan->fact_bytes);
    work->recorder->checks++;
}

#define READS(member) reach(work, device, plan->member, offsetof(__typeof__(*plan), member), false)
#define WRITES(member) reach(work, device, plan->member, offsetof(__typeof__(*plan), member), true)
#define KEEP(type, elements)                                                                       \
    const type *plan = given;                                                                      \
    keep(work, plan, sizeof *plan);                                                                \
    work->step.size = (elements)

static void add_plan(draft *work, const void *given) {
    const tn_device *device = work->step.device;
    const plan_kind kind = work->step.kind;
    if (kind == PLAN_KIND_MAP) {
        add_map(work, given);
    } else if (kind == PLAN_KIND_REDUCE) {
        add_reduce(work, given);
    } else if (kind == PLAN_KIND_SCAN) {
        KEEP(plan_scan, plan->kept.size * plan->length);
        READS(x.data), WRITES(out.data);
    } else if (kind == PLAN_KIND_PIECES) {
        KEEP(plan_pieces, plan->size);
        add_table(work, sizeof *plan, offsetof(plan_pieces, whole), plan->whole, device,
                  plan->table, plan->count, plan->split);
        keep(work, plan->words, (size_t)plan->word_count * sizeof *plan->words);
    } else if (kind == PLAN_KIND_TRANSFER) {
        KEEP(plan_transfer, (int64_t)plan->bytes);
        add_table(work, sizeof *plan, offsetof(plan_transfer, address), plan->address, &core_host,
                  plan->table, plan->count, plan->download);
    } else if (kind == PLAN_KIND_GEMM) {
        KEEP(plan_gemm, plan->batch.size * plan->m * plan->n * core_divide_up(plan->k, 16));
        READS(a.data), READS(b.data), READS(c.data), WRITES(out.data);
    } else if (kind == PLAN_KIND_GATHER) {
        KEEP(plan_indexed, plan->space.size);
        READS(index.data), READS(indexed.data), WRITES(dense.data);
    } else if (kind == PLAN_KIND_SCATTER) {
        KEEP(plan_indexed, plan->space.size);
        READS(index.data), READS(dense.data), WRITES(indexed.data);
    } else if (kind == PLAN_KIND_COMPACT) {
        KEEP(plan_compact, plan->length);
        READS(mask), WRITES(out);
    } else if (kind == PLAN_KIND_SORT) {
        KEEP(plan_sort, plan->rows * plan->length);
        READS(x), WRITES(values), WRITES(indices);
    } else if (kind == PLAN_KIND_SEARCH) {
        KEEP(plan_search, plan->count);
        READS(sorted), READS(values), WRITES(out);
    } else if (kind == PLAN_KIND_LINALG) {
        KEEP(plan_linalg, plan->batch.size * plan->m * plan->n * core_min(plan->m, plan->n));
        READS(a.data), READS(b.data);
        if (plan->partial) READS(failed.data);
        WRITES(out[0].data), WRITES(out[1].data), WRITES(out[2].data), WRITES(failed.data);
    } else if (kind == PLAN_KIND_TOP) {
        KEEP(plan_top, plan->sort.rows * plan->sort.length);
        READS(sort.x), WRITES(sort.values), WRITES(sort.indices);
    } else if (kind == PLAN_KIND_SEGMENTS) {
        KEEP(plan_segments, plan->runs.total * plan->width);
        READS(runs.offsets), READS(x), WRITES(out);
    } else if (kind == PLAN_KIND_GROUPED) {
        KEEP(plan_grouped, plan->runs.total * plan->n * core_divide_up(plan->k, 16));
        READS(runs.offsets), READS(a), READS(b), WRITES(out);
    } else if (kind == PLAN_KIND_COMBINE) {
        KEEP(plan_combine, plan->outer * plan->count * plan->inner);
        READS(index), READS(values), READS(out), WRITES(out);
    } else if (kind == PLAN_KIND_FFT) {
        KEEP(plan_fft, plan->batch.size * plan->n);
        READS(x.data), WRITES(out.data);
    } else {
        add_host(work, given);
    }
}

static draft begin(compile_recorder *recorder, tn_device *device, plan_kind kind) {
    return (draft){recorder, .step = {.kind = kind,
                                      .device = device,
                                      .first_access = recorder->trace.accesses.count,
                                      .obstacle = COMPILE_OTHER_PLAN}};
}

bool compile_add_step(compile_recorder *recorder, tn_device *device, plan_kind kind,
                      const void *plan) {
    /* Touching an array may add a step, so all are touched before this one begins. */
    int32_t sources[COMPILE_MOST_OPERANDS] = {0};
    for (int i = 0; i < recorder->operand_count; i++)
        sources[i] = compile_touch(recorder, recorder->operands[i]);
    for (int i = 0; kind == PLAN_KIND_HOST && i < PLAN_HOST_ARRAYS; i++) {
        const tn_array *x = ((const plan_host *)plan)->arrays[i];
        if (x) compile_touch(recorder, x);
    }
    draft work = begin(recorder, device, kind);
    memcpy(work.sources, sources, sizeof sources);
    add_plan(&work, plan);
    compile_push(&recorder->trace.memory, recorder->trace.steps, work.step);
    return work.writes_outside;
}

void compile_add_copy(compile_recorder *recorder, int32_t to, int32_t from) {
    compile_trace *trace = &recorder->trace;
    const tn_array *arrays[] = {trace->sources.items[from].array, trace->sources.items[to].array};
    const int ndim = arrays[0]->size > 1;
    draft work = begin(recorder, arrays[0]->device, PLAN_KIND_MAP);
    compile_step *step = &work.step;
    step->obstacle = COMPILE_FUSIBLE;
    step->size = arrays[0]->size;
    step->op = SCALAR_OP_COPY;
    step->dtype = arrays[0]->dtype;
    step->input_count = 1;
    step->inputs[0] = (compile_input){PLAN_MEMORY, step->first_access, -1};
    for (int i = 0; i < 2; i++) {
        add_access(&work, i ? to : from, arrays[i]->data, plan_span_of(arrays[i]), 0, i);
        describe_latest(trace, step->dtype, ndim, &step->size, (const int64_t[]){1});
    }
    set_shape(&work, ndim, &step->size);
    compile_push(&trace->memory, trace->steps, *step);
}
