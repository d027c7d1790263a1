/* cpu_key_kernels for one size of element. ELEMENT is the signed integer of that size, ELEMENT_MAX
 * its greatest value, KEY the type of a narrow key, and NAME(name) adds the size to a name.
 * With TRUTHS the elements are bools, and every byte but 0 has the key of 1. */

CORE_INLINE ELEMENT NAME(key_of)(ELEMENT bits, cpu_order order, bool floating) {
#ifdef TRUTHS
    bits = (ELEMENT)(bits != 0);
#endif
    if (!floating) return bits ^ (ELEMENT)order.flip;
    const ELEMENT magnitude = bits & ELEMENT_MAX;
    const ELEMENT key = (ELEMENT)(bits < 0 ? -magnitude : magnitude) ^ (ELEMENT)order.flip;
    return magnitude > (ELEMENT)order.infinity ? ELEMENT_MAX : key;
}

static bool NAME(encode)(void *to, const void *from, int64_t count, cpu_order order) {
    KEY *restrict keys = to;
    const ELEMENT *restrict x = from;
    if (!order.infinity) {
        for (int64_t i = 0; i < count; i++) keys[i] = (KEY)NAME(key_of)(x[i], order, false);
        return false;
    }
    ELEMENT lossy = 0;
    for (int64_t i = 0; i < count; i++) {
        const ELEMENT key = NAME(key_of)(x[i], order, true);
        lossy |= (key == ELEMENT_MAX) | (x[i] == ~ELEMENT_MAX);
        keys[i] = (KEY)key;
    }
    return lossy;
}

static void NAME(decode)(void *to, const void *from, int64_t count, cpu_order order) {
    ELEMENT *values = to;
    /* Told so, the compiler vectorises the loops that work in place. */
    const KEY *keys = ELEMENT_MAX > INT16_MAX ? to : from;
    const ELEMENT flip = (ELEMENT)order.flip;
    if (!order.infinity) {
        for (int64_t i = 0; i < count; i++) values[i] = (ELEMENT)keys[i] ^ flip;
        return;
    }
    for (int64_t i = 0; i < count; i++) {
        const ELEMENT key = (ELEMENT)keys[i] ^ flip;
        values[i] = key < 0 ? (ELEMENT)(~ELEMENT_MAX - key) : key;
    }
}

#ifndef TRUTHS
static void NAME(restore)(void *to, const void *from, int64_t count, cpu_order order) {
    ELEMENT *restrict values = to;
    const ELEMENT *restrict x = from;
    const ELEMENT zero = NAME(key_of)(0, order, true), infinity = (ELEMENT)order.infinity;
    int64_t next_zero = 0, next_nan = count;
    for (int64_t i = 0; i < count; i++) {
        const ELEMENT key = NAME(key_of)(x[i], order, true);
        next_zero += key < zero;
        next_nan -= key == ELEMENT_MAX;
    }
    for (int64_t i = 0; i < count; i++) {
        const ELEMENT magnitude = x[i] & ELEMENT_MAX;
        if (magnitude == 0 && next_zero < count) values[next_zero++] = x[i];
        if (magnitude > infinity && next_nan < count) values[next_nan++] = x[i];
    }
}
#endif

static void NAME(widen)(int64_t *restrict keys, const void *from, int64_t count, int parts,
                        cpu_order order) {
    const ELEMENT *restrict x = from;
    if (!order.infinity) {
        for (int64_t i = 0; i < count; i++) keys[i] = (int64_t)NAME(key_of)(x[i], order, false);
        return;
    }
    for (int64_t i = 0; i < count * parts; i++) keys[i] = (int64_t)NAME(key_of)(x[i], order, true);
    for (int64_t i = 0; parts == 2 && i < 2 * count; i += 2)
        if (keys[i] == ELEMENT_MAX || keys[i + 1] == ELEMENT_MAX)
            keys[i] = keys[i + 1] = ELEMENT_MAX;
}

