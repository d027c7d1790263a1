/* Runs a transform of one row. Each phase is a set of independent tasks that threads may share. */
#include "cpu/fft/rows.h"

#include "cpu/runtime/threads.h"

#include <string.h>

/* The points in a task of a phase that only passes along the row: some microseconds of work. */
enum { STRETCH = 4096 };

typedef struct {
    const fft_row *row;
    int threads;
    char *own;     /* each thread's buffer for the split's first half */
    char *buffers; /* those of its second half */
    char *spare;   /* a complex row of the split's length, and one more point */
    /* The operands of the phase that is running. */
    char *out;
    const char *x;
    const void *factors;
    int64_t count;
    double scale;
    bool conjugate;
} job;

static int64_t complex_bytes(const fft_row *row) { return 2 * (int64_t)row->kernels->real_bytes; }
static int64_t split_length(const fft_row *row) { return row->split.height * row->split.width; }
static int64_t groups_of(const fft_row *row, int64_t columns) {
    return (columns + row->kernels->lanes - 1) >> __builtin_ctz((unsigned)row->kernels->lanes);
}

CORE_INLINE void share(job *work, int64_t count, cpu_task *task) {
    if (work->threads > 1) {
        cpu_share(work->threads, count, task, work);
    } else {
        for (int64_t i = 0; i < count; i++) task(work, i, 0);
    }
}

/* ---- The complex transform */

static fft_group columns_of(const fft_row *row, const char *matrix, int64_t width, int64_t group,
                            const fft_place *places, int64_t reals) {
    const int64_t first = group * row->kernels->lanes;
    return (fft_group){.data = (char *)matrix + first * complex_bytes(row),
                       .rows = (int)core_min(row->kernels->lanes, width - first),
                       .parts = 2,
                       .step = width * complex_bytes(row),
                       .reals = reals,
                       .places = places};
}

static void transform_down(void *context, int64_t group, int worker) {
    const job *work = context;
    const fft_row *row = work->row;
    const fft_split *split = &row->split;
    const fft_lanes *down = split->down;
    char *own = work->own + worker * down->bytes;
    const fft_group from = columns_of(row, work->x, split->width, group, down->in, down->in_reals);
    row->kernels->load[FFT_COLUMNS](own, &from);
    fft_run_lanes(down, own);
    const int64_t padded = groups_of(row, split->height) * row->kernels->lanes;
    row->kernels->hand_over(
        own,
        &(fft_handover){.buffers = work->buffers,
                        .pitch = split->along->bytes,
                        .from = down->out,
                        .to = split->along->in + 2 * group * row->kernels->lanes,
                        .fine = split->fine,
                        .coarse = (const char *)split->coarse + group * padded * complex_bytes(row),
                        .count = padded});
}

static void transform_along(void *context, int64_t group, int worker) {
    (void)worker;
    const job *work = context;
    const fft_row *row = work->row;
    const fft_lanes *along = row->split.along;
    char *buffer = work->buffers + group * along->bytes;
    fft_run_lanes(along, buffer);
    const fft_group to =
        columns_of(row, work->out, row->split.height, group, along->out, along->out_reals);
    row->kernels->store[FFT_COLUMNS](buffer, &to, work->scale);
}

static void run_split(job *work, char *out, const char *x, double scale) {
    work->out = out, work->x = x, work->scale = scale;
    share(work, groups_of(work->row, work->row->split.width), transform_down);
    share(work, groups_of(work->row, work->row->split.height), transform_along);
}

static void multiply_stretch(void *context, int64_t task, int worker) {
    (void)worker;
    const job *work = context;
    const int64_t first = task * STRETCH, offset = first * complex_bytes(work->row);
    work->row->kernels->multiply_row(
        work->out + offset, work->x + offset, (const char *)work->factors + offset,
        core_min(STRETCH, work->count - first), work->conjugate, work->scale);
}

static void multiply(job *work, char *out, const char *x, const void *factors, int64_t count,
                     bool conjugate, double scale) {
    work->out = out, work->x = x, work->factors = factors, work->count = count;
    work->conjugate = conjugate, work->scale = scale;
    share(work, core_divide_up(count, STRETCH), multiply_stretch);
}

/* Any two of out, x and the spare row may be the same. Without a convolution, it reads and writes
 * every point. */
static void run_complex(job *work, char *out, const char *x, double scale) {
    const fft_row *row = work->row;
    if (!row->chirp) {
        run_split(work, out, x, scale);
        return;
    }
    /* An inverse is the conjugate of the forward transform of the conjugate. */
    const int64_t length = split_length(row);
    multiply(work, work->spare, x, row->chirp, row->inputs, false, 1);
    memset(work->spare + row->inputs * complex_bytes(row), 0,
           (size_t)((length - row->inputs) * complex_bytes(row)));
    run_split(work, work->spare, work->spare, 1);
    multiply(work, work->spare, work->spare, row->spectrum, length, true, 1);
    run_split(work, work->spare, work->spare, 1);
    multiply(work, out, work->spare, row->chirp, row->outputs, true, scale);
}

/* ---- Real transforms */

