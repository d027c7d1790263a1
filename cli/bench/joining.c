/* The concat and split workloads, each beside a clone of the whole and the bound that follows. */
#include "bench/bench.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_AXES = 3, MAX_EXTENT = 25, FULL_TRIALS = 10, QUICK_TRIALS = 2 };
/* On the CPU, fewer arrays have no bound: the call itself is then most of the time. */
enum { FEWEST_BOUNDED = 100 };

/* A call may take so many clones of the whole, and so long for each input. */
typedef struct {
    double outermost_clones, inner_clones, seconds_per_input;
} bound;

static const bound cpu_bound = {1.5, 4, 15e-9}, gpu_bound = {4, 6, 40e-9};

/* Arrays of one shape (or of random ones, with extents of 0), at doubling counts. */
typedef struct {
    int ndim;
    int64_t shape[MAX_AXES];
    int axes; /* how many of the first are joined along */
    size_t fewest, most;
    size_t quick[3];   /* the counts of a quick run; 0 is none */
    size_t summarised; /* the count whose row-major rows are also timed array by array */
} family;

static const family random_families[] = {{1, {0}, 1, 2, 8192, {2, 128, 8192}, 8192},
                                         {2, {0}, 2, 2, 8192, {2, 128, 2048}, 2048},
                                         {3, {0}, 3, 2, 8192, {2, 128, 512}, 0}};

static const family fixed_families[] = {
    {1, {1}, 1, 2, 2048, {2, 2048}, 0},    {1, {32}, 1, 2, 2048, {2048}, 2048},
    {1, {128}, 1, 2, 2048, {2048}, 0},     {1, {1024}, 1, 2, 2048, {2, 2048}, 0},
    {2, {1, 1}, 2, 2, 1024, {1024}, 0},    {2, {32, 32}, 2, 2, 1024, {2, 1024}, 1024},
    {2, {128, 128}, 2, 2, 1024, {128}, 0}, {3, {16, 16, 16}, 3, 2, 512, {512}, 0},
    {2, {1, 600}, 1, 32, 32, {32}, 0},     {2, {1, 32}, 1, 1024, 1024, {1024}, 0},
    {2, {1, 1024}, 1, 128, 128, {128}, 0}, {2, {8192, 8192}, 2, 2, 2, {0}, 0},
    {2, {2048, 2048}, 2, 1, 0, {2}, 0},    {2, {1, 32}, 1, 50000, 50000, {50000}, 0}};

typedef struct {
    bench *b;
    bool split;
    const family *family;
    size_t count;
    int axis;
    tn_order order;

    /* One trial. In memory, the whole is (outer, its extent along the axis, inner). */
    int64_t shape[MAX_AXES], outer, inner, size;
    int64_t *lengths;
    tn_array **pieces, *whole;
    float *host, *spare; /* each as large as the whole */
} trial;

/* Seconds, summed over trials. */
typedef struct {
    double call, separate, clone, copy, allowed, bytes;
} totals;

static void choose_shapes(trial *t) {
    const family *f = t->family;
    t->outer = t->inner = 1;
    t->shape[t->axis] = 0;
    for (int axis = 0; axis < f->ndim; axis++) {
        if (axis == t->axis) continue;
        t->shape[axis] = f->shape[axis] ? f->shape[axis] : bench_random(t->b, MAX_EXTENT);
        *((axis < t->axis) == (t->order == TN_ROW_MAJOR) ? &t->outer : &t->inner) *= t->shape[axis];
    }
    for (size_t i = 0; i < t->count; i++) {
        t->lengths[i] = f->shape[0] ? f->shape[t->axis] : bench_random(t->b, MAX_EXTENT);
        t->shape[t->axis] += t->lengths[i];
    }
    t->size = t->outer * t->shape[t->axis] * t->inner;
}

/* Writes what the piece at `start` along the axis holds, and returns its bytes. */
static size_t fill_piece(const trial *t, float *values, int64_t start, int64_t length) {
    int64_t run = length * t->inner;
    for (int64_t row = 0; row < t->outer; row++)
        for (int64_t i = 0; i < run; i++)
            values[row * run + i] = bench_value((row * t->shape[t->axis] + start) * t->inner + i);
    return (size_t)(t->outer * run) * sizeof(float);
}

/* What is to be written starts as NaNs. */
static bool make_arrays(trial *t) {
    int64_t shape[MAX_AXES], start = 0;
    memcpy(shape, t->shape, sizeof shape);
    for (size_t i = 0; i < t->count; start += t->lengths[i++]) {
        shape[t->axis] = t->lengths[i];
        size_t bytes = fill_piece(t, t->host, start, t->lengths[i]);
        if (t->split) memset(t->host, 0xff, bytes);
        t->pieces[i] =
            tn_from_host(t->host, t->family->ndim, shape, TN_FLOAT32, t->order, t->b->device);
        if (!t->pieces[i]) return false;
    }
    fill_piece(t, t->host, 0, t->shape[t->axis]);
    t->whole = t->split ? tn_from_host(t->host, t->family->ndim, t->shape, TN_FLOAT32, t->order,
                                       t->b->device)
                        : tn_concat(t->count, t->pieces, t->axis);
    return t->whole != NULL;
}

