/* Ends a matrix product whose depth was cut into segments. A work-item adds up their sums for one
 * element of out, in order. The job is that of the uncut product. */
#include "gpu/kernels/gemm/gemm.h"

KERNEL gemm_sums(GEMM_PARAMETERS, POINTER_PARAMETER(sums), int64_t segments) {
    const int64_t size = job.m * job.n;
    for (int64_t element = GLOBAL_ID; element < job.count * size; element += GLOBAL_SIZE) {
        int64_t matrix = element;
        const int64_t j = gemm_take_digit(&matrix, job.n), i = gemm_take_digit(&matrix, job.m);
        GLOBAL const gemm_value *sums =
            POINTER(const gemm_value, sums) + matrix * segments * size + i * job.n + j;
        gemm_value total = sums[0];
        for (int64_t segment = 1; segment < segments; segment++)
            total = gemm_add(total, sums[segment * size]);
        gemm_finish(&job, POINTER(STORED, out), POINTER(const STORED, c), gemm_locate(&job, matrix),
                    i, j, total);
    }
}
