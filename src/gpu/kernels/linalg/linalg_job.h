/* What the host tells the kernels of linear algebra. They copy a matrix's inputs to a workspace,
 * run a routine there, and copy its outputs back. */
#ifndef TENON_GPU_KERNELS_LINALG_LINALG_JOB_H
#define TENON_GPU_KERNELS_LINALG_LINALG_JOB_H

#include "gpu/kernels/common/jobs.h"

/* The operands of a launch. No routine has both b and a third output. */
enum { GPU_A, GPU_OUT_0, GPU_OUT_1, GPU_B_OR_OUT_2, GPU_FAILED, GPU_PLACES = GPU_FAILED };

enum { GPU_ABSENT, GPU_INPUT, GPU_OUTPUT };
/* As plan_content. */
enum { GPU_NUMBERS, GPU_REALS, GPU_PIVOTS };
/* What an output takes from the workspace. The rest is 0, or 1 on a unit diagonal. */
enum { GPU_WHOLE, GPU_UPPER, GPU_LOWER, GPU_UNIT_LOWER };
/* Whether a matrix is one stretch of aligned packs of 16 bytes, and in which order. */
enum { GPU_UNPACKED, GPU_PACKED_ROWS, GPU_PACKED_COLUMNS };

/* Where an operand lies in the workspace: element (i, j) is number offset + i * pitch + j. An
 * operand that lies there in columns is described as its transpose, and a list as one row. */
typedef struct {
    int64_t offset, pitch;
    int32_t rows, columns;
    uint8_t use, content, packing; /* the last only for threads.cl */
    /* Only for groups.cl. If `ordered`, column j of the first n is the one that list 1 names. If
     * `cut`, it has as many columns as the task's part of the right side. */
    uint8_t part, ordered, cut;
    uint8_t padding[2];
} gpu_place;

/* Routines that share a kernel of groups.cl with another. */
enum { GPU_PLAIN, GPU_INVERSE, GPU_TRIANGULAR, GPU_SLOGDET, GPU_REFLECTORS };

enum { GPU_LAYOUT_WORDS = 15 };

/* A task is a matrix, or if there are several `parts`, one with a part of its right side. The parts
 * are then the space's first axis. All strides count bytes. */
typedef struct {
    gpu_tasks tasks;
    int64_t layout[GPU_LAYOUT_WORDS]; /* a linalg_layout */
    int64_t size;                     /* of the workspace, in numbers */
    int64_t row_strides[GPU_PLACES], column_strides[GPU_PLACES];
    gpu_place places[GPU_PLACES];
    int32_t first, parts, missing_columns; /* from the last part */
    uint32_t rank, variant;
    uint32_t conjugates;   /* a bit for each place */
    uint32_t spoils;       /* the results of a matrix that fails are NaN */
    uint16_t sets, clears; /* its flag */
    gpu_space space;
} gpu_linalg_job;

/* The operands are the matrix and the pivots, and the space's first axis runs over the columns. */
typedef struct {
    gpu_tasks tasks;
    int64_t row_stride, pivot_stride;
    int32_t count, first;
    uint32_t rank, format;
    gpu_space space;
} gpu_exchange_job;

/* In a Jacobi iteration, the numbers that describe the rotations of one pair of indices. */
enum { GPU_PAIR_NUMBERS = 9 };

#endif
