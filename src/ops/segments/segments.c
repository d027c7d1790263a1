/* Making segments, and what can be asked about them. */
#include "ops/segments/segments.h"

#include "core/pool.h"
#include "core/recorder.h"
#include "ops/common/assign.h"
#include "ops/common/map.h"
#include "ops/view/layout.h"

#include <string.h>

/* A read-only 1-d view of the first int64 elements of x, which may be NULL. */
static tn_array *frozen(const tn_array *x, int64_t size) {
    tn_array *view = x ? core_view(x, &(core_layout){x->data, TN_INT64, 1, {size}, {1}}) : NULL;
    if (view) view->flags |= CORE_READ_ONLY;
    return view;
}

/* Segments with the numbers of `model`, and with offsets at the start of `there`. That may be NULL
 * after a failure. */
static tn_segments *assemble(const tn_segments *model, const tn_array *there) {
    tn_array *offsets = frozen(there, model->count + 1);
    tn_segments *segments = offsets ? core_allocate(sizeof *segments) : NULL;
    if (!segments) {
        tn_release(offsets);
        return NULL;
    }
    const tn_array *on_host = offsets->flags & CORE_HOST ? offsets : model->on_host;
    *segments = *model;
    segments->offsets = offsets;
    segments->on_host = on_host ? tn_retain(on_host) : NULL;
    return segments;
}

tn_array *ops_offsets_new(const char *function, int64_t count) {
    core_recorder *recorder = core_pause();
    tn_array *offsets = core_array_new(function, TN_DIMS(count + 1), TN_INT64, NULL, &core_host);
    core_resume(recorder);
    if (offsets) *(int64_t *)offsets->data = 0;
    return offsets;
}

tn_segments *ops_segments_new(const char *function, const tn_array *on_host, const tn_array *there,
                              tn_device *device) {
    const int64_t *offsets = (const int64_t *)on_host->data, count = on_host->size - 1;
    /* More than any memory holds, and few enough for a back end to add its costs to. */
    if (offsets[count] > INT64_C(1) << 56) {
        core_fail_because(TN_ERROR_VALUE, TN_CAUSE_OVERFLOW,
                          "%s: the total is %" PRId64 ", but must be at most 2^56", function,
                          offsets[count]);
        return NULL;
    }
    int64_t longest = 0;
    for (int64_t i = 0; i < count; i++) longest = core_max(longest, offsets[i + 1] - offsets[i]);
    core_recorder *recorder = core_pause();
    tn_array *copy = there ? tn_retain(there) : ops_convert(function, on_host, TN_INT64, device);
    core_resume(recorder);
    tn_segments *segments = assemble(
        &(tn_segments){count, offsets[count], longest, .on_host = (tn_array *)on_host}, copy);
    tn_release(copy);
    return segments;
}

tn_array *ops_host_offsets(const char *function, const tn_segments *segments) {
    if (core_check_read(function, segments->offsets)) return NULL;
    return segments->on_host ? tn_retain(segments->on_host)
                             : ops_copy(function, segments->offsets, TN_INT64, &core_host);
}

tn_array *ops_host_integers(const char *function, const char *argument, const tn_array *x) {
    if (ops_check(function, argument, x) ||
        ops_check_kind(function, argument, x->dtype, TN_KIND_INTEGRAL) ||
        ops_check_vector(function, argument, x) || core_check_read(function, x))
        return NULL;
    core_recorder *recorder = core_pause();
    tn_array *result = ops_contiguous(function, x, TN_INT64, &core_host);
    core_resume(recorder);
    return result;
}

static const char maker[] = "Segments";

static tn_status refuse_negative(const char *argument, tn_dtype dtype, int64_t index,
                                 int64_t value) {
    if (dtype == TN_UINT64)
        return core_fail_because(TN_ERROR_VALUE, TN_CAUSE_OVERFLOW,
                                 "%s: %s[%" PRId64 "] is %" PRIu64 ", which does not fit int64",
                                 maker, argument, index, (uint64_t)value);
    return core_fail(TN_ERROR_VALUE, "%s: %s[%" PRId64 "] is %" PRId64 ", but must not be negative",
                     maker, argument, index, value);
}

/* Both work on a copy of what was given, which nothing can change once it is checked. */
static tn_status sum_lengths(int64_t *offsets, int64_t count, tn_dtype dtype) {
    for (int64_t i = 0; i < count; i++) {
        if (offsets[i + 1] < 0) return refuse_negative("lengths", dtype, i, offsets[i + 1]);
        if (__builtin_add_overflow(offsets[i], offsets[i + 1], &offsets[i + 1]))
            return core_fail_because(TN_ERROR_VALUE, TN_CAUSE_OVERFLOW,
                                     "%s: the total overflows 64 bits at lengths[%" PRId64 "]",
                                     maker, i);
    }
    return TN_OK;
}

static tn_status check_offsets(const int64_t *offsets, int64_t count, tn_dtype dtype) {
    for (int64_t i = 0; i <= count; i++) {
        if (offsets[i] < 0) return refuse_negative("offsets", dtype, i, offsets[i]);
        if (i == 0 && offsets[0] != 0)
            return core_fail(TN_ERROR_VALUE, "%s: offsets[0] is %" PRId64 ", but must be 0", maker,
                             offsets[0]);
        if (i > 0 && offsets[i] < offsets[i - 1])
            return core_fail(TN_ERROR_VALUE,
                             "%s: offsets[%" PRId64 "] is %" PRId64 " after %" PRId64
                             ", but offsets must not decrease",
                             maker, i, offsets[i], offsets[i - 1]);
    }
    return TN_OK;
}

