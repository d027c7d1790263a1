/* One element of any size, repeated across a vector. */
#ifndef TENON_CPU_SIMD_SPLAT_H
#define TENON_CPU_SIMD_SPLAT_H

#include "cpu/simd/simd.h"

CORE_INLINE simd_u8 splat_element(const void *element, int size) {
    uint64_t words[2] = {0, 0};
    memcpy(words, element, size);
    switch (size) {
    case 1: return simd_splat(simd_u8, *(const uint8_t *)words);
    case 2: return (simd_u8)simd_splat(simd_u16, *(const uint16_t *)words);
    case 4: return (simd_u8)simd_splat(simd_u32, *(const uint32_t *)words);
    case 8: return (simd_u8)simd_splat(simd_u64, words[0]);
    default: break;
    }
    simd_u64 pairs = {0};
    for (int lane = 0; lane < SIMD_LANES(uint64_t); lane++) pairs[lane] = words[lane % 2];
    return (simd_u8)pairs;
}

#endif
