/* Arrays on other owners' memory, and describing an array's memory to others. */
#include "core/error.h"
#include "core/likeness.h"
#include "core/recorder.h"

#include <inttypes.h>

static tn_status check_struct(const char *function, const tn_memory *memory) {
    if (!memory) return core_fail(TN_ERROR_VALUE, "%s: memory is NULL", function);
    if (memory->struct_size >= sizeof(tn_memory)) return TN_OK;
    return core_fail(TN_ERROR_VALUE, "%s: memory->struct_size is %zu; set it to sizeof(tn_memory)",
                     function, memory->struct_size);
}

/* Whether every element of a layout that has some lies within the memory. */
static bool fits(const tn_memory *memory, const core_layout *layout) {
    if (memory->byte_offset > memory->bytes || memory->byte_offset > INT64_MAX) return false;
    const int64_t item = core_item_size(layout->dtype);
    int64_t low = (int64_t)memory->byte_offset, high;
    bool overflow = __builtin_add_overflow(low, item, &high);
    for (int axis = 0; axis < layout->ndim; axis++) {
        int64_t reach;
        overflow |=
            __builtin_mul_overflow(layout->strides[axis], (layout->shape[axis] - 1) * item, &reach);
        int64_t *end = reach < 0 ? &low : &high;
        overflow |= __builtin_add_overflow(*end, reach, end);
    }
    return !overflow && low >= 0 && (uint64_t)high <= memory->bytes;
}

static tn_status check_elements(const tn_memory *memory, const core_layout *layout) {
    if (!memory->handle) return core_fail(TN_ERROR_VALUE, "wrap: memory->handle is NULL");
    if (!fits(memory, layout)) {
        return core_fail(TN_ERROR_VALUE,
                         "wrap: shape %s with strides %s of %s at byte_offset %zu reaches outside "
                         "the memory's %zu bytes",
                         core_shape_text(layout->ndim, layout->shape).text,
                         core_shape_text(layout->ndim, layout->strides).text,
                         core_dtype_name(layout->dtype), memory->byte_offset, memory->bytes);
    }
    /* A cl_mem is not an address, and a buffer's start is aligned for every type. */
    const uintptr_t start = memory->device->family == CORE_OPENCL ? 0 : (uintptr_t)memory->handle;
    const unsigned alignment = core_dtypes[layout->dtype].alignment;
    if (((start + memory->byte_offset) & (alignment - 1)) == 0) return TN_OK;
    return core_fail(TN_ERROR_VALUE,
                     "wrap: the first element is not aligned to %u bytes, as %s must be", alignment,
                     core_dtype_name(layout->dtype));
}

/* A stride that is never stepped along could be anything, and is replaced if later arithmetic on
 * it could overflow. */
static void lay_out(core_layout *layout, const int64_t *shape, const int64_t *strides, bool empty) {
    int64_t dense = 1;
    for (int axis = layout->ndim - 1; axis >= 0; axis--) {
        const bool given =
            strides && !empty &&
            (shape[axis] > 1 || (strides[axis] < INT32_MAX && strides[axis] > INT32_MIN));
        layout->shape[axis] = shape[axis];
        layout->strides[axis] = given ? strides[axis] : dense;
        dense *= core_max(shape[axis], 1);
    }
}

static CORE_NOINLINE tn_array *wrap_any(const tn_memory *memory, int ndim, const int64_t *shape,
                                        const int64_t *strides, tn_dtype dtype) {
    if (check_struct("wrap", memory)) return NULL;
    tn_device *device = memory->device;
    if (!device) {
        core_fail_null("wrap", "memory->device");
        return NULL;
    }
    if (memory->flags & ~(uint64_t)TN_MEMORY_READ_ONLY) {
        core_fail(TN_ERROR_VALUE, "wrap: memory->flags is %#" PRIx64 ", which has unknown bits",
                  memory->flags);
        return NULL;
    }
    int64_t size;
    if (core_check_device_dtype("wrap", device, dtype) ||
        core_check_shape("wrap", ndim, shape, dtype, &size))
        return NULL;
    core_layout layout;
    layout.data = NULL;
    layout.dtype = dtype;
    layout.ndim = ndim;
    lay_out(&layout, shape, strides, size == 0);
    if (size > 0 && check_elements(memory, &layout)) return NULL;

    tn_array *x = core_header_new(&layout, device, true);
    if (!x) return NULL;
    core_memory *held = core_header_memory(x);
    *held = (core_memory){.release = memory->release, .context = memory->context};
    if (size > 0 && core_on_host(device)) {
        held->address = memory->handle;
        held->bytes = memory->bytes;
    } else if (size > 0 && device->backend->wrap(device, memory, held)) {
        core_header_free(x);
        return NULL;
    }
    x->data = size > 0 ? held->address + memory->byte_offset : (char *)x;
    if (memory->flags & TN_MEMORY_READ_ONLY) x->flags |= CORE_READ_ONLY;
    if (!(x->flags & CORE_DENSE) && core_may_self_overlap(&layout)) x->flags |= CORE_SELF_OVERLAP;
    core_device_retain(device);
    core_note_wrapped(x);
    return x;
}

