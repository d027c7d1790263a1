/* Shaping and launching one pass of a Fourier transform. No kernel depends on a length: a
 * specialised one knows only the pass's form, and which of three sets of radices it needs. */
#include "gpu/plans/fft.h"

#include <string.h>

enum {
    /* 4,096 points in single precision and 2,048 in double, with their gaps. A multiprocessor holds
     * three such tiles, and still has a cache for the twiddles. */
    SINGLE_SLOTS = 4400,
    DOUBLE_SLOTS = 2400,
    MOST_NOTE_BYTES = GPU_OPERANDS * GPU_FFT_MOST_LINES * 8,
    /* A tile is cut down until each unit has this many, but not below so many points. */
    TILES_PER_UNIT = 2,
    FEWEST_POINTS = 1024,
    /* What a lane loads before it waits. With the groups that are loading at any time, that covers
     * the latency of a large GPU's memory. */
    BYTES_AHEAD = 64
};

typedef union {
    uint64_t bits;
    struct {
        uint64_t is_double : 1, index64 : 1, special : 1, most_prime : 4, form : 16;
    };
} fft_key;

gpu_fft_tile gpu_fft_tile_of(const gpu_limits *limits, bool is_double) {
    gpu_fft_tile tile =
        is_double ? (gpu_fft_tile){16, DOUBLE_SLOTS, 3} : (gpu_fft_tile){8, SINGLE_SLOTS, 4};
    /* The least is for a device with 16 KiB. */
    for (int i = 0; i < 3 && tile.slots * tile.point_bytes + MOST_NOTE_BYTES > limits->local_bytes;
         i++) {
        tile.slots /= 2;
    }
    return tile;
}

static void specialize(gpu_text *text, uint64_t bits, const gpu_limits *limits) {
    const fft_key key = {bits};
    const gpu_fft_tile tile = gpu_fft_tile_of(limits, key.is_double);
    const int source = key.form >> 4 * GPU_FFT_SOURCE & 15;
    const int loads = source >= GPU_FFT_FOLDED || key.form & GPU_FFT_CHIRPED ? 2 : 1;
    gpu_print(text,
              "#define DOUBLE %d\n#define INDEX64 %d\n#define MOST_PRIME %d\n"
              "#define TILE_SLOTS %d\n#define BANK_SHIFT %d\n#define WHOLE_POINTS %d\n"
              "#define AHEAD %d\n#define NOTES %d\n",
              key.is_double, key.index64, key.most_prime, (int)tile.slots, tile.bank_shift,
              key.special, key.special ? BYTES_AHEAD / loads / (int)tile.point_bytes : 1,
              key.special && !(key.form & GPU_FFT_PARTED) ? GPU_FFT_FROM : GPU_OPERANDS);
    if (key.special)
        gpu_print(text, "#define FORM %d\n", key.form);
    else
        gpu_print(text, "#define FORM job->form\n");
}

static const gpu_source source = {"gpu/kernels/fft/fft.cl", "fft", specialize};

/* A sequence's lines are neighbours, unless the rows are closer to each other than their points. */
static void list_lines(gpu_axes *list, const gpu_fft_pass *pass) {
    list->rank = 0;
    gpu_axes_append(
        list, pass->batch,
        (const int64_t *[GPU_OPERANDS]){pass->x->view.strides, pass->out->view.strides});
    const int64_t row_stride = core_abs(list->axes[0].strides[GPU_FFT_X]);
    const int at = row_stride > 0 && row_stride < core_abs(pass->x->step);
    for (int i = CORE_COUNT(pass->parts) - 1; i >= 0; i--) {
        if (pass->parts[i].extent <= 1) continue;
        memmove(&list->axes[at + 1], &list->axes[at], (list->rank++ - at) * sizeof(gpu_axis));
        list->axes[at] = pass->parts[i];
    }
}

/* Whether a line is closer in memory to the next one than its points are to each other. */
static bool lies_across(const gpu_axis *axis, int row, int index, int64_t step, int64_t spacing) {
    return axis->extent > 1 &&
           core_abs(axis->strides[row] + axis->strides[index] * step) < core_abs(spacing * step);
}

