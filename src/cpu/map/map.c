/* Runs a map on the CPU, tile by tile: fills the buffers of the operands that the loop cannot take
 * where they are, runs the loop, and stores the result if that too went to a buffer. */
#include "cpu/runtime/cpu.h"

#include "core/error.h"
#include "core/pool.h"
#include "cpu/copy/copy.h"
#include "cpu/copy/moves.h"
#include "cpu/map/direct.h"
#include "cpu/map/table.h"
#include "cpu/map/tiling.h"
#include "cpu/runtime/threads.h"
#include "scalar/value.h"

/* Enough for a thread that starts late or is interrupted to be helped out by the others. */
enum { TASKS_PER_THREAD = 4 };

typedef struct {
    cpu_map_tiling tiling;
    core_map_loop *binary;
    cpu_variadic_loop *variadic;
    int64_t tasks;
    char *scratch;
} job;

/* A thread's place in the job. */
typedef struct {
    int ndim;
    int64_t start[PLAN_MAX_DIMS], shape[PLAN_MAX_DIMS], size;
    char *scratch;
    /* Where each buffer was filled from, so that a broadcast input is gathered only once. */
    const char *held[SCALAR_MAX_INPUTS];
} tile;

/* Offsets wrap, since those of an index may. */
static uint64_t offset_of(const tile *at, const int64_t *strides) {
    uint64_t offset = 0;
    for (int axis = 0; axis < at->ndim; axis++)
        offset += (uint64_t)at->start[axis] * (uint64_t)strides[axis];
    return offset;
}

static char *address_of(const tile *at, const cpu_map_operand *operand) {
    return operand->data +
           (int64_t)offset_of(at, operand->view->strides) * core_item_size(operand->stored);
}

/* Each axis, from the last outwards, repeats what has been written so far with its stride added. */
static void write_indices(uint64_t *buffer, const cpu_map_tiling *tiling, const tile *at,
                          const plan_input *input) {
    const int last = at->ndim - 1;
    const uint64_t *strides = (const uint64_t *)input->view.strides;
    int64_t written = at->shape[last];
    const uint64_t first = input->value.u64 + offset_of(at, input->view.strides);
    cpu_moves.count(buffer, first, strides[last], written);
    for (int axis = last - 1; axis >= 0; axis--) {
        for (int64_t step = 1; step < at->shape[axis]; step++) {
            uint64_t *copy = buffer + step * tiling->buffer_strides[axis];
            const uint64_t shift = (uint64_t)step * strides[axis];
            if (written == at->shape[last])
                cpu_moves.count(copy, first + shift, strides[last], written);
            else
                for (int64_t i = 0; i < written; i++) copy[i] = buffer[i] + shift;
        }
        written += (at->shape[axis] - 1) * tiling->buffer_strides[axis];
    }
}

static void copy_tile(const tile *at, char *to, tn_dtype to_dtype, const int64_t *to_strides,
                      const char *from, tn_dtype from_dtype, const int64_t *from_strides) {
    const int last = at->ndim - 1;
    if (at->size == at->shape[last])
        cpu_copy_run(to, to_dtype, to_strides[last], from, from_dtype, from_strides[last],
                     at->size);
    else
        cpu_copy_block(at->ndim, at->shape, to, to_dtype, to_strides, from, from_dtype,
                       from_strides);
}

/* Where the loop finds an input. */
static const char *fetch(const cpu_map_tiling *tiling, tile *at, int input) {
    const cpu_map_operand *operand = &tiling->operands[input];
    if (operand->buffer < 0) return address_of(at, operand);
    char *buffer = at->scratch + operand->buffer;
    const int64_t *dense = tiling->buffer_strides;
    if (!operand->data) {
        char *indices = operand->dtype == TN_INT64 ? buffer : at->scratch + tiling->index_buffer;
        write_indices((uint64_t *)indices, tiling, at, &tiling->plan->inputs[input]);
        if (indices != buffer)
            copy_tile(at, buffer, operand->dtype, dense, indices, TN_INT64, dense);
        return buffer;
    }
    /* Only a whole tile is sure to cover any other that starts at the same place. */
    const char *from = address_of(at, operand);
    if (at->held[input] != from) {
        copy_tile(at, buffer, operand->dtype, dense, from, operand->stored, operand->view->strides);
        at->held[input] = at->size == dense[0] * tiling->extents[0] ? from : NULL;
    }
    return buffer;
}

