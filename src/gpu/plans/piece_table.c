/* Building the table of pieces, in one pass, straight into the memory that is uploaded. */
#include "gpu/plans/piece_table.h"

#include "core/pool.h"
#include "gpu/runtime/memory.h"

#include <string.h>

enum {
    /* Most arrays share a few slabs. With 36 buffers, as many pieces still need no upload. */
    FEW_BUFFERS = 4,
    SOME_BUFFERS = 36,
    /* Longer arguments slow every launch, so only tables that need more get more. */
    USUAL_ARGUMENT_BYTES = 1024,
    /* A block with fewer elements along either axis, or in both, gains nothing from being crossed.
     */
    SHORTEST_CROSSED = 8,
    SMALLEST_CROSSED = 256,
    SLOT_COUNT = 256 /* of the hash table of a batch's buffers: a power of two, mostly empty */
};

int gpu_piece_buffer_room(const tn_device *device, int buffer_count) {
    if (device->family == CORE_CUDA) return 0;
    if (buffer_count <= FEW_BUFFERS) return FEW_BUFFERS;
    return buffer_count <= SOME_BUFFERS ? SOME_BUFFERS : GPU_PIECE_BUFFERS;
}

int gpu_piece_word_room(const tn_device *device, int buffer_room, int64_t word_count) {
    /* The job, two pointers and the buffers. */
    const int taken = (int)sizeof(gpu_pieces_job) + 2 * 16 + 8 * buffer_room;
    const int usual = (USUAL_ARGUMENT_BYTES - taken) / 16 * 2;
    const int most = (gpu_limits_of(device)->argument_bytes - taken) / 16 * 2;
    return word_count <= usual ? usual : (int)core_min(most, GPU_NEAR_WORDS);
}

/* Numbers the buffers of the batch that is being filled. */
typedef struct {
    gpu_piece_table *table;
    const tn_device *device;
    gpu_piece_batch *batch;
    uint8_t slots[SLOT_COUNT]; /* a buffer's number plus 1 */
} numbering;

static bool start_batch(numbering *state, int64_t piece, int64_t column) {
    gpu_piece_table *table = state->table;
    if (table->batch_count == table->batch_room) {
        const size_t bytes = table->batch_room * sizeof(gpu_piece_batch);
        gpu_piece_batch *batches = core_allocate(2 * bytes);
        if (!batches) return false;
        memcpy(batches, table->batches, bytes);
        if (table->batch_room > 1) core_free(table->batches, bytes);
        table->batches = batches;
        table->batch_room *= 2;
    }
    gpu_piece_batch *batch = state->batch = &table->batches[table->batch_count++];
    if (table->batch_count > 1) {
        batch[-1].last = piece;
        batch[-1].end = column;
    }
    batch->first = piece;
    batch->start = column;
    batch->buffer_count = 0;
    memset(state->slots, 0, sizeof state->slots);
    return true;
}

/* The number of an address's buffer in the batch, which may be a new batch. -1 for no memory. */
CORE_NOINLINE static int number_buffer(numbering *state, const char *address, int64_t piece,
                                       int64_t column) {
    const uint32_t buffer = gpu_buffer_of(state->device, address);
    uint32_t slot = buffer % SLOT_COUNT;
    for (; state->slots[slot]; slot = (slot + 1) % SLOT_COUNT) {
        const int number = state->slots[slot] - 1;
        if (gpu_buffer_of(state->device, state->batch->buffers[number]) == buffer) return number;
    }
    if (state->batch->buffer_count == GPU_PIECE_BUFFERS) {
        if (!start_batch(state, piece, column)) return -1;
        slot = buffer % SLOT_COUNT;
    }
    state->batch->buffers[state->batch->buffer_count++] = address;
    state->slots[slot] = state->batch->buffer_count;
    return state->batch->buffer_count - 1;
}

CORE_INLINE void write_entry(uint64_t *entry, bool long_entries, uint64_t place, int64_t start,
                             int64_t offset) {
    entry[0] = place;
    entry[1] = long_entries ? (uint64_t)start : (uint32_t)start | (uint64_t)offset << 32;
    if (long_entries) entry[2] = offset;
}

/* Whether a block is crossed. If so, moves the axis along which the piece runs. */
CORE_NOINLINE static bool cross_block(int64_t *block) {
    const int64_t rank = block[0], last = rank - 1;
    int64_t *extents = block + 1, *strides = extents + rank, fastest = last;
    for (int64_t axis = 0; axis < last; axis++) {
        if (strides[axis] != 0 && core_abs(strides[axis]) < core_abs(strides[fastest]))
            fastest = axis;
    }
    if (fastest == last || core_min(extents[fastest], extents[last]) < SHORTEST_CROSSED ||
        extents[fastest] * extents[last] < SMALLEST_CROSSED)
        return false;
    for (int64_t *list = extents; list < extents + 3 * rank; list += rank) {
        const int64_t moved = list[fastest];
        list[fastest] = list[last - 1];
        list[last - 1] = moved;
    }
    return true;
}

