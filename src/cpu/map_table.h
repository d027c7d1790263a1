/* The contiguous loops of element-wise operations and casts, for the chosen instruction set, and
 * how each row of ops.def comes by its loop. */
#ifndef TENON_CPU_MAP_TABLE_H
#define TENON_CPU_MAP_TABLE_H

#include "core/loops.h"
#include "cpu/machine.h"

/* The loop of an operation of three or four inputs. Bit k of `constants` says that input k is one
 * element that stands for all. A core_map_loop of two inputs reads its `constant` the same way, so
 * both may be constant. */
typedef void cpu_wide_loop(void *out, const void *const *inputs, int64_t count, unsigned constants);

typedef struct {
    core_map_loop *narrow[SCALAR_OP_COUNT][CORE_DTYPE_COUNT];
    cpu_wide_loop *wide[SCALAR_OP_COUNT][CORE_DTYPE_COUNT];
    /* [to][from], called as unary loops. NULL where the cast goes through a third dtype. */
    core_map_loop *casts[CORE_DTYPE_COUNT][CORE_DTYPE_COUNT];
} cpu_map_table;

/* Filled by cpu_map_loops. */
extern CORE_HIDDEN cpu_map_table cpu_maps;

/* Each file of loops enters its own in cpu_maps. Code does that, since it is smaller than a table
 * of pointers with their relocations. */
typedef struct {
    void (*enter)(void);
} cpu_map_part;

void cpu_map_enter_plain(void);
CPU_ISA_DECLARE(cpu_map_part, cpu_map_signed);
CPU_ISA_DECLARE(cpu_map_part, cpu_map_unsigned);
CPU_ISA_DECLARE(cpu_map_part, cpu_map_floating);
CPU_ISA_DECLARE(cpu_map_part, cpu_map_casts);
CPU_ISA_DECLARE(cpu_map_part, cpu_map_math);
CPU_ISA_DECLARE(cpu_map_part, cpu_map_tuned);
CPU_ISA_DECLARE(cpu_map_part, cpu_map_by_constant);

/* The rules below only trade speed against the library's size: a row that none of them names gets
 * a right loop. They are constant expressions, so that unwanted loops are never compiled. */
#define CPU_OP_IS(op, id) ((op) == SCALAR_OP_##id)
#define CPU_IS_UNSIGNED(dtype) ((dtype) >= TN_UINT8 && (dtype) <= TN_UINT64)

/* Unsigned integers use the signed loop. */
#define CPU_MAP_IGNORES_SIGN(op)                                                                   \
    (CPU_OP_IS(op, ADD) || CPU_OP_IS(op, SUBTRACT) || CPU_OP_IS(op, MULTIPLY) ||                   \
     CPU_OP_IS(op, NEGATIVE) || CPU_OP_IS(op, SQUARE) || CPU_OP_IS(op, RAMP) ||                    \
     CPU_OP_IS(op, EQUAL) || CPU_OP_IS(op, NOT_EQUAL) || CPU_OP_IS(op, IMAG) ||                    \
     CPU_OP_IS(op, BITWISE_AND) || CPU_OP_IS(op, BITWISE_OR) || CPU_OP_IS(op, BITWISE_XOR) ||      \
     CPU_OP_IS(op, BITWISE_INVERT) || CPU_OP_IS(op, BITWISE_LEFT_SHIFT))
/* Every dtype uses the loop of the signed integer of its size, if there is one. */
#define CPU_MAP_MOVES_BITS(op) (CPU_OP_IS(op, WHERE) || CPU_OP_IS(op, KEEP))
/* The loop is a copy, or another comparison with its inputs exchanged. */
#define CPU_MAP_COPIES(op) (CPU_OP_IS(op, COPY) || CPU_OP_IS(op, POSITIVE))
#define CPU_MAP_MIRRORS(op) (CPU_OP_IS(op, GREATER) || CPU_OP_IS(op, GREATER_EQUAL))

