/* One tile of a matrix product. A square group computes a square tile of out, with SHAPE by SHAPE
 * sums in each work-item's registers. Slices of a and b pass through local memory, and the next
 * pair is on its way from global memory while this one is multiplied. */
#include "gpu/kernels/gemm/gemm.h"

#define SIDE (GROUP_SIZE == 256 ? 16 : 8)
#define TILE (SIDE * SHAPE)
#define VALUE_BYTES (PARTS * PART_BYTES)
/* The depth of a slice, which keeps local memory within 18 KB. */
#define SLICE (SHAPE == 8 || VALUE_BYTES == 16 ? 8 : 16)
#define FETCHES (TILE * SLICE / GROUP_SIZE)
/* A work-item's lines come in runs that one 16-byte load of local memory brings. Padding a slice's
 * rows by one run spreads a column of it over the banks. */
#define RUN (SHAPE * VALUE_BYTES < 16 ? SHAPE : 16 / VALUE_BYTES)
#define PITCH (TILE + RUN)

FUNCTION uint32_t line_of(uint32_t item, int index) {
    return (index / RUN * SIDE + item) * RUN + index % RUN;
}

/* A work-item's part in fetching slices of a, whose lines are rows, or of b, whose lines are
 * columns. Neighbouring work-items go the way in which elements lie closer in memory. */
typedef struct {
    GLOBAL const STORED *next;
    int64_t fetch_step, slice_step;
    uint32_t line, depth, line_step, depth_step, lines;
} feeder;

FUNCTION feeder feeder_start(GLOBAL const STORED *corner, int64_t line_stride, int64_t depth_stride,
                             int64_t lines) {
    const int along_depth = (depth_stride < 0 ? -depth_stride : depth_stride) <
                            (line_stride < 0 ? -line_stride : line_stride);
    feeder x;
    x.line = along_depth ? LOCAL_ID / SLICE : LOCAL_ID % TILE;
    x.depth = along_depth ? LOCAL_ID % SLICE : LOCAL_ID / TILE;
    x.line_step = along_depth ? GROUP_SIZE / SLICE : 0;
    x.depth_step = along_depth ? 0 : GROUP_SIZE / TILE;
    x.lines = lines < TILE ? (uint32_t)lines : TILE;
    x.next = corner + x.line * line_stride + x.depth * depth_stride;
    x.fetch_step = x.line_step * line_stride + x.depth_step * depth_stride;
    x.slice_step = SLICE * depth_stride;
    return x;
}

/* What lies beyond the matrix counts as 0. */
FUNCTION void feeder_fetch(feeder *x, gemm_value *fetched, int64_t depth_left, int conjugate) {
    const uint32_t depth = depth_left < SLICE ? (uint32_t)depth_left : SLICE;
    UNROLLED for (int f = 0; f < FETCHES; f++) {
        fetched[f] = GEMM_ZERO;
        if (x->line + f * x->line_step < x->lines && x->depth + f * x->depth_step < depth)
            fetched[f] = gemm_load(x->next + f * x->fetch_step, conjugate);
    }
    x->next += x->slice_step;
}

FUNCTION void feeder_share(const feeder *x, const gemm_value *fetched, LOCAL gemm_value *slice) {
    UNROLLED for (int f = 0; f < FETCHES; f++) {
        slice[(x->depth + f * x->depth_step) * PITCH + x->line + f * x->line_step] = fetched[f];
    }
}

/* The tile whose corner is (top, left), without the rows from `bottom` on. Each slice has room for
 * SLICE * PITCH values. */
FUNCTION void gemm_tile(const gemm_job *job, GLOBAL STORED *out, GLOBAL const STORED *a,
                        GLOBAL const STORED *b, GLOBAL const STORED *c, gemm_offsets at,
                        int64_t top, int64_t bottom, int64_t left, LOCAL gemm_value *a_slice,
                        LOCAL gemm_value *b_slice) {
    const uint32_t item_row = LOCAL_ID / SIDE, item_column = LOCAL_ID % SIDE;
    feeder a_feeder =
        feeder_start(a + at.a + top * job->a.row, job->a.row, job->a.column, bottom - top);
    feeder b_feeder =
        feeder_start(b + at.b + left * job->b.column, job->b.column, job->b.row, job->n - left);

    gemm_value sums[SHAPE * SHAPE], a_fetched[FETCHES], b_fetched[FETCHES];
    UNROLLED for (int s = 0; s < SHAPE * SHAPE; s++) sums[s] = GEMM_ZERO;
    feeder_fetch(&a_feeder, a_fetched, at.depth, job->conjugate_a);
    feeder_fetch(&b_feeder, b_fetched, at.depth, job->conjugate_b);
    for (int64_t depth_left = at.depth; depth_left > 0; depth_left -= SLICE) {
        feeder_share(&a_feeder, a_fetched, a_slice);
        feeder_share(&b_feeder, b_fetched, b_slice);
        BARRIER();
        if (depth_left > SLICE) {
            feeder_fetch(&a_feeder, a_fetched, depth_left - SLICE, job->conjugate_a);
            feeder_fetch(&b_feeder, b_fetched, depth_left - SLICE, job->conjugate_b);
        }
        for (int p = 0; p < SLICE; p++) {
            gemm_value x[SHAPE], y[SHAPE];
            UNROLLED for (int s = 0; s < SHAPE; s++) {
                x[s] = a_slice[p * PITCH + line_of(item_row, s)];
                y[s] = b_slice[p * PITCH + line_of(item_column, s)];
            }
            UNROLLED for (int s = 0; s < SHAPE * SHAPE; s++) {
                sums[s] = gemm_multiply_add(x[s / SHAPE], y[s % SHAPE], sums[s]);
            }
        }
        BARRIER();
    }

    /* Unrolling this loop would take most of the time to compile. The rows move up in turn, so
     * that the indices are constants and the sums stay in registers. */
#pragma unroll 1
    for (int row = 0; row < SHAPE; row++) {
        const int64_t i = top + line_of(item_row, row);
        UNROLLED for (int s = 0; s < SHAPE; s++) {
            const int64_t j = left + line_of(item_column, s);
            if (i < bottom && j < job->n) gemm_finish(job, out, c, at, i, j, sums[s]);
        }
        UNROLLED for (int s = SHAPE; s < SHAPE * SHAPE; s++) sums[s - SHAPE] = sums[s];
    }
}
