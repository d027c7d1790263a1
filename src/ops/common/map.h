/* Turning arrays, constants and indices into a map plan, and running it. */
#ifndef TENON_OPS_COMMON_MAP_H
#define TENON_OPS_COMMON_MAP_H

#include "core/array.h"
#include "plan/plan.h"

typedef struct {
    const tn_array *array;  /* if NULL, this is a constant or an index */
    const int64_t *strides; /* if not NULL, an index: one stride for each axis of out */
    tn_dtype dtype;
    scalar_value value;
} ops_input;

static inline ops_input ops_array(const tn_array *x) { return (ops_input){.array = x}; }
static inline ops_input ops_constant(tn_dtype dtype, scalar_value value) {
    return (ops_input){.dtype = dtype, .value = value};
}
static inline ops_input ops_integer(int64_t value) {
    return ops_constant(TN_INT64, (scalar_value){.i64 = value});
}
static inline ops_input ops_real(double value) {
    return ops_constant(TN_FLOAT64, (scalar_value){.f64 = value});
}
static inline ops_input ops_index(int64_t origin, const int64_t *strides) {
    return (ops_input){.strides = strides, .dtype = TN_INT64, .value.i64 = origin};
}

/* The list of inputs of ops_map. */
#define OPS_INPUTS(...) ((const ops_input[SCALAR_MAX_INPUTS]){__VA_ARGS__})

/* out = op(inputs) in dtype, to which constants are rounded first. The caller has checked that the
 * arrays broadcast to out and are weak or on its device. Overlap and emptiness are handled here.
 * For SCALAR_OP_COPY, dtype is the input's, or out's for a constant. */
tn_status ops_map(const char *function, scalar_op op, tn_dtype dtype, tn_array *out,
                  const ops_input *inputs);

static inline tn_status ops_fill(const char *function, tn_array *out, ops_input constant) {
    return ops_map(function, SCALAR_OP_COPY, out->dtype, out, &constant);
}

#endif
