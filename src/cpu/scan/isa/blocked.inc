/* Cumulative sums of one dtype in vectors and blocks. The includer defines, and this file
 * undefines: S, the dtype's suffix; V and LANE, its vector and the type of a lane; PARTS, the lanes
 * of an element; and FLOATING, 0 or 1.
 *
 * Every result is a rounded sum of an earlier result and later elements, so sums of numbers that
 * are not negative never decrease, and a zero repeats the value before it. */
#define SIZE ((int64_t)sizeof(LANE) * PARTS)
/* Adding -0 changes nothing, not even a -0. */
#define NOTHING simd_splat(V, (LANE)-0.0)

/* A carry, in every element of a vector. */
typedef struct {
    V high, low;
} NAME(total);

CORE_INLINE V NAME(repeat)(const void *element) {
    const LANE *parts = element;
    const V first = simd_splat(V, parts[0]);
    return PARTS == 1 ? first
                      : lanes_alternate(first, simd_splat(V, parts[PARTS - 1]), sizeof(LANE));
}

CORE_INLINE void NAME(store_one)(void *element, V value) {
    for (int i = 0; i < PARTS; i++) ((LANE *)element)[i] = value[i];
}

/* Each step adds the last sum of every even group to the odd group after it. Sets every element of
 * *last to the last sum of all. */
CORE_INLINE V NAME(prefix)(V x, V *last) {
    /* AMD's processors move whole halves of a 32-byte vector much faster than its words. */
    const unsigned reach = VECTOR == 32 ? 16 : VECTOR;
#pragma GCC unroll 4
    for (unsigned group = SIZE; group < reach; group *= 2)
        x += lanes_alternate(NOTHING, lanes_spread(x, 2 * group, group - SIZE, SIZE), group);
    *last = lanes_spread(x, reach, reach - SIZE, SIZE);
    if (reach < VECTOR) {
        const V other = lanes_swap(*last, reach);
        x += lanes_alternate(NOTHING, other, reach);
        *last += other;
    }
    return x;
}

CORE_INLINE void NAME(scan_block)(char *out, const char *x, int64_t bytes) {
    V sum = NOTHING, last;
    int64_t at = 0;
#pragma GCC unroll 2
    for (; at <= bytes - VECTOR; at += VECTOR) {
        simd_store(out + at, sum + NAME(prefix)(simd_load(V, x + at), &last));
        sum += last;
    }
    if (VECTOR > ORDERED_TAIL * SIZE && bytes - at > ORDERED_TAIL * SIZE) {
        const int64_t lanes = (bytes - at) / (int64_t)sizeof(LANE);
        sum += NAME(prefix)(simd_load_part(V, x + at, lanes), &last);
        simd_store_part(out + at, sum, lanes);
        return;
    }
    LANE parts[PARTS];
    NAME(store_one)(parts, sum);
    for (; at < bytes; at += SIZE) {
        for (int i = 0; i < PARTS; i++)
            ((LANE *)(out + at))[i] = parts[i] += ((const LANE *)(x + at))[i];
    }
}

/* Knuth's two-sum. Past an infinity or a NaN there is no error to keep, and the NaN that the
 * formula gives would spoil the infinity. */
CORE_INLINE NAME(total) NAME(add_to_total)(NAME(total) total, V amount) {
#if FLOATING
    const V addend = total.low + amount, high = total.high + addend, taken = high - total.high;
    const V low = (total.high - (high - taken)) + (addend - taken);
    return (NAME(total)){high, lanes_select((low < 0) | (low > 0), low, NOTHING)};
#else
    return (NAME(total)){total.high + amount, total.low};
#endif
}

CORE_INLINE NAME(total) NAME(pass_block)(NAME(total) total, const char *out, int64_t bytes) {
    return NAME(add_to_total)(total, NAME(repeat)(out + bytes - SIZE));
}

CORE_INLINE V NAME(with_total)(NAME(total) total, V sums) {
    return total.high + (FLOATING ? total.low + sums : sums);
}

/* Adds the total to a scanned block, and returns the total after it. */
CORE_INLINE NAME(total) NAME(offset_block)(NAME(total) total, char *out, int64_t bytes) {
    const NAME(total) after = NAME(pass_block)(total, out, bytes);
    int64_t at = 0;
#pragma GCC unroll 4
    for (; at <= bytes - VECTOR; at += VECTOR)
        simd_store(out + at, NAME(with_total)(total, simd_load(V, out + at)));
    for (; at < bytes; at += SIZE)
        NAME(store_one)(out + at, NAME(with_total)(total, NAME(repeat)(out + at)));
    return after;
}

/* scan_block and offset_block in one pass, for a whole block. */
CORE_INLINE NAME(total) NAME(scan_after)(NAME(total) total, char *out, const char *x) {
    V sum = NOTHING, last;
#pragma GCC unroll 2
    for (int64_t at = 0; at < BLOCK_BYTES; at += VECTOR) {
        const V sums = sum + NAME(prefix)(simd_load(V, x + at), &last);
        simd_store(out + at, NAME(with_total)(total, sums));
        sum += last;
    }
    return NAME(add_to_total)(total, sum);
}

CORE_INLINE NAME(total) NAME(total_of)(const cpu_carry *carry) {
    if (!carry || !carry->started) return (NAME(total)){NOTHING, NOTHING};
    return (NAME(total)){NAME(repeat)(&carry->high), NAME(repeat)(&carry->low)};
}

CORE_INLINE void NAME(keep_total)(cpu_carry *carry, NAME(total) total) {
    carry->started = true;
    NAME(store_one)(&carry->high, total.high);
    NAME(store_one)(&carry->low, total.low);
}

