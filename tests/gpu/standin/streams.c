/* The stand-in's streams and events. A command runs only once something waits for it. */
#include "internal.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_STREAMS = 256, LEGACY_STREAM = 1 };

typedef struct command {
    struct command *next;
    void (*run)(void *data);
    max_align_t data[];
} command;

struct CUstream_st {
    CUcontext context;
    bool legacy, blocking, destroyed;
    command *first, *last;
    uint64_t queued, done;
};

/* So many commands into a stream. */
typedef struct {
    CUstream stream;
    uint64_t count;
} point;

struct CUevent_st {
    CUcontext context;
    int count;
    point points[MOST_STREAMS];
};

/* Never reused, so that an event may outlive its stream. */
static struct CUstream_st streams[MOST_STREAMS];
static int stream_count;

static CUstream new_stream(bool legacy, bool blocking) {
    if (stream_count == MOST_STREAMS) standin_abort("too many streams");
    streams[stream_count] =
        (struct CUstream_st){.context = standin_current(), .legacy = legacy, .blocking = blocking};
    return &streams[stream_count++];
}

static CUstream any_stream(CUstream stream) {
    if ((uintptr_t)stream > LEGACY_STREAM) {
        if (stream->destroyed) standin_abort("a destroyed stream");
        return stream;
    }
    for (CUstream s = streams; s < streams + stream_count; s++) {
        if (s->legacy && s->context == standin_current()) return s;
    }
    return new_stream(true, true);
}

static CUstream own_stream(CUstream stream) {
    stream = any_stream(stream);
    if (stream->context != standin_current()) standin_abort("a stream of another context");
    return stream;
}

static void run_to(void *data) {
    const point *goal = data;
    for (CUstream stream = goal->stream; stream->done < goal->count; stream->done++) {
        command *next = stream->first;
        stream->first = next->next;
        next->run(next->data);
        free(next);
        standin_totals.queued--;
    }
}

static void append(CUstream stream, void (*run)(void *data), const void *data, size_t bytes) {
    command *fresh = malloc(sizeof *fresh + bytes);
    if (!fresh) standin_abort("no memory for a command");
    *fresh = (command){.run = run};
    if (bytes) memcpy(fresh->data, data, bytes);
    *(stream->first ? &stream->last->next : &stream->first) = fresh;
    stream->last = fresh;
    stream->queued++;
    standin_totals.queued++;
}

/* The legacy stream and the blocking streams of its context wait for each other. */
static void order_with_legacy(CUstream stream) {
    for (CUstream s = streams; s < streams + stream_count && stream->blocking; s++) {
        if (s->context == stream->context && s->blocking && s->legacy != stream->legacy &&
            s->first) {
            append(stream, run_to, &(point){s, s->queued}, sizeof(point));
        }
    }
}

void standin_push(CUstream stream, void (*run)(void *data), const void *data, size_t bytes) {
    stream = own_stream(stream);
    order_with_legacy(stream);
    append(stream, run, data, bytes);
}

void standin_finish(CUstream stream) {
    stream = own_stream(stream);
    if (stream->legacy) order_with_legacy(stream);
    run_to(&(point){stream, stream->queued});
}

CUresult standin_enqueue(CUstream stream, void (*run)(void *data), const void *data, size_t bytes) {
    CALL(true);
    standin_push(stream, run, data, bytes);
    return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
    CALL(true);
    *stream = new_stream(false, flags != CU_STREAM_NON_BLOCKING);
    return CUDA_SUCCESS;
}

CUresult cuStreamDestroy_v2(CUstream stream) {
    RELEASE(true);
    standin_finish(stream);
    stream->destroyed = true;
    return due;
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext *context) {
    CALL(true);
    *context = any_stream(stream)->context;
    return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream stream) {
    CALL(true);
    standin_finish(stream);
    return CUDA_SUCCESS;
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
    CALL(true);
    if (flags) return CUDA_ERROR_INVALID_VALUE;
    for (int i = 0; i < event->count; i++) {
        append(any_stream(stream), run_to, &event->points[i], sizeof(point));
    }
    return CUDA_SUCCESS;
}

/* ---- Events */

CUresult cuEventCreate(CUevent *event, unsigned flags) {
    CALL(true);
    if (flags & ~(unsigned)CU_EVENT_DISABLE_TIMING) return CUDA_ERROR_INVALID_VALUE;
    *event = calloc(1, sizeof **event);
    if (!*event) return CUDA_ERROR_OUT_OF_MEMORY;
    (*event)->context = standin_current();
    standin_totals.events++;
    return CUDA_SUCCESS;
}

CUresult cuEventDestroy_v2(CUevent event) {
    RELEASE(true);
    free(event);
    standin_totals.events--;
    return due;
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
    CALL(true);
    stream = own_stream(stream);
    if (event->context != stream->context) standin_abort("an event of another context");
    order_with_legacy(stream);
    event->count = 1;
    event->points[0] = (point){stream, stream->queued};
    return CUDA_SUCCESS;
}

CUresult cuCtxRecordEvent(CUcontext context, CUevent event) {
    CALL(false);
    if (event->context != context) standin_abort("an event of another context");
    event->count = 0;
    for (CUstream s = streams; s < streams + stream_count; s++) {
        if (s->context == context) event->points[event->count++] = (point){s, s->queued};
    }
    return CUDA_SUCCESS;
}

CUresult cuEventQuery(CUevent event) {
    CALL(true);
    for (int i = 0; i < event->count; i++) {
        if (event->points[i].stream->done < event->points[i].count) return CUDA_ERROR_NOT_READY;
    }
    return CUDA_SUCCESS;
}

CUresult cuEventSynchronize(CUevent event) {
    CALL(true);
    for (int i = 0; i < event->count; i++) run_to(&event->points[i]);
    return CUDA_SUCCESS;
}
