/* Ragged rows in plain host memory to one padded batch and back. */
#include "core/pool.h"
#include "core/recorder.h"
#include "ops/common/result.h"
#include "ops/join/ragged.h"
#include "plan/overlap.h"

/* Runs a copy of the list in which no row is longer than its slot. */
static tn_status run_cut(const char *function, const ops_ragged *list, const tn_array *whole,
                         tn_truncation end, int64_t step_bytes, bool overlap) {
    const size_t bytes = list->count * (sizeof(int64_t) + sizeof(void *));
    int64_t *lengths = core_allocate(bytes);
    if (!lengths) return core_failed();
    void **rows = (void **)(lengths + list->count);
    for (size_t i = 0; i < list->count; i++) {
        lengths[i] = core_min(list->lengths[i], core_shape(whole)[1]);
        const int64_t skipped =
            end == TN_TRUNCATE_LEFT ? (list->lengths[i] - lengths[i]) * step_bytes : 0;
        rows[i] = skipped ? (char *)list->rows[i] + skipped : list->rows[i];
    }
    ops_ragged cut = *list;
    cut.rows = rows;
    cut.lengths = lengths;
    const tn_status status = ops_ragged_run(function, &cut, whole, &core_host, overlap);
    core_free(lengths, bytes);
    return status;
}

static tn_status run_rows(const char *function, const char *argument, const ops_ragged *list,
                          const tn_array *whole, tn_truncation truncate) {
    if (ops_check_matrices(function, argument, whole) ||
        ops_ragged_check_count(function, argument, whole, list->count))
        return core_failed();
    if (list->count > 0 && (ops_check_pointer(function, "rows", list->rows) ||
                            ops_check_pointer(function, "lengths", list->lengths)))
        return core_failed();
    int64_t step_bytes = core_item_size(whole->dtype);
    for (int axis = 2; axis < whole->ndim; axis++) step_bytes *= core_shape(whole)[axis];
    const int64_t longest = truncate ? INT64_MAX / core_max(step_bytes, 1) : core_shape(whole)[1];
    const unsigned alignment = core_dtypes[whole->dtype].alignment;
    const plan_span span = whole->flags & CORE_HOST ? plan_span_of(whole) : (plan_span){0, 0};
    bool overlap = false, cuts = false;
    for (size_t i = 0; i < list->count; i++) {
        const int64_t length = list->lengths[i];
        if (length < 0 || length > longest) {
            return core_fail(TN_ERROR_SHAPE,
                             "%s: lengths[%zu] is %" PRId64 ", but must be from 0 to %" PRId64
                             ", since %s has shape %s",
                             function, i, length, longest, argument, OPS_SHAPE(whole));
        }
        const uintptr_t low = (uintptr_t)list->rows[i], bytes = (uintptr_t)(length * step_bytes);
        if (bytes > 0 && (!low || low & (alignment - 1))) {
            return core_fail(TN_ERROR_VALUE, "%s: rows[%zu] is %s", function, i,
                             low ? "not aligned for its dtype" : "NULL");
        }
        overlap |= plan_spans_meet(span, (plan_span){low, low + bytes});
        cuts |= length > core_shape(whole)[1];
    }
    return cuts ? run_cut(function, list, whole, truncate, step_bytes, overlap)
                : ops_ragged_run(function, list, whole, &core_host, overlap);
}

tn_status tn_stack_padded_side_from_host(tn_array *out, size_t count, const void *const *rows,
                                         const int64_t *lengths, const tn_array *fill, tn_side side,
                                         tn_truncation truncate) {
    const char *function = "stack_padded_from_host";
    if (ops_check_writable(function, "out", out) ||
        ops_check_padding(function, &(ops_padding){side, 1, TN_DEFAULT_LENGTH, truncate}))
        return core_failed();
    ops_ragged list = {.count = count,
                       .rows = (void *const *)rows,
                       .lengths = lengths,
                       .dtype = out->dtype,
                       .left = side == TN_SIDE_LEFT};
    if (ops_ragged_read_fill(function, &list, fill, out->dtype)) return core_failed();
    if (!core_recording()) return run_rows(function, "out", &list, out, truncate);
    /* Plain memory is seen only while recording, so the batch is a constant. */
    tn_array *batch = ops_new_like(function, out, out->dtype, out->device);
    if (!batch) return core_failed();
    core_note_filled(batch);
    core_recorder *recorder = core_pause();
    const tn_status status = run_rows(function, "out", &list, batch, truncate);
    core_resume(recorder);
    return ops_status(ops_finish(function, status, batch, out));
}

tn_status tn_stack_padded_from_host(tn_array *out, size_t count, const void *const *rows,
                                    const int64_t *lengths, const tn_array *fill) {
    return tn_stack_padded_side_from_host(out, count, rows, lengths, fill, TN_SIDE_RIGHT,
                                          TN_TRUNCATE_NEVER);
}

tn_status tn_unstack_padded_side_to_host(size_t count, void *const *rows, const int64_t *lengths,
                                         const tn_array *x, tn_side side) {
    const char *function = "unstack_padded_to_host";
    if (ops_check(function, "x", x) || ops_check_side(function, side) ||
        core_check_read(function, x))
        return core_failed();
    const ops_ragged list = {.count = count,
                             .rows = rows,
                             .lengths = lengths,
                             .dtype = x->dtype,
                             .split = true,
                             .left = side == TN_SIDE_LEFT};
    core_recorder *recorder = core_pause();
    const tn_status status = run_rows(function, "x", &list, x, TN_TRUNCATE_NEVER);
    core_resume(recorder);
    return status;
}

tn_status tn_unstack_padded_to_host(size_t count, void *const *rows, const int64_t *lengths,
                                    const tn_array *x) {
    return tn_unstack_padded_side_to_host(count, rows, lengths, x, TN_SIDE_RIGHT);
}