/* The first block of a row gets no offset. */
CORE_NOINLINE static void NAME(scan_row)(char *out, const char *x, int64_t bytes,
                                         cpu_carry *carry) {
    NAME(total) total = NAME(total_of)(carry);
    bool started = carry && carry->started;
    for (int64_t at = 0; at < bytes; at += BLOCK_BYTES, started = true) {
        const int64_t part = core_min(BLOCK_BYTES, bytes - at);
        if (started && part == BLOCK_BYTES) {
            total = NAME(scan_after)(total, out + at, x + at);
            continue;
        }
        NAME(scan_block)(out + at, x + at, part);
        total = started ? NAME(offset_block)(total, out + at, part)
                        : NAME(pass_block)(total, out + at, part);
    }
    if (carry) NAME(keep_total)(carry, total);
}

static void NAME(sum_loop)(void *out, const void *x, int64_t count) {
    if (count <= BLOCK_BYTES / SIZE) {
        NAME(scan_block)(out, x, count * SIZE);
    } else {
        NAME(scan_row)(out, x, count * SIZE, NULL);
    }
}

static void NAME(sum_along)(const cpu_scan_block *rows, cpu_carry *carry) {
    const cpu_scan_block block = *rows;
    const int64_t bytes = block.length * SIZE;
    for (int64_t row = 0; row < block.rows; row++) {
        char *out = block.out + row * block.out_pitch;
        const char *x = block.x + row * block.x_pitch;
        if (carry || bytes > BLOCK_BYTES) {
            NAME(scan_row)(out, x, bytes, carry);
        } else {
            NAME(scan_block)(out, x, bytes);
        }
    }
}

static void NAME(begin)(void *out, const void *x, int64_t length) {
    for (int64_t at = 0; at < length * SIZE; at += BLOCK_BYTES) {
        NAME(scan_block)
        ((char *)out + at, (const char *)x + at, core_min(BLOCK_BYTES, length * SIZE - at));
    }
}

static void NAME(advance)(cpu_carry *carry, const void *out, int64_t length) {
    NAME(total) total = NAME(total_of)(carry);
    for (int64_t at = 0; at < length * SIZE; at += BLOCK_BYTES) {
        total = NAME(pass_block)(total, (const char *)out + at,
                                 core_min(BLOCK_BYTES, length * SIZE - at));
    }
    NAME(keep_total)(carry, total);
}

static void NAME(complete)(void *out, int64_t length, const cpu_carry *carry) {
    NAME(total) total = NAME(total_of)(carry);
    for (int64_t at = 0; at < length * SIZE; at += BLOCK_BYTES) {
        const int64_t part = core_min(BLOCK_BYTES, length * SIZE - at);
        total = carry->started || at > 0 ? NAME(offset_block)(total, (char *)out + at, part)
                                         : NAME(pass_block)(total, out, part);
    }
}

#if PARTS == 1
/* One vector of columns, of which `lanes` exist, over rows that lie within one block. Its states
 * are the two parts of the total and the sum within the block. */
CORE_INLINE void NAME(scan_columns)(const cpu_scan_block *block, int64_t at, int64_t lanes,
                                    V *states, int64_t first, int64_t end, int64_t done) {
    NAME(total) total = {NOTHING, NOTHING};
    V sum = NOTHING;
    if (done + first > 0) {
        total = (NAME(total)){states[0], states[1]};
        sum = states[2];
    }
    const bool whole = lanes == SIMD_LANES(LANE);
    for (int64_t row = first; row < end; row++) {
        const char *x = block->x + row * block->x_pitch + at;
        char *out = block->out + row * block->out_pitch + at;
        sum += whole ? simd_load(V, x) : simd_load_part(V, x, lanes);
        const V result = NAME(with_total)(total, sum);
        if (whole) {
            simd_store(out, result);
        } else {
            simd_store_part(out, result, lanes);
        }
    }
    if ((done + end) % BLOCK_ROWS == 0) {
        total = NAME(add_to_total)(total, sum);
        sum = NOTHING;
    }
    states[0] = total.high;
    states[1] = total.low;
    states[2] = sum;
}

static void NAME(sum_across)(const cpu_scan_block *rows, void *states, int64_t done) {
    const cpu_scan_block block = *rows;
    const int64_t bytes = block.length * SIZE;
    const int64_t pass = bytes > CORE_CACHE_LINE ? PASS_ROWS : BLOCK_ROWS;
    for (int64_t first = 0, end = 0; first < block.rows; first = end) {
        end = core_min(((done + first) | (pass - 1)) + 1 - done, block.rows);
        V *state = states;
        int64_t at = 0;
        for (; at <= bytes - VECTOR; at += VECTOR, state += CPU_SCAN_STATES)
            NAME(scan_columns)(&block, at, SIMD_LANES(LANE), state, first, end, done);
        if (at < bytes)
            NAME(scan_columns)(&block, at, (bytes - at) % VECTOR / SIZE, state, first, end, done);
    }
}
#else
/* Across rows, the parts of a complex number are two columns. */
static void NAME(sum_across)(const cpu_scan_block *rows, void *states, int64_t done) {
    cpu_scan_block block = *rows;
    block.length *= 2;
    _Generic((LANE)0, float : sum_across_f32, double : sum_across_f64)(&block, states, done);
}
#endif

static const cpu_scan_kernels NAME(sums) = {NAME(sum_along), NAME(sum_across), NAME(begin),
                                            NAME(advance),   NAME(complete),   NAME(sum_loop)};

#undef SIZE
#undef NOTHING
#undef S
#undef V
#undef LANE
#undef PARTS
#undef FLOATING
