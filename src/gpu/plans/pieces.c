/* Launching a join or a split: copies between many pieces and one whole. Once the table exists
 * (piece_table.h), nothing here visits a piece.
 *
 * A ticket is a rectangle of one piece, and a team is the 4 to 256 lanes that copy it;
 * kernels/pieces/pieces.cl says how a team finds its piece. Rows shorter than a sector, the 32
 * bytes in which a GPU moves memory, go through tiles instead. */
#include "core/pool.h"
#include "gpu/plans/piece_table.h"
#include "gpu/plans/plans.h"

#include <string.h>

enum {
    /* A lane's share of a ticket: four packs in flight. */
    LANE_BYTES = 64,
    /* A lane has no load in flight while it finds its ticket, which takes some 300 instructions. So
     * tickets grow up to fourfold, as long as that leaves a large GPU several waves of groups. */
    MOST_ROUNDS_SHIFT = 2,
    ROUND_BYTES = 16 << 20,
    /* A team has a lane for every two packs of an average piece, and at least a sector's worth. */
    SMALLEST_TEAM_SHIFT = 2,
    /* A CPU's ticket, and the fewest bytes for which it starts another group. A ticket costs about
     * as much as copying CPU_TICKET_COST bytes. */
    CPU_TICKET_BYTES = 16384,
    CPU_GRAIN_BYTES = 131072,
    CPU_TICKET_COST = 256,
    /* The whole's lines that a CPU's ticket touches must still be in cache for the next piece. */
    CPU_BAND_ROWS = 128,
    /* Rows shorter than a sector waste bandwidth, which tiles regain if there are enough rows. */
    SECTOR_BYTES = 32,
    FEWEST_TILED_ROWS = 16,
    /* On a CPU, tiles move single elements. That wins for pieces of one column, and for a few more
     * where the rows of a band would crowd into a few cache sets. */
    CPU_CROWDED_PITCH = 1024,
    CPU_TILED_WIDTH = 8,
    CPU_TILE_SHIFT = 8, /* of a tile's rows */
    /* NVRTC would take a second for packs of more dtypes of pieces, or more elements in all. */
    MOST_PACKED_DTYPES = 4,
    MOST_PACKED_ELEMENTS = 16
};

typedef union {
    uint64_t bits;
    struct {
        uint64_t dtype : 4, index64 : 1, blocks : 1, buffers : 7, words : 9;
        /* The rest is 0 unless there are casts. piece_dtypes is a set, and 0 for a general kernel.
         */
        uint64_t casts : 1, split : 1, piece_dtypes : 16, has_float64 : 1;
    };
} pieces_key;

static int64_t widest_item(pieces_key key) {
    int64_t widest = core_item_size(key.dtype);
    for (uint32_t left = key.piece_dtypes; left; left &= left - 1)
        widest = core_max(widest, core_item_size(__builtin_ctz(left)));
    return widest;
}

static int pack_of(pieces_key key) {
    int pack = GPU_PACK_BYTES / (int)widest_item(key);
    while (pack * __builtin_popcount(key.piece_dtypes) > MOST_PACKED_ELEMENTS) pack /= 2;
    return pack;
}

static void specialize(gpu_text *text, uint64_t bits, const gpu_limits *limits) {
    (void)limits;
    const pieces_key key = {bits};
    const bool general = key.casts && !key.piece_dtypes;
    const bool single = __builtin_popcount(key.piece_dtypes) == 1;
    gpu_print(text, "#define INDEX64 %d\n#define NEAR_WORDS %d\n#define WHOLE_FORMAT %u\n",
              key.index64, key.words, gpu_format(key.dtype));
    gpu_print(text, "#define BLOCKS %d\n#define PACKED %d\n", key.blocks, !general);
    gpu_print(text, "#define CASTS %d\n#define PACK %d\n#define EACH_BUFFER(X)", key.casts,
              general ? 1 : pack_of(key));
    for (int i = 0; i < key.buffers; i++) gpu_print(text, " X(%d)", i);
    gpu_print(text, "\n");
    if (!key.casts) return;
    gpu_print_dtypes(text, general ? gpu_all_dtypes(key.has_float64)
                                   : 1U << key.dtype | key.piece_dtypes);
    gpu_print(text, "#define S %s\n#define PIECE_DTYPE %d\n#define SPLIT %d\n",
              scalar_suffix(key.dtype), single ? __builtin_ctz(key.piece_dtypes) : 0, key.split);
}

