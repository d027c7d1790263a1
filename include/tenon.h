/* Tenon: N-dimensional arrays for CPUs, CUDA and OpenCL. This file is the whole public API.
 *
 * Results follow the Python Array API standard, revision 2025.12, and NumPy 2 where it is silent.
 * A function of the standard is tn_ + its name, with its keywords as parameters in its order.
 * Axes may be negative. Every operation acts as if it read all inputs before it wrote anything,
 * and a call that fails its checks has changed nothing. Any thread may call anything. */
#ifndef TENON_H
#define TENON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__)
#define TN_API __attribute__((visibility("default")))
#define TN_CHECKED __attribute__((visibility("default"), warn_unused_result))
#else
#define TN_API
#define TN_CHECKED
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Version */

/* The library's version, as "major.minor.patch". */
TN_API const char *tn_version(void);

/* ---- Errors
 * A failed call returns NULL or a status and records a message for its thread; success leaves the
 * record alone. A NULL array, device or other object means an earlier failure, never a
 * default: the call fails at once and keeps that record (or makes one), so a chain of calls needs
 * one check. */

/* What went wrong. An axis out of range is TN_ERROR_INDEX. */
typedef int32_t tn_status;
enum {
    TN_OK = 0,
    TN_ERROR_VALUE,
    TN_ERROR_SHAPE,
    TN_ERROR_DTYPE,
    TN_ERROR_INDEX,
    TN_ERROR_MEMORY,
    TN_ERROR_DEVICE,
    TN_ERROR_IO,
    TN_ERROR_FORMAT,
    TN_ERROR_UNSUPPORTED,
    TN_ERROR_LINALG /* a matrix is singular or not positive definite, or an iteration fails */
};

/* Narrows a status, for bindings that choose an exception class. */
typedef int32_t tn_cause;
enum {
    TN_CAUSE_OTHER,
    TN_CAUSE_AXIS,    /* an axis is out of range */
    TN_CAUSE_OVERFLOW /* a scalar does not fit an integer dtype */
};

/* The status of this thread's last failure, or TN_OK. */
TN_API tn_status tn_error_code(void);
/* The message of that failure, or "". It is valid until the thread's next failure. */
TN_API const char *tn_error_message(void);
/* The cause of that failure. */
TN_API tn_cause tn_error_cause(void);
/* The errno behind a TN_ERROR_IO, or 0. */
TN_API int tn_error_errno(void);
/* Forgets the failure. */
TN_API void tn_error_clear(void);

/* ---- Dtypes */

/* The type of an element. A complex number is its real part, then its imaginary part. A bool is
 * one byte, 0 or 1. */
typedef int32_t tn_dtype;
enum {
    TN_DEFAULT_DTYPE = 0, /* as an argument: what the standard would choose */
    TN_BOOL,              /* a byte; Tenon computes 0 or 1, and on the CPU reads any other as 1 */
    TN_INT8,
    TN_INT16,
    TN_INT32,
    TN_INT64,
    TN_UINT8,
    TN_UINT16,
    TN_UINT32,
    TN_UINT64,
    TN_FLOAT16,
    TN_BFLOAT16,
    TN_FLOAT32,
    TN_FLOAT64,
    TN_COMPLEX64,
    TN_COMPLEX128
};

/* Families of dtypes. They are bits, and combine with |. */
typedef int32_t tn_kind;
enum {
    TN_KIND_BOOL = 1,
    TN_KIND_SIGNED_INTEGER = 2,
    TN_KIND_UNSIGNED_INTEGER = 4,
    TN_KIND_INTEGRAL = 6,
    TN_KIND_REAL_FLOATING = 8,
    TN_KIND_COMPLEX_FLOATING = 16,
    TN_KIND_NUMERIC = 30
};

/* The limits of a floating dtype; for a complex one, of each part, whose dtype is `dtype`. */
typedef struct {
    int32_t bits;
    tn_dtype dtype;
    double eps, max, min, smallest_normal;
} tn_float_info;

/* The limits of an integer dtype. */
typedef struct {
    int32_t bits;
    tn_dtype dtype;
    uint64_t max;
    int64_t min;
} tn_integer_info;

/* Bytes per element, or 0 for what is not a dtype. */
TN_API size_t tn_dtype_size(tn_dtype dtype);
/* The standard's name, such as "float32", or NULL for what is not a dtype. */
TN_API const char *tn_dtype_name(tn_dtype dtype);
/* Whether dtype is of one of the kinds. */
TN_API bool tn_isdtype(tn_dtype dtype, tn_kind kind);
/* The dtype of an operation on arrays of dtypes a and b, or TN_DEFAULT_DTYPE on failure. */
TN_API tn_dtype tn_promote_types(tn_dtype a, tn_dtype b);
/* Whether `from` promotes to `to`. */
TN_API bool tn_can_cast(tn_dtype from, tn_dtype to);
/* Fills info for a real or complex floating dtype. */
TN_CHECKED tn_status tn_finfo(tn_float_info *info, tn_dtype dtype);
/* Fills info for an integer dtype. */
TN_CHECKED tn_status tn_iinfo(tn_integer_info *info, tn_dtype dtype);

/* ---- Devices
 * A device is a context and one in-order queue. Calls on a GPU queue their work and return; only
 * reading a value, checking indices or matrices, or needing a size that depends on data waits.
 * Devices that Tenon lists need no release. */

typedef struct tn_device tn_device;

/* The CPU. Loads no driver. Fails only if a TENON_ environment variable has a bad value. */
TN_API tn_device *tn_cpu(void);
/* How many devices there are, the CPU included. The first call loads the drivers. */
TN_API size_t tn_device_count(void);
/* A listed device. 0 is the CPU. */
TN_API tn_device *tn_device_at(size_t index);
/* A device by name: "cpu", "cuda:0", "opencl:1", "cuda", "opencl" or "best". */
TN_API tn_device *tn_device_find(const char *name);
/* The name that tn_device_find takes. */
TN_API const char *tn_device_name(const tn_device *device);
/* The hardware in words, for people to read. */
TN_API const char *tn_device_description(const tn_device *device);
/* The device's memory in bytes, or -1 on failure. */
TN_API int64_t tn_device_memory(const tn_device *device);
/* Whether the device has a dtype. Only float64 and complex128 may be missing. */
TN_API bool tn_device_supports(const tn_device *device, tn_dtype dtype);
/* Waits until all queued work is done. */
TN_CHECKED tn_status tn_synchronize(tn_device *device);

/* A device on a program's own CUcontext and CUstream, or cl_context and cl_command_queue (which
 * must be in-order). backend is "cuda" or "opencl". */
TN_CHECKED tn_device *tn_device_adopt(const char *backend, void *context, void *queue);
/* Gives up an adopted device, which lives on until its last array is released. NULL is fine. */
TN_API void tn_device_release(tn_device *device);
/* The CUcontext or cl_context. NULL for the CPU. */
TN_API void *tn_device_context(tn_device *device);
/* The CUstream or cl_command_queue. NULL for the CPU. */
TN_API void *tn_device_queue(tn_device *device);
/* Makes whatever is queued on another CUstream or cl_command_queue from now on run after the work
 * that the device holds. The host does not wait. */
TN_CHECKED tn_status tn_device_precede(tn_device *device, void *queue);
/* The reverse: the device's later work runs after what that queue holds now. */
TN_CHECKED tn_status tn_device_follow(tn_device *device, void *queue);

/* What a device counts. */
typedef int32_t tn_counter;
enum {
    TN_COUNTER_LAUNCHES,     /* kernels and device-to-device copies queued */
    TN_COUNTER_TRANSFERS,    /* copies between host and device queued */
    TN_COUNTER_WAITS,        /* times the host waited for the device */
    TN_COUNTER_COMPILES,     /* kernels compiled from source */
    TN_COUNTER_ALLOCATIONS,  /* requests to the system or the driver for memory */
    TN_COUNTER_BYTES_IN_USE, /* by live arrays */
    TN_COUNTER_BYTES_CACHED  /* in wholly free blocks and slabs, kept for reuse */
};

/* A counter's value, or -1 on failure. The CPU counts only the three that concern memory. */
TN_API int64_t tn_device_counter(const tn_device *device, tn_counter counter);
/* Gives cached memory back. Another thread's small blocks follow at its next release. */
TN_CHECKED tn_status tn_device_trim(tn_device *device);

/* How many optional drivers and libraries Tenon knows of. The first call looks for them. */
TN_API size_t tn_component_count(void);
/* The name of one, such as "NVRTC". */
TN_API const char *tn_component_name(size_t index);
/* Whether it can be used. */
TN_API bool tn_component_found(size_t index);
/* What was found, or why nothing was. */
TN_API const char *tn_component_detail(size_t index);

/* ---- Settings
 * Process-wide. The environment variables give the first values. None changes a result. Without its
 * variable, the thread count is OMP_NUM_THREADS or else the CPUs that the process may use, and the
 * cache is an eighth of the memory that it may use, up to 2 GiB. */

typedef int32_t tn_setting;
enum {
    TN_SETTING_THREADS,           /* TENON_THREADS: most threads per call, 1 to 1024 */
    TN_SETTING_ELEMENT_THRESHOLD, /* TENON_ELEMENT_THRESHOLD: fewest elements per thread */
    TN_SETTING_SLICE_THRESHOLD,   /* TENON_SLICE_THRESHOLD: fewest slices per thread in a reduction
                                     or scan along an axis */
    TN_SETTING_CACHE_BYTES,       /* TENON_CACHE_BYTES: most freed memory kept per device */
    TN_SETTING_PRINT_PRECISION, /* TENON_PRINT_PRECISION: most digits after the point in text, or -1
                                   for as many as tell the value from its neighbours */
    TN_SETTING_PRINT_THRESHOLD  /* TENON_PRINT_THRESHOLD: most elements that text shows in full */
};

/* Changes a setting. */
TN_CHECKED tn_status tn_configure(tn_setting setting, int64_t value);
/* A setting's value, or -1 on failure. */
TN_API int64_t tn_configured(tn_setting setting);

/* ---- Arrays
 * A returned array is one reference that the caller releases. Arguments are borrowed. A new result
 * is dense, in the layout of its first input that has one, else row-major. Only the functions that
 * say so return views; no other shares memory with its input. A function that fills a list of
 * `results` gives one reference for each, and on failure leaves the list as it was. */

typedef struct tn_array tn_array;

/* The order of dense elements in memory. */
typedef int32_t tn_order;
enum { TN_ROW_MAJOR, TN_COLUMN_MAJOR };

/* The most axes that an array has. */
enum { TN_MAX_DIMS = 32 };

/* As an axis: the array flattened in row-major order, like the standard's axis=None. */
enum { TN_FLAT = INT32_MIN };

/* As a length: the one that the function would choose, like Python's None. */
enum { TN_DEFAULT_LENGTH = -1 };

/* An end of an axis or of a run: the start, or the finish. */
typedef int32_t tn_side;
enum { TN_SIDE_LEFT, TN_SIDE_RIGHT };

/* A count and a list as two arguments: tn_zeros(TN_DIMS(2, 3), ...), tn_concat(TN_ARRAYS(a, b), 0).
 * Each item is evaluated once. TN_ALL_AXES stands in for TN_AXES(...). */
