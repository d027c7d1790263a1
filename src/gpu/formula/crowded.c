/* Placing the stand-ins of a crowded member, and copying to and from them. */
#include "gpu/formula/crowded.h"

#include "gpu/runtime/memory.h"

#include <stdlib.h>

/* An operand's elements, each once and with positive strides. */
typedef struct {
    plan_space space;
    plan_view view;
    int64_t before,
        bytes; /* from the lowest to the operand's first, and to the end of the highest */
} footprint;

static footprint footprint_of(const gpu_formula_layout *layout, const plan_formula *plan,
                              int64_t member, int slot) {
    const int64_t operand = member * plan->operand_count + slot;
    const tn_dtype dtype = layout->operands[slot].dtype;
    const int64_t size = core_item_size(dtype);
    footprint found = {.space.size = 1, .view.dtype = dtype, .bytes = size};
    for (int axis = 0; axis < plan->ndim; axis++) {
        const int64_t extent = plan->shapes[member * plan->ndim + axis];
        const int64_t stride = plan->strides[operand * plan->ndim + axis];
        if (extent == 1 || stride == 0) continue;
        const int64_t reach = (extent - 1) * core_abs(stride) * size;
        found.before += stride < 0 ? reach : 0;
        found.bytes += reach;
        found.view.strides[found.space.ndim] = core_abs(stride);
        found.space.shape[found.space.ndim++] = extent;
        found.space.size *= extent;
    }
    found.view.data = (char *)(uintptr_t)plan->words[operand] - found.before;
    return found;
}

/* Returns the bytes of scratch memory, and sets the stand-ins once that exists. The first operands
 * stay, as many as leave a buffer for the rest. */
static int64_t place(gpu_crowd *crowd, const gpu_formula_layout *layout, const plan_formula *plan,
                     int64_t member) {
    int64_t bytes = 0;
    for (int slot = 0, addresses = 0; slot < plan->operand_count; slot++) {
        if (!layout->operands[slot].address || ++addresses < GPU_FORMULA_BUFFERS) continue;
        const footprint found = footprint_of(layout, plan, member, slot);
        if (crowd->scratch.address)
            crowd->stand_ins[slot] = crowd->scratch.address + bytes + found.before;
        bytes += core_round_up(found.bytes, GPU_ALIGNMENT);
    }
    return bytes;
}

gpu_crowd *gpu_crowd_make(tn_device *device, const gpu_formula_layout *layout,
                          const plan_formula *plan, int64_t member) {
    gpu_crowd *crowd = calloc(1, sizeof *crowd + plan->operand_count * sizeof(char *));
    if (!crowd) {
        gpu_formula_lacks_memory();
        return NULL;
    }
    if (gpu_allocate(device, place(crowd, layout, plan, member), &crowd->scratch)) {
        free(crowd);
        return NULL;
    }
    place(crowd, layout, plan, member);
    return crowd;
}

void gpu_crowd_release(gpu_crowd *crowd, tn_device *device) {
    if (crowd) gpu_free(device, &crowd->scratch);
    free(crowd);
}

tn_status gpu_crowd_copy(const gpu_crowd *crowd, tn_device *device,
                         const gpu_formula_layout *layout, const plan_formula *plan, int64_t member,
                         bool back) {
    tn_status status = TN_OK;
    for (int slot = 0; slot < plan->operand_count && !status; slot++) {
        const gpu_formula_operand *operand = &layout->operands[slot];
        if (!crowd->stand_ins[slot] || !(back ? operand->stored : operand->loaded)) continue;
        const footprint found = footprint_of(layout, plan, member, slot);
        plan_map copy = {SCALAR_OP_COPY, operand->dtype, 1,
                         found.space,    found.view,     .inputs[0].view = found.view};
        (back ? &copy.inputs[0].view : &copy.out)->data = crowd->stand_ins[slot] - found.before;
        status = device->backend->map(device, &copy);
    }
    return status;
}
