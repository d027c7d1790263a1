/* Between rows and segments. This follows common/bits.h. */
#include "gpu/kernels/segments/segment_jobs.h"

FUNCTION index_type start_of(const gpu_runs *runs, GLOBAL const int64_t *offsets,
                             index_type segment) {
    return runs->has_offsets ? (index_type)offsets[segment] : segment * (index_type)runs->longest;
}

/* The segment that holds a row, which is known to be one from `low` to `high`. */
FUNCTION index_type segment_among(GLOBAL const int64_t *offsets, index_type row, index_type low,
                                  index_type high) {
    while (low < high) {
        const index_type middle = high - (high - low) / 2;
        if ((index_type)offsets[middle] <= row)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

FUNCTION index_type segment_of(const gpu_runs *runs, GLOBAL const int64_t *offsets,
                               index_type row) {
    if (!runs->has_offsets) return row / (index_type)runs->longest;
    return segment_among(offsets, row, 0, (index_type)runs->count - 1);
}
