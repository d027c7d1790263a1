/* Moving rows between an array and the lanes of a buffer, and from one buffer's lanes to others. */

/* The lanes in 16 bytes, within which shuffles are cheapest. */
enum { QUAD = 16 / sizeof(real) };

#define SHUFFLE(a, b, pair) simd_shuffle(indices, a, b, EACH_PAIR(pair))

/* The indices of lanes i and i + 1 of a shuffle's result. */
#define EVENS(i) 2 * (i), 2 * (i) + 2
#define ODDS(i) 2 * (i) + 1, 2 * (i) + 3
#define ZIP_LOW(i) (i) / 2, LANES + (i) / 2
#define ZIP_HIGH(i) (LANES + (i)) / 2, LANES + (LANES + (i)) / 2
#define QUAD_ZIP(i, half) (i) / QUAD *QUAD + ((i) % QUAD + (half)*QUAD) / 2
#define QUAD_ZIP_LOW(i) QUAD_ZIP(i, 0), LANES + QUAD_ZIP(i, 0)
#define QUAD_ZIP_HIGH(i) QUAD_ZIP(i, 1), LANES + QUAD_ZIP(i, 1)
#define QUAD_EVENS(i) ((i) / QUAD * QUAD + (i)), ((i) / QUAD * QUAD + (i) + 1)
#define QUAD_ODDS(i) ((i) / QUAD * QUAD + QUAD + (i)), ((i) / QUAD * QUAD + QUAD + (i) + 1)

/* Transposes a square: first each square of 16 bytes a side, and then those as wholes. */
CORE_INLINE void transpose(vector rows[LANES]) {
    vector next[LANES];
#pragma GCC unroll 2
    for (int stage = 1; stage < QUAD; stage *= 2) {
#pragma GCC unroll 8
        for (int i = 0; i < LANES; i += 2) {
            const int from = i / QUAD * QUAD + i % QUAD / 2;
            next[i] = SHUFFLE(rows[from], rows[from + QUAD / 2], QUAD_ZIP_LOW);
            next[i + 1] = SHUFFLE(rows[from], rows[from + QUAD / 2], QUAD_ZIP_HIGH);
        }
#pragma GCC unroll 16
        for (int i = 0; i < LANES; i++) rows[i] = next[i];
    }
#pragma GCC unroll 2
    for (int stage = QUAD; stage < LANES; stage *= 2) {
#pragma GCC unroll 8
        for (int i = 0; i < LANES / 2; i++) {
            const int from = i / QUAD * QUAD + i;
            next[i] = SHUFFLE(rows[from], rows[from + QUAD], QUAD_EVENS);
            next[i + LANES / 2] = SHUFFLE(rows[from], rows[from + QUAD], QUAD_ODDS);
        }
#pragma GCC unroll 16
        for (int i = 0; i < LANES; i++) rows[i] = next[i];
    }
}

/* Between a vector's worth of complex numbers in memory and a point. */
CORE_INLINE point load_complex(const void *from) {
    const vector low = simd_load(vector, from), high = simd_load(vector, (const vector *)from + 1);
    return (point){SHUFFLE(low, high, EVENS), SHUFFLE(low, high, ODDS)};
}
CORE_INLINE void store_complex(void *to, point a) {
    simd_store(to, SHUFFLE(a.re, a.im, ZIP_LOW));
    simd_store((char *)to + sizeof(vector), SHUFFLE(a.re, a.im, ZIP_HIGH));
}

/* Copies up to a point's worth of reals. `to` is a whole point, whose rest becomes 0. */
static CORE_NOINLINE void load_some(point *to, const char *from, int64_t reals) {
    to->re = simd_load_part(vector, from, core_min(reals, LANES));
    to->im =
        reals > LANES ? simd_load_part(vector, from + sizeof(vector), reals - LANES) : (vector){0};
}
static CORE_NOINLINE void store_some(char *to, const point *from, int64_t reals) {
    simd_store_part(to, from->re, core_min(reals, LANES));
    if (reals > LANES) simd_store_part(to + sizeof(vector), from->im, reals - LANES);
}

