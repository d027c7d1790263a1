/* Runs a transform of one row. */
#include "cpu/fft/rows.h"

#include "cpu/runtime/threads.h"

#include <string.h>

/* The points in a task of a phase that only passes along the row: some microseconds of work. */
enum { STRETCH = 4096 };

typedef struct {
    const fft_row *row;
    int threads;
    char *scratch; /* the split's */
    char *spare;   /* a complex row of the split's length, and one more point */
} job;

/* The operands of such a phase. */
typedef struct {
    const fft_row *row;
    char *out;
    const char *x, *factors;
    int64_t count;
    bool conjugate;
    double scale;
} phase;

static int64_t complex_bytes(const fft_row *row) { return 2 * (int64_t)row->kernels->real_bytes; }
static int64_t split_length(const fft_row *row) { return row->split.height * row->split.width; }

CORE_INLINE double get_real(const char *reals, int64_t at, int size) {
    return size == sizeof(float) ? ((const float *)reals)[at] : ((const double *)reals)[at];
}

CORE_INLINE void set_real(char *reals, int64_t at, int size, double value) {
    if (size == sizeof(float)) {
        ((float *)reals)[at] = (float)value;
    } else {
        ((double *)reals)[at] = value;
    }
}

CORE_INLINE void set_point(char *points, int64_t at, int size, double re, double im) {
    set_real(points, 2 * at, size, re);
    set_real(points, 2 * at + 1, size, im);
}

CORE_INLINE void copy_sized(char *to, int64_t to_step, const char *from, int64_t from_step,
                            int64_t count, size_t size) {
    for (int64_t i = 0; i < count; i++) memcpy(to + i * to_step, from + i * from_step, size);
}

