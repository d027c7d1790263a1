/* Runs a table of block copies. The work is cut by bytes, through a piece where need be, so one
 * huge piece among many tiny ones is shared like any other; or by rows, where the pieces are few.
 * Results over half the last cache use streaming stores. isa/kernels.c moves the pieces that need
 * no cast. */
#include "cpu/pieces/kernels.h"

#include "core/dtype.h"
#include "cpu/copy/copy.h"
#include "cpu/runtime/cpu.h"
#include "cpu/runtime/threads.h"

#include <string.h>

enum {
    /* Enough for a thread that starts late to be relieved of most of its share. */
    TASKS_PER_THREAD = 4,
    MOST_TASKS = 256,
    /* Starting on a piece takes about as long as copying this many elements. */
    PIECE_COST = 16,
    /* A task's stretch of contiguous memory should be a few pages long, or prefetching suffers. */
    LEAST_STRETCH_BYTES = 16384,
    /* A block is cut along its outermost axis of at least this extent, or else its longest. */
    EVEN_EXTENT = 32
};

/* A point in the table: `at` counts toward the piece's `length`. */
typedef struct {
    int64_t piece, at;
} cut;

typedef struct {
    cpu_pieces_job job;
    const cpu_pieces_kernels *kernels;
    bool uniform; /* every piece is plain and needs no cast */
    int64_t tasks;
    cut cuts[MOST_TASKS + 1];
} division;

/* The fraction part / whole of an extent: monotonic in `part`, and exact at both ends. */
static int64_t fraction(int64_t extent, int64_t part, int64_t whole) {
    if (part == whole) return extent;
    return part == 0 ? 0 : (int64_t)((double)part / (double)whole * (double)extent);
}

/* Moves a block of a piece. The offsets, of its first element, are in the piece and in the whole.
 */
static void move_block(const division *work, const plan_piece *piece, int ndim,
                       const int64_t *shape, int64_t piece_offset, const int64_t *piece_strides,
                       int64_t whole_offset, const int64_t *whole_strides) {
    static const int64_t still[PLAN_MAX_DIMS];
    const plan_pieces *plan = work->job.plan;
    const int64_t size = work->job.item_size;
    char *place = plan->whole + whole_offset * size;
    char *data = piece->data ? piece->data + piece_offset * core_item_size(piece->dtype) : NULL;
    const int last = ndim - 1;
    if (ndim <= 2 && whole_strides[last] == 1 &&
        (!data || (piece->dtype == plan->dtype && piece_strides[last] == 1))) {
        const int64_t rows = ndim == 2 ? shape[0] : 1, bytes = shape[last] * size;
        const int64_t pitch = whole_strides[0] * size, own_pitch = piece_strides[0] * size;
        if (plan->split) {
            work->kernels->block(&work->job, data, own_pitch, place, pitch, rows, bytes);
        } else {
            work->kernels->block(&work->job, place, pitch, data, own_pitch, rows, bytes);
        }
    } else if (!data) {
        cpu_copy_block(ndim, shape, place, plan->dtype, whole_strides, work->job.pattern,
                       plan->dtype, still);
    } else if (plan->split) {
        cpu_copy_block(ndim, shape, data, piece->dtype, piece_strides, place, plan->dtype,
                       whole_strides);
    } else {
        cpu_copy_block(ndim, shape, place, plan->dtype, whole_strides, data, piece->dtype,
                       piece_strides);
    }
}

/* Columns [first, end) of some rows of a plain piece. */
static void move_plain(const division *work, const plan_piece *piece, int64_t row, int64_t rows,
                       int64_t first, int64_t end) {
    const int64_t pitch = work->job.plan->pitch;
    const int64_t shape[] = {rows, end - first};
    const int64_t piece_strides[] = {piece->length, 1}, whole_strides[] = {pitch, 1};
    const int skip = rows == 1;
    move_block(work, piece, 2 - skip, shape + skip, row * piece->length + first,
               piece_strides + skip, piece->offset + row * pitch + first, whole_strides + skip);
}

/* The part of any other piece from first / parts to end / parts. */
static void move_described(const division *work, const plan_piece *piece, int64_t first,
                           int64_t end, int64_t parts) {
    const int64_t *words = work->job.plan->words + piece->block;
    const int ndim = (int)words[0];
    const int64_t *shape = words + 1, *piece_strides = shape + ndim;
    const int64_t *whole_strides = piece_strides + ndim;
    int axis = 0;
    int64_t start = 0, part[PLAN_MAX_DIMS];
    if (end - first < parts) {
        for (int i = 1; i < ndim && shape[axis] < EVEN_EXTENT; i++)
            if (shape[i] > shape[axis]) axis = i;
        memcpy(part, shape, (size_t)ndim * sizeof *part);
        start = fraction(shape[axis], first, parts);
        part[axis] = fraction(shape[axis], end, parts) - start;
        if (part[axis] == 0) return;
        shape = part;
    }
    move_block(work, piece, ndim, shape, start * piece_strides[axis], piece_strides,
               piece->offset + start * whole_strides[axis], whole_strides);
}

