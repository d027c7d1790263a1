/* The matrix product for OpenCL devices that are CPUs: a tile of vectors in registers, fed from the
 * panels of gemm_pack.cl, which come in place of a. SHAPE is the number of parts in a vector.
 *
 * A complex row has two rows of sums: its real parts times b, and its imaginary parts times b. */
#include "gpu/kernels/gemm.h"

#define A_LINES (GEMM_SUM_ROWS / PARTS)
#define B_PARTS (GEMM_VECTORS * SHAPE)
#define B_LINES (B_PARTS / PARTS)
#define PASTE(a, b) a##b
#define WITH_LANES(name, lanes) PASTE(name, lanes)
#define VECTOR WITH_LANES(PART, SHAPE)

/* Leaves the rows of sums in `tile`. */
static inline __attribute__((always_inline)) void multiply(PART *tile, GLOBAL const PART *a,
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

FUNCTION int64_t lesser(int64_t a, int64_t b) { return a < b ? a : b; }

KERNEL gemm_panels(GEMM_PARAMETERS) {
    const int64_t height = GEMM_PANELS_DOWN * A_LINES, width = GEMM_PANELS_ACROSS * B_LINES;
    const int64_t down = gemm_divide_up(job.m, height), across = gemm_divide_up(job.n, width);
    const int64_t a_size = gemm_divide_up(job.m, A_LINES) * A_LINES * job.k * PARTS;
    const int64_t b_size = gemm_divide_up(job.n, B_LINES) * B_LINES * job.k * PARTS;
    for (int64_t task = GLOBAL_ID; task < job.count * down * across; task += GLOBAL_SIZE) {
        int64_t matrix = task;
        const int64_t top = gemm_take_digit(&matrix, down) * height;
        const int64_t left = gemm_take_digit(&matrix, across) * width;
        const gemm_offsets at = gemm_locate(&job, matrix);
        GLOBAL const PART *panels = POINTER(const PART, a) + matrix * (a_size + b_size);
        for (int64_t row = top; row < lesser(top + height, job.m); row += A_LINES) {
            for (int64_t column = left; column < lesser(left + width, job.n); column += B_LINES) {
                PART tile[GEMM_SUM_ROWS * B_PARTS];
                multiply(tile, panels + row * job.k * PARTS,
                         panels + a_size + column * job.k * PARTS, job.k);
                for (int64_t i = 0; i < lesser(A_LINES, job.m - row); i++) {
                    for (int64_t j = 0; j < lesser(B_LINES, job.n - column); j++)
                        gemm_finish(&job, POINTER(STORED, out), POINTER(const STORED, c), at,
                                    row + i, column + j, element(tile, i, j));
                }
            }
        }
    }
}
