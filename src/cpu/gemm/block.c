/* Computes one block of a matrix product on one thread.
 *
 * For each stretch of the depth, a block of b stays in the L2 cache while the rows of a pass by, a
 * tile's worth at a time from the L1 cache. So out is written along its rows, and an a whose rows
 * are contiguous is read where it lies. */
#include "cpu/copy/copy.h"
#include "cpu/gemm/gemm.h"

/* `times` tiles of one extent, side by side. */
typedef struct {
    int64_t first, extent, times;
} run;

static int64_t reserve(int64_t *bytes, bool wanted, int64_t amount) {
    const int64_t start = *bytes;
    if (wanted) *bytes += core_round_up(amount, CORE_CACHE_LINE);
    return start;
}

cpu_gemm_scratch cpu_gemm_scratch_for(const cpu_gemm_method *method, int64_t count, int64_t rows,
                                      int64_t columns) {
    const int64_t line = count * method->depth_step * method->size;
    const int64_t step = core_min(columns, method->column_step);
    cpu_gemm_scratch layout = {0};
    int64_t *bytes = &layout.bytes;
    layout.copied_a = reserve(bytes, method->copy_a, rows * line);
    layout.copied_b = reserve(bytes, method->copy_b, step * line);
    layout.packed_a = reserve(bytes, method->pack_a, (rows + method->kernels->rows) * line);
    layout.packed_b = reserve(bytes, method->pack_b, (step + method->kernels->columns) * line);
    layout.staged_out = reserve(bytes, method->stage_out, count * rows * columns * method->size);
    layout.held = layout.bytes;
    if (method->depth_step < method->stretch)
        reserve(bytes, true,
                count * rows * core_divide_up(columns, method->kernels->columns) *
                    method->kernels->held_bytes);
    return layout;
}

static cpu_gemm_matrix dense(char *data, int64_t rows, int64_t columns) {
    return (cpu_gemm_matrix){data, columns, 1, rows * columns};
}

static void copy(cpu_gemm_matrix to, tn_dtype to_dtype, cpu_gemm_matrix from, tn_dtype from_dtype,
                 int64_t count, int64_t rows, int64_t columns) {
    cpu_copy_block(3, (const int64_t[]){count, rows, columns}, to.data, to_dtype,
                   (const int64_t[]){to.next, to.row, to.column}, from.data, from_dtype,
                   (const int64_t[]){from.next, from.row, from.column});
}

/* A dense copy in the computed dtype, with contiguous rows. */
static cpu_gemm_matrix copy_in(const cpu_gemm_method *method, char *to, cpu_gemm_matrix from,
                               int64_t count, int64_t rows, int64_t columns) {
    cpu_gemm_matrix result = dense(to, rows, columns);
    if (from.next == 0) count = 1, result.next = 0;
    copy(result, method->computed, from, method->stored, count, rows, columns);
    return result;
}

/* The result has the strides within a panel. */
static cpu_gemm_matrix pack(const cpu_gemm_method *method, char *to, cpu_gemm_matrix from,
                            int64_t count, int64_t rows, int64_t columns, int64_t width) {
    const int64_t next = from.next ? rows * core_round_up(columns, width) : 0;
    const cpu_gemm_packing packing = {.from = from,
                                      .to = to,
                                      .to_next = next,
                                      .rows = rows,
                                      .columns = columns,
                                      .count = next ? count : 1,
                                      .width = width,
                                      .item_size = method->size};
    CPU_ISA_PICK(cpu_gemm_packers)->pack(&packing);
    return (cpu_gemm_matrix){to, width, 1, next};
}

static cpu_gemm_matrix fetch_a(const cpu_gemm_method *method, const cpu_gemm_block *part,
                               const cpu_gemm_scratch *layout, char *scratch) {
    const cpu_gemm_call *call = &part->call;
    if (method->copy_a)
        return copy_in(method, scratch + layout->copied_a, call->a, call->count, part->rows,
                       call->depth);
    if (!method->pack_a) return call->a;
    return cpu_gemm_transpose(pack(method, scratch + layout->packed_a, cpu_gemm_transpose(call->a),
                                   call->count, call->depth, part->rows, method->kernels->rows));
}