/* Writes the words, and sets *count to how many, or to 0 if the numbers need long entries. */
CORE_INLINE tn_status write_words(gpu_piece_table *table, const tn_device *device,
                                  const plan_pieces *plan, bool long_entries, uint64_t *words,
                                  int64_t *count) {
    numbering state = {.table = table, .device = device};
    table->batch_count = 0;
    start_batch(&state, 0, 0);
    const uint64_t offset_mask = gpu_offset_mask(device);
    const int entry_words = long_entries ? 3 : 2;
    int64_t column = 0, next_block = (plan->count + 1) * entry_words;
    /* No OpenCL address has buffer 0, and every CUDA address has. */
    uint64_t buffer = 0, buffer_field = 0, excess = 0;
    for (int64_t i = 0; i < plan->count; i++) {
        const plan_piece piece = plan->table[i];
        const uint64_t address = (uintptr_t)piece.data;
        uint64_t place = 0;
        if (piece.data) {
            if (CORE_UNLIKELY((address & ~offset_mask) != buffer)) {
                const int number = number_buffer(&state, piece.data, i, column);
                if (number < 0) return core_failed();
                buffer = address & ~offset_mask;
                buffer_field = (uint64_t)number << GPU_PLACE_BUFFER;
            }
            place =
                (address & offset_mask) | buffer_field | (uint64_t)piece.dtype << GPU_PLACE_DTYPE;
        }
        int64_t offset = piece.offset, columns = piece.length;
        if (piece.block) {
            const int64_t *block = plan->words + piece.block, block_words = 1 + 3 * block[0];
            place |= UINT64_C(1) << GPU_PLACE_BLOCK;
            offset = next_block;
            columns = core_divide_up(piece.length, plan->rows);
            words[next_block] = piece.offset;
            words[next_block + 1] = piece.length;
            memcpy(words + next_block + 2, block, block_words * sizeof *block);
            if (piece.data && !gpu_limits_of(device)->cpu_like &&
                cross_block((int64_t *)words + next_block + 2))
                place |= UINT64_C(1) << GPU_PLACE_CROSSED;
            next_block += 2 + block_words;
        }
        write_entry(words + i * entry_words, long_entries, place, column, offset);
        excess |= offset ^ (int32_t)offset;
        column += columns;
    }
    write_entry(words + plan->count * entry_words, long_entries, 0, column, 0);
    state.batch->last = plan->count;
    state.batch->end = column;
    *count = long_entries || (!excess && column <= UINT32_MAX) ? next_block : 0;
    return TN_OK;
}

static tn_status write_table(gpu_piece_table *table, const tn_device *device,
                             const plan_pieces *plan, uint64_t *words, int64_t *count) {
    *count = 0;
    if (!gpu_limits_of(device)->stressed) {
        const tn_status status = write_words(table, device, plan, false, words, count);
        if (status) return status;
    }
    table->long_entries = *count == 0;
    return table->long_entries ? write_words(table, device, plan, true, words, count) : TN_OK;
}

/* Pieces may share a block's words, so the plan's count of them is no bound. */
static int64_t count_block_words(const plan_pieces *plan) {
    int64_t count = 0;
    for (int64_t i = 0; plan->word_count > 0 && i < plan->count; i++) {
        if (plan->table[i].block) count += 3 + 3 * plan->words[plan->table[i].block];
    }
    return count;
}

static bool fits_arguments(const gpu_piece_table *table, const tn_device *device, int64_t count) {
    /* The first batch is full if there is another. */
    const int buffer_room = gpu_piece_buffer_room(device, table->batches[0].buffer_count);
    return count <= gpu_piece_word_room(device, buffer_room, count);
}

static tn_status make(gpu_piece_table *table, tn_device *device, const plan_pieces *plan) {
    const int64_t block_words = count_block_words(plan), most = 3 * (plan->count + 1) + block_words;
    uint64_t words[GPU_NEAR_WORDS / 2 * 3];
    int64_t count = 0;
    tn_status status = TN_OK;
    if (2 * (plan->count + 1) + block_words <= GPU_NEAR_WORDS) {
        status = write_table(table, device, plan, words, &count);
        if (status) return status;
        if (fits_arguments(table, device, count)) {
            table->near_count = count;
            memcpy(table->near, words, count * sizeof *words);
            return TN_OK;
        }
    }
    gpu_stage stage;
    status = gpu_stage_begin(device, most * sizeof *words, &stage);
    if (status) return status;
    if (count > 0)
        memcpy(stage.host, words, count * sizeof *words);
    else
        status = write_table(table, device, plan, (uint64_t *)stage.host, &count);
    if (!status) status = gpu_allocate(device, count * sizeof *words, &table->memory);
    if (!status)
        return gpu_stage_send(device, &stage, table->memory.address, count * sizeof *words);
    gpu_stage_cancel(device, &stage);
    return status;
}

tn_status gpu_piece_table_make(gpu_piece_table *table, tn_device *device, const plan_pieces *plan) {
    table->memory = (core_memory){0};
    table->near_count = 0;
    table->batches = &table->first_batch;
    table->batch_room = 1;
    const tn_status status = make(table, device, plan);
    if (status) gpu_piece_table_release(table, device);
    return status;
}

void gpu_piece_table_release(gpu_piece_table *table, tn_device *device) {
    if (table->memory.address) gpu_free(device, &table->memory);
    if (table->batch_room > 1)
        core_free(table->batches, table->batch_room * sizeof(gpu_piece_batch));
}
