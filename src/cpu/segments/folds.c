/* Sums, products, extremes and their indices, means and variances of segments. Each piece of a
 * strip is folded by a kernel of cpu/reduce, and the pieces' states are joined pairwise. */
#include "cpu/segments/job.h"

#include "cpu/map/table.h"
#include "cpu/reduce/leaf.h"
#include "scalar/value.h"

#include <math.h>
#include <string.h>

#define NO_INDEX INT64_MIN

static bool finds_index(plan_segments_routine routine) {
    return routine == PLAN_SEGMENTS_ARGMAX || routine == PLAN_SEGMENTS_ARGMIN;
}

/* The fold with which a routine starts. */
static plan_reduction kind_of(plan_segments_routine routine) {
    switch (routine) {
    case PLAN_SEGMENTS_PROD: return PLAN_PROD;
    case PLAN_SEGMENTS_MAX:
    case PLAN_SEGMENTS_ARGMAX: return PLAN_MAX;
    case PLAN_SEGMENTS_MIN:
    case PLAN_SEGMENTS_ARGMIN: return PLAN_MIN;
    default: return PLAN_SUM;
    }
}

static double divisor_of(int64_t rows, double correction) {
    return rows > 0 && (double)rows > correction ? (double)rows - correction : NAN;
}

/* Multiplies again those columns whose products may have left the dtype's range on the way. */
static CORE_NOINLINE void mend_products(const cpu_segments_job *job, const cpu_strip *strip,
                                        char *products) {
    const plan_segments *plan = job->plan;
    const cpu_strip whole = {.first = strip->first};
    /* As one of many, a row is multiplied in a way that follows from its length alone. */
    const int64_t slices = job->along ? CPU_BATCH_SEGMENTS : plan->width;
    const plan_reduce again = {.kind = PLAN_PROD,
                               .dtype = plan->dtype,
                               .kept = {1, slices, {slices}},
                               .reduced = {1, strip->rows, {strip->rows}},
                               .x = {(char *)cpu_x_at(job, &whole), plan->x_dtype, {1}},
                               .x_reduced = {plan->pitch}};
    const cpu_reduction reduction = {.plan = &again,
                                     .walk = job->along ? CPU_WALK_ALONG : CPU_WALK_ACROSS};
    cpu_mend_products(&reduction, (cpu_tile){strip->column, strip->columns}, products, NULL, NULL);
}

static bool needs_mending(const cpu_segments_job *job, const char *products, int64_t count) {
    const tn_dtype dtype = job->plan->dtype;
    return core_is_floating(dtype) && !cpu_products_are_normal(products, dtype, count);
}

/* ---- Batches */

static cpu_fold_block segment_of(const cpu_segments_job *job, const cpu_batch *batch, const char *x,
                                 int64_t i) {
    return (cpu_fold_block){.x = x + batch->bounds[i] * job->size,
                            .rows = 1,
                            .length = batch->bounds[i + 1] - batch->bounds[i]};
}

static void fold_each(const cpu_segments_job *job, plan_reduction kind, char *results,
                      const char *x, const cpu_batch *batch) {
    const cpu_batch_kernels *kernels = job->table->batches[job->plan->dtype];
    if (kernels) {
        kernels->folds[kind](results, x, batch);
        if (kind >= PLAN_MAX && kernels->pass_nans) kernels->pass_nans(results, x, batch);
        return;
    }
    for (int64_t i = 0; i < batch->count; i++) {
        const cpu_fold_block block = segment_of(job, batch, x, i);
        if (block.length > 0)
            job->reduce->folds[kind].along(results + i * job->size, &block);
        else
            memcpy(results + i * job->size, &job->empty, (size_t)job->size);
    }
}

static void divide_each(tn_dtype dtype, char *sums, const cpu_batch *batch, double correction) {
    const int shift = core_is_complex(dtype);
    const bool single = core_real_dtype(dtype) == TN_FLOAT32;
    for (int64_t i = 0; i < batch->count << shift; i++) {
        const int32_t *bounds = batch->bounds + (i >> shift);
        const double divisor = divisor_of(bounds[1] - bounds[0], correction);
        if (single)
            ((float *)sums)[i] = (float)(((float *)sums)[i] / divisor);
        else
            ((double *)sums)[i] /= divisor;
    }
}

/* Turns results[0] from means into variances. */
static void vary_each(const cpu_segments_job *job, const char *x, const cpu_batch *batch,
                      cpu_batch_memory *memory) {
    const tn_dtype dtype = job->plan->dtype;
    char *terms = memory->elements[0];
    if (batch->size == 0) return;
    job->table->spread[cpu_size_class(dtype)](terms, memory->results[0], batch);
    cpu_maps.binary[SCALAR_OP_SUBTRACT][dtype](terms, x, terms, batch->size, CORE_NO_CONSTANT);
    cpu_maps.binary[SCALAR_OP_MULTIPLY][dtype](terms, terms, terms, batch->size, CORE_NO_CONSTANT);
    fold_each(job, PLAN_SUM, memory->results[0], terms, batch);
    divide_each(dtype, memory->results[0], batch, job->plan->correction);
}

