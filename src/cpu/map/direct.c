/* Runs a small map where its operands lie: a copy as one block, and any other operation by a call
 * of its loop for each row. The loops are those of the tiles, and so are the bits. */
#include "cpu/map/direct.h"

#include "cpu/copy/copy.h"
#include "cpu/map/table.h"
#include "cpu/runtime/threads.h"

/* This many calls of a loop cost about as much as choosing tiles and gathering rows into one. */
enum { FEW_ROWS = 12 };

static const char *first_element(const plan_input *input) {
    return input->source == PLAN_CONSTANT ? (const char *)&input->value : input->view.data;
}

static void copy(const plan_map *plan) {
    const plan_space *space = &plan->space;
    const plan_view *out = &plan->out, *x = &plan->inputs[0].view;
    const char *from = first_element(&plan->inputs[0]);
    if (space->ndim > 1)
        cpu_copy_block(space->ndim, space->shape, out->data, out->dtype, out->strides, from,
                       x->dtype, x->strides);
    else
        cpu_copy_run(out->data, out->dtype, space->ndim ? out->strides[0] : 1, from, x->dtype,
                     space->ndim ? x->strides[0] : 1, space->size);
}

static bool compute(const plan_map *plan) {
    const int last = plan->space.ndim - 1, count = plan->input_count;
    const int64_t rows = last > 0 ? plan->space.shape[0] : 1;
    if (last > 1 || rows > FEW_ROWS || (last >= 0 && plan->out.strides[last] != 1) ||
        plan->out.dtype != scalar_result_dtype(plan->op, plan->dtype))
        return false;
    const void *from[SCALAR_MAX_INPUTS] = {NULL};
    unsigned constants = 0;
    for (int i = 0; i < count; i++) {
        const plan_input *input = &plan->inputs[i];
        const int64_t stride = last >= 0 ? input->view.strides[last] : 1;
        /* Only loops of several inputs take constants. */
        if (input->source == PLAN_INDEX || (stride != 1 && (stride != 0 || count == 1)) ||
            input->view.dtype != scalar_input_dtype(plan->op, plan->dtype, i))
            return false;
        from[i] = first_element(input);
        constants |= (unsigned)(stride == 0) << i;
    }
    core_map_loop *binary = cpu_maps.binary[plan->op][plan->dtype];
    const int64_t length = last >= 0 ? plan->space.shape[last] : 1;
    char *out = plan->out.data;
    for (int64_t row = 1;; row++) {
        if (binary)
            binary(out, from[0], from[count - 1], length, (core_constant)constants);
        else
            cpu_maps.variadic[plan->op][plan->dtype](out, from, length, constants);
        if (row == rows) return true;
        out += plan->out.strides[0] * core_item_size(plan->out.dtype);
        for (int i = 0; i < count; i++) {
            const plan_view *view = &plan->inputs[i].view;
            from[i] = (const char *)from[i] + view->strides[0] * core_item_size(view->dtype);
        }
    }
}

bool cpu_map_directly(const plan_map *plan) {
    if (plan->space.size > CORE_LOOP_LIMIT || cpu_threads_for(plan->space.size) > 1) return false;
    if (plan->op != SCALAR_OP_COPY || plan->inputs[0].source == PLAN_INDEX) return compute(plan);
    copy(plan);
    return true;
}