/* The same for row-major elements at the start of host memory, of which a binding wraps thousands
 * for one join. Anything else, and so every error, gives NULL, as does an empty cache. ndim is a
 * constant where this is inlined for the usual ranks. */
CORE_INLINE tn_array *try_dense(const tn_memory *memory, int ndim, const int64_t *shape,
                                tn_dtype dtype) {
    int64_t size = 1, bytes;
    int long_axes = 0;
    for (int axis = 0; axis < ndim; axis++) {
        if (shape[axis] < 1 || __builtin_mul_overflow(size, shape[axis], &size)) return NULL;
        long_axes += shape[axis] > 1;
    }
    if (__builtin_mul_overflow(size, core_item_size(dtype), &bytes) ||
        (uint64_t)bytes > memory->bytes ||
        (uintptr_t)memory->handle & (core_dtypes[dtype].alignment - 1U))
        return NULL;
    const unsigned size_class = core_class_of(core_header_bytes(ndim) + sizeof(core_memory));
    tn_array *x = core_cache_try(size_class, 0);
    if (!x) return NULL;
    atomic_init(&x->references, 1);
    x->dtype = (uint8_t)dtype;
    x->ndim = (uint8_t)ndim;
    x->flags = CORE_HOST | CORE_EXTERNAL | (long_axes > 1 ? CORE_ROW_MAJOR : CORE_DENSE) |
               (memory->flags ? CORE_READ_ONLY : 0);
    x->block_class = (uint8_t)size_class;
    x->device = &core_host;
    x->data = memory->handle;
    x->size = size;
    x->owner = NULL;
    int64_t stride = 1;
    for (int axis = ndim - 1; axis >= 0; axis--) {
        x->dims[axis] = shape[axis];
        x->dims[ndim + axis] = stride;
        stride *= shape[axis];
    }
    x->likeness = core_likeness_of(x);
    *core_header_memory(x) = (core_memory){.address = memory->handle,
                                           .bytes = memory->bytes,
                                           .release = memory->release,
                                           .context = memory->context};
    return x;
}

tn_array *tn_wrap(const tn_memory *memory, int ndim, const int64_t *shape, const int64_t *strides,
                  tn_dtype dtype) {
    tn_array *x = NULL;
    if (!strides && shape && memory && memory->struct_size >= sizeof *memory &&
        memory->device == &core_host && memory->handle && memory->byte_offset == 0 &&
        memory->flags <= TN_MEMORY_READ_ONLY && core_dtype_valid(dtype) && !core_recording()) {
        if (ndim == 1)
            x = try_dense(memory, 1, shape, dtype);
        else if (ndim == 2)
            x = try_dense(memory, 2, shape, dtype);
        else if (ndim >= 0 && ndim <= TN_MAX_DIMS)
            x = try_dense(memory, ndim, shape, dtype);
    }
    return x ? x : wrap_any(memory, ndim, shape, strides, dtype);
}

tn_status tn_memory_of(tn_memory *memory, const tn_array *x) {
    if (core_check_array("memory_of", "x", x)) return core_failed();
    if (!memory) return core_fail(TN_ERROR_VALUE, "memory_of: memory is NULL");
    if (memory->struct_size != 0 && check_struct("memory_of", memory)) return core_failed();
    if (core_check_expose("memory_of", x)) return core_failed();
    tn_memory found = {.struct_size = sizeof found,
                       .device = x->device,
                       .flags = x->flags & CORE_UNWRITABLE ? TN_MEMORY_READ_ONLY : 0};
    const core_memory *held = core_memory_of(x);
    const tn_array *root = core_root(x);
    if (x->flags & CORE_HOST) {
        const bool foreign = held && held->address;
        found.handle = foreign ? held->address : root->data;
        found.bytes = foreign ? held->bytes : core_bytes(root);
        found.byte_offset = (size_t)(x->data - (char *)found.handle);
    } else if (held->address && x->device->backend->describe(x->device, held, x->data, &found)) {
        return core_failed();
    }
    *memory = found;
    return TN_OK;
}
