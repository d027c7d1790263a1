/* Builds OpenCL programs from source and from cached binaries. */
#include "gpu/drivers/opencl.h"

#include <stdlib.h>

#define OPTIONS "-cl-std=CL1.2 -w"

/* Of a context whose programs' binaries are cached. */
enum { MOST_CONTEXT_DEVICES = 64 };

static gpu_outcome choose_options(cl_device_id device, const char **options) {
    gpu_outcome outcome = GPU_DONE;
    cl_bitfield floats = 0;
    THEN_READ(outcome, floats, clGetDeviceInfo, device, CL_DEVICE_SINGLE_FP_CONFIG);
    *options = floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT ? OPTIONS
                   " -cl-fp32-correctly-rounded-divide-sqrt"
                                                            : OPTIONS;
    return outcome;
}

gpu_outcome gpu_opencl_identify(gpu_link *link, gpu_text *identity) {
    const char *options = NULL;
    gpu_outcome outcome = choose_options(link->hardware, &options);
    if (outcome.status) return outcome;
    gpu_print(identity, "%s %s ", link->device.base.description, options);
    return gpu_opencl_print(identity, link->hardware, CL_DRIVER_VERSION);
}

static void print_log(cl_program module, cl_device_id device, gpu_text *log) {
    size_t bytes = 0;
    if (gpu_cl.clGetProgramBuildInfo(module, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes)) return;
    char *words = calloc(1, bytes + 1);
    if (words &&
        !gpu_cl.clGetProgramBuildInfo(module, device, CL_PROGRAM_BUILD_LOG, bytes, words, NULL)) {
        gpu_print(log, "%s", words);
    }
    free(words);
}

/* Takes over the module. log may be NULL. */
static gpu_outcome build(gpu_link *link, cl_program module, const char *entry, gpu_program *program,
                         gpu_text *log) {
    cl_device_id device = link->hardware;
    const char *options = NULL;
    gpu_outcome outcome = choose_options(device, &options);
    THEN(outcome, clBuildProgram, module, 1, &device, options, NULL, NULL);
    if (outcome.status && log) print_log(module, device, log);
    cl_kernel kernel = NULL;
    size_t largest = 0;
    THEN_MAKE(outcome, kernel, clCreateKernel, module, entry);
    THEN(outcome, clGetKernelWorkGroupInfo, kernel, device, CL_KERNEL_WORK_GROUP_SIZE,
         sizeof largest, &largest, NULL);
    *program = (gpu_program){module, kernel, largest < INT32_MAX ? (int)largest : INT32_MAX};
    if (outcome.status && kernel) gpu_cl.clReleaseKernel(kernel);
    if (outcome.status) gpu_cl.clReleaseProgram(module);
    return outcome;
}

/* A program has a place for a binary for each device of its context, built or not. */
static gpu_binary fetch_binary(cl_program module, cl_device_id device) {
    gpu_outcome outcome = GPU_DONE;
    cl_uint count = 0;
    THEN_READ(outcome, count, clGetProgramInfo, module, CL_PROGRAM_NUM_DEVICES);
    if (count > MOST_CONTEXT_DEVICES) return (gpu_binary){0};
    cl_device_id devices[MOST_CONTEXT_DEVICES] = {0};
    size_t sizes[MOST_CONTEXT_DEVICES] = {0};
    THEN(outcome, clGetProgramInfo, module, CL_PROGRAM_DEVICES, count * sizeof(cl_device_id),
         devices, NULL);
    THEN(outcome, clGetProgramInfo, module, CL_PROGRAM_BINARY_SIZES, count * sizeof(size_t), sizes,
         NULL);
    cl_uint own = 0;
    while (own < count && devices[own] != device) own++;
    if (outcome.status || own == count || sizes[own] == 0) return (gpu_binary){0};

    char *binaries[MOST_CONTEXT_DEVICES] = {0};
    char *data = binaries[own] = malloc(sizes[own]);
    if (data && !gpu_cl.clGetProgramInfo(module, CL_PROGRAM_BINARIES, count * sizeof(char *),
                                         binaries, NULL)) {
        return (gpu_binary){data, sizes[own]};
    }
    free(data);
    return (gpu_binary){0};
}

gpu_outcome gpu_opencl_compile(gpu_link *link, const char *source, const char *entry,
                               gpu_program *program, gpu_binary *binary, gpu_text *log) {
    gpu_outcome outcome = GPU_DONE;
    cl_program module = NULL;
    THEN_MAKE(outcome, module, clCreateProgramWithSource, link->native.context, 1, &source, NULL);
    if (!outcome.status) outcome = build(link, module, entry, program, log);
    if (!outcome.status && binary) *binary = fetch_binary(module, link->hardware);
    return outcome;
}

gpu_outcome gpu_opencl_load(gpu_link *link, gpu_binary binary, const char *entry,
                            gpu_program *program) {
    gpu_outcome outcome = GPU_DONE;
    cl_program module = NULL;
    cl_device_id device = link->hardware;
    const unsigned char *bytes = (const unsigned char *)binary.data;
    THEN_MAKE(outcome, module, clCreateProgramWithBinary, link->native.context, 1, &device,
              &binary.bytes, &bytes, NULL);
    return outcome.status ? outcome : build(link, module, entry, program, NULL);
}

void gpu_opencl_unload(gpu_link *link, gpu_program program) {
    (void)link;
    gpu_cl.clReleaseKernel(program.function);
    gpu_cl.clReleaseProgram(program.module);
}
