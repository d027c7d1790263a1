/* Fourier transforms, as a chain of passes.
 *
 * A sequence that fits a tile takes one launch, also if it is convolved. A longer one takes a pass
 * for each of a few factors of its length, in Stockham's order, so that nothing is transposed; a
 * convolution takes those passes twice. An even number of reals is a sequence of half as many
 * points. The kernel only transforms forwards: an inverse conjugates before and after. */
#include "gpu/plans/fft.h"

#include "gpu/plans/plans.h"
#include "gpu/runtime/memory.h"
#include "gpu/runtime/tables.h"

#include <stdlib.h>

/* The points in a line of the pass that only unfolds. Any number that fills a few warps will do. */
enum { UNFOLDED_LINE = 256 };

typedef struct {
    const plan_fft *plan;
    const gpu_fft_recipe *recipe;
    const char *table;
    bool convolves;
    int source, sink;    /* how x and out hold a sequence */
    int64_t given, kept; /* as in a job */
    gpu_fft_rows x, out, scratch[2];
    int count; /* of launches */
    /* What each launch reads, and after those what the last one writes. */
    const gpu_fft_rows *stops[2 * GPU_FFT_MOST_PASSES + 2];
} chain;

/* Views reals as complex numbers, if each pair is one aligned point. */
static bool view_pairs(gpu_fft_rows *rows, const plan_fft *plan) {
    int64_t spread = 0;
    for (int i = 0; i < plan->batch.ndim; i++) spread |= rows->view.strides[i];
    if (rows->step != 1 || spread % 2 || (uintptr_t)rows->view.data % core_item_size(plan->dtype))
        return false;
    for (int i = 0; i < plan->batch.ndim; i++) rows->view.strides[i] /= 2;
    rows->view.dtype = plan->dtype;
    return true;
}

static void find_ends(chain *c) {
    const plan_fft *plan = c->plan;
    const bool folded = c->recipe->folded;
    c->x = (gpu_fft_rows){plan->x, plan->x_step};
    c->out = (gpu_fft_rows){plan->out, plan->out_step};
    c->source = c->sink = GPU_FFT_COMPLEX;
    c->given = plan->given;
    c->kept = plan->n;
    if (plan->kind == PLAN_FFT_FROM_REAL) {
        c->sink = folded ? GPU_FFT_FOLDED : GPU_FFT_HALF;
        c->kept = plan->n / 2 + 1;
        if (folded && c->given % 2 == 0 && view_pairs(&c->x, plan))
            c->given /= 2;
        else
            c->source = folded ? GPU_FFT_PAIRS : GPU_FFT_REAL;
    } else if (plan->kind == PLAN_FFT_TO_REAL) {
        c->source = folded ? GPU_FFT_FOLDED : GPU_FFT_HALF;
        c->kept = c->recipe->points;
        if (!folded || !view_pairs(&c->out, plan)) c->sink = folded ? GPU_FFT_PAIRS : GPU_FFT_REAL;
    }
}

/* A point's mirror image is in another tile, so a long sequence is unfolded by one more launch. */
static bool unfolds_apart(const chain *c) {
    return c->sink == GPU_FFT_FOLDED && c->recipe->pass_count > 1;
}

/* The last pass of a transform can work in place, and no other. */
static void find_stops(chain *c) {
    const int passes = c->recipe->pass_count;
    c->count = passes == 1 ? 1 : passes * (1 + c->convolves) + unfolds_apart(c);
    c->stops[0] = &c->x;
    for (int i = 1; i < c->count; i++) {
        const gpu_fft_rows *before = c->stops[i - 1];
        c->stops[i] = i % passes == 0 ? before : &c->scratch[before == &c->scratch[0]];
    }
    c->stops[c->count] = &c->out;
    if (passes > 1 && !c->convolves && c->sink == GPU_FFT_COMPLEX &&
        c->x.view.data != c->out.view.data) {
        c->stops[c->count - 1] = &c->out;
    }
}

/* Dense sequences, which are interleaved if out's rows are. */
static tn_status make_scratch(tn_device *device, const chain *c, gpu_fft_rows *rows,
                              core_memory *memory) {
    const plan_space *batch = &c->plan->batch;
    int axis = batch->ndim - 1;
    *rows = (gpu_fft_rows){.view.dtype = c->plan->dtype, .step = 1};
    if (axis >= 0 && core_abs(c->out.view.strides[axis]) < core_abs(c->out.step)) {
        rows->view.strides[axis] = 1;
        rows->step = batch->shape[axis--];
    }
    int64_t size = rows->step * c->recipe->length;
    for (; axis >= 0; size *= batch->shape[axis--]) rows->view.strides[axis] = size;
    const tn_status status = gpu_allocate(device, size * core_item_size(c->plan->dtype), memory);
    rows->view.data = memory->address;
    return status;
}

