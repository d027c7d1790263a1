/* A matrix product on the CPU. The depth is the axis that is summed over. method.c decides how the
 * product is computed, gemm.c divides out into blocks for the threads, and block.c computes one
 * block. Threads pack privately, share nothing but inputs, and meet at no barrier.
 *
 * The depth is never divided among threads, and every shape of tile sums an element in the same
 * order, so the bits do not depend on the thread count. Stretches of the depth are added in
 * sequence, as in BLAS, and not pairwise as in a sum. For a row-major a and b, the number of rows
 * decides neither the stretches nor between dots and tiles, so a row of out has the same bits in
 * any batch. */
#ifndef TENON_CPU_GEMM_GEMM_H
#define TENON_CPU_GEMM_GEMM_H

#include "cpu/gemm/kernels.h"
#include "plan/plan.h"

/* `count` products out = alpha a b + beta c, where out has `rows` and `columns`. */
typedef struct {
    cpu_gemm_call call;
    int64_t rows;
} cpu_gemm_block;

enum {
    /* A block packs its own part of b. With this many rows that is about 1% of its time. */
    CPU_GEMM_BLOCK_ROWS = 1026,
    /* Likewise for a, in columns; a staged block is smaller, so that its sums stay near. */
    CPU_GEMM_BLOCK_COLUMNS = 2048,
    CPU_GEMM_STAGED_COLUMNS = 512
};

/* It depends on the plan and the processor, never on the thread count, and it alone decides the
 * order in which an element is summed. */
typedef struct {
    const cpu_gemm_kernels *kernels;
    tn_dtype stored, computed;
    int64_t size;        /* of a computed element */
    bool transposed;     /* the product is that of the transposes, with a and b exchanged */
    bool dots;           /* by the kernel of that name instead of by tiles */
    bool copy_a, copy_b; /* cast, or made contiguous along the depth for `dots` */
    bool pack_a, pack_b; /* rearranged into panels */
    bool stage_out;      /* summed in scratch memory, and then copied to out */
    int64_t stretch;     /* of the depth: it is summed from 0, and then added to out */
    int64_t depth_step, column_step; /* the part of b that is worked on at a time */
} cpu_gemm_method;

/* Also describes the first matrices of the batch, as the method sees them, in `whole`. */
void cpu_gemm_choose(const plan_gemm *plan, cpu_gemm_method *method, cpu_gemm_block *whole);

/* Where the parts of a thread's scratch memory start, and its size, in bytes. */
typedef struct {
    int64_t copied_a, copied_b, packed_a, packed_b, staged_out, held, bytes;
} cpu_gemm_scratch;

/* For blocks of at most these extents. */
cpu_gemm_scratch cpu_gemm_scratch_for(const cpu_gemm_method *method, int64_t count, int64_t rows,
                                      int64_t columns);

void cpu_gemm_run(const cpu_gemm_method *method, const cpu_gemm_block *block,
                  const cpu_gemm_scratch *layout, char *scratch);

/* How many threads the settings allow for so many multiply-adds, and elements read or written. */
int cpu_gemm_threads(tn_dtype dtype, double products, double elements);

/* Runs the plan and returns true, if it is one of those that tiny.c is for. */
bool cpu_gemm_tiny(const plan_gemm *plan);

/* An operand's first matrix, which repeats along the batch's last axis. */
static inline cpu_gemm_matrix cpu_gemm_first(const plan_matrix *x, const plan_space *batch,
                                             int64_t rows, int64_t columns) {
    if (!x->data) return (cpu_gemm_matrix){NULL, 1, 1, 0};
    /* A stride along an extent of 1 is free, and 1 suits every kernel. */
    return (cpu_gemm_matrix){x->data, rows > 1 ? x->row_stride : 1,
                             columns > 1 ? x->column_stride : 1,
                             batch->ndim ? x->strides[batch->ndim - 1] : 0};
}

/* The matrix from its element (row, column) on. A missing c stays missing. */
static inline cpu_gemm_matrix cpu_gemm_from(cpu_gemm_matrix x, int64_t row, int64_t column,
                                            int64_t size) {
    if (x.data) x.data += (row * x.row + column * x.column) * size;
    return x;
}

/* At most `rows` by `columns` of a block, from its element (top, left) on. */
static inline cpu_gemm_block cpu_gemm_part(cpu_gemm_block block, int64_t top, int64_t left,
                                           int64_t rows, int64_t columns, int64_t size) {
    cpu_gemm_call *call = &block.call;
    block.rows = core_min(rows, block.rows - top);
    call->columns = core_min(columns, call->columns - left);
    call->a = cpu_gemm_from(call->a, top, 0, size);
    call->b = cpu_gemm_from(call->b, 0, left, size);
    call->c = cpu_gemm_from(call->c, top, left, size);
    call->out = cpu_gemm_from(call->out, top, left, size);
    return block;
}

static inline cpu_gemm_matrix cpu_gemm_transpose(cpu_gemm_matrix x) {
    return (cpu_gemm_matrix){x.data, x.column, x.row, x.next};
}

#endif
