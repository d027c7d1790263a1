/* A map whose task is a square of TILE by TILE elements. The TILED inputs, which run along the
 * cross axis, are read that way into local memory, so that every access to global memory is
 * coalesced. Each of their elements takes WORDS words there. A lane loads BATCH times before it
 * stores. */
#include "gpu/kernels/map/map_body.h"

/* The extra column puts the elements of a column in different banks. */
#define PLANE (TILE * (TILE + 1))

typedef struct {
    offset_type offsets[OPERANDS];
    uint32_t inner, cross; /* its extents */
} square;

FUNCTION offset_type offset_in(const gpu_map_job *job, const square *tile, int operand,
                               uint32_t inner, uint32_t cross) {
    return advance(
        advance(tile->offsets[operand], inner, step_of(ACCESS(operand), job->inner.steps[operand])),
        cross, (offset_type)job->cross.steps[operand]);
}

FUNCTION void stage_input(const gpu_map_job *job, const square *tile, int operand,
                          GLOBAL const char *base, LOCAL uint32_t *staged) {
    for (uint32_t first = LOCAL_ID; first < TILE * tile->inner; first += BATCH * GROUP_SIZE) {
        gpu_bits elements[BATCH];
#pragma unroll
        for (int n = 0; n < BATCH; n++) {
            const uint32_t at = first + n * GROUP_SIZE, inner = at / TILE, cross = at % TILE;
            elements[n] = make_bits(0, 0);
            if (inner < tile->inner && cross < tile->cross)
                elements[n] =
                    fetch(job, operand, base, offset_in(job, tile, operand, inner, cross));
        }
#pragma unroll
        for (int n = 0; n < BATCH; n++) {
            const uint32_t at = first + n * GROUP_SIZE;
            if (at < TILE * TILE) put_local(staged + at + at / TILE, WORDS, PLANE, elements[n]);
        }
    }
}

FUNCTION void map_square(const gpu_map_job *job, const square *tile, GLOBAL char *const *bases,
                         LOCAL const uint32_t *staged) {
    for (uint32_t first = LOCAL_ID; first < TILE * tile->cross; first += BATCH * GROUP_SIZE) {
        gpu_bits inputs[BATCH][INPUTS];
#pragma unroll
        for (int n = 0; n < BATCH; n++) {
            const uint32_t at = first + n * GROUP_SIZE, inner = at % TILE, cross = at / TILE;
            LOCAL const uint32_t *next = staged + inner * (TILE + 1) + cross;
#pragma unroll
            for (int i = 1; i < OPERANDS; i++) {
                inputs[n][i - 1] = make_bits(0, 0);
                if (inner < tile->inner && cross < tile->cross) {
                    inputs[n][i - 1] =
                        ACCESS(i) == GPU_TILED
                            ? get_local(next, WORDS, PLANE)
                            : fetch(job, i, bases[i], offset_in(job, tile, i, inner, cross));
                }
                if (ACCESS(i) == GPU_TILED) next += WORDS * PLANE;
            }
        }
#pragma unroll
        for (int n = 0; n < BATCH; n++) {
            const uint32_t at = first + n * GROUP_SIZE, inner = at % TILE, cross = at / TILE;
            if (inner < tile->inner && cross < tile->cross) {
                store_bits(bases[0] + bytes_of(offset_in(job, tile, 0, inner, cross), FORMAT(0)),
                           FORMAT(0), evaluate(job, inputs[n], 1));
            }
        }
    }
}

KERNEL map_tiles(MAP_PARAMETERS) {
    LOCAL_ARRAY uint32_t staged[TILED * WORDS * PLANE];
    const gpu_map_job *job = &given;
    GLOBAL char *const bases[GPU_OPERANDS] = MAP_BASES;
    const index_type end = end_of_tasks(&job->tasks);
    for (index_type task = first_task(&job->tasks); task < end; task++) {
        square tile = {{0}, 0, 0};
        index_type where[2];
        locate(tile.offsets, OPERANDS, where, task, &job->space, POINTER(const gpu_axis, far),
               RANK);
        tile.inner = (uint32_t)LESSER((index_type)job->inner.length - where[0] * TILE, TILE);
        tile.cross = (uint32_t)LESSER((index_type)job->cross.length - where[1] * TILE, TILE);
        int used = 0;
#pragma unroll
        for (int i = 1; i < OPERANDS; i++) {
            if (ACCESS(i) == GPU_TILED)
                stage_input(job, &tile, i, bases[i], staged + used++ * WORDS * PLANE);
        }
        BARRIER();
        map_square(job, &tile, bases, staged);
        BARRIER();
    }
}
