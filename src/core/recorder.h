/* What the rest of the library tells a thread's recorder. While a thread records a compiled
 * function, its calls run as usual, and the recorder sees the plans, the arrays behind their
 * addresses, and every value that the host reads. Without one, each note is a single test. */
#ifndef TENON_CORE_RECORDER_H
#define TENON_CORE_RECORDER_H

#include "core/thread.h"

typedef enum {
    CORE_EVENT_MADE,
    CORE_EVENT_WRAPPED,
    CORE_EVENT_FILLED,
    CORE_EVENT_OPERAND,
    CORE_EVENT_PIECES,
    CORE_EVENT_CONSTANT,
    CORE_EVENT_FITS,
    CORE_EVENT_READ,
    CORE_EVENT_EXPOSE,
    CORE_EVENT_DRAW,
    CORE_EVENT_PLAN
} core_event_kind;

/* The functions below say what each kind carries. */
typedef struct {
    core_event_kind kind;
    const tn_array *x;
    const void *data;
    int64_t number;
    tn_dtype dtype, computed;
    tn_device *device;
} core_event;

typedef struct core_recorder {
    tn_status (*note)(struct core_recorder *recorder, const core_event *event);
    bool failed; /* some call has */
} core_recorder;

static inline bool core_recording(void) { return CORE_UNLIKELY(core_self->recorder != NULL); }

#define CORE_NOTE(...)                                                                             \
    (core_recording() ? core_self->recorder->note(core_self->recorder, &(core_event){__VA_ARGS__}) \
                      : TN_OK)

/* x is a new array, or a new array on another owner's memory. */
static inline void core_note_made(const tn_array *x) { CORE_NOTE(.kind = CORE_EVENT_MADE, .x = x); }
static inline void core_note_wrapped(const tn_array *x) {
    CORE_NOTE(.kind = CORE_EVENT_WRAPPED, .x = x);
}
/* The new array x gets its values without a plan, and they are the same in every call. */
static inline void core_note_filled(const tn_array *x) {
    CORE_NOTE(.kind = CORE_EVENT_FILLED, .x = x);
}

/* The very next plan has an address in x, which may be NULL. */
static inline void core_note_operand(const tn_array *x) {
    CORE_NOTE(.kind = CORE_EVENT_OPERAND, .x = x);
}
/* The tables of this operation's plans list these arrays, in this order. */
static inline void core_note_pieces(size_t count, tn_array *const *arrays) {
    CORE_NOTE(.kind = CORE_EVENT_PIECES, .data = arrays, .number = (int64_t)count);
}
/* That input of the very next map is the weak scalar x, rounded to dtype and passed as `computed`.
 */
static inline void core_note_constant(int input, const tn_array *x, tn_dtype dtype,
                                      tn_dtype computed) {
    CORE_NOTE(.kind = CORE_EVENT_CONSTANT, .x = x, .number = input, .dtype = dtype,
              .computed = computed);
}
/* The call goes on only because the weak integer x fits dtype. */
static inline void core_note_fits(const tn_array *x, tn_dtype dtype) {
    CORE_NOTE(.kind = CORE_EVENT_FITS, .x = x, .dtype = dtype);
}
/* The next random map draws `count` values from rng, which then advances. */
static inline void core_note_draw(tn_rng *rng, int64_t count) {
    CORE_NOTE(.kind = CORE_EVENT_DRAW, .data = rng, .number = count);
}

/* Ask before the host reads x's values, or hands out its address. Each fails if a replay could not
 * follow what comes of that. */
static inline tn_status core_check_read(const char *function, const tn_array *x) {
    return CORE_NOTE(.kind = CORE_EVENT_READ, .x = x, .data = function);
}
static inline tn_status core_check_expose(const char *function, const tn_array *x) {
    return CORE_NOTE(.kind = CORE_EVENT_EXPOSE, .x = x, .data = function);
}

/* What is done between these two is not recorded. */
static inline core_recorder *core_pause(void) {
    core_recorder *recorder = core_self->recorder;
    if (recorder) core_self->recorder = NULL;
    return recorder;
}
static inline void core_resume(core_recorder *recorder) {
    if (recorder) core_self->recorder = recorder;
}

#endif
