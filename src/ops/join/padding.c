/* Ragged arrays to one padded batch and back. The padding is pieces too, so it takes no pass of its
 * own. */
#include "core/recorder.h"
#include "ops/common/assign.h"
#include "ops/common/map.h"
#include "ops/create/number.h"
#include "ops/join/list.h"
#include "ops/join/route.h"
#include "plan/overlap.h"
#include "plan/run.h"

#include <math.h>

/* Either arrays, or rows in plain host memory. */
typedef struct {
    size_t count;
    tn_array *const *arrays;
    void *const *rows;
    const int64_t *lengths;
    tn_dtype dtype;  /* of the rows */
    bool split, pad; /* a join that does not pad leaves the rest of the whole as it is */
    tn_dtype fill_dtype;
    scalar_value fill;
} ragged;

/* The elements in one step along a slot's first axis if the slot is row-major, else 0. */
static int64_t plain_step(const core_layout *whole) {
    int64_t step = 1;
    for (int axis = whole->ndim - 1; axis > 0; axis--) {
        if (whole->shape[axis] > 1 && whole->strides[axis] != step) return 0;
        if (axis > 1) step *= whole->shape[axis];
    }
    return whole->ndim > 1 ? step : 0;
}

/* The padding of a slot is one block for each axis: what lies past the piece along that axis, and
 * within it along those before. */
static tn_status add_blocks(const ragged *list, plan_table *table, const core_layout *whole,
                            const core_layout *piece, int64_t offset) {
    const int64_t *strides = whole->strides + 1;
    if (plan_table_add(table, piece, offset, strides)) return core_failed();
    core_layout gap = {.dtype = whole->dtype, .ndim = piece->ndim};
    for (int axis = 0; axis < gap.ndim; axis++) gap.shape[axis] = whole->shape[axis + 1];
    for (int axis = 0; list->pad && axis < gap.ndim; axis++) {
        gap.shape[axis] -= piece->shape[axis];
        if (plan_table_add(table, &gap, offset + piece->shape[axis] * strides[axis], strides))
            return core_failed();
        gap.shape[axis] = piece->shape[axis];
    }
    return TN_OK;
}

static CORE_NOINLINE tn_status add_in_general(const ragged *list, plan_table *table,
                                              const core_layout *whole, size_t index) {
    core_layout piece;
    if (list->arrays) {
        core_layout_of(&piece, list->arrays[index]);
    } else {
        core_layout_dense(&piece, whole->ndim - 1, whole->shape + 1, list->dtype, NULL);
        piece.shape[0] = list->lengths[index];
        piece.data = list->rows[index];
    }
    return add_blocks(list, table, whole, &piece, (int64_t)index * whole->strides[0]);
}

/* Adds pieces from `index` on for as long as they are plain, and returns where it stopped. */
static size_t add_plain(const ragged *list, plan_table *table, const core_layout *whole,
                        int64_t step, size_t index) {
    const ragged own = *list; /* a copy, which the stores to the table cannot change */
    const int64_t slot = step * whole->shape[1], pitch = whole->strides[0];
    const tn_dtype fill_dtype = whole->dtype;
    plan_piece *entry = table->entries + table->plan.count;
    int64_t moved = 0, filled = 0;
    uint32_t dtypes = 0;
    for (; index < own.count; index++) {
        const tn_array *x = own.arrays ? own.arrays[index] : NULL;
        const int64_t length = (own.arrays ? core_shape(x)[0] : own.lengths[index]) * step;
        if (x && (!(x->flags & CORE_ROW_MAJOR) || x->size != length)) break;
        const int64_t offset = (int64_t)index * pitch;
        const tn_dtype dtype = x ? x->dtype : own.dtype;
        *entry = (plan_piece){x ? x->data : own.rows[index], offset, length, 0, dtype};
        entry += length > 0;
        dtypes |= (uint32_t)(length > 0) << dtype;
        moved += length;
        if (!own.pad) continue;
        *entry = (plan_piece){NULL, offset + length, slot - length, 0, fill_dtype};
        entry += length < slot;
        filled += slot - length;
    }
    table->plan.count = entry - table->entries;
    table->plan.size += moved + filled;
    table->plan.dtypes |= dtypes;
    table->plan.has_fill |= filled > 0;
    return index;
}

static tn_status tabulate(const ragged *list, plan_table *table, const core_layout *whole) {
    if (list->pad) scalar_convert(&table->plan.fill, whole->dtype, &list->fill, list->fill_dtype);
    const int64_t step = plain_step(whole);
    for (size_t i = 0; i < list->count; i++) {
        if (step) i = add_plain(list, table, whole, step, i);
        if (i < list->count && add_in_general(list, table, whole, i)) return core_failed();
    }
    return TN_OK;
}

