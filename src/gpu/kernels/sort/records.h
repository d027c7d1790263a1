/* What the two sorts share. A record is an element's key and its position in its row. The first
 * pass makes records of x, the last writes the results, and between passes they are in memory. */
#include "gpu/kernels/sort/order.h"

#define SORT_PARAMETERS                                                                            \
    POINTER_PARAMETER(x), POINTER_PARAMETER(from), POINTER_PARAMETER(to),                          \
        POINTER_PARAMETER(values), POINTER_PARAMETER(indices), POINTER_PARAMETER(counts),          \
        VALUE_PARAMETER(gpu_sort_job, job)
#define SORT_OUTPUTS                                                                               \
    POINTER(const char, x), POINTER(record, to), POINTER(char, values), POINTER(int64_t, indices)

typedef struct {
    sort_key key;
    index_type position;
} ALIGNED(KEY_BYTES == 16 ? 8 : KEY_BYTES == 8 || INDEX64 ? 16 : 8) record;

FUNCTION record make_record(const gpu_order *order, GLOBAL const char *x, index_type index,
                            index_type position) {
    const record made = {key_at(order, x, index), position};
    return made;
}

/* Writes a pass's output for element `index`, whose row starts at `row_start`. */
FUNCTION void put_record(const gpu_sort_job *job, GLOBAL const char *x, GLOBAL record *to,
                         GLOBAL char *values, GLOBAL int64_t *indices, index_type row_start,
                         index_type index, record result) {
    const uint32_t format = job->order.format;
    if (job->indices) indices[index] = result.position;
    if (job->values) {
        store_bits(values + bytes_of(index, format), format,
                   load_bits(x + bytes_of(row_start + result.position, format), format));
    }
    if (!job->indices && !job->values) to[index] = result;
}
