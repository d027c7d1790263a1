/* What a map does with one element.
 *
 * BODY is an expression of a, b, c and d, the first INPUTS of which exist. They have the dtypes
 * whose suffixes are INPUT_A to INPUT_D, and the result has RESULT's. DTYPES, ACCESSES and RANK are
 * constants, or read the job. */
#include "gpu/kernels/common/bits.h"

#include "gpu/kernels/common/casts.h"
#include "gpu/kernels/common/space.h"

#define OPERANDS (INPUTS + 1)
#define DTYPE(operand) NIBBLE(DTYPES, operand)
#define FORMAT(operand) FORMAT_OF(DTYPE(operand))
#define ACCESS(operand) NIBBLE(ACCESSES, operand)

#define MAP_PARAMETERS                                                                             \
    POINTER_PARAMETER(out), POINTER_PARAMETER(a), POINTER_PARAMETER(b), POINTER_PARAMETER(c),      \
        POINTER_PARAMETER(d), POINTER_PARAMETER(far), VALUE_PARAMETER(gpu_map_job, given)
#define MAP_BASES                                                                                  \
    { POINTER(char, out), POINTER(char, a), POINTER(char, b), POINTER(char, c), POINTER(char, d) }

DEFINE_WRITER(write_result, RESULT)
DEFINE_READER(read_a, INPUT_A)
#if INPUTS > 1
DEFINE_READER(read_b, INPUT_B)
#endif
#if INPUTS > 2
DEFINE_READER(read_c, INPUT_C)
#endif
#if INPUTS > 3
DEFINE_READER(read_d, INPUT_D)
#endif

/* The inputs' elements are `apart` apart. */
FUNCTION gpu_bits evaluate(const gpu_map_job *job, const gpu_bits *inputs, int apart) {
    const SCALAR_TYPE(INPUT_A) a = read_a(inputs[0], DTYPE(1));
#if INPUTS > 1
    const SCALAR_TYPE(INPUT_B) b = read_b(inputs[apart], DTYPE(2));
#endif
#if INPUTS > 2
    const SCALAR_TYPE(INPUT_C) c = read_c(inputs[2 * apart], DTYPE(3));
#endif
#if INPUTS > 3
    const SCALAR_TYPE(INPUT_D) d = read_d(inputs[3 * apart], DTYPE(4));
#endif
    return write_result(BODY, DTYPE(0));
}

/* One element of an input. */
FUNCTION gpu_bits fetch(const gpu_map_job *job, int operand, GLOBAL const char *base,
                        offset_type offset) {
    if (ACCESS(operand) == GPU_CONSTANT) return job->values[operand - 1];
    if (ACCESS(operand) == GPU_COUNTED) return make_bits(job->values[operand - 1].low + offset, 0);
    return load_bits(base + bytes_of(offset, FORMAT(operand)), FORMAT(operand));
}

/* The offset `count` steps on. That of a counted input may wrap. */
FUNCTION offset_type advance(offset_type offset, uint32_t count, offset_type step) {
    return (offset_type)((index_type)offset + count * (index_type)step);
}
