/* Running sums within segments, by the kernels of cpu/scan and so with a plain scan's bits. */
#include "cpu/segments/job.h"

#include "cpu/runtime/cpu.h"
#include "cpu/scan/kernels.h"

static const cpu_scan_kernels *kernels_of(const cpu_segments_job *job) {
    return CPU_ISA_PICK(cpu_scan_table)->sums[job->plan->dtype];
}

static void scan_batch(const cpu_segments_job *job, const cpu_batch *batch,
                       cpu_batch_memory *memory) {
    const cpu_strip rows = cpu_batch_rows(batch);
    const char *x = cpu_read_strip(job, &rows, memory->x).x;
    char *out = job->out_direct ? cpu_out_at(job, &rows) : memory->x;
    core_fold_loop *scan = kernels_of(job)->loop;
    for (int64_t i = 0; i < batch->count; i++) {
        const int64_t at = batch->bounds[i] * job->size;
        const int64_t length = batch->bounds[i + 1] - batch->bounds[i];
        if (length > 0) scan(out + at, x + at, length);
    }
    if (!job->out_direct) cpu_write_strip(job, &rows, out, job->plan->dtype);
}

static CORE_NOINLINE tn_status scan_giant(const cpu_segments_job *job, const cpu_strip *strip) {
    const plan_segments *plan = job->plan;
    const plan_scan whole = {.kind = PLAN_SUM,
                             .dtype = plan->dtype,
                             .kept = {.size = 1},
                             .out = {cpu_out_at(job, strip), plan->out_dtype, {0}},
                             .x = {(char *)cpu_x_at(job, strip), plan->x_dtype, {0}},
                             .length = strip->rows,
                             .out_step = plan->width,
                             .x_step = plan->pitch};
    return cpu_scan(&core_host, &whole);
}

static tn_status scan_strip(const cpu_segments_job *job, const cpu_strip *strip,
                            const cpu_crew *crew) {
    if (crew->threads > 1) return scan_giant(job, strip);
    const cpu_scan_kernels *kernels = kernels_of(job);
    cpu_carry carry = {.started = false};
    for (int64_t piece = 0; piece * job->piece_rows < strip->rows; piece++) {
        const cpu_strip rows = cpu_piece_of(job, strip, piece);
        const cpu_fold_block from = cpu_read_strip(job, &rows, crew->buffers);
        const cpu_scan_block block = {
            .out = job->out_direct ? cpu_out_at(job, &rows) : crew->buffers,
            .x = from.x,
            .out_pitch = (job->out_direct ? job->plan->width : rows.columns) * job->size,
            .x_pitch = from.x_pitch,
            .rows = from.rows,
            .length = from.length};
        if (job->along)
            kernels->along(&block, &carry);
        else
            kernels->across(&block, crew->states, piece * job->piece_rows);
        if (!job->out_direct) cpu_write_strip(job, &rows, block.out, job->plan->dtype);
    }
    return TN_OK;
}

static int64_t state_bytes(const cpu_segments_job *job, int64_t rows, bool shared) {
    (void)rows, (void)shared;
    return CPU_SCAN_STATES * core_round_up(job->tile * job->size, CORE_CACHE_LINE);
}

void cpu_segments_start_scan(cpu_segments_job *job) {
    /* Wider rows run in order, so only their columns and their segments are shared. */
    job->shares_strips = job->along;
    if (job->along) job->piece_rows = CPU_SEGMENT_BYTES / job->size;
    job->run_batch = scan_batch;
    job->run_strip = scan_strip;
    job->state_bytes = state_bytes;
}
