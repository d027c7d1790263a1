/* What threads.cl and groups.cl share: the numbers of scalar/linalg/, and the way between them and
 * the operands. The includer has defined LINALG_SPACE, LINALG_UNROLL and LINALG_INDEXED. */
#include "gpu/kernels/common/bits.h"
#include "gpu/kernels/linalg/linalg_job.h"

#include "gpu/kernels/common/space.h"

#define LINALG_FUNCTION FUNCTION
#define LINALG_STEP 1
#include "scalar/linalg/single.h"

#include "scalar/linalg/lines.inc"

#define OPERAND_PARAMETERS                                                                         \
    POINTER_PARAMETER(a), POINTER_PARAMETER(out_0), POINTER_PARAMETER(out_1),                      \
        POINTER_PARAMETER(b_or_out_2), POINTER_PARAMETER(failed)

/* In a kernel that has located its task: the first byte of an operand's matrix. */
#define MATRIX_OF(slot)                                                                            \
    ((slot) == GPU_A       ? POINTER(char, a) + offsets[GPU_A]                                     \
     : (slot) == GPU_OUT_0 ? POINTER(char, out_0) + offsets[GPU_OUT_0]                             \
     : (slot) == GPU_OUT_1 ? POINTER(char, out_1) + offsets[GPU_OUT_1]                             \
                           : POINTER(char, b_or_out_2) + offsets[GPU_B_OR_OUT_2])

#define JOB_WORD(i) (linalg_int) job.layout[i]
/* The initialiser of a linalg_layout whose k is given apart. */
#define JOB_LAYOUT(k)                                                                              \
    {                                                                                              \
        JOB_WORD(0), JOB_WORD(1), k, JOB_WORD(3), JOB_WORD(4), JOB_WORD(5), JOB_WORD(6),           \
            JOB_WORD(7), JOB_WORD(8), JOB_WORD(9), JOB_WORD(10), JOB_WORD(11), JOB_WORD(12),       \
            JOB_WORD(13), JOB_WORD(14)                                                             \
    }
#define JOB_K JOB_WORD(2)

FUNCTION GLOBAL char *element_of(const gpu_linalg_job *job, int slot, GLOBAL char *matrix,
                                 linalg_int i, linalg_int j) {
    return matrix + i * job->row_strides[slot] + j * job->column_strides[slot];
}

FUNCTION linalg_number conjugate_for(const gpu_linalg_job *job, int slot, linalg_number z) {
    return linalg_make(linalg_re(z), job->conjugates >> slot & 1 ? -linalg_im(z) : linalg_im(z));
}

/* The value that an output gets for a number of the workspace. */
FUNCTION linalg_number result_for(const gpu_linalg_job *job, int slot, int failed,
                                  linalg_number z) {
    return linalg_pick(failed && job->spoils, linalg_make(NAN, NAN), conjugate_for(job, slot, z));
}

FUNCTION linalg_number read_element(const gpu_linalg_job *job, int slot, int content,
                                    GLOBAL const char *at) {
    if (content == GPU_PIVOTS) return linalg_from_real(LINALG_REAL(*(GLOBAL const int32_t *)at));
    return conjugate_for(job, slot, *(GLOBAL const linalg_number *)at);
}

FUNCTION void write_element(const gpu_linalg_job *job, int content, GLOBAL char *at,
                            linalg_number z) {
    if (content == GPU_PIVOTS)
        *(GLOBAL int32_t *)at = (int32_t)linalg_re(z) + job->first;
    else if (content == GPU_REALS)
        *(GLOBAL linalg_real *)at = linalg_re(z);
    else
        *(GLOBAL linalg_number *)at = z;
}

FUNCTION void write_flag(const gpu_linalg_job *job, GLOBAL uint8_t *flag, int failed) {
    if (failed ? job->sets : job->clears) *flag = failed != 0;
}
