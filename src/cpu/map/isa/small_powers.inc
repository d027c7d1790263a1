/* Powers whose exponent is a small whole or half number, for the dtype of vectors.inc. They are
 * products that carry their rounding errors along, so a whole power is all but correctly rounded,
 * and a half one has the error of its square root besides. Such a power has the same bits whether
 * its exponent is a constant or one of many. */
#ifndef POWER_BITS
/* Exponents are under 2^POWER_BITS in magnitude. Each bit more slows arrays of them. */
#define POWER_BITS 4
#endif

/* The sum of a number and a far smaller one, which is meaningless if the first is 0 or infinite. */
typedef struct {
    V high, low;
} NAME(pair);

CORE_INLINE NAME(pair) NAME(times)(NAME(pair) a, NAME(pair) b) {
    const V high = a.high * b.high, error = simd_fma(a.high, b.high, -high);
    return (NAME(pair)){high, simd_fma(a.low, b.high, simd_fma(a.high, b.low, error))};
}

CORE_INLINE NAME(pair) NAME(inverse)(V x) {
    const V high = 1 / x;
    return (NAME(pair)){high, high * simd_fma(-high, x, ALL(1))};
}

CORE_INLINE NAME(pair) NAME(exactly)(V x) { return (NAME(pair)){x, ALL(0)}; }

CORE_INLINE NAME(pair) NAME(either)(BITS which, NAME(pair) a, NAME(pair) b) {
    return (NAME(pair)){lanes_select(which, a.high, b.high), lanes_select(which, a.low, b.low)};
}

CORE_INLINE V NAME(rounded)(NAME(pair) x) {
    return lanes_select(NAME(magnitude)(x.low) < NAME(magnitude)(x.high), x.high + x.low, x.high);
}

/* Half powers of -0 and of minus infinity are those of their magnitudes. */
CORE_INLINE V NAME(half_base)(V x) { return lanes_select(x < -LIMIT(MAX), -x, x + 0); }

CORE_INLINE V NAME(root)(V x) {
#if defined(SIMD_AVX512)
    return sizeof(T) == 4 ? (V)_mm512_sqrt_ps((__m512)x) : (V)_mm512_sqrt_pd((__m512d)x);
#elif defined(SIMD_AVX2)
    return sizeof(T) == 4 ? (V)_mm256_sqrt_ps((__m256)x) : (V)_mm256_sqrt_pd((__m256d)x);
#else
    for (int lane = 0; lane < SIMD_LANES(T); lane++) x[lane] = (T)sqrt((double)x[lane]);
    return x;
#endif
}

/* Twice the magnitude of an exponent, in the last bits. */
CORE_INLINE BITS NAME(halves)(V y) { return (BITS)(NAME(magnitude)(y) + (T)0.5 / LIMIT(EPSILON)); }

CORE_INLINE BITS NAME(is_small)(V y) {
    const V nearest = (V)NAME(halves)(y) - (T)0.5 / LIMIT(EPSILON);
    return (BITS)((nearest == NAME(magnitude)(y)) & (nearest < 1 << POWER_BITS));
}

/* x to the power of halves / 2, or of minus that; `top` is the leading bit of halves. The inverse
 * comes first, since a power that overflows may have one that is not 0. */
CORE_INLINE V NAME(one_power)(V x, unsigned halves, unsigned top, bool negative) {
    if (halves & 1) x = NAME(half_base)(x);
    NAME(pair) power = NAME(exactly)(ALL(1));
    if (top > 1) {
        const NAME(pair) base = power = negative ? NAME(inverse)(x) : NAME(exactly)(x);
        for (unsigned bit = top / 2; bit > 1; bit /= 2) {
            power = NAME(times)(power, power);
            if (halves & bit) power = NAME(times)(power, base);
        }
    }
    if (halves & 1) {
        const V root = NAME(root)(x);
        power = NAME(times)(power, negative ? NAME(inverse)(root) : NAME(exactly)(root));
    }
    return NAME(rounded)(power);
}

/* The same steps with an exponent for each lane. Those before its leading bit only square 1. */
static CORE_NOINLINE V NAME(many_powers)(V x, V y) {
    const BITS halves = NAME(halves)(y), half = (BITS)((halves & 1) != 0), negative = (BITS)(y < 0);
    x = lanes_select(half, NAME(half_base)(x), x);
    const NAME(pair) base = NAME(either)(negative, NAME(inverse)(x), NAME(exactly)(x));
    NAME(pair) power = NAME(exactly)(ALL(1));
#pragma GCC unroll 1
    for (unsigned bit = 1 << POWER_BITS; bit > 1; bit /= 2) {
        power = NAME(times)(power, power);
        power = NAME(either)((BITS)((halves & bit) != 0), NAME(times)(power, base), power);
    }
    if (any_lane((simd_u32)half)) {
        const V root = NAME(root)(x);
        const NAME(pair) factor = NAME(either)(negative, NAME(inverse)(root), NAME(exactly)(root));
        power = NAME(either)(half, NAME(times)(power, factor), power);
    }
    return lanes_select((y == 2) | (y == -1), power.high, NAME(rounded)(power));
}

/* Does the whole vectors, and returns how many elements those are. */
CORE_INLINE int64_t NAME(power_vectors)(T *out, const T *x, int64_t count, unsigned halves,
                                        bool negative) {
    const unsigned top = 1U << (31 - __builtin_clz(halves | 1));
    int64_t i = 0;
    for (; i + SIMD_LANES(T) <= count; i += SIMD_LANES(T))
        simd_store(out + i, NAME(one_power)(simd_load(V, x + i), halves, top, negative));
    return i;
}

static void NAME(power_by_constant)(T *out, const T *x, T y, int64_t count) {
    if (y == 2 || y == -1) {
        cpu_maps.binary[y == 2 ? SCALAR_OP_SQUARE : SCALAR_OP_RECIPROCAL][DTYPE](
            out, x, NULL, count, CORE_NO_CONSTANT);
        return;
    }
    /* Cubes are the most common, and have a loop without branches. */
    const int64_t done =
        y == 3 ? NAME(power_vectors)(out, x, count, 6, false)
               : NAME(power_vectors)(out, x, count, (unsigned)(y < 0 ? -2 * y : 2 * y), y < 0);
    if (done == count) return;
    const V rest = NAME(many_powers)(simd_load_part(V, x + done, count - done), ALL(y));
    NAME(put)(out + done, rest, count - done);
}