static double real_at(const fft_row *row, const char *reals, int64_t at) {
    return row->kernels->real_bytes == sizeof(float) ? ((const float *)reals)[at]
                                                     : ((const double *)reals)[at];
}

static void set_point(const fft_row *row, char *points, int64_t at, double re, double im) {
    if (row->kernels->real_bytes == sizeof(float)) {
        ((float *)points)[2 * at] = (float)re, ((float *)points)[2 * at + 1] = (float)im;
    } else {
        ((double *)points)[2 * at] = re, ((double *)points)[2 * at + 1] = im;
    }
}

static void untangle_stretch(void *context, int64_t task, int worker) {
    (void)worker;
    const job *work = context;
    const fft_row *row = work->row;
    row->kernels->untangle_row(
        work->out, work->x, row->untangling, row->kind == PLAN_FFT_TO_REAL ? 1 : 0.5, row->points,
        1 + task * STRETCH, core_min(STRETCH, row->points / 2 - task * STRETCH));
}

static void untangle(job *work, char *out, const char *x) {
    work->out = out, work->x = x;
    share(work, core_divide_up(work->row->points / 2, STRETCH), untangle_stretch);
}

static void run_halved(job *work, char *out, const char *x, double scale) {
    const fft_row *row = work->row;
    if (row->kind == PLAN_FFT_TO_REAL) {
        const double first = real_at(row, x, 0), last = real_at(row, x, row->n);
        untangle(work, out, x);
        set_point(row, out, 0, first + last, first - last);
        run_complex(work, out, out, scale);
    } else {
        run_complex(work, out, x, scale);
        const double even = real_at(row, out, 0), odd = real_at(row, out, 1);
        untangle(work, out, out);
        set_point(row, out, 0, even + odd, 0);
        set_point(row, out, row->points, even - odd, 0);
    }
}

/* ---- Any row */

CORE_INLINE void copy_sized(char *to, int64_t to_step, const char *from, int64_t from_step,
                            int64_t count, size_t size) {
    for (int64_t i = 0; i < count; i++) memcpy(to + i * to_step, from + i * from_step, size);
}

/* Steps are in bytes. */
static void copy(char *to, int64_t to_step, const char *from, int64_t from_step, int64_t count,
                 int64_t size) {
    if (to_step == size && from_step == size) {
        memcpy(to, from, (size_t)(count * size));
    } else if (size == 4) {
        copy_sized(to, to_step, from, from_step, count, 4);
    } else if (size == 8) {
        copy_sized(to, to_step, from, from_step, count, 8);
    } else {
        copy_sized(to, to_step, from, from_step, count, 16);
    }
}

static bool is_widened(const fft_row *row) {
    return row->kind != PLAN_FFT_COMPLEX && !row->untangling;
}

static bool copies_input(const fft_row *row, const plan_fft *plan) {
    return plan->x_step != 1 || plan->given < fft_inputs(row->kind, row->n) || is_widened(row);
}

static bool copies_output(const fft_row *row, const plan_fft *plan) {
    return plan->out_step != 1 || is_widened(row);
}

static int64_t buffers_bytes(const fft_row *row) {
    return groups_of(row, row->split.height) * row->split.along->bytes;
}

int64_t fft_row_scratch(const fft_row *row, const plan_fft *plan, int threads) {
    const bool spare = row->chirp || copies_input(row, plan) || copies_output(row, plan);
    return core_round_up(threads * row->split.down->bytes + buffers_bytes(row) +
                             spare * (split_length(row) + 1) * complex_bytes(row),
                         CORE_CACHE_LINE);
}

/* A real row of odd length is widened to a complex one, as in builder.c. */
void fft_run_row(const fft_row *row, const plan_fft *plan, char *out, const char *x, char *scratch,
                 int threads) {
    job work = {.row = row, .threads = threads, .own = scratch};
    work.buffers = scratch + threads * row->split.down->bytes;
    work.spare = work.buffers + buffers_bytes(row);
    const bool widened = is_widened(row), to_real = row->kind == PLAN_FFT_TO_REAL;
    const int64_t wide = complex_bytes(row);
    if (copies_input(row, plan)) {
        const int64_t size = row->kind == PLAN_FFT_FROM_REAL ? wide / 2 : wide;
        const int64_t step = widened ? wide : size,
                      count = widened ? row->n : fft_inputs(row->kind, row->n),
                      whole = step == size ? plan->given : 0;
        memset(work.spare + whole * step, 0, (size_t)((count - whole) * step));
        copy(work.spare, step, x, plan->x_step * size, plan->given, size);
        x = work.spare;
    }

    char *result = copies_output(row, plan) ? work.spare : out;
    if (row->untangling) {
        run_halved(&work, result, x, plan->scale);
    } else {
        if (to_real) set_point(row, work.spare, 0, real_at(row, x, 0) / 2, 0);
        run_complex(&work, result, x, to_real ? 2 * plan->scale : plan->scale);
        if (widened && !to_real) set_point(row, result, 0, real_at(row, result, 0), 0);
    }

    if (result != out) {
        const int64_t size = to_real ? wide / 2 : wide;
        copy(out, plan->out_step * size, result, widened ? wide : size,
             fft_outputs(row->kind, row->n), size);
    }
}
