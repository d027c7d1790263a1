/* softmax, log_softmax and logsumexp of segments, with one exp for each element.
 *
 * A shift is the greatest element, made finite. A slice of nothing but -inf then has the sum 0, and
 * one with +inf the sum inf, and both have the right logarithm. Each piece of a strip has a shift
 * and a sum of its own, and gets the weight exp(its shift - the greatest shift).
 *
 * A batch spreads each segment's value over its elements, so that exp runs on full vectors. */
#include "cpu/segments/job.h"

#include "cpu/map/table.h"

#include <math.h>

enum {
    /* An element costs about as much as this many of a sum. */
    EXP_COST = 4,
    /* Beyond this length, spreading values costs more than a segment's own calls. */
    SHORT_ROWS = 128
};

static const cpu_softmax_kernels *kernels_of(const cpu_segments_job *job) {
    return job->plan->dtype == TN_FLOAT32 ? job->table->softmax32 : job->table->softmax64;
}

/* a = a op b */
static void apply(const cpu_segments_job *job, scalar_op op, char *a, const char *b,
                  int64_t count) {
    cpu_maps.binary[op][job->plan->dtype](a, a, b, count, CORE_NO_CONSTANT);
}

/* Turns sums into what the routine needs: its results, factors or logarithms. */
static void conclude(const cpu_segments_job *job, char *sums, const char *shifts, int64_t count) {
    const plan_segments_routine routine = job->plan->routine;
    if (routine != PLAN_SEGMENTS_LOGSUMEXP)
        kernels_of(job)->settle(sums, count, routine == PLAN_SEGMENTS_SOFTMAX);
    if (routine != PLAN_SEGMENTS_SOFTMAX) apply(job, SCALAR_OP_LOG, sums, NULL, count);
    if (routine == PLAN_SEGMENTS_LOGSUMEXP) apply(job, SCALAR_OP_ADD, sums, shifts, count);
}

static void softmax_batch(const cpu_segments_job *job, const cpu_batch *batch,
                          cpu_batch_memory *memory) {
    const plan_segments *plan = job->plan;
    const cpu_softmax_kernels *kernels = kernels_of(job);
    const cpu_batch_kernels *folds = job->table->batches[plan->dtype];
    cpu_spread_kernel *spread = job->table->spread[cpu_size_class(plan->dtype)];
    char *shifts = memory->results[0], *sums = memory->results[1];
    char *spread_shifts = memory->elements[0], *terms = memory->elements[1];
    const cpu_strip rows = cpu_batch_rows(batch);
    const char *x = cpu_read_strip(job, &rows, memory->x).x;
    const bool is_fold = plan->routine == PLAN_SEGMENTS_LOGSUMEXP;
    char *out = job->out_direct && !is_fold ? cpu_out_at(job, &rows) : memory->x;

    folds->folds[PLAN_MAX](shifts, x, batch);
    kernels->bound(shifts, batch->count);
    spread(spread_shifts, shifts, batch);
    cpu_softmax_block block = {terms, x, 0, 0, 1, batch->size, {x + batch->size * job->size, out}};
    if (is_fold) block.soon[1] = x;
    kernels->exponentiate[1](&block, spread_shifts, NULL);
    folds->folds[PLAN_SUM](sums, terms, batch);
    conclude(job, sums, shifts, batch->count);
    if (is_fold) {
        const cpu_strip results = cpu_batch_results(batch);
        cpu_write_strip(job, &results, sums, plan->dtype);
        return;
    }
    block.out = out;
    if (plan->routine == PLAN_SEGMENTS_SOFTMAX) {
        block.x = terms;
        spread(spread_shifts, sums, batch);
        kernels->scale[1](&block, spread_shifts);
    } else {
        spread(terms, sums, batch);
        kernels->lower[1](&block, spread_shifts, terms);
    }
    if (!job->out_direct) cpu_write_strip(job, &rows, out, plan->dtype);
}

