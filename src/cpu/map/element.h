/* What the makers of loops need to know of an operation: how to do one element, and its sizes. */
#ifndef TENON_CPU_MAP_ELEMENT_H
#define TENON_CPU_MAP_ELEMENT_H

#include "cpu/map/rules.h"
#include "cpu/map/table.h"
#include "scalar/scalar.h"

/* Computes element i from element i of each input that the operation has. */
typedef void map_element(void *out, const void *a, const void *b, const void *c, const void *d,
                         int64_t i);

/* The bytes of one element of each operand; 0 for an input that is not there. */
typedef struct {
    int out, a, b, c, d;
    bool in_parts; /* the loop works on the halves of complex elements */
} map_sizes;

/* The macros below take an operation as a form and a scalar function, on elements of type T. */
#define MAP_AT(type, input) ((const type *)(input))[i]

#define MAP_VALUE_UNARY(f, T) f(MAP_AT(T, a))
#define MAP_VALUE_BINARY(f, T) f(MAP_AT(T, a), MAP_AT(T, b))
#define MAP_VALUE_TERNARY(f, T) f(MAP_AT(T, a), MAP_AT(T, b), MAP_AT(T, c))
#define MAP_VALUE_TEST MAP_VALUE_UNARY
#define MAP_VALUE_COMPARE MAP_VALUE_BINARY
#define MAP_VALUE_PART MAP_VALUE_UNARY
#define MAP_VALUE_SELECT(f, T) f(MAP_AT(scalar_b8, a), MAP_AT(T, b), MAP_AT(T, c))
#define MAP_VALUE_MASK(f, T) f(MAP_AT(int64_t, a), MAP_AT(T, b))
#define MAP_VALUE_RANDOM(f, T) f(MAP_AT(int64_t, a), MAP_AT(int64_t, b), MAP_AT(T, c), MAP_AT(T, d))

#define MAP_SIZES_UNARY(T) sizeof(T), 0, 0, 0
#define MAP_SIZES_BINARY(T) sizeof(T), sizeof(T), 0, 0
#define MAP_SIZES_TERNARY(T) sizeof(T), sizeof(T), sizeof(T), 0
#define MAP_SIZES_TEST MAP_SIZES_UNARY
#define MAP_SIZES_COMPARE MAP_SIZES_BINARY
#define MAP_SIZES_PART MAP_SIZES_UNARY
#define MAP_SIZES_SELECT(T) 1, sizeof(T), sizeof(T), 0
#define MAP_SIZES_MASK(T) 8, sizeof(T), 0, 0
#define MAP_SIZES_RANDOM(T) 8, 8, sizeof(T), sizeof(T)

#define MAP_IS_VARIADIC(form)                                                                      \
    (SCALAR_##form == SCALAR_TERNARY || SCALAR_##form == SCALAR_SELECT ||                          \
     SCALAR_##form == SCALAR_RANDOM)

/* Defines the map_element `name`, whose result is the expression `value` of a, b, c, d and i. */
#define MAP_DEFINE_ELEMENT(name, value)                                                            \
    CORE_INLINE __attribute__((flatten, unused)) void name(                                        \
        void *out, const void *a, const void *b, const void *c, const void *d, int64_t i) {        \
        (void)b, (void)c, (void)d;                                                                 \
        ((__typeof__(value) *)out)[i] = value;                                                     \
    }

#endif