static tn_status run(const char *function, const ragged *list, const tn_array *whole,
                     tn_device *device, bool overlap) {
    const size_t capacity = list->count * (list->pad ? whole->ndim : 1);
    if (list->arrays) core_note_pieces(list->count, list->arrays);
    ops_route route;
    ops_route_begin(&route, function, whole, list->split, device, overlap, capacity);
    while (ops_route_wants_table(&route))
        route.status = tabulate(list, &route.table, &route.layout);
    return ops_route_run(&route);
}

/* Padding that is not the value asked for would pass for data, so an integer fill is not cast. */
static tn_status read_exact_fill(const char *function, ragged *list, const tn_array *fill) {
    ops_number number;
    if (ops_read_number(function, "fill", &number, fill)) return core_failed();
    if (!number.whole || !ops_dtype_holds(list->fill_dtype, number.integer))
        return core_fail_because(
            TN_ERROR_VALUE,
            number.whole || fabs(number.real) > 0x1p64 ? TN_CAUSE_OVERFLOW : TN_CAUSE_OTHER,
            "%s: fill is %.*Lg, which is not a value of %s", function, number.whole ? 20 : 15,
            number.whole ? (long double)number.integer : number.real,
            core_dtype_name(list->fill_dtype));
    const uint64_t bits = (uint64_t)number.integer;
    scalar_convert(&list->fill, list->fill_dtype, &bits, TN_UINT64);
    return TN_OK;
}

static tn_status read_fill(const char *function, ragged *list, const tn_array *fill,
                           tn_dtype dtype) {
    list->pad = true;
    list->fill_dtype = dtype;
    if (ops_is_none(fill)) return TN_OK;
    if (ops_check_scalar(function, "fill", fill) || ops_check_cast(function, fill, dtype))
        return core_failed();
    return core_is_floating(dtype) ? ops_read(function, &list->fill, dtype, fill)
                                   : read_exact_fill(function, list, fill);
}

static tn_status check_count(const char *function, const char *argument, const tn_array *whole,
                             size_t count) {
    if (whole->ndim > 0 && (size_t)core_shape(whole)[0] == count) return TN_OK;
    return core_fail(TN_ERROR_SHAPE,
                     "%s: %s has shape %s, but its first extent must be %zu, the number of pieces",
                     function, argument, OPS_SHAPE(whole), count);
}

/* That every piece of a surveyed list fits a slot of the whole. */
static tn_status check_slots(const ops_list *list, const char *argument, const tn_array *whole) {
    if (check_count(list->function, argument, whole, list->count)) return core_failed();
    bool all_fit = whole->ndim == list->shape.ndim;
    for (int axis = 1; all_fit && axis < whole->ndim; axis++)
        all_fit = list->shape.extents[axis] <= core_shape(whole)[axis];
    for (size_t i = 0; !all_fit && i < list->count; i++) {
        const tn_array *x = list->arrays[i];
        bool fits = x->ndim + 1 == whole->ndim;
        for (int axis = 0; fits && axis < x->ndim; axis++)
            fits = core_shape(x)[axis] <= core_shape(whole)[axis + 1];
        if (fits) continue;
        return core_fail(
            TN_ERROR_SHAPE,
            "%s: %s[%zu] has shape %s, which does not fit a row of %s, whose shape is %s",
            list->function, ops_list_name(list), i, OPS_SHAPE(x), argument, OPS_SHAPE(whole));
    }
    return TN_OK;
}

static tn_status fill_whole(const void *facts, tn_array *const *arrays) {
    (void)facts;
    ragged list = {0};
    if (read_fill("stack_padded", &list, arrays[1], arrays[0]->dtype)) return core_failed();
    return ops_fill("stack_padded", arrays[0], ops_constant(list.fill_dtype, list.fill));
}

/* In a compiled function, a fill that is an array is read anew at each call. */
static tn_array *pad_at_each_call(const ops_list *list, tn_array *out, const tn_array *fill) {
    const char *function = list->function;
    tn_array *whole = out ? ops_new_like(function, out, out->dtype, out->device)
                          : ops_target(function, NULL, &list->shape, list->dtype, &list->order,
                                       list->device, false);
    if (!whole) return NULL;
    const plan_host plan = {function, fill_whole, .arrays = {whole, (tn_array *)fill},
                            .writes_first = true};
    const bool failed = ops_check_scalar(function, "fill", fill) ||
                        (whole->size > 0 && plan_run_host(whole->device, &plan)) ||
                        run(function, &(ragged){.count = list->count, .arrays = list->arrays},
                            whole, list->device, false);
    return ops_finish(function, failed, whole, out);
}

