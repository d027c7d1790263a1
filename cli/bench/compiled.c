/* The workload of compiled functions: a chain of steps and Adam, each beside its plain calls. */
#include "bench/bench.h"

#include <math.h>
#include <stdlib.h>

/* The arguments are this many lists of arrays, then a weak scalar. */
enum { MOST_LISTS = 4 };

typedef struct {
    const char *name;
    tn_body *body;
    size_t lists, results;
    /* Applies the body to one element of each list, and returns what is to be checked: the element
     * of the result, or else of the first list. */
    float (*on_host)(float *elements);
} program;

typedef struct {
    bench *b;
    const program *program;
    size_t count; /* of each list's arrays */
    int64_t length;
    tn_array **arguments, *result;
    tn_function *function;
} job;

static const float factor = 0.5F;

#define KEEP(array) tn_defer(scope, array)

/* (a * b + 2 * a - b) * factor */
static tn_status chain(void *context, tn_array **results, size_t count,
                       tn_array *const *arguments) {
    (void)context;
    tn_scope *scope = tn_scope_new();
    const tn_array *a = arguments[0], *b = arguments[1];
    tn_array *sum = KEEP(tn_add(KEEP(tn_multiply(a, b)), KEEP(tn_multiply(KEEP(tn_scalar(2)), a))));
    results[0] = tn_multiply(KEEP(tn_subtract(sum, b)), arguments[count - 1]);
    tn_scope_release(scope);
    return results[0] ? TN_OK : tn_error_code();
}

static float chain_on_host(float *x) { return (x[0] * x[1] + 2 * x[0] - x[1]) * factor; }

/* average = average * keep + sample * (1 - keep) */
static bool blend(tn_scope *scope, tn_array *average, const tn_array *sample, double keep) {
    return !tn_multiply_into(average, average, KEEP(tn_scalar(keep))) &&
           !tn_add_into(average, average, KEEP(tn_multiply(sample, KEEP(tn_scalar(1 - keep)))));
}

/* The lists are the parameters, gradients, means and squares. */
static tn_status adam(void *context, tn_array **results, size_t count, tn_array *const *arguments) {
    (void)context, (void)results;
    const size_t n = count / MOST_LISTS;
    tn_scope *scope = tn_scope_new();
    bool done = true;
    for (size_t i = 0; i < n && done; i++) {
        tn_array *p = arguments[i], *g = arguments[n + i];
        tn_array *m = arguments[2 * n + i], *v = arguments[3 * n + i];
        done = blend(scope, m, g, 0.9) && blend(scope, v, KEEP(tn_multiply(g, g)), 0.999);
        tn_array *scale = KEEP(tn_add(KEEP(tn_sqrt(v)), KEEP(tn_scalar(1e-8))));
        tn_array *step = KEEP(tn_divide(KEEP(tn_multiply(arguments[count - 1], m)), scale));
        done = done && !tn_subtract_into(p, p, step);
        tn_scope_clear(scope);
    }
    tn_scope_release(scope);
    return done ? TN_OK : tn_error_code();
}

static float adam_on_host(float *x) {
    x[2] = x[2] * 0.9F + x[1] * 0.1F;
    x[3] = x[3] * 0.999F + x[1] * x[1] * 0.001F;
    return x[0] -= factor * x[2] / (sqrtf(x[3]) + 1e-8F);
}

static size_t argument_count(const job *j) { return j->program->lists * j->count + 1; }

static float first_value(size_t list, size_t array, int64_t index) {
    return (float)(((int64_t)(list * 5 + array * 3) + index) % 13 + 1);
}

static bool make_arguments(job *j, float *values) {
    for (size_t k = 0; k + 1 < argument_count(j); k++) {
        for (int64_t i = 0; i < j->length; i++)
            values[i] = first_value(k / j->count, k % j->count, i);
        j->arguments[k] =
            tn_from_host(values, 1, &j->length, TN_FLOAT32, TN_ROW_MAJOR, j->b->device);
        if (!j->arguments[k]) return false;
    }
    return (j->arguments[argument_count(j) - 1] = tn_scalar(factor)) != NULL;
}

static tn_status call(job *j, bool compiled) {
    tn_release(j->result);
    j->result = NULL;
    return compiled ? tn_call(j->function, &j->result, argument_count(j), j->arguments)
                    : j->program->body(NULL, &j->result, argument_count(j), j->arguments);
}

static tn_status repeat(job *j, int64_t repeats, bool compiled) {
    tn_status status = TN_OK;
    while (repeats-- && !status) status = bench_finish(j->b->device, call(j, compiled));
    return status;
}

static tn_status repeat_compiled(void *context, int64_t repeats) {
    return repeat(context, repeats, true);
}
static tn_status repeat_plain(void *context, int64_t repeats) {
    return repeat(context, repeats, false);
}

