/* What the recorder does about each of core/recorder.h's events. */
#include "compile/record/recorder.h"

#include "core/error.h"
#include "core/header.h"
#include "core/stack.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    const core_event *event;
    bool refused, skipped;
} occasion;

/* The argument that x is, or is a view of, if that is a weak scalar. Otherwise -1. */
static int32_t weak_argument(compile_recorder *recorder, const tn_array *x) {
    const tn_array *root = core_root(x);
    if (!(root->flags & CORE_WEAK) || !root->owner) return -1;
    const int32_t number = compile_known_source(recorder, x);
    const compile_source *source = number < 0 ? NULL : &recorder->trace.sources.items[number];
    return source && source->origin == COMPILE_ARGUMENT ? source->argument : -1;
}

/* dtype is the one that the argument must fit, or 0 to tie the recording to its bits. */
static void add_guard(compile_recorder *recorder, int32_t argument, tn_dtype dtype) {
    compile_trace *trace = &recorder->trace;
    const int32_t key[] = {argument, dtype};
    if (compile_intern(&trace->memory, &recorder->guards, key, sizeof key) < trace->guards.count)
        return;
    const tn_array *x = trace->sources.items[trace->arguments.items[argument]].array;
    compile_guard guard = {.argument = argument, .ties = !dtype};
    memcpy(&guard.bits, x->data, core_bytes(x));
    if (dtype && tn_iinfo(&guard.range, dtype)) guard.ties = true;
    compile_push(&trace->memory, trace->guards, guard);
}

static void note_constant(compile_recorder *recorder, const core_event *event) {
    compile_trace *trace = &recorder->trace;
    const int32_t argument = weak_argument(recorder, event->x);
    if (argument < 0) return;
    const int32_t key[] = {argument, event->dtype, event->computed};
    const int32_t number = compile_intern(&trace->memory, &recorder->conversions, key, sizeof key);
    if (number == trace->conversions.count) {
        compile_push(&trace->memory, trace->conversions,
                     (compile_conversion){argument, trace->scalar_bases, key[1], key[2]});
        trace->scalar_bases += 2;
    }
    recorder->constants[event->number] = 1 + trace->conversions.items[number].base;
}

static bool is_local_to_body(const compile_recorder *recorder, void *variable) {
    const uintptr_t address = core_stack_place(variable);
    return address > (uintptr_t)__builtin_frame_address(0) &&
           address < (uintptr_t)recorder->stack_start;
}

/* A generator lies in an argument's memory, is a variable of the body, or outlives the function. */
static void note_draw(compile_recorder *recorder, tn_rng *rng, int64_t count) {
    compile_trace *trace = &recorder->trace;
    compile_draw draw = {-1, trace->scalar_bases, recorder->checks, (uintptr_t)rng,
                         (uint64_t)count};
    for (int32_t i = 0; i < recorder->generators.count; i++) {
        compile_source *source = &trace->sources.items[recorder->generators.items[i]];
        if (source->data == (char *)rng) draw.argument = source->argument, draw.place = 0;
    }
    const bool fixed = draw.argument < 0 && is_local_to_body(recorder, rng);
    recorder->draw_base = fixed ? -1 : draw.base;
    recorder->draw_counter = rng->counter;
    if (fixed) return;
    compile_push(&trace->memory, trace->draws, draw);
    trace->scalar_bases += 2;
}

/* The host may read what is the same in every call. It may have the address of a new array, to
 * fill it, until a step touches that. A weak argument ties the recording to its bits. */
static bool allows(compile_recorder *recorder, const tn_array *x, bool exposes) {
    const int32_t argument = weak_argument(recorder, x);
    if (argument >= 0) add_guard(recorder, argument, 0);
    if (x->size == 0 || core_root(x)->flags & CORE_WEAK) return true;
    const int32_t number = compile_known_source(recorder, x);
    compile_source *source = number < 0 ? NULL : &recorder->trace.sources.items[number];
    if (!source || source->origin != COMPILE_TEMPORARY) return false;
    if (exposes && !source->touched) source->filled = true;
    return exposes ? !source->touched : !source->varies;
}

static void observe(compile_recorder *recorder, void *context) {
    occasion *now = context;
    const core_event *event = now->event;
    const tn_array *x = event->x;
    int32_t number;
    switch (event->kind) {
    case CORE_EVENT_MADE: compile_add_source(recorder, x, COMPILE_TEMPORARY); break;
    case CORE_EVENT_WRAPPED:
        number = compile_add_source(recorder, x, COMPILE_HELD);
        recorder->trace.sources.items[number].wrapped = true;
        break;
    case CORE_EVENT_FILLED:
        number = compile_source_for(recorder, x);
        recorder->trace.sources.items[number].filled = true;
        break;
    case CORE_EVENT_OPERAND:
        if (x) recorder->operands[recorder->operand_count++] = x;
        break;
    case CORE_EVENT_PIECES:
        recorder->pieces = event->data;
        recorder->piece_count = event->number;
        for (int64_t i = 0; i < event->number; i++) compile_touch(recorder, recorder->pieces[i]);
        break;
    case CORE_EVENT_CONSTANT: note_constant(recorder, event); break;
    case CORE_EVENT_FITS:
        number = weak_argument(recorder, x);
        if (number >= 0) add_guard(recorder, number, event->dtype);
        break;
    case CORE_EVENT_READ:
    case CORE_EVENT_EXPOSE:
        now->refused = !allows(recorder, x, event->kind == CORE_EVENT_EXPOSE);
        break;
    case CORE_EVENT_DRAW: note_draw(recorder, (tn_rng *)event->data, event->number); break;
    case CORE_EVENT_PLAN:
        now->skipped =
            compile_add_step(recorder, event->device, (plan_kind)event->number, event->data) &&
            recorder->dry;
        recorder->operand_count = 0;
        memset(recorder->constants, 0, sizeof recorder->constants);
        break;
    }
}

void compile_attempt(compile_recorder *recorder, void (*work)(compile_recorder *, void *),
                     void *context) {
    if (recorder->spoiled) return;
    jmp_buf escape;
    recorder->trace.memory.escape = &escape;
    if (setjmp(escape))
        recorder->spoiled = true;
    else
        work(recorder, context);
    recorder->trace.memory.escape = NULL;
}

static tn_status refuse(compile_recorder *recorder, const char *function) {
    const tn_status status = core_fail(
        TN_ERROR_VALUE,
        "%s: a compiled function cannot read an array's values or hand out its memory, since a "
        "replay would not see them change; do that outside the function",
        function);
    if (!recorder->refusal[0])
        snprintf(recorder->refusal, sizeof recorder->refusal, "%s", tn_error_message());
    return status;
}

tn_status compile_note(core_recorder *base, const core_event *event) {
    compile_recorder *recorder = (compile_recorder *)base;
    occasion now = {event, false, false};
    compile_attempt(recorder, observe, &now);
    if (now.refused) return refuse(recorder, event->data);
    if (event->kind != CORE_EVENT_PLAN || now.skipped) return TN_OK;
    if (recorder->dry && recorder->spoiled)
        return core_fail(TN_ERROR_MEMORY, "explain: out of host memory");
    core_recorder *paused = core_pause();
    const tn_status status = plan_execute(event->device, (plan_kind)event->number, event->data);
    core_resume(paused);
    base->failed |= status != TN_OK;
    return status;
}