static tn_array *pad_surveyed(const ops_list *list, tn_array *out, const tn_array *fill) {
    const char *function = list->function;
    if (out && (check_slots(list, "out", out) ||
                ops_check_store(function, "out", list->dtype, out->dtype)))
        return NULL;
    if (core_recording() && !ops_is_none(fill) && !ops_is_weak(fill) &&
        list->device == (out ? out : list->arrays[0])->device)
        return pad_at_each_call(list, out, fill);
    ragged pieces = {.count = list->count, .arrays = list->arrays};
    if (read_fill(function, &pieces, fill, out ? out->dtype : list->dtype)) return NULL;
    tn_array *whole = out ? out
                          : ops_target(function, NULL, &list->shape, list->dtype, &list->order,
                                       list->device, false);
    return whole ? ops_finish(function,
                              run(function, &pieces, whole, list->device,
                                  out && ops_list_overlaps(list, out)),
                              whole, out)
                 : NULL;
}

static tn_array *stack_padded(tn_array *out, size_t count, tn_array *const *arrays,
                              const tn_array *fill) {
    if (!ops_is_none(fill) && ops_check("stack_padded", "fill", fill)) return NULL;
    if (out && ops_check_writable("stack_padded", "out", out)) return NULL;
    if (out && count == 0) return check_count("stack_padded", "out", out, 0) ? NULL : out;
    ops_list list;
    ops_list_begin(&list, "stack_padded", OPS_PAD, count, arrays, 0);
    tn_scope scope;
    core_scope_begin(&scope);
    tn_array *result = ops_list_survey(&list) || ops_list_settle(&list, &scope)
                           ? NULL
                           : pad_surveyed(&list, out, fill);
    core_scope_end(&scope);
    return result;
}

tn_array *tn_stack_padded(size_t count, tn_array *const *arrays, const tn_array *fill) {
    return stack_padded(NULL, count, arrays, fill);
}

tn_status tn_stack_padded_into(tn_array *out, size_t count, tn_array *const *arrays,
                               const tn_array *fill) {
    return OPS_INTO("stack_padded", out, stack_padded(out, count, arrays, fill));
}

tn_status tn_unstack_padded_into(size_t count, tn_array *const *outs, const tn_array *x) {
    const char *function = "unstack_padded_into";
    if (ops_check(function, "x", x)) return core_failed();
    if (count == 0) return check_count(function, "x", x, 0);
    if (ops_check_pointer(function, "outs", outs)) return core_failed();
    ops_list list;
    ops_list_begin(&list, function, OPS_UNPAD, count, outs, 0);
    if (ops_list_survey(&list) || check_slots(&list, "x", x) ||
        ops_list_check_writable(&list, x->dtype))
        return core_failed();
    return run(function, &(ragged){.count = count, .arrays = outs, .split = true}, x, list.device,
               ops_list_overlaps(&list, x));
}

static tn_status run_rows(const char *function, const char *argument, const ragged *list,
                          const tn_array *whole) {
    if (ops_check_matrices(function, argument, whole) ||
        check_count(function, argument, whole, list->count))
        return core_failed();
    if (list->count > 0 && (ops_check_pointer(function, "rows", list->rows) ||
                            ops_check_pointer(function, "lengths", list->lengths)))
        return core_failed();
    const int64_t longest = core_shape(whole)[1];
    int64_t step_bytes = core_item_size(whole->dtype);
    for (int axis = 2; axis < whole->ndim; axis++) step_bytes *= core_shape(whole)[axis];
    const unsigned alignment = core_dtypes[whole->dtype].alignment;
    const plan_span span = whole->flags & CORE_HOST ? plan_span_of(whole) : (plan_span){0, 0};
    bool overlap = false;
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
    }
    return run(function, list, whole, &core_host, overlap);
}

tn_status tn_stack_padded_from_host(tn_array *out, size_t count, const void *const *rows,
                                    const int64_t *lengths, const tn_array *fill) {
    const char *function = "stack_padded_from_host";
    if (ops_check_writable(function, "out", out)) return core_failed();
    ragged list = {
        .count = count, .rows = (void *const *)rows, .lengths = lengths, .dtype = out->dtype};
    if (read_fill(function, &list, fill, out->dtype)) return core_failed();
    if (!core_recording()) return run_rows(function, "out", &list, out);
    /* Plain memory is seen only while recording, so the batch is a constant. */
    tn_array *batch = ops_new_like(function, out, out->dtype, out->device);
    if (!batch) return core_failed();
    core_note_filled(batch);
    core_recorder *recorder = core_pause();
    const tn_status status = run_rows(function, "out", &list, batch);
    core_resume(recorder);
    return ops_status(ops_finish(function, status, batch, out));
}

tn_status tn_unstack_padded_to_host(size_t count, void *const *rows, const int64_t *lengths,
                                    const tn_array *x) {
    const char *function = "unstack_padded_to_host";
    if (ops_check(function, "x", x) || core_check_read(function, x)) return core_failed();
    const ragged list = {
        .count = count, .rows = rows, .lengths = lengths, .dtype = x->dtype, .split = true};
    core_recorder *recorder = core_pause();
    const tn_status status = run_rows(function, "x", &list, x);
    core_resume(recorder);
    return status;
}
