/* Reading the table of pieces that jobs.h describes. A short one comes with the job, which has room
 * for NEAR_WORDS. On OpenCL, EACH_BUFFER(X) lists the buffers that the pieces lie in as X(number).
 */
#include "gpu/kernels/common/bits.h"

typedef struct {
    gpu_pieces_job job;
    uint64_t near[NEAR_WORDS];
} pieces_launch;

#define BUFFER_DECLARATION(number) BUFFER_PARAMETER(buffer_##number),
#define BUFFER_ARGUMENT(number) buffer_##number,
#define BUFFER_CASE(number)                                                                        \
    case number:                                                                                   \
        return BUFFER_AT(buffer_##number, offset);

#define PIECES_PARAMETERS                                                                          \
    EACH_BUFFER(BUFFER_DECLARATION)                                                                \
    POINTER_PARAMETER(whole), POINTER_PARAMETER(far), VALUE_PARAMETER(pieces_launch, launch)

FUNCTION GLOBAL char *address_in(EACH_BUFFER(BUFFER_DECLARATION) uint64_t place) {
#ifdef GPU_CUDA
    return BUFFER_AT(0, place & (((uint64_t)1 << GPU_PLACE_DTYPE) - 1));
#else
    const uint64_t offset = place & (((uint64_t)1 << GPU_PLACE_BUFFER) - 1);
    switch ((uint8_t)(place >> GPU_PLACE_BUFFER)) { EACH_BUFFER(BUFFER_CASE) }
    return 0;
#endif
}
#define ADDRESS_OF(place) address_in(EACH_BUFFER(BUFFER_ARGUMENT) place)

typedef struct {
    const gpu_pieces_job *job;
#if INDEXED_PARAMETERS
    const uint64_t *near;
#else
    LOCAL const uint64_t *near;
#endif
    GLOBAL const uint64_t *far;
} piece_table;

/* Declares `table`, at the start of a kernel that has PIECES_PARAMETERS. */
#if INDEXED_PARAMETERS
#define DECLARE_TABLE                                                                              \
    const piece_table table = {&launch.job, launch.near, POINTER(const uint64_t, far)}
#else
FUNCTION void share_words(LOCAL uint64_t *near, const pieces_launch *launch) {
    if (LOCAL_ID == 0 && !(launch->job.layout & GPU_TABLE_UPLOADED)) {
#pragma unroll
        for (int i = 0; i < NEAR_WORDS; i++) near[i] = launch->near[i];
    }
    BARRIER();
}
#define DECLARE_TABLE                                                                              \
    LOCAL_ARRAY uint64_t near[NEAR_WORDS];                                                         \
    share_words(near, &launch);                                                                    \
    const piece_table table = {&launch.job, near, POINTER(const uint64_t, far)}
#endif

FUNCTION int64_t word_at(piece_table table, int64_t index) {
    if (table.job->layout & GPU_TABLE_UPLOADED) return (int64_t)table.far[index];
    return (int64_t)table.near[index];
}

FUNCTION int64_t entry_word(piece_table table, int64_t piece, int word) {
    return word_at(table, piece * (2 + (table.job->layout & GPU_TABLE_LONG)) + word);
}

FUNCTION uint64_t place_of(piece_table table, int64_t piece) { return entry_word(table, piece, 0); }

FUNCTION int64_t start_of(piece_table table, int64_t piece) {
    const int64_t word = entry_word(table, piece, 1);
    return table.job->layout & GPU_TABLE_LONG ? word : (int64_t)(uint32_t)word;
}

FUNCTION int64_t offset_of(piece_table table, int64_t piece) {
    if (table.job->layout & GPU_TABLE_LONG) return entry_word(table, piece, 2);
    return entry_word(table, piece, 1) >> 32;
}

FUNCTION uint32_t dtype_at(uint64_t place) { return NIBBLE(place, GPU_PLACE_DTYPE / 4); }

/* The last piece from `low` to `high` for which weight * piece + (start >> shift) <= target. */
FUNCTION int64_t find_piece(piece_table table, int64_t low, int64_t high, int weight,
                            uint32_t shift, int64_t target) {
    while (low < high) {
        const int64_t middle = (low + high + 1) >> 1;
        if (weight * middle + (start_of(table, middle) >> shift) <= target)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

/* Division of a small number by another, as a multiplication: exact while their product is below
 * 2^31, and otherwise at most 1 too large. */
FUNCTION uint32_t inverse_of(uint32_t divisor) { return 0x7fffffffu / divisor + 1; }
FUNCTION uint32_t quotient_of(uint32_t number, uint32_t inverse) {
    return MULTIPLY_HIGH_32(2 * number, inverse);
}
