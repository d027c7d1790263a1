/* Cutting rows among lanes and groups, and launching the reductions that fold rows. */
#include "gpu/plans/rows.h"

#include "gpu/plans/fold.h"
#include "gpu/runtime/memory.h"

enum {
    /* A round is four loads of 16 bytes on a GPU, and four cache lines on a CPU. */
    BATCH = 4,
    CPU_PACK_BYTES = 64,
    /* Smaller dtypes have the round of this size, so no lane has more than 16 or 64 terms. */
    LEAST_ITEM_SIZE = 4,
    /* One group folds a row of this length in about the time of a second launch. */
    LONGEST_WHOLE = 32768,
    /* A part has enough elements to hide the combining of its lanes. There are enough parts for
     * several waves of groups on a large GPU, and one group folds their results in a round or so.
     */
    SHORTEST_SPAN = 16384,
    MOST_PARTS = 4096,
    CPU_GRAIN = 16384, /* the fewest elements for which a CPU starts another group */
    /* Rounds that are read at once, so that narrow elements keep as many bytes in flight. */
    MOST_AHEAD = 4
};

enum { X, Y, OUT };

gpu_round gpu_fold_round(tn_dtype dtype, int group_size) {
    const int size = (int)core_max(core_item_size(dtype), LEAST_ITEM_SIZE);
    return (gpu_round){(group_size > 1 ? GPU_PACK_BYTES : CPU_PACK_BYTES) / size, BATCH};
}

gpu_row_cut gpu_cut_row(int64_t length, gpu_round round, int group_size) {
    const int64_t span = length <= LONGEST_WHOLE
                             ? length
                             : core_round_up(core_divide_up(length, MOST_PARTS), SHORTEST_SPAN);
    const int64_t lanes = core_min(core_divide_up(length, (int64_t)round.pack * round.batch),
                                   group_size > 1 ? GPU_MOST_LANES : 1);
    return (gpu_row_cut){span, core_divide_up(length, span), gpu_shift_above(lanes)};
}

void gpu_print_rounds(gpu_text *text, gpu_round round, bool index64, int64_t tally_bytes) {
    gpu_print(text,
              "enum { PLAN_PROD = %d, PLAN_MAX = %d, PLAN_MIN = %d, PLAN_DOT = %d, "
              "PLAN_DISTANCE = %d };\n",
              PLAN_PROD, PLAN_MAX, PLAN_MIN, PLAN_DOT, PLAN_DISTANCE);
    gpu_print(text, "#define INDEX64 %d\n#define PACK %d\n#define BATCH %d\n", index64, round.pack,
              round.batch);
    gpu_print(text, "#define TALLY_WORDS %d\n#include \"gpu/kernels/rows/rounds.h\"\n",
              (int)core_divide_up(tally_bytes, 4));
}

void gpu_print_tally(gpu_text *text, tn_dtype dtype) {
    gpu_print(text, "#undef TALLY_S\n#undef TALLY_FLOATING\n#undef TALLY_COMPLEX\n");
    gpu_print(text, "#define TALLY_S %s\n#define TALLY_FLOATING %d\n#define TALLY_COMPLEX %d\n",
              scalar_suffix(dtype), core_is_floating(dtype), core_is_complex(dtype));
    gpu_print(text, "#include \"gpu/kernels/rows/tally.inc\"\n");
}

static bool pairs(plan_reduction kind) { return kind == PLAN_DOT || kind == PLAN_DISTANCE; }

bool gpu_reduces_rows(const plan_reduce *plan) {
    return plan->reduced.ndim == 0 || (plan->reduced.ndim == 1 && plan->x_reduced[0] == 1);
}

bool gpu_has_row_order(const plan_reduce *plan) {
    const plan_reduction kind = plan->kind;
    return core_is_floating(plan->dtype) && gpu_reduces_rows(plan) &&
           (kind == PLAN_SUM || kind == PLAN_MAX || kind == PLAN_MIN || pairs(kind));
}

/* ---- The plain reduction */

typedef union {
    uint64_t bits;
    struct {
        uint64_t dtype : 4, index64 : 1, has_float64 : 1;
        /* The rest is 0 for a general kernel. */
        uint64_t kind : 4, dtypes : 12;
        uint64_t y_step : 2; /* 0, 1, or 2 if the job says */
        uint64_t narrow : 4; /* if not 0, a dtype that the job may give `out` instead */
    };
} rows_key;

static void specialize(gpu_text *text, uint64_t bits, const gpu_limits *limits) {
    static const char *const y_steps[] = {"0", "1", "job->y_step"};
    const rows_key key = {bits};
    const int64_t size = core_item_size(key.dtype);
    const uint32_t met = key.dtypes ? gpu_dtypes_in(key.dtypes) : gpu_all_dtypes(key.has_float64);
    gpu_print_dtypes(text, met | 1U << key.dtype | (key.narrow ? 1U << key.narrow : 0));
    gpu_print_rounds(text, gpu_fold_round(key.dtype, gpu_group_size(limits)), key.index64, size);
    gpu_print_tally(text, key.dtype);
    gpu_print(text, "#define GENERAL %d\n#define Y_STEP %s\n", !key.dtypes,
              y_steps[key.dtypes ? key.y_step : 2]);
    if (!key.dtypes) {
        gpu_print(text, "#define KIND job->kind\n#define DTYPES job->dtypes\n");
        return;
    }
    const int64_t narrower = size / core_item_size(key.dtypes & 15);
    const int64_t ahead = limits->cpu_like || key.y_step ? 1 : core_min(narrower, MOST_AHEAD);
    gpu_print(text, "#define KIND %d\n#define AHEAD %d\n", key.kind, (int)core_max(ahead, 1));
    if (key.narrow) {
        gpu_print(text, "#define DTYPES (job->dtypes >> 8 == %d ? %#x : %#x)\n", key.narrow,
                  (key.dtypes & 0xff) | key.narrow << 8, key.dtypes);
    } else {
        gpu_print(text, "#define DTYPES %#x\n", key.dtypes);
    }
}

