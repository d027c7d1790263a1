/* The matrix product for OpenCL devices that are CPUs, in two launches of one kernel. The first
 * copies a and b into panels: cast, conjugated, and padded with zeros. A panel interleaves a few
 * rows of a or columns of b; for each matrix of the batch, those of a come first. The second feeds
 * a tile of vectors in registers from them. SHAPE is the number of parts in a vector.
 *
 * A complex row has two rows of sums: its real parts times b, and its imaginary parts times b. */
#include "gpu/kernels/gemm/gemm.h"

#define A_LINES (GEMM_SUM_ROWS / PARTS)
#define B_PARTS (GEMM_VECTORS * SHAPE)
#define B_LINES (B_PARTS / PARTS)
/* For loops whose vectorised forms would take longer to compile than they ever save. */
#define ROLLED _Pragma("clang loop unroll(disable) vectorize(disable)")
#define PASTE(a, b) a##b
#define WITH_LANES(name, lanes) PASTE(name, lanes)
#define VECTOR WITH_LANES(PART, SHAPE)

FUNCTION int64_t lesser(int64_t a, int64_t b) { return a < b ? a : b; }

/* Packs `depth` steps of every panel of one operand. */
FUNCTION void pack(GLOBAL gemm_value *RESTRICT to, GLOBAL const STORED *RESTRICT from,
                   int64_t lines, int64_t line_stride, int64_t depth, int64_t depth_stride,
                   int64_t k, int width, int conjugate) {
    for (; lines > 0; lines -= width, to += k * width, from += width * line_stride) {
        for (int64_t p = 0; p < depth; p++) {
            GLOBAL const STORED *step = from + p * depth_stride;
            if (lines >= width && line_stride == 1) {
                for (int i = 0; i < width; i++) to[p * width + i] = gemm_load(step + i, conjugate);
                continue;
            }
            const int present = (int)lesser(lines, width);
            ROLLED for (int i = 0; i < width; i++) {
                to[p * width + i] =
                    i < present ? gemm_load(step + i * line_stride, conjugate) : GEMM_ZERO;
            }
        }
    }
}

/* Leaves the rows of sums in `tile`. Inlined, it would lose registers to its caller. */
static __attribute__((noinline)) void multiply(PART *tile, GLOBAL const PART *a,
                                               GLOBAL const PART *b, int64_t depth) {
    VECTOR sums[GEMM_SUM_ROWS * GEMM_VECTORS];
    UNROLLED for (int s = 0; s < GEMM_SUM_ROWS * GEMM_VECTORS; s++) sums[s] = (VECTOR)0;
    for (; depth > 0; depth--, a += GEMM_SUM_ROWS, b += B_PARTS) {
        UNROLLED for (int s = 0; s < GEMM_SUM_ROWS * GEMM_VECTORS; s++) {
            const VECTOR line = WITH_LANES(vload, SHAPE)(s % GEMM_VECTORS, b);
            sums[s] = PART_MULTIPLY_ADD((VECTOR)a[s / GEMM_VECTORS], line, sums[s]);
        }
    }
    UNROLLED for (int s = 0; s < GEMM_SUM_ROWS * GEMM_VECTORS; s++) {
        WITH_LANES(vstore, SHAPE)(sums[s], s, tile);
    }
}

FUNCTION gemm_value element(const PART *tile, int64_t i, int64_t j) {
    const PART *sums = tile + (i * B_PARTS + j) * PARTS;
#ifdef GEMM_COMPLEX
    return gemm_make(sums[0] - sums[B_PARTS + 1], sums[1] + sums[B_PARTS]);
#else
    return sums[0];
#endif
}

KERNEL gemm_panels(GEMM_PARAMETERS, POINTER_PARAMETER(scratch)) {
    const int64_t a_size = gemm_divide_up(job.m, A_LINES) * A_LINES * job.segment_depth;
    const int64_t size = a_size + gemm_divide_up(job.n, B_LINES) * B_LINES * job.segment_depth;
    const int64_t stretches = job.packing ? gemm_divide_up(job.segment_depth, GEMM_PACK_DEPTH) : 0;
    for (int64_t task = GLOBAL_ID; task < job.count * stretches; task += GLOBAL_SIZE) {
        const int64_t matrix = task / stretches, start = task % stretches * GEMM_PACK_DEPTH;
        const gemm_offsets at = gemm_locate(&job, matrix);
        const int64_t depth = lesser(at.depth - start, GEMM_PACK_DEPTH);
        GLOBAL gemm_value *panels = POINTER(gemm_value, scratch) + matrix * size;
        pack(panels + start * A_LINES, POINTER(const STORED, a) + at.a + start * job.a.column,
             job.m, job.a.row, depth, job.a.column, job.segment_depth, A_LINES, job.conjugate_a);
        pack(panels + a_size + start * B_LINES, POINTER(const STORED, b) + at.b + start * job.b.row,
             job.n, job.b.column, depth, job.b.row, job.segment_depth, B_LINES, job.conjugate_b);
    }

    const int64_t height = GEMM_PANELS_DOWN * A_LINES, width = GEMM_PANELS_ACROSS * B_LINES;
    const int64_t down = gemm_divide_up(job.m, height), across = gemm_divide_up(job.n, width);
    const int64_t blocks = job.packing ? 0 : job.count * down * across;
    for (int64_t task = GLOBAL_ID; task < blocks; task += GLOBAL_SIZE) {
        const int64_t top = task % down * height, left = task / down % across * width;
        const int64_t matrix = task / down / across;
        const gemm_offsets at = gemm_locate(&job, matrix);
        GLOBAL const PART *panels = POINTER(const PART, scratch) + matrix * size * PARTS;
        for (int64_t row = top; row < lesser(top + height, job.m); row += A_LINES) {
            for (int64_t column = left; column < lesser(left + width, job.n); column += B_LINES) {
                PART tile[GEMM_SUM_ROWS * B_PARTS];
                multiply(tile, panels + row * job.segment_depth * PARTS,
                         panels + (a_size + column * job.segment_depth) * PARTS, at.depth);
                for (int64_t i = 0; i < lesser(A_LINES, job.m - row); i++) {
                    ROLLED for (int64_t j = 0; j < lesser(B_LINES, job.n - column); j++) {
                        gemm_finish(&job, POINTER(STORED, out), POINTER(const STORED, c), at,
                                    row + i, column + j, element(tile, i, j));
                    }
                }
            }
        }
    }
}
