/* A stand-in for cuBLAS on top of the stand-in driver, chosen with TENON_LIBRARIES=cublas=FILE. It
 * queues plain loops, and aborts on what cuBLAS's manual forbids and on any loss of precision.
 * Making a handle needs 4 MiB of the device to be free. */
#ifndef TESTS_BLAS_CUBLAS_STANDIN_H
#define TESTS_BLAS_CUBLAS_STANDIN_H

#include "gpu/drivers/blas_api.h"
#include "standin.h"

#pragma GCC visibility push(default)

GPU_CUBLAS_TYPES(GPU_DECLARE_TYPE)
GPU_CUBLAS_CONSTANTS(GPU_DECLARE_CONSTANT)
GPU_CUBLAS_FUNCTIONS(STANDIN_PROTOTYPE)

enum { CUBLAS_STATUS_EXECUTION_FAILED = 13 };

/* How many products have been queued, and how many handles are alive. */
long cublas_standin_products(void);
long cublas_standin_handles(void);
/* The next call that returns a status returns this one, and does nothing. */
void cublas_standin_fail_next(cublasStatus_t status);
/* The same for the product after so many more. */
void cublas_standin_fail_product(long after, cublasStatus_t status);

#pragma GCC visibility pop

#endif
