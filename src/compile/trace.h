/* A trace: what one run of a compiled function's body did, free of that run's addresses.
 *
 * record/ writes it, fuse/ turns it into a recording (recording.h), and replay/ runs that. A trace
 * is a list of steps, one for each plan. A step reaches memory by accesses, each an offset in a
 * source: an argument, an array that the body holds otherwise, or a temporary that it made. */
#ifndef TENON_COMPILE_TRACE_H
#define TENON_COMPILE_TRACE_H

#include "compile/memory.h"
#include "compile/recording.h"

typedef enum { COMPILE_ARGUMENT, COMPILE_HELD, COMPILE_TEMPORARY } compile_origin;

/* Offsets in a source are bytes from `data`. */
typedef struct {
    tn_array *array; /* a reference to the root; NULL once a temporary is dead */
    tn_device *device;
    char *data;
    int64_t low, high; /* what is reached of a held array; all of any other */
    compile_origin origin;
    int32_t argument;   /* its number, if it is one */
    int32_t references; /* that the results hold on the root */
    bool wrapped;       /* held, and made in the body on another owner's memory */
    bool filled;        /* a temporary whose values the host gave it */
    bool varies;        /* its values may differ from call to call */
    bool touched, written, is_result;
    /* It lies `home_offset` into another source, or home is its own number. */
    int32_t home;
    int64_t home_offset;
} compile_source;

typedef struct {
    int32_t source; /* -1 once the access is dropped */
    int32_t step;
    int64_t offset, low, high; /* of the first element, and the range that it spans */
    int32_t pattern;           /* see pattern.h; -1 unless the step may be fused */
    int32_t field;             /* the word of the step's plan that holds the address */
    uint8_t dtype;
    bool writes;
} compile_access;

/* A number that a replay works out. It is `value`, plus (word by word) the bases from `base` on if
 * that is not -1. Until the trace is finished, base counts from the first of the scalars' bases. */
typedef struct {
    scalar_value value;
    int32_t base;
} compile_scalar;

typedef struct {
    plan_source source;
    int32_t index;   /* of an access or a scalar */
    int32_t pattern; /* of a PLAN_INDEX */
} compile_input;

/* Why a step stays out of formulas. */
typedef enum {
    COMPILE_FUSIBLE,
    COMPILE_OTHER_PLAN,
    COMPILE_NO_FORMULAS,
    COMPILE_MANY_AXES,
    COMPILE_CROSSING,
    COMPILE_REINTERPRETS,
    COMPILE_FOLD_ORDER
} compile_obstacle;

typedef struct {
    plan_kind kind;
    bool dropped;
    tn_device *device;
    int64_t size;                       /* of the work, in elements */
    int32_t first_access, access_count; /* the reads, then the writes */
    /* Where trace.plans keeps the plan, and how many words. A map is kept in the fields below. */
    int32_t plan, plan_words;
    compile_obstacle obstacle;

    /* For a map, and for a reduction that may be fused. A reduction's space is the kept axes and
     * then its row, along which out stands still. */
    int32_t shape; /* the extents, in trace.patterns */
    uint8_t op, dtype, input_count;
    compile_input inputs[SCALAR_MAX_INPUTS];

    /* For a reduction alone. */
    int64_t row;
    double divisor;
    plan_folding folding;
    bool root, in_order, plus_zero; /* with plus_zero, +0 is added to the result */
} compile_step;

typedef struct {
    int32_t source;
    int64_t offset;
    const tn_array *array; /* the caller's, which lasts as long as the trace */
} compile_returned;

typedef struct {
    compile_memory memory;
    COMPILE_LIST(compile_source) sources;
    COMPILE_LIST(compile_step) steps;
    COMPILE_LIST(compile_access) accesses;
    COMPILE_LIST(compile_scalar) scalars;
    COMPILE_LIST(int32_t) arguments; /* their sources */
    COMPILE_LIST(compile_returned) results;
    COMPILE_LIST(compile_guard) guards;
    COMPILE_LIST(compile_conversion) conversions;
    COMPILE_LIST(compile_draw) draws;
    int32_t scalar_bases;
    compile_words plans;
    compile_table patterns;
} compile_trace;

static inline compile_access *compile_accesses_of(const compile_trace *trace,
                                                  const compile_step *step) {
    return trace->accesses.items + step->first_access;
}

static inline const void *compile_plan_of(const compile_trace *trace, const compile_step *step) {
    return trace->plans.items + step->plan;
}

/* The one access by which a map or a reduction writes. */
static inline compile_access *compile_output_of(const compile_trace *trace,
                                                const compile_step *step) {
    return compile_accesses_of(trace, step) + step->access_count - 1;
}

/* Whether what is written to a source can be seen after the call. */
static inline bool compile_outlasts(const compile_source *source) {
    return source->origin != COMPILE_TEMPORARY || source->is_result;
}

#endif
