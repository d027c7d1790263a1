/* The one way from an element-wise operation to a back end. */
#include "ops/common/map.h"

#include "ops/common/assign.h"
#include "plan/overlap.h"
#include "plan/run.h"
#include "plan/simplify.h"

static void set_constant(plan_input *input, const void *value, tn_dtype from, tn_dtype dtype,
                         tn_dtype computed) {
    input->source = PLAN_CONSTANT;
    input->view.data = NULL;
    input->view.dtype = computed;
    input->value = (scalar_value){0};
    scalar_convert(&input->value, dtype, value, from);
    if (dtype == computed) return;
    const scalar_value rounded = input->value;
    scalar_convert(&input->value, computed, &rounded, dtype);
}

static bool is_in_memory(const tn_array *x) { return x && !ops_is_weak(x); }

/* All but the strides. A constant is rounded to `dtype`, and passed in the plan's. */
static void set_input(plan_map *plan, int i, const ops_input *given, const tn_array *x,
                      tn_dtype dtype) {
    plan_input *input = &plan->inputs[i];
    if (is_in_memory(x)) {
        input->source = PLAN_MEMORY;
        input->view.data = x->data;
        input->view.dtype = x->dtype;
    } else if (given->strides) {
        input->source = PLAN_INDEX;
        input->view.data = NULL;
        input->view.dtype = TN_INT64;
        input->value = given->value;
    } else {
        const tn_dtype rounded = scalar_input_dtype(plan->op, dtype, i);
        set_constant(input, x ? (const void *)x->data : &given->value, x ? x->dtype : given->dtype,
                     rounded,
                     dtype == plan->dtype ? rounded : scalar_input_dtype(plan->op, plan->dtype, i));
    }
}

/* Whether an input goes through a dense out's elements in their order, or is one for all. */
static bool is_flat(const tn_array *out, const ops_input *given, const tn_array *x) {
    if (!x) return !given->strides;
    return x->size == 1 || (x->size == out->size && x->flags & out->flags & CORE_DENSE);
}

/* What `simplify` would make of such inputs. */
static void set_flat_space(plan_map *plan, const tn_array *out, const tn_array *const *arrays) {
    plan->space.ndim = out->size > 1;
    plan->space.size = plan->space.shape[0] = out->size;
    plan->out.strides[0] = 1;
    for (int i = 0; i < plan->input_count; i++)
        plan->inputs[i].view.strides[0] = arrays[i] && arrays[i]->size > 1;
}

static void set_space(plan_map *plan, const tn_array *out, const ops_input *inputs,
                      const tn_array *const *arrays) {
    const int ndim = plan->space.ndim = out->ndim;
    for (int axis = 0; axis < ndim; axis++) {
        plan->space.shape[axis] = core_shape(out)[axis];
        plan->out.strides[axis] = core_strides(out)[axis];
    }
    for (int i = 0; i < plan->input_count; i++) {
        int64_t *strides = plan->inputs[i].view.strides;
        if (is_in_memory(arrays[i])) {
            ops_broadcast_strides(strides, ndim, arrays[i], arrays[i]->ndim);
            continue;
        }
        for (int axis = 0; axis < ndim; axis++)
            strides[axis] = inputs[i].strides ? inputs[i].strides[axis] : 0;
    }
}

static void simplify(plan_map *plan) {
    int64_t *strides[1 + SCALAR_MAX_INPUTS] = {plan->out.strides};
    int64_t shifts[1 + SCALAR_MAX_INPUTS];
    for (int i = 0; i < plan->input_count; i++) strides[1 + i] = plan->inputs[i].view.strides;
    plan_simplify(&plan->space, 1 + plan->input_count, strides, shifts);
    plan->out.data += shifts[0] * core_item_size(plan->out.dtype);
    for (int i = 0; i < plan->input_count; i++) {
        plan_input *input = &plan->inputs[i];
        if (input->source == PLAN_MEMORY)
            input->view.data += shifts[1 + i] * core_item_size(input->view.dtype);
        if (input->source == PLAN_INDEX) input->value.u64 += (uint64_t)shifts[1 + i];
    }
}

static CORE_COLD void note_operands(const plan_map *plan, tn_dtype dtype, const tn_array *out,
                                    const tn_array *const *arrays) {
    core_note_operand(out);
    for (int i = 0; i < SCALAR_MAX_INPUTS; i++) {
        if (arrays[i] && ops_is_weak(arrays[i]))
            core_note_constant(i, arrays[i], scalar_input_dtype(plan->op, dtype, i),
                               scalar_input_dtype(plan->op, plan->dtype, i));
        else
            core_note_operand(arrays[i]);
    }
}

tn_status ops_map(const char *function, scalar_op op, tn_dtype dtype, tn_array *out,
                  const ops_input *inputs) {
    if (out->size == 0) return TN_OK;
    plan_map plan;
    plan.op = op;
    plan.dtype = op == SCALAR_OP_COPY ? dtype : core_compute_dtype(dtype);
    plan.input_count = scalar_input_count(op);
    plan.out.data = out->data;
    plan.out.dtype = out->dtype;

    const tn_array *arrays[SCALAR_MAX_INPUTS] = {NULL};
    tn_array *copies[SCALAR_MAX_INPUTS];
    int copy_count = 0;
    tn_status status = TN_OK;
    bool flat = out->flags & CORE_DENSE;
    for (int i = 0; i < plan.input_count; i++) {
        const tn_array *x = inputs[i].array;
        if (x && plan_hazard(out, x)) {
            x = copies[copy_count++] = ops_copy(function, x, x->dtype, x->device);
            status = ops_status(x);
            if (status) break;
        }
        arrays[i] = x;
        set_input(&plan, i, &inputs[i], x, dtype);
        flat &= is_flat(out, &inputs[i], x);
    }
    if (!status) {
        if (core_recording()) note_operands(&plan, dtype, out, arrays);
        if (flat) {
            set_flat_space(&plan, out, arrays);
        } else {
            set_space(&plan, out, inputs, arrays);
            simplify(&plan);
        }
        status = plan_run_map(out->device, &plan);
    }
    while (copy_count > 0) tn_release(copies[--copy_count]);
    return status;
}
