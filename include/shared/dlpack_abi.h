/* The part of DLPack's ABI, version 1, that the library and the Python extension use. It is not
 * installed. The names are Tenon's own, so that a test can include this beside the real dlpack.h
 * and compare the two. */
#ifndef TENON_SHARED_DLPACK_ABI_H
#define TENON_SHARED_DLPACK_ABI_H

#include <stdint.h>

enum { DL_MAJOR = 1, DL_MINOR = 0 };
enum {
    DL_CPU = 1,
    DL_CUDA = 2,
    DL_CUDA_HOST = 3,
    DL_OPENCL = 4,
    DL_ROCM_HOST = 11,
    DL_CUDA_MANAGED = 13
};
enum { DL_INT = 0, DL_UINT = 1, DL_FLOAT = 2, DL_BFLOAT = 4, DL_COMPLEX = 5, DL_BOOL = 6 };
enum { DL_READ_ONLY = 1, DL_IS_COPIED = 2 };

typedef struct {
    void *data; /* a pointer, or a cl_mem */
    int32_t device_type, device_id;
    int32_t ndim;
    uint8_t code, bits;
    uint16_t lanes;
    int64_t *shape;
    int64_t *strides; /* in elements; NULL is row-major */
    uint64_t byte_offset;
} dl_tensor;

typedef struct dl_legacy {
    dl_tensor tensor;
    void *context;
    void (*deleter)(struct dl_legacy *self); /* may be NULL */
} dl_legacy;

typedef struct dl_versioned {
    uint32_t major, minor;
    void *context;
    void (*deleter)(struct dl_versioned *self); /* may be NULL */
    uint64_t flags;
    dl_tensor tensor;
} dl_versioned;

/* The table of C functions that a Python type may offer, since version 1.2. Each returns 0, or -1
 * with a Python exception. None synchronises. */
typedef struct dl_exchange {
    uint32_t major, minor;
    const struct dl_exchange *older;
    void (*allocate)(void);
    int (*managed_from_object)(void *object, dl_versioned **tensor);
    void (*managed_to_object)(void);
    int (*tensor_from_object)(void *object, dl_tensor *tensor); /* owns nothing; may be NULL */
    int (*current_stream)(int32_t device_type, int32_t device_id, void **stream);
} dl_exchange;

#endif
