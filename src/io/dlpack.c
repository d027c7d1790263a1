/* Exchanges arrays with other libraries through DLPack, in the versioned and the legacy form. An
 * import is a tn_wrap whose release calls the deleter. */
#include "core/array.h"
#include "core/error.h"
#include "core/pool.h"
#include "core/recorder.h"
#include "shared/dlpack_abi.h"

#include <stdio.h>
#include <string.h>

static uint8_t code_of(tn_dtype dtype) {
    if (dtype == TN_BOOL) return DL_BOOL;
    if (dtype == TN_BFLOAT16) return DL_BFLOAT;
    if (core_is_complex(dtype)) return DL_COMPLEX;
    if (core_is_floating(dtype)) return DL_FLOAT;
    return core_is(dtype, TN_KIND_SIGNED_INTEGER) ? DL_INT : DL_UINT;
}

tn_status tn_device_to_dlpack(int32_t *type, int32_t *id, const tn_device *device) {
    static const int32_t types[] = {
        [CORE_CPU] = DL_CPU, [CORE_CUDA] = DL_CUDA, [CORE_OPENCL] = DL_OPENCL};
    if (!device) return core_fail_null("device_to_dlpack", "device");
    if (!type || !id)
        return core_fail(TN_ERROR_VALUE, "device_to_dlpack: %s is NULL", type ? "id" : "type");
    *type = types[device->family];
    *id = device->ordinal;
    return TN_OK;
}

tn_device *tn_device_from_dlpack(int32_t type, int32_t id) {
    if (type == DL_CPU || type == DL_CUDA_HOST || type == DL_ROCM_HOST) return tn_cpu();
    if (type != DL_CUDA && type != DL_CUDA_MANAGED && type != DL_OPENCL) {
        core_fail(TN_ERROR_UNSUPPORTED,
                  "device_from_dlpack: device type %d is not the CPU, CUDA or OpenCL", type);
        return NULL;
    }
    char name[32];
    (void)snprintf(name, sizeof name, "%s:%d", type == DL_OPENCL ? "opencl" : "cuda", id);
    return tn_device_find(name);
}

/* ---- Export */

/* One block holds all that a consumer sees. It has its own shape and strides, since DLPack does not
 * make them const. */
typedef struct {
    union {
        dl_legacy legacy;
        dl_versioned versioned;
    };
    tn_array *array;
    int64_t dims[];
} loan;

static size_t loan_bytes(const tn_array *x) { return sizeof(loan) + 2 * sizeof(int64_t) * x->ndim; }

static void end_loan(loan *lent) {
    tn_array *x = lent->array;
    core_free(lent, loan_bytes(x));
    tn_release(x);
}

static void delete_legacy(dl_legacy *self) { end_loan(self->context); }
static void delete_versioned(dl_versioned *self) { end_loan(self->context); }

static loan *lend(dl_tensor *tensor, const tn_array *x) {
    *tensor = (dl_tensor){.ndim = x->ndim,
                          .code = code_of(x->dtype),
                          .bits = (uint8_t)(8 * core_item_size(x->dtype)),
                          .lanes = 1};
    tn_memory memory = {.struct_size = sizeof memory};
    if (tn_device_to_dlpack(&tensor->device_type, &tensor->device_id, x->device) ||
        (x->size && tn_memory_of(&memory, x)))
        return NULL;
    /* Consumers have been known to ignore byte_offset, so only a cl_mem relies on it. */
    bool opaque = x->device->family == CORE_OPENCL || !memory.handle;
    tensor->data = opaque ? memory.handle : (char *)memory.handle + memory.byte_offset;
    tensor->byte_offset = opaque ? memory.byte_offset : 0;

    loan *lent = core_allocate(loan_bytes(x));
    if (!lent) return NULL;
    lent->array = tn_retain(x);
    memcpy(lent->dims, x->dims, 2 * sizeof(int64_t) * x->ndim);
    tensor->shape = lent->dims;
    tensor->strides = lent->dims + x->ndim;
    return lent;
}