static const gpu_source source = {"gpu/kernels/rows/rows.cl", "rows", specialize};

/* The results of parts count as `large`, since a specialised kernel compiles sooner. `narrow` is 0,
 * or a dtype for `out` that shares its kernel with the plan's own dtype. */
static tn_status run(tn_device *device, const plan_reduce *plan, gpu_row_cut cut, bool large,
                     tn_dtype narrow) {
    const gpu_limits *limits = gpu_limits_of(device);
    const int group_size = gpu_group_size(limits);
    const bool reads_y = pairs(plan->kind);
    const bool finishes = plan->kind == PLAN_SUM || plan->kind == PLAN_DISTANCE;
    gpu_rows_job job = {.rows = plan->kept.size,
                        .length = plan->reduced.size,
                        .span = cut.span,
                        .parts = cut.parts,
                        .y_step = reads_y && plan->reduced.ndim ? plan->y_reduced[0] : 0,
                        .identity = gpu_fold_start(plan->kind, plan->dtype),
                        .kind = plan->kind,
                        .dtypes = plan->x.dtype | (reads_y ? plan->y.dtype << 4 : 0) |
                                  plan->out.dtype << 8,
                        .lane_shift = cut.lane_shift,
                        .root = finishes && plan->root};
    scalar_convert(&job.divisor, plan->dtype, finishes ? &plan->divisor : &(double){1}, TN_FLOAT64);
    gpu_axes list;
    list.rank = 0;
    gpu_axes_append(&list, &plan->kept,
                    (const int64_t *[GPU_OPERANDS]){
                        plan->x.strides, reads_y ? plan->y.strides : NULL, plan->out.strides});
    job.rank = list.rank;

    const int64_t elements = job.rows * job.length;
    rows_key key = {0};
    key.dtype = plan->dtype;
    key.has_float64 = device->has_float64;
    key.index64 = gpu_needs_index64(limits, core_max(gpu_axes_reach(&list), elements));
    if (large || gpu_is_large(limits, elements)) {
        key.kind = job.kind;
        key.dtypes = job.dtypes;
        key.y_step = job.y_step == 0 || job.y_step == 1 ? job.y_step : 2;
        key.narrow = narrow;
        if (plan->out.dtype == narrow) key.dtypes = (job.dtypes & 0xff) | plan->dtype << 8;
    }
    const gpu_kernel *kernel = gpu_kernel_get(device, &source, key.bits, group_size);
    if (!kernel) return core_failed();
    const int64_t count = core_divide_up(job.rows, gpu_teams(cut, group_size)) * cut.parts;
    const int64_t grain = limits->cpu_like ? core_divide_up(CPU_GRAIN, elements / count) : 1;
    const int64_t groups = gpu_share_tasks(&job.tasks, limits, count, grain);
    const char *const pointers[] = {plan->x.data, reads_y ? plan->y.data : NULL, plan->out.data};
    return gpu_launch_over(device, kernel, groups, CORE_COUNT(pointers), pointers, &list,
                           &job.space, gpu_value(&job, sizeof job));
}

tn_status gpu_reduce_rows(tn_device *device, const plan_reduce *plan) {
    const int group_size = gpu_group_size(gpu_limits_of(device));
    const gpu_round round = gpu_fold_round(plan->dtype, group_size);
    const gpu_row_cut cut = gpu_cut_row(plan->reduced.size, round, group_size);
    if (cut.parts == 1) return run(device, plan, cut, false, 0);

    core_memory scratch;
    tn_status status =
        gpu_allocate(device, plan->kept.size * cut.parts * core_item_size(plan->dtype), &scratch);
    if (status) return status;
    plan_reduce first = *plan, second = *plan;
    first.out = (plan_view){.data = scratch.address, .dtype = plan->dtype};
    first.divisor = 1;
    first.root = false;
    second.x_reduced[0] = gpu_lay_out_parts(&first.out, &plan->kept, cut.parts, true);
    second.x = first.out;
    second.reduced = (plan_space){1, cut.parts, {cut.parts}};
    if (pairs(plan->kind)) second.kind = PLAN_SUM;
    if (plan->kind == PLAN_DOT) second.divisor = 1, second.root = false;
    /* A variance of 16-bit floats stores its mean in float32, and would compile one more kernel. */
    const tn_dtype narrow = core_is_half(plan->x.dtype) ? plan->x.dtype : 0;
    status = run(device, &first, cut, true, 0);
    if (!status)
        status = run(device, &second, gpu_cut_row(cut.parts, round, group_size), true, narrow);
    gpu_free(device, &scratch);
    return status;
}
