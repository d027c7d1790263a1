/* Host pieces and a whole on a GPU: the pieces cross packed, in one transfer. Unless those are the
 * very bytes of the whole, the same table then runs on the GPU, rebased on the packed copy. */
#include "ops/join/packing.h"

#include "core/error.h"
#include "plan/run.h"
#include "plan/table.h"

static tn_dtype piece_dtype(const plan_pieces *plan) { return __builtin_ctz(plan->dtypes); }

/* To or from the start of `there`. */
static tn_status stream(const plan_pieces *plan, const tn_array *there, int64_t elements) {
    const int64_t item = core_item_size(piece_dtype(plan));
    core_note_operand(there);
    return plan_run_transfer(
        there->device, &(plan_transfer){plan->split, there->data, (size_t)(elements * item),
                                        plan->count, plan->table, (size_t)(plan->rows * item)});
}

static tn_status run_there(const plan_pieces *plan, const tn_array *packed, const tn_array *whole) {
    core_note_operand(packed), core_note_operand(whole);
    return plan_run_pieces(whole->device, plan);
}

/* Whether the packed pieces are the very bytes of the whole. */
static bool packs_to_whole(const plan_pieces *plan) {
    if (plan->rows > 1 || plan->has_fill || piece_dtype(plan) != plan->dtype) return false;
    int64_t next = 0;
    for (int64_t i = 0; i < plan->count && next >= 0; i++)
        next = plan->table[i].offset == next ? next + plan->table[i].length : -1;
    return next >= 0;
}

tn_status ops_run_packed(const char *function, const plan_pieces *plan, const tn_array *whole) {
    tn_device *device = whole->device;
    if (packs_to_whole(plan)) return stream(plan, whole, plan->size);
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
            failed = run_there(&there, packed, whole) || stream(plan, packed, elements);
        } else {
            failed = stream(plan, packed, elements) || run_there(&there, packed, whole);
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
