/* Making arrays and views, and counting their references. */
#include "core/error.h"
#include "core/header.h"
#include "core/likeness.h"
#include "core/recorder.h"

static tn_array none = {.references = 1, .flags = CORE_NONE};

const tn_array *tn_none(void) { return &none; }

tn_status core_check_array(const char *function, const char *argument, const tn_array *x) {
    if (!x) return core_fail_null(function, argument);
    if (x != &none) return TN_OK;
    return core_fail(TN_ERROR_VALUE, "%s: %s is tn_none(), but is not optional", function,
                     argument);
}

tn_status core_check_shape(const char *function, int ndim, const int64_t *shape, tn_dtype dtype,
                           int64_t *size) {
    if (ndim < 0 || ndim > TN_MAX_DIMS)
        return core_fail(TN_ERROR_SHAPE, "%s: an array has 0 to %d axes, not %d", function,
                         TN_MAX_DIMS, ndim);
    if (ndim > 0 && !shape) return core_fail(TN_ERROR_VALUE, "%s: shape is NULL", function);
    /* Extents of 0 are left out of `bytes`, so that an empty array's strides fit too. */
    int64_t count = 1, bytes = core_item_size(dtype);
    for (int axis = 0; axis < ndim; axis++) {
        if (shape[axis] < 0)
            return core_fail(TN_ERROR_SHAPE, "%s: shape %s has a negative extent", function,
                             core_shape_text(ndim, shape).text);
        if (__builtin_mul_overflow(bytes, core_max(shape[axis], 1), &bytes)) {
            return core_fail(TN_ERROR_SHAPE,
                             "%s: shape %s of %s is too large: its size overflows 64 bits",
                             function, core_shape_text(ndim, shape).text, core_dtype_name(dtype));
        }
        count *= shape[axis];
    }
    *size = count;
    return TN_OK;
}

/* Fills the header from a layout, but for what depends on where the elements are. */
CORE_INLINE void describe(tn_array *x, const core_layout *layout, tn_device *device,
                          unsigned size_class) {
    const int ndim = layout->ndim;
    unsigned flags = CORE_DENSE;
    int64_t size = 1, from_end = 1;
    for (int axis = 0, mirror = ndim - 1; axis < ndim; axis++, mirror--) {
        x->dims[axis] = layout->shape[axis];
        x->dims[ndim + axis] = layout->strides[axis];
        if (layout->shape[axis] != 1 && layout->strides[axis] != size) flags &= ~CORE_COLUMN_MAJOR;
        if (layout->shape[mirror] != 1 && layout->strides[mirror] != from_end)
            flags &= ~CORE_ROW_MAJOR;
        size *= layout->shape[axis];
        from_end *= layout->shape[mirror];
    }
    atomic_init(&x->references, 1);
    x->dtype = (uint8_t)layout->dtype;
    x->ndim = (uint8_t)ndim;
    x->flags = (uint8_t)((size == 0 ? CORE_DENSE : flags) | (core_on_host(device) ? CORE_HOST : 0));
    x->block_class = (uint8_t)size_class;
    x->device = device;
    x->data = layout->data;
    x->size = size;
    x->owner = NULL;
    x->likeness = core_likeness_of(x);
}

tn_array *core_header_new(const core_layout *layout, tn_device *device, bool external) {
    const size_t bytes = core_header_bytes(layout->ndim) + (external ? sizeof(core_memory) : 0);
    const unsigned size_class = core_class_of(bytes);
    tn_array *x = core_cache_take(size_class, bytes, 0);
    if (!x) {
        core_fail(TN_ERROR_MEMORY, "out of host memory for an array's header");
        return NULL;
    }
    describe(x, layout, device, size_class);
    if (external) {
        x->flags |= CORE_EXTERNAL;
        *core_header_memory(x) = (core_memory){0};
    }
    return x;
}

void core_header_free(tn_array *x) { core_cache_give(x, x->block_class, 0); }

static tn_array *new_on_host(const char *function, const core_layout *layout, size_t bytes) {
    const size_t offset = core_elements_offset(layout->ndim);
    const bool possible = bytes <= CORE_MAX_BLOCK_BYTES - offset;
    const unsigned size_class = possible ? core_class_of(offset + bytes) : 0;
    tn_array *x = possible ? core_cache_take(size_class, offset + bytes, bytes) : NULL;
    if (!x) {
        core_fail(TN_ERROR_MEMORY, "%s: out of host memory: shape %s of %s needs %zu bytes",
                  function, core_shape_text(layout->ndim, layout->shape).text,
                  core_dtype_name(layout->dtype), bytes);
        return NULL;
    }
    describe(x, layout, &core_host, size_class);
    x->data = (char *)x + offset;

    return x;
}

