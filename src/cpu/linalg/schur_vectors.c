/* Eigenvectors from a Schur form: rotations make T triangular, and back-substitution gives its
 * vectors, which Z, D and P then take to the given matrix's. */
#include "cpu/linalg/schur.h"

#include <float.h>
#include <string.h>

/* A pivot is at least the first, and a vector is scaled down once an element passes the second. As
 * T's elements are small, no step can then overflow. */
static const double least_pivot = 0x1p-800, greatest_element = 0x1p100;

/* (x, y) = (c x + s y, conj(c) y - conj(s) x) */
static void rotate(cpu_complex *x, cpu_complex *y, int64_t count, int64_t step, cpu_complex c,
                   cpu_complex s) {
    for (int64_t i = 0; i < count * step; i += step) {
        const cpu_complex first = c * x[i] + s * y[i];
        y[i] = conj(c) * y[i] - conj(s) * x[i];
        x[i] = first;
    }
}

/* Turns the first eigenvector of the block at k into the first axis. */
static void split_block(const cpu_schur *form, int64_t k, bool real) {
    const int64_t n = form->n;
    cpu_complex *t = form->t, *z = form->z, *block = t + k * n + k;
    const cpu_complex gap =
        cpu_eigenvalues_of_block(block[0], block[n], block[1], block[n + 1], real).gap;
    const double length = hypot(cabs(gap), cabs(block[1]));
    const cpu_complex c = gap / length, s = block[1] / length;
    rotate(block, block + 1, n - k, n, conj(c), conj(s));
    rotate(t + k * n, t + (k + 1) * n, k + 2, 1, c, s);
    rotate(z + k * n, z + (k + 1) * n, n, 1, c, s);
    block[1] = 0;
}

/* y += alpha x, in parts, which unlike C's complex product the compiler can vectorise. */
static void add_multiple(cpu_complex *restrict y, cpu_complex alpha, const cpu_complex *restrict x,
                         int64_t count) {
    const double re = creal(alpha), im = cimag(alpha), *from = (const double *)x;
    double *to = (double *)y;
    for (int64_t i = 0; i < 2 * count; i += 2) {
        to[i] += re * from[i] - im * from[i + 1];
        to[i + 1] += re * from[i + 1] + im * from[i];
    }
}

static void divide(cpu_complex *x, int64_t count, double divisor) {
    for (int64_t i = 0; i < count; i++) x[i] /= divisor;
}

static int64_t place_of_greatest(const cpu_complex *x, int64_t count) {
    int64_t place = 0;
    for (int64_t i = 1; i < count; i++) {
        if (cpu_magnitude(x[i]) > cpu_magnitude(x[place])) place = i;
    }
    return place;
}

/* The k + 1 elements of T's k-th vector that need not be 0. A repeated eigenvalue is moved a
 * little.
 */
static void substitute(cpu_complex *x, const cpu_complex *t, int64_t n, const cpu_complex *values,
                       int64_t k) {
    const double least = fmax(DBL_EPSILON * cpu_magnitude(values[k]), least_pivot);
    memcpy(x, t + k * n, (size_t)k * sizeof *x);
    x[k] = 1;
    for (int64_t j = k - 1; j >= 0; j--) {
        const cpu_complex pivot = values[k] - values[j];
        x[j] /= cpu_magnitude(pivot) < least ? least : pivot;
        if (cpu_magnitude(x[j]) > greatest_element) divide(x, k + 1, cpu_magnitude(x[j]));
        add_multiple(x, x[j], t + j * n, j);
    }
    divide(x, k + 1, cpu_magnitude(x[place_of_greatest(x, k + 1)]));
}

/* Gives x length 1 and a real greatest element. The real part of such a vector is then not small,
 * and for a real eigenvalue of a real matrix it is as good a vector. */
static void normalise(cpu_complex *x, int64_t n, bool real) {
    const int64_t place = place_of_greatest(x, n);
    const double greatest = cabs(x[place]);
    const cpu_complex turn = conj(x[place]) / greatest;
    double sum = 0;
    for (int64_t i = 0; i < n; i++) {
        x[i] = x[i] / greatest * turn;
        if (real || i == place) x[i] = creal(x[i]);
        sum += creal(x[i]) * creal(x[i]) + cimag(x[i]) * cimag(x[i]);
    }
    divide(x, n, sqrt(sum));
}

/* From the last column back, since each needs only the columns of Z up to its own. */
void cpu_schur_vectors(const cpu_schur *form, const cpu_complex *values, bool real) {
    const int64_t n = form->n;
    cpu_complex *t = form->t, *z = form->z, *x = form->work, *y = x + n;
    for (int64_t k = 0; k < n - 1; k++) {
        if (t[k * n + k + 1] != 0) split_block(form, k, real);
    }
    for (int64_t k = n - 1; k >= 0; k--) {
        if (real && cimag(values[k]) < 0) continue;
        cpu_complex *vector = z + k * n;
        substitute(x, t, n, values, k);
        memset(y, 0, (size_t)n * sizeof *y);
        for (int64_t j = 0; j <= k; j++) add_multiple(y, x[j], z + j * n, n);
        for (int64_t i = 0; i < n; i++) vector[form->origins[i]] = y[i] * form->scales[i];
        normalise(vector, n, real && cimag(values[k]) == 0);
        for (int64_t i = 0; real && cimag(values[k]) > 0 && i < n; i++)
            vector[n + i] = conj(vector[i]);
    }
}
