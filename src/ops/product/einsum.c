/* einsum. A label that only one operand has is summed there first. Then two factors at a time
 * become one: by a map if they sum nothing, by a reduction if no element is used much, and
 * otherwise by a matrix product, whose rows, columns and depth are each a run of labels. */
#include "ops/product/einsum.h"

#include "core/pool.h"
#include "core/scope.h"
#include "ops/common/assign.h"
#include "ops/common/map.h"
#include "ops/reduce/fold.h"
#include "ops/view/layout.h"

static const char function[] = "einsum";

enum {
    /* So many factors need no allocation. */
    LOCAL_FACTORS = 4,
    /* Matrices with this many rows or columns are multiplied at nearly full speed, so a batch of
     * them is better than a copy that makes them one. */
    AMPLE_RUN = 64,
    /* Up to this many multiplications each, interleaved matrices are quicker side by side, in the
     * lanes of a reduction, than gathered one by one. */
    MOST_INTERLEAVED = 512
};

typedef struct {
    ops_equation equation;
    tn_dtype dtype; /* in which the steps compute */
    tn_device *device;
    tn_scope scope; /* of one step */
} summation;

/* ---- Factors */

/* Appends some of a factor's labels, from the outermost in its memory to the innermost. */
static void append_by_stride(ops_label_list *list, const ops_factor *factor, ops_label_set labels) {
    for (const int first = list->count; labels; list->count++) {
        const int label = ops_take_label(&labels);
        int at = list->count;
        for (; at > first &&
               core_abs(factor->strides[list->labels[at - 1]]) < core_abs(factor->strides[label]);
             at--)
            list->labels[at] = list->labels[at - 1];
        list->labels[at] = (uint8_t)label;
    }
}

static void append_all(ops_label_list *list, const ops_label_list *more) {
    for (int i = 0; i < more->count; i++) list->labels[list->count++] = more->labels[i];
}

static int64_t stride_of(const ops_factor *factor, int label) {
    return factor->labels & ops_label_bit(label) ? factor->strides[label] : 0;
}

/* Makes a new row-major factor, whose reference is the caller's. */
static tn_status make(const summation *job, ops_factor *factor, const ops_label_list *axes,
                      tn_dtype dtype) {
    int64_t shape[OPS_MOST_LABELS];
    for (int i = 0; i < axes->count; i++) shape[i] = job->equation.extents[axes->labels[i]];
    factor->x = core_array_new(function, axes->count, shape, dtype, NULL, job->device);
    factor->labels = 0;
    if (!factor->x) return core_failed();
    for (int i = 0; i < axes->count; i++) {
        if (shape[i] != 1) factor->labels |= ops_label_bit(axes->labels[i]);
        factor->strides[axes->labels[i]] = core_strides(factor->x)[i];
    }
    return TN_OK;
}

/* A view with an axis for each label, and then one for each of two runs, if they are not NULL. */
static tn_array *view_of(summation *job, const ops_factor *factor, const ops_label_list *axes,
                         const ops_label_list *rows, const ops_label_list *columns) {
    if (axes->count + (rows ? 2 : 0) > TN_MAX_DIMS)
        return ops_refuse(TN_ERROR_SHAPE, "%s: a step would have more than %d axes", function,
                          TN_MAX_DIMS);
    const int64_t *extents = job->equation.extents;
    core_layout layout;
    ops_layout_begin(&layout, factor->x);
    for (int i = 0; i < axes->count; i++)
        ops_append_axis(&layout, extents[axes->labels[i]], stride_of(factor, axes->labels[i]));
    for (int side = 0; rows && side < 2; side++) {
        const ops_label_list *run = side ? columns : rows;
        int64_t extent = 1;
        for (int i = 0; i < run->count; i++) extent *= extents[run->labels[i]];
        ops_append_axis(&layout, extent,
                        run->count ? factor->strides[run->labels[run->count - 1]] : 1);
    }
    return tn_defer(&job->scope, core_view(factor->x, &layout));
}

/* out = a, or with b their product, summed over the labels that out lacks. If there are any, b has
 * them too, and the dtype is neither bool nor complex. Without an out->x, it is made. */
