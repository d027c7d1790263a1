/* Exact similarities that make a matrix's eigenvalues less sensitive to rounding: exchanges, which
 * expose those that can be read off, and scalings by powers of two. schur.c sets the names. */

/* Of the parts of `count` numbers. */
static double NAME(greatest)(const NUMBER *x, int64_t count, int64_t step) {
    double most = 0;
    for (int64_t i = 0; i < count; i++) {
        const double re = fabs(creal(x[i * step])), im = fabs(cimag(x[i * step]));
        most = re > most ? re : most;
        most = im > most ? im : most;
    }
    return most;
}

/* Without overflow or underflow on the way. */
static double NAME(norm)(const NUMBER *x, int64_t count, int64_t step) {
    const double most = NAME(greatest)(x, count, step);
    const double factor = most > 0x1p400 ? 0x1p-600 : most < 0x1p-400 ? 0x1p600 : 1;
    double sum = 0;
    for (int64_t i = 0; i < count; i++) {
        const NUMBER y = x[i * step] * factor;
        sum += creal(y) * creal(y) + cimag(y) * cimag(y);
    }
    return sqrt(sum) / factor;
}

static void NAME(scale)(NUMBER *x, int64_t count, int64_t step, double factor) {
    for (int64_t i = 0; i < count; i++) x[i * step] *= factor;
}

/* Divides T by 2^exponent, which may lie beyond the range of a double. */
static void NAME(take_out)(cpu_schur *form, int exponent) {
    NAME(scale)(form->t, form->n * form->n, 1, ldexp(1, -exponent / 2));
    NAME(scale)(form->t, form->n * form->n, 1, ldexp(1, exponent / 2 - exponent));
    form->exponent += exponent;
}

static void NAME(swap)(NUMBER *x, NUMBER *y, int64_t count, int64_t step) {
    for (int64_t i = 0; i < count * step; i += step) {
        const NUMBER kept = x[i];
        x[i] = y[i], y[i] = kept;
    }
}

static void NAME(exchange)(cpu_schur *form, int64_t i, int64_t j) {
    const int64_t n = form->n, origin = form->origins[i];
    NUMBER *t = form->t;
    form->origins[i] = form->origins[j], form->origins[j] = origin;
    NAME(swap)(&AT(t, 0, i), &AT(t, 0, j), n, 1);
    NAME(swap)(&AT(t, i, 0), &AT(t, j, 0), n, n);
}

/* Whether a row or a column is 0 from `low` to `end`, but for its place on the diagonal. */
static bool NAME(is_bare)(const NUMBER *line, int64_t step, int64_t own, int64_t low, int64_t end) {
    while (low < end && (low == own || line[low * step] == 0)) low++;
    return low == end;
}

/* Moves such rows to the bottom and such columns to the left, and says what lies between. */
static void NAME(isolate)(cpu_schur *form, int64_t *low, int64_t *end) {
    const int64_t n = form->n;
    const NUMBER *t = form->t;
    *low = 0, *end = n;
    for (int64_t i = n - 1; i >= 0; i--) {
        if (!NAME(is_bare)(&AT(t, i, 0), n, i, 0, *end)) continue;
        NAME(exchange)(form, i, --*end);
        i = *end;
    }
    for (int64_t j = 0; j < *end; j++) {
        if (!NAME(is_bare)(&AT(t, 0, j), 1, j, *low, *end)) continue;
        NAME(exchange)(form, j, *low);
        j = (*low)++;
    }
}

/* Evens out the norms of row and column i, and says whether that was worth doing. The norms include
 * the diagonal, or a nearly triangular matrix would be scaled until its vectors were spoilt. */
static bool NAME(even_out)(cpu_schur *form, int64_t i) {
    const int64_t n = form->n;
    NUMBER *t = form->t;
    const double column = NAME(norm)(&AT(t, 0, i), n, 1), row = NAME(norm)(&AT(t, i, 0), n, n);
    if (column == 0 || row == 0 || (row < 2 * column && column < 2 * row)) return false;
    const int present = ilogb(form->scales[i]);
    const int64_t wanted = present + lround((log2(row) - log2(column)) / 2);
    const int64_t next =
        core_max(core_min(wanted, GREATEST_SCALE_EXPONENT), -GREATEST_SCALE_EXPONENT);
    const double factor = ldexp(1, (int)core_max(core_min(next - present, 512), -512));
    if (column * factor + row / factor >= 0.95 * (column + row)) return false;
    const NUMBER diagonal = AT(t, i, i);
    NAME(scale)(&AT(t, 0, i), n, 1, factor);
    NAME(scale)(&AT(t, i, 0), n, n, 1 / factor);
    AT(t, i, i) = diagonal;
    form->scales[i] *= factor;
    return true;
}

/* Sets P, D and the exponent, after which T's greatest part is about 1. That comes last, since it
 * could flush small elements that balancing would have raised. */
static void NAME(balance)(cpu_schur *form) {
    const int64_t n = form->n;
    form->exponent = 0;
    for (int64_t i = 0; i < n; i++) form->origins[i] = i, form->scales[i] = 1;
    if (NAME(greatest)(form->t, n * n, 1) > 0x1p980) NAME(take_out)(form, 44);
    int64_t low, end;
    NAME(isolate)(form, &low, &end);
    bool changed = true;
    for (int pass = 0; changed && pass < MOST_BALANCING_PASSES; pass++) {
        changed = false;
        for (int64_t i = low; i < end; i++) changed |= NAME(even_out)(form, i);
    }
    const double most = NAME(greatest)(form->t, n * n, 1);
    if (most > 0) NAME(take_out)(form, ilogb(most));
}
