/* How each row of ops.def comes by its loop. The rules only trade speed against the library's size:
 * a row that none of them names gets a right loop. They are constant expressions, so that unwanted
 * loops are never compiled. */
#ifndef TENON_CPU_MAP_RULES_H
#define TENON_CPU_MAP_RULES_H

#include "scalar/table.h"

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
     ((CPU_OP_IS(op, WRAP) || CPU_OP_IS(op, INTEGERS)) && (dtype) != TN_INT64))
#define CPU_MAP_PLAIN_REAL(op)                                                                     \
    (CPU_OP_IS(op, ACOS) || CPU_OP_IS(op, ACOSH) || CPU_OP_IS(op, ASIN) || CPU_OP_IS(op, ASINH) || \
     CPU_OP_IS(op, ATAN) || CPU_OP_IS(op, ATAN2) || CPU_OP_IS(op, ATANH) || CPU_OP_IS(op, COS) ||  \
     CPU_OP_IS(op, COSH) || CPU_OP_IS(op, EXP) || CPU_OP_IS(op, EXPM1) || CPU_OP_IS(op, HYPOT) ||  \
     CPU_OP_IS(op, LOG) || CPU_OP_IS(op, LOG10) || CPU_OP_IS(op, LOG1P) || CPU_OP_IS(op, LOG2) ||  \
     CPU_OP_IS(op, LOGADDEXP) || CPU_OP_IS(op, POW) || CPU_OP_IS(op, SIN) ||                       \
     CPU_OP_IS(op, SINH) || CPU_OP_IS(op, TAN) || CPU_OP_IS(op, TANH) ||                           \
     CPU_OP_IS(op, FLOOR_DIVIDE) || CPU_OP_IS(op, REMAINDER) || CPU_OP_IS(op, NORMAL) ||           \
     CPU_OP_IS(op, IMAG) || CPU_OP_IS(op, ERF) || CPU_OP_IS(op, SIGMOID))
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