static tn_status combine(summation *job, ops_factor *out, const ops_factor *a,
                         const ops_factor *b) {
    const ops_label_set kept = out->labels;
    ops_label_list axes = {0};
    append_by_stride(&axes, a, a->labels & kept);
    if (b) append_by_stride(&axes, b, b->labels & ~a->labels);
    if (!out->x && make(job, out, &axes, job->dtype)) return core_failed();
    tn_array *target = view_of(job, out, &axes, NULL, NULL);
    const int kept_count = axes.count;
    append_by_stride(&axes, a, a->labels & ~kept);
    const tn_array *x = view_of(job, a, &axes, NULL, NULL),
                   *y = b ? view_of(job, b, &axes, NULL, NULL) : x;
    if (!target || !x || !y) return core_failed();
    if (axes.count == kept_count)
        return b ? ops_map(function, SCALAR_OP_MULTIPLY, job->dtype, target,
                           OPS_INPUTS(ops_array(x), ops_array(y)))
                 : ops_assign(function, target, x);
    const plan_reduction sum = job->dtype == TN_BOOL ? PLAN_MAX : PLAN_SUM;
    const ops_reduction reduction = {.function = function,
                                     .kind = b ? PLAN_DOT : sum,
                                     .x = x,
                                     .y = b ? y : NULL,
                                     .axes = UINT32_MAX << kept_count,
                                     .dtype = job->dtype,
                                     .result = target->dtype};
    return ops_status(ops_reduce(&reduction, target));
}

/* Replaces a factor by its sum over the labels that it loses, or by a copy with these axes. */
static tn_status rework(summation *job, ops_factor *factor, ops_label_set kept,
                        const ops_label_list *axes) {
    ops_factor next;
    next.x = NULL;
    next.labels = kept;
    const bool failed =
        (axes && make(job, &next, axes, job->dtype)) || combine(job, &next, factor, NULL);
    tn_release(failed ? next.x : factor->x);
    if (!failed) *factor = next;
    return failed ? core_failed() : TN_OK;
}

/* ---- Matrix products */

/* The first label of the longest evenly spaced run with which the list ends. */
static int run_start(const summation *job, const ops_factor *factor, const ops_label_list *list) {
    int start = list->count > 0 ? list->count - 1 : 0;
    for (; start > 0; start--) {
        const int inner = list->labels[start];
        if (factor->strides[list->labels[start - 1]] !=
            factor->strides[inner] * job->equation.extents[inner])
            break;
    }
    return start;
}

/* Moves the labels before `start` to the batch, if the rest is ample. Returns whether none is left
 * before it. */
static bool shorten(const summation *job, ops_label_list *run, int start, ops_label_list *batch) {
    if (start == 0) return true;
    int64_t extent = 1;
    for (int i = start; i < run->count; i++) extent *= job->equation.extents[run->labels[i]];
    if (extent < AMPLE_RUN) return false;
    for (int i = 0; i < start; i++) batch->labels[batch->count++] = run->labels[i];
    run->count -= start;
    for (int i = 0; i < run->count; i++) run->labels[i] = run->labels[start + i];
    return true;
}

/* Lists the labels that only this factor has, as one run. It is copied if its strides forbid that,
 * or if its depth is no run. */
static tn_status make_matrices(summation *job, ops_factor *factor, ops_label_list *own,
                               const ops_factor *other, const ops_factor *out,
                               const ops_label_list *depth, ops_label_list *batch) {
    const ops_label_set labels = factor->labels & ~other->labels;
    own->count = 0;
    append_by_stride(own, factor, labels);
    if (factor->x->dtype == job->dtype && run_start(job, factor, depth) == 0 &&
        shorten(job, own, run_start(job, factor, own), batch))
        return TN_OK;
    own->count = 0;
    append_by_stride(own, out->x ? out : factor, labels);
    ops_label_list axes = {0};
    append_by_stride(&axes, factor, factor->labels & other->labels & out->labels);
    append_all(&axes, own);
    append_all(&axes, depth);
    return rework(job, factor, 0, &axes);
}

static tn_status multiply_matrices(summation *job, ops_factor *out, ops_factor *a, ops_factor *b) {
    const ops_label_set shared = a->labels & b->labels;
    const ops_factor *larger =
        ops_points(&job->equation, a->labels) >= ops_points(&job->equation, b->labels) ? a : b;
    ops_label_list batch = {0}, depth = {0}, rows, columns;
    append_by_stride(&batch, larger, shared & out->labels);
    append_by_stride(&depth, larger, shared & ~out->labels);
    if (make_matrices(job, a, &rows, b, out, &depth, &batch) ||
        make_matrices(job, b, &columns, a, out, &depth, &batch))
        return core_failed();

    const bool direct = out->x && shorten(job, &rows, run_start(job, out, &rows), &batch) &&
                        shorten(job, &columns, run_start(job, out, &columns), &batch);
    ops_factor between, *product = direct || !out->x ? out : &between;
    if (!direct) {
        ops_label_list axes = batch;
        append_all(&axes, &rows);
        append_all(&axes, &columns);
        if (make(job, product, &axes, job->dtype) ||
            (product != out && !tn_defer(&job->scope, product->x)))
            return core_failed();
    }
    if (tn_matmul_into(view_of(job, product, &batch, &rows, &columns),
                       view_of(job, a, &batch, &rows, &depth),
                       view_of(job, b, &batch, &depth, &columns)))
        return core_failed();
    return product == out ? TN_OK : combine(job, out, product, NULL);
}

