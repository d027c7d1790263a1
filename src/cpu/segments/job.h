/* What segments.c, which shares out the work, and the routines of segments need from each other. */
#ifndef TENON_CPU_SEGMENTS_JOB_H
#define TENON_CPU_SEGMENTS_JOB_H

#include "cpu/reduce/kernels.h"
#include "cpu/reduce/slices.h"
#include "cpu/segments/kernels.h"
#include "plan/segments.h"

/* The elements of a batch stay in the first cache while several kernels pass over them. */
enum { CPU_BATCH_BYTES = 16384 };

/* Some columns of segment `index`, from row `first` of x on. */
typedef struct {
    int64_t index, first, rows;
    int64_t column, columns;
} cpu_strip;

/* The threads that work on one strip. Each has a buffer of the job's buffer_bytes. */
typedef struct {
    int threads;
    char *buffers, *states;
} cpu_crew;

/* What a thread's buffer holds while it works on a batch. */
typedef struct {
    _Alignas(CORE_CACHE_LINE) char x[CPU_BATCH_BYTES];
    char elements[2][CPU_BATCH_BYTES + CPU_MASKED_ROWS * CORE_MAX_ITEM_SIZE];
    char results[2][CPU_BATCH_SEGMENTS * CORE_MAX_ITEM_SIZE];
} cpu_batch_memory;

typedef struct cpu_segments_job cpu_segments_job;

struct cpu_segments_job {
    const plan_segments *plan;
    const cpu_segments_table *table;
    const cpu_reduce_kernels *reduce;
    int64_t size, x_size, out_size; /* of an element of each dtype */
    bool along;                     /* each column is taken alone, as one row of a kernel */
    int64_t piece_rows;
    int64_t tile;         /* the most columns in a strip */
    int64_t buffer_bytes; /* holds a piece unless both sides are direct, and a cpu_batch_memory */

    /* The rest have defaults, which a routine's start may change. */
    bool x_direct, out_direct; /* kernels can take the memory as it is */
    bool shares_strips;        /* a crew may have several threads */
    int64_t cost;              /* of an element, in those of the thread threshold */
    int64_t segment_cost;      /* of a segment beyond its rows, in rows */
    int64_t batch_size;        /* the most elements in a batch */
    int64_t short_rows;        /* the longest segment in one */
    scalar_value empty;        /* the fold of no rows, before any division */
    /* Takes the short segments if `along` is set; else, or if this is NULL, they are strips too. */
    void (*run_batch)(const cpu_segments_job *job, const cpu_batch *batch,
                      cpu_batch_memory *memory);
    /* It can fail only in a crew of several threads. */
    tn_status (*run_strip)(const cpu_segments_job *job, const cpu_strip *strip,
                           const cpu_crew *crew);
    /* The bytes of a crew's states for a strip of so many rows; or NULL. They grow with the rows.
     */
    int64_t (*state_bytes)(const cpu_segments_job *job, int64_t rows, bool shared);
};

void cpu_segments_start_fold(cpu_segments_job *job);
void cpu_segments_start_softmax(cpu_segments_job *job);
void cpu_segments_start_scan(cpu_segments_job *job);
void cpu_segments_start_sort(cpu_segments_job *job);
void cpu_segments_start_move(cpu_segments_job *job);

/* Has a crew visit `pieces` pieces, in any order. */
typedef void cpu_piece_visitor(void *context, int64_t piece, char *buffer);
void cpu_share_pieces(const cpu_segments_job *job, const cpu_crew *crew, int64_t pieces,
                      cpu_piece_visitor *visit, void *context);

/* Folds `count` states of `length` elements, which lie `pitch` bytes apart, into the first. */
void cpu_merge_states(cpu_across_kernel *across, char *states, int64_t pitch, int64_t count,
                      int64_t length);

static inline int64_t cpu_piece_count(const cpu_segments_job *job, int64_t rows) {
    return rows <= job->piece_rows ? 1 : core_divide_up(rows, job->piece_rows);
}

static inline cpu_strip cpu_piece_of(const cpu_segments_job *job, const cpu_strip *strip,
                                     int64_t piece) {
    const int64_t start = piece * job->piece_rows;
    return (cpu_strip){strip->index, strip->first + start,
                       core_min(job->piece_rows, strip->rows - start), strip->column,
                       strip->columns};
}

/* All the rows of a batch, and its rows of a fold's result. */
static inline cpu_strip cpu_batch_rows(const cpu_batch *batch) {
    return (cpu_strip){batch->index, batch->first, batch->size, batch->column, 1};
}
static inline cpu_strip cpu_batch_results(const cpu_batch *batch) {
    return (cpu_strip){batch->index, batch->index, batch->count, batch->column, 1};
}

/* A strip's row of a fold's result. */
static inline cpu_strip cpu_strip_result(const cpu_strip *strip) {
    return (cpu_strip){strip->index, strip->index, 1, strip->column, strip->columns};
}

static inline const char *cpu_x_at(const cpu_segments_job *job, const cpu_strip *strip) {
    return job->plan->x + (strip->first * job->plan->pitch + strip->column) * job->x_size;
}

static inline char *cpu_out_at(const cpu_segments_job *job, const cpu_strip *strip) {
    return job->plan->out + (strip->first * job->plan->width + strip->column) * job->out_size;
}

/* Rows of x as a kernel takes them, in the buffer if need be: with `along`, as one row. */
static inline cpu_fold_block cpu_read_strip(const cpu_segments_job *job, const cpu_strip *strip,
                                            char *buffer) {
    const plan_segments *plan = job->plan;
    cpu_fold_block block = {.x = cpu_x_at(job, strip),
                            .x_pitch = plan->pitch * job->size,
                            .rows = job->along ? 1 : strip->rows,
                            .length = job->along ? strip->rows : strip->columns};
    if (job->x_direct) return block;
    cpu_copy_rows((cpu_rows){buffer, plan->dtype, strip->columns, 1},
                  (cpu_rows){(char *)block.x, plan->x_dtype, plan->pitch, 1}, strip->rows,
                  strip->columns);
    block.x = buffer;
    block.x_pitch = strip->columns * job->size;
    return block;
}

/* Casts dense results of a dtype into these rows of out. */
static inline void cpu_write_strip(const cpu_segments_job *job, const cpu_strip *strip,
                                   const char *results, tn_dtype dtype) {
    cpu_copy_rows((cpu_rows){cpu_out_at(job, strip), job->plan->out_dtype, job->plan->width, 1},
                  (cpu_rows){(char *)results, dtype, strip->columns, 1}, strip->rows,
                  strip->columns);
}

#endif
