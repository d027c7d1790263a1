/* A chain: a run of cheap operations in one real dtype, for an interpreter whose accumulator is as
 * many vectors as the processor's registers hold. A value that the next operation takes never
 * leaves them, and the cost of decoding an operation is spread over all. Each operation rounds as
 * its loop in cpu_maps does. */
#ifndef TENON_CPU_FORMULA_CHAIN_H
#define TENON_CPU_FORMULA_CHAIN_H

#include "cpu/runtime/machine.h"

/* Those that take an operand: a is the accumulator and b the operand. */
#define CPU_CHAIN_BINARY(X)                                                                        \
    X(LOAD, b)                                                                                     \
    X(ADD, a + b)                                                                                  \
    X(SUBTRACT, a - b)                                                                             \
    X(SUBTRACT_FROM, b - a)                                                                        \
    X(MULTIPLY, a *b)                                                                              \
    X(DIVIDE, a / b)                                                                               \
    X(DIVIDE_INTO, b / a)                                                                          \
    X(MAXIMUM, CHAIN_FN(maximum)(a, b))                                                            \
    X(MINIMUM, CHAIN_FN(minimum)(a, b))

/* These also take c, the operand of the link that follows, which has elements. */
#define CPU_CHAIN_TERNARY(X)                                                                       \
    X(PRODUCT, c *b)                                                                               \
    X(ADD_PRODUCT, a + c * b)                                                                      \
    X(SUBTRACT_PRODUCT, a - c * b)

#define CPU_CHAIN_UNARY(X)                                                                         \
    X(SQUARE, a *a)                                                                                \
    X(SQRT, CHAIN_FN(sqrt)(a))                                                                     \
    X(NEGATIVE, -a)                                                                                \
    X(ABS, CHAIN_FN(abs)(a))

/* CPU_CHAIN_ADD takes elements, and the next, CPU_CHAIN_ADD_ONE, one that stands for all. */
#define CPU_CHAIN_PAIR(id, value) CPU_CHAIN_##id, CPU_CHAIN_##id##_ONE,
#define CPU_CHAIN_SINGLE(id, value) CPU_CHAIN_##id,
typedef enum {
    CPU_CHAIN_END,
    CPU_CHAIN_STORE,
    CPU_CHAIN_SPILL,  /* a store to a spill */
    CPU_CHAIN_STREAM, /* a store past the caches, which a fence must follow */
    /* Adds the run's vector i to vector i % CPU_SUM_VECTORS of a spill. The run has whole groups of
     * that many. */
    CPU_CHAIN_SUM,
    CPU_CHAIN_FETCH, /* asks for the memory that lies CPU_CHAIN_AHEAD_BYTES past the operand's */
    CPU_CHAIN_BINARY(CPU_CHAIN_PAIR) CPU_CHAIN_TERNARY(CPU_CHAIN_PAIR)
        CPU_CHAIN_UNARY(CPU_CHAIN_SINGLE)
} cpu_chain_code;

typedef struct {
    uint8_t code;
    /* -1 if the operand has an element for each of the run's. 0 if it is one element, or a spill:
     * CPU_CHAIN_SPILL_BYTES in which the accumulator waits for a later operation. */
    int8_t moves;
    uint16_t place;
} cpu_chain_link;

enum { CPU_CHAIN_SPILL_BYTES = 1024, CPU_CHAIN_AHEAD_BYTES = 4096 };

/* Runs the links, up to CPU_CHAIN_END, for the elements from byte `first` to byte `end` of the
 * operands, which start at places[place]. */
typedef void cpu_chain_loop(const cpu_chain_link *links, char *const *places, int64_t first,
                            int64_t end);

typedef struct {
    cpu_chain_loop *f32, *f64;
    int64_t vector_bytes;
} cpu_chain_kernels;

CPU_ISA_DECLARE(cpu_chain_kernels, cpu_chain_table);

#endif