static tn_array *new_on_device(const core_layout *layout, size_t bytes, tn_device *device) {
    tn_array *x = core_header_new(layout, device, true);
    if (!x) return NULL;
    core_memory *memory = core_header_memory(x);
    if (bytes > 0 && device->backend->allocate(device, bytes, memory)) {
        core_header_free(x);
        return NULL;
    }
    x->data = bytes > 0 ? memory->address : (char *)x;
    core_device_retain(device);
    return x;
}

CORE_INLINE tn_array *new_dense(const char *function, const core_layout *layout, int64_t size,
                                tn_device *device) {
    const size_t bytes = (size_t)(size * core_item_size(layout->dtype));
    tn_array *x = core_on_host(device) ? new_on_host(function, layout, bytes)
                                       : new_on_device(layout, bytes, device);
    if (x) core_note_made(x);
    return x;
}

void core_layout_dense(core_layout *layout, int ndim, const int64_t *shape, tn_dtype dtype,
                       const int *axes) {
    layout->data = NULL;
    layout->dtype = dtype;
    layout->ndim = ndim;
    int64_t stride = 1;
    for (int i = ndim - 1; i >= 0; i--) {
        const int axis = axes ? axes[i] : i;
        layout->shape[axis] = shape[axis];
        layout->strides[axis] = stride;
        stride *= core_max(shape[axis], 1);
    }
}

/* A row-major CPU array that is small enough for a likeness, if this thread has a block for it at
 * hand; otherwise NULL, which is no failure. The arguments may be anything. */
CORE_INLINE tn_array *try_small(int ndim, const int64_t *shape, tn_dtype dtype) {
    if (ndim < 0 || ndim > CORE_MOST_CODED_AXES || (ndim > 0 && !shape) || !core_dtype_valid(dtype))
        return NULL;
    int64_t size = 1, longest = 1;
    uint64_t code = 1;
    for (int axis = 0; axis < ndim; axis++) {
        const int64_t extent = shape[axis];
        if (extent < 1 || extent > CORE_LOOP_LIMIT || size * extent > CORE_LOOP_LIMIT) return NULL;
        size *= extent;
        longest = core_max(longest, extent);
        code = core_code_with(code, (uint64_t)extent);
    }
    const size_t offset = core_elements_offset(ndim),
                 bytes = (size_t)(size * core_item_size(dtype));
    const unsigned size_class = core_class_of(offset + bytes);
    tn_array *x = core_cache_try(size_class, bytes);
    if (!x) return NULL;
    const unsigned order = longest == size ? CORE_DENSE : CORE_ROW_MAJOR;
    atomic_init(&x->references, 1);
    x->dtype = (uint8_t)dtype;
    x->ndim = (uint8_t)ndim;
    x->flags = (uint8_t)(order | CORE_HOST);
    x->block_class = (uint8_t)size_class;
    x->device = &core_host;
    x->data = (char *)x + offset;
    x->size = size;
    x->owner = NULL;
    x->likeness = core_likeness_from(code, order, dtype);
    int64_t stride = 1;
    for (int axis = ndim - 1; axis >= 0; stride *= shape[axis--]) {
        x->dims[axis] = shape[axis];
        x->dims[ndim + axis] = stride;
    }
    return x;
}

static CORE_NOINLINE tn_array *check_and_make(const char *function, int ndim, const int64_t *shape,
                                              tn_dtype dtype, const int *axes, tn_device *device) {
    if (!device) {
        core_fail_null(function, "device");
        return NULL;
    }
    int64_t size;
    const bool plainly_fine = device->has_float64 && core_dtype_valid(dtype);
    if (!plainly_fine && core_check_device_dtype(function, device, dtype)) return NULL;
    if (core_check_shape(function, ndim, shape, dtype, &size)) return NULL;

    core_layout layout;
    core_layout_dense(&layout, ndim, shape, dtype, axes);
    return new_dense(function, &layout, size, device);
}

tn_array *core_array_new(const char *function, int ndim, const int64_t *shape, tn_dtype dtype,
                         const int *axes, tn_device *device) {
    tn_array *x =
        !axes && device == &core_host && !core_recording() ? try_small(ndim, shape, dtype) : NULL;
    return x ? x : check_and_make(function, ndim, shape, dtype, axes, device);
}

tn_array *core_array_like(const char *function, const tn_array *x) {
    core_layout layout;
    core_layout_of(&layout, x);
    return new_dense(function, &layout, x->size, x->device);
}

tn_array *core_array_in_order(const char *function, int ndim, const int64_t *shape, tn_dtype dtype,
                              tn_order order, tn_device *device) {
    if (order == TN_ROW_MAJOR || !device)
        return core_array_new(function, ndim, shape, dtype, NULL, device);
    if (order != TN_COLUMN_MAJOR) {
        core_fail(TN_ERROR_VALUE, "%s: %d is not an order", function, order);
        return NULL;
    }
    int axes[TN_MAX_DIMS];
    for (int i = 0; i < ndim && i < TN_MAX_DIMS; i++) axes[i] = ndim - 1 - i;
    return core_array_new(function, ndim, shape, dtype, axes, device);
}

