/* One pass of a Fourier transform. A group loads a tile of lines into local memory, takes them
 * through the stages that the table lists, and stores them.
 *
 * The stages decimate in frequency, in place, so a line may fill the tile and any number of lanes
 * can share the work. They leave the results in the order of their reversed digits, and the table's
 * `slots` say where each is. The same stages, transposed and taken backwards, start from that
 * order, so a convolution needs no reordering.
 *
 * FORM is a constant, or else job->form. WHOLE_POINTS says that x and out are aligned to points. */
#include "gpu/kernels/fft/points.h"

#include "gpu/kernels/common/space.h"
#include "gpu/kernels/fft/butterflies.h"
#include "gpu/kernels/fft/ends.h"

FUNCTION void filter_tile(LOCAL point *tile, const gpu_fft_job *job, GLOBAL const char *table) {
    for (uint32_t i = LOCAL_ID; i < job->lines.value * job->length.value; i += GROUP_SIZE) {
        uint32_t line;
        const uint32_t k = find_item(&line, i, job->lines, job->length, job->work_across);
        LOCAL point *at = tile + line * job->pitch + IN_TABLE(uint16_t, job->slots)[k];
        *at = conjugate(times(*at, IN_TABLE(point, job->filter)[k]));
    }
}

FUNCTION void run_stage(LOCAL point *tile, const gpu_fft_job *job, GLOBAL const char *table,
                        uint32_t number) {
    const gpu_fft_stage stage = IN_TABLE(gpu_fft_stage, job->stages)[number];
    GLOBAL const point *twiddles = IN_TABLE(point, stage.twiddles);
    if (CONVOLVES && stage.radix == 1) filter_tile(tile, job, table);
#define TRY(r)                                                                                     \
    if (stage.radix == r) stage_##r(tile, job, &stage, twiddles, CONVOLVES &&stage.transposed)
    TRY(2);
    TRY(4);
    TRY(8);
#if !DOUBLE
    TRY(16);
#endif
#if MOST_PRIME >= 5
    TRY(3);
    TRY(5);
#endif
#if MOST_PRIME >= 13
    TRY(7);
    TRY(11);
    TRY(13);
#endif
}

/* In the last tile, the lines past the end repeat the last one. */
FUNCTION void note_lines(LOCAL offset_type *notes, const gpu_fft_job *job,
                         GLOBAL const gpu_axis *far, index_type first, uint32_t live) {
    for (uint32_t line = LOCAL_ID; line < job->lines.value; line += GROUP_SIZE) {
        offset_type offsets[GPU_OPERANDS] = {0};
        index_type where[2];
        locate(offsets, NOTES, where, first + LESSER(line, live - 1), &job->space, far, job->rank);
#pragma unroll
        for (int k = 0; k < NOTES; k++) OF_LINE(k) = offsets[k];
    }
}

/* Three groups hide each other's loads and barriers, and have 80 registers a lane. The compiler
 * would take a few more. Only the large primes in double precision need many more. */
#ifdef GPU_CUDA
#undef KERNEL
#define KERNEL                                                                                     \
    extern "C" __global__ void __launch_bounds__(GROUP_SIZE, DOUBLE &&MOST_PRIME > 5 ? 2 : 3)
#endif

KERNEL fft(POINTER_PARAMETER(x), POINTER_PARAMETER(out), POINTER_PARAMETER(table),
           POINTER_PARAMETER(far), VALUE_PARAMETER(gpu_fft_job, job)) {
    LOCAL_ARRAY point tile[TILE_SLOTS];
    LOCAL_ARRAY offset_type notes[NOTES * GPU_FFT_MOST_LINES];
    GLOBAL const char *table = POINTER(const char, table);
    const index_type end = end_of_tasks(&job.tasks);
    for (index_type task = first_task(&job.tasks); task < end; task++) {
        const index_type first = task * job.lines.value;
        const uint32_t live = (uint32_t)LESSER((index_type)job.line_count - first, job.lines.value);
        note_lines(notes, &job, POINTER(const gpu_axis, far), first, live);
        BARRIER();
        load_tile(tile, notes, &job, table, POINTER(const real, x));
        BARRIER();
        for (uint32_t number = 0; number < job.stage_count; number++) {
            run_stage(tile, &job, table, number);
            BARRIER();
        }
        store_tile(POINTER(real, out), tile, notes, &job, table, live);
        BARRIER();
    }
}
