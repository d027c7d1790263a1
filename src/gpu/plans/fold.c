/* The definitions, identities and division of lanes that reductions and scans share. */
#include "gpu/plans/fold.h"

#include <math.h>

/* Lanes that read neighbouring columns: one warp's worth fills whole cache lines. */
enum { COALESCED_SHIFT = 5 };

void gpu_specialize_fold(gpu_text *text, gpu_fold_key key) {
#define PRINT_KIND(kind) gpu_print(text, "#define " #kind " %d\n", kind)
    PRINT_KIND(PLAN_SUM);
    PRINT_KIND(PLAN_PROD);
    PRINT_KIND(PLAN_MAX);
    PRINT_KIND(PLAN_MIN);
    PRINT_KIND(PLAN_ARGMAX);
    PRINT_KIND(PLAN_ARGMIN);
    PRINT_KIND(PLAN_COUNT);
    PRINT_KIND(PLAN_DOT);
    PRINT_KIND(PLAN_DISTANCE);
#undef PRINT_KIND
    const uint32_t met = key.dtypes ? gpu_dtypes_in(key.dtypes) : gpu_all_dtypes(key.has_float64);
    gpu_print_dtypes(text, met | 1U << key.dtype | 1U << TN_BOOL | 1U << TN_INT64);
    gpu_print(text, "#define INDEX64 %d\n#define S %s\n#define FLOATING %d\n#define COMPLEX %d\n",
              key.index64, scalar_suffix(key.dtype), core_is_floating(key.dtype),
              core_is_complex(key.dtype));
    gpu_print(text, "#define PACK %d\n#define BATCH %d\n#define ACCESSES %#x\n",
              1 << key.pack_shift, 1 << key.batch_shift, key.accesses);
    gpu_print(text, "#define SCALED %d\n#define PART_S %s\n", key.scaled,
              scalar_suffix(core_real_dtype(key.dtype)));
    if (key.dtypes)
        gpu_print(text, "#define KIND %d\n#define DTYPES %#x\n", key.kind, key.dtypes);
    else
        gpu_print(text, "#define KIND %s\n#define DTYPES fold->dtypes\n",
                  key.scaled ? "PLAN_PROD" : "fold->kind");
}

gpu_bits gpu_identity(plan_reduction kind, tn_dtype dtype) {
    /* Casts saturate, so the infinities give the limits of integers too. */
    double parts[2] = {-0.0, -0.0};
    if (kind == PLAN_PROD) parts[0] = 1, parts[1] = 0;
    if (kind == PLAN_MAX || kind == PLAN_ARGMAX) parts[0] = dtype == TN_BOOL ? 0 : -INFINITY;
    if (kind == PLAN_MIN || kind == PLAN_ARGMIN) parts[0] = INFINITY;
    gpu_bits bits = {0, 0};
    scalar_convert(&bits, dtype, parts, TN_COMPLEX128);
    return bits;
}

gpu_bits gpu_fold_start(plan_reduction kind, tn_dtype dtype) {
    const bool adds = kind == PLAN_SUM || kind == PLAN_DOT || kind == PLAN_DISTANCE;
    return adds ? (gpu_bits){0, 0} : gpu_identity(kind, dtype);
}

bool gpu_runs_along(const gpu_axis *folded, const gpu_axis *kept) {
    if (kept->extent == 1 || kept->strides[0] == 0) return true;
    return folded->strides[0] != 0 && core_abs(folded->strides[0]) < core_abs(kept->strides[0]);
}

void gpu_seat_lanes(gpu_fold_job *fold, int group_size, int64_t depth) {
    const int group_shift = gpu_shift_below(group_size), columns = gpu_shift_above(fold->columns);
    const int most =
        fold->along_first ? group_shift : group_shift - (int)core_min(columns, COALESCED_SHIFT);
    /* Lanes that have no column of their own may as well help. */
    const int wanted =
        (int)core_max(gpu_shift_below(core_divide_up(fold->length, depth)),
                      core_min(group_shift - columns, gpu_shift_above(fold->length)));
    fold->along_shift = core_max(core_min(wanted, most), 0);
    fold->blocks = core_divide_up(fold->columns, group_size >> fold->along_shift);
}

int64_t gpu_lay_out_parts(plan_view *results, const plan_space *kept, int64_t parts,
                          bool along_first) {
    int64_t stride = along_first ? parts : 1;
    for (int i = kept->ndim - 1; i >= 0; i--) {
        results->strides[i] = stride;
        stride *= kept->shape[i];
    }
    return along_first ? 1 : kept->size;
}
