/* Carving slabs into blocks. This is bookkeeping on the host: it knows no driver and no lock. */
#ifndef TENON_GPU_RUNTIME_SLABS_H
#define TENON_GPU_RUNTIME_SLABS_H

#include "core/base.h"
#include "os/containers.h"

/* A stretch of a slab, or wrapped memory. It is a core_memory's record. */
typedef struct gpu_block {
    char *address;
    size_t bytes;
    struct gpu_block *before, *after; /* its neighbours in the slab */
    LIST_ENTRY(gpu_block) in_bin;     /* while it is free, or a spare record */
    TAILQ_ENTRY(gpu_block) in_queue;  /* while it is an idle slab, or retired */
    bool free, large;

    bool wrapped, exported;
    void *handle; /* the program's own, of wrapped memory */
    void (*release)(void *context);
    void *context;
    /* Once retired it is out of use when the block ahead of it is, and `event`, if any, is done. */
    void *event;
    uint64_t commands; /* that had been queued by then, if it is wrapped */
} gpu_block;

typedef TAILQ_HEAD(gpu_block_queue, gpu_block) gpu_block_queue;
typedef LIST_HEAD(gpu_block_list, gpu_block) gpu_block_list;

/* Eight bins for each power of two. */
enum { GPU_BIN_BITS = 3, GPU_BINS = 64 << GPU_BIN_BITS };

/* Small and large blocks have slabs of their own, so that a scalar cannot pin gigabytes. */
typedef struct {
    gpu_block_list bins[GPU_BINS];
    uint64_t occupied[GPU_BINS / 64];
    size_t bytes; /* in its slabs */
} gpu_heap;

typedef struct {
    gpu_heap heaps[2];
    gpu_block_queue idle; /* wholly free slabs, least recently used first */
    size_t idle_bytes;
    gpu_block_list spares;
} gpu_slabs;

void gpu_slabs_start(gpu_slabs *slabs);
/* Frees the records that are kept for reuse. */
void gpu_slabs_shed(gpu_slabs *slabs);

/* A zeroed record, or NULL for want of host memory. */
gpu_block *gpu_record_new(gpu_slabs *slabs);
void gpu_record_free(gpu_slabs *slabs, gpu_block *record);

/* Whether a block of this size comes from the heap of large ones. */
static inline bool gpu_slabs_is_large(size_t bytes) { return bytes >= 1 << 20; }

/* A block of at least `bytes`, a multiple of GPU_ALIGNMENT, or NULL if no slab has room. */
gpu_block *gpu_slabs_take(gpu_slabs *slabs, size_t bytes);
/* Returns the block's slab if that is now idle. */
gpu_block *gpu_slabs_give(gpu_slabs *slabs, gpu_block *block);

/* How large a new slab for such a block should be. It grows beyond need only up to `most`. */
size_t gpu_slabs_advice(const gpu_slabs *slabs, size_t bytes, size_t most);
/* Makes a new slab of a record with an address and a size, and takes its first `bytes`. */
gpu_block *gpu_slabs_add(gpu_slabs *slabs, gpu_block *slab, size_t bytes);
/* Forgets an idle slab. Its record is the caller's to free. */
void gpu_slabs_remove(gpu_slabs *slabs, gpu_block *slab);

#endif
