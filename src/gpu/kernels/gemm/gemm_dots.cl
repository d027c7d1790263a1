/* A matrix product as one dot product for each element of out, for tiny and thin matrices. SHAPE
 * neighbouring work-items share an element, and take turns along the depth. */
#include "gpu/kernels/gemm/gemm.h"

#define LANES SHAPE
/* Products are summed this many at a time, so that a long sum does not stall. */
#define STRETCH 1024

KERNEL gemm_dots(GEMM_PARAMETERS) {
#if LANES > 1
    LOCAL_ARRAY gemm_value shared_sums[GROUP_SIZE];
#endif
    const int64_t elements = job.count * job.m * job.n, each = GROUP_SIZE / LANES;
    const uint32_t lane = LOCAL_ID % LANES;
    for (int64_t first = GROUP_ID * each; first < elements; first += GROUP_COUNT * each) {
        int64_t position = first + LOCAL_ID / LANES;
        const int active = position < elements;
        const int64_t j = gemm_take_digit(&position, job.n), i = gemm_take_digit(&position, job.m);
        const gemm_offsets at = gemm_locate(&job, position);
        const int64_t depth = active ? at.depth : 0;
        GLOBAL const STORED *row = POINTER(const STORED, a) + at.a + i * job.a.row;
        GLOBAL const STORED *column = POINTER(const STORED, b) + at.b + j * job.b.column;

        gemm_value total = GEMM_ZERO;
        for (int64_t start = lane; start < depth; start += STRETCH * LANES) {
            const int64_t end = start + STRETCH * LANES < depth ? start + STRETCH * LANES : depth;
            gemm_value sum = GEMM_ZERO;
            for (int64_t p = start; p < end; p += LANES)
                sum = gemm_multiply_add(gemm_load(row + p * job.a.column, job.conjugate_a),
                                        gemm_load(column + p * job.b.row, job.conjugate_b), sum);
            total = gemm_add(total, sum);
        }
#if LANES > 1
        for (uint32_t distance = LANES / 2; distance > 0; distance /= 2) {
            shared_sums[LOCAL_ID] = total;
            BARRIER();
            if (lane < distance) total = gemm_add(total, shared_sums[LOCAL_ID + distance]);
            BARRIER();
        }
#endif
        if (lane == 0 && depth > 0)
            gemm_finish(&job, POINTER(STORED, out), POINTER(const STORED, c), at, i, j, total);
    }
}
