/* Chooses the shape of a map's tiles, the parts that one call of a loop computes, and lays out
 * their buffers.
 *
 * An operand that is dense or constant along a row is used where it lies. Any other (strided, of
 * another dtype, an index) passes through a buffer in the first-level cache, and a broadcast one is
 * gathered only once. Short rows are gathered too, so that the loop runs once for many. An input
 * whose layout crosses the result's is transposed in registers into a buffer that is padded, since
 * rows a power of two apart evict each other. A result of half the last cache or more is computed
 * in a buffer and written with streaming stores, unless it is also an input. */
#include "cpu/map/tiling.h"

#include "core/dtype.h"
#include "cpu/copy/copy.h"
#include "cpu/runtime/machine.h"

enum {
    /* Rows shorter than this are gathered, so that the loop runs once for many: a call costs about
     * as much as moving them. A row that is only repeated is gathered once, and may be longer. */
    SHORT_ROW = 48,
    SHORT_REPEATED_ROW = 256,
    /* All of a tile's buffers, which leave most of a first-level cache to the other operands. */
    BUFFER_BYTES = 8192,
    /* The same for a streamed result. Shorter bursts of stores overlap better with the loads. */
    STREAM_BYTES = 2048,
    /* The least row that is streamed; its two ends are stored as usual. */
    STREAM_ROW_BYTES = 1024,
    /* A tile of a crossing input spans this much of its rows, at most so many of their elements,
     * and at least so many rows. From memory, twice the bytes and rows are faster, since every row
     * starts with a miss that no prefetcher saw coming. Chosen by timing float32 squares of 512 to
     * 4,096. */
    CROSS_BYTES = 256,
    CROSS_ELEMENTS = 128,
    CROSS_LENGTH = 128,
    /* Elements in the widest step of any loop. */
    ROUND = 64,
    /* Elements in a cache line of float32. */
    PAD = 16
};

static cpu_map_operand describe_input(const plan_map *plan, int input) {
    const plan_input *from = &plan->inputs[input];
    const tn_dtype dtype = scalar_input_dtype(plan->op, plan->dtype, input);
    cpu_map_operand operand = {&from->view, from->view.data, from->view.dtype, dtype, -1, 0};
    if (from->source == PLAN_CONSTANT) operand.data = (char *)&from->value, operand.stored = dtype;
    if (from->source == PLAN_INDEX) operand.data = NULL, operand.stored = TN_INT64;
    return operand;
}

/* The axis along which an input's layout runs across out's, or -1. */
static int crossing_axis(const cpu_map_tiling *tiling, int64_t *item_size) {
    const int ndim = tiling->plan->space.ndim;
    for (int i = 0; i < tiling->count - 1; i++) {
        const cpu_map_operand *input = &tiling->operands[i];
        const int axis = cpu_crossing_axis(ndim, input->view->strides);
        if (!input->data || axis == ndim - 1) continue;
        *item_size = core_item_size(input->stored);
        return axis;
    }
    return -1;
}

/* Writing past the caches saves reading each line first, but loses the result from them. It pays
 * when the operands together would have pushed most of it out anyway. */
static bool should_stream(const cpu_map_tiling *tiling) {
    const plan_map *plan = tiling->plan;
    const int last = plan->space.ndim - 1;
    const int64_t size = core_item_size(plan->out.dtype);
    if (plan->space.size < cpu_machine.l3_bytes / 2 / size || plan->out.strides[last] != 1)
        return false;
    if (plan->space.shape[last] * size < STREAM_ROW_BYTES) return false;
    for (int i = 0; i < tiling->count - 1; i++) {
        if (tiling->operands[i].data == plan->out.data) return false;
    }
    return true;
}

/* Whether the loop can run along the operand where it is, over the axes from `first` on: it is
 * dense there, or, with *still, the same throughout. */
static bool is_direct(const cpu_map_tiling *tiling, int operand, int first, bool *still) {
    const cpu_map_operand *which = &tiling->operands[operand];
    const plan_space *space = &tiling->plan->space;
    if (!which->data || which->stored != which->dtype) return false;
    /* Only loops of several inputs take constants. */
    *still = which->view->strides[space->ndim - 1] == 0 && tiling->count > 2;
    int64_t dense = *still ? 0 : 1;
    for (int axis = space->ndim - 1; axis >= first; dense *= space->shape[axis--]) {
        if (which->view->strides[axis] != dense) return false;
    }
    return true;
}

static bool has_short_rows(const cpu_map_tiling *tiling) {
    const plan_space *space = &tiling->plan->space;
    if (space->ndim < 2 || tiling->streams) return false;
    const int64_t length = space->shape[space->ndim - 1];
    if (length < SHORT_ROW) return true;
    if (space->ndim > 2 || length >= SHORT_REPEATED_ROW || space->shape[0] < SHORT_REPEATED_ROW)
        return false;
    for (int i = 0; i < tiling->count; i++) {
        bool still;
        if (tiling->operands[i].view->strides[0] != 0 && !is_direct(tiling, i, 0, &still))
            return false;
    }
    return true;
}

/* Takes whole axes from the last one outwards, then a part of one more, up to `elements` in all.
 * Returns the outermost axis that was taken. */
static int take_axes(cpu_map_tiling *tiling, int outermost, int64_t elements) {
    const plan_space *space = &tiling->plan->space;
    int axis = space->ndim - 1;
    for (; axis > outermost && space->shape[axis] * 2 <= elements; axis--) {
        tiling->extents[axis] = space->shape[axis];
        elements /= space->shape[axis];
    }
    tiling->extents[axis] = core_min(elements, space->shape[axis]);
    return axis;
}