#ifdef __cplusplus
#define TN_LIST(type, ...)                                                                         \
    (sizeof(tn_detail::list<type>(__VA_ARGS__)) / sizeof(type)),                                   \
        tn_detail::list<type>(__VA_ARGS__).begin()
#define TN_ARRAYS(...)                                                                             \
    (sizeof(tn_detail::list<const tn_array *>(__VA_ARGS__)) / sizeof(tn_array *)),                 \
        const_cast<tn_array *const *>(tn_detail::list<const tn_array *>(__VA_ARGS__).begin())
#else
#define TN_LIST(type, ...) sizeof((type[]){__VA_ARGS__}) / sizeof(type), ((type[]){__VA_ARGS__})
#define TN_ARRAYS(...)                                                                             \
    sizeof((const tn_array *[]){__VA_ARGS__}) / sizeof(tn_array *),                                \
        ((tn_array *const *)(const tn_array *[]){__VA_ARGS__})
#endif
#define TN_DIMS(...) TN_LIST(int64_t, __VA_ARGS__)
#define TN_AXES(...) TN_LIST(int, __VA_ARGS__)
#define TN_ALL_AXES -1, NULL

/* Adds a reference to x and returns x. */
TN_API tn_array *tn_retain(const tn_array *x);
/* Gives up a reference. NULL is fine. */
TN_API void tn_release(tn_array *x);
/* Stands for an omitted optional array. It needs no release. */
TN_API const tn_array *tn_none(void);

/* A scope releases many references at once. It belongs to one thread at a time. */
typedef struct tn_scope tn_scope;

/* An empty scope. */
TN_CHECKED tn_scope *tn_scope_new(void);
/* Takes over x's reference and returns x. On failure it releases x. */
TN_API tn_array *tn_defer(tn_scope *scope, tn_array *x);
/* Releases what the scope holds, and keeps the scope. */
TN_API void tn_scope_clear(tn_scope *scope);
/* Releases the scope and what it holds. NULL is fine. */
TN_API void tn_scope_release(tn_scope *scope);

/* The number of axes, or -1 on failure. */
TN_API int tn_ndim(const tn_array *x);
/* The extents, valid as long as x is. */
TN_API const int64_t *tn_shape(const tn_array *x);
/* The strides, in elements. They may be zero or negative. */
TN_API const int64_t *tn_strides(const tn_array *x);
/* The number of elements, or -1 on failure. */
TN_API int64_t tn_size(const tn_array *x);
/* The dtype, or TN_DEFAULT_DTYPE on failure. */
TN_API tn_dtype tn_dtype_of(const tn_array *x);
/* The device that holds the elements. */
TN_API tn_device *tn_device_of(const tn_array *x);
/* The first element of a CPU array. */
TN_API void *tn_data(const tn_array *x);
/* The dtype of an operation on these arrays and weak scalars, or TN_DEFAULT_DTYPE on failure. */
TN_API tn_dtype tn_result_type(size_t count, tn_array *const *arrays);

/* ---- Scalars
 * A weak, read-only 0-d array: like a Python number, it takes the other operand's precision and
 * device. One that does not fit the other operand's integer dtype is refused. Results and views
 * are never weak. */

/* A weak real number. */
TN_CHECKED tn_array *tn_scalar(double value);
/* A weak truth value. */
TN_CHECKED tn_array *tn_scalar_bool(bool value);
/* A weak integer. */
TN_CHECKED tn_array *tn_scalar_int(int64_t value);
/* A weak integer that may exceed INT64_MAX. */
TN_CHECKED tn_array *tn_scalar_uint(uint64_t value);
/* A weak complex number. */
TN_CHECKED tn_array *tn_scalar_complex(double real, double imag);

/* ---- Making arrays
 * The default dtypes are int64, float64 and complex128, or the 32-bit floats on a device without
 * float64. A fill value, bound or step is a weak scalar or any 0-d array. A weak integer must fit
 * an integer dtype; any other fill value is cast as by tn_astype. */

/* An array whose elements are not set. */
TN_CHECKED tn_array *tn_empty(int ndim, const int64_t *shape, tn_dtype dtype, tn_order order,
                              tn_device *device);
/* An array of zeros. */
TN_CHECKED tn_array *tn_zeros(int ndim, const int64_t *shape, tn_dtype dtype, tn_device *device);
/* An array of ones. */
TN_CHECKED tn_array *tn_ones(int ndim, const int64_t *shape, tn_dtype dtype, tn_device *device);
/* An array with fill_value everywhere. */
TN_CHECKED tn_array *tn_full(int ndim, const int64_t *shape, const tn_array *fill_value,
                             tn_dtype dtype, tn_device *device);
/* An array of x's shape and layout whose elements are not set. The default dtype is x's. */
TN_CHECKED tn_array *tn_empty_like(const tn_array *x, tn_dtype dtype, tn_device *device);
/* Zeros in x's shape and layout. */
TN_CHECKED tn_array *tn_zeros_like(const tn_array *x, tn_dtype dtype, tn_device *device);
/* Ones in x's shape and layout. */
TN_CHECKED tn_array *tn_ones_like(const tn_array *x, tn_dtype dtype, tn_device *device);
/* fill_value in x's shape and layout. */
TN_CHECKED tn_array *tn_full_like(const tn_array *x, const tn_array *fill_value, tn_dtype dtype,
                                  tn_device *device);
/* start, start + step, ... short of stop. Without stop (tn_none()) it runs from 0 to start; without
 * step, by 1. */
TN_CHECKED tn_array *tn_arange(const tn_array *start, const tn_array *stop, const tn_array *step,
                               tn_dtype dtype, tn_device *device);
/* num evenly spaced values from start to stop, which is the last one if endpoint is set. An
 * integer dtype rounds them down. Between whole bounds that is exact, and the values must fit. */
TN_CHECKED tn_array *tn_linspace(const tn_array *start, const tn_array *stop, int64_t num,
                                 tn_dtype dtype, tn_device *device, bool endpoint);
/* A matrix with ones on diagonal k and zeros elsewhere. */
TN_CHECKED tn_array *tn_eye(int64_t n_rows, int64_t n_cols, int64_t k, tn_dtype dtype,
                            tn_device *device);
/* x's matrices with zeros above diagonal k. */
TN_CHECKED tn_array *tn_tril(const tn_array *x, int64_t k);
/* x's matrices with zeros below diagonal k. */
TN_CHECKED tn_array *tn_triu(const tn_array *x, int64_t k);

/* Whether a grid's first two axes are swapped (XY) or not (IJ). */
typedef int32_t tn_indexing;
enum { TN_INDEXING_XY, TN_INDEXING_IJ };

/* One coordinate grid for each of count 1-d arrays. */
TN_CHECKED tn_status tn_meshgrid(tn_array **results, size_t count, tn_array *const *arrays,
                                 tn_indexing indexing);

/* Philox4x32-10 by row-major index: one seed, the same values on every device. A call advances the
 * counter by the number of elements. */
typedef struct {
    uint64_t seed, counter;
} tn_rng;

/* Values in [low, high), in a real floating dtype. */
TN_CHECKED tn_array *tn_random_uniform(tn_rng *rng, double low, double high, int ndim,
                                       const int64_t *shape, tn_dtype dtype, tn_device *device);
/* Normally distributed values. Devices agree to within the rounding of log and cos. */
TN_CHECKED tn_array *tn_random_normal(tn_rng *rng, double mean, double std, int ndim,
                                      const int64_t *shape, tn_dtype dtype, tn_device *device);
/* Integers in [low, high), which an integer dtype must hold. */
TN_CHECKED tn_array *tn_random_integers(tn_rng *rng, int64_t low, int64_t high, int ndim,
                                        const int64_t *shape, tn_dtype dtype, tn_device *device);
/* The int64 numbers from 0 to n - 1, in a random order. It advances the counter by n. */
TN_CHECKED tn_array *tn_random_permutation(tn_rng *rng, int64_t n, tn_device *device);
/* int64 numbers drawn from 0 to n - 1: indices for tn_take. p is tn_none(), or n real weights on
 * any device that are finite, not negative and not all zero. With weights, or without replacement,
 * the draw is made on the host; with both, it advances the counter by n. */
TN_CHECKED tn_array *tn_random_choice(tn_rng *rng, int64_t n, int ndim, const int64_t *shape,
                                      bool replace, const tn_array *p, tn_device *device);

/* ---- Moving data
 * All of these copy, except where tn_asarray need not. Host memory may be reused as soon as they
 * return. Casts from float to integer saturate, and NaN gives 0. A cast from complex to real is
 * refused: take tn_real. */

/* An array with the values of dense host memory, in the same order. */
TN_CHECKED tn_array *tn_from_host(const void *data, int ndim, const int64_t *shape, tn_dtype dtype,
                                  tn_order order, tn_device *device);
/* Writes x densely, in the given order, to host memory that has room for `bytes`. */
TN_CHECKED tn_status tn_to_host(void *data, size_t bytes, const tn_array *x, tn_order order);
/* Reads x, which is one real element. An integer beyond 2^53 is rounded; tn_to_host is exact. */
TN_CHECKED tn_status tn_item(double *value, const tn_array *x);
/* A copy of x on a device. */
TN_CHECKED tn_array *tn_to_device(const tn_array *x, tn_device *device);
/* A copy of x in the given order. */
TN_CHECKED tn_array *tn_copy(const tn_array *x, tn_order order);
/* A copy of x in another dtype. An integer wraps. A float becomes an integer by truncating and
 * saturating, and NaN gives 0. */
TN_CHECKED tn_array *tn_astype(const tn_array *x, tn_dtype dtype);
/* out = x. Broadcasts, casts as tn_astype does, and crosses devices. */
TN_CHECKED tn_status tn_assign(tn_array *out, const tn_array *x);

/* The standard's copy=None, True and False. */
typedef int32_t tn_copying;
enum { TN_COPY_IF_NEEDED, TN_COPY_ALWAYS, TN_COPY_NEVER };

/* x in a dtype and on a device: x itself if it is so already and copy allows. */
TN_CHECKED tn_array *tn_asarray(const tn_array *x, tn_dtype dtype, tn_device *device,
                                tn_copying copy);

/* ---- Other owners' memory */

enum { TN_MEMORY_READ_ONLY = 1 };

/* Memory that someone else owns, used in place. */
typedef struct {
    size_t struct_size; /* sizeof(tn_memory) */
    tn_device *device;
    void *handle;       /* a host pointer, a CUDA device pointer or a cl_mem */
    size_t bytes;       /* how many may be touched, from handle on */
    size_t byte_offset; /* of the first element */
    uint64_t flags;
    void (*release)(
        void *context); /* optional; called once nothing uses it, unless tn_wrap failed */
    void *context;
} tn_memory;

/* An array on that memory. NULL strides: row-major. Elements must have C's alignment. On a GPU,
 * release runs inside a later call on the device, once the queued work is done. */
TN_CHECKED tn_array *tn_wrap(const tn_memory *memory, int ndim, const int64_t *shape,
                             const int64_t *strides, tn_dtype dtype);
