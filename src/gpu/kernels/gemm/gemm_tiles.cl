/* The matrix product for GPUs: a group takes one tile of out at a time. */
#include "gpu/kernels/gemm/gemm_tile.h"

KERNEL gemm_tiles(GEMM_PARAMETERS) {
    LOCAL_ARRAY gemm_value a_slice[SLICE * PITCH] ALIGNED(16);
    LOCAL_ARRAY gemm_value b_slice[SLICE * PITCH] ALIGNED(16);
    const int64_t down = gemm_divide_up(job.m, TILE), across = gemm_divide_up(job.n, TILE);

    for (int64_t tile = GROUP_ID; tile < job.count * down * across; tile += GROUP_COUNT) {
        int64_t position = tile;
        const int64_t left = gemm_take_digit(&position, across) * TILE;
        const int64_t top = gemm_take_digit(&position, down) * TILE;
        const gemm_offsets at = gemm_locate(&job, position);
        gemm_tile(&job, POINTER(STORED, out), POINTER(const STORED, a), POINTER(const STORED, b),
                  POINTER(const STORED, c), at, top, job.m, left, a_slice, b_slice);
    }
}
