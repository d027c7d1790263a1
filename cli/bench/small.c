/* The small calls: what one call costs when there is almost nothing to compute. */
#include "bench/bench.h"
#include "bench/small_calls.h"

#include <math.h>

enum { LENGTH = 256, ELEMENT_THRESHOLD = 16384, SLICE_THRESHOLD = 64 };

/* With a and b all ones and out all threes, one call leaves out[i] = first + i * step. */
typedef struct {
    const char *name;
    bench_work *work;
    int first, step;
    double number;
    const char *summarised; /* its remark in the summary, or NULL if it is left out */
} call;

static const call calls[] = {{"sum", sum, 3, 0, LENGTH, "read as a number"},
                             {"add", add, 2, 0, 0, "with making and releasing the result"},
                             {"add in place", add_in_place, 4, 0, 0, ""},
                             {"subtract", subtract, 0, 0, 0, NULL},
                             {"subtract in place", subtract_in_place, 2, 0, 0, NULL},
                             {"multiply", multiply, 1, 0, 0, NULL},
                             {"multiply in place", multiply_in_place, 3, 0, 0, NULL},
                             {"cumsum", cumsum, 1, 1, 0, NULL},
                             {"cumsum in place", cumsum_in_place, 3, 3, 0, NULL},
                             {"assign", assign, 1, 0, 0, NULL}};

static tn_array *filled(const bench *b, float value) {
    float values[LENGTH];
    for (int i = 0; i < LENGTH; i++) values[i] = value;
    return tn_from_host(values, TN_DIMS(LENGTH), TN_FLOAT32, TN_ROW_MAJOR, b->device);
}

static bool run_call(bench *b, const call *c, operands *o) {
    float values[LENGTH];
    o->number = 0;
    if (keep(o, filled(b, 3)) || c->work(o, 1) ||
        tn_to_host(values, sizeof values, o->out, TN_ROW_MAJOR))
        return false;
    bool right = o->number == c->number;
    for (int i = 0; i < LENGTH; i++) right &= values[i] == (float)(c->first + i * c->step);
    /* Running sums of anything but zeros, repeated in place, would soon be infinite. */
    if (!bench_check(b, right, c->name) || keep(o, filled(b, c->work == cumsum_in_place ? 0 : 1)))
        return false;
    double seconds = bench_time(b, c->work, o);
    if (isnan(seconds)) return false;
    bench_row(b, (bench_cell[]){{.words = c->name}, {.number = seconds * 1e9}});
    if (c->summarised) bench_highlight(b, c->name, seconds, "%s", c->summarised);
    return true;
}

static bool set_thresholds(int64_t elements, int64_t slices) {
    return !tn_configure(TN_SETTING_ELEMENT_THRESHOLD, elements) &&
           !tn_configure(TN_SETTING_SLICE_THRESHOLD, slices);
}

bool bench_small(bench *b) {
    static const bench_column columns[] = {{"call", "call", 18, BENCH_WORDS},
                                           {"nanoseconds", "time ns", 10, 1}};
    bench_table(b, CLI_COUNT(columns), columns);
    int64_t elements = tn_configured(TN_SETTING_ELEMENT_THRESHOLD);
    int64_t slices = tn_configured(TN_SETTING_SLICE_THRESHOLD);
    operands o = {.a = filled(b, 1), .b = filled(b, 1)};
    bool done = set_thresholds(ELEMENT_THRESHOLD, SLICE_THRESHOLD);
    for (size_t i = 0; i < CLI_COUNT(calls) && done; i++) done = run_call(b, &calls[i], &o);
    tn_release(o.a);
    tn_release(o.b);
    tn_release(o.out);
    return set_thresholds(elements, slices) && done;
}
