/* The stages of Tenon's own PLAN_EIG, all in double precision. A matrix is n by n, dense and
 * column-major. */
#ifndef TENON_CPU_LINALG_SCHUR_H
#define TENON_CPU_LINALG_SCHUR_H

#include "core/base.h"

#include <complex.h>
#include <math.h>

typedef double complex cpu_complex;

/* The given matrix is 2^exponent P D Z T Z^H inverse(D) transpose(P), with a unitary Z. */
typedef struct {
    int64_t n;
    void *t, *z; /* real or complex; z is NULL if only T's diagonal blocks are wanted */
    int exponent;
    int64_t *origins;  /* P: the row of the given matrix that each row stands for */
    double *scales;    /* D's diagonal: powers of two */
    cpu_complex *work; /* room for 2 n */
} cpu_schur;

/* From the finite matrix in t. T is upper triangular but for blocks of 2 by 2 on its diagonal, and
 * its elements are at most about n. False if the iteration does not converge. */
bool cpu_schur_real(cpu_schur *form);
bool cpu_schur_complex(cpu_schur *form);

/* From a complex form whose T has those eigenvalues on its diagonal, columns of length 1 in place
 * of Z. With `real`, the matrix was real, and so they come out real or in conjugate pairs. */
void cpu_schur_vectors(const cpu_schur *form, const cpu_complex *values, bool real);

/* Cheaper than the modulus, and as good for comparing sizes. */
static inline double cpu_magnitude(cpu_complex z) { return fabs(creal(z)) + fabs(cimag(z)); }

/* The eigenvalues of [a b; c d]. The second is the nearer to d, and (gap, c) is a vector of the
 * first. Those of a real block are real, or conjugates with the positive part first. */
typedef struct {
    cpu_complex first, second, gap;
} cpu_eigenvalue_pair;

cpu_eigenvalue_pair cpu_eigenvalues_of_block(cpu_complex a, cpu_complex b, cpu_complex c,
                                             cpu_complex d, bool real);

#endif