/* Describes x's memory, which stays valid while x lives. Set struct_size first. */
TN_CHECKED tn_status tn_memory_of(tn_memory *memory, const tn_array *x);

struct DLManagedTensor;
struct DLManagedTensorVersioned;

/* An array on a DLPack tensor's memory; misaligned host memory is copied. On success Tenon calls
 * the deleter, once, after the last use. On failure the tensor is still the caller's. */
TN_CHECKED tn_array *tn_from_dlpack(struct DLManagedTensorVersioned *tensor);
/* The same for the form without a version. */
TN_CHECKED tn_array *tn_from_dlpack_legacy(struct DLManagedTensor *tensor);
/* A DLPack tensor on x's memory. Its deleter may run on any thread. A consumer with a queue of its
 * own needs tn_device_precede too. */
TN_CHECKED struct DLManagedTensorVersioned *tn_to_dlpack(const tn_array *x);
/* The same in the form without a version, which cannot describe a read-only array. */
TN_CHECKED struct DLManagedTensor *tn_to_dlpack_legacy(const tn_array *x);
/* DLPack's DLDeviceType and device id for a device. */
TN_CHECKED tn_status tn_device_to_dlpack(int32_t *type, int32_t *id, const tn_device *device);
/* The listed device that a DLDeviceType and a device id stand for. */
TN_API tn_device *tn_device_from_dlpack(int32_t type, int32_t id);

/* ---- Files and text
 * A save to a path either replaces the file completely or leaves the old one. */

/* Reads a .npy file. */
TN_CHECKED tn_array *tn_load(const char *path, tn_device *device);
/* Writes a .npy file. */
TN_CHECKED tn_status tn_save(const char *path, const tn_array *x);
/* Writes x's values as text, like snprintf: returns the full length, or -1 on failure. A large
 * array is shown by its edges. */
TN_API int64_t tn_format(char *buffer, size_t size, const tn_array *x);
/* Writes that text and a newline to the standard output. */
TN_API tn_status tn_print(const tn_array *x);

/* The named arrays of a .npz or .safetensors file. */
typedef struct tn_archive tn_archive;

/* Reads every array of a .npz or .safetensors file, and fails if it holds anything else. */
TN_CHECKED tn_archive *tn_archive_load(const char *path, tn_device *device);
/* Releases the archive and its references. NULL is fine. */
TN_API void tn_archive_release(tn_archive *archive);
/* How many arrays it has. */
TN_API size_t tn_archive_count(const tn_archive *archive);
/* The name of one, in UTF-8, valid as long as the archive is. */
TN_API const char *tn_archive_name(const tn_archive *archive, size_t index);
/* A new reference to one of its arrays. */
TN_CHECKED tn_array *tn_archive_at(const tn_archive *archive, size_t index);
/* A new reference to the array of that name. */
TN_CHECKED tn_array *tn_archive_find(const tn_archive *archive, const char *name);
/* A .safetensors file's metadata: a key, its value, the next key and so on, then NULL. The list is
 * valid as long as the archive is, and on failure it is empty. */
TN_API const char *const *tn_archive_metadata(const tn_archive *archive);
/* In the same form, the name of each entry that tn_file_load left out, and the reason. */
TN_API const char *const *tn_archive_skipped(const tn_archive *archive);

enum { TN_ARCHIVE_DEFLATE = 1 };

/* Writes a .npz or .safetensors file, by path's extension. TN_ARCHIVE_DEFLATE in flags compresses
 * a .npz. */
TN_CHECKED tn_status tn_archive_save(const char *path, size_t count, const char *const *names,
                                     tn_array *const *arrays, uint64_t flags);

/* The format of a file. */
typedef int32_t tn_file_format;
enum {
    TN_FILE_BY_NAME, /* the one that the path's extension names */
    TN_FILE_NPY,
    TN_FILE_NPZ,
    TN_FILE_SAFETENSORS
};

/* A file at a path, in a block of memory or in a stream. Set struct_size to sizeof(tn_file), set
 * the fields of one of the three, and leave the rest zero. */
typedef struct {
    size_t struct_size;
    const char *path; /* beside a stream, it only names that */
    void *data;       /* the block, which a load only reads */
    size_t bytes;
    /* The stream. A load needs `read`, and uses `seek` if it is there; a save needs `write`. They
     * act like POSIX's read, write and lseek, and on failure return -1 and may set errno. After
     * ESPIPE from `seek`, a load goes on without it. */
    int64_t (*read)(void *context, void *to, size_t bytes);
    int64_t (*write)(void *context, const void *from, size_t bytes);
    int64_t (*seek)(void *context, int64_t offset, int whence);
    void *context;
    tn_file_format format; /* what a save writes, whatever the path says; a load sets it */
    size_t length;         /* a load or a save sets it to the bytes that the file takes */
} tn_file;

/* Reads a file of any format, which its content decides. A .npy file gives one array, named "".
 * With NULL for names it reads every entry, and skips those that are no array of Tenon's. Otherwise
 * it reads just these, in this order, or fails: with TN_ERROR_INDEX if one is not there. Other
 * things may follow the file in a block or a stream, and a stream is left just after it. */
TN_CHECKED tn_archive *tn_file_load(tn_file *file, size_t count, const char *const *names,
                                    tn_device *device);
/* Writes a file of any format. A .npy file takes one array, and NULL for names. metadata is NULL or
 * a list like tn_archive_metadata's; flags are as for tn_archive_save. Without a path, a block or a
 * stream it only sets the length, as it also does when it fails for a block that is too small. */
TN_CHECKED tn_status tn_file_save(tn_file *file, size_t count, const char *const *names,
                                  tn_array *const *arrays, const char *const *metadata,
                                  uint64_t flags);

/* ---- Views
 * No data moves, except where tn_reshape must copy. */

/* An omitted start or stop. */
#define TN_END INT64_MIN

/* x[start:stop:step] along an axis, by Python's rules. */
TN_CHECKED tn_array *tn_slice(const tn_array *x, int axis, int64_t start, int64_t stop,
                              int64_t step);
/* x[index] along an axis, which is dropped. */
TN_CHECKED tn_array *tn_select(const tn_array *x, int axis, int64_t index);
/* x's elements, in row-major order, in another shape, of which one extent may be -1. A view where
 * the strides allow, else a copy. */
TN_CHECKED tn_array *tn_reshape(const tn_array *x, int ndim, const int64_t *shape);
/* Like tn_reshape, but fails where that would copy. */
TN_CHECKED tn_array *tn_reshape_view(const tn_array *x, int ndim, const int64_t *shape);
/* x with its axes in the given order. */
TN_CHECKED tn_array *tn_permute_dims(const tn_array *x, int count, const int *axes);
/* x with its last two axes swapped. */
TN_CHECKED tn_array *tn_matrix_transpose(const tn_array *x);
/* x with count axes moved from source to destination. */
TN_CHECKED tn_array *tn_moveaxis(const tn_array *x, int count, const int *source,
                                 const int *destination);
/* x with new axes of extent 1, at these positions of the result. */
TN_CHECKED tn_array *tn_expand_dims(const tn_array *x, int count, const int *axes);
/* x without these axes, whose extents must be 1. TN_ALL_AXES: all of extent 1. */
TN_CHECKED tn_array *tn_squeeze(const tn_array *x, int count, const int *axes);
/* x reversed along these axes. */
TN_CHECKED tn_array *tn_flip(const tn_array *x, int count, const int *axes);
/* The real parts of a complex x, in its memory; any other x as it is. */
TN_CHECKED tn_array *tn_real_view(const tn_array *x);
/* The imaginary parts likewise; for any other x, zeros that are read-only. */
TN_CHECKED tn_array *tn_imag_view(const tn_array *x);
/* x repeated to a shape. The view is read-only. */
TN_CHECKED tn_array *tn_broadcast_to(const tn_array *x, int ndim, const int64_t *shape);
/* Each of count arrays broadcast to their common shape. */
TN_CHECKED tn_status tn_broadcast_arrays(tn_array **results, size_t count, tn_array *const *arrays);
/* The common shape of count shapes. `shape` has room for TN_MAX_DIMS extents. */
TN_CHECKED tn_status tn_broadcast_shapes(int *ndim, int64_t *shape, size_t count, const int *ndims,
                                         const int64_t *const *shapes);
/* One view for each index along an axis; results has room for that many. */
TN_CHECKED tn_status tn_unstack(tn_array **results, const tn_array *x, int axis);
/* Cuts x along an axis into count views with these extents, which must add up to x's. */
TN_CHECKED tn_status tn_split(tn_array **results, size_t count, const int64_t *sizes,
                              const tn_array *x, int axis);
/* Cuts a 1-d x into count row-major views shaped like the given arrays, whose sizes must add up to
 * x's. */
TN_CHECKED tn_status tn_split_like(tn_array **results, size_t count, tn_array *const *like,
                                   const tn_array *x);

/* ---- Joining and splitting
 * One pass, and one launch, for any count. The pieces share a device. The whole may be on another,
 * and the data then crosses once. With TN_FLAT as the axis each piece is flattened. Pieces of mixed
 * dtypes promote, and an existing output is stored by NumPy's same_kind rule. Where the outputs of
 * a split overlap each other, which write wins is unspecified. */

/* Joins arrays along an existing axis. */
TN_CHECKED tn_array *tn_concat(size_t count, tn_array *const *arrays, int axis);
TN_CHECKED tn_status tn_concat_into(tn_array *out, size_t count, tn_array *const *arrays, int axis);
/* Joins arrays of one shape along a new axis. */
TN_CHECKED tn_array *tn_stack(size_t count, tn_array *const *arrays, int axis);
TN_CHECKED tn_status tn_stack_into(tn_array *out, size_t count, tn_array *const *arrays, int axis);
/* The inverse of tn_concat: fills existing arrays, whose extents along axis say where to cut. */
TN_CHECKED tn_status tn_split_into(size_t count, tn_array *const *outs, const tn_array *x,
                                   int axis);

/* Stacks arrays of one rank on a new first axis, each padded at the end of every axis with fill
 * (tn_none(): zero) to the largest extents, or to out's. For integers and bools, fill must be a
 * value of the dtype. */
TN_CHECKED tn_array *tn_stack_padded(size_t count, tn_array *const *arrays, const tn_array *fill);
TN_CHECKED tn_status tn_stack_padded_into(tn_array *out, size_t count, tn_array *const *arrays,
                                          const tn_array *fill);
/* The inverse of tn_stack_padded: fills outs[i] from the start of x[i]. */
TN_CHECKED tn_status tn_unstack_padded_into(size_t count, tn_array *const *outs, const tn_array *x);
/* tn_stack_padded_into from plain host memory. out has shape (count, longest, ...), and rows[i]
 * holds a row-major (lengths[i], ...) of out's dtype. */
TN_CHECKED tn_status tn_stack_padded_from_host(tn_array *out, size_t count, const void *const *rows,
                                               const int64_t *lengths, const tn_array *fill);
/* The inverse of tn_stack_padded_from_host. The rows are complete when it returns. */
TN_CHECKED tn_status tn_unstack_padded_to_host(size_t count, void *const *rows,
                                               const int64_t *lengths, const tn_array *x);

