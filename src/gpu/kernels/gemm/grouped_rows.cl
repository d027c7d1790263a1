/* The product of grouped_tiles.cl for segments of very few rows, for thin matrices and for CPUs. A
 * work-item makes SHAPE adjacent elements of one row. */
#include "gpu/kernels/gemm/gemm.h"

#define INDEX64 1
#include "gpu/kernels/common/bits.h"

#include "gpu/kernels/segments/runs.h"

KERNEL grouped_rows(GEMM_PARAMETERS, POINTER_PARAMETER(offsets)) {
    const int64_t across = gemm_divide_up(job.n, SHAPE);
    for (int64_t task = GLOBAL_ID; task < job.m * across; task += GLOBAL_SIZE) {
        int64_t row = task;
        const int64_t left = gemm_take_digit(&row, across) * SHAPE;
        const int64_t segment =
            (int64_t)segment_among(POINTER(const int64_t, offsets), row, 0, job.count - 1);
        GLOBAL const STORED *a = POINTER(const STORED, a) + row * job.a.row;
        GLOBAL const STORED *b =
            POINTER(const STORED, b) + segment * job.b.batch[0] + left * job.b.column;
        const int count = (int)LESSER(job.n - left, SHAPE);
        gemm_value sums[SHAPE];
        UNROLLED for (int s = 0; s < SHAPE; s++) sums[s] = GEMM_ZERO;
        for (int64_t p = 0; p < job.k; p++, a += job.a.column, b += job.b.row) {
            const gemm_value factor = gemm_load(a, 0);
            for (int s = 0; s < (SHAPE > 1 ? count : 1); s++)
                sums[s] = gemm_multiply_add(factor, gemm_load(b + s * job.b.column, 0), sums[s]);
        }
        for (int s = 0; s < (SHAPE > 1 ? count : 1); s++)
            gemm_store(POINTER(STORED, out) + row * job.n + left + s, sums[s]);
    }
}
