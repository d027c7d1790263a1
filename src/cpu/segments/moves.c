/* Expanding a row over each segment, and moving segments to and from a padded batch. */
#include "cpu/segments/job.h"

/* Rows of out from `to` on: `before` of padding, `rows` of x from `from` on, and more padding, to
 * make `all`. */
typedef struct {
    int64_t to, from;
    int64_t before, rows, all;
} move;

CORE_INLINE move move_of(const plan_segments *plan, int64_t index, int64_t first, int64_t rows) {
    if (plan->routine == PLAN_SEGMENTS_EXPAND) return (move){first, index, 0, rows, rows};
    const int64_t kept = core_min(rows, plan->length);
    const int64_t before = plan->pad_left ? plan->length - kept : 0;
    if (plan->routine == PLAN_SEGMENTS_UNPAD)
        return (move){first, index * plan->length + before, 0, rows, rows};
    return (move){index * plan->length, first + (plan->truncate_left ? rows - kept : 0), before,
                  kept, plan->length};
}

static void expand_batch(const cpu_segments_job *job, const cpu_batch *batch,
                         cpu_batch_memory *memory) {
    const cpu_strip values = cpu_batch_results(batch), rows = cpu_batch_rows(batch);
    job->table->spread[cpu_size_class(job->plan->dtype)](
        memory->elements[0], cpu_read_strip(job, &values, memory->x).x, batch);
    cpu_write_strip(job, &rows, memory->elements[0], job->plan->dtype);
}

/* Short rows of a padded batch are filled all at once, and then overwritten. */
static void pad_or_unpad_batch(const cpu_segments_job *job, const cpu_batch *batch,
                               cpu_batch_memory *memory) {
    (void)memory;
    const plan_segments *plan = job->plan;
    const int64_t size = job->size;
    cpu_strided_move *strided = cpu_moves.strided[cpu_size_class(plan->dtype)];
    core_map_loop *copy = cpu_moves.copy[cpu_size_class(plan->dtype)];
    if (plan->routine == PLAN_SEGMENTS_PAD)
        strided(plan->out + batch->index * plan->length * size, size, (const char *)&plan->fill, 0,
                batch->count * plan->length);
    for (int64_t i = 0; i < batch->count; i++) {
        const move own = move_of(plan, batch->index + i, batch->first + batch->bounds[i],
                                 batch->bounds[i + 1] - batch->bounds[i]);
        if (own.rows == 0) continue;
        char *to = plan->out + (own.to + own.before) * size;
        const char *from = plan->x + own.from * plan->pitch * size;
        if (plan->pitch == 1)
            copy(to, from, NULL, own.rows, CORE_NO_CONSTANT);
        else
            strided(to, size, from, plan->pitch * size, own.rows);
    }
}

typedef struct {
    const cpu_segments_job *job;
    const cpu_strip *strip;
    move move;
    int64_t pieces;
} strip_move;

/* Writes those of the move's rows from `start` to `end`, if there are any. */
static void write_rows(const strip_move *work, int64_t start, int64_t end, cpu_rows from) {
    const plan_segments *plan = work->job->plan;
    if (start >= end) return;
    const cpu_strip to = {.first = work->move.to + start, .column = work->strip->column};
    cpu_copy_rows((cpu_rows){cpu_out_at(work->job, &to), plan->dtype, plan->width, 1}, from,
                  end - start, work->strip->columns);
}

static void move_rows(const strip_move *work, int64_t start, int64_t end) {
    const plan_segments *plan = work->job->plan;
    const move *own = &work->move;
    const int64_t first = core_max(start, own->before), after = own->before + own->rows;
    const cpu_rows fill = {(char *)&plan->fill, plan->dtype, 0, 0};
    write_rows(work, start, core_min(end, own->before), fill);
    if (first < core_min(end, after)) {
        const bool repeats = plan->routine == PLAN_SEGMENTS_EXPAND;
        const cpu_strip from = {.first = own->from + (repeats ? 0 : first - own->before),
                                .column = work->strip->column};
        write_rows(work, first, core_min(end, after),
                   (cpu_rows){(char *)cpu_x_at(work->job, &from), plan->dtype,
                              repeats ? 0 : plan->pitch, 1});
    }
    write_rows(work, core_max(start, after), end, fill);
}

static void move_piece(void *context, int64_t piece, char *buffer) {
    (void)buffer;
    const strip_move *work = context;
    move_rows(work, cpu_first_of_task(work->move.all, piece, work->pieces),
              cpu_first_of_task(work->move.all, piece + 1, work->pieces));
}

static tn_status move_strip(const cpu_segments_job *job, const cpu_strip *strip,
                            const cpu_crew *crew) {
    strip_move work = {job, strip, move_of(job->plan, strip->index, strip->first, strip->rows),
                       (int64_t)crew->threads * CPU_SLICE_TASKS_PER_THREAD};
    if (crew->threads > 1)
        cpu_share_pieces(job, crew, work.pieces, move_piece, &work);
    else
        move_rows(&work, 0, work.move.all);
    return TN_OK;
}

void cpu_segments_start_move(cpu_segments_job *job) {
    const plan_segments *plan = job->plan;
    if (!job->along) job->tile = plan->width;
    job->run_batch = plan->routine == PLAN_SEGMENTS_EXPAND ? expand_batch : pad_or_unpad_batch;
    job->run_strip = move_strip;
    if (plan->routine != PLAN_SEGMENTS_PAD) return;
    job->segment_cost += plan->length;
    if (plan->length > CPU_SHORT_ROWS) job->run_batch = NULL;
}
