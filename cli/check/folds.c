/* The families that fold an axis: reductions, scans and matrix products. */
#include "check/check.h"

/* ---- Reductions */

static tn_array *sum_all(const check_inputs *in) {
    return tn_sum(in->x, TN_ALL_AXES, TN_DEFAULT_DTYPE, false);
}

static tn_array *sum_rows(const check_inputs *in) {
    return tn_sum(in->x, TN_AXES(1), TN_DEFAULT_DTYPE, false);
}

static tn_array *sum_columns(const check_inputs *in) {
    return tn_sum(in->x, TN_AXES(0), TN_DEFAULT_DTYPE, false);
}

static tn_array *max_of_short_rows(const check_inputs *in) {
    return tn_max(KEEP(tn_slice(in->x, 1, 0, 3, 1)), TN_AXES(1), false);
}

static tn_array *argmax_all(const check_inputs *in) {
    return tn_argmax(KEEP(tn_multiply(in->x, in->y)), TN_FLAT, false);
}

static tn_array *argmin_rows(const check_inputs *in) { return tn_argmin(in->x, 1, false); }
static tn_array *variance(const check_inputs *in) { return tn_var(in->x, TN_ALL_AXES, 0, false); }
static tn_array *dot(const check_inputs *in) { return tn_vecdot(in->x, in->y, -1); }

static tn_array *count(const check_inputs *in) {
    return tn_count_nonzero(in->x, TN_AXES(0), false);
}

/* Twos and halves take turns, so a lane's share of the product may overflow, and the whole is 1. */
static tn_array *balanced_factors(const check_inputs *in) {
    tn_array *positive = KEEP(tn_greater(in->x, KEEP(tn_scalar_int(0))));
    tn_array *twos = KEEP(tn_astype(KEEP(tn_add(positive, KEEP(tn_scalar_int(1)))), in->dtype));
    return KEEP(tn_stack(TN_ARRAYS(twos, KEEP(tn_where(positive, KEEP(tn_scalar(0.5)), twos))), 2));
}

static tn_array *multiply_all(const check_inputs *in) {
    return tn_prod(balanced_factors(in), TN_ALL_AXES, TN_DEFAULT_DTYPE, false);
}

static const check_case reductions[] = {{"sum", sum_all, I32 | F32 | F64, 0},
                                        {"sum of rows", sum_rows, F16 | F32 | C64, 0},
                                        {"sum of columns", sum_columns, F32, 0},
                                        {"max of short rows", max_of_short_rows, F32, 0},
                                        {"argmax", argmax_all, F32, 0},
                                        {"argmin of rows", argmin_rows, I8 | F32, 0},
                                        {"prod", multiply_all, F32, 0},
                                        {"var", variance, F32, 16},
                                        {"vecdot", dot, F32, 0},
                                        {"count_nonzero", count, B8, 0}};

const check_family check_reductions = CHECK_FAMILY("reductions", reductions);

/* ---- Scans */

static tn_array *scan_all(const check_inputs *in) {
    return tn_cumulative_sum(in->x, TN_FLAT, TN_DEFAULT_DTYPE, false);
}

static tn_array *scan_rows(const check_inputs *in) {
    return tn_cumulative_sum(in->x, 1, TN_DEFAULT_DTYPE, true);
}

static tn_array *scan_columns(const check_inputs *in) {
    return tn_cumulative_sum(in->x, 0, TN_DEFAULT_DTYPE, false);
}

/* A product of odd numbers never wraps to zero. */
static tn_array *multiply_along_rows(const check_inputs *in) {
    tn_array *odd = KEEP(tn_bitwise_or(in->x, KEEP(tn_scalar_int(1))));
    return tn_cumulative_prod(odd, 1, TN_DEFAULT_DTYPE, false);
}

static tn_array *multiply_along_all(const check_inputs *in) {
    return tn_cumulative_prod(balanced_factors(in), TN_FLAT, TN_DEFAULT_DTYPE, false);
}

static const check_case scans[] = {{"cumulative_sum", scan_all, I64 | F32, 0},
                                   {"cumulative_sum of rows", scan_rows, F32, 0},
                                   {"cumulative_sum of columns", scan_columns, F32, 0},
                                   {"cumulative_prod", multiply_along_rows, I64, 0},
                                   {"cumulative_prod of floats", multiply_along_all, F32, 0}};

const check_family check_scans = CHECK_FAMILY("scans", scans);

/* ---- Products */

/* Enough rows for several tiles, and few enough for the CPU to be quick. */
static tn_array *top_of(const check_inputs *in, const tn_array *x) {
    return KEEP(tn_slice(x, 0, 0, 259, 1));
}

static tn_array *by_transpose(const check_inputs *in) {
    return tn_matmul(top_of(in, in->x), KEEP(tn_matrix_transpose(in->y)));
}

static tn_array *general(const check_inputs *in) {
    tn_array *a = top_of(in, KEEP(tn_matrix_transpose(in->x)));
    return tn_gemm(2, KEEP(tn_matrix_transpose(a)), TN_ADJOINT, in->y, TN_AS_IS, 3,
                   KEEP(tn_select(in->x, 0, 0)));
}

static tn_array *by_vector(const check_inputs *in) {
    return tn_matmul(in->x, KEEP(tn_select(in->y, 0, 0)));
}

/* A small result, whose depth several groups share. Integers never go to a library. */
static tn_array *deep(const check_inputs *in) {
    tn_array *a = KEEP(tn_slice(in->x, 0, 0, 16, 1)), *b = KEEP(tn_slice(in->y, 0, 0, 16, 1));
    tn_array *long_a = KEEP(tn_concat(TN_ARRAYS(a, b, a, a), 1));
    return tn_matmul(long_a, KEEP(tn_matrix_transpose(KEEP(tn_concat(TN_ARRAYS(b, b, a, b), 1)))));
}

static tn_array *tiny_matrices(const check_inputs *in, const tn_array *x) {
    return KEEP(tn_reshape(KEEP(tn_slice(x, 1, 0, 32, 1)), TN_DIMS(-1, 4, 4)));
}

static tn_array *batch(const check_inputs *in) {
    return tn_matmul(tiny_matrices(in, in->x), tiny_matrices(in, in->y));
}

/* A product in TF32 or half precision would be off by thousands of epsilons. */
static const check_case products[] = {{"matmul", by_transpose, I32 | F16 | F32 | F64, 0},
                                      {"matmul in full precision", by_transpose, F32, 128},
                                      {"gemm", general, F32 | C64, 0},
                                      {"matrix by vector", by_vector, F32, 0},
                                      {"deep matmul", deep, I32, 0},
                                      {"batch of 4x4", batch, F32, 0}};

const check_family check_products = CHECK_FAMILY("products", products);
