/* The public element-wise functions, tn_abs to tn_trunc and their _into twins, made from the rows
 * of scalar/ops.def. They share the shortcut for small calls. */
#include "ops/common/shortcut.h"
#include "ops/elementwise/general.h"
#include "scalar/value.h"

/* 0 if it is the input's. */
CORE_INLINE tn_dtype result_dtype(scalar_form form, tn_dtype dtype) {
    if (form == SCALAR_TEST || form == SCALAR_COMPARE) return TN_BOOL;
    return form == SCALAR_PART ? core_real_dtype(dtype) : 0;
}

/* Where a loop over x may write: out, or a new array if there is no out. NULL if neither. */
CORE_INLINE tn_array *destination(tn_array *out, const tn_array *x, scalar_form form) {
    const tn_dtype dtype = result_dtype(form, x->dtype);
    if (!out) return core_array_try_like(x, dtype ? dtype : x->dtype);
    return ops_takes(out, x, dtype) ? out : NULL;
}

/* Whether a weak scalar leaves dtype as it is, and surely fits it. If so, this is its value. */
static bool weak_value(scalar_value *value, const tn_array *weak, tn_dtype dtype) {
    const scalar_value *given = (const scalar_value *)weak->data;
    if (dtype == TN_FLOAT32 && weak->dtype == TN_FLOAT64) {
        value->f32 = (float)given->f64;
        return true;
    }
    if (core_promote_weak(dtype, weak->dtype) != dtype) return false;
    if (!core_is_floating(dtype) && weak->dtype != TN_BOOL) {
        const bool negative = weak->dtype == TN_INT64 && given->i64 < 0;
        if (negative && !core_is(dtype, TN_KIND_SIGNED_INTEGER)) return false;
        if ((negative ? ~given->u64 : given->u64) >> (8 * core_item_size(dtype) - 1)) return false;
    }
    scalar_convert(value, dtype, given, weak->dtype);
    return true;
}

/* The shortcut for an array and a weak scalar, and behind it the general way. */
static CORE_NOINLINE tn_array *binary_rest(tn_array *out, const tn_array *a, const tn_array *b,
                                           scalar_op op) {
    if (!a || !b || ops_is_weak(a) == ops_is_weak(b)) return ops_elementwise(op, out, a, b);
    const bool weak_first = ops_is_weak(a);
    const tn_array *x = weak_first ? b : a;
    core_map_loop *loop = core_loops.map[op][ops_small_dtype(x)];
    scalar_value value;
    tn_array *result = loop && weak_value(&value, weak_first ? a : b, x->dtype)
                           ? destination(out, x, scalar_table[op].form)
                           : NULL;
    if (!result) return ops_elementwise(op, out, a, b);
    if (weak_first) {
        loop(result->data, &value, x->data, x->size, CORE_CONSTANT_A);
    } else {
        loop(result->data, x->data, &value, x->size, CORE_CONSTANT_B);
    }
    return result;
}

/* Each of these two is NULL, with nothing done, if its shortcut does not apply. */
CORE_INLINE tn_array *try_binary(tn_array *out, const tn_array *a, const tn_array *b, scalar_op op,
                                 scalar_form form) {
    core_map_loop *loop = core_loops.map[op][ops_small_dtype(a)];
    if (CORE_UNLIKELY(!loop) || CORE_UNLIKELY(!b) || CORE_UNLIKELY(a->likeness != b->likeness))
        return NULL;
    tn_array *result = destination(out, a, form);
    if (CORE_UNLIKELY(!result) || (out && !ops_in_step(out, b, a, form == SCALAR_BINARY)))
        return NULL;
    loop(result->data, a->data, b->data, a->size, CORE_NO_CONSTANT);
    return result;
}

CORE_INLINE tn_array *try_unary(tn_array *out, const tn_array *x, scalar_op op, scalar_form form) {
    core_map_loop *loop = core_loops.map[op][ops_small_dtype(x)];
    tn_array *result = CORE_LIKELY(loop) ? destination(out, x, form) : NULL;
    if (CORE_LIKELY(result)) loop(result->data, x->data, NULL, x->size, CORE_NO_CONSTANT);
    return result;
}