/* What happens to a piece that is longer than its place: it is refused, or loses that end. */
typedef int32_t tn_truncation;
enum { TN_TRUNCATE_NEVER, TN_TRUNCATE_LEFT, TN_TRUNCATE_RIGHT };

/* The five functions above, with a choice for each piece's first axis: the padding goes on `side`
 * of it. That axis gets the extent `length`, which `multiple` must divide; or with
 * TN_DEFAULT_LENGTH the longest piece's, rounded up to a multiple; or out's. */
TN_CHECKED tn_array *tn_stack_padded_side(size_t count, tn_array *const *arrays,
                                          const tn_array *fill, tn_side side, int64_t multiple,
                                          int64_t length, tn_truncation truncate);
TN_CHECKED tn_status tn_stack_padded_side_into(tn_array *out, size_t count, tn_array *const *arrays,
                                               const tn_array *fill, tn_side side,
                                               tn_truncation truncate);
TN_CHECKED tn_status tn_unstack_padded_side_into(size_t count, tn_array *const *outs,
                                                 const tn_array *x, tn_side side);
TN_CHECKED tn_status tn_stack_padded_side_from_host(tn_array *out, size_t count,
                                                    const void *const *rows, const int64_t *lengths,
                                                    const tn_array *fill, tn_side side,
                                                    tn_truncation truncate);
TN_CHECKED tn_status tn_unstack_padded_side_to_host(size_t count, void *const *rows,
                                                    const int64_t *lengths, const tn_array *x,
                                                    tn_side side);

/* A joint is a list of arrays seen as their concatenation. It retains them, and is checked and laid
 * out once: a read or a write then costs one launch, and no upload or host work per array. That
 * holds for a whole of any dtype that is laid out like tn_joint_read's result; for another layout
 * the table is built anew. */
typedef struct tn_joint tn_joint;

/* The joint of arrays along an axis. */
TN_CHECKED tn_joint *tn_joint_new(size_t count, tn_array *const *arrays, int axis);
/* Releases the joint and its references. NULL is fine. */
TN_API void tn_joint_release(tn_joint *joint);
/* The concatenation of the arrays as they are now. */
TN_CHECKED tn_array *tn_joint_read(const tn_joint *joint);
TN_CHECKED tn_status tn_joint_read_into(tn_array *out, const tn_joint *joint);
/* Splits x into the arrays. */
TN_CHECKED tn_status tn_joint_write(tn_joint *joint, const tn_array *x);

/* ---- Rearranging */

/* x with its elements moved cyclically by shifts[i] along axes[i]. With axes NULL, x is rolled as
 * if flattened, by the sum of the shifts. */
TN_CHECKED tn_array *tn_roll(const tn_array *x, int count, const int64_t *shifts, const int *axes);
/* Each element along an axis (or TN_FLAT) repeated; repeats is one integer, or one for each. */
TN_CHECKED tn_array *tn_repeat(const tn_array *x, const tn_array *repeats, int axis);
/* x as a whole repeated along each axis. */
TN_CHECKED tn_array *tn_tile(const tn_array *x, int count, const int64_t *repetitions);

/* What lies beyond the edges of a b c. */
typedef int32_t tn_pad_mode;
enum {
    TN_PAD_CONSTANT,  /* fill fill | a b c | fill fill */
    TN_PAD_EDGE,      /* a a | a b c | c c */
    TN_PAD_REFLECT,   /* c b | a b c | b a */
    TN_PAD_SYMMETRIC, /* b a | a b c | c b */
    TN_PAD_WRAP       /* b c | a b c | a b */
};

/* x with more elements before and after each axis. widths has those two numbers for each axis in
 * turn, or just two for all axes, or one for all sides. fill is as for tn_stack_padded. */
TN_CHECKED tn_array *tn_pad(const tn_array *x, int count, const int64_t *widths, tn_pad_mode mode,
                            const tn_array *fill);

/* ---- Indexing
 * Indices may be negative. They are checked before anything is written, which on a GPU costs one
 * wait. Where indices to be written repeat, which value wins is unspecified. */

/* What one entry of a subscript is. */
typedef int32_t tn_index_kind;
enum {
    TN_INDEX_SLICE,    /* start:stop:step */
    TN_INDEX_INTEGER,  /* start */
    TN_INDEX_NEW_AXIS, /* Python's None */
    TN_INDEX_ELLIPSIS,
    TN_INDEX_ARRAY /* integers or a mask */
};

/* One entry of a subscript. */
typedef struct {
    tn_index_kind kind;
    int64_t start, stop, step;
    const tn_array *array;
} tn_index;

/* x[indices] by NumPy's rules: a view, unless an entry is an array. */
TN_CHECKED tn_array *tn_getitem(const tn_array *x, int count, const tn_index *indices);
/* x[indices] = value, which is broadcast and cast as by tn_assign. */
TN_CHECKED tn_status tn_setitem(tn_array *x, int count, const tn_index *indices,
                                const tn_array *value);
/* The slices of x at these indices along an axis (or TN_FLAT). */
TN_CHECKED tn_array *tn_take(const tn_array *x, const tn_array *indices, int axis);
/* For each 1-d slice along an axis, its elements at the indices in the matching slice. */
TN_CHECKED tn_array *tn_take_along_axis(const tn_array *x, const tn_array *indices, int axis);

/* How values are combined. */
typedef int32_t tn_combiner;
enum { TN_COMBINE_SUM, TN_COMBINE_PROD, TN_COMBINE_MAX, TN_COMBINE_MIN };

/* For each i, combines the slice of out at indices[i] along an axis (or TN_FLAT) with that of
 * values at i. indices is 1-d and may repeat. values broadcasts to the shape of tn_take's result,
 * and is stored by NumPy's same_kind rule. Sums are as accurate as tn_sum's, and the bits are the
 * same on every run and at any thread count. */
TN_CHECKED tn_status tn_scatter_reduce_into(tn_array *out, const tn_array *indices,
                                            const tn_array *values, tn_combiner op, int axis);
/* For each number from 0 to the greatest in the 1-d x, or to minlength - 1 if that is more, how
 * often it occurs, as int64. With weights (or tn_none()) it is the sum of theirs, in the dtype of
 * tn_sum. x holds integers or bools, and none is negative. The size depends on data. */
TN_CHECKED tn_array *tn_bincount(const tn_array *x, const tn_array *weights, int64_t minlength);

/* ---- Element-wise operations
 * Operands broadcast and promote. Each operation has an _into twin, whose out may be one of the
 * inputs; it computes as the plain form would and stores by NumPy's same_kind rule. Integer
 * arithmetic wraps, division floors, and nothing traps. */

/* The absolute value; real for a complex x. */
TN_CHECKED tn_array *tn_abs(const tn_array *x);
TN_CHECKED tn_status tn_abs_into(tn_array *out, const tn_array *x);
/* The inverse cosine. */
TN_CHECKED tn_array *tn_acos(const tn_array *x);
TN_CHECKED tn_status tn_acos_into(tn_array *out, const tn_array *x);
/* The inverse hyperbolic cosine. */
TN_CHECKED tn_array *tn_acosh(const tn_array *x);
TN_CHECKED tn_status tn_acosh_into(tn_array *out, const tn_array *x);
/* a + b. */
TN_CHECKED tn_array *tn_add(const tn_array *a, const tn_array *b);
TN_CHECKED tn_status tn_add_into(tn_array *out, const tn_array *a, const tn_array *b);
/* The inverse sine. */
TN_CHECKED tn_array *tn_asin(const tn_array *x);
TN_CHECKED tn_status tn_asin_into(tn_array *out, const tn_array *x);
/* The inverse hyperbolic sine. */
TN_CHECKED tn_array *tn_asinh(const tn_array *x);
TN_CHECKED tn_status tn_asinh_into(tn_array *out, const tn_array *x);
/* The inverse tangent. */
TN_CHECKED tn_array *tn_atan(const tn_array *x);
TN_CHECKED tn_status tn_atan_into(tn_array *out, const tn_array *x);
/* The angle of the point (b, a), in [-pi, pi]. */
TN_CHECKED tn_array *tn_atan2(const tn_array *a, const tn_array *b);
TN_CHECKED tn_status tn_atan2_into(tn_array *out, const tn_array *a, const tn_array *b);
/* The inverse hyperbolic tangent. */
TN_CHECKED tn_array *tn_atanh(const tn_array *x);
TN_CHECKED tn_status tn_atanh_into(tn_array *out, const tn_array *x);
/* a & b. */
TN_CHECKED tn_array *tn_bitwise_and(const tn_array *a, const tn_array *b);
TN_CHECKED tn_status tn_bitwise_and_into(tn_array *out, const tn_array *a, const tn_array *b);
/* ~x. */
TN_CHECKED tn_array *tn_bitwise_invert(const tn_array *x);
TN_CHECKED tn_status tn_bitwise_invert_into(tn_array *out, const tn_array *x);
/* a << b. A shift that is negative or past the width gives 0. */
TN_CHECKED tn_array *tn_bitwise_left_shift(const tn_array *a, const tn_array *b);
TN_CHECKED tn_status tn_bitwise_left_shift_into(tn_array *out, const tn_array *a,
                                                const tn_array *b);
/* a | b. */
TN_CHECKED tn_array *tn_bitwise_or(const tn_array *a, const tn_array *b);
TN_CHECKED tn_status tn_bitwise_or_into(tn_array *out, const tn_array *a, const tn_array *b);
/* a >> b. A shift that is negative or past the width leaves only the sign. */
TN_CHECKED tn_array *tn_bitwise_right_shift(const tn_array *a, const tn_array *b);
TN_CHECKED tn_status tn_bitwise_right_shift_into(tn_array *out, const tn_array *a,
                                                 const tn_array *b);
