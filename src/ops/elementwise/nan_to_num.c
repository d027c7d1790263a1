/* nan_to_num, as one map for the defaults, and a choice for each other value that is replaced. */
#include "core/scope.h"
#include "ops/common/assign.h"
#include "ops/common/map.h"

#include <math.h>

static const char function[] = "nan_to_num";

enum { FOR_NAN, FOR_POSITIVE, FOR_NEGATIVE, KINDS };

static ops_input value_of(const tn_array *replacement) {
    return replacement ? ops_array(replacement) : ops_real(0);
}

/* out = x, with the default in place of each infinity. NaN is replaced too, unless the floats have
 * 16 bits: their maps compute in float32, whose limits are not theirs. */
static tn_status bound(tn_array *out, const tn_array *x, const tn_array *for_nan) {
    if (!core_is_half(x->dtype))
        return ops_map(function, SCALAR_OP_NEAREST_FINITE, x->dtype, out,
                       OPS_INPUTS(ops_array(x), value_of(for_nan)));
    tn_float_info limits;
    if (tn_finfo(&limits, x->dtype)) return core_failed();
    return ops_map(function, SCALAR_OP_CLIP, x->dtype, out,
                   OPS_INPUTS(ops_array(x), ops_real(limits.min), ops_real(limits.max)));
}

/* x and out are real, and of one dtype. A replacement is NULL for the default. */
static tn_status replace(tn_array *out, const tn_array *x, const tn_array *const *replacements,
                         tn_scope *scope) {
    if (bound(out, x, replacements[FOR_NAN])) return core_failed();
    const tn_dtype dtype = x->dtype;
    const double special[KINDS] = {NAN, INFINITY, -INFINITY};
    tn_array *found = NULL;
    for (int kind = 0; kind < KINDS; kind++) {
        if (kind == FOR_NAN ? !core_is_half(dtype) : !replacements[kind]) continue;
        if (!found) found = tn_defer(scope, ops_new_like(function, out, TN_BOOL, out->device));
        if (!found ||
            ops_map(function, kind == FOR_NAN ? SCALAR_OP_ISNAN : SCALAR_OP_EQUAL, dtype, found,
                    OPS_INPUTS(ops_array(x), ops_real(special[kind]))) ||
            ops_map(function, SCALAR_OP_WHERE, dtype, out,
                    OPS_INPUTS(ops_array(found), value_of(replacements[kind]), ops_array(out))))
            return core_failed();
    }
    return TN_OK;
}

static tn_status replace_in_parts(tn_array *out, const tn_array *x, const tn_array **replacements,
                                  tn_scope *scope) {
    if (ops_is_weak(x)) x = tn_defer(scope, ops_copy(function, x, out->dtype, out->device));
    if (!x) return core_failed();
    /* On its way to 16 bits, a map would round a wider value twice. */
    for (int kind = 0; core_is_half(x->dtype) && kind < KINDS; kind++) {
        if (!replacements[kind] || ops_is_weak(replacements[kind])) continue;
        replacements[kind] =
            tn_defer(scope, ops_convert(function, replacements[kind], x->dtype, x->device));
        if (!replacements[kind]) return core_failed();
    }
    if (!core_is_complex(x->dtype)) return replace(out, x, replacements, scope);
    for (int part = 0; part < 2; part++) {
        tn_array *to = tn_defer(scope, (part ? tn_imag_view : tn_real_view)(out));
        const tn_array *from = tn_defer(scope, (part ? tn_imag_view : tn_real_view)(x));
        if (!to || !from || replace(to, from, replacements, scope)) return core_failed();
    }
    return TN_OK;
}

tn_array *tn_nan_to_num(const tn_array *x, const tn_array *nan, const tn_array *posinf,
                        const tn_array *neginf) {
    static const char *const names[KINDS] = {"nan", "posinf", "neginf"};
    const tn_array *replacements[KINDS] = {nan, posinf, neginf};
    ops_operands operands = {0};
    if (ops_add_operand(function, &operands, "x", x)) return NULL;
    for (int kind = 0; kind < KINDS; kind++) {
        const tn_array *value = replacements[kind];
        if (ops_is_none(value))
            replacements[kind] = NULL;
        else if (ops_add_operand(function, &operands, names[kind], value) ||
                 ops_check_kind(function, names[kind], value->dtype, OPS_ORDERED) ||
                 ops_check_broadcasts_to(function, names[kind], value, x->ndim, core_shape(x)))
            return NULL;
    }
    tn_device *device = ops_device(&operands, NULL);
    if (!core_is_floating(x->dtype)) return ops_copy(function, x, x->dtype, device);
    tn_array *result = ops_new_like(function, x, core_device_dtype(device, x->dtype), device);
    if (!result) return NULL;
    tn_scope scope;
    core_scope_begin(&scope);
    const tn_status status = replace_in_parts(result, x, replacements, &scope);
    core_scope_end(&scope);
    return ops_finish(function, status, result, NULL);
}
