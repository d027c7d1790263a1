/* Free blocks are binned by size and merge with their neighbours, so taking and giving cost the
 * same at any number of arrays. Slabs double the heap up to 256 MiB, so that one OpenCL launch
 * reaches all pieces. Small and large blocks have separate slabs. */
#include "gpu/runtime/slabs.h"

#include <stdlib.h>

enum {
    /* The size of a GPU's pages, to which drivers round anyway. */
    SLAB_UNIT = 2 << 20,
    /* The largest slab that is made for several blocks. Slabs double the heap up to this size, so
     * gigabytes of small arrays lie in the few dozen buffers that one OpenCL launch can take. */
    SHARED_SLAB = 256 << 20,
    /* Blocks looked at in the bin that may or may not fit. The last one freed comes first. */
    PROBES = 16
};

static int bin_of(size_t bytes) {
    if (bytes < 1 << GPU_BIN_BITS) return 0;
    const int power = 63 - __builtin_clzll(bytes);
    const int step = (int)(bytes >> (power - GPU_BIN_BITS)) & ((1 << GPU_BIN_BITS) - 1);
    return power << GPU_BIN_BITS | step;
}

static bool is_slab(const gpu_block *block) { return !block->before && !block->after; }

static void bin(gpu_slabs *slabs, gpu_block *block) {
    gpu_heap *heap = &slabs->heaps[block->large];
    const int index = bin_of(block->bytes);
    LIST_INSERT_HEAD(&heap->bins[index], block, in_bin);
    heap->occupied[index / 64] |= UINT64_C(1) << index % 64;
    block->free = true;
    if (!is_slab(block)) return;
    TAILQ_INSERT_TAIL(&slabs->idle, block, in_queue);
    slabs->idle_bytes += block->bytes;
}

static void unbin(gpu_slabs *slabs, gpu_block *block) {
    gpu_heap *heap = &slabs->heaps[block->large];
    const int index = bin_of(block->bytes);
    LIST_REMOVE(block, in_bin);
    if (LIST_EMPTY(&heap->bins[index])) heap->occupied[index / 64] &= ~(UINT64_C(1) << index % 64);
    block->free = false;
    if (!is_slab(block)) return;
    TAILQ_REMOVE(&slabs->idle, block, in_queue);
    slabs->idle_bytes -= block->bytes;
}

void gpu_slabs_start(gpu_slabs *slabs) { TAILQ_INIT(&slabs->idle); }

void gpu_slabs_shed(gpu_slabs *slabs) {
    for (gpu_block *record = LIST_FIRST(&slabs->spares), *next; record; record = next) {
        next = LIST_NEXT(record, in_bin);
        free(record);
    }
    LIST_INIT(&slabs->spares);
}

gpu_block *gpu_record_new(gpu_slabs *slabs) {
    gpu_block *record = LIST_FIRST(&slabs->spares);
    if (!record) return calloc(1, sizeof *record);
    LIST_REMOVE(record, in_bin);
    *record = (gpu_block){0};
    return record;
}

void gpu_record_free(gpu_slabs *slabs, gpu_block *record) {
    LIST_INSERT_HEAD(&slabs->spares, record, in_bin);
}

static gpu_block *find(const gpu_heap *heap, size_t bytes) {
    const int own = bin_of(bytes);
    gpu_block *best = NULL, *block = LIST_FIRST(&heap->bins[own]);
    for (int i = 0; block && i < PROBES; i++, block = LIST_NEXT(block, in_bin)) {
        if (block->bytes == bytes) return block;
        if (block->bytes > bytes && (!best || block->bytes < best->bytes)) best = block;
    }
    if (best) return best;
    uint64_t above = ~UINT64_C(1) << own % 64;
    for (int word = own / 64; word < GPU_BINS / 64; word++, above = UINT64_MAX) {
        const uint64_t bits = heap->occupied[word] & above;
        if (bits) return LIST_FIRST(&heap->bins[word * 64 + __builtin_ctzll(bits)]);
    }
    return NULL;
}

/* Without a record for the rest, the block just stays larger than was asked. */
static gpu_block *shorten(gpu_slabs *slabs, gpu_block *block, size_t bytes) {
    gpu_block *rest = block->bytes > bytes ? gpu_record_new(slabs) : NULL;
    if (!rest) return block;
    rest->address = block->address + bytes;
    rest->bytes = block->bytes - bytes;
    rest->large = block->large;
    rest->before = block;
    rest->after = block->after;
    if (rest->after) rest->after->before = rest;
    block->after = rest;
    block->bytes = bytes;
    bin(slabs, rest);
    return block;
}

gpu_block *gpu_slabs_take(gpu_slabs *slabs, size_t bytes) {
    gpu_block *block = find(&slabs->heaps[gpu_slabs_is_large(bytes)], bytes);
    /* A huge idle slab can be given back, which a much smaller tenant would prevent. */
    if (!block || (is_slab(block) && block->bytes / 2 > bytes + SHARED_SLAB)) return NULL;
    unbin(slabs, block);
    return shorten(slabs, block, bytes);
}

static void absorb_next(gpu_slabs *slabs, gpu_block *block) {
    gpu_block *next = block->after;
    block->bytes += next->bytes;
    block->after = next->after;
    if (block->after) block->after->before = block;
    gpu_record_free(slabs, next);
}

gpu_block *gpu_slabs_give(gpu_slabs *slabs, gpu_block *block) {
    if (block->after && block->after->free) {
        unbin(slabs, block->after);
        absorb_next(slabs, block);
    }
    if (block->before && block->before->free) {
        block = block->before;
        unbin(slabs, block);
        absorb_next(slabs, block);
    }
    bin(slabs, block);
    return is_slab(block) ? block : NULL;
}

size_t gpu_slabs_advice(const gpu_slabs *slabs, size_t bytes, size_t most) {
    const int64_t heap_bytes = (int64_t)slabs->heaps[gpu_slabs_is_large(bytes)].bytes;
    const int64_t grown = core_min(core_min(heap_bytes, SHARED_SLAB), (int64_t)most);
    /* Room for less than a second block would likely go to waste. */
    if (grown / 2 >= (int64_t)bytes + SLAB_UNIT) return (size_t)(grown / SLAB_UNIT * SLAB_UNIT);
    return (size_t)core_round_up((int64_t)bytes, SLAB_UNIT);
}

gpu_block *gpu_slabs_add(gpu_slabs *slabs, gpu_block *slab, size_t bytes) {
    slab->large = gpu_slabs_is_large(bytes);
    slabs->heaps[slab->large].bytes += slab->bytes;
    return shorten(slabs, slab, bytes);
}

void gpu_slabs_remove(gpu_slabs *slabs, gpu_block *slab) {
    unbin(slabs, slab);
    slabs->heaps[slab->large].bytes -= slab->bytes;
}