static const gpu_source tickets = {"gpu/kernels/pieces/pieces.cl", "pieces", specialize};
static const gpu_source tiles = {"gpu/kernels/pieces/piece_tiles.cl", "piece_tiles", specialize};

static pieces_key key_for(const tn_device *device, const plan_pieces *plan,
                          const gpu_piece_table *table) {
    const gpu_limits *limits = gpu_limits_of(device);
    pieces_key key = {0};
    key.casts = (plan->dtypes & ~(1U << plan->dtype)) != 0;
    key.dtype = key.casts ? plan->dtype : gpu_storage_dtype(plan->dtype);
    /* There are hardly more tasks than elements, and addresses always have 64 bits. */
    key.index64 = gpu_needs_index64(limits, plan->size * 4);
    /* Leaving the blocks out frees a GPU's registers, and would only cost a CPU another compile. */
    key.blocks = plan->word_count > 0 || limits->cpu_like;
    key.buffers = gpu_piece_buffer_room(device, table->batches[0].buffer_count);
    key.words = gpu_piece_word_room(device, key.buffers, table->near_count);
    if (key.casts) {
        key.split = plan->split;
        key.has_float64 = device->has_float64;
        const int most = limits->cpu_like ? 1 : MOST_PACKED_DTYPES;
        if (gpu_is_large(limits, plan->size) && __builtin_popcount(plan->dtypes) <= most)
            key.piece_dtypes = plan->dtypes;
    }
    return key;
}

/* Sets the job's geometry for pieces.cl, and returns how many groups. */
static int64_t cut_into_tickets(gpu_pieces_job *job, const gpu_piece_batch *batch,
                                int64_t item_size, const gpu_limits *limits) {
    const int group_size = gpu_group_size(limits);
    const int64_t count = batch->last - batch->first, columns = batch->end - batch->start;
    const int64_t width = core_divide_up(columns, count);
    const int wanted =
        gpu_shift_above(width * job->rows * item_size / (2 * GPU_PACK_BYTES) + 1) - 1;
    job->team_shift = core_min(core_max(wanted, SMALLEST_TEAM_SHIFT), gpu_shift_below(group_size));

    /* A ticket has at most `budget` elements, or twice that if it has several rows. */
    const int rounds_shift = core_min(
        gpu_shift_below(columns * job->rows * item_size / ROUND_BYTES | 1), MOST_ROUNDS_SHIFT);
    const int64_t budget =
        (limits->cpu_like ? CPU_TICKET_BYTES : LANE_BYTES << (job->team_shift + rounds_shift)) /
        item_size;
    int64_t rows = core_min(job->rows, core_max(budget >> gpu_shift_above(width), 1));
    if (limits->cpu_like) rows = core_min(rows, CPU_BAND_ROWS);
    job->band_rows = rows;
    job->chunk_shift = gpu_shift_below(rows > 1 ? 2 * budget / rows : budget);
    job->band_tasks = count + (batch->end >> job->chunk_shift) - (batch->start >> job->chunk_shift);

    const int64_t tasks = job->band_tasks * core_divide_up(job->rows, rows);
    const int64_t grain =
        limits->cpu_like ? core_divide_up(CPU_GRAIN_BYTES,
                                          CPU_TICKET_COST + columns * job->rows / tasks * item_size)
                         : group_size >> job->team_shift;
    return gpu_share_tasks(&job->tasks, limits, tasks, grain);
}

/* Likewise for piece_tiles.cl. */
static int64_t cut_into_tiles(gpu_pieces_job *job, const gpu_piece_batch *batch, int64_t item_size,
                              const gpu_limits *limits) {
    const int64_t columns = batch->end - batch->start;
    const int64_t room = GPU_TILE_WORDS / core_divide_up(item_size, 4);
    const int most = limits->cpu_like
                         ? CPU_TILE_SHIFT
                         : gpu_shift_below(room / (core_min(columns, GPU_TILE_COLUMNS) | 1));
    job->chunk_shift = core_min(most, gpu_shift_above(job->rows));
    job->band_tasks = core_divide_up(columns, GPU_TILE_COLUMNS);
    const int64_t bands = core_divide_up(job->rows, INT64_C(1) << job->chunk_shift);
    return gpu_share_tasks(&job->tasks, limits, job->band_tasks * bands, 1);
}

