/* Householder's reduction to Hessenberg form, and the implicitly shifted QR iteration: Francis's
 * two shifts at a time for a real matrix, and Wilkinson's one for a complex matrix. schur.c sets
 * the names, which end here. */

/* Overwrites x with the v, whose first element is 1, for which I - tau v v^H takes x to a multiple
 * `head` of the first unit vector. Returns tau, which is real, and 0 if x is such a multiple. */
static double NAME(reflector)(NUMBER *x, int64_t count, NUMBER *head) {
    *head = x[0];
    const double rest = NAME(greatest)(x + 1, count - 1, 1);
    if (rest == 0) return 0;
    const double factor = fmax(rest, MAGNITUDE(x[0])) < 0x1p-400 ? 0x1p600 : 1;
    if (factor != 1) NAME(scale)(x, count, 1, factor);
    const double length = NAME(norm)(x, count, 1), first = NAME(norm)(x, 1, 1);
    const NUMBER phase = first > 0x1p-900 ? x[0] / first : 1;
    const NUMBER divider = CONJUGATE(phase) / (first + length);
    for (int64_t i = 1; i < count; i++) x[i] *= divider;
    x[0] = 1;
    *head = -phase * (length / factor);
    return 1 + first / length;
}

/* Reflects `count` rows, from the one at a on, in each of so many columns. */
CORE_INLINE void NAME(reflect_rows)(NUMBER *restrict a, int64_t n, int64_t columns,
                                    const NUMBER *restrict v, int64_t count, double tau) {
    for (int64_t j = 0; j < columns; j++, a += n) {
        NUMBER sum = a[0];
        for (int64_t i = 1; i < count; i++) sum += CONJUGATE(v[i]) * a[i];
        sum *= tau;
        a[0] -= sum;
        for (int64_t i = 1; i < count; i++) a[i] -= sum * v[i];
    }
}

/* Reflects many columns from the right. `sums` has room for the rows. */
static void NAME(reflect_columns)(NUMBER *restrict a, int64_t n, const NUMBER *restrict v,
                                  int64_t count, double tau, NUMBER *restrict sums) {
    for (int64_t i = 0; i < n; i++) sums[i] = 0;
    for (int64_t j = 0; j < count; j++) {
        for (int64_t i = 0; i < n; i++) sums[i] += AT(a, i, j) * v[j];
    }
    for (int64_t j = 0; j < count; j++) {
        const NUMBER weight = tau * CONJUGATE(v[j]);
        for (int64_t i = 0; i < n; i++) AT(a, i, j) -= sums[i] * weight;
    }
}

/* The same for 2 or 3 columns, in one pass over so many rows. */
CORE_INLINE void NAME(reflect_few_columns)(NUMBER *a, int64_t n, int64_t rows, const NUMBER *v,
                                           int64_t count, double tau) {
    const NUMBER v1 = v[1], v2 = v[count - 1];
    for (int64_t i = 0; i < rows; i++) {
        NUMBER sum = AT(a, i, 0) + AT(a, i, 1) * v1;
        if (count == 3) sum += AT(a, i, 2) * v2;
        sum *= tau;
        AT(a, i, 0) -= sum;
        AT(a, i, 1) -= sum * CONJUGATE(v1);
        if (count == 3) AT(a, i, 2) -= sum * CONJUGATE(v2);
    }
}

static void NAME(reduce)(const cpu_schur *form) {
    const int64_t n = form->n;
    NUMBER *t = form->t, *z = form->z, *v = (NUMBER *)form->work, *sums = v + n;
    for (int64_t i = 0; z && i < n * n; i++) z[i] = 0;
    for (int64_t i = 0; z && i < n; i++) AT(z, i, i) = 1;
    for (int64_t k = 1; k < n - 1; k++) {
        NUMBER *column = &AT(t, k, k - 1);
        for (int64_t i = 0; i < n - k; i++) v[i] = column[i], column[i] = 0;
        const double tau = NAME(reflector)(v, n - k, column);
        if (tau == 0) continue;
        NAME(reflect_rows)(&AT(t, k, k), n, n - k, v, n - k, tau);
        NAME(reflect_columns)(&AT(t, 0, k), n, v, n - k, tau, sums);
        if (z) NAME(reflect_columns)(&AT(z, 0, k), n, v, n - k, tau, sums);
    }
}

/* Whether the element left of T's k-th diagonal one may be taken for 0. The last test is Ahues and
 * Tisseur's, which keeps the small eigenvalues of a graded matrix. */
static bool NAME(splits_at)(const NUMBER *t, int64_t n, int64_t k, bool patient) {
    const double below = MAGNITUDE(AT(t, k, k - 1)), last = MAGNITUDE(AT(t, k, k));
    if (below <= (patient ? DBL_MIN / DBL_EPSILON : DBL_EPSILON)) return true;
    double near = MAGNITUDE(AT(t, k - 1, k - 1)) + last;
    if (near == 0 && k >= 2) near += MAGNITUDE(AT(t, k - 1, k - 2));
    if (below > DBL_EPSILON * near) return false;
    const double above = MAGNITUDE(AT(t, k - 1, k));
    const double gap = MAGNITUDE(AT(t, k - 1, k - 1) - AT(t, k, k));
    return !patient || below / near * above <= DBL_EPSILON * (last / near) * gap;
}

