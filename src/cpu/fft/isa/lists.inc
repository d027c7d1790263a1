/* The steps around the passes: one kernel for each fft_list_kind, and a convolution's product. */

static void clear_list(char *work, const fft_list *list) {
    for (int64_t i = 0; i < list->count; i++) SLOT(work, list->places[i]) = (vector){0};
}

/* Adding 0 keeps a zero from turning negative. */
static void scale_list(char *work, const fft_list *list) {
    const real *factors = list->factors;
    for (int64_t i = 0; i < list->count; i++) {
        vector *slot = &SLOT(work, list->places[i]);
        *slot = simd_fma(*slot, simd_splat(vector, factors[i]), (vector){0});
    }
}

static void rotate_list(char *work, const fft_list *list) {
    const real *factors = list->factors;
    for (int64_t i = 0; i < list->count; i++) {
        char *at = work + list->places[i];
        write_point(at, times(read_point(at), splat_complex(factors + 2 * i)));
    }
}

static void cross_list(char *work, const fft_list *list) {
    for (int64_t i = 0; i < list->count; i++) {
        vector *first = &SLOT(work, list->places[2 * i]);
        vector *second = &SLOT(work, list->places[2 * i + 1]);
        const vector a = *first, b = *second;
        *first = a + b;
        *second = a - b;
    }
}

CORE_INLINE void untangle(point *u, point *v, point t, vector g) {
    const point sum = {u->re + v->re, u->im - v->im};
    const point d = times((point){u->re - v->re, u->im + v->im}, t);
    *u = add_scaled(d, sum, g);
    *v = (point){simd_fma(sum.re, g, -d.re), simd_fma(-sum.im, g, d.im)};
}

static void untangle_list(char *work, const fft_list *list) {
    const real *factors = list->factors;
    const vector g = simd_splat(vector, factors[0]);
    for (int64_t i = 0; i < list->count; i++) {
        char *first = work + list->places[2 * i], *second = work + list->places[2 * i + 1];
        point u = read_point(first), v = read_point(second);
        untangle(&u, &v, splat_complex(factors + 1 + 2 * i), g);
        write_point(first, u);
        write_point(second, v);
    }
}

static void mix_list(char *work, const fft_list *list) {
    const real *row = list->factors;
    for (int64_t i = 0; i < list->count; i++) {
        const fft_place *places = list->places + 4 * i;
        const vector a = SLOT(work, places[0]), b = SLOT(work, places[1]),
                     c = SLOT(work, places[2]), d = SLOT(work, places[3]);
#pragma GCC unroll 4
        for (int k = 0; k < 4; k++, row += 4) {
            vector sum = simd_fma(b, simd_splat(vector, row[1]), a * row[0]);
            sum = simd_fma(c, simd_splat(vector, row[2]), sum);
            SLOT(work, places[k]) = simd_fma(d, simd_splat(vector, row[3]), sum);
        }
    }
}

static void multiply(char *work, const void *factors, int64_t count) {
    for (int64_t i = 0; i < count; i++, work += sizeof(point))
        write_point(work, times(read_point(work), splat_complex((const real *)factors + 2 * i)));
}