static tn_segments *make(const tn_array *given, bool are_lengths, tn_device *device) {
    if (ops_check_device(maker, device)) return NULL;
    tn_array *numbers = ops_host_integers(maker, are_lengths ? "lengths" : "offsets", given);
    if (!numbers) return NULL;
    const int64_t count = numbers->size - !are_lengths;
    tn_array *on_host =
        count < 0 ? ops_refuse(TN_ERROR_SHAPE, "%s: offsets is empty, but must start with 0", maker)
                  : ops_offsets_new(maker, count);
    tn_segments *segments = NULL;
    if (on_host) {
        int64_t *offsets = (int64_t *)on_host->data;
        memcpy(offsets + are_lengths, numbers->data, (size_t)numbers->size * sizeof *offsets);
        const tn_status status = are_lengths ? sum_lengths(offsets, count, given->dtype)
                                             : check_offsets(offsets, count, given->dtype);
        if (!status) segments = ops_segments_new(maker, on_host, NULL, device);
    }
    tn_release(on_host);
    tn_release(numbers);
    return segments;
}

tn_segments *tn_segments_new(const tn_array *lengths, tn_device *device) {
    return make(lengths, true, device);
}

tn_segments *tn_segments_from_offsets(const tn_array *offsets, tn_device *device) {
    return make(offsets, false, device);
}

tn_segments *tn_segments_to_device(const tn_segments *segments, tn_device *device) {
    const char *function = "segments.to_device";
    if (ops_check_segments(function, segments) || ops_check_device(function, device)) return NULL;
    /* A replay has to move the offsets of its own argument. */
    const bool from_host =
        segments->on_host && device != ops_segments_device(segments) && !core_recording();
    tn_array *there =
        ops_convert(function, from_host ? segments->on_host : segments->offsets, TN_INT64, device);
    tn_segments *moved = assemble(segments, there);
    tn_release(there);
    return moved;
}

void tn_segments_release(tn_segments *segments) {
    if (!segments) return;
    tn_release(segments->offsets);
    tn_release(segments->on_host);
    core_free(segments, sizeof *segments);
}

int64_t tn_segments_count(const tn_segments *segments) {
    return ops_check_segments("segments.count", segments) ? -1 : segments->count;
}

int64_t tn_segments_total(const tn_segments *segments) {
    return ops_check_segments("segments.total", segments) ? -1 : segments->total;
}

int64_t tn_segments_longest(const tn_segments *segments) {
    return ops_check_segments("segments.longest", segments) ? -1 : segments->longest;
}

tn_device *tn_segments_device(const tn_segments *segments) {
    return ops_check_segments("segments.device", segments) ? NULL : ops_segments_device(segments);
}

tn_array *tn_segments_lengths(const tn_segments *segments) {
    const char *function = "segments.lengths";
    if (ops_check_segments(function, segments)) return NULL;
    tn_array *starts = ops_narrowed(segments->offsets, 0, 0, segments->count);
    tn_array *ends = starts ? ops_narrowed(segments->offsets, 0, 1, segments->count) : NULL;
    tn_array *lengths = ends ? ops_new_like(function, ends, TN_INT64, ends->device) : NULL;
    const bool failed = !lengths || ops_map(function, SCALAR_OP_SUBTRACT, TN_INT64, lengths,
                                            OPS_INPUTS(ops_array(ends), ops_array(starts)));
    tn_array *result = failed ? NULL : frozen(lengths, segments->count);
    tn_release(lengths);
    tn_release(ends);
    tn_release(starts);
    return result;
}

tn_array *tn_segments_offsets(const tn_segments *segments) {
    return ops_check_segments("segments.offsets", segments) ? NULL : tn_retain(segments->offsets);
}

/* An argument is a view of the offsets. A signature compares all strides of an array that is not
 * dense, so the second axis repeats the first, and three axes of extent 1 carry the numbers as
 * their strides. No memory is wide enough for an ordinary array to get a stride as large as the
 * mark; and since that is added to the count, no part of an argument passes for one. */
static const int64_t argument_mark = (int64_t)1 << 62;
enum { ARGUMENT_DIMS = 5, TOTAL_AXIS = 3, LONGEST_AXIS = 4 };

static core_layout argument_layout(const tn_segments *segments, char *offsets) {
    return (core_layout){
        offsets,
        TN_INT64,
        ARGUMENT_DIMS,
        {segments->count + 1, 2, 1, 1, 1},
        {1, 0, argument_mark + segments->count, segments->total, segments->longest}};
}

tn_array *tn_segments_argument(const tn_segments *segments) {
    if (ops_check_segments("segments.argument", segments)) return NULL;
    const core_layout layout = argument_layout(segments, segments->offsets->data);
    return core_view(segments->offsets, &layout);
}

tn_segments *tn_segments_from_argument(const tn_array *argument) {
    const char *function = "segments.from_argument";
    if (ops_check(function, "argument", argument)) return NULL;
    if (argument->dtype == TN_INT64 && argument->ndim == ARGUMENT_DIMS) {
        const int64_t *strides = core_strides(argument);
        const tn_segments model = {.count = core_shape(argument)[0] - 1,
                                   .total = strides[TOTAL_AXIS],
                                   .longest = strides[LONGEST_AXIS]};
        const core_layout layout = argument_layout(&model, argument->data);
        if (ops_has_shape(argument, ARGUMENT_DIMS, layout.shape) && model.longest <= model.total &&
            memcmp(strides, layout.strides, ARGUMENT_DIMS * sizeof *strides) == 0)
            return assemble(&model, argument);
    }
    core_fail(TN_ERROR_VALUE,
              "%s: argument is an ordinary array of shape %s, not one of tn_segments_argument",
              function, OPS_SHAPE(argument));
    return NULL;
}