/* a ^ b. */
TN_CHECKED tn_array *tn_bitwise_xor(const tn_array *a, const tn_array *b);
TN_CHECKED tn_status tn_bitwise_xor_into(tn_array *out, const tn_array *a, const tn_array *b);
/* The least integer value that is not below x. */
TN_CHECKED tn_array *tn_ceil(const tn_array *x);
TN_CHECKED tn_status tn_ceil_into(tn_array *out, const tn_array *x);
/* The complex conjugate. */
TN_CHECKED tn_array *tn_conj(const tn_array *x);
TN_CHECKED tn_status tn_conj_into(tn_array *out, const tn_array *x);
/* The magnitude of a with the sign of b. */
TN_CHECKED tn_array *tn_copysign(const tn_array *a, const tn_array *b);
TN_CHECKED tn_status tn_copysign_into(tn_array *out, const tn_array *a, const tn_array *b);
/* The cosine. */
TN_CHECKED tn_array *tn_cos(const tn_array *x);
TN_CHECKED tn_status tn_cos_into(tn_array *out, const tn_array *x);
/* The hyperbolic cosine. */
TN_CHECKED tn_array *tn_cosh(const tn_array *x);
TN_CHECKED tn_status tn_cosh_into(tn_array *out, const tn_array *x);
/* a / b, in a floating dtype. */
TN_CHECKED tn_array *tn_divide(const tn_array *a, const tn_array *b);
TN_CHECKED tn_status tn_divide_into(tn_array *out, const tn_array *a, const tn_array *b);
/* a == b. */
TN_CHECKED tn_array *tn_equal(const tn_array *a, const tn_array *b);
TN_CHECKED tn_status tn_equal_into(tn_array *out, const tn_array *a, const tn_array *b);
/* The error function. */
TN_CHECKED tn_array *tn_erf(const tn_array *x);
TN_CHECKED tn_status tn_erf_into(tn_array *out, const tn_array *x);
/* e to the power x. */
TN_CHECKED tn_array *tn_exp(const tn_array *x);
TN_CHECKED tn_status tn_exp_into(tn_array *out, const tn_array *x);
/* exp(x) - 1, accurate near 0. */
TN_CHECKED tn_array *tn_expm1(const tn_array *x);
TN_CHECKED tn_status tn_expm1_into(tn_array *out, const tn_array *x);
/* The greatest integer value that is not above x. */
TN_CHECKED tn_array *tn_floor(const tn_array *x);
TN_CHECKED tn_status tn_floor_into(tn_array *out, const tn_array *x);
/* a / b rounded down. An integer divided by zero gives 0. */
TN_CHECKED tn_array *tn_floor_divide(const tn_array *a, const tn_array *b);
TN_CHECKED tn_status tn_floor_divide_into(tn_array *out, const tn_array *a, const tn_array *b);
/* a > b. */
TN_CHECKED tn_array *tn_greater(const tn_array *a, const tn_array *b);
TN_CHECKED tn_status tn_greater_into(tn_array *out, const tn_array *a, const tn_array *b);
/* a >= b. */
TN_CHECKED tn_array *tn_greater_equal(const tn_array *a, const tn_array *b);
TN_CHECKED tn_status tn_greater_equal_into(tn_array *out, const tn_array *a, const tn_array *b);
/* sqrt(a * a + b * b), without needless overflow. */
TN_CHECKED tn_array *tn_hypot(const tn_array *a, const tn_array *b);
TN_CHECKED tn_status tn_hypot_into(tn_array *out, const tn_array *a, const tn_array *b);
/* The imaginary part, as a new array. */
TN_CHECKED tn_array *tn_imag(const tn_array *x);
TN_CHECKED tn_status tn_imag_into(tn_array *out, const tn_array *x);
/* Whether x is neither infinite nor NaN. */
TN_CHECKED tn_array *tn_isfinite(const tn_array *x);
TN_CHECKED tn_status tn_isfinite_into(tn_array *out, const tn_array *x);
/* Whether x, or either of its parts, is infinite. */
TN_CHECKED tn_array *tn_isinf(const tn_array *x);
TN_CHECKED tn_status tn_isinf_into(tn_array *out, const tn_array *x);
/* Whether x, or either of its parts, is NaN. */
TN_CHECKED tn_array *tn_isnan(const tn_array *x);
TN_CHECKED tn_status tn_isnan_into(tn_array *out, const tn_array *x);
/* a < b. */
TN_CHECKED tn_array *tn_less(const tn_array *a, const tn_array *b);
TN_CHECKED tn_status tn_less_into(tn_array *out, const tn_array *a, const tn_array *b);
/* a <= b. */
TN_CHECKED tn_array *tn_less_equal(const tn_array *a, const tn_array *b);
TN_CHECKED tn_status tn_less_equal_into(tn_array *out, const tn_array *a, const tn_array *b);
/* The natural logarithm. */
TN_CHECKED tn_array *tn_log(const tn_array *x);
TN_CHECKED tn_status tn_log_into(tn_array *out, const tn_array *x);
/* The logarithm to base 10. */
TN_CHECKED tn_array *tn_log10(const tn_array *x);
TN_CHECKED tn_status tn_log10_into(tn_array *out, const tn_array *x);
/* log(1 + x), accurate near 0. */
TN_CHECKED tn_array *tn_log1p(const tn_array *x);
TN_CHECKED tn_status tn_log1p_into(tn_array *out, const tn_array *x);
/* The logarithm to base 2. */
TN_CHECKED tn_array *tn_log2(const tn_array *x);
TN_CHECKED tn_status tn_log2_into(tn_array *out, const tn_array *x);
/* log(exp(a) + exp(b)), without needless overflow. */
TN_CHECKED tn_array *tn_logaddexp(const tn_array *a, const tn_array *b);
TN_CHECKED tn_status tn_logaddexp_into(tn_array *out, const tn_array *a, const tn_array *b);
/* Whether both are nonzero. */
TN_CHECKED tn_array *tn_logical_and(const tn_array *a, const tn_array *b);
TN_CHECKED tn_status tn_logical_and_into(tn_array *out, const tn_array *a, const tn_array *b);
/* Whether x is zero. */
TN_CHECKED tn_array *tn_logical_not(const tn_array *x);
TN_CHECKED tn_status tn_logical_not_into(tn_array *out, const tn_array *x);
/* Whether either is nonzero. */
TN_CHECKED tn_array *tn_logical_or(const tn_array *a, const tn_array *b);
TN_CHECKED tn_status tn_logical_or_into(tn_array *out, const tn_array *a, const tn_array *b);
/* Whether exactly one is nonzero. */
TN_CHECKED tn_array *tn_logical_xor(const tn_array *a, const tn_array *b);
TN_CHECKED tn_status tn_logical_xor_into(tn_array *out, const tn_array *a, const tn_array *b);
/* The greater of a and b, or NaN if either is. */
TN_CHECKED tn_array *tn_maximum(const tn_array *a, const tn_array *b);
TN_CHECKED tn_status tn_maximum_into(tn_array *out, const tn_array *a, const tn_array *b);
/* The lesser of a and b, or NaN if either is. */
TN_CHECKED tn_array *tn_minimum(const tn_array *a, const tn_array *b);
TN_CHECKED tn_status tn_minimum_into(tn_array *out, const tn_array *a, const tn_array *b);
/* a * b. */
TN_CHECKED tn_array *tn_multiply(const tn_array *a, const tn_array *b);
TN_CHECKED tn_status tn_multiply_into(tn_array *out, const tn_array *a, const tn_array *b);
/* -x. */
TN_CHECKED tn_array *tn_negative(const tn_array *x);
TN_CHECKED tn_status tn_negative_into(tn_array *out, const tn_array *x);
/* The value next to a in the direction of b. */
TN_CHECKED tn_array *tn_nextafter(const tn_array *a, const tn_array *b);
TN_CHECKED tn_status tn_nextafter_into(tn_array *out, const tn_array *a, const tn_array *b);
/* a != b. */
TN_CHECKED tn_array *tn_not_equal(const tn_array *a, const tn_array *b);
TN_CHECKED tn_status tn_not_equal_into(tn_array *out, const tn_array *a, const tn_array *b);
/* +x, as a new array. */
TN_CHECKED tn_array *tn_positive(const tn_array *x);
TN_CHECKED tn_status tn_positive_into(tn_array *out, const tn_array *x);
/* a to the power b. An integer to a negative power is truncated towards zero. */
TN_CHECKED tn_array *tn_pow(const tn_array *a, const tn_array *b);
TN_CHECKED tn_status tn_pow_into(tn_array *out, const tn_array *a, const tn_array *b);
/* The real part, as a new array. */
TN_CHECKED tn_array *tn_real(const tn_array *x);
TN_CHECKED tn_status tn_real_into(tn_array *out, const tn_array *x);
/* 1 / x. For an integer it is truncated towards zero, and 1 / 0 gives 0. */
TN_CHECKED tn_array *tn_reciprocal(const tn_array *x);
TN_CHECKED tn_status tn_reciprocal_into(tn_array *out, const tn_array *x);
/* a % b, with the sign of b. An integer modulo zero gives 0. */
TN_CHECKED tn_array *tn_remainder(const tn_array *a, const tn_array *b);
TN_CHECKED tn_status tn_remainder_into(tn_array *out, const tn_array *a, const tn_array *b);
/* The nearest integer value; halves go to the even one. */
TN_CHECKED tn_array *tn_round(const tn_array *x);
TN_CHECKED tn_status tn_round_into(tn_array *out, const tn_array *x);
/* 1 / (1 + exp(-x)), without needless overflow. */
TN_CHECKED tn_array *tn_sigmoid(const tn_array *x);
TN_CHECKED tn_status tn_sigmoid_into(tn_array *out, const tn_array *x);
/* -1, 0 or 1; x / abs(x) for a complex x. */
TN_CHECKED tn_array *tn_sign(const tn_array *x);
TN_CHECKED tn_status tn_sign_into(tn_array *out, const tn_array *x);
/* Whether the sign bit is set. */
TN_CHECKED tn_array *tn_signbit(const tn_array *x);
TN_CHECKED tn_status tn_signbit_into(tn_array *out, const tn_array *x);
/* The sine. */
TN_CHECKED tn_array *tn_sin(const tn_array *x);
TN_CHECKED tn_status tn_sin_into(tn_array *out, const tn_array *x);
/* The hyperbolic sine. */
TN_CHECKED tn_array *tn_sinh(const tn_array *x);
TN_CHECKED tn_status tn_sinh_into(tn_array *out, const tn_array *x);
/* The square root. */
TN_CHECKED tn_array *tn_sqrt(const tn_array *x);
TN_CHECKED tn_status tn_sqrt_into(tn_array *out, const tn_array *x);
/* x * x. */
TN_CHECKED tn_array *tn_square(const tn_array *x);
TN_CHECKED tn_status tn_square_into(tn_array *out, const tn_array *x);
/* a - b. */
TN_CHECKED tn_array *tn_subtract(const tn_array *a, const tn_array *b);
TN_CHECKED tn_status tn_subtract_into(tn_array *out, const tn_array *a, const tn_array *b);
/* The tangent. */
TN_CHECKED tn_array *tn_tan(const tn_array *x);
TN_CHECKED tn_status tn_tan_into(tn_array *out, const tn_array *x);
/* The hyperbolic tangent. */
TN_CHECKED tn_array *tn_tanh(const tn_array *x);
TN_CHECKED tn_status tn_tanh_into(tn_array *out, const tn_array *x);
/* The nearest integer value towards zero. */
TN_CHECKED tn_array *tn_trunc(const tn_array *x);
TN_CHECKED tn_status tn_trunc_into(tn_array *out, const tn_array *x);

/* ---- Choosing elements */

/* x limited to [min, max]. Either bound may be tn_none(). NaN propagates. The result has x's dtype,
 * unless the operands promote to a higher kind. A bound of a wider integer dtype counts as the
 * nearest value that x's has. */
TN_CHECKED tn_array *tn_clip(const tn_array *x, const tn_array *min, const tn_array *max);
TN_CHECKED tn_status tn_clip_into(tn_array *out, const tn_array *x, const tn_array *min,
                                  const tn_array *max);
/* a where condition holds, b elsewhere. */
TN_CHECKED tn_array *tn_where(const tn_array *condition, const tn_array *a, const tn_array *b);
TN_CHECKED tn_status tn_where_into(tn_array *out, const tn_array *condition, const tn_array *a,
                                   const tn_array *b);
