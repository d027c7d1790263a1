/* split and take, which follow the offsets on the host. */
#include "core/scope.h"
#include "ops/join/route.h"
#include "ops/segments/segments.h"
#include "ops/view/layout.h"

typedef struct {
    const tn_array *x;
    const int64_t *offsets;
} splitter;

static tn_array *make_view(void *context, size_t index) {
    const splitter *all = context;
    const int64_t *bounds = all->offsets + index;
    return ops_narrowed(all->x, 0, bounds[0], bounds[1] - bounds[0]);
}

tn_status tn_segments_split(tn_array **results, const tn_segments *segments, const tn_array *x) {
    const char *function = "segments.split";
    tn_array *offsets =
        ops_check_rows(function, segments, x) ? NULL : ops_host_offsets(function, segments);
    if (!offsets) return core_failed();
    const tn_status status = ops_make_all(function, results, (size_t)segments->count, make_view,
                                          &(splitter){x, (const int64_t *)offsets->data});
    tn_release(offsets);
    return status;
}

static const char taker[] = "segments.take";

/* Chosen segments: where each starts in x, and their offsets in the result. */
typedef struct {
    int64_t count;
    int64_t *starts, *offsets;
} choice;

static tn_status choose(const choice *chosen, const tn_array *offsets, const int64_t *indices,
                        bool are_uint64) {
    const int64_t count = offsets->size - 1;
    for (int64_t i = 0; i < chosen->count; i++) {
        const int64_t index = indices[i];
        const bool negative = index < 0 && !are_uint64;
        if (negative ? index < -count : (uint64_t)index >= (uint64_t)count)
            return core_fail(TN_ERROR_INDEX,
                             "%s: index %s%" PRIu64 " is out of range for %" PRId64 " segments",
                             taker, negative ? "-" : "",
                             negative ? 0 - (uint64_t)index : (uint64_t)index, count);
        const int64_t *bounds = (const int64_t *)offsets->data + (negative ? index + count : index);
        chosen->starts[i] = bounds[0];
        if (__builtin_add_overflow(chosen->offsets[i], bounds[1] - bounds[0],
                                   &chosen->offsets[i + 1]))
            return core_fail(TN_ERROR_SHAPE, "%s: the total overflows 64 bits", taker);
    }
    return TN_OK;
}

/* Each chosen segment is a piece of a join. */
static tn_status copy_rows(const choice *chosen, tn_array *out, const tn_array *x) {
    core_layout piece;
    core_layout_of(&piece, x);
    const int64_t width = out->size / core_shape(out)[0];
    const int64_t row_bytes =
        core_shape(x)[0] > 1 ? piece.strides[0] * core_item_size(x->dtype) : 0;
    plan_table table;
    tn_status status = plan_table_begin(&table, (size_t)chosen->count);
    for (int64_t i = 0; !status && i < chosen->count; i++) {
        piece.shape[0] = chosen->offsets[i + 1] - chosen->offsets[i];
        if (piece.shape[0] == 0) continue;
        piece.data = x->data + chosen->starts[i] * row_bytes;
        const int64_t place = chosen->offsets[i] * width;
        if (x->flags & CORE_ROW_MAJOR) {
            table.entries[table.plan.count++] =
                (plan_piece){piece.data, place, piece.shape[0] * width, 0, x->dtype};
        } else {
            status = plan_table_add(&table, &piece, place, core_strides(out));
        }
    }
    table.plan.size = out->size;
    table.plan.dtypes = 1U << x->dtype;
    if (!status) status = ops_run_table(taker, &table.plan, x->device, out, false);
    plan_table_end(&table);
    return status;
}

static tn_status take(tn_array **values, tn_segments **taken, const tn_segments *segments,
                      const tn_array *x, const tn_array *indices, tn_scope *scope) {
    const tn_array *offsets = tn_defer(scope, ops_host_offsets(taker, segments));
    const tn_array *numbers =
        offsets ? tn_defer(scope, ops_host_integers(taker, "indices", indices)) : NULL;
    if (!numbers) return core_failed();
    const tn_array *starts = tn_defer(scope, ops_offsets_new(taker, numbers->size));
    const tn_array *bounds = starts ? tn_defer(scope, ops_offsets_new(taker, numbers->size)) : NULL;
    if (!bounds) return core_failed();
    const choice chosen = {numbers->size, (int64_t *)starts->data, (int64_t *)bounds->data};
    if (choose(&chosen, offsets, (const int64_t *)numbers->data, indices->dtype == TN_UINT64))
        return core_failed();
    tn_array *rows =
        tn_defer(scope, ops_new_rows(taker, chosen.offsets[chosen.count], x, 1, x->dtype));
    tn_segments *made = rows ? ops_segments_new(taker, bounds, NULL, x->device) : NULL;
    if (!made || (rows->size > 0 && copy_rows(&chosen, rows, x))) {
        tn_segments_release(made);
        return core_failed();
    }
    *values = tn_retain(rows);
    *taken = made;
    return TN_OK;
}

tn_status tn_segments_take(tn_array **values, tn_segments **taken, const tn_segments *segments,
                           const tn_array *x, const tn_array *indices) {
    if (ops_check_rows(taker, segments, x) || ops_check(taker, "indices", indices) ||
        ops_check_pointer(taker, "values", values) || ops_check_pointer(taker, "taken", taken))
        return core_failed();
    tn_scope scope;
    core_scope_begin(&scope);
    const tn_status status = take(values, taken, segments, x, indices, &scope);
    core_scope_end(&scope);
    return status;
}