static bool check(trial *t) {
    size_t room = (size_t)t->size * sizeof(float);
    if (!t->split)
        return !tn_to_host(t->spare, room, t->whole, t->order) &&
               bench_check(t->b, memcmp(t->spare, t->host, room) == 0, "concat");
    if (tn_split_into(t->count, t->pieces, t->whole, t->axis)) return false;
    int64_t start = 0;
    for (size_t i = 0; i < t->count; start += t->lengths[i++]) {
        size_t bytes = fill_piece(t, t->host, start, t->lengths[i]);
        if (tn_to_host(t->spare, bytes, t->pieces[i], t->order) ||
            !bench_check(t->b, memcmp(t->spare, t->host, bytes) == 0, "split"))
            return false;
    }
    return true;
}

static tn_status discard(tn_array *result) {
    tn_release(result);
    return result ? TN_OK : tn_error_code();
}

static tn_status call(void *context, int64_t repeats) {
    const trial *t = context;
    tn_status status = TN_OK;
    while (repeats-- && !status)
        status = bench_finish(t->b->device,
                              t->split ? tn_split_into(t->count, t->pieces, t->whole, t->axis)
                                       : discard(tn_concat(t->count, t->pieces, t->axis)));
    return status;
}

/* What a program would do without a join or a split: a slice of the whole and an assignment for
 * each piece. It is spared making the whole. */
static tn_status copy_each(void *context, int64_t repeats) {
    const trial *t = context;
    tn_status status = TN_OK;
    while (repeats-- && !status) {
        int64_t start = 0;
        for (size_t i = 0; i < t->count && !status; start += t->lengths[i++]) {
            tn_array *place = tn_slice(t->whole, t->axis, start, start + t->lengths[i], 1);
            status = t->split ? tn_assign(t->pieces[i], place) : tn_assign(place, t->pieces[i]);
            tn_release(place);
        }
        status = bench_finish(t->b->device, status);
    }
    return status;
}

static bool is_summarised(const trial *t) {
    return t->count == t->family->summarised && t->order == TN_ROW_MAJOR;
}

/* A copy in the whole's own layout. */
static tn_status clone_whole(void *context, int64_t repeats) {
    const trial *t = context;
    tn_status status = TN_OK;
    tn_order order = tn_strides(t->whole)[t->family->ndim - 1] == 1 ? TN_ROW_MAJOR : t->order;
    while (repeats-- && !status)
        status = bench_finish(t->b->device, discard(tn_copy(t->whole, order)));
    return status;
}

static tn_status copy(void *context, int64_t repeats) {
    /* Through a volatile pointer, so that the compiler keeps every copy. */
    static void *(*const volatile copy_bytes)(void *, const void *, size_t) = memcpy;
    const trial *t = context;
    while (repeats--) copy_bytes(t->spare, t->host, (size_t)t->size * sizeof(float));
    return TN_OK;
}

static bool measure(trial *t, totals *sum) {
    bool on_cpu = t->b->device == tn_cpu();
    const bound *limit = on_cpu ? &cpu_bound : &gpu_bound;
    bool outermost = tn_strides(t->whole)[t->axis] * t->shape[t->axis] == t->size;
    double clone_seconds = bench_time(t->b, clone_whole, t);
    sum->clone += clone_seconds;
    sum->call += bench_time(t->b, call, t);
    sum->copy += on_cpu ? bench_time(t->b, copy, t) : NAN;
    sum->allowed += clone_seconds * (outermost ? limit->outermost_clones : limit->inner_clones) +
                    limit->seconds_per_input * (double)t->count;
    sum->bytes += (double)t->size * sizeof(float);
    if (is_summarised(t)) sum->separate += bench_time(t->b, copy_each, t);
    return !isnan(sum->call + sum->clone + sum->separate);
}

static bool run_trial(trial t, totals *sum) {
    t.lengths = bench_allocate(t.b, t.count, sizeof *t.lengths);
    if (!t.lengths) return false;
    choose_shapes(&t);
    t.pieces = bench_allocate(t.b, t.count, sizeof(tn_array *));
    t.host = bench_allocate(t.b, (size_t)t.size, sizeof(float));
    t.spare = bench_allocate(t.b, (size_t)t.size, sizeof(float));
    bool done = t.pieces && t.host && t.spare && make_arrays(&t) && check(&t) && measure(&t, sum);
    tn_release(t.whole);
    bench_release_all(t.pieces, t.count);
    free(t.lengths);
    free(t.host);
    free(t.spare);
    return done;
}

typedef struct {
    size_t bounded, over;
    double worst;
} verdict;