struct DLManagedTensorVersioned *tn_to_dlpack(const tn_array *x) {
    dl_tensor tensor;
    loan *lent = core_check_array("to_dlpack", "x", x) ? NULL : lend(&tensor, x);
    if (!lent) return NULL;
    uint64_t flags = x->flags & CORE_UNWRITABLE ? DL_READ_ONLY : 0;
    lent->versioned = (dl_versioned){DL_MAJOR, DL_MINOR, lent, delete_versioned, flags, tensor};
    return (struct DLManagedTensorVersioned *)&lent->versioned;
}

struct DLManagedTensor *tn_to_dlpack_legacy(const tn_array *x) {
    if (core_check_array("to_dlpack_legacy", "x", x)) return NULL;
    if (x->flags & CORE_UNWRITABLE) {
        core_fail(TN_ERROR_UNSUPPORTED, "to_dlpack_legacy: x is read-only, which only the "
                                        "versioned form of DLPack can say");
        return NULL;
    }
    dl_tensor tensor;
    loan *lent = lend(&tensor, x);
    if (!lent) return NULL;
    lent->legacy = (dl_legacy){tensor, lent, delete_legacy};
    return (struct DLManagedTensor *)&lent->legacy;
}

/* ---- Import */

/* Fills all but the layout's data, and counts the elements. */
static tn_status read_layout(core_layout *layout, int64_t *size, const dl_tensor *tensor) {
    layout->dtype = TN_DEFAULT_DTYPE;
    for (tn_dtype dtype = TN_BOOL; !layout->dtype && dtype < CORE_DTYPE_COUNT; dtype++)
        if (tensor->bits == 8 * core_item_size(dtype) && tensor->code == code_of(dtype))
            layout->dtype = dtype;
    if (!layout->dtype || tensor->lanes != 1)
        return core_fail(TN_ERROR_UNSUPPORTED,
                         "from_dlpack: Tenon has no dtype of code %d, %d bits and %d lanes",
                         tensor->code, tensor->bits, tensor->lanes);
    if (core_check_shape("from_dlpack", tensor->ndim, tensor->shape, layout->dtype, size))
        return core_failed();
    layout->ndim = tensor->ndim;
    int64_t dense = 1;
    for (int axis = layout->ndim - 1; axis >= 0 && *size; axis--) {
        layout->shape[axis] = tensor->shape[axis];
        /* An axis of extent 1 may have any stride. */
        layout->strides[axis] =
            tensor->strides && tensor->shape[axis] > 1 ? tensor->strides[axis] : dense;
        dense *= tensor->shape[axis];
    }
    return TN_OK;
}

/* Sets the memory's handle, bytes and byte_offset to take in every element. */
static tn_status find_memory(tn_memory *memory, const core_layout *layout,
                             const dl_tensor *tensor) {
    if (!tensor->data) return core_fail(TN_ERROR_VALUE, "from_dlpack: the tensor's data is NULL");
    int64_t item = core_item_size(layout->dtype), below = 0, above = item, reach, bytes;
    bool overflow = tensor->byte_offset > INT64_MAX;
    for (int axis = 0; axis < layout->ndim; axis++) {
        overflow |=
            __builtin_mul_overflow(layout->strides[axis], (layout->shape[axis] - 1) * item, &reach);
        overflow |= reach < 0 ? __builtin_sub_overflow(below, reach, &below)
                              : __builtin_add_overflow(above, reach, &above);
    }
    bool opaque = memory->device->family == CORE_OPENCL;
    if (opaque) below = (int64_t)tensor->byte_offset;
    if (overflow || __builtin_add_overflow(below, above, &bytes))
        return core_fail(TN_ERROR_VALUE, "from_dlpack: the tensor's offsets overflow 64 bits");
    memory->handle = opaque ? tensor->data : (char *)tensor->data + tensor->byte_offset - below;
    memory->byte_offset = (size_t)below;
    memory->bytes = (size_t)bytes;
    return TN_OK;
}