/* Steps are in bytes. */
static CORE_NOINLINE void copy(char *to, int64_t to_step, const char *from, int64_t from_step,
                               int64_t count, int64_t size) {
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

static bool has_whole_input(const plan_fft *plan) {
    return plan->x_step == 1 && plan->given == fft_inputs(plan->kind, plan->n);
}

/* Pads the input into the spare row. With `widen`, reals become complex there. */
static const char *gather(const job *work, const plan_fft *plan, const char *x, bool widen) {
    const int64_t wide = complex_bytes(work->row);
    const int64_t size = plan->kind == PLAN_FFT_FROM_REAL ? wide / 2 : wide;
    const int64_t step = widen ? wide : size, whole = step == size ? plan->given : 0;
    memset(work->spare + whole * step, 0,
           (size_t)((fft_inputs(plan->kind, plan->n) - whole) * step));
    copy(work->spare, step, x, plan->x_step * size, plan->given, size);
    return work->spare;
}

/* ---- The complex transform */

static void multiply_stretch(void *context, int64_t task, int worker) {
    (void)worker;
    const phase *now = context;
    const int64_t first = task * STRETCH, offset = first * complex_bytes(now->row);
    now->row->kernels->multiply_row(now->out + offset, now->x + offset, now->factors + offset,
                                    core_min(STRETCH, now->count - first), now->conjugate,
                                    now->scale);
}

static void multiply(const job *work, phase now) {
    cpu_share(work->threads, core_divide_up(now.count, STRETCH), multiply_stretch, &now);
}

/* Any two of out, x and the spare row may be the same. */
static void run_complex(const job *work, char *out, const char *x, double scale) {
    const fft_row *row = work->row;
    if (!row->chirp) {
        fft_run_split(&row->split, out, x, scale, work->scratch, work->threads);
        return;
    }
    /* An inverse is the conjugate of the forward transform of the conjugate. */
    char *spare = work->spare;
    const int64_t length = split_length(row);
    multiply(work, (phase){row, spare, x, row->chirp, row->inputs, false, 1});
    memset(spare + row->inputs * complex_bytes(row), 0,
           (size_t)((length - row->inputs) * complex_bytes(row)));
    fft_run_split(&row->split, spare, spare, 1, work->scratch, work->threads);
    multiply(work, (phase){row, spare, spare, row->spectrum, length, true, 1});
    fft_run_split(&row->split, spare, spare, 1, work->scratch, work->threads);
    multiply(work, (phase){row, out, spare, row->chirp, row->outputs, true, scale});
}

/* ---- Real rows of even length */

static void untangle_stretch(void *context, int64_t task, int worker) {
    (void)worker;
    const phase *now = context;
    now->row->kernels->untangle_row(now->out, now->x, now->factors, now->scale, now->row->points,
                                    1 + task * STRETCH,
                                    core_min(STRETCH, now->count - task * STRETCH));
}

static void untangle(const job *work, char *out, const char *x, double g) {
    phase now = {work->row, out, x, work->row->untangling, work->row->points / 2, false, g};
    cpu_share(work->threads, core_divide_up(now.count, STRETCH), untangle_stretch, &now);
}

static void run_halved(const job *work, char *out, const char *x, double scale) {
    const fft_row *row = work->row;
    const int size = row->kernels->real_bytes;
    if (row->kind == PLAN_FFT_TO_REAL) {
        const double first = get_real(x, 0, size), last = get_real(x, row->n, size);
        untangle(work, out, x, 1);
        set_point(out, 0, size, first + last, first - last);
        run_complex(work, out, out, scale);
    } else {
        run_complex(work, out, x, scale);
        const double even = get_real(out, 0, size), odd = get_real(out, 1, size);
        untangle(work, out, out, 0.5);
        set_point(out, 0, size, even + odd, 0);
        set_point(out, row->points, size, even - odd, 0);
    }
}

/* ---- Real rows of odd length */

/* The convolution is shorter for having only half as many inputs or outputs. A real result is twice
 * the real part of the transform of the half row alone, if point 0 is halved first. */
static void run_odd_convolution(const job *work, const plan_fft *plan, char *out, const char *x) {
    const int size = work->row->kernels->real_bytes;
    const bool to_real = plan->kind == PLAN_FFT_TO_REAL;
    char *spare = work->spare;
    gather(work, plan, x, true);
    if (to_real) set_point(spare, 0, size, get_real(spare, 0, size) / 2, 0);
    run_complex(work, spare, spare, to_real ? 2 * plan->scale : plan->scale);
    set_real(spare, 1, size, 0);
    const int64_t each = to_real ? size : 2 * size;
    copy(out, plan->out_step * each, spare, 2 * size, work->row->outputs, each);
}

/* The way to a real row is a real transform too, as Hartley's: take re - im of each point of the
 * whole Hermitian row, transform that, and take re + im of each point of the result. */
CORE_INLINE void run_odd_split(const job *work, const plan_fft *plan, char *out, const char *x,
                               int size) {
    const fft_split *split = &work->row->split;
    const int64_t n = plan->n, step = plan->out_step;
    const bool to_real = plan->kind == PLAN_FFT_TO_REAL;
    char *spare = work->spare;
    if (to_real) {
        set_real(spare, 0, size, get_real(x, 0, size));
        for (int64_t k = 1; k < plan->given; k++) {
            const int64_t at = 2 * k * plan->x_step;
            const double re = get_real(x, at, size), im = get_real(x, at + 1, size);
            set_real(spare, k, size, re - im);
            set_real(spare, n - k, size, re + im);
        }
        memset(spare + plan->given * size, 0, (size_t)((n + 1 - 2 * plan->given) * size));
        x = spare;
    } else if (!has_whole_input(plan)) {
        x = gather(work, plan, x, false);
    }
    fft_run_split(split, spare, x, plan->scale, work->scratch, work->threads);

    /* Each point also gives its mirror image, except in column 0, which holds its own. */
    set_real(spare, 1, size, 0);
    const int64_t kept = split->kept;
    for (int64_t first = 0; first < n; first += split->height, spare += 2 * kept * size) {
        if (to_real) {
            for (int64_t k = 0; k < kept; k++)
                set_real(out, (first + k) * step, size,
                         get_real(spare, 2 * k, size) + get_real(spare, 2 * k + 1, size));
            for (int64_t k = 1; k < kept; k++)
                set_real(out, (n - first - k) * step, size,
                         get_real(spare, 2 * k, size) - get_real(spare, 2 * k + 1, size));
        } else if (first <= n / 2) {
            /* The middle row ends at point n / 2. */
            copy(out + 2 * first * step * size, 2 * step * size, spare, 2 * size, kept, 2 * size);
        } else {
            for (int64_t k = 1; k < kept; k++)
                set_point(out, (n - first - k) * step, size, get_real(spare, 2 * k, size),
                          0 - get_real(spare, 2 * k + 1, size));
        }
    }
}

static CORE_NOINLINE void run_odd(const job *work, const plan_fft *plan, char *out, const char *x) {
    if (work->row->chirp) {
        run_odd_convolution(work, plan, out, x);
    } else if (work->row->kernels->real_bytes == sizeof(float)) {
        run_odd_split(work, plan, out, x, sizeof(float));
    } else {
        run_odd_split(work, plan, out, x, sizeof(double));
    }
}

/* ---- Any row */

static bool is_odd_real(const fft_row *row) {
    return row->kind != PLAN_FFT_COMPLEX && !row->untangling;
}

int64_t fft_row_scratch(const fft_row *row, const plan_fft *plan, int threads) {
    const bool spare =
        row->chirp || is_odd_real(row) || !has_whole_input(plan) || plan->out_step != 1;
    return core_round_up(fft_split_scratch(&row->split, threads) +
                             spare * (split_length(row) + 1) * complex_bytes(row),
                         CORE_CACHE_LINE);
}

void fft_run_row(const fft_row *row, const plan_fft *plan, char *out, const char *x, char *scratch,
                 int threads) {
    const job work = {row, threads, scratch, scratch + fft_split_scratch(&row->split, threads)};
    if (is_odd_real(row)) {
        run_odd(&work, plan, out, x);
        return;
    }
    if (!has_whole_input(plan)) x = gather(&work, plan, x, false);
    char *result = plan->out_step == 1 ? out : work.spare;
    if (row->untangling) {
        run_halved(&work, result, x, plan->scale);
    } else {
        run_complex(&work, result, x, plan->scale);
    }
    if (result == out) return;
    const int64_t size = complex_bytes(row) / (row->kind == PLAN_FFT_TO_REAL ? 2 : 1);
    copy(out, plan->out_step * size, result, size, fft_outputs(row->kind, row->n), size);
}
