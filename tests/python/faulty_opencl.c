/* An OpenCL library that is the system's but for one fault, which the variable FAULT names. It is
 * linked to the loader, so whatever it does not define is found there. */
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define REAL(name) ((__typeof__(&name))dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), #name))

static bool has_fault(const char *name) {
    const char *fault = getenv("FAULT");
    return fault && strcmp(fault, name) == 0;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t *offset, const size_t *global, const size_t *local,
                              cl_uint num_events_in_wait_list, const cl_event *wait_list,
                              cl_event *event) {
    if (has_fault("refused-launch")) return CL_INVALID_WORK_GROUP_SIZE;
    size_t items[3];
    memcpy(items, global, work_dim * sizeof *items);
    if (has_fault("lost-group") && local && items[0] > local[0]) items[0] -= local[0];
    return REAL(clEnqueueNDRangeKernel)(queue, kernel, work_dim, offset, items, local,
                                        num_events_in_wait_list, wait_list, event);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                       void *value, size_t *param_value_size_ret) {
    cl_int status =
        REAL(clGetDeviceInfo)(device, param_name, param_value_size, value, param_value_size_ret);
    if (has_fault("odd-name") && param_name == CL_DEVICE_NAME && value && !status)
        memcpy(value, "\033[2J", strlen("\033[2J") + 1);
    return status;
}