static int64_t lines_in_tile(const gpu_fft_job *job, const gpu_fft_tile *tile,
                             const gpu_limits *limits) {
    const bool across = job->load_across || job->store_across;
    const int64_t fewest = core_max(core_divide_up(FEWEST_POINTS, job->length.value),
                                    across ? GPU_FFT_SECTOR_BYTES / tile->point_bytes : 1);
    const int64_t share = job->line_count / (TILES_PER_UNIT * (int64_t)limits->compute_units);
    const int64_t lines =
        core_min(core_max(share, fewest), core_min(tile->slots / job->pitch, GPU_FFT_MOST_LINES));
    if (lines >= job->line_count) return job->line_count;
    /* Whole sectors, and whole rows of banks. */
    const int64_t banks = INT64_C(1) << tile->bank_shift;
    if (lines > banks) return lines - lines % banks;
    return across ? INT64_C(1) << gpu_shift_below(lines) : lines;
}

static bool is_aligned(const gpu_fft_rows *rows) {
    return (uintptr_t)rows->view.data % core_item_size(rows->view.dtype) == 0;
}

static fft_key key_for(const gpu_fft_pass *pass, const gpu_axes *list, const gpu_limits *limits) {
    const gpu_fft_job *job = &pass->job;
    int64_t reach = gpu_axes_reach(list);
    if (reach <= INT32_MAX) {
        /* Doubled, since a point may be two elements. */
        reach += core_max(
            job->given * core_abs(job->x_step),
            2 * core_max(job->kept * core_abs(job->out_step), job->length.value * job->from_step));
    }
    fft_key key = {0};
    key.is_double = pass->is_double;
    key.index64 = gpu_needs_index64(limits, reach);
    /* A CPU predicts the general kernel's branches. */
    key.special = !limits->cpu_like && gpu_is_large(limits, job->line_count * job->length.value) &&
                  is_aligned(pass->x) && is_aligned(pass->out);
    key.most_prime = !key.special || pass->most_prime > 5 ? 13 : pass->most_prime > 2 ? 5 : 2;
    key.form = key.special ? job->form : 0;
    return key;
}

tn_status gpu_fft_run_pass(tn_device *device, gpu_fft_pass *pass, bool launching) {
    const gpu_limits *limits = gpu_limits_of(device);
    const gpu_fft_tile tile = gpu_fft_tile_of(limits, pass->is_double);
    gpu_fft_job *job = &pass->job;
    gpu_axes list;
    list_lines(&list, pass);
    job->rank = list.rank;
    job->line_count = gpu_axes_size(&list, 0, list.rank);
    job->x_step = pass->x->step;
    job->out_step = pass->out->step;
    const gpu_kernel *kernel =
        gpu_kernel_get(device, &source, key_for(pass, &list, limits).bits, gpu_group_size(limits));
    if (!kernel) return core_failed();
    if (!launching) return TN_OK;

    job->pitch = (uint32_t)gpu_fft_pitch(&tile, job->length.value);
    job->load_across = lies_across(list.axes, GPU_FFT_X, GPU_FFT_FROM, job->x_step, job->from_step);
    job->store_across =
        lies_across(list.axes, GPU_FFT_OUT, GPU_FFT_TO, job->out_step, job->to_step);
    const int64_t lines = lines_in_tile(job, &tile, limits);
    job->lines = gpu_fft_divisor_of(lines);
    /* With a line for each bank, no stage has a conflict, and lanes share their twiddles. */
    job->work_across = lines >> tile.bank_shift > 0;
    const int64_t groups =
        gpu_share_tasks(&job->tasks, limits, core_divide_up(job->line_count, lines), 1);
    const char *const pointers[] = {pass->x->view.data, pass->out->view.data, pass->table};
    return gpu_launch_over(device, kernel, groups, CORE_COUNT(pointers), pointers, &list,
                           &job->space, gpu_value(job, sizeof *job));
}
