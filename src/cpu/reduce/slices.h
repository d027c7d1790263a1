/* What reductions and scans share: cutting the kept axes into tiles of neighbouring slices, and
 * passing blocks that a kernel cannot take as they are through a buffer. */
#ifndef TENON_CPU_REDUCE_SLICES_H
#define TENON_CPU_REDUCE_SLICES_H

#include "core/dtype.h"
#include "cpu/copy/copy.h"
#include "plan/plan.h"

enum {
    /* Enough for a thread that starts late to be relieved of most of its share. */
    CPU_SLICE_TASKS_PER_THREAD = 4,
    /* Tiles of columns are multiples of this, so that the columns which do not fill a vector are
     * the same ones at any thread count. */
    CPU_COLUMN_GRAIN = 64
};

/* Each line of `extent` slices along the innermost kept axis is cut into `per_line` tiles. */
typedef struct {
    int64_t lines, extent, width, per_line, count;
} cpu_tiling;

/* `position` is row-major in the kept space. */
typedef struct {
    int64_t position, width;
} cpu_tile;

static inline int64_t cpu_inner_extent(const plan_space *space) {
    return space->ndim > 0 ? space->shape[space->ndim - 1] : 1;
}

static inline int64_t cpu_inner_stride(const plan_space *space, const int64_t *strides) {
    return space->ndim > 0 ? strides[space->ndim - 1] : 1;
}

/* Whether memory is better walked along an axis of the first stride than of the second. */
static inline bool cpu_is_closer(int64_t stride, int64_t other) {
    return other == 0 || (stride != 0 && core_abs(stride) <= core_abs(other));
}

/* Even tiles of at most `widest` slices, which is a multiple of `grain`, a power of two. There are
 * `wanted` of them or more if the grain allows. */
static inline cpu_tiling cpu_tiling_of(const plan_space *kept, int64_t widest, int64_t grain,
                                       int64_t wanted) {
    const int64_t extent = cpu_inner_extent(kept);
    cpu_tiling tiling = {kept->ndim > 1 ? kept->size / extent : 1, extent, extent, 1, 0};
    if (extent > widest || tiling.lines < wanted) {
        const int64_t parts =
            core_max(core_divide_up(extent, widest), core_divide_up(wanted, tiling.lines));
        tiling.width = core_min((core_divide_up(extent, parts) + grain - 1) & -grain, extent);
        tiling.per_line = core_divide_up(extent, tiling.width);
    }
    tiling.count = tiling.lines * tiling.per_line;
    return tiling;
}

static inline cpu_tile cpu_tile_at(const cpu_tiling *tiling, int64_t index) {
    if (tiling->per_line == 1) return (cpu_tile){index * tiling->extent, tiling->extent};
    const int64_t start = index % tiling->per_line * tiling->width;
    return (cpu_tile){index / tiling->per_line * tiling->extent + start,
                      core_min(tiling->width, tiling->extent - start)};
}

/* The first of `count` things that fall to a task. */
static inline int64_t cpu_first_of_task(int64_t count, int64_t task, int64_t tasks) {
    return count / tasks * task + core_min(task, count % tasks);
}

/* Rows of elements in memory. Strides are in elements. */
typedef struct {
    char *data;
    tn_dtype dtype;
    int64_t row_stride, stride;
} cpu_rows;

/* Whether a kernel for `dtype` can take elements that lie so. Signed and unsigned integers of one
 * size cast to each other without a change of bits. */
static inline bool cpu_is_direct(tn_dtype own, int64_t stride, tn_dtype dtype) {
    return stride == 1 &&
           (own == dtype || (core_is(own, TN_KIND_INTEGRAL) && core_is(dtype, TN_KIND_INTEGRAL) &&
                             core_item_size(own) == core_item_size(dtype)));
}

static inline void cpu_copy_rows(cpu_rows to, cpu_rows from, int64_t rows, int64_t length) {
    if (length == 1) {
        cpu_copy_run(to.data, to.dtype, to.row_stride, from.data, from.dtype, from.row_stride,
                     rows);
    } else if (rows == 1 ||
               (to.row_stride == length * to.stride && from.row_stride == length * from.stride)) {
        cpu_copy_run(to.data, to.dtype, to.stride, from.data, from.dtype, from.stride,
                     rows * length);
    } else {
        cpu_copy_block(2, (int64_t[]){rows, length}, to.data, to.dtype,
                       (int64_t[]){to.row_stride, to.stride}, from.data, from.dtype,
                       (int64_t[]){from.row_stride, from.stride});
    }
}

#endif
