/* Whether a trace stands for the body's later runs too. A body that keeps an array which it made,
 * as in a lazy initialisation, will do something else next time, so its recording is dropped. One
 * that goes on doing so carries state that no replay could carry, and is refused. */
#include "compile/record/recorder.h"

#include "compile/replay/signature.h"
#include "core/error.h"

#include <stdlib.h>

static uint32_t references_of(const tn_array *x) {
    return atomic_load_explicit(&x->references, memory_order_acquire);
}

static void suspect(tn_recording *recording, compile_doubt doubt, const void *address) {
    if (recording->doubt != COMPILE_SOUND && recording->doubt < doubt) return;
    if (recording->doubt != doubt) recording->suspects.count = 0;
    recording->doubt = doubt;
    compile_push(&recording->memory, recording->suspects, (uintptr_t)address);
}

/* Counts the references that the results hold, and finds the views that are held elsewhere too. */
static void count_results(compile_trace *trace, tn_recording *recording) {
    compile_table views = {0};
    COMPILE_LIST(uint32_t) counts = {0};
    for (int pass = 0; pass < 2; pass++) {
        for (int32_t i = 0; i < trace->results.count; i++) {
            const tn_array *x = trace->results.items[i].array;
            compile_source *source = &trace->sources.items[trace->results.items[i].source];
            const uintptr_t key = (uintptr_t)x;
            const int32_t number = compile_intern(&trace->memory, &views, &key, sizeof key);
            if (number == counts.count) compile_push(&trace->memory, counts, 0);
            if (pass == 0) {
                source->references += counts.items[number]++ == 0 || x == source->array;
            } else if (source->origin != COMPILE_HELD && x != source->array &&
                       references_of(x) > counts.items[number]) {
                suspect(recording, COMPILE_KEPT, source->array);
            }
        }
    }
}

static void find_doubts(compile_trace *trace, tn_recording *recording) {
    count_results(trace, recording);
    for (int32_t i = 0; i < trace->sources.count; i++) {
        const compile_source *source = &trace->sources.items[i];
        if (source->wrapped && (source->written || source->is_result) && source->touched)
            suspect(recording, COMPILE_FOREIGN, source->data);
        if (source->origin == COMPILE_HELD || !source->array || source->array->flags & CORE_WEAK ||
            references_of(source->array) <= 1 + (uint32_t)source->references)
            continue;
        suspect(recording, compile_outlasts(source) ? COMPILE_KEPT : COMPILE_ESCAPED,
                source->array);
    }
}

static int by_address(const void *a, const void *b) {
    const uintptr_t left = *(const uintptr_t *)a, right = *(const uintptr_t *)b;
    return (left > right) - (left < right);
}

static bool was_suspect(const tn_recording *previous, uintptr_t address) {
    return bsearch(&address, previous->suspects.items, (size_t)previous->suspects.count,
                   sizeof address, by_address);
}

/* Whether the body has reached an array that its previous run kept. */
static bool carries_state(const compile_trace *trace, const tn_recording *previous) {
    for (int32_t i = 0; i < trace->sources.count; i++) {
        const compile_source *source = &trace->sources.items[i];
        if (source->origin == COMPILE_HELD && source->varies && source->touched &&
            !source->wrapped && was_suspect(previous, (uintptr_t)source->array))
            return true;
    }
    return false;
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
    find_doubts(trace, recording);
    if (recording->doubt == COMPILE_SOUND) return TN_OK;
    qsort(recording->suspects.items, (size_t)recording->suspects.count, sizeof(uintptr_t),
          by_address);
    if (!previous || previous->doubt != recording->doubt || !has_arguments_of(trace, previous))
        return TN_OK;

    /* The previous recording still holds what it wrapped, so new memory has new addresses. */
    for (int32_t i = 0; recording->doubt == COMPILE_FOREIGN && i < recording->suspects.count; i++) {
        if (was_suspect(previous, recording->suspects.items[i])) continue;
        return core_fail(TN_ERROR_VALUE,
                         "compile: the function writes to or returns another library's array that "
                         "is new in each call; copy it into a Tenon array first");
    }
    if (recording->doubt == COMPILE_ESCAPED ||
        (recording->doubt == COMPILE_KEPT && carries_state(trace, previous))) {
        return core_fail(TN_ERROR_VALUE,
                         "compile: in two calls in a row, the function kept an array for later, "
                         "which a replay cannot do; pass such state as an argument and return the "
                         "new one, or update it in place");
    }
    recording->doubt = COMPILE_SOUND;
    return TN_OK;
}