/* Finds where the extremes in results[0] first occur: at the least of their places. */
static void find_each(const cpu_segments_job *job, int64_t *indices, const char *x,
                      const cpu_batch *batch, cpu_batch_memory *memory) {
    const cpu_batch_kernels *kernels = job->table->batches[job->plan->dtype];
    char *found = memory->results[0], *places = memory->elements[0];
    if (kernels) {
        const tn_dtype index_dtype = job->size == sizeof(int32_t) ? TN_INT32 : TN_INT64;
        job->table->spread[cpu_size_class(index_dtype)](places, found, batch);
        kernels->mark(places, x, batch->size);
        job->table->batches[index_dtype]->folds[PLAN_MIN](found, places, batch);
        cpu_copy_run((char *)indices, TN_INT64, 1, found, index_dtype, 1, batch->count);
        for (int64_t i = 0; i < batch->count; i++)
            indices[i] = indices[i] < batch->size ? indices[i] - batch->bounds[i] : NO_INDEX;
        return;
    }
    for (int64_t i = 0; i < batch->count; i++) {
        const cpu_fold_block block = segment_of(job, batch, x, i);
        indices[i] = NO_INDEX;
        if (block.length > 0) job->reduce->find_along(indices + i, &block, found + i * job->size);
    }
}

static void mend_each(const cpu_segments_job *job, char *products, const cpu_batch *batch) {
    for (int64_t i = 0; i < batch->count; i++) {
        const cpu_strip strip = {batch->index + i, batch->first + batch->bounds[i],
                                 batch->bounds[i + 1] - batch->bounds[i], batch->column, 1};
        char *product = products + i * job->size;
        if (strip.rows > 1 && needs_mending(job, product, 1)) mend_products(job, &strip, product);
    }
}

static void fold_batch(const cpu_segments_job *job, const cpu_batch *batch,
                       cpu_batch_memory *memory) {
    const plan_segments_routine routine = job->plan->routine;
    const cpu_strip rows = cpu_batch_rows(batch), out = cpu_batch_results(batch);
    const char *x = cpu_read_strip(job, &rows, memory->x).x;
    char *results = memory->results[0];
    fold_each(job, kind_of(routine), results, x, batch);
    if (finds_index(routine)) {
        find_each(job, (int64_t *)memory->results[1], x, batch, memory);
        cpu_write_strip(job, &out, memory->results[1], TN_INT64);
        return;
    }
    if (routine == PLAN_SEGMENTS_PROD && needs_mending(job, results, batch->count))
        mend_each(job, results, batch);
    if (routine == PLAN_SEGMENTS_MEAN || routine == PLAN_SEGMENTS_VAR)
        divide_each(job->plan->dtype, results, batch, 0);
    if (routine == PLAN_SEGMENTS_VAR) vary_each(job, x, batch, memory);
    cpu_write_strip(job, &out, results, job->plan->dtype);
}

/* ---- Strips */

void cpu_merge_states(cpu_across_kernel *across, char *states, int64_t pitch, int64_t count,
                      int64_t length) {
    for (int64_t gap = 1; gap < count; gap *= 2) {
        for (int64_t i = 0; i + gap < count; i += 2 * gap) {
            const cpu_fold_block later = {
                .x = states + (i + gap) * pitch, .rows = 1, .length = length};
            across(states + i * pitch, &later, true);
        }
    }
}

/* Each piece leaves a dense row of values and, if indices are wanted, one of those. */
typedef struct {
    const cpu_segments_job *job;
    const cpu_strip *strip;
    plan_reduction kind;
    const char *means; /* for PLAN_DISTANCE */
    char *values;
    int64_t *indices;
} strip_fold;

/* A row for each piece and one to spare, of indices and then of values. */
static int64_t state_bytes(const cpu_segments_job *job, int64_t rows, bool shared) {
    (void)shared;
    const int64_t index_size = finds_index(job->plan->routine) ? sizeof(int64_t) : 0;
    return (cpu_piece_count(job, rows) + 1) * job->tile * (index_size + job->size);
}

static void fold_piece(void *context, int64_t piece, char *buffer) {
    const strip_fold *fold = context;
    const cpu_segments_job *job = fold->job;
    const cpu_strip rows = cpu_piece_of(job, fold->strip, piece);
    cpu_fold_block block = cpu_read_strip(job, &rows, buffer);
    block.y = fold->means;
    char *values = fold->values + piece * rows.columns * job->size;
    if (job->along)
        job->reduce->folds[fold->kind].along(values, &block);
    else
        job->reduce->folds[fold->kind].across(values, &block, false);
    if (!fold->indices) return;
    cpu_find_kernel *find = job->along ? job->reduce->find_along : job->reduce->find_across;
    find(fold->indices + piece * rows.columns, &block, values);
}

