/* CLBlast's product of square float32 or complex64 matrices, on the first OpenCL device. */
#include "contestant.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <clblast_c.h>
#include <stdbool.h>
#include <string.h>

static cl_context context;
static cl_command_queue queue;

static bool start(void) {
    cl_platform_id platform;
    cl_device_id device;
    if (queue) return true;
    if (clGetPlatformIDs(1, &platform, NULL) ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL))
        return false;
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);
    return queue != NULL;
}

static bool multiply(const cl_mem *m, size_t n, bool is_complex) {
    const CLBlastLayout layout = CLBlastLayoutRowMajor;
    const CLBlastTranspose as_is = CLBlastTransposeNo;
    const cl_float2 one = {{1, 0}}, zero = {{0, 0}};
    CLBlastStatusCode status = is_complex
                                   ? CLBlastCgemm(layout, as_is, as_is, n, n, n, one, m[0], 0, n,
                                                  m[1], 0, n, zero, m[2], 0, n, &queue, NULL)
                                   : CLBlastSgemm(layout, as_is, as_is, n, n, n, 1, m[0], 0, n,
                                                  m[1], 0, n, 0, m[2], 0, n, &queue, NULL);
    return status == CLBlastSuccess && clFinish(queue) == CL_SUCCESS;
}

double compare_run(const compare_job *job) {
    if (!start()) return -1;
    bool is_complex = strcmp(job->dtype, "complex64") == 0;
    size_t n = (size_t)job->inputs[0].rows, bytes = n * n * sizeof(float) * (is_complex ? 2 : 1);
    cl_mem m[3];
    for (int i = 0; i < 3; i++)
        m[i] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, job->inputs[i % 2].data, NULL);
    bool done = true;
    double begin = compare_now();
    for (int64_t i = 0; i < job->repeats && done; i++) done = multiply(m, n, is_complex);
    double seconds = compare_now() - begin;
    if (job->result)
        done &= !clEnqueueReadBuffer(queue, m[2], CL_TRUE, 0, job->result_bytes, job->result, 0,
                                     NULL, NULL);
    for (int i = 0; i < 3; i++) clReleaseMemObject(m[i]);
    return done ? seconds : -1;
}

/* Its C interface has no version. */
const char *compare_version(void) { return "untuned"; }
