/* What the launches of kernels that compare elements share; kernels/sort/order.h and records.h are
 * the other side. */
#ifndef TENON_GPU_PLANS_ORDER_H
#define TENON_GPU_PLANS_ORDER_H

#include "gpu/plans/shape.h"

typedef union {
    uint64_t bits;
    struct {
        uint64_t key_bytes : 5, index64 : 1;
        uint64_t dtype : 4; /* 0 unless the kernel is for one dtype */
    };
} gpu_order_key;

static inline gpu_order_key gpu_order_key_for(tn_dtype dtype, bool index64) {
    gpu_order_key key = {0};
    key.key_bytes = core_max(core_item_size(dtype), 4);
    key.index64 = index64;
    return key;
}

/* A key and a position, with C's padding. */
static inline int64_t gpu_record_bytes(gpu_order_key key) {
    return key.key_bytes == 4 && !key.index64 ? 8 : core_max(key.key_bytes, 8) + 8;
}

/* Prints what those two files need, and TILE. */
void gpu_print_order(gpu_text *text, gpu_order_key key, int64_t tile);

gpu_order gpu_order_of(tn_dtype dtype, bool descending);

/* The dtype that holds the numbers below `count` and takes the fewest passes to sort. */
static inline tn_dtype gpu_label_dtype(int64_t count) {
    const int bits = gpu_shift_above(count);
    return bits <= 8 ? TN_UINT8 : bits <= 16 ? TN_UINT16 : bits <= 32 ? TN_UINT32 : TN_UINT64;
}

#endif