/* Marks the operands that need a buffer if the loop runs over the axes from `first` on. Returns the
 * bytes that one element takes in all buffers. */
static int64_t choose_buffers(cpu_map_tiling *tiling, int first) {
    int64_t bytes = 0;
    tiling->constants = 0;
    for (int i = 0; i < tiling->count; i++) {
        bool still = false;
        const bool direct =
            is_direct(tiling, i, first, &still) && !(tiling->streams && i == tiling->count - 1);
        tiling->operands[i].buffer = direct ? -1 : 0;
        if (direct && still) tiling->constants |= 1U << i;
        if (!direct) bytes += core_item_size(tiling->operands[i].dtype);
    }
    return bytes;
}

static void lay_out_buffers(cpu_map_tiling *tiling, bool padded) {
    const plan_space *space = &tiling->plan->space;
    int64_t elements = 1;
    tiling->tiles = 1;
    for (int axis = space->ndim - 1; axis >= 0; axis--) {
        tiling->buffer_strides[axis] = elements;
        elements *= tiling->extents[axis];
        /* An odd number of PADs apart, the rows of a transposition spread over the cache. */
        if (padded && axis == space->ndim - 1) elements = core_round_up(elements, PAD) | PAD;
        tiling->tiles *= core_divide_up(space->shape[axis], tiling->extents[axis]);
    }
    int64_t bytes = 0;
    bool casts_indices = false;
    for (int i = 0; i < tiling->count; i++) {
        cpu_map_operand *operand = &tiling->operands[i];
        const int64_t size = core_item_size(operand->dtype);
        const int64_t *strides =
            operand->buffer < 0 ? operand->view->strides : tiling->buffer_strides;
        operand->pitch = tiling->row_axis < 0 ? 0 : strides[tiling->row_axis] * size;
        if (operand->buffer < 0) continue;
        operand->buffer = bytes;
        const bool one_row = i == tiling->count - 1 && tiling->streams && !tiling->copies;
        if (one_row) operand->pitch = 0;
        bytes += core_round_up((one_row ? tiling->extents[space->ndim - 1] : elements) * size,
                               CORE_CACHE_LINE);
        casts_indices |= !operand->data && operand->dtype != TN_INT64;
    }
    tiling->index_buffer = bytes;
    if (casts_indices) bytes += core_round_up(elements * (int64_t)sizeof(int64_t), CORE_CACHE_LINE);
    tiling->scratch_bytes = bytes;
}

/* The largest power of two up to `count`, so that tiles start on whole vectors. */
static int64_t whole_vectors(int64_t count) { return (int64_t)1 << (63 - __builtin_clzll(count)); }

void cpu_map_tile(cpu_map_tiling *tiling, const plan_map *plan, int64_t tasks) {
    const plan_space *space = &plan->space;
    const int last = space->ndim - 1;
    tiling->plan = plan;
    tiling->count = plan->input_count + 1;
    for (int i = 0; i < plan->input_count; i++) tiling->operands[i] = describe_input(plan, i);
    tiling->operands[plan->input_count] = (cpu_map_operand){
        &plan->out, plan->out.data, plan->out.dtype, scalar_result_dtype(plan->op, plan->dtype), -1,
        0};
    for (int axis = 0; axis <= last; axis++) tiling->extents[axis] = 1;
    tiling->streams = should_stream(tiling);
    tiling->copies = plan->op == SCALAR_OP_COPY && tiling->operands[0].data;
    if (tiling->copies) tiling->operands[1].dtype = plan->out.dtype;

    /* Without buffers, a tile is as large as a task. */
    int64_t elements = core_round_up(core_divide_up(space->size, tasks), ROUND);
    int64_t crossing_size = 0;
    const bool short_rows = has_short_rows(tiling);
    const int crossing = short_rows ? -1 : crossing_axis(tiling, &crossing_size);
    int64_t bytes = choose_buffers(tiling, short_rows ? 0 : last);
    if (tiling->copies) {
        /* A block copy takes any layout and dtype, but a stream only a dense row of out's. */
        const bool staged =
            tiling->streams && (tiling->operands[0].buffer >= 0 || plan->dtype != plan->out.dtype);
        tiling->operands[0].buffer = -1;
        tiling->operands[1].buffer = staged ? 0 : -1;
        bytes = staged ? core_item_size(plan->out.dtype) : 0;
    }
    if (bytes > 0)
        elements = core_min(elements,
                            whole_vectors((tiling->streams ? STREAM_BYTES : BUFFER_BYTES) / bytes));

    if (crossing >= 0) {
        const int64_t scale = tiling->streams ? 2 : 1;
        const int64_t rows = core_min(
            space->shape[crossing], core_min(scale * CROSS_BYTES / crossing_size, CROSS_ELEMENTS));
        const int64_t length =
            core_round_up(core_max(elements / rows, scale * CROSS_LENGTH), ROUND);
        tiling->row_axis = crossing;
        tiling->extents[crossing] = rows;
        tiling->extents[last] = core_min(length, space->shape[last]);
    } else if (short_rows || (tiling->copies && !tiling->streams)) {
        tiling->row_axis = -1;
        take_axes(tiling, 0, elements);
    } else {
        tiling->row_axis = last - 1;
        take_axes(tiling, last > 0 ? last - 1 : 0, elements);
    }
    lay_out_buffers(tiling, crossing >= 0);
}