static bool needs_no_cast(const plan_pieces *plan, const plan_piece *piece) {
    return piece->block == 0 && (piece->dtype == plan->dtype || !piece->data);
}

/* Some rows of pieces [first, end), and the same fraction of those that have no rows. */
static void move_pieces(const division *work, int64_t first, int64_t end, int64_t row,
                        int64_t rows) {
    const plan_pieces *plan = work->job.plan;
    while (first < end) {
        const plan_piece *piece = &plan->table[first];
        int64_t next = work->uniform ? end : first;
        while (next < end && needs_no_cast(plan, &plan->table[next])) next++;
        if (next > first) {
            work->kernels->plain(&work->job, piece, next - first, row, rows);
        } else if (piece->block) {
            move_described(work, piece, row, row + rows, plan->rows);
        } else {
            move_plain(work, piece, row, rows, 0, piece->length);
        }
        first = core_max(next, first + 1);
    }
}

static void move_part(const division *work, int64_t index, int64_t first, int64_t end) {
    if (first == end) return;
    const plan_piece *piece = &work->job.plan->table[index];
    if (piece->block) {
        move_described(work, piece, first, end, piece->length);
    } else {
        move_plain(work, piece, 0, work->job.plan->rows, first, end);
    }
}

static void move_rows(void *context, int64_t task, int worker) {
    (void)worker;
    const division *work = context;
    const plan_pieces *plan = work->job.plan;
    const int64_t row = fraction(plan->rows, task, work->tasks);
    const int64_t end = fraction(plan->rows, task + 1, work->tasks);
    if (row < end) move_pieces(work, 0, plan->count, row, end - row);
    if (work->job.stream) work->kernels->finish();
}

static void move_between_cuts(void *context, int64_t task, int worker) {
    (void)worker;
    const division *work = context;
    const plan_pieces *plan = work->job.plan;
    cut from = work->cuts[task];
    const cut to = work->cuts[task + 1];
    if (from.at > 0 && from.piece < to.piece) {
        move_part(work, from.piece, from.at, plan->table[from.piece].length);
        from = (cut){from.piece + 1, 0};
    }
    move_pieces(work, from.piece, to.piece, 0, plan->rows);
    move_part(work, to.piece, from.at, to.at);
    if (work->job.stream) work->kernels->finish();
}

static void find_cuts(division *work) {
    const plan_pieces *plan = work->job.plan;
    const int64_t share = (plan->size + plan->count * PIECE_COST) / work->tasks;
    int64_t index = 0, passed = 0;
    for (int64_t task = 0; task < work->tasks; task++) {
        const int64_t goal = task * share;
        int64_t at = 0;
        for (; index < plan->count; index++) {
            const plan_piece *piece = &plan->table[index];
            const int64_t rows = piece->block ? 1 : plan->rows;
            const int64_t cost = piece->length * rows + PIECE_COST;
            if (passed + cost > goal) {
                /* A piece that is small beside a share is not worth cutting. */
                if (cost > share / 8) at = core_min((goal - passed) / rows, piece->length - 1);
                break;
            }
            passed += cost;
        }
        work->cuts[task] = (cut){index, at};
    }
    work->cuts[work->tasks] = (cut){plan->count, 0};
}

/* Cutting the table keeps each piece with one thread, but gives every task a strip of each row of
 * the whole. Cutting by rows does the opposite. The longer stretches decide. */
static bool cuts_by_rows(const division *work) {
    const plan_pieces *plan = work->job.plan;
    if (plan->rows < work->tasks * TASKS_PER_THREAD) return false;
    const int64_t task_bytes = plan->size / work->tasks * work->job.item_size;
    return plan->count < plan->rows || task_bytes / plan->count >= LEAST_STRETCH_BYTES;
}

tn_status cpu_pieces(tn_device *device, const plan_pieces *plan) {
    (void)device;
    division work;
    const int64_t size = core_item_size(plan->dtype);
    work.job.plan = plan;
    work.job.item_size = size;
    work.job.stream = plan->size * size > cpu_machine.l3_bytes / 2;
    for (int64_t at = 0; plan->has_fill && at < CORE_CACHE_LINE; at++)
        work.job.pattern[at] = (char)plan->fill.bytes[at & (size - 1)];
    work.kernels = CPU_ISA_PICK(cpu_pieces_kernels);
    work.uniform = plan->word_count == 0 && (plan->dtypes & ~(1U << plan->dtype)) == 0;

    const int threads = cpu_threads_for(plan->size + plan->count * PIECE_COST);
    if (threads == 1) {
        move_pieces(&work, 0, plan->count, 0, plan->rows);
        if (work.job.stream) work.kernels->finish();
        return TN_OK;
    }
    work.tasks = core_min((int64_t)threads * TASKS_PER_THREAD, MOST_TASKS);
    if (cuts_by_rows(&work)) {
        cpu_share(threads, work.tasks, move_rows, &work);
    } else {
        find_cuts(&work);
        cpu_share(threads, work.tasks, move_between_cuts, &work);
    }
    return TN_OK;
}