/* ---- The steps */

/* Whether the matrices would be small, and interleaved with each other in memory. */
static bool are_interleaved(const summation *job, const ops_factor *a, const ops_factor *b,
                            ops_label_set kept) {
    ops_label_set batch = a->labels & b->labels & kept;
    if (ops_points(&job->equation, (a->labels | b->labels) & ~batch) > MOST_INTERLEAVED)
        return false;
    while (batch) {
        const int label = ops_take_label(&batch);
        if (a->strides[label] == 1 && b->strides[label] == 1) return true;
    }
    return false;
}

static tn_status multiply(summation *job, ops_factor *out, ops_factor *a, ops_factor *b) {
    const bool sums = (a->labels | b->labels) != out->labels;
    const bool is_dot = core_is(job->dtype, TN_KIND_INTEGRAL | TN_KIND_REAL_FLOATING) &&
                        (a->labels == b->labels || are_interleaved(job, a, b, out->labels));
    return !sums || is_dot ? combine(job, out, a, b) : multiply_matrices(job, out, a, b);
}

/* A factor that has been used up has no x. */
static tn_status evaluate(summation *job, ops_factor *result, ops_factor *factors, size_t count) {
    ops_label_set once = 0, needed = result->labels;
    for (size_t i = 0; i < count; i++) {
        needed |= once & factors[i].labels;
        once |= factors[i].labels;
    }
    if (result->x->size == 0 || ops_points(&job->equation, once) == 0)
        return ops_fill(function, result->x, ops_integer(0));
    if (count == 1) return combine(job, result, factors, NULL);

    /* What lies between two steps is not rounded to 16 bits. */
    if (count > 2 || once != needed) job->dtype = core_compute_dtype(job->dtype);
    for (size_t i = 0; i < count; i++) {
        if (factors[i].labels & ~needed &&
            rework(job, &factors[i], factors[i].labels & needed, NULL))
            return core_failed();
    }
    for (; count > 2; count--) {
        const ops_pair pair = ops_choose_pair(&job->equation, factors, count, result->labels);
        ops_factor *a = &factors[pair.first], *b = &factors[pair.second],
                   product = {.labels = pair.kept};
        const tn_status status = multiply(job, &product, a, b);
        tn_scope_clear(&job->scope);
        tn_release(a->x);
        tn_release(b->x);
        *a = product;
        *b = factors[count - 1];
        factors[count - 1].x = NULL;
        if (status) return status;
    }
    return multiply(job, result, &factors[0], &factors[1]);
}

static tn_array *sum_products(summation *job, ops_factor *factors, size_t count,
                              tn_array *const *arrays) {
    ops_factor result;
    if (make(job, &result, &job->equation.output, job->dtype)) return NULL;
    size_t held = 0;
    for (; held < count; held++) {
        const tn_array *x = arrays[held];
        factors[held].x =
            ops_is_weak(x) ? ops_convert(function, x, job->dtype, job->device) : tn_retain(x);
        if (!factors[held].x) break;
    }
    core_scope_begin(&job->scope);
    const bool failed = held < count || evaluate(job, &result, factors, count);
    core_scope_end(&job->scope);
    while (held > 0) tn_release(factors[--held].x);
    return ops_finish(function, failed, result.x, NULL);
}

tn_array *tn_einsum(const char *subscripts, size_t count, tn_array *const *arrays) {
    if (ops_check_list(function, "arrays", count, arrays) ||
        ops_check_pointer(function, "subscripts", subscripts))
        return NULL;
    ops_operands operands = {0};
    for (size_t i = 0; i < count; i++) {
        const tn_array *x = arrays[i];
        ops_note_dtype(&operands, x);
        if (ops_is_weak(x)) continue;
        if (operands.device && x->device != operands.device)
            return ops_refuse(TN_ERROR_VALUE,
                              "%s: arrays[%zu] is on %s, but an earlier one is on %s", function, i,
                              x->device->name, operands.device->name);
        operands.device = x->device;
    }
    ops_factor local[LOCAL_FACTORS];
    ops_factor *factors = count > LOCAL_FACTORS ? core_allocate(count * sizeof *factors) : local;
    if (!factors) return NULL;
    summation job;
    tn_array *result = NULL;
    if (!ops_read_subscripts(&job.equation, factors, subscripts, count, arrays)) {
        job.device = ops_device(&operands, NULL);
        job.dtype = ops_promoted(&operands, job.device);
        result = sum_products(&job, factors, count, arrays);
    }
    if (factors != local) core_free(factors, count * sizeof *factors);
    return result;
}
