/* The ways between pieces and a whole: directly, through one transfer of packed host pieces, or
 * through a stand-in for the whole on the pieces' device. */
#include "ops/pieces.h"

#include "ops/move.h"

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

/* Only the pieces' own elements cross; the GPU interleaves, casts and pads. */
static tn_status cross(const char *function, const plan_pieces *plan, tn_device *device) {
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
            failed = device->backend->pieces(device, &there) ||
                     stream(plan, device, packed->data, elements);
        } else {
            failed = stream(plan, device, packed->data, elements) ||
                     device->backend->pieces(device, &there);
        }
    }
    tn_release(packed);
    plan_table_end(&table);
    return failed ? core_failed() : TN_OK;
}

bool ops_table_reaches(const plan_pieces *plan, const tn_device *device, const tn_array *whole) {
    if (device == whole->device || plan->dtypes == 0) return true;
    if (!core_on_host(device) || plan->dtypes & (plan->dtypes - 1)) return false;
    for (int64_t i = 0; plan->word_count > 0 && i < plan->count; i++) {
        if (plan->table[i].block && plan->table[i].data) return false;
    }
    return core_device_dtype(whole->device, piece_dtype(plan)) == piece_dtype(plan);
}

tn_status ops_run_table(const char *function, plan_pieces *plan, tn_device *device,
                        const tn_array *whole, bool split) {
    if (plan->count == 0) return TN_OK;
    plan->whole = whole->data;
    plan->dtype = whole->dtype;
    plan->split = split;
    if (device != whole->device && plan->dtypes) return cross(function, plan, whole->device);
    return whole->device->backend->pieces(whole->device, plan);
}

static tn_status tabulate(const ops_pieces *job, plan_table *table, const tn_array *whole) {
    core_layout layout;
    core_layout_of(&layout, whole);
    plan_table_clear(table);
    return job->tabulate(job->context, table, &layout);
}

tn_status ops_run_through(const char *function, plan_pieces *plan, tn_array *stand_in,
                          tn_array *whole, bool split) {
    const bool failed = (split && ops_assign(function, stand_in, whole)) ||
                        ops_run_table(function, plan, stand_in->device, stand_in, split) ||
                        (!split && ops_assign(function, whole, stand_in));
    return failed ? core_failed() : TN_OK;
}

static tn_status through_stand_in(const ops_pieces *job, plan_table *table) {
    tn_array *stand_in = ops_new_like(
        job->function, job->whole, core_device_dtype(job->device, job->whole->dtype), job->device);
    const bool failed =
        !stand_in || tabulate(job, table, stand_in) ||
        ops_run_through(job->function, &table->plan, stand_in, job->whole, job->split);
    tn_release(stand_in);
    return failed ? core_failed() : TN_OK;
}

tn_status ops_run_pieces(const ops_pieces *job) {
    if (job->whole->size == 0) return TN_OK;
    plan_table table;
    tn_status status = plan_table_begin(&table, job->capacity);
    const bool hopeful =
        !job->overlap && (job->device == job->whole->device || core_on_host(job->device));
    if (!status && hopeful) status = tabulate(job, &table, job->whole);
    if (!status && hopeful && ops_table_reaches(&table.plan, job->device, job->whole)) {
        status = ops_run_table(job->function, &table.plan, job->device, job->whole, job->split);
    } else if (!status) {
        status = through_stand_in(job, &table);
    }
    plan_table_end(&table);
    return status;
}
