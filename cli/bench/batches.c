/* The workloads on ragged rows: joints, padding, and joins whose pieces are on the host. Each row
 * of a table says what one call asks of the device, by its counters. */
#include "bench/bench.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Where an operation finds the rows and the whole, and which way the data goes. */
enum {
    TO_ROWS = 1,     /* else to the whole */
    PADDED = 2,      /* the whole is (count, longest), else flat */
    HOST_ARRAYS = 4, /* the rows are arrays on the CPU */
    HOST_MEMORY = 8, /* the rows are plain memory */
    BFLOAT16 = 16,   /* the whole's dtype; else float32 like the rows */
    SUMMARISED = 32  /* the summary shows it, at SUMMARISED_COUNT rows */
};

enum { SUMMARISED_COUNT = 4000 };

typedef struct batch batch;

typedef struct {
    const char *name;
    tn_status (*call)(batch *t);
    int flags;
} operation;

struct batch {
    bench *b;
    const operation *op;
    size_t count;
    int64_t longest, *lengths;
    float *memory, **pointers; /* count rows of `longest` elements */
    tn_array **rows, *whole;
    tn_joint *joint;
};

static tn_status concat(batch *t) { return tn_concat_into(t->whole, t->count, t->rows, 0); }
static tn_status split(batch *t) { return tn_split_into(t->count, t->rows, t->whole, 0); }
static tn_status read_joint(batch *t) { return tn_joint_read_into(t->whole, t->joint); }
static tn_status write_joint(batch *t) { return tn_joint_write(t->joint, t->whole); }
static tn_status pad(batch *t) {
    return tn_stack_padded_into(t->whole, t->count, t->rows, tn_none());
}
static tn_status unpad(batch *t) { return tn_unstack_padded_into(t->count, t->rows, t->whole); }
static tn_status pad_memory(batch *t) {
    return tn_stack_padded_from_host(t->whole, t->count, (const void *const *)t->pointers,
                                     t->lengths, tn_none());
}
static tn_status unpad_memory(batch *t) {
    return tn_unstack_padded_to_host(t->count, (void *const *)t->pointers, t->lengths, t->whole);
}

/* Exact in bfloat16, and neither the padding nor what a target starts as. */
static float value_at(size_t row, int64_t index) {
    return (float)(((int64_t)row * 7 + index) % 251 + 1);
}

static const float unwritten = -1;

static bool make_rows(batch *t) {
    int flags = t->op->flags;
    tn_device *device = flags & (HOST_ARRAYS | HOST_MEMORY) ? tn_cpu() : t->b->device;
    for (size_t row = 0; row < t->count; row++) {
        t->pointers[row] = t->memory + (int64_t)row * t->longest;
        for (int64_t i = 0; i < t->lengths[row]; i++)
            t->pointers[row][i] = flags & TO_ROWS ? unwritten : value_at(row, i);
        t->rows[row] =
            tn_from_host(t->pointers[row], 1, &t->lengths[row], TN_FLOAT32, TN_ROW_MAJOR, device);
    }
    t->joint = tn_joint_new(t->count, t->rows, 0);
    return t->joint != NULL;
}

/* Writes what the whole holds, and returns how many elements that is. */
static int64_t fill_whole(const batch *t, float *values) {
    int64_t size = 0;
    for (size_t row = 0; row < t->count; row++)
        for (int64_t i = 0; i < (t->op->flags & PADDED ? t->longest : t->lengths[row]); i++)
            values[size++] = i < t->lengths[row] ? value_at(row, i) : 0;
    return size;
}

static bool make_whole(batch *t, float *values) {
    int flags = t->op->flags;
    int64_t size = fill_whole(t, values), shape[] = {(int64_t)t->count, t->longest};
    for (int64_t i = 0; i < size && !(flags & TO_ROWS); i++) values[i] = unwritten;
    tn_array *host = tn_from_host(values, flags & PADDED ? 2 : 1, flags & PADDED ? shape : &size,
                                  TN_FLOAT32, TN_ROW_MAJOR, tn_cpu());
    tn_array *cast = tn_astype(host, flags & BFLOAT16 ? TN_BFLOAT16 : TN_FLOAT32);
    t->whole = tn_to_device(cast, t->b->device);
    tn_release(host);
    tn_release(cast);
    return t->whole != NULL;
}

static bool check_whole(const batch *t, float *expected) {
    size_t bytes = (size_t)fill_whole(t, expected) * sizeof(float);
    tn_array *host = tn_to_device(t->whole, tn_cpu()), *found = tn_astype(host, TN_FLOAT32);
    bool right = found && bench_check(t->b, !memcmp(tn_data(found), expected, bytes), t->op->name);
    tn_release(host);
    tn_release(found);
    return right;
}

static bool check_rows(const batch *t) {
    bool right = true;
    for (size_t row = 0; row < t->count; row++) {
        size_t bytes = (size_t)t->lengths[row] * sizeof(float);
        if (!(t->op->flags & HOST_MEMORY) &&
            tn_to_host(t->pointers[row], bytes, t->rows[row], TN_ROW_MAJOR))
            return false;
        for (int64_t i = 0; i < t->lengths[row]; i++)
            right &= t->pointers[row][i] == value_at(row, i);
    }
    return bench_check(t->b, right, t->op->name);
}

static tn_status repeat(void *context, int64_t repeats) {
    batch *t = context;
    tn_status status = TN_OK;
    while (repeats-- && !status) status = bench_finish(t->b->device, t->op->call(t));
    return status;
}