#define CPU_MAP_BORROWS(op, dtype)                                                                 \
    (CPU_MAP_COPIES(op) || CPU_MAP_MIRRORS(op) ||                                                  \
     (CPU_MAP_IGNORES_SIGN(op) && CPU_IS_UNSIGNED(dtype)) ||                                       \
     (CPU_MAP_MOVES_BITS(op) && ((dtype) < TN_INT8 || (dtype) > TN_INT64) &&                       \
      (dtype) != TN_COMPLEX128))

/* What the compiler cannot vectorise, or is too rare to be worth it, has one plain loop for all
 * instruction sets. */
#define CPU_MAP_PLAIN_INTEGER(op, dtype)                                                           \
    (CPU_OP_IS(op, FLOOR_DIVIDE) || CPU_OP_IS(op, REMAINDER) || CPU_OP_IS(op, POW) ||              \
     CPU_OP_IS(op, RECIPROCAL) || CPU_OP_IS(op, IMAG) || CPU_OP_IS(op, NEXTAFTER_BITS) ||          \
     (CPU_OP_IS(op, WRAP) && (dtype) != TN_INT64))
#define CPU_MAP_PLAIN_REAL(op)                                                                     \
    (CPU_OP_IS(op, ACOS) || CPU_OP_IS(op, ACOSH) || CPU_OP_IS(op, ASIN) || CPU_OP_IS(op, ASINH) || \
     CPU_OP_IS(op, ATAN) || CPU_OP_IS(op, ATAN2) || CPU_OP_IS(op, ATANH) || CPU_OP_IS(op, COS) ||  \
     CPU_OP_IS(op, COSH) || CPU_OP_IS(op, EXP) || CPU_OP_IS(op, EXPM1) || CPU_OP_IS(op, HYPOT) ||  \
     CPU_OP_IS(op, LOG) || CPU_OP_IS(op, LOG10) || CPU_OP_IS(op, LOG1P) || CPU_OP_IS(op, LOG2) ||  \
     CPU_OP_IS(op, LOGADDEXP) || CPU_OP_IS(op, POW) || CPU_OP_IS(op, SIN) ||                       \
     CPU_OP_IS(op, SINH) || CPU_OP_IS(op, TAN) || CPU_OP_IS(op, TANH) ||                           \
     CPU_OP_IS(op, FLOOR_DIVIDE) || CPU_OP_IS(op, REMAINDER) || CPU_OP_IS(op, NORMAL) ||           \
     CPU_OP_IS(op, IMAG))
#define CPU_MAP_PLAIN_COMPLEX(op)                                                                  \
    !(CPU_OP_IS(op, ADD) || CPU_OP_IS(op, SUBTRACT) || CPU_OP_IS(op, ABS) ||                       \
      CPU_OP_IS(op, DIVIDE) || CPU_OP_IS(op, NEGATIVE) || CPU_OP_IS(op, CONJ) ||                   \
      CPU_OP_IS(op, SQUARE) || CPU_OP_IS(op, REAL) || CPU_OP_IS(op, IMAG) ||                       \
      CPU_OP_IS(op, EQUAL) || CPU_OP_IS(op, NOT_EQUAL))
#define CPU_MAP_PLAIN(op, dtype)                                                                   \
    ((dtype) >= TN_COMPLEX64 ? CPU_MAP_PLAIN_COMPLEX(op)                                           \
     : (dtype) >= TN_FLOAT16 ? CPU_MAP_PLAIN_REAL(op)                                              \
                             : CPU_MAP_PLAIN_INTEGER(op, dtype))

/* The loops that small calls mostly use are unrolled, and have a path without constants. */
#define CPU_MAP_HOT(op, dtype)                                                                     \
    ((CPU_OP_IS(op, ADD) || CPU_OP_IS(op, SUBTRACT) || CPU_OP_IS(op, MULTIPLY)) &&                 \
     (dtype) != TN_BOOL)

#endif
