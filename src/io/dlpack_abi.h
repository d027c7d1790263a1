/* The part of DLPack's ABI, version 1, that Tenon uses. The names are Tenon's own, so that a test
 * can include this beside the real dlpack.h and compare the two. */
#ifndef TENON_IO_DLPACK_ABI_H
#define TENON_IO_DLPACK_ABI_H

#include <stdint.h>

enum { IO_DL_MAJOR = 1, IO_DL_MINOR = 0 };
enum {
    IO_DL_CPU = 1,
    IO_DL_CUDA = 2,
    IO_DL_CUDA_HOST = 3,
    IO_DL_OPENCL = 4,
    IO_DL_ROCM_HOST = 11,
    IO_DL_CUDA_MANAGED = 13
};
enum {
    IO_DL_INT = 0,
    IO_DL_UINT = 1,
    IO_DL_FLOAT = 2,
    IO_DL_BFLOAT = 4,
    IO_DL_COMPLEX = 5,
    IO_DL_BOOL = 6
};
enum { IO_DL_READ_ONLY = 1 };

typedef struct {
    void *data; /* a pointer, or a cl_mem */
    int32_t device_type, device_id;
    int32_t ndim;
    uint8_t code, bits;
    uint16_t lanes;
    int64_t *shape;
    int64_t *strides; /* in elements; NULL is row-major */
    uint64_t byte_offset;
} io_dl_tensor;

typedef struct io_dl_legacy {
    io_dl_tensor tensor;
    void *context;
    void (*deleter)(struct io_dl_legacy *self); /* may be NULL */
} io_dl_legacy;

typedef struct io_dl_versioned {
    uint32_t major, minor;
    void *context;
    void (*deleter)(struct io_dl_versioned *self); /* may be NULL */
    uint64_t flags;
    io_dl_tensor tensor;
} io_dl_versioned;

#endif