/* Sets the least seconds until a call returns, and what it adds to the first three counters. */
static bool watch_host(batch *t, double *seconds, double *counted) {
    enum { CALLS = 5 };
    tn_device *device = t->b->device;
    for (int call = 0; call < CALLS; call++) {
        for (tn_counter c = 0; c <= TN_COUNTER_WAITS; c++)
            counted[c] = (double)tn_device_counter(device, c);
        double start = cli_now();
        tn_status status = t->op->call(t);
        *seconds = fmin(*seconds, cli_now() - start);
        for (tn_counter c = 0; c <= TN_COUNTER_WAITS; c++)
            counted[c] = (double)tn_device_counter(device, c) - counted[c];
        if (bench_finish(device, status)) return false;
    }
    return true;
}

static bool measure(batch *t) {
    double seconds = bench_time(t->b, repeat, t), host = NAN, counted[] = {NAN, NAN, NAN};
    if (isnan(seconds) || (t->b->device != tn_cpu() && !watch_host(t, &host, counted)))
        return false;
    bench_row(t->b, (bench_cell[]){{.words = t->op->name},
                                   {.number = (double)t->count},
                                   {.number = (double)t->longest},
                                   {.number = seconds * 1e6},
                                   {.number = host * 1e6},
                                   {.number = counted[TN_COUNTER_LAUNCHES]},
                                   {.number = counted[TN_COUNTER_TRANSFERS]},
                                   {.number = counted[TN_COUNTER_WAITS]}});
    if (t->op->flags & SUMMARISED && t->count == SUMMARISED_COUNT) {
        char work[64];
        snprintf(work, sizeof work, "%s: %zu rows of up to %d", t->op->name, t->count,
                 (int)t->longest);
        bench_highlight(t->b, work, seconds, "%.3g ns an array", seconds * 1e9 / (double)t->count);
    }
    return true;
}

static bool run_row(bench *b, const operation *op, size_t count, int64_t longest) {
    batch t = {.b = b, .op = op, .count = count, .longest = longest};
    float *values = bench_allocate(b, count * (size_t)longest, sizeof(float));
    t.memory = bench_allocate(b, count * (size_t)longest, sizeof(float));
    t.lengths = bench_allocate(b, count, sizeof *t.lengths);
    t.pointers = bench_allocate(b, count, sizeof *t.pointers);
    t.rows = bench_allocate(b, count, sizeof(tn_array *));
    bool done = values && t.memory && t.lengths && t.pointers && t.rows;
    b->random = count; /* so that every operation gets the same lengths */
    for (size_t row = 0; done && row < count; row++) t.lengths[row] = bench_random(b, longest);
    done = done && make_rows(&t) && make_whole(&t, values) && !op->call(&t) &&
           (op->flags & TO_ROWS ? check_rows(&t) : check_whole(&t, values)) && measure(&t);
    tn_joint_release(t.joint);
    tn_release(t.whole);
    bench_release_all(t.rows, count);
    free(t.pointers);
    free(t.lengths);
    free(t.memory);
    free(values);
    return done;
}

static bool run_operations(bench *b, size_t count, const operation *operations) {
    static const bench_column columns[] = {{"operation", "operation", 22, BENCH_WORDS},
                                           {"arrays", "arrays", 6, 0},
                                           {"longest", "longest", 7, 0},
                                           {"microseconds", "time us", 9, 2},
                                           {"host_microseconds", "host us", 9, 2},
                                           {"launches", "launches", 8, 0},
                                           {"transfers", "transfers", 9, 0},
                                           {"waits", "waits", 5, 0}};
    static const struct {
        size_t count;
        int64_t longest;
    } sizes[] = {{64, 500}, {SUMMARISED_COUNT, 60}, {40000, 60}};
    bench_table(b, CLI_COUNT(columns), columns);
    for (size_t size = 0; size < CLI_COUNT(sizes) - b->quick; size++)
        for (size_t i = 0; i < count; i++)
            if (!run_row(b, &operations[i], sizes[size].count, sizes[size].longest)) return false;
    return true;
}

bool bench_joints(bench *b) {
    static const operation operations[] = {
        {"concat without a joint", concat, 0},
        {"read", read_joint, SUMMARISED},
        {"read as bfloat16", read_joint, BFLOAT16},
        {"write", write_joint, TO_ROWS | SUMMARISED},
        {"write from bfloat16", write_joint, TO_ROWS | BFLOAT16}};
    return run_operations(b, CLI_COUNT(operations), operations);
}

bool bench_padding(bench *b) {
    static const operation operations[] = {
        {"pad arrays", pad, PADDED | SUMMARISED},
        {"unpad into arrays", unpad, PADDED | TO_ROWS | SUMMARISED},
        {"pad host memory", pad_memory, PADDED | HOST_MEMORY},
        {"unpad to host memory", unpad_memory, PADDED | HOST_MEMORY | TO_ROWS}};
    return run_operations(b, CLI_COUNT(operations), operations);
}

bool bench_across(bench *b) {
    static const operation operations[] = {{"concat", concat, HOST_ARRAYS | SUMMARISED},
                                           {"split", split, HOST_ARRAYS | TO_ROWS | SUMMARISED},
                                           {"joint read", read_joint, HOST_ARRAYS},
                                           {"joint write", write_joint, HOST_ARRAYS | TO_ROWS},
                                           {"pad", pad, HOST_ARRAYS | PADDED},
                                           {"unpad", unpad, HOST_ARRAYS | PADDED | TO_ROWS}};
    if (b->device != tn_cpu()) return run_operations(b, CLI_COUNT(operations), operations);
    bench_note(b, "\nacross on cpu: nothing crosses, so this workload runs on GPUs only");
    return true;
}