static uint32_t nibble(int field, int value) { return (uint32_t)value << 4 * field; }

/* With `before` the product of the earlier passes' lengths, line q + before * p starts at that
 * index. Its result k, times root before * p * k, goes to q + before * (length * p + k). */
static void describe_lines(gpu_fft_pass *pass, const chain *c, int launch) {
    const gpu_fft_recipe *recipe = c->recipe;
    const int number = launch % recipe->pass_count;
    const gpu_fft_lines *lines = &recipe->passes[number];
    gpu_fft_job *job = &pass->job;
    pass->most_prime = lines->most_prime;
    job->length = job->results = gpu_fft_divisor_of(lines->length);
    job->stages = lines->stages;
    job->slots = lines->slots;
    job->stage_count = lines->stage_count;
    if (recipe->pass_count == 1) {
        job->results = gpu_fft_divisor_of(c->kept);
        job->form |= c->convolves ? nibble(GPU_FFT_FACTOR, GPU_FFT_BY_CHIRP) : GPU_FFT_SCRAMBLED;
        if (c->convolves) job->stage_count = 2 * lines->stage_count + 1;
        return;
    }
    int64_t before = 1;
    for (int p = 0; p < number; p++) before *= recipe->passes[p].length;
    job->from_step = recipe->length / lines->length;
    job->to_step = before;
    pass->parts[0] = (gpu_axis){before, .strides = {[GPU_FFT_FROM] = 1, [GPU_FFT_TO] = 1}};
    pass->parts[1] =
        (gpu_axis){job->from_step / before, .strides = {[GPU_FFT_FROM] = before,
                                                        [GPU_FFT_TO] = before * lines->length,
                                                        [GPU_FFT_POWER] = before}};
    int factor = GPU_FFT_BY_ROOT;
    if (number == recipe->pass_count - 1) {
        factor = !c->convolves      ? GPU_FFT_BY_ONE
                 : launch == number ? GPU_FFT_BY_FILTER
                                    : GPU_FFT_BY_CHIRP;
    }
    if (factor == GPU_FFT_BY_CHIRP) job->kept = core_min(job->kept, recipe->points);
    job->form |= GPU_FFT_PARTED | GPU_FFT_SCRAMBLED | nibble(GPU_FFT_FACTOR, factor);
}

static void describe_unfolding(gpu_fft_pass *pass) {
    gpu_fft_job *job = &pass->job;
    job->form = GPU_FFT_PARTED | nibble(GPU_FFT_SOURCE, GPU_FFT_UNFOLDED);
    job->length = job->results = gpu_fft_divisor_of(UNFOLDED_LINE);
    pass->parts[0] =
        (gpu_axis){core_divide_up(job->kept, UNFOLDED_LINE),
                   .strides = {[GPU_FFT_FROM] = UNFOLDED_LINE, [GPU_FFT_TO] = UNFOLDED_LINE}};
}

static uint64_t bits_of(double value, bool is_double) {
    uint64_t bits = 0;
    scalar_convert(&bits, is_double ? TN_FLOAT64 : TN_FLOAT32, &value, TN_FLOAT64);
    return bits;
}

