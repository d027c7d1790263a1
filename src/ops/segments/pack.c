/* From a list of arrays to values and segments. */
#include "core/header.h"
#include "core/recorder.h"
#include "ops/common/assign.h"
#include "ops/join/concat.h"
#include "ops/segments/segments.h"
#include "plan/run.h"
#include "plan/table.h"

static const char function[] = "pack";

static tn_array *joined(const ops_list *list, tn_device *device) {
    tn_array *values =
        core_array_new(function, list->shape.ndim, list->shape.extents, list->dtype, NULL, device);
    const bool failed = !values || !ops_concat(function, values, list->count, list->arrays, 0);
    return ops_finish(function, failed, values, NULL);
}

/* Whether the pieces' bytes in turn are those of the values. */
static bool are_plain(const ops_list *list) {
    unsigned flags = CORE_ROW_MAJOR;
    for (size_t i = 0; i < list->count; i++) flags &= list->arrays[i]->flags;
    return flags && list->dtypes == 1U << list->dtype;
}

/* Sends the bytes of plain host pieces to the start of the block, and the offsets to its end. */
static tn_status send(tn_array *block, size_t count, tn_array *const *arrays,
                      const tn_array *offsets) {
    static const char zeros[CORE_MAX_ITEM_SIZE];
    plan_table table;
    tn_status status = plan_table_begin(&table, count + 2);
    if (!status) {
        plan_piece *next = table.entries;
        int64_t gap = block->size - (int64_t)core_bytes(offsets);
        for (size_t i = 0; i < count; i++) {
            const int64_t bytes = (int64_t)core_bytes(arrays[i]);
            if (bytes > 0) *next++ = (plan_piece){.data = arrays[i]->data, .length = bytes};
            gap -= bytes;
        }
        if (gap > 0) *next++ = (plan_piece){.data = (char *)zeros, .length = gap};
        *next++ = (plan_piece){.data = offsets->data, .length = (int64_t)core_bytes(offsets)};
        status = plan_run_transfer(block->device,
                                   &(plan_transfer){false, block->data, (size_t)block->size,
                                                    next - table.entries, table.entries, 1});
    }
    plan_table_end(&table);
    return status;
}

/* A transfer fills one stretch of memory, so the values and the offsets are views of one block.
 * The scope holds the offsets. */
static tn_array *upload(const ops_list *list, const tn_array *offsets, tn_array **there,
                        tn_device *device, tn_scope *scope) {
    int64_t size;
    if (core_check_device_dtype(function, device, list->dtype) ||
        core_check_shape(function, list->shape.ndim, list->shape.extents, list->dtype, &size))
        return NULL;
    const bool plain = are_plain(list);
    tn_array *whole = plain ? NULL : tn_defer(scope, joined(list, &core_host));
    if (!plain && !whole) return NULL;
    const int64_t start = core_round_up(size * core_item_size(list->dtype), CORE_MAX_ITEM_SIZE);
    tn_array *block =
        tn_defer(scope, core_array_new(function, TN_DIMS(start + (int64_t)core_bytes(offsets)),
                                       TN_UINT8, NULL, device));
    if (!block || send(block, plain ? list->count : 1, plain ? list->arrays : &whole, offsets))
        return NULL;
    core_layout layout;
    core_layout_of(&layout, offsets);
    layout.data = block->data + start;
    *there = tn_defer(scope, core_view(block, &layout));
    core_layout_dense(&layout, list->shape.ndim, list->shape.extents, list->dtype, NULL);
    layout.data = block->data;
    return *there ? core_view(block, &layout) : NULL;
}

/* The list has been checked. */
static tn_array *offsets_of(const ops_list *list) {
    tn_array *result = ops_offsets_new(function, (int64_t)list->count);
    int64_t *offsets = result ? (int64_t *)result->data : NULL;
    for (size_t i = 0; offsets && i < list->count; i++)
        offsets[i + 1] = offsets[i] + core_shape(list->arrays[i])[0];
    return result;
}

/* A plain concat, which checks a list of like pieces while it lays them out. */
static tn_array *concatenated(const ops_list *list) {
    tn_array *whole = ops_concat(function, NULL, list->count, list->arrays, 0);
    tn_array *values = whole ? ops_contiguous(function, whole, whole->dtype, whole->device) : NULL;
    tn_release(whole);
    return values;
}

/* Sets *values to an array that the scope holds. */
static tn_segments *pack(tn_array **values, ops_list *list, tn_device *device, tn_scope *scope) {
    const tn_array *first = list->count > 0 && list->arrays ? list->arrays[0] : NULL;
    const bool stays = first && first->device == device && first->flags & CORE_ROW_MAJOR;
    if (stays) *values = tn_defer(scope, concatenated(list));
    if (stays ? !*values : ops_list_survey(list) != TN_OK) return NULL;
    const tn_array *offsets = tn_defer(scope, offsets_of(list));
    if (!offsets) return NULL;
    tn_array *there = NULL;
    if (!stays) {
        /* The shapes settle a recording's offsets, so its replays move only the values. */
        const bool together =
            core_on_host(list->device) && !core_on_host(device) && !core_recording();
        *values = tn_defer(scope, together ? upload(list, offsets, &there, device, scope)
                                           : joined(list, device));
    }
    return *values ? ops_segments_new(function, offsets, there, device) : NULL;
}

tn_status tn_pack(tn_array **values, tn_segments **segments, size_t count, tn_array *const *arrays,
                  tn_device *device) {
    if (ops_check_device(function, device) || ops_check_pointer(function, "values", values) ||
        ops_check_pointer(function, "segments", segments))
        return core_failed();
    ops_list list;
    ops_list_begin(&list, function, OPS_CONCAT, count, arrays, 0);
    tn_scope scope;
    core_scope_begin(&scope);
    tn_array *whole = NULL;
    tn_segments *made = pack(&whole, &list, device, &scope);
    if (made) *values = tn_retain(whole), *segments = made;
    core_scope_end(&scope);
    return made ? TN_OK : core_failed();
}
