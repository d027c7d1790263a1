/* A library that passes Tenon's OpenCL calls on to the real loader, and fails one on demand. */
#ifndef TESTS_GPU_FAILING_OPENCL_H
#define TESTS_GPU_FAILING_OPENCL_H

#include <stdbool.h>

#pragma GCC visibility push(default)

/* As standin_fail_after and standin_failed_call. */
void opencl_fail_after(long calls, int code, bool lasting);
const char *opencl_failed_call(void);
/* References that were made or retained, and not released. */
long opencl_live_references(void);

#pragma GCC visibility pop

#endif
