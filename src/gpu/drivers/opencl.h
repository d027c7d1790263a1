/* What the three files of the OpenCL driver share. Its functions are gpu_driver's. */
#ifndef TENON_GPU_DRIVERS_OPENCL_H
#define TENON_GPU_DRIVERS_OPENCL_H

#include "gpu/drivers/declare.h"
#include "gpu/drivers/driver.h"
#include "gpu/drivers/opencl_api.h"

GPU_OPENCL_TYPES(GPU_DECLARE_TYPE)
GPU_OPENCL_CONSTANTS(GPU_DECLARE_CONSTANT)
GPU_OPENCL_ERRORS(GPU_DECLARE_CONSTANT)

typedef struct {
    GPU_OPENCL_FUNCTIONS(GPU_DECLARE_POINTER)
} gpu_opencl_api;

extern CORE_HIDDEN gpu_opencl_api gpu_cl;

static inline gpu_outcome gpu_opencl_outcome(const char *function, cl_int code) {
    if (CORE_LIKELY(code == CL_SUCCESS)) return GPU_DONE;
    const bool full = code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY;
    return (gpu_outcome){function, code, full ? TN_ERROR_MEMORY : TN_ERROR_DEVICE};
}

/* Makes the call unless `outcome` is a failure already, and keeps the first failure there. */
#define THEN(outcome, function, ...)                                                               \
    ((outcome) = (outcome).status ? (outcome)                                                      \
                                  : gpu_opencl_outcome(#function, gpu_cl.function(__VA_ARGS__)))
/* The same for a function that returns an object and gives its code in a last argument. */
#define THEN_MAKE(outcome, object, function, ...)                                                  \
    do {                                                                                           \
        cl_int made_code = CL_SUCCESS;                                                             \
        if ((outcome).status) break;                                                               \
        (object) = gpu_cl.function(__VA_ARGS__, &made_code);                                       \
        (outcome) = gpu_opencl_outcome(#function, made_code);                                      \
    } while (0)
/* The same for reading a variable's worth with one of the clGet*Info functions. */
#define THEN_READ(outcome, variable, function, object, name)                                       \
    THEN(outcome, function, object, name, sizeof(__typeof__(variable)), &(variable), NULL)

/* opencl_discovery.c */
size_t gpu_opencl_start(char detail[GPU_DETAIL_BYTES]);
gpu_outcome gpu_opencl_probe(gpu_link *link);
void gpu_opencl_explain(int code, char *words, size_t size);
gpu_outcome gpu_opencl_open(gpu_link *link);
gpu_outcome gpu_opencl_adopt(gpu_link *link);
void gpu_opencl_abandon(gpu_link *link);
/* Appends one of a device's strings. */
gpu_outcome gpu_opencl_print(gpu_text *text, cl_device_id device, cl_uint name);

/* opencl_programs.c */
gpu_outcome gpu_opencl_identify(gpu_link *link, gpu_text *identity);
gpu_outcome gpu_opencl_compile(gpu_link *link, const char *source, const char *entry,
                               gpu_program *program, gpu_binary *binary, gpu_text *log);
gpu_outcome gpu_opencl_load(gpu_link *link, gpu_binary binary, const char *entry,
                            gpu_program *program);
void gpu_opencl_unload(gpu_link *link, gpu_program program);

#endif
