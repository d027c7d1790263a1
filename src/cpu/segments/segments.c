/* Shares the segments of a plan among threads.
 *
 * Narrow rows are taken column by column, and their neighbouring short segments go to a routine
 * together, as a batch. Any other segment goes as one strip for each tile of columns, and the
 * routine cuts a strip into pieces at fixed distances from its start. So a segment's length and
 * width alone decide how it is computed.
 *
 * The rows are cut into even spans, and a task takes one tile of the segments that start in a span.
 * A segment that is longer than a span is a giant. The tasks pass it over, and afterwards all
 * threads share its pieces. */
#include "core/error.h"
#include "core/pool.h"
#include "core/settings.h"
#include "cpu/runtime/cpu.h"
#include "cpu/runtime/threads.h"
#include "cpu/segments/job.h"

enum {
    /* A piece of wider rows: the terms of a running sum, as in a plain reduction across rows. */
    PIECE_ROWS = 64,
    /* Up to this width, gathering each column costs less than a partial vector for each row. */
    NARROW_COLUMNS = 4,
    /* A page of each row, which the prefetchers follow well. A piece then fits the second cache. */
    TILE_BYTES = 4096,
    /* A short segment in a batch costs about as much as this many of its elements. */
    BATCHED_SEGMENT_COST = 16,
    /* Twice the usual, because a task may end with a segment that is as long as its span. */
    TASKS_PER_THREAD = 2 * CPU_SLICE_TASKS_PER_THREAD
};

typedef struct {
    cpu_segments_job job;
    int threads;
    int64_t tiles, spans, span; /* a span counts rows and the costs of segments */
    int64_t longest_alone;      /* the rows of any segment but a giant */
    int64_t state_bytes;        /* of a thread that works alone */
    char *buffers, *states;
} division;

static int64_t start_of(const plan_runs *runs, int64_t segment) {
    return runs->offsets ? ((const int64_t *)runs->offsets)[segment] : segment * runs->longest;
}