static bool wants_tiles(const plan_pieces *plan, pieces_key key, const gpu_limits *limits) {
    if (key.casts || plan->word_count > 0 || plan->rows < FEWEST_TILED_ROWS ||
        !gpu_is_large(limits, plan->size))
        return false;
    const int64_t columns = plan->size / plan->rows, size = core_item_size(plan->dtype);
    if (columns * size >= SECTOR_BYTES * plan->count) return false;
    if (!limits->cpu_like) return true;
    if (plan->has_fill || columns < GPU_TILE_COLUMNS) return false;
    return columns == plan->count ||
           (plan->pitch * size % CPU_CROWDED_PITCH == 0 && columns < CPU_TILED_WIDTH * plan->count);
}

static tn_status run(tn_device *device, const plan_pieces *plan, const gpu_piece_table *table) {
    const gpu_limits *limits = gpu_limits_of(device);
    const pieces_key key = key_for(device, plan, table);
    const bool tiled = wants_tiles(plan, key, limits);
    const gpu_kernel *kernel =
        gpu_kernel_get(device, tiled ? &tiles : &tickets, key.bits, gpu_group_size(limits));
    if (!kernel) return core_failed();

    gpu_pieces_launch launch;
    gpu_pieces_job *job = &launch.job;
    *job = (gpu_pieces_job){.rows = plan->rows,
                            .pitch = plan->pitch,
                            .split = plan->split,
                            .layout = (table->long_entries ? GPU_TABLE_LONG : 0) |
                                      (table->memory.address ? GPU_TABLE_UPLOADED : 0)};
    if (plan->has_fill) memcpy(&job->fill, &plan->fill, core_item_size(plan->dtype));
    memcpy(launch.near, table->near, table->near_count * sizeof(uint64_t));
    memset(launch.near + table->near_count, 0, (key.words - table->near_count) * sizeof(uint64_t));

    gpu_argument arguments[GPU_PIECE_BUFFERS + 3];
    arguments[key.buffers] = gpu_pointer(plan->whole);
    arguments[key.buffers + 1] = gpu_pointer(table->memory.address);
    arguments[key.buffers + 2] = gpu_value(&launch, sizeof *job + key.words * sizeof(uint64_t));
    tn_status status = TN_OK;
    for (int64_t i = 0; i < table->batch_count && !status; i++) {
        const gpu_piece_batch *batch = &table->batches[i];
        for (int b = 0; b < key.buffers; b++)
            arguments[b] = gpu_buffer(b < batch->buffer_count ? batch->buffers[b] : NULL);
        job->first = batch->first;
        job->last = batch->last;
        const int64_t groups =
            (tiled ? cut_into_tiles : cut_into_tickets)(job, batch, widest_item(key), limits);
        status = gpu_launch(device, kernel, groups, key.buffers + 3, arguments);
    }
    return status;
}

tn_status gpu_pieces(tn_device *device, const plan_pieces *plan) {
    if (plan->prepared) return run(device, plan, plan->prepared);
    gpu_piece_table table;
    tn_status status = gpu_piece_table_make(&table, device, plan);
    if (status) return status;
    status = run(device, plan, &table);
    gpu_piece_table_release(&table, device);
    return status;
}

tn_status gpu_prepare(tn_device *device, const plan_pieces *plan, void **prepared) {
    gpu_piece_table *table = core_allocate(sizeof *table);
    if (!table) return core_failed();
    const tn_status status = gpu_piece_table_make(table, device, plan);
    if (status)
        core_free(table, sizeof *table);
    else
        *prepared = table;
    return status;
}

void gpu_unprepare(tn_device *device, void *prepared) {
    gpu_piece_table_release(prepared, device);
    core_free(prepared, sizeof(gpu_piece_table));
}
