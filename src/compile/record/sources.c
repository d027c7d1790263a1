/* Finds the source behind an array, by its root. The recorder holds a reference to every root that
 * it knows, so an address cannot be reused behind its back; it lets go of temporaries in sweeps,
 * often enough that the first call needs little more memory than a plain one. */
#include "compile/record/recorder.h"

#include "core/header.h"
#include "plan/overlap.h"

enum {
    /* A sweep visits every living temporary, so it waits for this many new bytes for each. */
    SWEEP_BYTES_EACH = 256,
    LEAST_SWEEP_BYTES = 1 << 16
};

/* The place of a root's source number, which is stale if the address has been reused. */
static int32_t *place_of(compile_recorder *recorder, const tn_array *root) {
    compile_memory *memory = &recorder->trace.memory;
    const uintptr_t key = (uintptr_t)root;
    const int32_t number = compile_intern(memory, &recorder->roots, &key, sizeof key);
    if (number == recorder->source_of_root.count)
        compile_push(memory, recorder->source_of_root, -1);
    return &recorder->source_of_root.items[number];
}

int32_t compile_known_source(compile_recorder *recorder, const tn_array *x) {
    const tn_array *root = core_root(x);
    const int32_t number = *place_of(recorder, root);
    if (number < 0 || recorder->trace.sources.items[number].array != root) return -1;
    /* A weak scalar is made like any array, and then set by the host for good. */
    compile_source *source = &recorder->trace.sources.items[number];
    if (root->flags & CORE_WEAK && source->origin == COMPILE_TEMPORARY)
        source->origin = COMPILE_HELD;
    return number;
}

void compile_sweep(compile_recorder *recorder) {
    int32_t kept = 0;
    for (int32_t i = 0; i < recorder->living.count; i++) {
        compile_source *source = &recorder->trace.sources.items[recorder->living.items[i]];
        if (source->origin != COMPILE_TEMPORARY) continue;
        if (atomic_load_explicit(&source->array->references, memory_order_acquire) > 1) {
            recorder->living.items[kept++] = recorder->living.items[i];
        } else {
            tn_release(source->array);
            source->array = NULL;
        }
    }
    recorder->living.count = kept;
    recorder->unswept_bytes = 0;
}

int32_t compile_add_source(compile_recorder *recorder, const tn_array *x, compile_origin origin) {
    compile_trace *trace = &recorder->trace;
    const int32_t number = trace->sources.count;
    compile_source source = {
        .device = x->device, .data = x->data, .origin = origin, .home = number};
    source.varies =
        origin == COMPILE_ARGUMENT || (origin == COMPILE_HELD && !(x->flags & CORE_WEAK));
    if (origin != COMPILE_HELD && x->size > 0) {
        const plan_span span = plan_span_of(x);
        source.low = (int64_t)(span.low - (uintptr_t)x->data);
        source.high = (int64_t)(span.high - (uintptr_t)x->data);
    }
    if (origin == COMPILE_TEMPORARY) {
        recorder->unswept_bytes += source.high + SWEEP_BYTES_EACH;
        if (recorder->unswept_bytes >
            LEAST_SWEEP_BYTES + (int64_t)recorder->living.count * SWEEP_BYTES_EACH)
            compile_sweep(recorder);
    }
    *place_of(recorder, x) = number;
    compile_push(&trace->memory, trace->sources, source);
    trace->sources.items[number].array = tn_retain(x);
    if (origin == COMPILE_TEMPORARY) compile_push(&trace->memory, recorder->living, number);
    return number;
}

int32_t compile_source_for(compile_recorder *recorder, const tn_array *x) {
    const int32_t number = compile_known_source(recorder, x);
    return number >= 0 ? number : compile_add_source(recorder, core_root(x), COMPILE_HELD);
}

static tn_array *copy_of(const tn_array *x) {
    core_recorder *paused = core_pause();
    tn_array *copy = core_array_like("compile", x);
    if (copy) {
        const plan_map plan = {.op = SCALAR_OP_COPY,
                               .dtype = x->dtype,
                               .input_count = 1,
                               .space = {x->size > 1, x->size, {x->size}},
                               .out = {copy->data, x->dtype, {1}},
                               .inputs = {{.view = {x->data, x->dtype, {1}}}}};
        if (plan_execute(x->device, PLAN_KIND_MAP, &plan)) tn_release(copy), copy = NULL;
    }
    core_resume(paused);
    return copy;
}

static void save_values(compile_recorder *recorder, int32_t number) {
    compile_trace *trace = &recorder->trace;
    const compile_source original = trace->sources.items[number];
    const int32_t saved = trace->sources.count;
    compile_push(&trace->memory, trace->sources,
                 (compile_source){.device = original.device,
                                  .high = original.high,
                                  .origin = COMPILE_HELD,
                                  .touched = true,
                                  .home = saved});
    tn_array *copy = trace->sources.items[saved].array = copy_of(original.array);
    if (!copy) longjmp(*trace->memory.escape, 1);
    trace->sources.items[saved].data = copy->data;
    recorder->snapshot_bytes += original.high;
    compile_add_copy(recorder, number, saved);
}

int32_t compile_touch(compile_recorder *recorder, const tn_array *x) {
    const int32_t number = compile_source_for(recorder, x);
    compile_source *source = &recorder->trace.sources.items[number];
    const bool first = !source->touched;
    if (x->size == 0) return number;
    source->touched = true;
    if (source->origin == COMPILE_HELD) {
        const plan_span span = plan_span_of(x);
        const int64_t low = (int64_t)(span.low - (uintptr_t)source->data),
                      high = (int64_t)(span.high - (uintptr_t)source->data);
        source->low = first ? low : core_min(source->low, low);
        source->high = first ? high : core_max(source->high, high);
    }
    if (first && source->filled && source->origin == COMPILE_TEMPORARY)
        save_values(recorder, number);
    return number;
}
