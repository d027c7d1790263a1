/* What the host tells the matrix product's kernels. */
#ifndef TENON_GPU_KERNELS_GEMM_GEMM_JOB_H
#define TENON_GPU_KERNELS_GEMM_GEMM_JOB_H

/* The batch axes that one launch covers. */
#define GEMM_AXES 4
/* The rows of sums in gemm_panels.cl, two for each complex row, and the vectors in each. With a row
 * of b and one element of a they fit in 16 registers. */
#define GEMM_SUM_ROWS 6
#define GEMM_VECTORS 2
/* The panels of a and of b that one work-item there multiplies. Those of b stay in its L2 cache. */
#define GEMM_PANELS_DOWN 16
#define GEMM_PANELS_ACROSS 4
/* The stretch of the depth that one work-item packs. */
#define GEMM_PACK_DEPTH 16

/* In elements. */
typedef struct {
    int64_t row, column, batch[GEMM_AXES];
} gemm_strides;

/* The depth k is cut into `segments` of segment_depth. They count as the batch's innermost axis. If
 * there are several, out takes their dense sums, and gemm_sums.cl adds those up. */
typedef struct {
    gemm_strides a, b, c, out;
    int64_t m, n, k, segments, segment_depth;
    int64_t shape[GEMM_AXES];   /* of the batch, innermost first */
    int64_t first, count;       /* the matrices of it that this launch computes */
    uint64_t alpha[2], beta[2]; /* the bits of each part */
    int32_t axes, has_c, conjugate_a, conjugate_b;
    int32_t packing, padding; /* the first is for gemm_panels.cl */
} gemm_job;

#endif