static void fold_pieces(strip_fold *fold, const cpu_crew *crew) {
    const cpu_segments_job *job = fold->job;
    const int64_t pieces = cpu_piece_count(job, fold->strip->rows), columns = fold->strip->columns;
    if (fold->strip->rows == 0) {
        cpu_copy_run(fold->values, job->plan->dtype, 1, (const char *)&job->empty, job->plan->dtype,
                     0, columns);
    } else if (pieces == 1) {
        fold_piece(fold, 0, crew->buffers);
    } else {
        cpu_share_pieces(job, crew, pieces, fold_piece, fold);
        const plan_reduction merge = fold->kind == PLAN_DISTANCE ? PLAN_SUM : fold->kind;
        cpu_merge_states(job->reduce->folds[merge].across, fold->values, columns * job->size,
                         pieces, columns);
    }
}

/* The first piece that holds the extreme of all gives the index. */
static tn_status find_in_strip(const cpu_segments_job *job, const cpu_strip *strip,
                               const cpu_crew *crew) {
    const int64_t pieces = cpu_piece_count(job, strip->rows), columns = strip->columns;
    int64_t *indices = (int64_t *)crew->states, *winners = indices + pieces * columns;
    char *values = (char *)(winners + columns), *extremes = values + pieces * columns * job->size;
    strip_fold fold = {job, strip, kind_of(job->plan->routine), NULL, values, indices};
    if (strip->rows > 0) cpu_share_pieces(job, crew, pieces, fold_piece, &fold);
    for (int64_t i = 0; strip->rows == 0 && i < columns; i++) indices[i] = NO_INDEX;
    if (pieces > 1) {
        const cpu_fold_block all = {values, NULL, columns * job->size, 0, pieces, columns};
        job->reduce->folds[fold.kind].across(extremes, &all, false);
        job->reduce->find_across(winners, &all, extremes);
        for (int64_t i = 0; i < columns; i++)
            indices[i] = winners[i] * job->piece_rows + indices[winners[i] * columns + i];
    }
    const cpu_strip out = cpu_strip_result(strip);
    cpu_write_strip(job, &out, (const char *)indices, TN_INT64);
    return TN_OK;
}

static tn_status fold_strip(const cpu_segments_job *job, const cpu_strip *strip,
                            const cpu_crew *crew) {
    const plan_segments *plan = job->plan;
    const int64_t rows = strip->rows, columns = strip->columns;
    const cpu_strip out = cpu_strip_result(strip);
    const bool direct = job->out_direct && rows <= job->piece_rows;
    char *results = direct ? cpu_out_at(job, &out) : crew->states + columns * job->size;
    strip_fold fold = {job, strip, kind_of(plan->routine), NULL, results, NULL};
    fold_pieces(&fold, crew);
    if (plan->routine == PLAN_SEGMENTS_PROD && rows > 1 && needs_mending(job, results, columns))
        mend_products(job, strip, results);
    if (plan->routine == PLAN_SEGMENTS_MEAN || plan->routine == PLAN_SEGMENTS_VAR)
        cpu_finish_fold(PLAN_SUM, plan->dtype, divisor_of(rows, 0), false, results, columns);
    if (plan->routine == PLAN_SEGMENTS_VAR) {
        fold.kind = PLAN_DISTANCE;
        fold.means = memcpy(crew->states, results, (size_t)(columns * job->size));
        fold_pieces(&fold, crew);
        cpu_finish_fold(PLAN_SUM, plan->dtype, divisor_of(rows, plan->correction), false, results,
                        columns);
    }
    if (!direct) cpu_write_strip(job, &out, results, plan->dtype);
    return TN_OK;
}

void cpu_segments_start_fold(cpu_segments_job *job) {
    const plan_segments *plan = job->plan;
    const plan_reduction kind = kind_of(plan->routine);
    /* A cast saturates, so an infinity becomes an integer's extreme. */
    const double lowest = plan->dtype == TN_BOOL ? 0 : -INFINITY;
    const double empty = kind == PLAN_MAX   ? lowest
                         : kind == PLAN_MIN ? INFINITY
                                            : kind == PLAN_PROD;
    scalar_convert(&job->empty, plan->dtype, &empty, TN_FLOAT64);
    job->run_batch = fold_batch;
    job->run_strip = finds_index(plan->routine) ? find_in_strip : fold_strip;
    job->state_bytes = state_bytes;
    /* Indices are written from states, so they need no buffer. */
    job->out_direct |= finds_index(plan->routine);
}
