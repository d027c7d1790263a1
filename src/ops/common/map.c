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

/* A constant is rounded to `dtype`, and passed as `computed`. */
static void set_input(plan_input *input, const ops_input *given, const tn_array *x, int ndim,
                      tn_dtype dtype, tn_dtype computed) {
    if (x && !ops_is_weak(x)) {
        input->source = PLAN_MEMORY;
        input->view.data = x->data;
        input->view.dtype = x->dtype;
        ops_broadcast_strides(input->view.strides, ndim, x, x->ndim);
        return;
    }
    for (int axis = 0; axis < ndim; axis++)
        input->view.strides[axis] = given->strides ? given->strides[axis] : 0;
    if (given->strides) {
        input->source = PLAN_INDEX;
        input->view.data = NULL;
        input->view.dtype = TN_INT64;
        input->value = given->value;
    } else {
        set_constant(input, x ? (const void *)x->data : &given->value, x ? x->dtype : given->dtype,
                     dtype, computed);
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
    plan.space.ndim = out->ndim;
    plan.out.data = out->data;
    plan.out.dtype = out->dtype;
    for (int axis = 0; axis < out->ndim; axis++) {
        plan.space.shape[axis] = core_shape(out)[axis];
        plan.out.strides[axis] = core_strides(out)[axis];
    }

    const tn_array *arrays[SCALAR_MAX_INPUTS] = {NULL};
    tn_array *copies[SCALAR_MAX_INPUTS];
    int copy_count = 0;
    tn_status status = TN_OK;
    for (int i = 0; i < plan.input_count && !status; i++) {
        const tn_array *x = inputs[i].array;
        if (x && plan_hazard(out, x)) {
            x = copies[copy_count++] = ops_copy(function, x, x->dtype, x->device);
            status = ops_status(x);
        }
        arrays[i] = x;
        if (!status)
            set_input(&plan.inputs[i], &inputs[i], x, out->ndim, scalar_input_dtype(op, dtype, i),
                      scalar_input_dtype(op, plan.dtype, i));
    }
    if (!status) {
        if (core_recording()) note_operands(&plan, dtype, out, arrays);
        simplify(&plan);
        status = plan_run_map(out->device, &plan);
    }
    while (copy_count > 0) tn_release(copies[--copy_count]);
    return status;
}
