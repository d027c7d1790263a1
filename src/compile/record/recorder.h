/* The state of a thread that records, and what the files of record/ share. */
#ifndef TENON_COMPILE_RECORD_RECORDER_H
#define TENON_COMPILE_RECORD_RECORDER_H

#include "compile/trace.h"

enum { COMPILE_MOST_OPERANDS = 8 };

typedef struct {
    core_recorder base;
    compile_trace trace;
    bool dry;                /* only temporaries are written */
    bool spoiled;            /* the trace is incomplete, and nothing more is noted */
    const void *stack_start; /* what lies deeper in the stack is the body's own */
    char refusal[256];       /* the first, which fails the call even if the body goes on */

    /* sources.c */
    compile_table roots;
    COMPILE_LIST(int32_t) source_of_root;
    COMPILE_LIST(int32_t) living;     /* temporaries */
    COMPILE_LIST(int32_t) generators; /* arguments that may be a tn_rng */
    int64_t unswept_bytes, snapshot_bytes;

    /* What has been noted for the next plan. */
    int operand_count;
    const tn_array *operands[COMPILE_MOST_OPERANDS];
    int64_t piece_count;
    tn_array *const *pieces;
    int32_t constants[SCALAR_MAX_INPUTS]; /* 1 + a base, or 0 */
    int32_t draw_base;                    /* of the latest draw, or -1 if its values are fixed */
    uint64_t draw_counter;

    compile_table conversions, guards; /* so that each is listed once */
    int32_t checks;                    /* host plans so far */
} compile_recorder;

/* ---- sources.c */

/* The number of the source behind x. An array that is not known yet becomes a held one. */
int32_t compile_source_for(compile_recorder *recorder, const tn_array *x);
/* The same, or -1 for such an array. */
int32_t compile_known_source(compile_recorder *recorder, const tn_array *x);
/* Takes a reference to the root x. */
int32_t compile_add_source(compile_recorder *recorder, const tn_array *x, compile_origin origin);
/* Lets go of the temporaries that nothing else holds. */
void compile_sweep(compile_recorder *recorder);
/* Marks x as reached, and returns its source. If the host has filled a temporary and no step has
 * touched it yet, its values are saved and a step that restores them is added. */
int32_t compile_touch(compile_recorder *recorder, const tn_array *x);

/* ---- steps.c */

/* Adds the step for a plan whose operands have been noted. Returns whether it writes anything but
 * temporaries. */
bool compile_add_step(compile_recorder *recorder, tn_device *device, plan_kind kind,
                      const void *plan);
/* Adds the step that copies all of one dense array to another of its dtype and size. */
void compile_add_copy(compile_recorder *recorder, int32_t to, int32_t from);

/* ---- events.c */

tn_status compile_note(core_recorder *base, const core_event *event);
/* Runs `work`, unless the recorder is spoiled. If memory runs out, spoils it. */
void compile_attempt(compile_recorder *recorder, void (*work)(compile_recorder *, void *),
                     void *context);

/* ---- doubts.c */

/* Sets the recording's doubt and suspects, once the body has ended. Fails if the same doubt has
 * come up in `previous`, which may be NULL, and a replay would be wrong. */
tn_status compile_judge(compile_recorder *recorder, tn_recording *recording,
                        const tn_recording *previous);

#endif
