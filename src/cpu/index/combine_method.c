/* Chooses how a scatter combines.
 *
 * Values go straight into out where that loses nothing: for extremes, for integers, and for sums
 * in which no place gets many terms. Otherwise they go into a table of wider states, which is
 * settled into out at the end. A table that would be much larger than the indices has a row only
 * for each place that they name. Many indices for each row are cut into chunks, with a table each,
 * which threads can fill apart. */
#include "cpu/index/combine_job.h"

#include "core/error.h"
#include "cpu/reduce/slices.h"

enum {
    /* A table is cleared and merged, which is repaid if it takes this many values for each row. */
    VALUES_PER_SLOT = 4,
    /* The fewest elements in a chunk, and the most chunks of all lines together. */
    CHUNK_ELEMENTS = 32768,
    MOST_CHUNKS = 32,
    /* A pass over the indices costs about as much as this many columns of values. */
    PASS_COLUMNS = 4,
    /* In a table this small, values often meet a state that is still on its way to the cache. */
    FEW_SLOTS = 128
};

/* The rarer dtypes are widened to those that have accumulators. */
static tn_dtype working_dtype(const plan_combine *plan) {
    if (!core_is_floating(plan->dtype)) return plan->dtype == TN_UINT64 ? TN_UINT64 : TN_INT64;
    if (plan->kind != PLAN_PROD) return plan->dtype;
    return core_is_complex(plan->dtype) ? TN_COMPLEX128 : TN_FLOAT64;
}

static const cpu_accumulator *accumulator_of(plan_reduction kind, tn_dtype dtype, bool long_sums) {
    const cpu_combine_table *table = CPU_ISA_PICK(cpu_combine_table);
    if (!core_is_floating(dtype)) return (dtype == TN_INT64 ? table->int64 : table->uint64)[kind];
    if (kind == PLAN_PROD)
        return core_is_complex(dtype) ? &cpu_complex_products : &cpu_real_products;
    const bool single = core_real_dtype(dtype) == TN_FLOAT32;
    if (long_sums) return single ? table->long_sum32 : table->long_sum64;
    return (single ? table->float32 : table->float64)[kind];
}

/* Where a table of long sums costs less than counting would, it is taken on trust. */
static tn_status needs_long_sums(const plan_combine *plan, bool *needed) {
    *needed = false;
    if (plan->kind != PLAN_SUM || !core_is_floating(plan->dtype) || plan->count <= CPU_PLAIN_TERMS)
        return TN_OK;
    const bool narrow = plan->outer * plan->inner < PASS_COLUMNS;
    *needed = plan->count / (narrow ? 2 : CPU_PLAIN_TERMS) >= plan->extent;
    return *needed ? TN_OK : cpu_find_crowding(plan, needed);
}

static void choose_chunks(cpu_combine_job *job) {
    const plan_combine *plan = job->plan;
    job->chunks = job->copies = 1;
    int64_t tables = plan->count / VALUES_PER_SLOT / job->slots;
    if (!job->accumulator->merge || tables < 2) return;
    if (job->tile * job->parts == 1 && tables >= CPU_COMBINE_COPIES &&
        (job->slots <= FEW_SLOTS || cpu_indices_repeat(plan))) {
        job->copies = CPU_COMBINE_COPIES;
        tables /= CPU_COMBINE_COPIES;
    }
    /* Beyond two, more chunks serve only larger machines, and must cost the others less. */
    tables = core_max(tables / 4, core_min(tables, 2));
    const int64_t most = core_min(core_min(tables, MOST_CHUNKS / (plan->outer * job->tiles)),
                                  plan->count * job->tile / CHUNK_ELEMENTS);
    while (2 * job->chunks <= most) job->chunks *= 2;
}

/* Whether an element of out keeps its bits on the way to the working dtype and back. */
static bool survives_casts(const cpu_combine_job *job) {
    const tn_dtype dtype = job->plan->out_dtype;
    return dtype == job->plan->dtype && (dtype == job->dtype || core_is(dtype, TN_KIND_INTEGRAL));
}

tn_status cpu_choose_combine(cpu_combine_job *job, const plan_combine *plan) {
    bool long_sums;
    if (needs_long_sums(plan, &long_sums)) return core_failed();
    *job = (cpu_combine_job){.plan = plan, .dtype = working_dtype(plan), .slots = plan->extent};
    job->accumulator = accumulator_of(plan->kind, job->dtype, long_sums);
    job->parts = plan->kind == PLAN_SUM && core_is_complex(job->dtype) ? 2 : 1;
    job->state_size = job->accumulator->size * job->parts;
    const bool is_plain = job->state_size == core_item_size(job->dtype) &&
                          plan->out_dtype == job->dtype && plan->dtype == job->dtype;
    /* Columns that are not adjacent in out are lines of their own, if out may be the table. */
    const int64_t widest = is_plain && plan->out_strides[2] != 1 ? 1 : CPU_COMBINE_TILE;
    job->tile = core_divide_up(plan->inner, core_divide_up(plan->inner, widest));
    job->tiles = core_divide_up(plan->inner, job->tile);

    const bool is_sparse = plan->extent > plan->count / VALUES_PER_SLOT &&
                           plan->outer * plan->inner * plan->extent / PASS_COLUMNS > plan->count;
    if (!is_plain && (is_sparse || !survives_casts(job))) {
        if (cpu_number_places(plan, &job->named)) return core_failed();
        job->slots = job->named.count;
    }
    choose_chunks(job);
    job->in_place = is_plain && job->chunks * job->copies == 1;
    return TN_OK;
}
