/* Chooses how a matrix product is computed, from its extents and strides and the cache sizes.
 *
 * Kernels take strides, so small operands are read where they lie, and a kernel repeats itself
 * along a batch, so a tiny matrix costs no call. Thin products use dot products along the depth, or
 * stream the large operand once. A column-major result is computed as the transposed product.
 * 16-bit floats and 8-bit integers are cast block by block, and summed in scratch memory over the
 * whole depth. */
#include "cpu/gemm/gemm.h"

enum {
    /* Up to this many rows, reading b once for each beats transposing it into panels. */
    DOT_ROWS = 4,
    /* From this length on, a dot product's vectors outweigh the sum across their lanes. */
    DOT_LEAST_BYTES = 128,
    /* The stretch of a dot product that is summed at once: a quarter of the smallest L1 cache. */
    DOT_STEP_BYTES = 8192,
    /* The stretch of the depth that a tile sums at once, in bytes of a row of a. Longer ones pass
     * over out less often; six rows of this length still leave most of the L1 cache to b. */
    TILE_STEP_BYTES = 2048,
    /* With at most this many tiles of rows, b is used too seldom to repay packing. */
    STREAM_TILES = 2,
    /* Such a b is read this many rows at a time, each of which the prefetchers then follow, if its
     * rows have at least that many bytes. */
    STREAM_DEPTH = 8,
    STREAM_ROW_BYTES = 512,
    /* From this depth on, a transposed copy of out is a small part of the work. */
    TURN_LEAST_DEPTH = 32,
    /* Columns of a that lie this close together are as good as a panel. */
    NEAR_BYTES = 128
};

static void transpose(cpu_gemm_block *block) {
    cpu_gemm_call *call = &block->call;
    const cpu_gemm_matrix a = call->a;
    const bool conjugate_a = call->conjugate_a;
    const int64_t rows = block->rows;
    call->a = cpu_gemm_transpose(call->b);
    call->b = cpu_gemm_transpose(a);
    call->c = cpu_gemm_transpose(call->c);
    call->out = cpu_gemm_transpose(call->out);
    call->conjugate_a = call->conjugate_b;
    call->conjugate_b = conjugate_a;
    block->rows = call->columns;
    call->columns = rows;
}

/* Dot products suit a few rows times a b whose columns are contiguous, or the transpose of that. */
static bool suits_dots(const cpu_gemm_block *block, int64_t size, bool *transposed) {
    const cpu_gemm_call *call = &block->call;
    const int64_t m = block->rows, n = call->columns;
    if (call->depth * size < DOT_LEAST_BYTES || core_min(m, n) > DOT_ROWS) return false;
    const bool as_is = m <= DOT_ROWS && call->b.row == 1;
    const bool turned = n <= DOT_ROWS && call->a.column == 1;
    *transposed = turned && (!as_is || m > n);
    return as_is || turned || (m == 1 && n == 1);
}

/* A tile's vectors run along the rows of out, unless these are short, and the other way streams
 * through the large operand as it lies. */
static bool tiles_want_transpose(const cpu_gemm_block *block, const cpu_gemm_kernels *kernels) {
    const cpu_gemm_call *call = &block->call;
    const int64_t m = block->rows, n = call->columns;
    if (n == 1) return m > 1 && call->a.row == 1;
    if (m == 1) return call->b.column != 1;
    if (call->depth >= TURN_LEAST_DEPTH) {
        const int64_t few = (int64_t)STREAM_TILES * kernels->rows, many = 4L * kernels->columns;
        if (n <= few && m >= many && call->a.row == 1) return true;
        if (m <= few && n >= many && call->b.column == 1) return false;
    }
    return core_abs(call->out.row) < core_abs(call->out.column);
}

/* The step that covers an extent in equal parts of at most `most`, a multiple of `unit`. */
static int64_t even_step(int64_t extent, int64_t most, int64_t unit) {
    if (extent <= most) return extent;
    return core_round_up(core_divide_up(extent, core_divide_up(extent, most)), unit);
}