/* Stores a finished row of a streamed result, casting it first if need be. */
static void stream_row(const cpu_map_operand *out, char *target, char *row, int64_t length) {
    if (out->dtype == out->stored)
        cpu_moves.stream(target, 0, row, 0, 1, length * core_item_size(out->dtype));
    else
        cpu_copy_run(target, out->stored, 1, row, out->dtype, 1, length);
}

/* Bytes from one row of a tile to the next in out. */
static int64_t target_pitch(const cpu_map_tiling *tiling) {
    const plan_view *out = &tiling->plan->out;
    return tiling->row_axis < 0 ? 0 : out->strides[tiling->row_axis] * core_item_size(out->dtype);
}

static void compute_tile(const job *work, tile *at) {
    const cpu_map_tiling *tiling = &work->tiling;
    const int inputs = tiling->count - 1;
    const cpu_map_operand *out = &tiling->operands[inputs];
    const char *from[SCALAR_MAX_INPUTS] = {NULL};
    for (int i = 0; i < inputs; i++) from[i] = fetch(tiling, at, i);
    char *target = address_of(at, out),
         *result = out->buffer < 0 ? target : at->scratch + out->buffer;
    const int64_t rows = tiling->row_axis < 0 ? 1 : at->shape[tiling->row_axis];
    const int64_t length = tiling->row_axis < 0 ? at->size : at->shape[at->ndim - 1];
    if (work->binary && !tiling->streams) {
        /* The common case, with nothing in the loop that short rows would feel. */
        const char *a = from[0], *b = from[inputs - 1];
        const int64_t a_pitch = tiling->operands[0].pitch,
                      b_pitch = tiling->operands[inputs - 1].pitch;
        for (int64_t row = 0; row < rows; row++)
            work->binary(result + row * out->pitch, a + row * a_pitch, b + row * b_pitch, length,
                         (core_constant)tiling->constants);
    } else {
        const void *row_of[SCALAR_MAX_INPUTS] = {NULL};
        for (int64_t row = 0; row < rows; row++) {
            for (int i = 0; i < inputs; i++) row_of[i] = from[i] + row * tiling->operands[i].pitch;
            if (work->binary)
                work->binary(result, row_of[0], row_of[1], length,
                             (core_constant)tiling->constants);
            else
                work->variadic(result + row * out->pitch, row_of, length, tiling->constants);
            if (tiling->streams)
                stream_row(out, target + row * target_pitch(tiling), result, length);
        }
    }
    if (out->buffer >= 0 && !tiling->streams)
        copy_tile(at, target, out->stored, out->view->strides, result, out->dtype,
                  tiling->buffer_strides);
}

static void move_tile(const cpu_map_tiling *tiling, const tile *at) {
    const cpu_map_operand *input = &tiling->operands[0], *out = &tiling->operands[1];
    const char *from = address_of(at, input);
    char *target = address_of(at, out);
    if (!tiling->streams) {
        copy_tile(at, target, out->stored, out->view->strides, from, input->stored,
                  input->view->strides);
        return;
    }
    int64_t pitch = input->pitch;
    if (out->buffer >= 0) {
        char *buffer = at->scratch + out->buffer;
        copy_tile(at, buffer, out->stored, tiling->buffer_strides, from, input->stored,
                  input->view->strides);
        from = buffer;
        pitch = out->pitch;
    }
    const int64_t length = at->shape[at->ndim - 1];
    cpu_moves.stream(target, target_pitch(tiling), from, pitch, at->size / length,
                     length * core_item_size(out->stored));
}

