/* Casting and copying runs and blocks: chooses among the cast loops and the moves. */
#include "cpu/copy/copy.h"

#include "cpu/copy/moves.h"
#include "cpu/map/table.h"
#include "plan/simplify.h"

#include <string.h>

enum {
    /* What passes between two stages at a time: small beside any first-level cache, and long enough
     * to hide the calls. */
    STAGE_BYTES = 4096,
    /* A transposed tile is this many bytes along the rows that it reads, and as many elements along
     * those that it writes as fill its buffer. */
    TILE_READ_BYTES = 256,
    TILE_BYTES = 16384,
    /* A strided run shorter than this costs more to start than to move. */
    SHORT_RUN = 12,
    /* Up to this many, repeating a column is quicker column by column than row by row. */
    FEW_COLUMNS = 3,
    /* Rows that are walked column by column, few enough to stay in the first-level cache. */
    BAND_ROWS = 128,
    /* Zeros that overflow the first-level cache go to memset, which need not read the lines first.
     */
    CLEARED_BYTES = 1 << 16
};

/* One side of a copy of rows; strides are in elements. */
typedef struct {
    char *data;
    tn_dtype dtype;
    int64_t pitch, stride;
} side;

static side side_at(side from, int64_t row, int64_t column) {
    from.data += (row * from.pitch + column * from.stride) * core_item_size(from.dtype);
    return from;
}

/* The dtype through which a cast without a loop of its own goes. It adds no rounding. */
static tn_dtype stepping_stone(tn_dtype to, tn_dtype from) {
    if (core_is_complex(from)) return core_real_dtype(from);
    return core_is_complex(to) ? core_real_dtype(to) : TN_FLOAT32;
}

/* Each stage that is left to do has fewer obstacles, so this recurs at most four deep. */
static CORE_NOINLINE void cast_in_stages(char *to, tn_dtype to_dtype, int64_t to_stride,
                                         const char *from, tn_dtype from_dtype, int64_t from_stride,
                                         int64_t count) {
    _Alignas(CORE_CACHE_LINE) char stage[STAGE_BYTES];
    if (from_stride == 0) {
        cpu_copy_run(stage, to_dtype, 1, from, from_dtype, 1, 1);
        cpu_copy_run(to, to_dtype, to_stride, stage, to_dtype, 0, count);
        return;
    }
    const tn_dtype dtype = from_stride != 1 ? from_dtype
                           : to_stride != 1 ? to_dtype
                                            : stepping_stone(to_dtype, from_dtype);
    const int64_t most = STAGE_BYTES >> cpu_size_class(dtype);
    for (int64_t done = 0; done < count; done += most) {
        const int64_t length = core_min(most, count - done);
        cpu_copy_run(stage, dtype, 1, from + done * from_stride * core_item_size(from_dtype),
                     from_dtype, from_stride, length);
        cpu_copy_run(to + done * to_stride * core_item_size(to_dtype), to_dtype, to_stride, stage,
                     dtype, 1, length);
    }
}

static bool is_zero(const char *element, int64_t size) {
    char bits = 0;
    for (int64_t i = 0; i < size; i++) bits |= element[i];
    return bits == 0;
}

void cpu_copy_run(char *to, tn_dtype to_dtype, int64_t to_stride, const char *from,
                  tn_dtype from_dtype, int64_t from_stride, int64_t count) {
    if (count <= 0) return;
    if (count == 1) to_stride = from_stride = 1;
    core_map_loop *cast = cpu_maps.casts[to_dtype][from_dtype];
    if (to_stride == 1 && from_stride == 1 && cast) {
        cast(to, from, NULL, count, CORE_NO_CONSTANT);
    } else if (to_dtype == from_dtype) {
        const int64_t size = core_item_size(to_dtype);
        if (from_stride == 0 && to_stride == 1 && count * size >= CLEARED_BYTES &&
            is_zero(from, size))
            memset(to, 0, (size_t)(count * size));
        else
            cpu_moves.strided[cpu_size_class(to_dtype)](to, to_stride * size, from,
                                                        from_stride * size, count);
    } else {
        cast_in_stages(to, to_dtype, to_stride, from, from_dtype, from_stride, count);
    }
}

static void copy_run(side to, side from, int64_t count) {
    cpu_copy_run(to.data, to.dtype, to.stride, from.data, from.dtype, from.stride, count);
}

static side turned(side plane) {
    return (side){plane.data, plane.dtype, plane.stride, plane.pitch};
}

static void copy_rows(side to, side from, int64_t rows, int64_t length) {
    const int64_t size = core_item_size(to.dtype);
    if (to.dtype == from.dtype && to.stride == 1 && from.stride == 1) {
        cpu_moves.rows(to.data, to.pitch * size, from.data, from.pitch * size, rows, length * size);
    } else if (to.dtype == from.dtype && to.stride == 1 && from.stride == 0 &&
               length > FEW_COLUMNS) {
        cpu_moves.spread[cpu_size_class(to.dtype)](to.data, to.pitch * size, from.data,
                                                   from.pitch * size, rows, length);
    } else if (length < SHORT_RUN && rows > length) {
        for (int64_t row = 0; row < rows; row += BAND_ROWS) {
            for (int64_t column = 0; column < length; column++)
                copy_run(turned(side_at(to, row, column)), turned(side_at(from, row, column)),
                         core_min(BAND_ROWS, rows - row));
        }
    } else {
        for (int64_t row = 0; row < rows; row++)
            copy_run(side_at(to, row, 0), side_at(from, row, 0), length);
    }
}

