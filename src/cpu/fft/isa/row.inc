/* The kernels whose lanes lie along one row. */

enum { COMPLEX_BYTES = 2 * sizeof(real) };

static void multiply_row(void *out, const void *x, const void *factors, int64_t count,
                         bool conjugate, double scale) {
    const vector factor = splat(scale), signed_factor = conjugate ? -factor : factor;
    for (int64_t done = 0; done < count; done += LANES) {
        const int64_t reals = 2 * (count - done), offset = done * COMPLEX_BYTES;
        const char *from = (const char *)x + offset, *by = (const char *)factors + offset;
        char *to = (char *)out + offset;
        const bool whole = reals >= 2 * LANES;
        point some[2];
        if (CORE_UNLIKELY(!whole)) {
            load_some(&some[0], from, reals);
            load_some(&some[1], by, reals);
        }
        const point a = load_complex(whole ? from : (const char *)&some[0]);
        const point b = load_complex(whole ? by : (const char *)&some[1]);
        store_complex(whole ? to : (char *)some,
                      times((point){a.re * factor, a.im * signed_factor}, b));
        if (CORE_UNLIKELY(!whole)) store_some(to, some, reals);
    }
}

#define BACKWARDS(i) LANES - 1 - (i), LANES - 2 - (i)

CORE_INLINE point reversed(point a) {
    return (point){SHUFFLE(a.re, a.re, BACKWARDS), SHUFFLE(a.im, a.im, BACKWARDS)};
}

/* Each address is that of the lowest of a vector's worth of elements. */
CORE_INLINE void untangle_ends(char *low_out, char *high_out, const char *low, const char *high,
                               const char *factors, vector g) {
    point u = load_complex(low), v = reversed(load_complex(high));
    untangle(&u, &v, load_complex(factors), g);
    store_complex(low_out, u);
    store_complex(high_out, reversed(v));
}

static void untangle_row(void *out, const void *x, const void *factors, double g, int64_t m,
                         int64_t first, int64_t count) {
    char *to = out;
    const char *from = x, *by = factors;
    for (; count >= LANES; first += LANES, count -= LANES) {
        const int64_t low = first * COMPLEX_BYTES, high = (m - first - LANES + 1) * COMPLEX_BYTES;
        untangle_ends(to + low, to + high, from + low, from + high, by + low, splat(g));
    }
    if (count == 0) return;
    const int64_t low = first * COMPLEX_BYTES, high = (m - first - count + 1) * COMPLEX_BYTES;
    const size_t bytes = (size_t)count * COMPLEX_BYTES;
    char ends[3][sizeof(point)] = {{0}};
    char *last = ends[1] + sizeof(point) - bytes;
    memcpy(ends[0], from + low, bytes);
    memcpy(last, from + high, bytes);
    memcpy(ends[2], by + low, bytes);
    untangle_ends(ends[0], ends[1], ends[0], ends[1], ends[2], splat(g));
    memcpy(to + low, ends[0], bytes);
    memcpy(to + high, last, bytes);
}