static void run_task(void *context, int64_t task, int worker) {
    const job *work = context;
    const cpu_map_tiling *tiling = &work->tiling;
    const plan_space *space = &tiling->plan->space;
    const int64_t share = tiling->tiles / work->tasks, spare = tiling->tiles % work->tasks;
    tile at;
    at.ndim = space->ndim;
    at.scratch = work->scratch ? work->scratch + worker * tiling->scratch_bytes : NULL;
    for (int i = 0; i < SCALAR_MAX_INPUTS; i++) at.held[i] = NULL;
    int64_t position = task * share + core_min(task, spare);
    for (int axis = space->ndim - 1; axis >= 0; axis--) {
        const int64_t tiles = core_divide_up(space->shape[axis], tiling->extents[axis]);
        at.start[axis] = position % tiles * tiling->extents[axis];
        position /= tiles;
    }
    for (int64_t left = share + (task < spare); left > 0; left--) {
        at.size = 1;
        for (int axis = 0; axis < space->ndim; axis++) {
            at.shape[axis] = core_min(tiling->extents[axis], space->shape[axis] - at.start[axis]);
            at.size *= at.shape[axis];
        }
        if (tiling->copies)
            move_tile(tiling, &at);
        else
            compute_tile(work, &at);
        for (int axis = space->ndim - 1; axis >= 0; axis--) {
            at.start[axis] += tiling->extents[axis];
            if (at.start[axis] < space->shape[axis]) break;
            at.start[axis] = 0;
        }
    }
    if (tiling->streams) cpu_moves.settle();
}

static tn_status run(const plan_map *plan) {
    int threads = cpu_threads_for(plan->space.size);
    job work;
    work.tasks = threads > 1 ? (int64_t)threads * TASKS_PER_THREAD : 1;
    cpu_map_tile(&work.tiling, plan, work.tasks);
    work.tasks = core_min(work.tasks, work.tiling.tiles);
    threads = (int)core_min(threads, work.tasks);
    work.binary = cpu_maps.binary[plan->op][plan->dtype];
    work.variadic = cpu_maps.variadic[plan->op][plan->dtype];

    const size_t bytes = (size_t)(threads * work.tiling.scratch_bytes);
    work.scratch = bytes > 0 ? core_allocate(bytes) : NULL;
    if (bytes > 0 && !work.scratch) return core_failed();
    if (threads > 1)
        cpu_share(threads, work.tasks, run_task, &work);
    else
        run_task(&work, 0, 0);
    if (bytes > 0) core_free(work.scratch, bytes);
    return TN_OK;
}

/* A single point, as a run of one element. */
static CORE_NOINLINE tn_status run_point(const plan_map *plan) {
    plan_map line = *plan;
    line.space.ndim = 1;
    line.space.shape[0] = 1;
    line.out.strides[0] = 1;
    for (int i = 0; i < plan->input_count; i++) line.inputs[i].view.strides[0] = 1;
    return run(&line);
}

/* A float32 plan whose operands all are of one 16-bit float needs no buffers if that has a loop. */
static CORE_NOINLINE tn_status run_halves(const plan_map *plan) {
    const tn_dtype dtype = plan->out.dtype;
    if (plan->dtype != TN_FLOAT32 || plan->op == SCALAR_OP_COPY ||
        scalar_table[plan->op].form == SCALAR_MASK || !cpu_maps.binary[plan->op][dtype])
        return run(plan);
    plan_map narrow = *plan;
    narrow.dtype = dtype;
    for (int i = 0; i < plan->input_count; i++) {
        plan_input *input = &narrow.inputs[i];
        if (input->source == PLAN_CONSTANT) {
            const scalar_value *given = &plan->inputs[i].value;
            scalar_value back;
            scalar_convert(&input->value, dtype, given, TN_FLOAT32);
            scalar_convert(&back, TN_FLOAT32, &input->value, dtype);
            if (back.f32 != given->f32) return run(plan);
            input->view.dtype = dtype;
        }
        if (input->view.dtype != dtype) return run(plan);
    }
    return run(&narrow);
}

tn_status cpu_map(tn_device *device, const plan_map *plan) {
    (void)device;
    if (cpu_map_directly(plan)) return TN_OK;
    if (plan->space.ndim == 0) return run_point(plan);
    return core_is_half(plan->out.dtype) ? run_halves(plan) : run(plan);
}
