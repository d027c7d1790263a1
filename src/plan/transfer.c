/* Runs a transfer. Several pieces go as one stream of bytes through the back end's staging memory;
 * a single one is handed over whole, since the back end may need no staging for it. */
#include "plan/run.h"

#include <string.h>

typedef struct {
    const plan_transfer *plan;
    const plan_piece *piece;
    size_t done; /* bytes of that piece */
} walk;

static void move(void *context, char *chunk, size_t offset, size_t bytes) {
    (void)offset;
    walk *at = context;
    const bool download = at->plan->download;
    while (bytes > 0) {
        const size_t left =
            at->piece->data ? (size_t)at->piece->length * at->plan->per_length - at->done : 0;
        const size_t step = left < bytes ? left : bytes;
        if (step > 0) {
            char *data = at->piece->data + at->done;
            memcpy(download ? data : chunk, download ? chunk : data, step);
        }
        chunk += step;
        bytes -= step;
        at->done = step == left ? 0 : at->done + step;
        at->piece += step == left;
    }
}

tn_status plan_execute_transfer(tn_device *device, const plan_transfer *plan) {
    char *only = plan->count == 1 ? plan->table->data : NULL;
    if (only) {
        return plan->download ? device->backend->copy_out(device, only, plan->address, plan->bytes)
                              : device->backend->copy_in(device, plan->address, only, plan->bytes);
    }
    walk at = {plan, plan->table, 0};
    return plan->download ? device->backend->download(device, plan->address, plan->bytes, move, &at)
                          : device->backend->upload(device, plan->address, plan->bytes, move, &at);
}