void core_layout_of(core_layout *layout, const tn_array *x) {
    layout->data = x->data;
    layout->dtype = x->dtype;
    layout->ndim = x->ndim;
    for (int axis = 0; axis < x->ndim; axis++) {
        layout->shape[axis] = core_shape(x)[axis];
        layout->strides[axis] = core_strides(x)[axis];
    }
}

/* No two indices meet if each axis steps past all that the axes of smaller stride can reach. */
bool core_may_self_overlap(const core_layout *layout) {
    bool overlap = false;
    for (int axis = 0; axis < layout->ndim; axis++) {
        if (layout->shape[axis] == 0) return false;
        if (layout->shape[axis] == 1) continue;
        const int64_t stride = core_abs(layout->strides[axis]);
        int64_t reach = 0;
        for (int other = 0; other < layout->ndim; other++) {
            if (other == axis || layout->shape[other] <= 1) continue;
            const int64_t step = core_abs(layout->strides[other]);
            if (step <= stride) reach += step * (layout->shape[other] - 1);
        }
        overlap |= stride <= reach;
    }
    return overlap;
}

tn_array *core_view(const tn_array *base, const core_layout *layout) {
    tn_array *view = core_header_new(layout, base->device, false);
    if (!view) return NULL;
    view->owner = tn_retain(core_root(base));
    view->flags |= base->flags & CORE_READ_ONLY;
    if (view->size == 0) view->data = base->data;
    if (view->flags & CORE_DENSE) return view;
    bool suspect = base->flags & CORE_SELF_OVERLAP;
    for (int axis = 0; axis < layout->ndim; axis++) suspect |= layout->strides[axis] == 0;
    if (suspect && core_may_self_overlap(layout)) view->flags |= CORE_SELF_OVERLAP;
    return view;
}

tn_array *core_proxy(const tn_array *x) {
    core_layout layout;
    core_layout_of(&layout, x);
    tn_array *proxy = core_header_new(&layout, x->device, true);
    if (!proxy) return NULL;
    tn_array *root = proxy->owner = tn_retain(core_root(x));
    proxy->flags |= x->flags & (CORE_UNWRITABLE | CORE_WEAK);
    const core_memory *memory = core_memory_of(x);
    *core_header_memory(proxy) =
        memory ? *memory : (core_memory){.address = root->data, .bytes = core_bytes(root)};
    return proxy;
}

const core_memory *core_memory_of(const tn_array *x) {
    tn_array *root = core_root(x);
    return root->flags & CORE_EXTERNAL ? core_header_memory(root) : NULL;
}

tn_array *tn_retain(const tn_array *x) {
    tn_array *shared = (tn_array *)x;
    if (shared) {
        atomic_fetch_add_explicit(&shared->references, 1, memory_order_relaxed);
    } else {
        core_fail_null("retain", "x");
    }
    return shared;
}

static CORE_NOINLINE void free_external(tn_array *x) {
    const core_memory memory = *core_header_memory(x);
    tn_device *device = x->device;
    core_header_free(x);
    if (!core_on_host(device) && memory.address) {
        device->backend->free(device, &memory);
    } else if (memory.release) {
        memory.release(memory.context);
    }
    core_device_release(device);
}

/* A release callback may release another wrapped array, and so on without limit. Those wait in a
 * list, linked through `owner`, for the outermost call, so that the stack stays shallow. */
static CORE_NOINLINE void free_wrapped(tn_array *x) {
    core_thread *self = core_thread_own();
    if (!self) {
        free_external(x);
        return;
    }
    x->owner = self->dying;
    self->dying = x;
    if (self->releasing) return;
    self->releasing = true;
    while (self->dying) {
        x = self->dying;
        self->dying = x->owner;
        free_external(x);
    }
    self->releasing = false;
}

static CORE_NOINLINE void destroy(tn_array *x) {
    tn_array *owner = x->owner;
    if (owner) {
        core_header_free(x);
        tn_release(owner);
    } else if (x == &none) {
        return;
    } else if (core_header_memory(x)->release) {
        free_wrapped(x);
    } else if (x->flags & CORE_HOST) {
        core_header_free(x);
    } else {
        free_external(x);
    }
}

void tn_release(tn_array *x) {
    if (!x) return;
    /* A sole owner races with nobody, so it needs no read-modify-write. */
    if (CORE_UNLIKELY(atomic_load_explicit(&x->references, memory_order_acquire) != 1) &&
        atomic_fetch_sub_explicit(&x->references, 1, memory_order_acq_rel) != 1)
        return;
    if (CORE_UNLIKELY(x->owner) || CORE_UNLIKELY(x->flags & (CORE_EXTERNAL | CORE_NONE))) {
        destroy(x);
    } else {
        core_cache_give(x, x->block_class, core_bytes(x));
    }
}