/* x with each NaN and infinity, or each such part of a complex number, replaced. The replacements
 * are real and broadcast to x; tn_none() stands for 0 and for the dtype's finite limits. */
TN_CHECKED tn_array *tn_nan_to_num(const tn_array *x, const tn_array *nan, const tn_array *posinf,
                                   const tn_array *neginf);
/* Whether a equals b, or b is finite and abs(a - b) <= atol + rtol * abs(b); with equal_nan, also
 * whether both are NaN. NumPy's defaults are 1e-5 for rtol and 1e-8 for atol. */
TN_CHECKED tn_array *tn_isclose(const tn_array *a, const tn_array *b, double rtol, double atol,
                                bool equal_nan);
/* Whether that holds everywhere, as a 0-d bool. */
TN_CHECKED tn_array *tn_allclose(const tn_array *a, const tn_array *b, double rtol, double atol,
                                 bool equal_nan);

/* ---- Reductions and scans
 * `count, axes` is TN_AXES(...) or TN_ALL_AXES. In a sum, product or scan into an existing array,
 * out's dtype takes the place of the dtype parameter. Floating sums are pairwise or compensated
 * along every axis, and give the same bits at any thread count. Extremes propagate NaN. */

/* The sum. Bools and narrow integers add up in 64 bits by default. */
TN_CHECKED tn_array *tn_sum(const tn_array *x, int count, const int *axes, tn_dtype dtype,
                            bool keepdims);
TN_CHECKED tn_status tn_sum_into(tn_array *out, const tn_array *x, int count, const int *axes,
                                 bool keepdims);
/* The sum of all of a real x, as a number. */
TN_CHECKED tn_status tn_sum_number(double *value, const tn_array *x);
/* The product. */
TN_CHECKED tn_array *tn_prod(const tn_array *x, int count, const int *axes, tn_dtype dtype,
                             bool keepdims);
TN_CHECKED tn_status tn_prod_into(tn_array *out, const tn_array *x, int count, const int *axes,
                                  bool keepdims);
/* The greatest element. */
TN_CHECKED tn_array *tn_max(const tn_array *x, int count, const int *axes, bool keepdims);
TN_CHECKED tn_status tn_max_into(tn_array *out, const tn_array *x, int count, const int *axes,
                                 bool keepdims);
/* The least element. */
TN_CHECKED tn_array *tn_min(const tn_array *x, int count, const int *axes, bool keepdims);
TN_CHECKED tn_status tn_min_into(tn_array *out, const tn_array *x, int count, const int *axes,
                                 bool keepdims);
/* The arithmetic mean. */
TN_CHECKED tn_array *tn_mean(const tn_array *x, int count, const int *axes, bool keepdims);
TN_CHECKED tn_status tn_mean_into(tn_array *out, const tn_array *x, int count, const int *axes,
                                  bool keepdims);
/* The squared distances from the mean, summed and divided by their number less correction. */
TN_CHECKED tn_array *tn_var(const tn_array *x, int count, const int *axes, double correction,
                            bool keepdims);
TN_CHECKED tn_status tn_var_into(tn_array *out, const tn_array *x, int count, const int *axes,
                                 double correction, bool keepdims);
/* The square root of tn_var. */
TN_CHECKED tn_array *tn_std(const tn_array *x, int count, const int *axes, double correction,
                            bool keepdims);
TN_CHECKED tn_status tn_std_into(tn_array *out, const tn_array *x, int count, const int *axes,
                                 double correction, bool keepdims);
/* The middle element in order, or the mean of the two, in the dtype of tn_mean. It is NaN if any
 * element is, or if there are none. */
TN_CHECKED tn_array *tn_median(const tn_array *x, int count, const int *axes, bool keepdims);
/* Whether every element is nonzero. */
TN_CHECKED tn_array *tn_all(const tn_array *x, int count, const int *axes, bool keepdims);
TN_CHECKED tn_status tn_all_into(tn_array *out, const tn_array *x, int count, const int *axes,
                                 bool keepdims);
/* Whether some element is nonzero. */
TN_CHECKED tn_array *tn_any(const tn_array *x, int count, const int *axes, bool keepdims);
TN_CHECKED tn_status tn_any_into(tn_array *out, const tn_array *x, int count, const int *axes,
                                 bool keepdims);
/* How many elements are nonzero. */
TN_CHECKED tn_array *tn_count_nonzero(const tn_array *x, int count, const int *axes, bool keepdims);
TN_CHECKED tn_status tn_count_nonzero_into(tn_array *out, const tn_array *x, int count,
                                           const int *axes, bool keepdims);
/* The index of the first greatest element, or first NaN, along an axis (or TN_FLAT). */
TN_CHECKED tn_array *tn_argmax(const tn_array *x, int axis, bool keepdims);
TN_CHECKED tn_status tn_argmax_into(tn_array *out, const tn_array *x, int axis, bool keepdims);
/* The index of the first least element, or first NaN, along an axis (or TN_FLAT). */
TN_CHECKED tn_array *tn_argmin(const tn_array *x, int axis, bool keepdims);
TN_CHECKED tn_status tn_argmin_into(tn_array *out, const tn_array *x, int axis, bool keepdims);
/* Running sums along an axis (or TN_FLAT), after a leading 0 if include_initial is set. */
TN_CHECKED tn_array *tn_cumulative_sum(const tn_array *x, int axis, tn_dtype dtype,
                                       bool include_initial);
TN_CHECKED tn_status tn_cumulative_sum_into(tn_array *out, const tn_array *x, int axis,
                                            bool include_initial);
/* Running products along an axis (or TN_FLAT), after a leading 1 if include_initial is set. */
TN_CHECKED tn_array *tn_cumulative_prod(const tn_array *x, int axis, tn_dtype dtype,
                                        bool include_initial);
TN_CHECKED tn_status tn_cumulative_prod_into(tn_array *out, const tn_array *x, int axis,
                                             bool include_initial);
/* The n-th forward differences along an axis, of x between prepend and append (or tn_none()). */
TN_CHECKED tn_array *tn_diff(const tn_array *x, int axis, int64_t n, const tn_array *prepend,
                             const tn_array *append);

/* The next three take real numbers, subtract the greatest so that nothing overflows needlessly, and
 * give floats as tn_exp does. 16-bit floats are computed in float32. */

/* exp(x) divided by its sum along an axis. An element of -inf gives 0. A slice that holds a NaN or
 * +inf, or nothing but -inf, gives NaN throughout. */
TN_CHECKED tn_array *tn_softmax(const tn_array *x, int axis);
TN_CHECKED tn_status tn_softmax_into(tn_array *out, const tn_array *x, int axis);
/* The logarithm of that. */
TN_CHECKED tn_array *tn_log_softmax(const tn_array *x, int axis);
TN_CHECKED tn_status tn_log_softmax_into(tn_array *out, const tn_array *x, int axis);
/* The logarithm of the sum of exp(x). It is -inf for no elements. */
TN_CHECKED tn_array *tn_logsumexp(const tn_array *x, int count, const int *axes, bool keepdims);
TN_CHECKED tn_status tn_logsumexp_into(tn_array *out, const tn_array *x, int count, const int *axes,
                                       bool keepdims);

/* ---- Sorting, searching and sets
 * Sorting is always stable, with every NaN last in either direction. Complex numbers order by real
 * part, then by imaginary part. Indices and counts are int64. */

/* x sorted along an axis. */
TN_CHECKED tn_array *tn_sort(const tn_array *x, int axis, bool descending, bool stable);
/* The indices that sort x along an axis. */
TN_CHECKED tn_array *tn_argsort(const tn_array *x, int axis, bool descending, bool stable);

/* The first k elements along an axis of tn_sort's result, descending if `largest` is set, and those
 * of tn_argsort's, without sorting the rest. Either result may be NULL. */
TN_CHECKED tn_status tn_top_k(tn_array **values, tn_array **indices, const tn_array *x, int64_t k,
                              int axis, bool largest);

/* Where each of values would go in the ascending 1-d x, or in x taken at sorter (or tn_none()):
 * at that side of the elements that equal it. */
TN_CHECKED tn_array *tn_searchsorted(const tn_array *x, const tn_array *values, tn_side side,
                                     const tn_array *sorter);
/* The indices of the nonzero elements in row-major order: one result for each axis of x. */
TN_CHECKED tn_status tn_nonzero(tn_array **results, const tn_array *x);
/* Whether each element of a is in b, or with invert is not. */
TN_CHECKED tn_array *tn_isin(const tn_array *a, const tn_array *b, bool invert);
/* The distinct elements, ascending. Each NaN is distinct. */
TN_CHECKED tn_array *tn_unique_values(const tn_array *x);
/* Those, and how often each occurs. */
TN_CHECKED tn_status tn_unique_counts(tn_array **values, tn_array **counts, const tn_array *x);
/* Those, and for each element of x its index among them. */
TN_CHECKED tn_status tn_unique_inverse(tn_array **values, tn_array **inverse_indices,
                                       const tn_array *x);
/* All of that, and where each first occurs in the flattened x. */
TN_CHECKED tn_status tn_unique_all(tn_array **values, tn_array **indices,
                                   tn_array **inverse_indices, tn_array **counts,
                                   const tn_array *x);

/* ---- Matrix products
 * Leading axes are batch axes and broadcast. Integer products are exact and wrap; 16-bit floats
 * accumulate in float32. */

/* What a product does to an operand first. The adjoint is the conjugate transpose. */
typedef int32_t tn_operand;
enum { TN_AS_IS, TN_TRANSPOSED, TN_ADJOINT };

/* The matrix product. A 1-d a is a row, and a 1-d b a column. */
TN_CHECKED tn_array *tn_matmul(const tn_array *a, const tn_array *b);
TN_CHECKED tn_status tn_matmul_into(tn_array *out, const tn_array *a, const tn_array *b);
/* alpha op(a) op(b) + beta c, for any dtype; an integer dtype needs whole factors. c broadcasts,
 * and out may be c. With beta zero, c is not read and may be tn_none(). With alpha zero, a and b
 * are not read. */
TN_CHECKED tn_array *tn_gemm(double alpha, const tn_array *a, tn_operand op_a, const tn_array *b,
                             tn_operand op_b, double beta, const tn_array *c);
TN_CHECKED tn_status tn_gemm_into(tn_array *out, double alpha, const tn_array *a, tn_operand op_a,
                                  const tn_array *b, tn_operand op_b, double beta,
                                  const tn_array *c);
/* The same with each factor as {real, imaginary}. */
TN_CHECKED tn_array *tn_gemm_complex(const double alpha[2], const tn_array *a, tn_operand op_a,
                                     const tn_array *b, tn_operand op_b, const double beta[2],
                                     const tn_array *c);
TN_CHECKED tn_status tn_gemm_complex_into(tn_array *out, const double alpha[2], const tn_array *a,
                                          tn_operand op_a, const tn_array *b, tn_operand op_b,
                                          const double beta[2], const tn_array *c);
/* The sum of conj(a) * b along an axis. The other axes broadcast. */
TN_CHECKED tn_array *tn_vecdot(const tn_array *a, const tn_array *b, int axis);
TN_CHECKED tn_status tn_vecdot_into(tn_array *out, const tn_array *a, const tn_array *b, int axis);
/* The sum of products over count pairs of axes. With both lists NULL, they are the last count of a
 * and the first count of b. */
