/* A recording in words: one entry for each plan, with what it stands for and why it is no more. */
#include "compile/fuse/fuser.h"

#include "core/error.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

enum { MOST_ENTRIES = 200 };

static const char *const obstacles[] = {
    [COMPILE_OTHER_PLAN] = "only element-wise steps and folds are fused",
    [COMPILE_NO_FORMULAS] = "its device fuses nothing",
    [COMPILE_MANY_AXES] = "its operands' strides need more than 4 axes",
    [COMPILE_CROSSING] = "it transposes an input, which its own kernel does faster",
    [COMPILE_REINTERPRETS] = "it reads and writes the same bytes as two dtypes",
    [COMPILE_FOLD_ORDER] = "fused, this fold would not keep its order of operations",
};

static const char *const partings[] = {
    [COMPILE_OTHER_ORDER] = "it meets their elements in another order",
    [COMPILE_OTHER_SHAPE] = "it runs over another shape",
    [COMPILE_TOO_LONG] = "together they would be too many steps",
    [COMPILE_LONG_ROWS] = "it needs the fold of a row that is too long to hold",
    [COMPILE_WAITS] = "it also needs a plan that has to run after them",
    [COMPILE_CHECKED] = "a check comes between",
};

CORE_PRINTF(2) static void print(tn_recording *recording, const char *format, ...) {
    char line[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    if (recording->text.count > 0) recording->text.count--;
    const char *next = line;
    do compile_push(&recording->memory, recording->text, *next);
    while (*next++);
}

static const char *segments_name(const plan_segments *plan) {
    static const char prefix[] = "segments.";
    static const char *const names[] = {
        [PLAN_SEGMENTS_SUM] = "segments.sum",
        [PLAN_SEGMENTS_PROD] = "segments.prod",
        [PLAN_SEGMENTS_MAX] = "segments.max",
        [PLAN_SEGMENTS_MIN] = "segments.min",
        [PLAN_SEGMENTS_ARGMAX] = "segments.argmax",
        [PLAN_SEGMENTS_ARGMIN] = "segments.argmin",
        [PLAN_SEGMENTS_MEAN] = "segments.mean",
        [PLAN_SEGMENTS_VAR] = "segments.var",
        [PLAN_SEGMENTS_LOGSUMEXP] = "segments.logsumexp",
        [PLAN_SEGMENTS_CUMULATIVE_SUM] = "segments.cumulative_sum",
        [PLAN_SEGMENTS_SOFTMAX] = "segments.softmax",
        [PLAN_SEGMENTS_LOG_SOFTMAX] = "segments.log_softmax",
        [PLAN_SEGMENTS_SORT] = "segments.sort",
        [PLAN_SEGMENTS_ARGSORT] = "segments.argsort",
        [PLAN_SEGMENTS_EXPAND] = "segments.expand",
        [PLAN_SEGMENTS_PAD] = "segments.pad",
        [PLAN_SEGMENTS_UNPAD] = "segments.unpad",
    };
    /* Without offsets, it stands for the plain function. */
    return names[plan->routine] + (plan->runs.offsets ? 0 : sizeof prefix - 1);
}

static const char *fft_name(const plan_fft *plan) {
    static const char *const names[][2] = {[PLAN_FFT_COMPLEX] = {"fft", "ifft"},
                                           [PLAN_FFT_FROM_REAL] = {"rfft", "ihfft"},
                                           [PLAN_FFT_TO_REAL] = {"hfft", "irfft"}};
    return names[plan->kind][plan->inverse];
}

static const char *name_of(const compile_trace *trace, const compile_step *step) {
#define PLAN_NAME(id, name, ...) #name,
    static const char *const kinds[] = {PLAN_KINDS(PLAN_NAME)};
    static const char *const folds[] = {"sum",    "prod",  "max",    "min", "argmax",
                                        "argmin", "count", "vecdot", "var"};
    static const char *const routines[] = {
        "solve", "inv", "det", "slogdet",  "cholesky",     "solve_triangular", "qr",
        "eigh",  "svd", "eig", "LU panel", "row exchange", "QR panel"};
    switch (step->kind) {
    case PLAN_KIND_MAP: return scalar_table[step->op].name;
    case PLAN_KIND_REDUCE:
        if (step->in_order) return "chain of additions";
        return step->op == PLAN_SUM && step->divisor != 1 ? "mean"
               : step->root                               ? "std"
                                                          : folds[step->op];
    case PLAN_KIND_PIECES:
        return ((const plan_pieces *)compile_plan_of(trace, step))->split ? "split" : "join";
    case PLAN_KIND_GEMM: return "matrix product";
    case PLAN_KIND_LINALG:
        return routines[((const plan_linalg *)compile_plan_of(trace, step))->routine];
    case PLAN_KIND_TOP: return "top_k";
    case PLAN_KIND_SEGMENTS: return segments_name(compile_plan_of(trace, step));
    case PLAN_KIND_GROUPED: return "segments.matmul";
    case PLAN_KIND_COMBINE: return "scatter_reduce";
    case PLAN_KIND_FFT: return fft_name(compile_plan_of(trace, step));
    case PLAN_KIND_HOST: return ((const plan_host *)compile_plan_of(trace, step))->function;
    default: return kinds[step->kind];
    }
}

static const char *plural(int64_t count) { return count == 1 ? "" : "s"; }

static void explain_formula(compile_fuser *fuser, const compile_batch *batch,
                            const plan_formula *plan) {
    tn_recording *recording = fuser->recording;
    int loads = 0, stores = 0;
    for (int i = 0; i < plan->term_count; i++) {
        loads += plan->terms[i].kind == PLAN_TERM_LOAD;
        stores += plan->terms[i].kind == PLAN_TERM_STORE;
    }
    print(recording, "fused");
    for (int32_t step = fuser->groups[batch->group].first, count = 0; step >= 0;
         step = fuser->groups[step].next)
        print(recording, "%s %s", count++ ? "," : ":",
              name_of(fuser->trace, &fuser->trace->steps.items[step]));
    print(recording, "\n     one pass over %" PRId64 " element%s", plan->size, plural(plan->size));
    if (plan->count > 1) print(recording, " in %" PRId64 " sets of arrays", plan->count);
    print(recording, ", reading %d array%s and writing %d\n", loads, plural(loads), stores);
}

static void explain_item(compile_fuser *fuser, const compile_batch *batch, const compile_item *item,
                         const compile_step *step) {
    tn_recording *recording = fuser->recording;
    if (item->kind == COMPILE_FORMULA) {
        explain_formula(fuser, batch, (const plan_formula *)(recording->image + item->plan));
    } else if (step->kind == PLAN_KIND_HOST) {
        print(recording, "%s runs on the host, and nothing moves across it\n",
              name_of(fuser->trace, step));
    } else {
        print(recording, "%s\n", name_of(fuser->trace, step));
        if (step->obstacle) print(recording, "     not fused: %s\n", obstacles[step->obstacle]);
    }
    for (int32_t next = fuser->groups[batch->group].first; next >= 0;
         next = fuser->groups[next].next) {
        if (!fuser->groups[next].parting) continue;
        print(recording, "     %s is not fused with earlier steps: %s\n",
              name_of(fuser->trace, &fuser->trace->steps.items[next]),
              partings[fuser->groups[next].parting]);
        break;
    }
}

void compile_explain(compile_fuser *fuser) {
    tn_recording *recording = fuser->recording;
    const int32_t steps = fuser->trace->steps.count, plans = recording->item_count;
    print(recording, "%d step%s in %d plan%s, with %" PRId64 " bytes of temporaries\n", steps,
          plural(steps), plans, plural(plans), fuser->arena_bytes);
    for (int32_t i = 0, shown = 0; i < fuser->order.count && shown < MOST_ENTRIES; i++) {
        const compile_batch *batch = &fuser->batches.items[fuser->order.items[i]];
        int32_t step;
        compile_is_formula(fuser, batch, &step);
        if (step < 0) continue;
        const compile_item *item = &recording->items[shown++];
        print(recording, "%3d. %s: ", shown, item->device->name);
        explain_item(fuser, batch, item, &fuser->trace->steps.items[step]);
    }
    if (plans > MOST_ENTRIES) print(recording, "and %d more\n", plans - MOST_ENTRIES);
    for (int32_t i = 0; i < recording->guard_count; i++) {
        if (recording->guards[i].ties)
            print(recording, "a weak scalar's value was used, so it is part of the signature\n");
        if (recording->guards[i].ties) break;
    }
}
