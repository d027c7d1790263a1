/* Runs a scan, along contiguous slices or across neighbouring ones. kernels.h says how it rounds.
 *
 * Threads share the slices, or where those are few and long, their segments, in rounds: threads
 * scan the blocks of their segments, the caller moves the carry over the blocks' totals, and the
 * threads add it while the data is still in their caches. That is the same arithmetic as on one
 * thread. The slice threshold limits only the sharing of slices. */
#include "cpu/scan/kernels.h"

#include "core/error.h"
#include "core/pool.h"
#include "cpu/reduce/slices.h"
#include "cpu/runtime/cpu.h"
#include "cpu/runtime/threads.h"
#include "plan/simplify.h"

enum {
    /* A tile's states stay in the first cache, beside the rows that stream through. */
    TILE_BYTES = 8192,
    /* A buffer holds a few rows of a tile. */
    BUFFERED_TILE_BYTES = CPU_SEGMENT_BYTES / 4,
    /* A thread's segments of one round stay in its second cache until they are completed. */
    ROUND_SEGMENTS = 8,
    /* A core prefetches to the end of a page, and so takes lines from a neighbour that writes a
       narrower strip of the same rows. Two threads on rows of 2 KB were up to four times as slow as
       one. */
    LEAST_STRIP_BYTES = 4096,
    /* Holds the states of a small job, which then needs no allocation. */
    STACK_BYTES = 2048
};

typedef struct {
    const plan_scan *plan;
    const cpu_scan_kernels *kernels;
    bool along, x_direct, out_direct;
    int64_t size, segment_length;
    cpu_tiling tiling;
    int64_t tasks;
    int64_t buffer_bytes, worker_bytes;
    char *memory;
} scan;

/* A block for a kernel, and where its results belong. */
typedef struct {
    cpu_scan_block block;
    cpu_rows out;
} staged;

static cpu_rows locate(const scan *work, const plan_view *view, int64_t step, int64_t slice,
                       int64_t start) {
    const plan_space *kept = &work->plan->kept;
    const int64_t offset = plan_offset(kept, view->strides, slice) + start * step;
    char *data = view->data + offset * core_item_size(view->dtype);
    const int64_t stride = cpu_inner_stride(kept, view->strides);
    return (cpu_rows){data, view->dtype, work->along ? stride : step, work->along ? step : stride};
}

/* Elements [start, start + count) of a tile's slices. */
static staged stage(const scan *work, char *buffer, cpu_tile tile, int64_t start, int64_t count) {
    const plan_scan *plan = work->plan;
    const int64_t rows = work->along ? tile.width : count,
                  length = work->along ? count : tile.width;
    const cpu_rows dense = {buffer, plan->dtype, length, 1};
    const cpu_rows out = locate(work, &plan->out, plan->out_step, tile.position, start);
    cpu_rows from = locate(work, &plan->x, plan->x_step, tile.position, start);
    if (!work->x_direct) {
        cpu_copy_rows(dense, from, rows, length);
        from = dense;
    }
    const cpu_rows to = work->out_direct ? out : dense;
    return (staged){{to.data, from.data, to.row_stride * work->size, from.row_stride * work->size,
                     rows, length},
                    out};
}

static void deliver(const scan *work, const staged *part) {
    if (work->out_direct) return;
    const cpu_scan_block *block = &part->block;
    cpu_copy_rows(part->out, (cpu_rows){block->out, work->plan->dtype, block->length, 1},
                  block->rows, block->length);
}

static void scan_tile(const scan *work, char *buffer, cpu_tile tile) {
    const int64_t length = work->plan->length;
    const int64_t most = work->buffer_bytes == 0 ? length
                         : work->along           ? work->segment_length
                                                 : work->segment_length / tile.width;
    cpu_carry carry = {.started = false};
    for (int64_t start = 0; start < length; start += most) {
        const staged part = stage(work, buffer, tile, start, core_min(most, length - start));
        if (work->along) {
            work->kernels->along(&part.block, length > most ? &carry : NULL);
        } else {
            work->kernels->across(&part.block, buffer + work->buffer_bytes, start);
        }
        deliver(work, &part);
    }
}

static void scan_tiles(void *context, int64_t task, int worker) {
    const scan *work = context;
    const int64_t end = cpu_first_of_task(work->tiling.count, task + 1, work->tasks);
    for (int64_t i = cpu_first_of_task(work->tiling.count, task, work->tasks); i < end; i++)
        scan_tile(work, work->memory + worker * work->worker_bytes, cpu_tile_at(&work->tiling, i));
}

static cpu_tiling choose_tiles(const scan *work, int threads) {
    const plan_scan *plan = work->plan;
    if (!work->along) {
        const int64_t bytes = work->buffer_bytes ? BUFFERED_TILE_BYTES : TILE_BYTES;
        return cpu_tiling_of(&plan->kept, bytes / work->size, CPU_COLUMN_GRAIN, threads);
    }
    const int64_t widest =
        work->buffer_bytes ? core_max(work->segment_length / plan->length, 1) : plan->kept.size;
    return cpu_tiling_of(&plan->kept, widest, 1,
                         threads > 1 ? threads * CPU_SLICE_TASKS_PER_THREAD : 1);
}

