/* Floating products whose exponents are kept apart, as integers. */
#ifndef TENON_CPU_REDUCE_SCALED_H
#define TENON_CPU_REDUCE_SCALED_H

#include "cpu/runtime/machine.h"

/* Products that advance together: a row of them is several cache lines of the input. */
enum { CPU_SCALED_WIDTH = 256 };

/* Product i is (re[i] + im[i] j) 2^exponents[i]. Its fraction's larger part is from 1 to 2 in
 * magnitude, unless a factor was zero or not finite. */
typedef struct {
    _Alignas(CORE_CACHE_LINE) double re[CPU_SCALED_WIDTH];
    double im[CPU_SCALED_WIDTH];
    int64_t exponents[CPU_SCALED_WIDTH];
} cpu_scaled;

/* Multiplies product i by column i of dense rows of float64, or of complex128, from the top down.
 */
typedef void cpu_scaled_kernel(cpu_scaled *state, const double *x, int64_t rows, int64_t width);

typedef struct {
    cpu_scaled_kernel *real_factors, *complex_factors;
} cpu_scaled_kernels;

CPU_ISA_DECLARE(cpu_scaled_kernels, cpu_scaled_kernels);

#endif
