/* A sort's order as that of unsigned keys of KEY_BYTES. It needs no floating-point arithmetic. */
#include "gpu/kernels/common/bits.h"

#if KEY_BYTES == 16
typedef gpu_bits sort_key;
FUNCTION int precedes(sort_key a, sort_key b) {
    return a.high < b.high || (a.high == b.high && a.low < b.low);
}
#else
#if KEY_BYTES == 8
typedef uint64_t sort_key;
#else
typedef uint32_t sort_key;
#endif
FUNCTION int precedes(sort_key a, sort_key b) { return a < b; }
#endif

/* The rank of a number whose top bit is `sign`, among all of its width. */
FUNCTION uint64_t rank_of(const gpu_order *order, uint64_t bits, uint64_t sign) {
    const uint64_t magnitude = bits & (sign - 1);
    uint64_t rank = order->is_signed ? bits ^ sign : bits;
    if (order->infinity) rank = bits & sign ? sign - magnitude : sign + magnitude;
    return order->descending ? rank ^ (sign - 1 + sign) : rank;
}

FUNCTION sort_key key_of(const gpu_order *order, gpu_bits bits) {
    const int pair = (order->format & GPU_HALVES) != 0;
    const uint64_t sign = (uint64_t)1 << ((8 << ((order->format & GPU_SIZE_MASK) - pair)) - 1);
    const uint64_t first = order->is_bool ? bits.low != 0 : bits.low & (sign - 1 + sign);
    const uint64_t second = KEY_BYTES == 16 ? bits.high : pair ? bits.low >> 32 : 0;
    /* No number has the rank of all ones, in either direction. */
    const int is_nan = order->infinity && ((first & (sign - 1)) > order->infinity ||
                                           (second & (sign - 1)) > order->infinity);
    const uint64_t major = is_nan ? ~(uint64_t)0 : rank_of(order, first, sign);
    const uint64_t minor = is_nan ? ~(uint64_t)0 : rank_of(order, second, sign);
#if KEY_BYTES == 16
    return make_bits(minor, major);
#else
    return (sort_key)(pair ? major << 32 | minor : major);
#endif
}

FUNCTION sort_key key_at(const gpu_order *order, GLOBAL const char *x, int64_t index) {
    return key_of(order, load_bits(x + bytes_of(index, order->format), order->format));
}