TN_CHECKED tn_array *tn_tensordot(const tn_array *a, const tn_array *b, int count,
                                  const int *a_axes, const int *b_axes);
/* The sum of products that NumPy's subscripts describe, as in "bij,bjk->bik" or "...ii". The arrays
 * are multiplied two at a time, in an order that keeps the work small. The result is never a view.
 */
TN_CHECKED tn_array *tn_einsum(const char *subscripts, size_t count, tn_array *const *arrays);

/* ---- Segments
 * A tn_segments says how the first axis of an array is cut into runs of rows, which may be empty.
 * It is checked once and never changes, so its calls on a GPU do not wait, and threads may share
 * it. An `x` is on its device and has its total of rows. Results are row-major, and have the dtypes
 * of the plain functions of the same names. */

typedef struct tn_segments tn_segments;

/* Segments of these lengths, which are 1-d, of any integer dtype, on any device, and copied. */
TN_CHECKED tn_segments *tn_segments_new(const tn_array *lengths, tn_device *device);
/* The same from their count + 1 bounds, which start at 0 and never decrease. */
TN_CHECKED tn_segments *tn_segments_from_offsets(const tn_array *offsets, tn_device *device);
/* The same segments on a device. */
TN_CHECKED tn_segments *tn_segments_to_device(const tn_segments *segments, tn_device *device);
/* NULL is fine. */
TN_API void tn_segments_release(tn_segments *segments);
/* How many segments there are, or -1 on failure. */
TN_API int64_t tn_segments_count(const tn_segments *segments);
/* The sum of their lengths, or -1 on failure. */
TN_API int64_t tn_segments_total(const tn_segments *segments);
/* The greatest of their lengths, or 0 if there are none, or -1 on failure. */
TN_API int64_t tn_segments_longest(const tn_segments *segments);
/* Their device. */
TN_API tn_device *tn_segments_device(const tn_segments *segments);
/* Their lengths, as a read-only int64 array on that device. */
TN_CHECKED tn_array *tn_segments_lengths(const tn_segments *segments);
/* Their count + 1 bounds, likewise. */
TN_CHECKED tn_array *tn_segments_offsets(const tn_segments *segments);
/* An array that stands for the segments among the arguments of a compiled function. Its signature
 * is their count, total, longest and device. It has no other use. */
TN_CHECKED tn_array *tn_segments_argument(const tn_segments *segments);
/* The segments that such an argument stands for, which the body releases. */
TN_CHECKED tn_segments *tn_segments_from_argument(const tn_array *argument);

/* Joins arrays along their first axis into `values` on a device, and makes a segment of each. From
 * the host to a GPU, it all crosses in one transfer, into one block that lasts while either result
 * does. */
TN_CHECKED tn_status tn_pack(tn_array **values, tn_segments **segments, size_t count,
                             tn_array *const *arrays, tn_device *device);
/* The inverse: a view of x for each segment; results has room for that many. */
TN_CHECKED tn_status tn_segments_split(tn_array **results, const tn_segments *segments,
                                       const tn_array *x);

/* These give one row for each segment, in at most two launches if x is row-major (three for a
 * complex variance). Each comment ends with what an empty segment gives. */

/* The sum; 0. */
TN_CHECKED tn_array *tn_segments_sum(const tn_segments *segments, const tn_array *x,
                                     tn_dtype dtype);
/* The product; 1. */
TN_CHECKED tn_array *tn_segments_prod(const tn_segments *segments, const tn_array *x,
                                      tn_dtype dtype);
/* The mean; NaN. */
TN_CHECKED tn_array *tn_segments_mean(const tn_segments *segments, const tn_array *x);
/* The variance, as tn_var gives it; NaN. */
TN_CHECKED tn_array *tn_segments_var(const tn_segments *segments, const tn_array *x,
                                     double correction);
/* The greatest element; -inf, or the dtype's lowest value. */
TN_CHECKED tn_array *tn_segments_max(const tn_segments *segments, const tn_array *x);
/* The least element; inf, or the dtype's highest value. */
TN_CHECKED tn_array *tn_segments_min(const tn_segments *segments, const tn_array *x);
/* The index within its segment of the first greatest element or first NaN; INT64_MIN. */
TN_CHECKED tn_array *tn_segments_argmax(const tn_segments *segments, const tn_array *x);
/* That of the first least element or first NaN; INT64_MIN. */
TN_CHECKED tn_array *tn_segments_argmin(const tn_segments *segments, const tn_array *x);
/* The logarithm of the sum of exp(x); -inf. */
TN_CHECKED tn_array *tn_segments_logsumexp(const tn_segments *segments, const tn_array *x);

/* These work along the first axis within each segment, and keep x's shape. */

/* Running sums. */
TN_CHECKED tn_array *tn_segments_cumulative_sum(const tn_segments *segments, const tn_array *x,
                                                tn_dtype dtype);
/* The softmax. */
TN_CHECKED tn_array *tn_segments_softmax(const tn_segments *segments, const tn_array *x);
/* x sorted, as by tn_sort. */
TN_CHECKED tn_array *tn_segments_sort(const tn_segments *segments, const tn_array *x,
                                      bool descending);
/* The indices that sort it, which count from the segment's start. */
TN_CHECKED tn_array *tn_segments_argsort(const tn_segments *segments, const tn_array *x,
                                         bool descending);

/* y has a row for each segment. The result has that row for each of the segment's own. */
TN_CHECKED tn_array *tn_segments_expand(const tn_segments *segments, const tn_array *y);
/* The segments at the 1-d indices, which may repeat or be negative: their rows of x, and how those
 * are cut. The size depends on data. */
TN_CHECKED tn_status tn_segments_take(tn_array **values, tn_segments **taken,
                                      const tn_segments *segments, const tn_array *x,
                                      const tn_array *indices);
/* The segments of x as a batch of shape (count, length, ...), as by tn_stack_padded_side. */
TN_CHECKED tn_array *tn_segments_pad(const tn_segments *segments, const tn_array *x,
                                     const tn_array *fill, tn_side side, int64_t multiple,
                                     int64_t length, tn_truncation truncate);
/* Bools of shape (count, length), which are false where that batch has padding. */
TN_CHECKED tn_array *tn_segments_mask(const tn_segments *segments, tn_side side, int64_t multiple,
                                      int64_t length, tn_truncation truncate);
/* The inverse of tn_segments_pad. The batch has room for the longest segment. */
TN_CHECKED tn_array *tn_segments_unpad(const tn_segments *segments, const tn_array *batch,
                                       tn_side side);
/* Each segment of x (total, k) times its own matrix of weights (count, k, n). */
TN_CHECKED tn_array *tn_segments_matmul(const tn_segments *segments, const tn_array *x,
                                        const tn_array *weights);

/* ---- Fourier transforms
 * The standard's fft extension, for any length in O(n log n). float64 and complex128 are
 * transformed in double precision, other floats in single, and bools and integers in the default
 * real dtype's. The input is cut or padded with zeros to `n` points along the axis, which are at
 * least 1; TN_DEFAULT_LENGTH takes those that it has. */

/* Which direction is divided by n: the inverse, each by the square root of n, or the forward. */
typedef int32_t tn_fft_norm;
enum { TN_FFT_BACKWARD, TN_FFT_ORTHO, TN_FFT_FORWARD };

/* The discrete Fourier transform along an axis. */
TN_CHECKED tn_array *tn_fft_fft(const tn_array *x, int64_t n, int axis, tn_fft_norm norm);
/* Its inverse. */
TN_CHECKED tn_array *tn_fft_ifft(const tn_array *x, int64_t n, int axis, tn_fft_norm norm);
/* The first n / 2 + 1 points of the transform of a real x. */
TN_CHECKED tn_array *tn_fft_rfft(const tn_array *x, int64_t n, int axis, tn_fft_norm norm);
/* Its inverse: n real points, by default 2 (m - 1) for m of x's. It reads n / 2 + 1 of those, and
 * ignores the imaginary parts that symmetry makes zero. */
TN_CHECKED tn_array *tn_fft_irfft(const tn_array *x, int64_t n, int axis, tn_fft_norm norm);
/* The real transform of a Hermitian signal, whose first half is read as tn_fft_irfft reads it. */
TN_CHECKED tn_array *tn_fft_hfft(const tn_array *x, int64_t n, int axis, tn_fft_norm norm);
/* Its inverse. */
TN_CHECKED tn_array *tn_fft_ihfft(const tn_array *x, int64_t n, int axis, tn_fft_norm norm);

/* The first four along several axes, of which the last is the real one. `count, axes` is
 * TN_AXES(...) or TN_ALL_AXES, or a count and NULL for that many last axes. s is NULL, or has an n
 * for each axis; there, -1 is x's own extent, as in the standard. */
TN_CHECKED tn_array *tn_fft_fftn(const tn_array *x, const int64_t *s, int count, const int *axes,
                                 tn_fft_norm norm);
TN_CHECKED tn_array *tn_fft_ifftn(const tn_array *x, const int64_t *s, int count, const int *axes,
                                  tn_fft_norm norm);
TN_CHECKED tn_array *tn_fft_rfftn(const tn_array *x, const int64_t *s, int count, const int *axes,
                                  tn_fft_norm norm);
TN_CHECKED tn_array *tn_fft_irfftn(const tn_array *x, const int64_t *s, int count, const int *axes,
                                   tn_fft_norm norm);

/* The frequency of each point of a transform of n samples that lie d apart, in a real dtype. */
TN_CHECKED tn_array *tn_fft_fftfreq(int64_t n, double d, tn_dtype dtype, tn_device *device);
/* The same for tn_fft_rfft. */
TN_CHECKED tn_array *tn_fft_rfftfreq(int64_t n, double d, tn_dtype dtype, tn_device *device);
/* x rolled along these axes, so that the frequency zero is in the middle. */
TN_CHECKED tn_array *tn_fft_fftshift(const tn_array *x, int count, const int *axes);
/* Its inverse. */
TN_CHECKED tn_array *tn_fft_ifftshift(const tn_array *x, int count, const int *axes);

/* ---- Linear algebra
 * The standard's linalg extension, whose other four functions are tn_matmul, tn_matrix_transpose,
 * tn_tensordot and tn_vecdot. The last two axes hold a matrix, and leading axes are batch axes and
 * broadcast. No matrix's result depends on the others. Unless a function says otherwise, bools and
 * integers become the default real dtype, and 16-bit floats are computed in float32.
 *
 * From a GPU, eigenvalues of general matrices go through the host, and so do the eigenvalues and
 * singular values of large ones. There the large ones use LAPACK if it is found, whose bits may
 * depend on its own thread count. */

/* What happens if a matrix has an exactly zero pivot, is not positive definite where it must be, or
 * keeps an iteration from converging, as an infinity or a NaN does. */
typedef int32_t tn_linalg_errors;
enum {
    TN_LINALG_FAIL, /* a TN_ERROR_LINALG names the first such matrix; a GPU waits to find out */
    TN_LINALG_NAN   /* that matrix's results are NaN, and its rank is -1 */
};

