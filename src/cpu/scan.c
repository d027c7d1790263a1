/* Runs a scan, along contiguous slices or across neighbouring ones. Threads share the slices, or
 * where those are few and long, take the segments of each in turn. */
#include "cpu/scan.h"

#include "core/error.h"
#include "core/pool.h"
#include "cpu/cpu.h"
#include "cpu/slices.h"
#include "cpu/threads.h"
#include "plan/simplify.h"

enum {
    /* A tile's states stay in the first cache, beside the rows that stream through. */
    TILE_BYTES = 8192,
    /* A buffer holds a few rows of a tile. */
    BUFFERED_TILE_BYTES = CPU_SEGMENT_BYTES / 4,
    /* Holds the states of a small job, which then needs no allocation. */
    STACK_BYTES = 2048
};

typedef struct {
    const plan_scan *plan;
    const cpu_scan_kernels *kernels;
    bool along, x_direct, out_direct;
    int64_t size, segment_length;
    cpu_tiling tiling;
    int64_t tasks, segments; /* the latter of one slice */
    int64_t buffer_bytes, worker_bytes;
    char *memory;
    /* The carry belongs to the task whose number is in `turn`. */
    _Alignas(CORE_CACHE_LINE) _Atomic int64_t turn;
    cpu_carry carry;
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

static void scan_segment(void *context, int64_t task, int worker) {
    scan *work = context;
    const int64_t start = task % work->segments * work->segment_length;
    const int64_t count = core_min(work->segment_length, work->plan->length - start);
    const staged part = stage(work, work->memory + worker * work->worker_bytes,
                              (cpu_tile){task / work->segments, 1}, start, count);
    work->kernels->begin(part.block.out, part.block.x, count);

    for (int spins = 0; atomic_load_explicit(&work->turn, memory_order_acquire) != task; spins++)
        cpu_relax(spins);
    const cpu_carry before = start > 0 ? work->carry : (cpu_carry){.started = false};
    cpu_carry after = before;
    work->kernels->advance(&after, part.block.out, count);
    work->carry = after;
    atomic_store_explicit(&work->turn, task + 1, memory_order_release);

    work->kernels->complete(part.block.out, count, &before);
    deliver(work, &part);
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
    const bool by_segments = work.along && work.kernels->begin && 2 * threads <= most &&
                             plan->length >= 2 * work.segment_length;
    work.worker_bytes = work.buffer_bytes;
    if (by_segments) {
        work.segments = core_divide_up(plan->length, work.segment_length);
        work.tasks = plan->kept.size * work.segments;
        threads = most;
        atomic_init(&work.turn, 0);
    } else {
        work.tiling = choose_tiles(&work, threads);
        work.tasks = threads == 1 ? 1
                                  : core_min(work.tiling.count,
                                             (int64_t)threads * CPU_SLICE_TASKS_PER_THREAD);
        if (!work.along) {
            work.worker_bytes +=
                CPU_SCAN_STATES * core_round_up(work.tiling.width * work.size, CORE_CACHE_LINE);
        }
    }
    threads = (int)core_min(threads, work.tasks);

    const size_t bytes = (size_t)(threads * work.worker_bytes);
    _Alignas(CORE_CACHE_LINE) char stack[STACK_BYTES];
    work.memory = bytes <= sizeof stack ? stack : core_allocate(bytes);
    if (!work.memory) return core_failed();
    if (by_segments) {
        cpu_parallel(threads, work.tasks, scan_segment, &work);
    } else {
        cpu_share(threads, work.tasks, scan_tiles, &work);
    }
    if (work.memory != stack) core_free(work.memory, bytes);
    return TN_OK;
}

void cpu_scan_loops(core_loop_table *loops) {
    const cpu_scan_table *table = CPU_ISA_PICK(cpu_scan_table);
    for (int dtype = 0; dtype < CORE_DTYPE_COUNT; dtype++)
        if (table->sums[dtype]) loops->cumulative_sum[dtype] = table->sums[dtype]->loop;
}