static tn_status repeat_first(void *context, int64_t repeats) {
    job anew = *(const job *)context;
    tn_status status = TN_OK;
    while (repeats-- && !status) {
        anew.function = tn_compile(anew.program->body, NULL, anew.program->results);
        anew.result = NULL;
        status = repeat_compiled(&anew, 1);
        tn_release(anew.result);
        tn_function_release(anew.function);
    }
    return status;
}

/* The first call records, and the second replays. */
static bool check(job *j, float *found) {
    enum { CALLS = 2 };
    if (repeat_compiled(j, CALLS)) return false;
    bool right = true;
    for (size_t array = 0; array < j->count; array++) {
        const tn_array *x = j->program->results ? j->result : j->arguments[array];
        if (tn_to_host(found, (size_t)j->length * sizeof *found, x, TN_ROW_MAJOR)) return false;
        for (int64_t i = 0; i < j->length; i++) {
            float elements[MOST_LISTS], expected = 0;
            for (size_t list = 0; list < MOST_LISTS; list++)
                elements[list] = first_value(list, array, i);
            for (int step = 0; step < CALLS; step++) expected = j->program->on_host(elements);
            /* A device may round its division and square root less exactly. */
            right &= fabsf(found[i] - expected) <= 1e-5F * (1 + fabsf(expected));
        }
    }
    return bench_check(j->b, right, j->program->name);
}

static bool measure(job *j) {
    bench *b = j->b;
    int64_t before = tn_device_counter(b->device, TN_COUNTER_LAUNCHES);
    if (repeat_compiled(j, 1)) return false;
    int64_t launches = tn_device_counter(b->device, TN_COUNTER_LAUNCHES) - before;
    double seconds = bench_time_warm(b, repeat_compiled, j), plain = bench_time(b, repeat_plain, j);
    const double first = bench_time(b, repeat_first, j);
    if (isnan(seconds + plain + first)) return false;
    bench_row(b, (bench_cell[]){{.words = j->program->name},
                                {.number = (double)j->count},
                                {.number = (double)j->length},
                                {.number = seconds * 1e6},
                                {.number = plain * 1e6},
                                {.number = plain / seconds},
                                {.number = first * 1e6},
                                {.number = b->device == tn_cpu() ? NAN : (double)launches}});
    char work[64];
    if (j->count == 1)
        snprintf(work, sizeof work, "%s on %d elements", j->program->name, (int)j->length);
    else
        snprintf(work, sizeof work, "%s on %zu arrays of %d", j->program->name, j->count,
                 (int)j->length);
    bench_highlight(b, work, seconds, "%.1fx as fast as the plain calls", plain / seconds);
    return true;
}

static bool run_row(job j) {
    float *values = bench_allocate(j.b, (size_t)j.length, sizeof *values);
    j.arguments = bench_allocate(j.b, argument_count(&j), sizeof(tn_array *));
    j.function = tn_compile(j.program->body, NULL, j.program->results);
    bool done =
        values && j.arguments && make_arguments(&j, values) && check(&j, values) && measure(&j);
    tn_function_release(j.function);
    tn_release(j.result);
    bench_release_all(j.arguments, argument_count(&j));
    free(values);
    return done;
}

bool bench_compiled(bench *b) {
    static const bench_column columns[] = {{"program", "program", 10, BENCH_WORDS},
                                           {"arrays", "arrays", 6, 0},
                                           {"elements", "elements", 8, 0},
                                           {"microseconds", "time us", 10, 2},
                                           {"plain_microseconds", "plain us", 10, 2},
                                           {"speed_up", "speed-up", 8, 1},
                                           {"first_microseconds", "first call us", 13, 1},
                                           {"launches", "launches", 8, 0}};
    static const program five_steps = {"five steps", chain, 2, 1, chain_on_host},
                         adam_step = {"Adam", adam, MOST_LISTS, 0, adam_on_host};
    static const struct {
        const program *program;
        size_t count;
        int64_t length;
        bool quick;
    } rows[] = {{&five_steps, 1, 256, true},     {&five_steps, 1, 10000, false},
                {&five_steps, 1, 250000, false}, {&five_steps, 1, 4000000, true},
                {&adam_step, 300, 100, true},    {&adam_step, 1000, 100, false},
                {&adam_step, 10000, 100, false}, {&adam_step, 300, 15000, false}};
    bench_table(b, CLI_COUNT(columns), columns);
    for (size_t i = 0; i < CLI_COUNT(rows); i++) {
        job j = {
            .b = b, .program = rows[i].program, .count = rows[i].count, .length = rows[i].length};
        if ((rows[i].quick || !b->quick) && !run_row(j)) return false;
    }
    return true;
}