static CORE_NOINLINE tn_status rest_into(tn_array *out, const tn_array *a, const tn_array *b,
                                         scalar_op op) {
    return OPS_INTO(scalar_table[op].name, out, binary_rest(out, a, b, op));
}

/* The functions of one form are a jump each to one of these, with their operation as the last
 * argument, so that nothing has to move between registers. */
#define DEFINE_UNARY_FORM(form)                                                                    \
    static CORE_NOINLINE tn_array *new_##form(const tn_array *x, scalar_op op) {                   \
        tn_array *result = try_unary(NULL, x, op, SCALAR_##form);                                  \
        return CORE_LIKELY(result) ? result : ops_elementwise(op, NULL, x, NULL);                  \
    }                                                                                              \
    static CORE_NOINLINE tn_status into_##form(tn_array *out, const tn_array *x, scalar_op op) {   \
        if (CORE_LIKELY(out && try_unary(out, x, op, SCALAR_##form))) return TN_OK;                \
        return rest_into(out, x, NULL, op);                                                        \
    }

#define DEFINE_BINARY_FORM(form)                                                                   \
    static CORE_NOINLINE tn_array *new_##form(const tn_array *a, const tn_array *b,                \
                                              scalar_op op) {                                      \
        tn_array *result = try_binary(NULL, a, b, op, SCALAR_##form);                              \
        return CORE_LIKELY(result) ? result : binary_rest(NULL, a, b, op);                         \
    }                                                                                              \
    static CORE_NOINLINE tn_status into_##form(tn_array *out, const tn_array *a,                   \
                                               const tn_array *b, scalar_op op) {                  \
        if (CORE_LIKELY(out && try_binary(out, a, b, op, SCALAR_##form))) return TN_OK;            \
        return rest_into(out, a, b, op);                                                           \
    }

DEFINE_UNARY_FORM(UNARY)
DEFINE_UNARY_FORM(TEST)
DEFINE_UNARY_FORM(PART)
DEFINE_BINARY_FORM(BINARY)
DEFINE_BINARY_FORM(COMPARE)

#define PUBLIC_UNARY(op, name, form)                                                               \
    tn_array *tn_##name(const tn_array *x) { return new_##form(x, op); }                           \
    tn_status tn_##name##_into(tn_array *out, const tn_array *x) { return into_##form(out, x, op); }

#define PUBLIC_BINARY(op, name, form)                                                              \
    tn_array *tn_##name(const tn_array *a, const tn_array *b) { return new_##form(a, b, op); }     \
    tn_status tn_##name##_into(tn_array *out, const tn_array *a, const tn_array *b) {              \
        return into_##form(out, a, b, op);                                                         \
    }

#define PUBLIC_TEST PUBLIC_UNARY
#define PUBLIC_PART PUBLIC_UNARY
#define PUBLIC_COMPARE PUBLIC_BINARY

/* tn_abs, tn_acos, tn_acosh, tn_add, tn_asin, tn_asinh, tn_atan, tn_atan2, tn_atanh,
 * tn_bitwise_and, tn_bitwise_invert, tn_bitwise_left_shift, tn_bitwise_or, tn_bitwise_right_shift,
 * tn_bitwise_xor, tn_ceil, tn_conj, tn_copysign, tn_cos, tn_cosh, tn_divide, tn_equal, tn_erf,
 * tn_exp, tn_expm1, tn_floor, tn_floor_divide, tn_greater, tn_greater_equal, tn_hypot, tn_imag,
 * tn_isfinite, tn_isinf, tn_isnan, tn_less, tn_less_equal, tn_log, tn_log10, tn_log1p, tn_log2,
 * tn_logaddexp, tn_logical_and, tn_logical_not, tn_logical_or, tn_logical_xor, tn_maximum,
 * tn_minimum, tn_multiply, tn_negative, tn_nextafter, tn_not_equal, tn_positive, tn_pow, tn_real,
 * tn_reciprocal, tn_remainder, tn_round, tn_sigmoid, tn_sign, tn_signbit, tn_sin, tn_sinh, tn_sqrt,
 * tn_square, tn_subtract, tn_tan, tn_tanh, tn_trunc, and the _into twin of each. */
#define SCALAR_OP(...)
#define SCALAR_PUBLIC(id, name, form, ...) PUBLIC_##form(SCALAR_OP_##id, name, form)
#include "scalar/ops.def"
