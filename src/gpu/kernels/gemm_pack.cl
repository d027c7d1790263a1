/* Copies a and b into the panels that gemm_panels.cl reads: cast, conjugated, and padded with
 * zeros. A panel holds a few rows of a or columns of b, interleaved; for each matrix of the batch
 * those of a come first. SHAPE is the number of parts in a vector. */
#include "gpu/kernels/gemm.h"

#define A_LINES (GEMM_SUM_ROWS / PARTS)
#define B_LINES (GEMM_VECTORS * SHAPE / PARTS)

/* Packs `depth` steps of every panel of one operand. */
static inline __attribute__((always_inline)) void pack(GLOBAL gemm_value *RESTRICT to,
                                                       GLOBAL const STORED *RESTRICT from,
                                                       int64_t lines, int64_t line_stride,
                                                       int64_t depth, int64_t depth_stride,
                                                       int64_t k, int width, int conjugate) {
    for (; lines > 0; lines -= width, to += k * width, from += width * line_stride) {
        for (int64_t p = 0; p < depth; p++) {
            GLOBAL const STORED *step = from + p * depth_stride;
            if (lines >= width && line_stride == 1) {
                for (int i = 0; i < width; i++) to[p * width + i] = gemm_load(step + i, conjugate);
                continue;
            }
            const int present = lines < width ? (int)lines : width;
            for (int i = 0; i < present; i++)
                to[p * width + i] = gemm_load(step + i * line_stride, conjugate);
            for (int i = present; i < width; i++) to[p * width + i] = GEMM_ZERO;
        }
    }
}

KERNEL gemm_pack(GEMM_PARAMETERS) {
    const int64_t a_size = gemm_divide_up(job.m, A_LINES) * A_LINES * job.k;
    const int64_t b_size = gemm_divide_up(job.n, B_LINES) * B_LINES * job.k;
    const int64_t stretches = gemm_divide_up(job.k, GEMM_PACK_DEPTH);
    for (int64_t task = GLOBAL_ID; task < job.count * stretches; task += GLOBAL_SIZE) {
        const int64_t matrix = task / stretches, start = task % stretches * GEMM_PACK_DEPTH;
        const int64_t depth = job.k - start < GEMM_PACK_DEPTH ? job.k - start : GEMM_PACK_DEPTH;
        const gemm_offsets at = gemm_locate(&job, matrix);
        GLOBAL gemm_value *panels = POINTER(gemm_value, out) + matrix * (a_size + b_size);
        pack(panels + start * A_LINES, POINTER(const STORED, a) + at.a + start * job.a.column,
             job.m, job.a.row, depth, job.a.column, job.k, A_LINES, job.conjugate_a);
        pack(panels + a_size + start * B_LINES, POINTER(const STORED, b) + at.b + start * job.b.row,
             job.n, job.b.column, depth, job.b.row, job.k, B_LINES, job.conjugate_b);
    }
}