static bool suits_registers(side from, int64_t rows, int64_t length) {
    const int64_t size = core_item_size(from.dtype);
    return from.pitch == 1 && rows * size >= CPU_TRANSPOSE_READS &&
           length * size >= CPU_TRANSPOSE_WRITES;
}

static void transpose(side to, side from, int64_t rows, int64_t length) {
    const int64_t size = core_item_size(from.dtype);
    cpu_moves.transpose[cpu_size_class(from.dtype)](to.data, to.pitch * size, from.data,
                                                    from.stride * size, rows, length);
}

/* For a source that moves least from row to row. A tile passes through a buffer, because rows that
 * are a power of two apart evict each other before their cache lines are complete. */
static CORE_NOINLINE void copy_tiles(side to, side from, int64_t rows, int64_t length) {
    _Alignas(CORE_CACHE_LINE) char buffer[TILE_BYTES];
    const int64_t size = core_item_size(from.dtype);
    const int64_t height = core_min(rows, TILE_READ_BYTES / size);
    const int64_t width = TILE_BYTES / (height * size) / CORE_CACHE_LINE * CORE_CACHE_LINE;
    for (int64_t row = 0; row < rows; row += height) {
        for (int64_t column = 0; column < length; column += width) {
            const int64_t tall = core_min(height, rows - row),
                          wide = core_min(width, length - column);
            side source = side_at(from, row, column);
            if (suits_registers(source, tall, wide)) {
                const side tile = {buffer, from.dtype, wide, 1};
                transpose(tile, source, tall, wide);
                source = tile;
            }
            copy_rows(side_at(to, row, column), source, tall, wide);
        }
    }
}

/* Whether one line of each row stays in the first-level cache until it is complete. Rows that are a
 * multiple of several lines apart crowd into few of its sets. */
static bool stays_cached(side to, int64_t rows) {
    const int64_t pitch = core_abs(to.pitch) * core_item_size(to.dtype);
    const int64_t claim = core_min(pitch, core_max(pitch & -pitch, 2 * CORE_CACHE_LINE));
    return rows * claim <= cpu_machine.l1_bytes;
}

static void copy_plane(side to, side from, int64_t rows, int64_t length) {
    if (from.pitch == 0 || core_abs(from.pitch) >= core_abs(from.stride)) {
        copy_rows(to, from, rows, length);
        return;
    }
    if (from.pitch < 0) {
        to = side_at(to, rows - 1, 0);
        from = side_at(from, rows - 1, 0);
        to.pitch = -to.pitch;
        from.pitch = -from.pitch;
    }
    if (to.dtype == from.dtype && to.stride == 1 && suits_registers(from, rows, length) &&
        stays_cached(to, rows)) {
        transpose(to, from, rows, length);
    } else {
        copy_tiles(to, from, rows, length);
    }
}

int cpu_crossing_axis(int ndim, const int64_t *strides) {
    int axis = ndim - 1;
    for (int other = ndim - 2; other >= 0; other--) {
        if (strides[other] != 0 && core_abs(strides[other]) < core_abs(strides[axis])) axis = other;
    }
    return axis;
}

/* The axis that makes planes with the last one. */
static int row_axis(const plan_space *space, const int64_t *from_strides) {
    const int last = space->ndim - 1;
    int axis = cpu_crossing_axis(space->ndim, from_strides);
    if (axis == last) axis--;
    if (space->shape[axis] >= SHORT_RUN || space->shape[last] >= SHORT_RUN) return axis;
    for (int other = last - 1; other >= 0; other--) {
        if (space->shape[other] >= SHORT_RUN) return other;
    }
    return axis;
}

void cpu_copy_block(int ndim, const int64_t *shape, char *to, tn_dtype to_dtype,
                    const int64_t *to_strides, const char *from, tn_dtype from_dtype,
                    const int64_t *from_strides) {
    plan_space space;
    int64_t strides[2][PLAN_MAX_DIMS], index[PLAN_MAX_DIMS], shifts[2];
    space.ndim = ndim;
    for (int axis = 0; axis < ndim; axis++) {
        space.shape[axis] = shape[axis];
        strides[0][axis] = to_strides[axis];
        strides[1][axis] = from_strides[axis];
    }
    plan_simplify(&space, 2, (int64_t *const[]){strides[0], strides[1]}, shifts);
    const int64_t to_size = core_item_size(to_dtype), from_size = core_item_size(from_dtype);
    side target = {to + shifts[0] * to_size, to_dtype, 0, 1};
    side source = {(char *)from + shifts[1] * from_size, from_dtype, 0, 1};
    const int last = space.ndim - 1;
    if (last >= 0) target.stride = strides[0][last], source.stride = strides[1][last];
    if (last < 1) {
        copy_run(target, source, space.size);
        return;
    }

    const int across = row_axis(&space, strides[1]);
    const int64_t rows = space.shape[across];
    target.pitch = strides[0][across];
    source.pitch = strides[1][across];
    space.shape[across] = 1;
    for (int axis = 0; axis < last; axis++) index[axis] = 0;
    for (int axis = 0; axis >= 0;) {
        copy_plane(target, source, rows, space.shape[last]);
        for (axis = last - 1; axis >= 0; axis--) {
            const bool wraps = index[axis] + 1 == space.shape[axis];
            const int64_t step = wraps ? -index[axis] : 1;
            index[axis] += step;
            target.data += step * strides[0][axis] * to_size;
            source.data += step * strides[1][axis] * from_size;
            if (!wraps) break;
        }
    }
}
