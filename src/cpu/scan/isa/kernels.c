/* The scan kernels of one instruction set. Signed integers share those of the unsigned. */
#include "cpu/scan/kernels.h"

#include "cpu/simd/lanes.h"
#include "scalar/scalar.h"

enum {
    /* Blocks of 32 vectors or rows: a running sum errs by at most 32 roundings, and the carry's
     * arithmetic is a small part of the whole. They are part of the definition of a scan's bits. */
    BLOCK_BYTES = 32 * CPU_VECTOR_BYTES,
    BLOCK_ROWS = 32,
    /* The rows in and out of one pass fit the eight ways of a cache set. A power of two. */
    PASS_ROWS = 4,
    /* So few last elements are quicker one by one than in a partial vector. */
    ORDERED_TAIL = 3
};

#define VECTOR ((int64_t)CPU_VECTOR_BYTES)
#define NAME(name) CPU_ISA_JOIN(name, S)

#define S u8
#define ORDERED_SUM
#include "cpu/scan/isa/ordered.inc"

#define S u16
#define ORDERED_SUM
#include "cpu/scan/isa/ordered.inc"

#define S u32
#include "cpu/scan/isa/ordered.inc"

#define S u64
#include "cpu/scan/isa/ordered.inc"

#define S f32
#include "cpu/scan/isa/ordered.inc"

#define S f64
#include "cpu/scan/isa/ordered.inc"

#define S c64
#include "cpu/scan/isa/ordered.inc"

#define S c128
#include "cpu/scan/isa/ordered.inc"

#define S u32
#define V simd_u32
#define LANE uint32_t
#define PARTS 1
#define FLOATING 0
#include "cpu/scan/isa/blocked.inc"

#define S u64
#define V simd_u64
#define LANE uint64_t
#define PARTS 1
#define FLOATING 0
#include "cpu/scan/isa/blocked.inc"

#define S f32
#define V simd_f32
#define LANE float
#define PARTS 1
#define FLOATING 1
#include "cpu/scan/isa/blocked.inc"

#define S f64
#define V simd_f64
#define LANE double
#define PARTS 1
#define FLOATING 1
#include "cpu/scan/isa/blocked.inc"

#define S c64
#define V simd_f32
#define LANE float
#define PARTS 2
#define FLOATING 1
#include "cpu/scan/isa/blocked.inc"

#define S c128
#define V simd_f64
#define LANE double
#define PARTS 2
#define FLOATING 1
#include "cpu/scan/isa/blocked.inc"

#define BY_DTYPE(name)                                                                             \
    {                                                                                              \
        [TN_INT8] = &name##_u8, [TN_INT16] = &name##_u16, [TN_INT32] = &name##_u32,                \
        [TN_INT64] = &name##_u64, [TN_UINT8] = &name##_u8, [TN_UINT16] = &name##_u16,              \
        [TN_UINT32] = &name##_u32, [TN_UINT64] = &name##_u64, [TN_FLOAT32] = &name##_f32,          \
        [TN_FLOAT64] = &name##_f64, [TN_COMPLEX64] = &name##_c64, [TN_COMPLEX128] = &name##_c128   \
    }

const cpu_scan_table CPU_ISA_NAME(cpu_scan_table) = {BY_DTYPE(sums), BY_DTYPE(products)};