static void choose_for_dots(cpu_gemm_method *method, const cpu_gemm_block *whole, bool cast) {
    const cpu_gemm_call *call = &whole->call;
    method->copy_a = cast || call->a.column != 1;
    method->copy_b = cast || call->b.row != 1;
    method->stage_out = cast;
    method->depth_step = call->depth;
    if (call->depth * method->size > DOT_STEP_BYTES)
        method->depth_step = even_step(call->depth, DOT_STEP_BYTES / method->size, CORE_CACHE_LINE);
    method->stretch = method->depth_step;
    /* Columns that are read again must still be in the L1 cache. */
    method->column_step = call->columns;
    if (whole->rows > 1 || method->copy_b) {
        const int64_t group = CPU_GEMM_DOT_COLUMNS * method->depth_step * method->size;
        method->column_step = CPU_GEMM_DOT_COLUMNS * core_max(1, cpu_machine.l1_bytes / 2 / group);
    }
}

static void choose_for_tiles(cpu_gemm_method *method, const cpu_gemm_block *whole, bool cast) {
    const cpu_gemm_call *call = &whole->call;
    const int64_t m = whole->rows, n = call->columns, k = call->depth, size = method->size;
    const int64_t tile_rows = method->kernels->rows, tile_columns = method->kernels->columns;
    const bool large_a = m * k * size > 2 * cpu_machine.l1_bytes;
    const bool large_b = k * n * size > 2 * cpu_machine.l1_bytes;
    const bool few_rows = m <= STREAM_TILES * tile_rows;
    const int64_t rest = n & (tile_columns - 1);
    const bool needs_padding =
        method->kernels->whole_vectors && rest > 0 && rest < method->kernels->lanes;

    method->copy_a = method->copy_b = cast;
    method->pack_a =
        !cast && large_a && core_abs(call->a.column) * size > NEAR_BYTES && m > tile_rows;
    method->pack_b = call->b.column != 1 || (large_b && !few_rows) || needs_padding;
    method->stage_out = cast || call->out.column != 1;
    method->stretch = method->depth_step = k;
    method->column_step = n;
    if (!large_b && k * size <= TILE_STEP_BYTES) return;

    /* A block of b has half of the L2 cache, and is at least four tiles wide. */
    const int64_t room = cpu_machine.l2_bytes / 2 / size / tile_columns;
    method->stretch = even_step(k, core_min(TILE_STEP_BYTES / size, core_max(room / 4, 16)), 4);
    if (!method->pack_b && large_b && n * size >= STREAM_ROW_BYTES) {
        /* Floating sums are held from step to step, so they round as they would with more rows. */
        method->depth_step = even_step(method->stretch, STREAM_DEPTH, 4);
        if (!method->kernels->held_bytes) method->stretch = method->depth_step;
    } else {
        method->depth_step = method->stretch;
        method->column_step = tile_columns * core_max(room / method->depth_step, 1);
    }
}

void cpu_gemm_choose(const plan_gemm *plan, cpu_gemm_method *method, cpu_gemm_block *whole) {
    const int64_t m = plan->m, n = plan->n, k = plan->k;
    *whole = (cpu_gemm_block){.rows = m,
                              .call = {.a = cpu_gemm_first(&plan->a, &plan->batch, m, k),
                                       .b = cpu_gemm_first(&plan->b, &plan->batch, k, n),
                                       .c = cpu_gemm_first(&plan->c, &plan->batch, m, n),
                                       .out = cpu_gemm_first(&plan->out, &plan->batch, m, n),
                                       .depth = k,
                                       .columns = n,
                                       .count = 1,
                                       .alpha = plan->alpha,
                                       .beta = plan->beta,
                                       .conjugate_a = plan->a.conjugate,
                                       .conjugate_b = plan->b.conjugate}};

    tn_dtype computed = core_compute_dtype(plan->dtype);
    /* Vectors of bytes have no multiplication. */
    if (computed == TN_INT8 || computed == TN_UINT8) {
        computed = TN_INT16;
        scalar_convert(&whole->call.alpha, computed, &plan->alpha, plan->dtype);
        scalar_convert(&whole->call.beta, computed, &plan->beta, plan->dtype);
    }
    *method = (cpu_gemm_method){.kernels = CPU_ISA_PICK(cpu_gemm_tables)->of[computed],
                                .stored = plan->dtype,
                                .computed = computed,
                                .size = core_item_size(computed)};

    method->dots = suits_dots(whole, method->size, &method->transposed);
    if (!method->dots) method->transposed = tiles_want_transpose(whole, method->kernels);
    if (method->transposed) transpose(whole);
    (method->dots ? choose_for_dots : choose_for_tiles)(method, whole, computed != plan->dtype);
}
