/* The kernels of cpu/sort/kernels.h for one instruction set. */
#include "cpu/sort/kernels.h"

#include "cpu/simd/flags.h"

enum {
    /* The vectors that a sorting network takes: about as many as there are registers. */
    MOST_ROWS = 16,
    MOST_LEVELS = 8, /* log2 of the keys in those */
    /* Vectors that a partition reads from one end before it chooses an end again. */
    BLOCK_VECTORS = 4,
    /* From this length, sorting a whole network of samples costs under 1% of the partition. */
    LONG_RANGE = 1 << 14,
    /* No range of real data gets this deep, even with terabytes of keys. */
    MOST_SAMPLED_SPLITS = 48,
    /* The processor's own prefetching stops at the end of each page. */
    SIFT_AHEAD_BYTES = 2048
};

#ifdef __clang__
/* Unoptimised and instrumented builds may keep the loops. */
#pragma clang diagnostic ignored "-Wpass-failed"
#define UNROLLED _Pragma("clang loop unroll(full)")
#else
#define UNROLLED _Pragma("GCC unroll 16")
#endif

#ifdef SIMD_AVX2
/* For each mask of eight lanes, the permutation that puts its set lanes last and otherwise keeps
 * their order, in four bits a lane. It so keeps the two halves of a 64-bit key together. */
#define SET_BEFORE(mask, lane) __builtin_popcount((mask) % (1 << (lane)))
#define PLACE(mask, lane)                                                                          \
    ((lane##U) << 4 * (((mask) >> (lane)) % 2 ? 8 - __builtin_popcount((mask) >> (lane))           \
                                              : (lane)-SET_BEFORE(mask, lane)))
#define PARTITION(m)                                                                               \
    (PLACE(m, 1) | PLACE(m, 2) | PLACE(m, 3) | PLACE(m, 4) | PLACE(m, 5) | PLACE(m, 6) |           \
     PLACE(m, 7))
#define FOUR(m) PARTITION(m), PARTITION((m) + 1), PARTITION((m) + 2), PARTITION((m) + 3)
#define SIXTEEN(m) FOUR(m), FOUR((m) + 4), FOUR((m) + 8), FOUR((m) + 12)
#define SIXTY_FOUR(m) SIXTEEN(m), SIXTEEN((m) + 16), SIXTEEN((m) + 32), SIXTEEN((m) + 48)
static const uint32_t partitions[] = {SIXTY_FOUR(0), SIXTY_FOUR(64), SIXTY_FOUR(128),
                                      SIXTY_FOUR(192)};
#endif

/* The quicksort's parameters: the key's type, width and greatest value; how many keys a vector has,
 * and a name for its type; and NAME(name), which adds the width to a name. */
#define KEY int32_t
#define KEY_BITS 32
#define KEY_MAX INT32_MAX
#define LANES (CPU_VECTOR_BYTES / 4)
#define VECTOR vector_keys32
#define NAME(name) name##_keys32
#include "cpu/sort/isa/quicksort.inc"

#define KEY int64_t
#define KEY_BITS 64
#define KEY_MAX INT64_MAX
/* Baseline x86-64 cannot compare 64-bit lanes, and two of them would gain little anywhere. */
#define LANES (CPU_VECTOR_BYTES > 16 ? CPU_VECTOR_BYTES / 8 : 1)
#define VECTOR vector_keys64
#define NAME(name) name##_keys64
#include "cpu/sort/isa/quicksort.inc"

#define TRUTHS
#define ELEMENT int8_t
#define ELEMENT_MAX INT8_MAX
#define KEY int32_t
#define NAME(name) name##_truths
#include "cpu/sort/isa/keys.inc"

#define ELEMENT int8_t
#define ELEMENT_MAX INT8_MAX
#define KEY int32_t
#define NAME(name) name##_8
#include "cpu/sort/isa/keys.inc"

#define ELEMENT int16_t
#define ELEMENT_MAX INT16_MAX
#define KEY int32_t
#define NAME(name) name##_16
#include "cpu/sort/isa/keys.inc"

#define ELEMENT int32_t
#define ELEMENT_MAX INT32_MAX
#define KEY int32_t
#define NAME(name) name##_32
#include "cpu/sort/isa/keys.inc"

#define ELEMENT int64_t
#define ELEMENT_MAX INT64_MAX
#define KEY int64_t
#define NAME(name) name##_64
#include "cpu/sort/isa/keys.inc"

const cpu_order_kernels CPU_ISA_NAME(cpu_order_table) = {
    .elements = {{encode_8, decode_8, restore_8, widen_8, search_8, sift_8},
                 {encode_16, decode_16, restore_16, widen_16, search_16, sift_16},
                 {encode_32, decode_32, restore_32, widen_32, search_32, sift_32},
                 {encode_64, decode_64, restore_64, widen_64, search_64, sift_64}},
    .truths = {encode_truths, decode_truths, NULL, widen_truths, search_truths, sift_truths},
    .keys32 = {sort_keys32, split_keys32},
    .keys64 = {sort_keys64, split_keys64},
};
