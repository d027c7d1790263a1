/* Whether a trace stands for the body's later runs too. A body that keeps an array which it made or
 * was given, as in a lazy initialisation, will do something else next time, so its recording is
 * dropped. One that goes on doing so leaves state that no replay would leave, and is refused. */
#include "compile/record/recorder.h"

#include "compile/replay/signature.h"
#include "core/error.h"

#include <stdlib.h>

static uint32_t references_of(const tn_array *x) {
    return atomic_load_explicit(&x->references, memory_order_acquire);
}

/* Counts the references that the results hold. Returns whether a view is held elsewhere too. */
static bool count_results(compile_trace *trace) {
    compile_table views = {0};
    COMPILE_LIST(uint32_t) counts = {0};
    for (int pass = 0; pass < 2; pass++) {
        for (int32_t i = 0; i < trace->results.count; i++) {
            const tn_array *x = trace->results.items[i].array;
            compile_source *source = &trace->sources.items[trace->results.items[i].source];
            const uintptr_t key = (uintptr_t)x;
            const int32_t number = compile_intern(&trace->memory, &views, &key, sizeof key);
            if (!counts.items || number == counts.count) compile_push(&trace->memory, counts, 0);
            if (pass == 0) {
                source->references += counts.items[number]++ == 0 || x == source->array;
            } else if (source->origin != COMPILE_HELD && x != source->array &&
                       references_of(x) > counts.items[number]) {
                return true;
            }
        }
    }
    return false;
}

static bool keeps_an_array(compile_trace *trace) {
    if (count_results(trace)) return true;
    for (int32_t i = 0; i < trace->sources.count; i++) {
        const compile_source *source = &trace->sources.items[i];
        if (source->origin != COMPILE_HELD && source->array &&
            !(source->array->flags & CORE_WEAK) &&
            references_of(source->array) > 1 + (uint32_t)source->references)
            return true;
    }
    return false;
}

static compile_doubt find_doubt(compile_trace *trace, tn_recording *recording) {
    if (keeps_an_array(trace)) return COMPILE_KEPT;
    for (int32_t i = 0; i < trace->sources.count; i++) {
        const compile_source *source = &trace->sources.items[i];
        if (source->wrapped && (source->written || source->is_result) && source->touched)
            compile_push(&recording->memory, recording->suspects, (uintptr_t)source->data);
    }
    return recording->suspects.count > 0 ? COMPILE_FOREIGN : COMPILE_SOUND;
}

static int by_address(const void *a, const void *b) {
    const uintptr_t left = *(const uintptr_t *)a, right = *(const uintptr_t *)b;
    return (left > right) - (left < right);
}

static bool was_suspect(const tn_recording *previous, uintptr_t address) {
    return bsearch(&address, previous->suspects.items, (size_t)previous->suspects.count,
                   sizeof address, by_address);
}

static bool has_arguments_of(const compile_trace *trace, const tn_recording *previous) {
    bool same = previous->parameter_count == trace->arguments.count;
    for (int32_t i = 0; same && i < trace->arguments.count; i++)
        same = compile_is_like(&previous->parameters[i],
                               trace->sources.items[trace->arguments.items[i]].array);
    return same;
}

tn_status compile_judge(compile_recorder *recorder, tn_recording *recording,
                        const tn_recording *previous) {
    compile_trace *trace = &recorder->trace;
    recording->doubt = find_doubt(trace, recording);
    if (recording->doubt == COMPILE_SOUND) return TN_OK;
    if (recording->doubt == COMPILE_FOREIGN)
        qsort(recording->suspects.items, (size_t)recording->suspects.count, sizeof(uintptr_t),
              by_address);
    if (!previous || previous->doubt != recording->doubt || !has_arguments_of(trace, previous))
        return TN_OK;
    if (recording->doubt == COMPILE_KEPT) {
        return core_fail(TN_ERROR_VALUE,
                         "compile: in two calls in a row, the function kept an array for later, "
                         "which a replay cannot do; return it and keep it outside the function, "
                         "or write it into an array that lasts");
    }

    /* The previous recording still holds what it wrapped, so new memory has new addresses. */
    for (int32_t i = 0; i < recording->suspects.count; i++) {
        if (was_suspect(previous, recording->suspects.items[i])) continue;
        return core_fail(TN_ERROR_VALUE,
                         "compile: the function writes to or returns another library's array that "
                         "is new in each call; copy it into a Tenon array first");
    }
    recording->doubt = COMPILE_SOUND;
    return TN_OK;
}