static tn_status scan_slices(scan *work, int threads) {
    work->tiling = choose_tiles(work, threads);
    const int64_t wanted = threads > 1 ? (int64_t)threads * CPU_SLICE_TASKS_PER_THREAD : 1;
    work->tasks = core_min(work->tiling.count, wanted);
    threads = (int)core_min(threads, work->tasks);
    const int64_t row_bytes = core_round_up(work->tiling.width * work->size, CORE_CACHE_LINE);
    work->worker_bytes = work->buffer_bytes + (work->along ? 0 : CPU_SCAN_STATES * row_bytes);

    const size_t bytes = (size_t)(threads * work->worker_bytes);
    _Alignas(CORE_CACHE_LINE) char stack[STACK_BYTES];
    work->memory = bytes <= sizeof stack ? stack : core_allocate(bytes);
    if (!work->memory) return core_failed();
    cpu_share(threads, work->tasks, scan_tiles, work);
    if (bytes > sizeof stack) core_free(work->memory, bytes);
    work->memory = NULL;
    return TN_OK;
}

/* A segment that has been begun, and the carry before it. */
typedef struct {
    _Alignas(CORE_CACHE_LINE) staged part;
    cpu_carry before;
} segment;

/* The segments of all slices are numbered in order, and a round begins those from `first` on. */
typedef struct {
    const scan *work;
    int64_t per_slice, count, first;
    segment *segments; /* one for each task */
    char *buffers;
} scan_round;

static void take_segments(void *context, int64_t task, int worker) {
    (void)worker;
    const scan_round *round = context;
    const scan *work = round->work;
    segment *own = &round->segments[task];
    const cpu_scan_block *block = &own->part.block;
    const int64_t next = round->first + task;
    if (round->first > 0 && next - work->tasks < round->count) {
        work->kernels->complete(block->out, block->length, &own->before);
        deliver(work, &own->part);
    }
    if (next >= round->count) return;
    const int64_t start = next % round->per_slice * work->segment_length;
    own->part = stage(work, round->buffers + task * work->buffer_bytes,
                      (cpu_tile){next / round->per_slice, 1}, start,
                      core_min(work->segment_length, work->plan->length - start));
    work->kernels->begin(block->out, block->x, block->length);
}

/* In each round the threads complete the last round's segments and begin the next, and between
 * rounds the caller moves the carry. Handing the carry from thread to thread instead took seven
 * times as long as one thread whenever two of them had to share a core. */
static tn_status scan_segments(scan *work, int threads) {
    scan_round round = {work, core_divide_up(work->plan->length, work->segment_length), 0, 0, NULL,
                        NULL};
    round.count = work->plan->kept.size * round.per_slice;
    work->tasks = core_min((int64_t)threads * ROUND_SEGMENTS, round.count);
    const size_t bytes = (size_t)work->tasks * (sizeof(segment) + (size_t)work->buffer_bytes);
    round.segments = core_allocate(bytes);
    if (!round.segments) return core_failed();
    round.buffers = (char *)(round.segments + work->tasks);

    cpu_carry carry = {.started = false};
    for (; round.first < round.count + work->tasks; round.first += work->tasks) {
        cpu_share(threads, work->tasks, take_segments, &round);
        for (int64_t i = 0; i < core_min(work->tasks, round.count - round.first); i++) {
            segment *own = &round.segments[i];
            if ((round.first + i) % round.per_slice == 0) carry.started = false;
            own->before = carry;
            work->kernels->advance(&carry, own->part.block.out, own->part.block.length);
        }
    }
    core_free(round.segments, bytes);
    return TN_OK;
}

static void choose_walk(scan *work) {
    const plan_scan *plan = work->plan;
    const int64_t x_stride = cpu_inner_stride(&plan->kept, plan->x.strides);
    const int64_t out_stride = cpu_inner_stride(&plan->kept, plan->out.strides);
    work->along =
        plan->kept.ndim == 0 || (plan->length > 1 && cpu_is_closer(plan->x_step, x_stride));
    work->x_direct =
        cpu_is_direct(plan->x.dtype, work->along ? plan->x_step : x_stride, plan->dtype);
    work->out_direct =
        cpu_is_direct(plan->out.dtype, work->along ? plan->out_step : out_stride, plan->dtype);
    work->buffer_bytes = work->x_direct && work->out_direct ? 0 : CPU_SEGMENT_BYTES;
}

tn_status cpu_scan(tn_device *device, const plan_scan *plan) {
    (void)device;
    const cpu_scan_table *table = CPU_ISA_PICK(cpu_scan_table);
    scan work;
    work.plan = plan;
    work.kernels = (plan->kind == PLAN_SUM ? table->sums : table->products)[plan->dtype];
    work.size = core_item_size(plan->dtype);
    work.segment_length = CPU_SEGMENT_BYTES / work.size;
    choose_walk(&work);

    /* The slice threshold limits only the sharing of slices. */
    const int64_t elements = plan->kept.size * plan->length;
    const int most = cpu_threads_for(elements);
    int threads = most > 1 ? cpu_threads_for_slices(elements, plan->kept.size) : 1;
    if (!work.along && work.x_direct && work.out_direct)
        threads =
            (int)core_max(1, core_min(threads, plan->kept.size * work.size / LEAST_STRIP_BYTES));
    if (work.along && work.kernels->begin && 2 * threads <= most &&
        plan->length >= 2 * work.segment_length)
        return scan_segments(&work, most);
    return scan_slices(&work, threads);
}

void cpu_scan_loops(core_loop_table *loops) {
    const cpu_scan_table *table = CPU_ISA_PICK(cpu_scan_table);
    for (int dtype = 0; dtype < CORE_DTYPE_COUNT; dtype++)
        if (table->sums[dtype]) loops->cumulative_sum[dtype] = table->sums[dtype]->loop;
}