static cpu_gemm_matrix fetch_b(const cpu_gemm_method *method, const cpu_gemm_call *call,
                               const cpu_gemm_scratch *layout, char *scratch) {
    cpu_gemm_matrix b = call->b;
    if (method->copy_b) {
        char *to = scratch + layout->copied_b;
        if (method->dots || (b.column != 1 && b.row == 1)) {
            b = copy_in(method, to, cpu_gemm_transpose(b), call->count, call->columns, call->depth);
            b = cpu_gemm_transpose(b);
        } else {
            b = copy_in(method, to, b, call->count, call->depth, call->columns);
        }
    }
    if (!method->pack_b) return b;
    return pack(method, scratch + layout->packed_b, b, call->count, call->depth, call->columns,
                method->kernels->columns);
}

/* Returns how many runs cover the rows. A last tile of a third of the rows or fewer would wait on
 * its own sums, so it takes some rows from the one before, unless panels fix the boundaries. */
static int divide_rows(const cpu_gemm_method *method, int64_t rows, run *runs) {
    const int64_t full = method->kernels->rows;
    int64_t times = (uint32_t)rows / (uint32_t)full, rest = rows - times * full;
    const bool single = rest > 0 && !method->kernels->tiles[rest - 1][0];
    const bool borrow = rest > 0 && 3 * rest <= full && times > 0 && !method->pack_a &&
                        method->kernels->tiles[1][0];
    int count = 0;
    if (borrow) times--, rest += full;
    if (times > 0) runs[count++] = (run){0, full, times};
    if (borrow) runs[count++] = (run){rows - rest, rest - rest / 2, 1}, rest /= 2;
    if (rest > 0) runs[count++] = (run){rows - rest, single ? 1 : rest, single ? rest : 1};
    return count;
}

static cpu_gemm_kernel *tile_kernel(const cpu_gemm_method *method, const cpu_gemm_call *call,
                                    int64_t rows, int64_t columns) {
    const cpu_gemm_kernels *kernels = method->kernels;
    if (method->pack_b && kernels->bulk_rows && rows == kernels->rows &&
        columns == kernels->columns) {
        if (method->pack_a) return kernels->bulk_panels;
        if (call->a.column == 1) return kernels->bulk_rows;
    }
    int vectors = 0;
    while (columns >= kernels->lanes && (int64_t)vectors * kernels->lanes < columns) vectors++;
    return kernels->tiles[rows - 1][vectors];
}

/* Runs a rectangle of equal tiles. The kernel's own repetitions go along the batch if there is one,
 * otherwise along the rows of out, and down it if the rectangle is one tile wide. Moves
 * call->held past the tiles' sums. */
static void run_tiles(const cpu_gemm_method *method, cpu_gemm_call *call, run down, run across) {
    cpu_gemm_kernel *const kernel = tile_kernel(method, call, down.extent, across.extent);
    const int64_t size = method->size;
    /* Whole panels lie `depth` elements apart for each of their lines. */
    const int64_t a_line = method->pack_a ? call->depth : call->a.row;
    const int64_t a_tile = down.extent * (down.extent == 1 ? call->a.row : a_line);
    const int64_t b_line = method->pack_b ? call->depth : 1;

    cpu_gemm_call tile = *call;
    tile.columns = across.extent;
    if (call->count == 1 && across.times > 1) {
        tile.count = across.times, across.times = 1;
        tile.a.next = 0, tile.b.next = across.extent * b_line;
        tile.c.next = tile.out.next = across.extent;
    } else if (call->count == 1) {
        tile.count = down.times, down.times = 1;
        tile.a.next = a_tile, tile.b.next = 0;
        tile.c.next = down.extent * call->c.row, tile.out.next = down.extent * call->out.row;
    }
    for (int64_t i = 0, row = down.first; i < down.times; i++, row += down.extent) {
        tile.a.data = call->a.data + (down.first * a_line + i * a_tile) * size;
        for (int64_t j = 0, column = across.first; j < across.times; j++, column += across.extent) {
            tile.b.data = call->b.data + column * b_line * size;
            tile.out.data = call->out.data + (row * call->out.row + column) * size;
            if (call->c.data) tile.c.data = call->c.data + (row * call->c.row + column) * size;
            kernel(&tile);
            if (tile.held) tile.held += tile.count * down.extent * method->kernels->held_bytes;
        }
    }
    call->held = tile.held;
}