/* Each piece has a row of shifts, of sums and of weights, `pitch` bytes after those of the last. */
typedef struct {
    const cpu_segments_job *job;
    const cpu_softmax_kernels *kernels;
    const cpu_strip *strip;
    int64_t pieces, pitch;
    char *shifts, *sums, *weights;
    char *greatest; /* of the shifts */
} strip_softmax;

static int64_t pitch_of(const cpu_segments_job *job, int64_t columns) {
    return (columns * job->size + CORE_CACHE_LINE - 1) & -(int64_t)CORE_CACHE_LINE;
}

static int64_t state_bytes(const cpu_segments_job *job, int64_t rows, bool shared) {
    (void)shared;
    return (3 * cpu_piece_count(job, rows) + 1) * pitch_of(job, job->tile);
}

/* A piece's results go to out, or to the buffer if they need a cast. */
CORE_INLINE cpu_softmax_block block_of(const cpu_segments_job *job, const cpu_strip *rows,
                                       cpu_fold_block from, char *buffer) {
    cpu_softmax_block block = {buffer,    from.x,      rows->columns * job->size, from.x_pitch,
                               from.rows, from.length, {from.x, from.x}};
    /* The next rows come next, unless these are all there are. */
    const bool sideways = rows->rows == job->plan->runs.total;
    if (job->x_direct) block.soon[0] += sideways ? block.out_pitch : rows->rows * from.x_pitch;
    if (job->plan->routine == PLAN_SEGMENTS_LOGSUMEXP || !job->out_direct) return block;
    block.out = cpu_out_at(job, rows);
    block.out_pitch = job->plan->width * job->size;
    if (job->x_direct && block.out_pitch == block.x_pitch)
        block.soon[1] = block.out + (block.soon[0] - block.x);
    return block;
}

CORE_INLINE cpu_softmax_block measure(const strip_softmax *work, int64_t piece, char *buffer) {
    const cpu_segments_job *job = work->job;
    const cpu_strip rows = cpu_piece_of(job, work->strip, piece);
    const cpu_fold_block from = cpu_read_strip(job, &rows, buffer);
    char *shifts = work->shifts + piece * work->pitch;
    if (job->along)
        job->reduce->folds[PLAN_MAX].along(shifts, &from);
    else
        job->reduce->folds[PLAN_MAX].across(shifts, &from, false);
    work->kernels->bound(shifts, rows.columns);
    const cpu_softmax_block block = block_of(job, &rows, from, buffer);
    cpu_softmax_block terms = block;
    if (job->plan->routine != PLAN_SEGMENTS_SOFTMAX) terms.out = NULL;
    work->kernels->exponentiate[!job->along](&terms, shifts, work->sums + piece * work->pitch);
    return block;
}

/* For a softmax, the block's out holds the terms. */
CORE_INLINE void finish(const strip_softmax *work, const cpu_strip *rows, cpu_softmax_block block,
                        const char *factors) {
    const cpu_segments_job *job = work->job;
    if (job->plan->routine == PLAN_SEGMENTS_SOFTMAX) {
        block.x = block.out;
        block.x_pitch = block.out_pitch;
        work->kernels->scale[!job->along](&block, factors);
    } else {
        work->kernels->lower[!job->along](&block, work->greatest, work->sums);
    }
    if (!job->out_direct) cpu_write_strip(job, rows, block.out, job->plan->dtype);
}

static void measure_piece(void *context, int64_t piece, char *buffer) {
    (void)measure(context, piece, buffer);
}

