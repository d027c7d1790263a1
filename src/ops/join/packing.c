/* Host pieces and a whole on a GPU: the pieces cross packed, in one transfer. */
#include "ops/join/packing.h"

#include "core/error.h"
#include "plan/run.h"
#include "plan/table.h"

#include <string.h>

/* A walk over plain host pieces as one stream of bytes. */
typedef struct {
    const plan_piece *piece;
    size_t done;       /* bytes of that piece */
    size_t per_length; /* bytes for each unit of a piece's length */
    bool unpack;
} packer;

static void pack(void *context, char *chunk, size_t offset, size_t bytes) {
    (void)offset;
    packer *walk = context;
    while (bytes > 0) {
        const size_t left =
            walk->piece->data ? (size_t)walk->piece->length * walk->per_length - walk->done : 0;
        const size_t step = left < bytes ? left : bytes;
        if (step > 0) {
            char *data = walk->piece->data + walk->done;
            memcpy(walk->unpack ? data : chunk, walk->unpack ? chunk : data, step);
        }
        chunk += step;
        bytes -= step;
        walk->done = step == left ? 0 : walk->done + step;
        walk->piece += step == left;
    }
}

static tn_dtype piece_dtype(const plan_pieces *plan) { return __builtin_ctz(plan->dtypes); }

static tn_status stream(const plan_pieces *plan, tn_device *device, char *address,
                        int64_t elements) {
    const int64_t item = core_item_size(piece_dtype(plan));
    packer walk = {plan->table, 0, (size_t)(plan->rows * item), plan->split};
    const size_t bytes = (size_t)(elements * item);
    return plan->split ? device->backend->download(device, address, bytes, pack, &walk)
                       : device->backend->upload(device, address, bytes, pack, &walk);
}

/* Whether the packed pieces are the very bytes of the whole. */
static bool packs_to_whole(const plan_pieces *plan) {
    if (plan->rows > 1 || plan->has_fill || piece_dtype(plan) != plan->dtype) return false;
    int64_t next = 0;
    for (int64_t i = 0; i < plan->count && next >= 0; i++)
        next = plan->table[i].offset == next ? next + plan->table[i].length : -1;
    return next >= 0;
}

tn_status ops_run_packed(const char *function, const plan_pieces *plan, tn_device *device) {
    if (packs_to_whole(plan)) return stream(plan, device, plan->whole, plan->size);
    int64_t elements = 0;
    for (int64_t i = 0; i < plan->count; i++)
        elements += plan->table[i].data ? plan->table[i].length * plan->rows : 0;
    plan_table table;
    tn_array *packed =
        plan_table_begin(&table, (size_t)plan->count)
            ? NULL
            : core_array_new(function, 1, &elements, piece_dtype(plan), NULL, device);
    bool failed = !packed;
    if (packed) {
        char *next = packed->data;
        for (int64_t i = 0; i < plan->count; i++) {
            table.entries[i] = plan->table[i];
            if (!plan->table[i].data) continue;
            table.entries[i].data = next;
            next += plan->table[i].length * plan->rows * core_item_size(packed->dtype);
        }
        plan_pieces there = *plan;
        there.table = table.entries;
        if (plan->split) {
            failed =
                plan_run_pieces(device, &there) || stream(plan, device, packed->data, elements);
        } else {
            failed =
                stream(plan, device, packed->data, elements) || plan_run_pieces(device, &there);
        }
    }
    tn_release(packed);
    plan_table_end(&table);
    return failed ? core_failed() : TN_OK;
}

bool ops_can_pack(const plan_pieces *plan, const tn_device *device) {
    if (plan->dtypes & (plan->dtypes - 1)) return false;
    for (int64_t i = 0; plan->word_count > 0 && i < plan->count; i++) {
        if (plan->table[i].block && plan->table[i].data) return false;
    }
    return core_device_dtype(device, piece_dtype(plan)) == piece_dtype(plan);
}
