/* Each segment times its own matrix. */
#include "ops/common/assign.h"
#include "ops/common/map.h"
#include "ops/segments/segments.h"
#include "plan/run.h"

static const char function[] = "segments.matmul";

static tn_status multiply(const tn_segments *segments, tn_array *out, const tn_array *x,
                          const tn_array *weights) {
    tn_array *a = ops_convert(function, x, out->dtype, out->device);
    tn_array *b = a ? ops_convert(function, weights, out->dtype, out->device) : NULL;
    tn_status status = ops_status(b);
    if (b) {
        const plan_grouped plan = {.dtype = out->dtype,
                                   .runs = ops_runs_of(segments),
                                   .n = core_shape(b)[2],
                                   .k = core_shape(b)[1],
                                   .a = a->data,
                                   .b = b->data,
                                   .a_row_stride = core_strides(a)[0],
                                   .a_column_stride = core_strides(a)[1],
                                   .b_step = core_strides(b)[0],
                                   .b_row_stride = core_strides(b)[1],
                                   .b_column_stride = core_strides(b)[2],
                                   .out = out->data};
        core_note_operand(segments->offsets), core_note_operand(out);
        core_note_operand(a), core_note_operand(b);
        status = plan_run_grouped(out->device, &plan);
    }
    tn_release(b);
    tn_release(a);
    return status;
}

tn_array *tn_segments_matmul(const tn_segments *segments, const tn_array *x,
                             const tn_array *weights) {
    if (ops_check_rows(function, segments, x) ||
        ops_check_beside(function, segments, "weights", weights))
        return NULL;
    if (x->ndim != 2)
        return ops_refuse(TN_ERROR_SHAPE, "%s: x has shape %s, but must have two axes", function,
                          OPS_SHAPE(x));
    if (weights->ndim != 3 || core_shape(weights)[0] != segments->count ||
        core_shape(weights)[1] != core_shape(x)[1])
        return ops_refuse(TN_ERROR_SHAPE,
                          "%s: weights has shape %s, but needs (%" PRId64 ", %" PRId64
                          ", n): a matrix for each segment, with a row for each column of x",
                          function, OPS_SHAPE(weights), segments->count, core_shape(x)[1]);
    const tn_dtype dtype = core_device_dtype(x->device, core_promote(x->dtype, weights->dtype));
    tn_array *result = ops_new_rows(function, segments->total, weights, 2, dtype);
    if (!result || result->size == 0) return result;
    return ops_finish(function,
                      x->size > 0 ? multiply(segments, result, x, weights)
                                  : ops_fill(function, result, ops_integer(0)),
                      result, NULL);
}