/* Into the second cache, which can wait for more lines at once than the first. */
CORE_INLINE void prefetch_ahead(const char *at, int64_t ahead, size_t bytes) {
#pragma GCC unroll 2
    for (size_t line = 0; line < bytes; line += CORE_CACHE_LINE)
        __builtin_prefetch((const void *)((uintptr_t)at + (uintptr_t)ahead + line), 0, 2);
}

/* In both of these, the last square overlaps the one before it. */
static void load_rows(char *work, const fft_group *group) {
    const int64_t reals = group->reals, *offsets = group->offsets, ahead = group->ahead;
    vector rows[LANES];
    for (int64_t next = 0; next < reals; next += LANES) {
        const int64_t first = core_max(core_min(next, reals - LANES), 0);
        const char *from = group->data + first * (int64_t)sizeof(real);
        if (CORE_LIKELY(reals >= LANES)) {
#pragma GCC unroll 16
            for (int i = 0; i < LANES; i++) {
                rows[i] = simd_load(vector, from + offsets[i]);
                prefetch_ahead(from + offsets[i], ahead, sizeof(vector));
            }
        } else {
#pragma GCC unroll 16
            for (int i = 0; i < LANES; i++)
                rows[i] = simd_load_part(vector, from + offsets[i], reals);
        }
        transpose(rows);
        const fft_place *places = group->places + first;
#pragma GCC unroll 16
        for (int i = 0; i < LANES; i++) SLOT(work, places[i]) = rows[i];
    }
}

static void store_rows(const char *work, const fft_group *group, double scale) {
    const int64_t reals = group->reals, *offsets = group->offsets, ahead = group->ahead;
    const vector factor = splat(scale);
    vector rows[LANES];
    for (int64_t next = 0; next < reals; next += LANES) {
        const int64_t first = core_max(core_min(next, reals - LANES), 0);
        const fft_place *places = group->places + first;
#pragma GCC unroll 16
        for (int i = 0; i < LANES; i++) rows[i] = SLOT(work, places[i]) * factor;
        transpose(rows);
        char *to = group->data + first * (int64_t)sizeof(real);
        if (CORE_LIKELY(reals >= LANES)) {
            /* Backwards, so that the last row replaces what the spare lanes have put there. */
#pragma GCC unroll 16
            for (int i = LANES - 1; i >= 0; i--) {
                prefetch_ahead(to + offsets[i], ahead, sizeof(vector));
                simd_store(to + offsets[i], rows[i]);
            }
        } else {
            vector kept[LANES];
#pragma GCC unroll 16
            for (int i = 0; i < LANES; i++) kept[i] = rows[i];
            for (int i = 0; i < group->rows; i++) simd_store_part(to + offsets[i], kept[i], reals);
        }
    }
}

static void load_columns(char *work, const fft_group *group) {
    const fft_place *places = group->places;
    const int64_t reals = group->reals, step = group->step, ahead = group->ahead;
    const int rows = group->rows;
    const char *data = group->data;
    if (group->parts == 1) {
        for (int64_t j = 0; j < reals; j++) {
            prefetch_ahead(data + j * step, ahead, sizeof(vector));
            SLOT(work, places[j]) = rows == LANES ? simd_load(vector, data + j * step)
                                                  : simd_load_part(vector, data + j * step, rows);
        }
        return;
    }
    for (int64_t j = 0; j < reals / 2; j++) {
        const char *from = data + j * step;
        prefetch_ahead(from, ahead, sizeof(point));
        point some;
        if (CORE_UNLIKELY(rows < LANES)) load_some(&some, from, 2 * rows);
        const point a = load_complex(rows < LANES ? (const char *)&some : from);
        SLOT(work, places[2 * j]) = a.re;
        SLOT(work, places[2 * j + 1]) = a.im;
    }
}

