/* The contracts of the matrix product's kernels, which isa/ provides for each instruction set.
 *
 * Strides are in elements and may have any sign. No kernel needs more than an element's alignment,
 * or touches an element outside the extents that it is given. */
#ifndef TENON_CPU_GEMM_KERNELS_H
#define TENON_CPU_GEMM_KERNELS_H

#include "core/dtype.h"
#include "cpu/runtime/machine.h"
#include "scalar/value.h"

typedef struct {
    char *data;
    int64_t row, column;
    int64_t next; /* from one repetition to the next */
} cpu_gemm_matrix;

/* `count` repetitions of out = alpha a b + beta c, where a has `depth` columns and b `columns`.
 * c.data is NULL, or c is out, or the two are disjoint. All extents are positive. */
typedef struct {
    cpu_gemm_matrix a, b, c, out;
    int64_t depth, columns, count;
    scalar_value alpha, beta;
    bool conjugate_a, conjugate_b;
    /* A floating tile can take a stretch of the depth in several calls, and gets the bits of one.
     * With `suspend` it leaves its sums in `held` instead of finishing, and with `resume` it starts
     * from those. The repetitions' sums lie one after another. */
    bool resume, suspend;
    char *held;
} cpu_gemm_call;

typedef void cpu_gemm_kernel(const cpu_gemm_call *call);

enum { CPU_GEMM_MOST_ROWS = 6, CPU_GEMM_MOST_VECTORS = 4, CPU_GEMM_DOT_COLUMNS = 4 };

/* The kernels of one element type. Among the tiles, and among the calls of `dots`, an element of
 * out goes through the same operations in the same order wherever it lies, so the way in which out
 * is divided never shows in its bits. */
typedef struct {
    int lanes;         /* elements in a vector */
    int rows, columns; /* of the full tile */
    int held_bytes;    /* for each row of a tile; 0 if sums are exact, and so are never held */
    /* tiles[r - 1][v] keeps r rows of v vectors in registers. It takes more than v - 1 and at most
     * v vectors' worth of columns, but at least one vector's worth; v = 0 takes fewer than that.
     * The column strides of b, c and out are taken to be 1, and a has any strides. Between the
     * first row and the last, a row of this table may be NULL. */
    cpu_gemm_kernel *tiles[CPU_GEMM_MOST_ROWS][CPU_GEMM_MOST_VECTORS + 1];
    /* Whether the tiles with v = 0 read whole vectors of b, which must then be in panels. */
    bool whole_vectors;
    /* The full tile for a b in panels, and an a whose column stride is 1 or that is in panels. */
    cpu_gemm_kernel *bulk_rows, *bulk_panels;
    /* One row of out, vectorised along the depth: a's column stride and b's row stride are taken
     * to be 1, and the others may be anything. */
    cpu_gemm_kernel *dots;
} cpu_gemm_kernels;

/* By dtype; NULL for the dtypes that are computed in a wider one. */
typedef struct {
    const cpu_gemm_kernels *of[CORE_DTYPE_COUNT];
} cpu_gemm_table;

CPU_ISA_DECLARE(cpu_gemm_table, cpu_gemm_tables);

enum { CPU_GEMM_TINY = 8 };

/* `count` repetitions of out = a b, for a b of at most CPU_GEMM_TINY rows. The column strides of b
 * and out are taken to be 1. An element of out gets the bits that a tile would give it. */
typedef struct {
    cpu_gemm_matrix a, b, out;
    int64_t rows, columns, count;
} cpu_gemm_tiny_call;

typedef void cpu_gemm_tiny_kernel(const cpu_gemm_tiny_call *call);

typedef struct {
    int columns; /* the most that they take, which is at most CPU_GEMM_TINY */
    cpu_gemm_tiny_kernel *of_depth[CPU_GEMM_TINY]; /* by the depth less 1 */
} cpu_gemm_tiny_kernels;

/* For float32 and float64, or NULL. */
typedef struct {
    const cpu_gemm_tiny_kernels *of[2];
} cpu_gemm_tiny_table;

CPU_ISA_DECLARE(cpu_gemm_tiny_table, cpu_gemm_tiny_tables);

/* Rearranges `count` matrices into panels of `width` columns. Element (i, j) goes to index
 * (j - j % width) * rows + i * width + j % width of `to`; what a last, narrower panel leaves free
 * is not written. */
typedef struct {
    cpu_gemm_matrix from;
    char *to;
    int64_t to_next;
    int64_t rows, columns, count, width, item_size;
} cpu_gemm_packing;

typedef struct {
    void (*pack)(const cpu_gemm_packing *packing);
} cpu_gemm_packer;

CPU_ISA_DECLARE(cpu_gemm_packer, cpu_gemm_packers);

#endif
