/* The families that work element by element: copies and casts, arithmetic, and new arrays. */
#include "check/check.h"

/* ---- Copies */

static tn_array *transfer(const check_inputs *in) { return tn_retain(in->x); }

static tn_array *transposed(const check_inputs *in) {
    return tn_copy(KEEP(tn_matrix_transpose(in->x)), TN_ROW_MAJOR);
}

static tn_array *strided(const check_inputs *in) {
    return tn_copy(KEEP(tn_slice(in->x, 1, TN_END, TN_END, -3)), TN_ROW_MAJOR);
}

static tn_array *to_float32(const check_inputs *in) { return tn_astype(in->x, TN_FLOAT32); }

static tn_array *saturate(const check_inputs *in) {
    return tn_astype(KEEP(tn_multiply(in->x, in->y)), TN_INT8);
}

static tn_array *round_twice(const check_inputs *in) {
    tn_array *half = KEEP(tn_astype(KEEP(tn_multiply(in->x, in->y)), TN_FLOAT16));
    return tn_astype(half, TN_BFLOAT16);
}

static const check_case copies[] = {{"upload and download", transfer, U8 | F32, 0},
                                    {"transposed copy", transposed, U8 | F32 | C128, 0},
                                    {"strided copy", strided, I16 | F32, 0},
                                    {"cast to float32", to_float32, B8 | U32 | I64 | F16, 0},
                                    {"saturating cast", saturate, F32, 0},
                                    {"rounding to 16 bits", round_twice, F32, 0}};

const check_family check_copies = CHECK_FAMILY("copies", copies);

/* ---- Maps */

static tn_array *add(const check_inputs *in) { return tn_add(in->x, in->y); }
static tn_array *multiply(const check_inputs *in) { return tn_multiply(in->x, in->y); }
static tn_array *divide(const check_inputs *in) { return tn_divide(in->x, in->y); }
static tn_array *floor_divide(const check_inputs *in) { return tn_floor_divide(in->x, in->y); }
static tn_array *exponential(const check_inputs *in) { return tn_exp(in->x); }
static tn_array *logarithm(const check_inputs *in) { return tn_log(in->x); }
static tn_array *hyperbolic_tangent(const check_inputs *in) { return tn_tanh(in->x); }
static tn_array *sine(const check_inputs *in) { return tn_sin(in->x); }

static tn_array *add_row(const check_inputs *in) {
    return tn_add(in->x, KEEP(tn_select(in->y, 0, 1)));
}

static tn_array *add_across(const check_inputs *in) {
    return tn_add(in->x, KEEP(tn_copy(in->y, TN_COLUMN_MAJOR)));
}

/* The rest of x must stay as it is. */
static tn_array *scale_in_place(const check_inputs *in) {
    tn_array *part = KEEP(tn_slice(in->x, 1, 1, -2, 1));
    return tn_multiply_into(part, part, KEEP(tn_scalar_int(3))) ? NULL : tn_retain(in->x);
}

static tn_array *error_function(const check_inputs *in) { return tn_erf(in->x); }
static tn_array *sigmoid(const check_inputs *in) { return tn_sigmoid(in->x); }

static tn_array *choose_lesser(const check_inputs *in) {
    return tn_where(KEEP(tn_less(in->x, in->y)), in->x, in->y);
}

/* OpenCL allows its elementary functions an error of up to 5 units in the last place, and erf 16.
 */
static const check_case maps[] = {{"add", add, I8 | U16 | I64 | F16 | BF16 | F32 | F64, 0},
                                  {"multiply", multiply, U64 | C64, 0},
                                  {"divide", divide, F32, 3},
                                  {"floor_divide", floor_divide, I32, 0},
                                  {"exp", exponential, F32 | F64 | C64, 8},
                                  {"log", logarithm, F32, 8},
                                  {"tanh", hyperbolic_tangent, F32, 8},
                                  {"sin", sine, F32, 8},
                                  {"erf", error_function, F32, 16},
                                  {"sigmoid", sigmoid, F32, 8},
                                  {"add a row", add_row, F32, 0},
                                  {"add across layouts", add_across, F32, 0},
                                  {"scale a slice in place", scale_in_place, F32, 0},
                                  {"less and where", choose_lesser, F32, 0}};

const check_family check_maps = CHECK_FAMILY("maps", maps);

/* ---- Creation */

static tn_array *range(const check_inputs *in) {
    return tn_arange(KEEP(tn_scalar_int(in->rows * in->columns)), tn_none(), tn_none(), in->dtype,
                     in->device);
}

static tn_array *full(const check_inputs *in) {
    return tn_full_like(in->x, KEEP(tn_scalar_int(77)), in->dtype, in->device);
}

static tn_array *triangle(const check_inputs *in) { return tn_tril(in->x, 2); }

static tn_array *uniform(const check_inputs *in) {
    return tn_random_uniform(&(tn_rng){.seed = 5}, 0, 1, TN_DIMS(in->rows, in->columns), in->dtype,
                             in->device);
}

static tn_array *normal(const check_inputs *in) {
    return tn_random_normal(&(tn_rng){.seed = 6}, 0, 1, TN_DIMS(in->rows, in->columns), in->dtype,
                            in->device);
}

static tn_array *integers(const check_inputs *in) {
    return tn_random_integers(&(tn_rng){.seed = 7}, -5, 1000003, TN_DIMS(in->rows, in->columns),
                              in->dtype, in->device);
}

static tn_array *permutation(const check_inputs *in) {
    return tn_random_permutation(&(tn_rng){.seed = 8}, in->rows * in->columns, in->device);
}

static const check_case creation[] = {
    {"arange", range, I64, 0},           {"full", full, F32, 0},
    {"tril", triangle, F32, 0},          {"uniform", uniform, F32, 0},
    {"normal", normal, F32, 32},         {"integers", integers, I32 | I64, 0},
    {"permutation", permutation, I64, 0}};

const check_family check_creation = CHECK_FAMILY("creation", creation);