static tn_status run_pass(tn_device *device, const chain *c, int launch, bool launching) {
    const plan_fft *plan = c->plan;
    const gpu_fft_recipe *recipe = c->recipe;
    const bool first = launch == 0, last = launch == c->count - 1;
    const double scale = c->sink == GPU_FFT_FOLDED ? plan->scale / 2 : plan->scale;
    gpu_fft_pass pass = {
        .batch = &plan->batch,
        .x = c->stops[launch],
        .out = c->stops[launch + 1],
        .table = c->table,
        .is_double = recipe->is_double,
        .job = {.from_step = 1,
                .to_step = 1,
                .points = recipe->points,
                .given = first ? c->given : recipe->length,
                .kept = last ? c->kept : recipe->length,
                .scale = bits_of(last ? scale : 1, recipe->is_double),
                .chirp = recipe->chirp,
                .filter = recipe->filter,
                .roots = recipe->roots,
                .fold_roots = recipe->fold_roots,
                .conjugate_x = first && plan->inverse && plan->kind != PLAN_FFT_FROM_REAL,
                .conjugate_out = last && plan->inverse && plan->kind != PLAN_FFT_TO_REAL}};
    if (first) pass.job.form |= nibble(GPU_FFT_SOURCE, c->source);
    if (first && plan->given < (plan->kind == PLAN_FFT_TO_REAL ? plan->n / 2 + 1 : plan->n))
        pass.job.form |= GPU_FFT_SHORT;
    if (first && c->convolves) pass.job.form |= GPU_FFT_CHIRPED;
    if (last) pass.job.form |= nibble(GPU_FFT_SINK, c->sink);
    if (last && unfolds_apart(c))
        describe_unfolding(&pass);
    else
        describe_lines(&pass, c, launch);
    return gpu_fft_run_pass(device, &pass, launching);
}

static tn_status transform(tn_device *device, const plan_fft *plan, const gpu_fft_recipe *recipe,
                           const char *table) {
    chain c = {.plan = plan,
               .recipe = recipe,
               .table = table,
               .convolves = recipe->length > recipe->points};
    find_ends(&c);
    find_stops(&c);
    if (c.count == 1) return run_pass(device, &c, 0, true);

    core_memory memory[2] = {0};
    tn_status status = TN_OK;
    for (int i = 1; i < c.count && !status; i++) {
        const int which = c.stops[i] == &c.scratch[1];
        if (c.stops[i] != &c.out && !memory[which].address)
            status = make_scratch(device, &c, &c.scratch[which], &memory[which]);
    }
    for (int launching = 0; launching < 2; launching++) {
        for (int i = 0; i < c.count && !status; i++) status = run_pass(device, &c, i, launching);
    }
    gpu_free(device, &memory[0]);
    gpu_free(device, &memory[1]);
    return status;
}

/* The filter's scale is that of the convolution's inverse transform. */
static tn_status transform_filter(tn_device *device, const gpu_fft_recipe *recipe, char *table) {
    gpu_fft_recipe plain = *recipe;
    plain.points = recipe->length;
    const plan_view filter = {.data = table + recipe->filter,
                              .dtype = recipe->is_double ? TN_COMPLEX128 : TN_COMPLEX64};
    const plan_fft plan = {.kind = PLAN_FFT_COMPLEX,
                           .dtype = filter.dtype,
                           .n = recipe->length,
                           .given = recipe->length,
                           .scale = 1 / (double)recipe->length,
                           .batch.size = 1,
                           .out = filter,
                           .x = filter,
                           .out_step = 1,
                           .x_step = 1};
    return transform(device, &plan, &plain, table);
}

static gpu_table *make_table(tn_device *device, uint64_t key, gpu_fft_recipe *recipe) {
    gpu_fft_find_recipe(recipe, gpu_limits_of(device));
    core_memory memory;
    if (gpu_allocate(device, recipe->bytes, &memory)) return NULL;
    char *host = calloc(recipe->bytes, 1);
    if (host) gpu_fft_fill_table(host, recipe, gpu_limits_of(device));
    tn_status status = host ? gpu_copy_in(device, memory.address, host, recipe->bytes)
                            : core_fail(TN_ERROR_MEMORY, "%s: out of host memory", device->name);
    free(host);
    if (!status && recipe->length > recipe->points)
        status = transform_filter(device, recipe, memory.address);
    if (!status) return gpu_table_add(device, key, &memory, recipe, sizeof *recipe);
    gpu_free(device, &memory);
    return NULL;
}

tn_status gpu_fft(tn_device *device, const plan_fft *plan) {
    const bool is_double = plan->dtype == TN_COMPLEX128;
    const bool folded = plan->kind != PLAN_FFT_COMPLEX && plan->n % 2 == 0;
    const uint64_t key = (uint64_t)plan->n << 2 | folded << 1 | is_double;
    gpu_table *table = NULL;
    if (gpu_table_find(device, key, &table)) return core_failed();
    if (!table) {
        gpu_fft_recipe recipe = {
            .is_double = is_double, .folded = folded, .points = plan->n >> folded};
        table = make_table(device, key, &recipe);
        if (!table) return core_failed();
    }
    const tn_status status = transform(device, plan, table->notes, table->memory.address);
    gpu_table_drop(device, table);
    return status;
}
