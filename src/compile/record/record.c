/* tn_record, and what its body calls. */
#include "compile/record/recorder.h"

#include "compile/fuse/fuse.h"
#include "compile/replay/frame.h"
#include "compile/replay/signature.h"
#include "core/error.h"
#include "core/header.h"
#include "core/settings.h"

#include <inttypes.h>
#include <stdlib.h>

bool tn_is_recording(void) { return core_recording(); }

static compile_recorder *recorder_for(const char *function, const tn_array *x) {
    if (core_check_array(function, "x", x)) return NULL;
    if (!core_recording()) core_fail(TN_ERROR_VALUE, "%s: this thread is not recording", function);
    return (compile_recorder *)core_self->recorder;
}

static void add_argument(compile_recorder *recorder, void *context) {
    compile_trace *trace = &recorder->trace;
    const tn_array *x = context;
    const int32_t number = compile_add_source(recorder, x, COMPILE_ARGUMENT);
    trace->sources.items[number].argument = trace->arguments.count;
    compile_push(&trace->memory, trace->arguments, number);
    if (x->dtype == TN_UINT64 && x->size == 2 &&
        (x->flags & (CORE_HOST | CORE_ROW_MAJOR | CORE_UNWRITABLE)) == (CORE_HOST | CORE_ROW_MAJOR))
        compile_push(&trace->memory, recorder->generators, number);
}

tn_array *tn_record_argument(const tn_array *x) {
    compile_recorder *recorder = recorder_for("record_argument", x);
    tn_array *proxy = recorder ? core_proxy(x) : NULL;
    if (proxy) compile_attempt(recorder, add_argument, proxy);
    return proxy;
}

static void add_result(compile_recorder *recorder, void *context) {
    compile_trace *trace = &recorder->trace;
    const tn_array *x = context;
    const int32_t number = compile_touch(recorder, x);
    compile_source *source = &trace->sources.items[number];
    source->is_result = true;
    const int64_t offset =
        x->size > 0 ? (int64_t)((uintptr_t)x->data - (uintptr_t)source->data) : 0;
    compile_push(&trace->memory, trace->results, (compile_returned){number, offset, x});
}

tn_status tn_record_result(const tn_array *x) {
    compile_recorder *recorder = recorder_for("record_result", x);
    if (!recorder) return core_failed();
    compile_attempt(recorder, add_result, (void *)x);
    return TN_OK;
}

typedef struct {
    tn_recording *recording;
    const tn_recording *previous;
    tn_status status;
} ending;

static void finish(compile_recorder *recorder, void *context) {
    ending *end = context;
    tn_recording *recording = end->recording;
    recording->memory.escape = recorder->trace.memory.escape;
    recording->snapshot_bytes = recorder->snapshot_bytes;
    compile_sweep(recorder);
    if (!recorder->dry) end->status = compile_judge(recorder, recording, end->previous);
    compile_sign(&recorder->trace, recording);
    if (recording->doubt == COMPILE_SOUND) compile_fuse(&recorder->trace, recording, recorder->dry);
}

/* A dry run leaves the generators that are not the body's own as it found them. */
static void undo_draws(const compile_trace *trace) {
    for (int32_t i = 0; i < trace->draws.count; i++) {
        const compile_draw *draw = &trace->draws.items[i];
        const char *place = draw->argument < 0
                                ? (char *)draw->place
                                : trace->sources.items[trace->arguments.items[draw->argument]].data;
        ((tn_rng *)place)->counter -= draw->count;
    }
}

static tn_status run_body(compile_recorder *recorder, tn_status (*body)(void *), void *context) {
    core_thread *self = core_thread_own();
    if (!self) return core_fail(TN_ERROR_MEMORY, "record: out of host memory");
    core_suspend_shortcuts(true);
    self->recorder = &recorder->base;
    const tn_status status = body(context);
    self->recorder = NULL;
    core_suspend_shortcuts(false);
    if (recorder->dry) undo_draws(&recorder->trace);
    if (recorder->refusal[0] && !status) return core_fail(TN_ERROR_VALUE, "%s", recorder->refusal);
    if (status && !recorder->base.failed)
        return core_fail(status, "record: the body failed with status %d", status);
    return status;
}

tn_recording *tn_record(tn_status (*body)(void *context), void *context,
                        const tn_recording *previous, uint64_t flags) {
    if (!tn_cpu()) return NULL;
    if (!body || core_recording() || flags & ~(uint64_t)TN_RECORD_EXPLAIN) {
        core_fail(TN_ERROR_VALUE, "record: %s",
                  !body              ? "body is NULL"
                  : core_recording() ? "this thread is recording already"
                                     : "flags has unknown bits");
        return NULL;
    }
    ending end = {calloc(1, sizeof *end.recording), previous, TN_OK};
    if (!end.recording) {
        core_fail(TN_ERROR_MEMORY, "record: out of host memory");
        return NULL;
    }
    compile_recorder recorder = {.base = {.note = compile_note},
                                 .dry = flags & TN_RECORD_EXPLAIN,
                                 .stack_start = __builtin_frame_address(0),
                                 .draw_base = -1};
    end.status = run_body(&recorder, body, context);
    const bool wanted = !end.status && (recorder.dry || !recorder.base.failed);
    if (wanted) compile_attempt(&recorder, finish, &end);
    if (wanted && recorder.dry && recorder.spoiled)
        end.status = core_fail(TN_ERROR_MEMORY, "explain: out of host memory");
    if (!wanted || recorder.spoiled || recorder.dry) end.recording->doubt = COMPILE_UNFIT;

    for (int32_t i = 0; i < recorder.trace.sources.count; i++)
        tn_release(recorder.trace.sources.items[i].array);
    compile_memory_end(&recorder.trace.memory);
    if (!end.status && end.recording->doubt == COMPILE_SOUND) {
        /* The body has done its work, so a failure here only costs the recording. */
        compile_frame *frame = compile_frame_take(end.recording);
        if (frame) compile_frame_give(end.recording, frame);
        if (!frame) end.recording->doubt = COMPILE_UNFIT;
    }
    if (!end.status) return end.recording;
    tn_recording_release(end.recording);
    return NULL;
}