/* Copies host elements that lack C's alignment, and which no kernel may therefore read. */
static void copy_misaligned(tn_array *to, const char *from, const core_layout *layout) {
    int64_t item = core_item_size(layout->dtype), run = 1, index[TN_MAX_DIMS] = {0};
    int outer = layout->ndim;
    while (outer > 0 && layout->strides[outer - 1] == run) run *= layout->shape[--outer];
    for (int64_t done = 0, offset = 0; done < to->size; done += run) {
        memcpy(to->data + done * item, from + offset * item, (size_t)(run * item));
        int axis = outer - 1;
        for (; axis >= 0 && index[axis] + 1 == layout->shape[axis]; index[axis--] = 0)
            offset -= index[axis] * layout->strides[axis];
        if (axis < 0) break;
        index[axis]++;
        offset += layout->strides[axis];
    }
}

/* `memory` has its release and flags. `own` is Tenon's loan behind the tensor, or NULL. */
static tn_array *borrow(const dl_tensor *tensor, tn_memory *memory, const loan *own) {
    /* A device id cannot name an adopted context. */
    memory->device =
        own ? own->array->device : tn_device_from_dlpack(tensor->device_type, tensor->device_id);
    core_layout layout;
    int64_t size;
    if (!memory->device || read_layout(&layout, &size, tensor) ||
        (size && find_memory(memory, &layout, tensor)))
        return NULL;
    bool misaligned = core_on_host(memory->device) &&
                      ((uintptr_t)memory->handle & (core_dtypes[layout.dtype].alignment - 1U)) != 0;
    if (size && !misaligned)
        return tn_wrap(memory, layout.ndim, layout.shape, layout.strides, layout.dtype);

    tn_array *x = core_array_in_order("from_dlpack", layout.ndim, tensor->shape, layout.dtype,
                                      TN_ROW_MAJOR, memory->device);
    if (!x) return NULL;
    core_note_filled(x);
    if (misaligned) copy_misaligned(x, (char *)memory->handle + memory->byte_offset, &layout);
    if (memory->flags & TN_MEMORY_READ_ONLY) x->flags |= CORE_READ_ONLY;
    memory->release(memory->context);
    return x;
}

static void release_versioned(void *context) {
    dl_versioned *managed = context;
    if (managed->deleter) managed->deleter(managed);
}

static void release_legacy(void *context) {
    dl_legacy *managed = context;
    if (managed->deleter) managed->deleter(managed);
}

tn_array *tn_from_dlpack(struct DLManagedTensorVersioned *tensor) {
    dl_versioned *managed = (dl_versioned *)tensor;
    if (!managed) {
        core_fail_null("from_dlpack", "tensor");
        return NULL;
    }
    if (managed->major != DL_MAJOR) {
        core_fail(TN_ERROR_UNSUPPORTED, "from_dlpack: the tensor has version %u.%u; expected %d.x",
                  managed->major, managed->minor, DL_MAJOR);
        return NULL;
    }
    tn_memory memory = {.struct_size = sizeof memory,
                        .flags = managed->flags & DL_READ_ONLY ? TN_MEMORY_READ_ONLY : 0,
                        .release = release_versioned,
                        .context = managed};
    return borrow(&managed->tensor, &memory,
                  managed->deleter == delete_versioned ? managed->context : NULL);
}

tn_array *tn_from_dlpack_legacy(struct DLManagedTensor *tensor) {
    dl_legacy *managed = (dl_legacy *)tensor;
    if (!managed) {
        core_fail_null("from_dlpack_legacy", "tensor");
        return NULL;
    }
    tn_memory memory = {
        .struct_size = sizeof memory, .release = release_legacy, .context = managed};
    return borrow(&managed->tensor, &memory,
                  managed->deleter == delete_legacy ? managed->context : NULL);
}
