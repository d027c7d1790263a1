/* A pattern is the order in which an operand's elements are visited as its index space is walked in
 * row-major order: extents and strides with every axis merged that can be, whatever the other
 * operands allow. So two steps over spaces of one size meet the same elements in the same order
 * exactly when they start at one address and have one pattern, however each space is shaped.
 * Patterns are numbers in trace.patterns. */
#ifndef TENON_COMPILE_PATTERN_H
#define TENON_COMPILE_PATTERN_H

#include "compile/trace.h"

int32_t compile_pattern(compile_trace *trace, int ndim, const int64_t *shape,
                        const int64_t *strides);
/* The pattern that visits each of another's elements `times` times in a row. */
int32_t compile_pattern_repeated(compile_trace *trace, int32_t pattern, int64_t times);
/* A pattern's strides over a shape whose axes do not straddle the pattern's. */
void compile_pattern_strides(const compile_trace *trace, int32_t pattern, int ndim,
                             const int64_t *shape, int64_t *strides);

/* A step's extents. Valid until the next pattern is made. */
static inline const int64_t *compile_shape_of(const compile_trace *trace, const compile_step *step,
                                              int *ndim) {
    size_t bytes;
    const int64_t *shape = compile_interned(&trace->patterns, step->shape, &bytes);
    *ndim = (int)(bytes / sizeof *shape);
    return shape;
}

#endif