/* Names a shared library that holds LAPACK or links it, with integers of 32 or 64 bits. When LAPACK
 * is next needed, the files so named (at most 4) are tried in order, before the system's. A file in
 * TENON_LIBRARIES overrides them all. */
TN_CHECKED tn_status tn_linalg_suggest_lapack(const char *file);

/* The x for which a x = b. Only a 1-d b is a vector. */
TN_CHECKED tn_array *tn_linalg_solve(const tn_array *a, const tn_array *b, tn_linalg_errors errors);
/* The same for a triangular a. The other triangle is not read, nor is a unit diagonal. */
TN_CHECKED tn_array *tn_linalg_solve_triangular(const tn_array *a, const tn_array *b, bool upper,
                                                bool unit_diagonal, tn_linalg_errors errors);
/* The inverse. */
TN_CHECKED tn_array *tn_linalg_inv(const tn_array *x, tn_linalg_errors errors);
/* The determinant. The product of the pivots overflows or underflows only if its value does. */
TN_CHECKED tn_array *tn_linalg_det(const tn_array *x);
/* The determinant's sign (or phase), and the logarithm of its magnitude. For 0, 0 and -inf. */
TN_CHECKED tn_status tn_linalg_slogdet(tn_array **sign, tn_array **logabsdet, const tn_array *x);
/* x to the power n. Unless n is negative, any dtype is kept. */
TN_CHECKED tn_array *tn_linalg_matrix_power(const tn_array *x, int64_t n, tn_linalg_errors errors);

/* The lower triangular l of x = l adjoint(l), or with `upper` its adjoint. Only that triangle of x
 * is read. */
TN_CHECKED tn_array *tn_linalg_cholesky(const tn_array *x, bool upper, tn_linalg_errors errors);

/* For an m by n matrix, whether q has min(m, n) columns or m. */
typedef int32_t tn_qr_mode;
enum { TN_QR_REDUCED, TN_QR_COMPLETE };

/* x = q r, with orthonormal columns in q and an upper triangular r. q may be NULL. */
TN_CHECKED tn_status tn_linalg_qr(tn_array **q, tn_array **r, const tn_array *x, tn_qr_mode mode);
/* The ascending eigenvalues of a Hermitian x, of which only the lower triangle is read, and its
 * orthonormal eigenvectors as columns. */
TN_CHECKED tn_status tn_linalg_eigh(tn_array **eigenvalues, tn_array **eigenvectors,
                                    const tn_array *x, tn_linalg_errors errors);
/* Only those eigenvalues. */
TN_CHECKED tn_array *tn_linalg_eigvalsh(const tn_array *x, tn_linalg_errors errors);
/* The eigenvalues of any square x, in no particular order, and its eigenvectors as columns of norm
 * 1. Both are always complex. */
TN_CHECKED tn_status tn_linalg_eig(tn_array **eigenvalues, tn_array **eigenvectors,
                                   const tn_array *x, tn_linalg_errors errors);
/* Only those eigenvalues. */
TN_CHECKED tn_array *tn_linalg_eigvals(const tn_array *x, tn_linalg_errors errors);
/* x = u diag(s) vh, with s descending. u and vh are square if full_matrices is set. */
TN_CHECKED tn_status tn_linalg_svd(tn_array **u, tn_array **s, tn_array **vh, const tn_array *x,
                                   bool full_matrices, tn_linalg_errors errors);
/* Only the singular values. */
TN_CHECKED tn_array *tn_linalg_svdvals(const tn_array *x, tn_linalg_errors errors);

/* The int64 number of singular values above rtol times the greatest. rtol is real and broadcasts
 * with the batch axes; tn_none() stands for eps times the greater extent of a matrix. */
TN_CHECKED tn_array *tn_linalg_matrix_rank(const tn_array *x, const tn_array *rtol,
                                           tn_linalg_errors errors);
/* The pseudo-inverse, from those singular values alone. */
TN_CHECKED tn_array *tn_linalg_pinv(const tn_array *x, const tn_array *rtol,
                                    tn_linalg_errors errors);
/* The solution of least norm among those that minimise the norm of a solution - b, and a's rank as
 * tn_linalg_matrix_rank gives it. Only a 1-d b is a vector. rank may be NULL. */
TN_CHECKED tn_status tn_linalg_lstsq(tn_array **solution, tn_array **rank, const tn_array *a,
                                     const tn_array *b, const tn_array *rtol,
                                     tn_linalg_errors errors);

/* The ord-norm over these axes, without needless overflow or underflow. ord may be any number: 0
 * counts the nonzero elements, and INFINITY and -INFINITY give the extreme magnitudes. */
TN_CHECKED tn_array *tn_linalg_vector_norm(const tn_array *x, int count, const int *axes,
                                           bool keepdims, double ord);

/* A norm of matrices, with the standard's ord. */
typedef int32_t tn_norm;
enum {
    TN_NORM_FROBENIUS,          /* "fro" */
    TN_NORM_NUCLEAR,            /* "nuc": the sum of the singular values */
    TN_NORM_MAX_COLUMN_SUM,     /* 1 */
    TN_NORM_MIN_COLUMN_SUM,     /* -1 */
    TN_NORM_MAX_SINGULAR_VALUE, /* 2 */
    TN_NORM_MIN_SINGULAR_VALUE, /* -2 */
    TN_NORM_MAX_ROW_SUM,        /* inf */
    TN_NORM_MIN_ROW_SUM         /* -inf */
};

/* That norm of each matrix. Only those that need singular values can have errors. */
TN_CHECKED tn_array *tn_linalg_matrix_norm(const tn_array *x, bool keepdims, tn_norm ord,
                                           tn_linalg_errors errors);

/* A read-only view of each matrix's diagonal, which is above the main one for a positive offset. */
TN_CHECKED tn_array *tn_linalg_diagonal(const tn_array *x, int64_t offset);
/* The sum of that diagonal, with dtypes as in tn_sum. */
TN_CHECKED tn_array *tn_linalg_trace(const tn_array *x, int64_t offset, tn_dtype dtype);
/* The cross product along an axis of extent 3, in any numeric dtype. The other axes broadcast. */
TN_CHECKED tn_array *tn_linalg_cross(const tn_array *a, const tn_array *b, int axis);
/* The matrix a[i] * b[j] of two 1-d arrays, in the dtype that they promote to. */
TN_CHECKED tn_array *tn_linalg_outer(const tn_array *a, const tn_array *b);

/* ---- Compiled functions
 * A compiled function does what its body does, with the same bits, writes and errors, in fewer
 * passes over memory and fewer launches. The first call with a new signature runs the body and
 * records it; later ones replay that, and do not run the body. The signature is each argument's
 * dtype, shape, strides, device, weakness and writability, and how the arguments overlap. The
 * values of weak scalars vary freely.
 *
 * The body makes ordinary Tenon calls, on its own thread. It may not read an array's values or take
 * its address, nor call what has a size that depends on data. Arrays, joints, segments and
 * generators that it reaches through its context are held by reference, and a generator must
 * outlive the function. All else, such as a number in the context, is seen only while recording. */

typedef struct tn_function tn_function;

/* Sets each of the function's results, which start as NULL, to a reference. The arguments are
 * borrowed. If it fails, Tenon releases the results that it has set. */
typedef tn_status tn_body(void *context, tn_array **results, size_t count,
                          tn_array *const *arguments);

/* A function keeps at most this many recordings, and besides its newest this many bytes of them. */
enum { TN_MAX_RECORDINGS = 128, TN_MAX_RECORDING_BYTES = 1 << 28 };

/* A function of any number of arrays, with result_count results. Nothing runs yet. */
TN_CHECKED tn_function *tn_compile(tn_body *body, void *context, size_t result_count);
/* Releases the function and its recordings. No call of it may be running. NULL is fine. */
TN_API void tn_function_release(tn_function *function);
/* Calls it. results may be NULL if it has none. When a check of indices fails, exactly the writes
 * before it have happened. Inside another function's body, it is simply part of that. */
TN_CHECKED tn_status tn_call(tn_function *function, tn_array **results, size_t count,
                             tn_array *const *arguments);
/* How many recordings it holds, or -1 on failure. */
TN_API int64_t tn_function_recordings(const tn_function *function);
/* Writes as text what such a call would fuse, what not, and why, like snprintf: returns the full
 * length, or -1 on failure. It runs the body, but writes to no array that the body did not make. */
TN_API int64_t tn_explain(char *buffer, size_t size, const tn_function *function, size_t count,
                          tn_array *const *arguments);

/* ---- Recordings
 * What tn_call is made of, for a binding whose functions take and return more than a list of
 * arrays. The binding keeps the recordings, and chooses among them. */

typedef struct tn_recording tn_recording;

enum { TN_RECORD_EXPLAIN = 1 };

/* Runs body and records its calls, and fails if it does. `previous` is NULL, or the function's
 * latest recording if that does not replay: from the two, Tenon tells a body that sets itself up
 * once from one that keeps state, which it refuses. With TN_RECORD_EXPLAIN in flags the body runs
 * as in tn_explain, and the recording has text and does not replay. */
TN_CHECKED tn_recording *tn_record(tn_status (*body)(void *context), void *context,
                                   const tn_recording *previous, uint64_t flags);
/* Whether this thread is in such a body. */
TN_API bool tn_is_recording(void);
/* Makes x the next argument, at any point in the body, and returns a view to use in its place. The
 * body releases that. Two uint64 on a tn_rng's memory make that generator an argument. */
TN_CHECKED tn_array *tn_record_argument(const tn_array *x);
/* Makes x the next result, after the body's last operation. For each, the caller holds one
 * reference until tn_record has returned. */
TN_CHECKED tn_status tn_record_result(const tn_array *x);
/* Replays it if the arguments suit it, and says whether they do. Any thread may, at any time. */
TN_CHECKED tn_status tn_replay(bool *suited, tn_array **results, tn_recording *recording,
                               size_t count, tn_array *const *arguments);

/* What can be asked about a recording. */
typedef int32_t tn_fact;
enum {
    TN_FACT_REPLAYS, /* 0 if no arguments suit it, as when the body met an error or kept an array */
    TN_FACT_BYTES,   /* about the memory that it takes */
    TN_FACT_ELEMENTS /* about the work of a replay, up to INT32_MAX, which any GPU's counts as */
};

/* A fact, or -1 on failure. */
TN_API int64_t tn_recording_fact(const tn_recording *recording, tn_fact fact);
/* Its text, valid as long as it is, or "". */
TN_API const char *tn_recording_text(const tn_recording *recording);
/* NULL is fine. */
TN_API void tn_recording_release(tn_recording *recording);

#ifdef __cplusplus
}

/* What TN_LIST needs in C++, which has no compound literals. Not for direct use. */
extern "C++" {
namespace tn_detail {
template <typename T, size_t N> struct items {
    T values[N];
    const T *begin() const { return values; }
};
template <typename T, typename... Values> items<T, sizeof...(Values)> list(Values... values) {
    return {{static_cast<T>(values)...}};
}
} // namespace tn_detail
}
#endif

#endif