static void describe_shape(char *text, size_t size, const family *f) {
    snprintf(text, size, "random %d-d", f->ndim);
    for (int axis = 0, end = 0; f->shape[0] && axis < f->ndim; axis++)
        end +=
            snprintf(text + end, size - (size_t)end, "%s%" PRId64, axis ? "x" : "", f->shape[axis]);
}

/* The summarised families have one axis or two. */
static void summarise(const trial *t, const char *shape, double seconds, double speed_up) {
    const bool vectors = t->family->ndim == 1;
    char size[80] = "", work[160];
    if (t->family->shape[0])
        snprintf(size, sizeof size, " of %s%s", vectors ? "length " : "", shape);
    if (vectors)
        snprintf(work, sizeof work, "%zu vectors%s", t->count, size);
    else
        snprintf(work, sizeof work, "%zu matrices%s, along axis %d", t->count, size, t->axis);
    bench_highlight(t->b, work, seconds, "%.1fx as fast as a copy call for each", speed_up);
    t->b->tally.speed_ups++;
    t->b->tally.least = fmin(t->b->tally.least, speed_up);
    t->b->tally.most = fmax(t->b->tally.most, speed_up);
}

static bool run_row(const trial *t, verdict *v) {
    int trials = t->family->shape[0] ? 1 : t->b->quick ? QUICK_TRIALS : FULL_TRIALS;
    totals sum = {0};
    for (int i = 0; i < trials; i++)
        if (!run_trial(*t, &sum)) return false;

    bool bounded = t->count >= FEWEST_BOUNDED || t->b->device != tn_cpu();
    double ratio = bounded ? sum.call / sum.allowed : NAN, microseconds = 1e6 / trials;
    v->bounded += bounded;
    v->over += ratio > 1;
    v->worst = fmax(v->worst, ratio);
    double speed_up = is_summarised(t) ? sum.separate / sum.call : NAN;
    char shape[64];
    describe_shape(shape, sizeof shape, t->family);
    bench_row(t->b, (bench_cell[]){{.words = shape},
                                   {.words = t->order == TN_ROW_MAJOR ? "row" : "column"},
                                   {.number = t->axis},
                                   {.number = (double)t->count},
                                   {.number = sum.bytes / trials / 1000},
                                   {.number = sum.call * microseconds},
                                   {.number = sum.clone * microseconds},
                                   {.number = ratio},
                                   {.number = sum.clone / sum.copy},
                                   {.number = speed_up}});
    if (is_summarised(t)) summarise(t, shape, sum.call / trials, speed_up);
    return true;
}

static bool run_counts(trial t, verdict *v) {
    const family *f = t.family;
    if (t.b->quick) {
        for (size_t i = 0; i < CLI_COUNT(f->quick) && (t.count = f->quick[i]); i++)
            if (!run_row(&t, v)) return false;
        return true;
    }
    for (t.count = f->fewest; t.count <= f->most; t.count *= 2)
        if (!run_row(&t, v)) return false;
    return true;
}

static bool run_families(bench *b, bool split, size_t count, const family *families) {
    static const bench_column columns[] = {{"shape", "shape", 10, BENCH_WORDS},
                                           {"order", "order", 6, BENCH_WORDS},
                                           {"axis", "axis", 4, 0},
                                           {"arrays", "arrays", 6, 0},
                                           {"kilobytes", "kB", 9, 1},
                                           {"microseconds", "time us", 10, 2},
                                           {"clone_microseconds", "clone us", 10, 2},
                                           {"of_bound", "time/bound", 10, 2},
                                           {"clone_to_memcpy", "clone/memcpy", 12, 2},
                                           {"speed_up", "speed-up", 8, 1}};
    bench_table(b, CLI_COUNT(columns), columns);
    verdict v = {0};
    for (const family *f = families; f < families + count; f++) {
        /* One axis has only one order. */
        for (tn_order order = 0; order <= (f->ndim > 1 ? TN_COLUMN_MAJOR : TN_ROW_MAJOR); order++)
            for (int axis = 0; axis < f->axes; axis++) {
                trial t = {.b = b, .split = split, .family = f, .axis = axis, .order = order};
                if (!run_counts(t, &v)) return false;
            }
    }
    const bound *limit = b->device == tn_cpu() ? &cpu_bound : &gpu_bound;
    bench_note(b, "The bound is %g clones (%g along an inner axis) + %g ns per array.",
               limit->outermost_clones, limit->inner_clones, limit->seconds_per_input * 1e9);
    bench_note(b, "%zu of %zu rows are within it; the worst takes %.2f of it.", v.bounded - v.over,
               v.bounded, v.worst);
    return true;
}

bool bench_concat_random(bench *b) {
    return run_families(b, false, CLI_COUNT(random_families), random_families);
}

bool bench_concat_fixed(bench *b) {
    return run_families(b, false, CLI_COUNT(fixed_families), fixed_families);
}

bool bench_split_random(bench *b) {
    return run_families(b, true, CLI_COUNT(random_families), random_families);
}

bool bench_split_fixed(bench *b) {
    return run_families(b, true, CLI_COUNT(fixed_families), fixed_families);
}
