/* Schur forms of real and of complex matrices. */
#include "cpu/linalg/schur.h"

#include <float.h>

enum {
    /* Balancing has usually settled after a few passes, and stopping early only balances less. */
    MOST_BALANCING_PASSES = 64,
    /* Keeps D, and its product with a vector, within range. */
    GREATEST_SCALE_EXPONENT = 900,
    /* These two are LAPACK's. */
    SWEEPS_BETWEEN_ODD_SHIFTS = 10,
    SWEEPS_PER_ROW = 30,
    /* After this many sweeps, a split need only be small beside the whole matrix. */
    PATIENT_SWEEPS = 45
};

cpu_eigenvalue_pair cpu_eigenvalues_of_block(cpu_complex a, cpu_complex b, cpu_complex c,
                                             cpu_complex d, bool real) {
    const cpu_complex half = (a - d) / 2;
    const double unit = fmax(cpu_magnitude(half), sqrt(cpu_magnitude(b)) * sqrt(cpu_magnitude(c)));
    if (unit == 0) return (cpu_eigenvalue_pair){a, d, 0};
    const cpu_complex p = half / unit;
    const cpu_complex product = b == 0 ? 0 : (b / unit) * (c / unit);
    const cpu_complex square = p * p + product;
    if (real && creal(square) < 0) {
        const cpu_complex gap = __builtin_complex(creal(half), sqrt(-creal(square)) * unit);
        return (cpu_eigenvalue_pair){creal(d) + gap, conj(creal(d) + gap), gap};
    }
    const cpu_complex root = real ? sqrt(creal(square)) : csqrt(square);
    const cpu_complex sum = creal(conj(p) * root) < 0 ? p - root : p + root;
    return (cpu_eigenvalue_pair){d + sum * unit, d - product / sum * unit, sum * unit};
}

#define AT(matrix, row, column) (matrix)[(row) + (column)*n]

#define NAME(name) name##_real
#define NUMBER double
#define PARTS 1
#define CONJUGATE(x) (x)
#define MAGNITUDE(x) fabs(x)
#include "cpu/linalg/balance.inc"
#include "cpu/linalg/schur.inc"

#define NAME(name) name##_complex
#define NUMBER cpu_complex
#define PARTS 2
#define CONJUGATE(x) conj(x)
#define MAGNITUDE(x) cpu_magnitude(x)
#include "cpu/linalg/balance.inc"
#include "cpu/linalg/schur.inc"