CORE_INLINE bool NAME(precedes)(const ELEMENT *element, const int64_t *key, int parts, bool right,
                                cpu_order order, bool floating) {
    int64_t first = (int64_t)NAME(key_of)(element[0], order, floating);
    if (parts == 1) return right ? first <= key[0] : first < key[0];
    int64_t second = (int64_t)NAME(key_of)(element[1], order, true);
    if (first == ELEMENT_MAX || second == ELEMENT_MAX) first = second = ELEMENT_MAX;
    return (first < key[0]) | ((first == key[0]) & (right ? second <= key[1] : second < key[1]));
}

/* All searches take each step together and without branches, so their cache misses overlap. */
CORE_INLINE void NAME(bisect)(int64_t *restrict out, const int64_t *keys, int64_t count,
                              const ELEMENT *sorted, int64_t length, int parts, bool right,
                              cpu_order order, bool floating) {
    for (int64_t i = 0; i < count; i++) out[i] = 0;
    for (; length > 0; length /= 2) {
        const int64_t step = length - length / 2;
        for (int64_t i = 0; i < count; i++) {
            const ELEMENT *probe = sorted + (out[i] + step - 1) * parts;
            out[i] += step & -(int64_t)NAME(precedes)(probe, keys + i * parts, parts, right, order,
                                                      floating);
        }
    }
}

static void NAME(search)(int64_t *out, const int64_t *keys, int64_t count, const void *sorted,
                         int64_t length, int parts, bool right, cpu_order order) {
    if (sizeof(ELEMENT) >= sizeof(float) && parts == 2)
        NAME(bisect)(out, keys, count, sorted, length, 2, right, order, true);
    else if (sizeof(ELEMENT) > 1 && order.infinity)
        NAME(bisect)(out, keys, count, sorted, length, 1, right, order, true);
    else
        NAME(bisect)(out, keys, count, sorted, length, 1, right, order, false);
}

typedef ELEMENT NAME(vector) SIMD_VECTOR;

/* key_of for a vector, and which of its keys are below the bound. One loop serves integers and
 * floats, since it waits for memory either way. */
CORE_INLINE flags NAME(below)(NAME(vector) bits, ELEMENT bound, cpu_order order) {
#ifdef TRUTHS
    bits = (bits != 0) & 1;
#endif
    const ELEMENT floating = order.infinity ? -1 : 0;
    const ELEMENT greatest = order.infinity ? (ELEMENT)order.infinity : ELEMENT_MAX;
    const NAME(vector) negative = (bits < 0) & floating;
    const NAME(vector) keys = ((bits ^ (negative & ELEMENT_MAX)) - negative) ^ (ELEMENT)order.flip;
    const NAME(vector) wanted = (keys < bound) & ((bits & ELEMENT_MAX) <= greatest);
    return flags_equal(wanted, ~(NAME(vector)){0});
}

static int64_t NAME(sift)(cpu_candidates *found, int64_t enough, const void *from, int64_t start,
                          int64_t end, int64_t bound, cpu_order order) {
    const int size = sizeof(ELEMENT), bit_bytes = FLAGS_BIT_BYTES(size),
              lane_bits = size / bit_bytes;
    /* One bit for each lane. */
    const uint64_t lanes = UINT64_MAX / ((1U << lane_bits) - 1);
    const ELEMENT *x = from;
    int64_t *restrict keys = found->keys, *restrict places = found->places, count = found->count;
    for (; start + SIMD_LANES(ELEMENT) <= end && count < enough; start += SIMD_LANES(ELEMENT)) {
        simd_prefetch((const char *)(x + start) + SIFT_AHEAD_BYTES);
        const flags below = NAME(below)(simd_load(NAME(vector), x + start), (ELEMENT)bound, order);
        if (CORE_LIKELY(!flags_any(below))) continue;
        for (uint64_t bits = flags_bits(below, size) & lanes; bits; bits &= bits - 1) {
            const int64_t place = start + __builtin_ctzll(bits) / lane_bits;
            keys[count] = (int64_t)NAME(key_of)(x[place], order, order.infinity != 0);
            places[count++] = place;
        }
    }
    for (; start < end && count < enough; start++) {
        keys[count] = (int64_t)NAME(key_of)(x[start], order, order.infinity != 0);
        places[count] = start;
        count += keys[count] < bound;
    }
    found->count = count;
    return start;
}

#undef TRUTHS
#undef ELEMENT
#undef ELEMENT_MAX
#undef KEY
#undef NAME
