/* The counter-based generator Philox4x32-10 of Salmon, Moraes, Dror and Shaw. */
#ifndef TENON_SCALAR_PHILOX_H
#define TENON_SCALAR_PHILOX_H

#include "scalar/types.h"

typedef struct {
    scalar_u32 x, y, z, w;
} scalar_philox_block;

/* The key's first word is its low half. */
SCALAR_FUNCTION scalar_philox_block scalar_philox(scalar_philox_block block, scalar_u64 key) {
    scalar_u32 low = (scalar_u32)key, high = (scalar_u32)(key >> 32);
#if SCALAR_HOST
#pragma GCC unroll 10
#endif
    for (int step = 0; step < 10; step++) {
        const scalar_u64 first = (scalar_u64)block.x * 0xd2511f53u;
        const scalar_u64 second = (scalar_u64)block.z * 0xcd9e8d57u;
        block.x = (scalar_u32)(second >> 32) ^ block.y ^ low;
        block.y = (scalar_u32)second;
        block.z = (scalar_u32)(first >> 32) ^ block.w ^ high;
        block.w = (scalar_u32)first;
        low += 0x9e3779b9u;
        high += 0xbb67ae85u;
    }
    return block;
}

/* The 128 random bits of one element. Its counter fills the first two words, low half first. */
SCALAR_FUNCTION scalar_philox_block scalar_random_bits(scalar_i64 counter, scalar_i64 seed) {
    const scalar_philox_block block = {(scalar_u32)counter, (scalar_u32)((scalar_u64)counter >> 32),
                                       0, 0};
    return scalar_philox(block, (scalar_u64)seed);
}

/* (carry + word * span) / 2^32, rounded down, for a carry below span. */
SCALAR_FUNCTION scalar_u64 scalar_random_digit(scalar_u64 carry, scalar_u32 word, scalar_u64 span) {
    const scalar_u64 low = (scalar_u64)word * (scalar_u32)span + (scalar_u32)carry;
    return (scalar_u64)word * (scalar_u32)(span >> 32) + (carry >> 32) + (low >> 32);
}

/* The whole part of span times an element's bits, as a fraction. No number is likelier than another
 * by more than one part in 2^64, so no draw needs to be thrown away. */
SCALAR_FUNCTION scalar_u64 scalar_random_below(scalar_i64 counter, scalar_i64 seed,
                                               scalar_u64 span) {
    const scalar_philox_block bits = scalar_random_bits(counter, seed);
    const scalar_u64 low = scalar_random_digit(scalar_random_digit(0, bits.w, span), bits.z, span);
    return scalar_random_digit(scalar_random_digit(low, bits.y, span), bits.x, span);
}

#endif