static void multiply_by_tiles(const cpu_gemm_method *method, cpu_gemm_block *part) {
    const int64_t columns = part->call.columns, full = method->kernels->columns;
    const int64_t times = columns >> __builtin_ctzll((uint64_t)full), rest = columns - times * full;
    run downs[3];
    const int count = divide_rows(method, part->rows, downs);
    for (int i = 0; i < count; i++) {
        if (times > 0) run_tiles(method, &part->call, downs[i], (run){0, full, times});
        if (rest > 0) run_tiles(method, &part->call, downs[i], (run){columns - rest, rest, 1});
    }
}

static void multiply_by_dots(const cpu_gemm_method *method, const cpu_gemm_block *part) {
    cpu_gemm_call call = part->call;
    for (int64_t i = 0; i < part->rows; i++) {
        call.a = cpu_gemm_from(part->call.a, i, 0, method->size);
        call.c = cpu_gemm_from(part->call.c, i, 0, method->size);
        call.out = cpu_gemm_from(part->call.out, i, 0, method->size);
        method->kernels->dots(&call);
    }
}

static scalar_value one_of(tn_dtype dtype) {
    scalar_value one = {0};
    scalar_convert(&one, dtype, &(const uint8_t){1}, TN_UINT8);
    return one;
}

void cpu_gemm_run(const cpu_gemm_method *method, const cpu_gemm_block *block,
                  const cpu_gemm_scratch *layout, char *scratch) {
    const cpu_gemm_call *call = &block->call;
    const int64_t rows = block->rows, columns = call->columns;
    const int64_t stored_size = core_item_size(method->stored);

    cpu_gemm_matrix sums = call->out, c = call->c;
    if (method->stage_out) sums = dense(scratch + layout->staged_out, rows, columns);
    if (c.data && (method->stage_out || (!method->dots && c.column != 1))) {
        copy(sums, method->computed, c, method->stored, call->count, rows, columns);
        c = sums;
    }

    cpu_gemm_block part = *block;
    for (int64_t k = 0, start = 0; k < call->depth; k += part.call.depth) {
        if (k == start + method->stretch) {
            if (start == 0) c = sums, part.call.beta = one_of(method->computed);
            start = k;
        }
        const int64_t end = core_min(start + method->stretch, call->depth);
        part.call.depth = core_min(method->depth_step, end - k);
        part.call.resume = k > start;
        part.call.suspend = k + part.call.depth < end;
        if (method->depth_step < method->stretch) part.call.held = scratch + layout->held;
        part.call.a = cpu_gemm_from(call->a, 0, k, stored_size);
        part.call.a = fetch_a(method, &part, layout, scratch);
        for (int64_t j = 0; j < columns; j += method->column_step) {
            part.call.columns = core_min(method->column_step, columns - j);
            part.call.b = cpu_gemm_from(call->b, k, j, stored_size);
            part.call.b = fetch_b(method, &part.call, layout, scratch);
            part.call.c = cpu_gemm_from(c, 0, j, method->size);
            part.call.out = cpu_gemm_from(sums, 0, j, method->size);
            if (method->dots)
                multiply_by_dots(method, &part);
            else
                multiply_by_tiles(method, &part);
        }
    }
    if (method->stage_out)
        copy(call->out, method->stored, sums, method->computed, call->count, rows, columns);
}
