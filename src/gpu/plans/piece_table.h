/* A plan's pieces as the table that kernels read; kernels/common/jobs.h has its format. Nothing in
 * it depends on the whole's address or dtype, or on the direction, so a prepared table serves for
 * all.
 *
 * An entry usually has 16 bytes. Up to 54 plain pieces (247 on CUDA) travel as a launch's
 * arguments. On OpenCL a launch reaches 88 buffers; more take more launches, but one upload. */
#ifndef TENON_GPU_PLANS_PIECE_TABLE_H
#define TENON_GPU_PLANS_PIECE_TABLE_H

#include "gpu/plans/shape.h"

enum {
    /* With the job, these fill the 1 KiB of arguments that every OpenCL device takes. */
    GPU_PIECE_BUFFERS = 88,
    /* And these the 4 KiB of CUDA. */
    GPU_NEAR_WORDS = 496
};

/* The pieces that one launch takes. There are several only on OpenCL, when the pieces lie in more
 * buffers than a kernel has arguments. */
typedef struct {
    int64_t first, last; /* the pieces from `first` to before `last` */
    int64_t start, end;  /* their columns */
    int buffer_count;
    const char *buffers[GPU_PIECE_BUFFERS];
} gpu_piece_batch;

/* A pieces kernel's last argument, of which a launch passes only what that kernel has room for. */
typedef struct {
    gpu_pieces_job job;
    uint64_t near[GPU_NEAR_WORDS];
} gpu_pieces_launch;

typedef struct {
    core_memory memory; /* holds the words, unless they are in `near` */
    int64_t near_count;
    uint64_t near[GPU_NEAR_WORDS];
    bool long_entries;
    int64_t batch_count, batch_room;
    gpu_piece_batch *batches;
    gpu_piece_batch first_batch;
} gpu_piece_table;

/* Uploads the words at most once, and not at all if they fit among a launch's arguments. The table
 * may not be moved. */
tn_status gpu_piece_table_make(gpu_piece_table *table, tn_device *device, const plan_pieces *plan);
void gpu_piece_table_release(gpu_piece_table *table, tn_device *device);

/* A kernel takes one of a few numbers of buffers and of near words. These are the least that do, or
 * the most that there can be. */
int gpu_piece_buffer_room(const tn_device *device, int buffer_count);
int gpu_piece_word_room(const tn_device *device, int buffer_room, int64_t word_count);

#endif