/* Terms that out could not keep are computed again. */
static void finish_piece(void *context, int64_t piece, char *buffer) {
    const strip_softmax *work = context;
    const cpu_segments_job *job = work->job;
    const cpu_strip rows = cpu_piece_of(job, work->strip, piece);
    const bool is_softmax = job->plan->routine == PLAN_SEGMENTS_SOFTMAX;
    cpu_fold_block from = {.x = cpu_x_at(job, &rows),
                           .rows = job->along ? 1 : rows.rows,
                           .length = job->along ? rows.rows : rows.columns};
    if (!is_softmax || !job->out_direct) from = cpu_read_strip(job, &rows, buffer);
    const cpu_softmax_block block = block_of(job, &rows, from, buffer);
    char *factors = work->weights + piece * work->pitch;
    if (is_softmax) apply(job, SCALAR_OP_MULTIPLY, factors, work->sums, rows.columns);
    if (is_softmax && !job->out_direct) {
        _Alignas(CORE_CACHE_LINE) char sum[CORE_CACHE_LINE];
        work->kernels->exponentiate[!job->along](&block, work->shifts + piece * work->pitch,
                                                 job->along ? sum : NULL);
    }
    finish(work, &rows, block, factors);
}

/* Sets the weights, and leaves in the first sums those of the whole strip. */
static void weigh_pieces(const strip_softmax *work) {
    const cpu_segments_job *job = work->job;
    const int64_t columns = work->strip->columns, pitch = work->pitch;
    const cpu_fold_block shifts = {work->shifts, NULL, pitch, 0, work->pieces, columns};
    job->reduce->folds[PLAN_MAX].across(work->greatest, &shifts, false);
    work->kernels->bound(work->greatest, columns);
    const cpu_softmax_block weights = {
        work->weights, work->shifts, pitch, pitch, work->pieces, columns, {work->sums, work->sums}};
    work->kernels->exponentiate[1](&weights, work->greatest, NULL);
    for (int64_t at = 0; at < work->pieces * pitch; at += pitch)
        apply(job, SCALAR_OP_MULTIPLY, work->sums + at, work->weights + at, columns);
    cpu_merge_states(job->reduce->folds[PLAN_SUM].across, work->sums, pitch, work->pieces, columns);
}

static tn_status softmax_strip(const cpu_segments_job *job, const cpu_strip *strip,
                               const cpu_crew *crew) {
    const plan_segments *plan = job->plan;
    const bool is_fold = plan->routine == PLAN_SEGMENTS_LOGSUMEXP;
    const cpu_strip result = cpu_strip_result(strip);
    if (strip->rows == 0) {
        const double nothing = -INFINITY;
        if (is_fold)
            cpu_copy_run(cpu_out_at(job, &result), plan->out_dtype, 1, (const char *)&nothing,
                         TN_FLOAT64, 0, strip->columns);
        return TN_OK;
    }
    const int64_t pieces = cpu_piece_count(job, strip->rows), pitch = pitch_of(job, strip->columns);
    char *states = crew->states;
    strip_softmax work = {job,
                          kernels_of(job),
                          strip,
                          pieces,
                          pitch,
                          states,
                          states + pieces * pitch,
                          states + 2 * pieces * pitch,
                          states};
    if (pieces == 1) {
        const cpu_softmax_block block = measure(&work, 0, crew->buffers);
        conclude(job, work.sums, work.greatest, strip->columns);
        if (!is_fold) finish(&work, strip, block, work.sums);
    } else {
        work.greatest = states + 3 * pieces * pitch;
        cpu_share_pieces(job, crew, pieces, measure_piece, &work);
        weigh_pieces(&work);
        conclude(job, work.sums, work.greatest, strip->columns);
        if (!is_fold) cpu_share_pieces(job, crew, pieces, finish_piece, &work);
    }
    if (is_fold) cpu_write_strip(job, &result, work.sums, plan->dtype);
    return TN_OK;
}

void cpu_segments_start_softmax(cpu_segments_job *job) {
    job->cost = EXP_COST;
    /* Its kernels pass over four arrays of a batch's size. */
    job->batch_size /= 2;
    job->short_rows = SHORT_ROWS;
    job->run_batch = softmax_batch;
    job->run_strip = softmax_strip;
    job->state_bytes = state_bytes;
}
