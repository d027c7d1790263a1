/* Joints: a list of pieces whose table is built, and on a GPU uploaded, once. */
#include "core/pool.h"
#include "core/recorder.h"
#include "ops/join/concat.h"
#include "ops/join/route.h"
#include "ops/join/tabulate.h"
#include "plan/overlap.h"

#include <stdlib.h>

struct tn_joint {
    ops_list list;
    core_layout whole; /* the layout that the table is for; no data */
    plan_table table;
    bool writable;
    /* The pieces' memory, ascending and disjoint, so that overlap is found by bisection. */
    plan_span *spans;
    size_t span_count;
    tn_scope arrays;
};

static int by_low(const void *a, const void *b) {
    const uintptr_t left = ((const plan_span *)a)->low, right = ((const plan_span *)b)->low;
    return (left > right) - (left < right);
}

static tn_status find_spans(tn_joint *joint) {
    const size_t count = joint->list.count;
    plan_span *spans = joint->spans = core_allocate(count * sizeof *spans);
    if (!spans) return core_failed();
    for (size_t i = 0; i < count; i++) spans[i] = plan_span_of(joint->list.arrays[i]);
    qsort(spans, count, sizeof *spans, by_low);
    size_t last = 0;
    for (size_t i = 1; i < count; i++) {
        if (spans[i].low > spans[last].high) spans[++last] = spans[i];
        if (spans[i].high > spans[last].high) spans[last].high = spans[i].high;
    }
    joint->span_count = last + 1;
    return TN_OK;
}

static bool overlaps(const tn_joint *joint, const tn_array *whole) {
    if (whole->device != joint->list.device) return false;
    const plan_span span = plan_span_of(whole);
    size_t low = 0, high = joint->span_count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (joint->spans[middle].high <= span.low) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < joint->span_count && plan_spans_meet(joint->spans[low], span);
}

static tn_status hold(tn_joint *joint) {
    ops_list *list = &joint->list;
    joint->writable = true;
    for (size_t i = 0; i < list->count; i++) {
        if (ops_is_weak(list->arrays[i]))
            return core_fail(TN_ERROR_VALUE,
                             "joint_new: arrays[%zu] is a weak scalar, not an array", i);
        if (!tn_defer(&joint->arrays, tn_retain(list->arrays[i]))) return core_failed();
        if (list->arrays[i]->flags & CORE_UNWRITABLE) joint->writable = false;
    }
    list->arrays = joint->arrays.held;
    return TN_OK;
}

static tn_status lay_out(tn_joint *joint) {
    const ops_list *list = &joint->list;
    int64_t size;
    if (core_check_device_dtype("joint_new", list->device, list->dtype) ||
        core_check_shape("joint_new", list->shape.ndim, list->shape.extents, list->dtype, &size))
        return core_failed();
    core_layout_dense(&joint->whole, list->shape.ndim, list->shape.extents, list->dtype,
                      ops_order_axes(&list->order));
    if (size == 0) return TN_OK;
    if (plan_table_begin(&joint->table, list->count) ||
        ops_tabulate(list, &joint->table, &joint->whole))
        return core_failed();
    if (core_on_host(list->device)) return TN_OK;
    plan_pieces *plan = &joint->table.plan;
    plan->dtype = list->dtype;
    void *prepared = NULL;
    if (list->device->backend->prepare(list->device, plan, &prepared)) return core_failed();
    plan->prepared = prepared;
    return TN_OK;
}

tn_joint *tn_joint_new(size_t count, tn_array *const *arrays, int axis) {
    ops_list list;
    ops_list_begin(&list, "joint_new", OPS_CONCAT, count, arrays, axis);
    tn_joint *joint = ops_list_survey(&list) ? NULL : core_allocate(sizeof *joint);
    if (!joint) return NULL;
    *joint = (tn_joint){.list = list};
    core_scope_begin(&joint->arrays);
    if (!hold(joint) && !find_spans(joint) && !lay_out(joint)) return joint;
    tn_joint_release(joint);
    return NULL;
}

void tn_joint_release(tn_joint *joint) {
    if (!joint) return;
    tn_device *device = joint->list.device;
    if (joint->table.plan.prepared) device->backend->unprepare(device, joint->table.plan.prepared);
    plan_table_end(&joint->table);
    core_free(joint->spans, joint->list.count * sizeof *joint->spans);
    core_scope_end(&joint->arrays);
    core_free(joint, sizeof *joint);
}

/* A GPU's table cannot reach a whole on another device, but it reaches a stand-in for it. */
static bool needs_stand_in(const tn_joint *joint, const tn_array *whole) {
    return whole->device != joint->list.device && !core_on_host(joint->list.device);
}

/* Whether the joint's own table serves for this whole. */
static bool suits(const tn_joint *joint, const tn_array *whole) {
    if (!ops_has_shape(whole, joint->whole.ndim, joint->whole.shape)) return false;
    if (needs_stand_in(joint, whole)) return true;
    for (int axis = 0; axis < whole->ndim; axis++) {
        if (core_shape(whole)[axis] > 1 && core_strides(whole)[axis] != joint->whole.strides[axis])
            return false;
    }
    return !overlaps(joint, whole) &&
           ops_table_reaches(&joint->table.plan, joint->list.device, whole);
}

static tn_array *new_whole(const char *function, const tn_joint *joint, tn_dtype dtype) {
    const ops_list *list = &joint->list;
    return ops_target(function, NULL, &list->shape, core_device_dtype(list->device, dtype),
                      &list->order, list->device, false);
}

static tn_status run(const char *function, const tn_joint *joint, const tn_array *whole,
                     bool split) {
    core_note_pieces(joint->list.count, joint->list.arrays);
    plan_pieces plan = joint->table.plan;
    if (!needs_stand_in(joint, whole))
        return ops_run_table(function, &plan, joint->list.device, whole, split);
    tn_array *stand_in = new_whole(function, joint, whole->dtype);
    const tn_status status =
        stand_in ? ops_run_through(function, &plan, stand_in, (tn_array *)whole, split)
                 : core_failed();
    tn_release(stand_in);
    return status;
}

tn_array *tn_joint_read(const tn_joint *joint) {
    if (!joint) {
        core_fail_null("joint_read", "joint");
        return NULL;
    }
    tn_array *result = new_whole("joint_read", joint, joint->list.dtype);
    return result ? ops_finish("joint_read", run("joint_read", joint, result, false), result, NULL)
                  : NULL;
}

tn_status tn_joint_read_into(tn_array *out, const tn_joint *joint) {
    if (!joint) return core_fail_null("joint_read", "joint");
    if (ops_check_out("joint_read", out, &joint->list.shape, joint->list.dtype, NULL))
        return core_failed();
    if (suits(joint, out)) return run("joint_read", joint, out, false);
    ops_list list = joint->list;
    list.function = "joint_read";
    return ops_status(ops_list_join(&list, out));
}

tn_status tn_joint_write(tn_joint *joint, const tn_array *x) {
    if (!joint) return core_fail_null("joint_write", "joint");
    if (ops_check("joint_write", "x", x)) return core_failed();
    bool storable = joint->writable;
    for (uint32_t rest = joint->list.dtypes; rest; rest &= rest - 1)
        storable &= core_same_kind(x->dtype, __builtin_ctz(rest));
    if (storable && suits(joint, x)) return run("joint_write", joint, x, true);
    ops_list list = joint->list;
    list.function = "joint_write";
    return ops_list_split(&list, x);
}
