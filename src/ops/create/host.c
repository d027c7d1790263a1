/* The way to and from a program's plain memory. */
#include "core/recorder.h"
#include "ops/common/assign.h"
#include "ops/common/shortcut.h"

#include <string.h>

/* Copies the bytes of a dense x, which has some, to or from the program's memory. As bytes they
 * need no alignment. */
static tn_status exchange(const char *function, const void *data, const tn_array *x, bool to_host) {
    const int64_t count = x->size * core_item_size(x->dtype);
    if (ops_small_dtype(x)) {
        memmove(to_host ? (void *)data : x->data, to_host ? x->data : data, (size_t)count);
        return TN_OK;
    }
    const tn_memory memory = {.struct_size = sizeof memory,
                              .device = &core_host,
                              .handle = (void *)data,
                              .bytes = (size_t)count};
    core_recorder *recorder = core_pause();
    tn_array *theirs = tn_wrap(&memory, 1, &count, NULL, TN_UINT8);
    tn_array *ours =
        theirs ? core_view(x, &(core_layout){x->data, TN_UINT8, 1, {count}, {1}}) : NULL;
    const tn_status status =
        ours ? ops_assign(function, to_host ? theirs : ours, to_host ? ours : theirs)
             : core_failed();
    tn_release(ours);
    tn_release(theirs);
    core_resume(recorder);
    return status;
}

tn_array *tn_from_host(const void *data, int ndim, const int64_t *shape, tn_dtype dtype,
                       tn_order order, tn_device *device) {
    tn_array *result = core_array_in_order("from_host", ndim, shape, dtype, order, device);
    if (!result || result->size == 0) return result;
    core_note_filled(result);
    return ops_finish("from_host",
                      ops_check_pointer("from_host", "data", data) ||
                          exchange("from_host", data, result, false),
                      result, NULL);
}

tn_status tn_to_host(void *data, size_t bytes, const tn_array *x, tn_order order) {
    if (ops_check("to_host", "x", x)) return core_failed();
    const int64_t needed = x->size * core_item_size(x->dtype);
    if (bytes < (size_t)needed)
        return core_fail(TN_ERROR_VALUE,
                         "to_host: there is room for %zu bytes, but shape %s of %s needs %" PRId64,
                         bytes, OPS_SHAPE(x), core_dtype_name(x->dtype), needed);
    if (needed == 0) return TN_OK;
    if (ops_check_pointer("to_host", "data", data) || core_check_read("to_host", x))
        return core_failed();
    if (ops_is_in_order(x, order)) return exchange("to_host", data, x, true);
    tn_array *ordered = ops_copy_in_order("to_host", x, order);
    const tn_status status = ordered ? exchange("to_host", data, ordered, true) : core_failed();
    tn_release(ordered);
    return status;
}

tn_status tn_item(double *value, const tn_array *x) {
    if (ops_check("item", "x", x) || ops_check_pointer("item", "value", value) ||
        ops_check_kind("item", "x", x->dtype, OPS_ORDERED))
        return core_failed();
    if (x->size != 1)
        return core_fail(TN_ERROR_SHAPE, "item: x has shape %s, but must have one element",
                         OPS_SHAPE(x));
    scalar_value element;
    if (ops_read("item", &element, TN_FLOAT64, x)) return core_failed();
    *value = element.f64;
    return TN_OK;
}
