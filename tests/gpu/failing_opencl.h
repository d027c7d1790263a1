/* A library that passes Tenon's OpenCL calls on to the real loader, and fails one on demand.
 *
 * With OPENCL_PLAIN_FLOATS set, devices promise neither correctly rounded division nor subnormals
 * in float32, and their compiler is told to flush subnormals. */
#ifndef TESTS_GPU_FAILING_OPENCL_H
#define TESTS_GPU_FAILING_OPENCL_H

#include <stdbool.h>
#include <stddef.h>

#pragma GCC visibility push(default)

/* As standin_fail_after and standin_failed_call. */
void opencl_fail_after(long calls, int code, bool lasting);
const char *opencl_failed_call(void);
/* References that were made or retained, and not released. */
long opencl_live_references(void);
/* From now on the kernels of this name, which is a literal, take no larger group: they say so when
 * they are built, and refuse such a launch. */
void opencl_limit_groups(const char *kernel, size_t largest);
/* The size of the groups of the last launch. */
size_t opencl_last_group(void);

#pragma GCC visibility pop

#endif
