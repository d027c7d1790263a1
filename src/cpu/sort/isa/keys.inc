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

#undef TRUTHS
#undef ELEMENT
#undef ELEMENT_MAX
#undef KEY
#undef NAME
