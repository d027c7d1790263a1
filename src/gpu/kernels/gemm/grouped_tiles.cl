/* Each segment of a's rows times its own matrix, in tiles. The job's count is that of the segments,
 * and b's first batch stride leads from matrix to matrix.
 *
 * Segment s has the bands of TILE rows from offsets[s] / TILE + s on. That leaves it enough, and at
 * most one to spare, so a band finds its segment by a search of the offsets alone. */
#include "gpu/kernels/gemm/gemm_tile.h"

KERNEL grouped_tiles(GEMM_PARAMETERS, POINTER_PARAMETER(offsets)) {
    LOCAL_ARRAY gemm_value a_slice[SLICE * PITCH] ALIGNED(16);
    LOCAL_ARRAY gemm_value b_slice[SLICE * PITCH] ALIGNED(16);
    GLOBAL const int64_t *offsets = POINTER(const int64_t, offsets);
    const int64_t down = job.m / TILE + job.count, across = gemm_divide_up(job.n, TILE);

    for (int64_t tile = GROUP_ID; tile < down * across; tile += GROUP_COUNT) {
        int64_t band = tile, segment = 0;
        const int64_t left = gemm_take_digit(&band, across) * TILE;
        for (int64_t high = job.count - 1; segment < high;) {
            const int64_t middle = high - (high - segment) / 2;
            if (offsets[middle] / TILE + middle <= band)
                segment = middle;
            else
                high = middle - 1;
        }
        const int64_t start = offsets[segment], bottom = offsets[segment + 1];
        const int64_t top = start + (band - start / TILE - segment) * TILE;
        /* A spare band has no depth, and so meets no barrier. */
        const gemm_offsets at = {0, segment * job.b.batch[0], 0, 0, top < bottom ? job.k : 0};
        gemm_tile(&job, POINTER(STORED, out), POINTER(const STORED, a), POINTER(const STORED, b),
                  POINTER(const STORED, c), at, top, bottom, left, a_slice, b_slice);
    }
}