/* The first segment that starts in this span or after it. */
static int64_t first_of_span(const division *work, int64_t span) {
    const plan_runs *runs = &work->job.plan->runs;
    if (span == 0) return 0;
    if (span == work->spans) return runs->count;
    int64_t low = 0, high = runs->count;
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        if (start_of(runs, middle) + middle * work->job.segment_cost < span * work->span)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static cpu_strip strip_of(const cpu_segments_job *job, int64_t segment, int64_t column) {
    const int64_t first = start_of(&job->plan->runs, segment);
    return (cpu_strip){segment, first, start_of(&job->plan->runs, segment + 1) - first, column,
                       core_min(job->tile, job->plan->width - column)};
}

/* Takes short segments from `segment` on, before `end`, while they fit. */
static void gather_batch(const cpu_segments_job *job, cpu_batch *batch, int64_t segment,
                         int64_t end) {
    const plan_runs runs = job->plan->runs;
    const int64_t first = start_of(&runs, segment), room = job->batch_size,
                  short_rows = job->short_rows;
    const int64_t most = core_min(end - segment, CPU_BATCH_SEGMENTS);
    int64_t count = 0, size = 0, longest = 0;
    batch->bounds[0] = 0;
    while (count < most) {
        const int64_t next = start_of(&runs, segment + count + 1) - first;
        if (next - size > short_rows || next > room) break;
        longest = core_max(longest, next - size);
        size = next;
        batch->bounds[++count] = (int32_t)size;
    }
    batch->index = segment, batch->first = first;
    batch->count = count, batch->size = size, batch->longest = longest;
}

static void run_span(void *context, int64_t task, int worker) {
    const division *work = context;
    const cpu_segments_job *job = &work->job;
    const cpu_crew alone = {1, work->buffers + worker * job->buffer_bytes,
                            work->states + worker * work->state_bytes};
    const int64_t span = task / work->tiles, column = task % work->tiles * job->tile;
    const int64_t end_column = job->along ? job->plan->width : column + 1;
    const int64_t end = first_of_span(work, span + 1);
    for (int64_t segment = first_of_span(work, span); segment < end;) {
        cpu_strip strip = strip_of(job, segment, column);
        if (job->run_batch && strip.rows <= job->short_rows) {
            cpu_batch batch;
            gather_batch(job, &batch, segment, end);
            for (batch.column = 0; batch.column < end_column; batch.column++)
                job->run_batch(job, &batch, (cpu_batch_memory *)alone.buffers);
            segment += batch.count;
        } else {
            for (; strip.rows <= work->longest_alone && strip.column < end_column; strip.column++)
                (void)job->run_strip(job, &strip, &alone);
            segment++;
        }
    }
}

/* A giant is the last segment that starts in its span. */
static tn_status run_giants(const division *work) {
    const cpu_segments_job *job = &work->job;
    const cpu_crew all = {work->threads, work->buffers, work->states};
    for (int64_t span = 0, start = 0, end = 0; span < work->spans; span++, start = end) {
        end = first_of_span(work, span + 1);
        for (int64_t column = 0; end > start && column < job->plan->width; column += job->tile) {
            const cpu_strip strip = strip_of(job, end - 1, column);
            if (strip.rows <= work->longest_alone) break;
            const tn_status status = job->run_strip(job, &strip, &all);
            if (status) return status;
        }
    }
    return TN_OK;
}

typedef struct {
    char *buffers;
    int64_t buffer_bytes, pieces, tasks;
    cpu_piece_visitor *visit;
    void *context;
} piece_list;

static void visit_pieces(void *context, int64_t task, int worker) {
    const piece_list *list = context;
    const int64_t end = cpu_first_of_task(list->pieces, task + 1, list->tasks);
    for (int64_t piece = cpu_first_of_task(list->pieces, task, list->tasks); piece < end; piece++)
        list->visit(list->context, piece, list->buffers + worker * list->buffer_bytes);
}

void cpu_share_pieces(const cpu_segments_job *job, const cpu_crew *crew, int64_t pieces,
                      cpu_piece_visitor *visit, void *context) {
    if (crew->threads == 1) {
        for (int64_t piece = 0; piece < pieces; piece++) visit(context, piece, crew->buffers);
        return;
    }
    const int64_t tasks = core_min(pieces, (int64_t)crew->threads * CPU_SLICE_TASKS_PER_THREAD);
    piece_list list = {crew->buffers, job->buffer_bytes, pieces, tasks, visit, context};
    cpu_share(crew->threads, tasks, visit_pieces, &list);
}

static void start_job(cpu_segments_job *job, const plan_segments *plan) {
    const bool pads = plan->routine == PLAN_SEGMENTS_PAD || plan->routine == PLAN_SEGMENTS_UNPAD;
    const bool along = plan->width <= (pads ? 1 : NARROW_COLUMNS);
    const int64_t size = core_item_size(plan->dtype);
    *job = (cpu_segments_job){
        .plan = plan,
        .table = CPU_ISA_PICK(cpu_segments_table),
        .reduce = CPU_ISA_PICK(cpu_reduce_table)->of[plan->dtype],
        .size = size,
        .x_size = core_item_size(plan->x_dtype),
        .out_size = core_item_size(plan->out_dtype),
        .along = along,
        .piece_rows = along ? CPU_LEAF_BYTES / size : PIECE_ROWS,
        .tile = along ? 1 : core_min(plan->width, TILE_BYTES / size),
        .x_direct = cpu_is_direct(plan->x_dtype, along ? plan->pitch : 1, plan->dtype),
        .out_direct = cpu_is_direct(plan->out_dtype, along ? plan->width : 1, plan->dtype),
        .shares_strips = true,
        .cost = 1,
        .segment_cost = along ? BATCHED_SEGMENT_COST : 1,
        .batch_size = CPU_BATCH_BYTES / size,
        .short_rows = CPU_SHORT_ROWS};
    switch (plan->routine) {
    case PLAN_SEGMENTS_LOGSUMEXP:
    case PLAN_SEGMENTS_SOFTMAX:
    case PLAN_SEGMENTS_LOG_SOFTMAX: cpu_segments_start_softmax(job); break;
    case PLAN_SEGMENTS_CUMULATIVE_SUM: cpu_segments_start_scan(job); break;
    case PLAN_SEGMENTS_SORT:
    case PLAN_SEGMENTS_ARGSORT: cpu_segments_start_sort(job); break;
    case PLAN_SEGMENTS_EXPAND:
    case PLAN_SEGMENTS_PAD:
    case PLAN_SEGMENTS_UNPAD: cpu_segments_start_move(job); break;
    default: cpu_segments_start_fold(job);
    }
    if (!along) job->run_batch = NULL;
}

/* No column's result depends on the tiles, so they may be narrowed to give every thread work. */
static void divide_work(division *work) {
    cpu_segments_job *job = &work->job;
    const plan_runs *runs = &job->plan->runs;
    const int64_t width = job->plan->width, rows = runs->total + runs->count * job->segment_cost;
    work->threads = cpu_threads_for(rows * width * job->cost);
    work->tiles = job->along ? 1 : core_divide_up(width, job->tile);
    work->spans = 1;
    work->span = rows;
    work->longest_alone = runs->longest;
    if (work->threads > 1 && !job->along) {
        const int64_t parts =
            runs->count + (job->shares_strips ? runs->total / job->piece_rows : 0);
        work->tiles = core_max(work->tiles, core_divide_up(work->threads, parts));
    }
    if (work->tiles > 1) {
        job->tile =
            core_min(width, core_round_up(core_divide_up(width, work->tiles), CPU_COLUMN_GRAIN));
        work->tiles = core_divide_up(width, job->tile);
    }
    if (work->threads == 1) return;
    work->spans = core_divide_up((int64_t)work->threads * TASKS_PER_THREAD, work->tiles);
    work->span = core_divide_up(rows, work->spans);
    if (!job->shares_strips) return;
    const int64_t worthwhile = core_setting(TN_SETTING_ELEMENT_THRESHOLD) / job->tile;
    work->longest_alone =
        core_min(runs->longest, core_max(work->span, core_max(job->piece_rows, worthwhile)));
}

static int64_t state_bytes(const cpu_segments_job *job, int64_t rows, bool shared) {
    if (!job->state_bytes) return 0;
    return core_round_up(job->state_bytes(job, rows, shared), CORE_CACHE_LINE);
}

tn_status cpu_segments(tn_device *device, const plan_segments *plan) {
    (void)device;
    division work;
    cpu_segments_job *job = &work.job;
    start_job(job, plan);
    divide_work(&work);

    const int64_t longest = plan->runs.longest;
    const bool has_giants = longest > work.longest_alone;
    if (job->along) {
        job->buffer_bytes = sizeof(cpu_batch_memory);
    } else if (!job->x_direct || !job->out_direct) {
        job->buffer_bytes = core_round_up(
            core_min(longest, job->piece_rows) * job->tile * job->size, CORE_CACHE_LINE);
    }
    work.state_bytes = state_bytes(job, work.longest_alone, false);
    const int64_t all_states =
        core_max(work.threads * work.state_bytes, has_giants ? state_bytes(job, longest, true) : 0);
    const size_t bytes =
        (size_t)core_max(work.threads * job->buffer_bytes + all_states, CORE_CACHE_LINE);
    work.buffers = core_allocate(bytes);
    if (!work.buffers) return core_failed();
    work.states = work.buffers + work.threads * job->buffer_bytes;

    cpu_share(work.threads, work.spans * work.tiles, run_span, &work);
    const tn_status status = has_giants ? run_giants(&work) : TN_OK;
    core_free(work.buffers, bytes);
    return status;
}
