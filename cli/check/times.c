/* A few times, which show whether a device that is right is also as fast as it should be. */
#include "bench/bench.h"
#include "check/check.h"

#include <math.h>

enum { LONG = 1 << 23, SORTED = 1 << 20, SIDE = 1024, PIECES = 4096, PIECE = 32 };

typedef struct operands operands;

typedef struct {
    const char *name;
    tn_array *(*call)(const operands *o);
    double amount;    /* in one call */
    const char *unit; /* of 1e9 of the amount a second */
} timing;

struct operands {
    const timing *timing;
    tn_device *device;
    tn_array *host, *x, *y, *keys, *matrix, *pieces[PIECES];
};

static tn_array *add_small(const operands *o) { return tn_add(o->pieces[0], o->pieces[1]); }
static tn_array *upload(const operands *o) { return tn_to_device(o->host, o->device); }
static tn_array *add(const operands *o) { return tn_add(o->x, o->y); }
static tn_array *sum(const operands *o) {
    return tn_sum(o->x, TN_ALL_AXES, TN_DEFAULT_DTYPE, false);
}
static tn_array *join(const operands *o) { return tn_concat(PIECES, o->pieces, 0); }
static tn_array *sort(const operands *o) { return tn_sort(o->keys, 0, false, true); }
static tn_array *multiply(const operands *o) { return tn_matmul(o->matrix, o->matrix); }

static const timing timings[] = {
    {"add 32 elements", add_small, 0, NULL},
    {"upload 32 MiB", upload, 4.0 * LONG, "GB/s"},
    {"add 32 MiB to 32 MiB", add, 3 * 4.0 * LONG, "GB/s"},
    {"sum 32 MiB", sum, 4.0 * LONG, "GB/s"},
    {"join 4,096 arrays of 32", join, 0, NULL},
    {"sort 2^20 elements", sort, 0, NULL},
    {"multiply 1024x1024 matrices", multiply, 2.0 * SIDE *SIDE *SIDE, "GFLOP/s"}};

static tn_status repeat(void *context, int64_t repeats) {
    const operands *o = context;
    tn_status status = TN_OK;
    while (repeats-- && !status) {
        tn_array *result = o->timing->call(o);
        status = bench_finish(o->device, result ? TN_OK : tn_error_code());
        tn_release(result);
    }
    return status;
}

bool check_print_times(tn_device *device) {
    tn_scope *scope = tn_scope_new();
    tn_rng rng = {0};
    operands o = {.device = device};
    o.host = tn_defer(scope, tn_random_uniform(&rng, -1, 1, TN_DIMS(LONG), TN_FLOAT32, tn_cpu()));
    o.x = tn_defer(scope, tn_to_device(o.host, device));
    o.y = tn_defer(scope, tn_to_device(o.host, device));
    o.keys = tn_defer(scope, tn_slice(o.x, 0, 0, SORTED, 1));
    o.matrix = tn_defer(scope, tn_reshape(tn_defer(scope, tn_slice(o.x, 0, 0, SIDE * SIDE, 1)),
                                          TN_DIMS(SIDE, SIDE)));
    for (int64_t i = 0; i < PIECES; i++)
        o.pieces[i] = tn_defer(scope, tn_slice(o.x, 0, 2 * i * PIECE, (2 * i + 1) * PIECE, 1));

    const bench clock = {.device = device};
    double seconds = 0;
    puts("  Times in float32, each with a wait for the device:");
    for (o.timing = timings; o.timing < timings + CLI_COUNT(timings); o.timing++) {
        seconds = bench_time(&clock, repeat, &o);
        if (isnan(seconds)) break;
        printf("    %-28s %8s", o.timing->name, cli_duration(seconds).text);
        if (o.timing->unit) printf("  %.1f %s", o.timing->amount / seconds / 1e9, o.timing->unit);
        putchar('\n');
    }
    tn_scope_release(scope);
    return !isnan(seconds);
}
