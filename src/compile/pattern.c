/* Patterns, which are held as pairs of an extent and a stride, innermost first. Strides wrap, since
 * those of an index may. */
#include "compile/pattern.h"

typedef struct {
    uint64_t extent, stride;
} pair;

static int add_outer(pair *pairs, int count, pair outer) {
    if (outer.extent == 1) return count;
    if (count > 0 && outer.stride == pairs[count - 1].stride * pairs[count - 1].extent) {
        pairs[count - 1].extent *= outer.extent;
        return count;
    }
    pairs[count] = outer;
    return count + 1;
}

int32_t compile_pattern(compile_trace *trace, int ndim, const int64_t *shape,
                        const int64_t *strides) {
    pair pairs[PLAN_MAX_DIMS + 1];
    int count = 0;
    for (int axis = ndim - 1; axis >= 0; axis--)
        count = add_outer(pairs, count, (pair){(uint64_t)shape[axis], (uint64_t)strides[axis]});
    return compile_intern(&trace->memory, &trace->patterns, pairs, (size_t)count * sizeof *pairs);
}

int32_t compile_pattern_repeated(compile_trace *trace, int32_t pattern, int64_t times) {
    if (times == 1) return pattern;
    size_t bytes;
    const pair *given = compile_interned(&trace->patterns, pattern, &bytes);
    pair pairs[PLAN_MAX_DIMS + 2] = {{(uint64_t)times, 0}};
    int count = 1;
    for (size_t i = 0; i < bytes / sizeof *given; i++) count = add_outer(pairs, count, given[i]);
    return compile_intern(&trace->memory, &trace->patterns, pairs, (size_t)count * sizeof *pairs);
}

void compile_pattern_strides(const compile_trace *trace, int32_t pattern, int ndim,
                             const int64_t *shape, int64_t *strides) {
    size_t bytes;
    const pair *next = compile_interned(&trace->patterns, pattern, &bytes);
    uint64_t covered = 1; /* of the extent of *next, by the axes so far */
    for (int axis = ndim - 1; axis >= 0; axis--) {
        strides[axis] = shape[axis] == 1 ? 0 : (int64_t)(next->stride * covered);
        covered *= (uint64_t)shape[axis];
        if (shape[axis] > 1 && covered == next->extent) next++, covered = 1;
    }
}