/* Shifts from the block's last rows, or now and then odd ones, which break a cycle. */
static cpu_eigenvalue_pair NAME(shifts)(const NUMBER *t, int64_t n, int64_t low, int64_t high,
                                        int64_t sweeps) {
    if (sweeps % SWEEPS_BETWEEN_ODD_SHIFTS != 0)
        return cpu_eigenvalues_of_block(AT(t, high - 1, high - 1), AT(t, high - 1, high),
                                        AT(t, high, high - 1), AT(t, high, high), PARTS == 1);
    const bool at_top = sweeps / SWEEPS_BETWEEN_ODD_SHIFTS % 2;
    const int64_t k = at_top ? low + 1 : high - 1, corner = at_top ? low : high;
    const double size = MAGNITUDE(AT(t, k, k - 1)) + MAGNITUDE(AT(t, k + 1, k));
    const cpu_complex offset = __builtin_complex(0.75 * size, 0.66 * size);
    return (cpu_eigenvalue_pair){AT(t, corner, corner) + offset,
                                 AT(t, corner, corner) + conj(offset), 0};
}

/* A multiple of the first column of the shifted block, or of the product of two such blocks. */
static void NAME(first_column)(NUMBER *v, const NUMBER *t, int64_t n, cpu_eigenvalue_pair shifts) {
#if PARTS == 2
    v[0] = AT(t, 0, 0) - shifts.second;
    v[1] = AT(t, 1, 0);
#else
    const double im = fabs(cimag(shifts.second)), re = creal(shifts.second);
    const double offset = AT(t, 0, 0) - re, unit = fabs(offset) + im + fabs(AT(t, 1, 0));
    const double below = AT(t, 1, 0) / unit;
    v[0] = below * AT(t, 0, 1) + offset * (offset / unit) + im * (im / unit);
    v[1] = below * (offset + (AT(t, 1, 1) - re));
    v[2] = below * AT(t, 2, 1);
#endif
}

/* Moves the bulge on by one row, with a reflector of `count` elements. */
CORE_INLINE void NAME(push_bulge)(const cpu_schur *form, NUMBER *v, int64_t count, int64_t k,
                                  int64_t low, int64_t high) {
    const int64_t n = form->n;
    NUMBER *t = form->t, *z = form->z, head;
    for (int64_t i = 0; k > low && i < count; i++)
        v[i] = AT(t, k + i, k - 1), AT(t, k + i, k - 1) = 0;
    const double tau = NAME(reflector)(v, count, &head);
    if (k > low) AT(t, k, k - 1) = head;
    if (tau == 0) return;
    const int64_t top = z ? 0 : low, end = z ? n : high + 1;
    NAME(reflect_rows)(&AT(t, k, k), n, end - k, v, count, tau);
    NAME(reflect_few_columns)
    (&AT(t, top, k), n, core_min(k + count, high) + 1 - top, v, count, tau);
    if (z) NAME(reflect_few_columns)(&AT(z, 0, k), n, n, v, count, tau);
}

/* Of rows and columns from `low` to `high`, which are at least three. */
static void NAME(sweep)(const cpu_schur *form, int64_t low, int64_t high, int64_t sweeps) {
    const int64_t n = form->n;
    const NUMBER *t = form->t;
    NUMBER v[3];
    NAME(first_column)(v, &AT(t, low, low), n, NAME(shifts)(t, n, low, high, sweeps));
    int64_t k = low;
    for (; PARTS == 1 && k < high - 1; k++) NAME(push_bulge)(form, v, 3, k, low, high);
    for (; k < high; k++) NAME(push_bulge)(form, v, 2, k, low, high);
}

bool NAME(cpu_schur)(cpu_schur *form) {
    const int64_t n = form->n;
    NUMBER *t = form->t;
    NAME(balance)(form);
    NAME(reduce)(form);
    int64_t sweeps = 0;
    for (int64_t high = n - 1; high > 0;) {
        int64_t low = high;
        while (low > 0 && !NAME(splits_at)(t, n, low, sweeps < PATIENT_SWEEPS)) low--;
        if (low > 0) AT(t, low, low - 1) = 0;
        if (high - low < 2) {
            high = low - 1, sweeps = 0;
        } else if (++sweeps > SWEEPS_PER_ROW * core_max(n, 10)) {
            return false;
        } else {
            NAME(sweep)(form, low, high, sweeps);
        }
    }
    return true;
}

#undef NAME
#undef NUMBER
#undef PARTS
#undef CONJUGATE
#undef MAGNITUDE