static void store_columns(const char *work, const fft_group *group, double scale) {
    const fft_place *places = group->places;
    const int64_t reals = group->reals, step = group->step, ahead = group->ahead;
    const int rows = group->rows;
    const vector factor = splat(scale);
    char *data = group->data;
    if (group->parts == 1) {
        for (int64_t j = 0; j < reals; j++) {
            prefetch_ahead(data + j * step, ahead, sizeof(vector));
            const vector a = SLOT(work, places[j]) * factor;
            if (rows == LANES) {
                simd_store(data + j * step, a);
            } else {
                simd_store_part(data + j * step, a, rows);
            }
        }
        return;
    }
    for (int64_t j = 0; j < reals / 2; j++) {
        char *to = data + j * step;
        prefetch_ahead(to, ahead, sizeof(point));
        const point a = {SLOT(work, places[2 * j]), SLOT(work, places[2 * j + 1])};
        point some;
        store_complex(rows < LANES ? (char *)&some : to, scaled(a, factor));
        if (CORE_UNLIKELY(rows < LANES)) store_some(to, &some, 2 * rows);
    }
}

/* Of real number j in a row. */
CORE_INLINE int64_t offset_of(const fft_group *group, int64_t j) {
    return group->parts == 1 ? j * group->step
                             : j / 2 * group->step + j % 2 * (int64_t)sizeof(real);
}

static void load_scattered(char *work, const fft_group *group) {
    for (int64_t j = 0; j < group->reals; j++) {
        const char *from = group->data + offset_of(group, j);
        char *slot = work + group->places[j];
#pragma GCC unroll 16
        for (int i = 0; i < LANES; i++)
            memcpy(slot + i * sizeof(real), from + group->offsets[i], sizeof(real));
    }
}

static void store_scattered(const char *work, const fft_group *group, double scale) {
    for (int64_t j = 0; j < group->reals; j++) {
        char *to = group->data + offset_of(group, j);
        const vector a = SLOT(work, group->places[j]) * splat(scale);
        for (int i = 0; i < group->rows; i++) *(real *)(to + group->offsets[i]) = a[i];
    }
}

CORE_INLINE void put_transposed(char *buffer, const fft_place *to, vector rows[LANES]) {
    transpose(rows);
#pragma GCC unroll 16
    for (int i = 0; i < LANES; i++) SLOT(buffer, to[2 * i]) = rows[i];
}

CORE_INLINE void hand_over_with(const char *work, const fft_handover *handover, bool has_coarse) {
    const fft_place *from = handover->from;
    const char *fine = handover->fine;
    const real *coarse = (const real *)handover->coarse;
    char *buffer = handover->buffers;
    for (int64_t first = 0; first < handover->count; first += LANES, buffer += handover->pitch) {
        vector re[LANES], im[LANES];
#pragma GCC unroll 16
        for (int i = 0; i < LANES; i++) {
            const int64_t k = first + i;
            point twiddle = read_point(fine + k * sizeof(point));
            if (has_coarse) twiddle = times(twiddle, splat_complex(coarse + 2 * k));
            const point a =
                times((point){SLOT(work, from[2 * k]), SLOT(work, from[2 * k + 1])}, twiddle);
            re[i] = a.re;
            im[i] = a.im;
            /* Only a long row's buffers are far away. This is the next group's place in them. */
            if (has_coarse)
                prefetch_ahead(buffer + handover->to[2 * i], LANES * sizeof(point), sizeof(point));
        }
        put_transposed(buffer, handover->to, re);
        put_transposed(buffer, handover->to + 1, im);
    }
}

static void hand_over(const char *work, const fft_handover *handover) {
    if (handover->coarse) {
        hand_over_with(work, handover, true);
    } else {
        hand_over_with(work, handover, false);
    }
}
