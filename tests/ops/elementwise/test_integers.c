/* Element-wise operations on integers and bools, against arithmetic in 128 bits. */
#include "support/support.h"

__extension__ typedef __int128 wide;

static wide add(wide a, wide b) { return a + b; }
static wide subtract(wide a, wide b) { return a - b; }
static wide multiply(wide a, wide b) { return (uint64_t)a * (uint64_t)b; }
static wide both(wide a, wide b) { return a & b; }
static wide either(wide a, wide b) { return a | b; }
static wide one_of(wide a, wide b) { return a ^ b; }
static wide equal(wide a, wide b) { return a == b; }
static wide less(wide a, wide b) { return a < b; }
static wide less_equal(wide a, wide b) { return a <= b; }
static wide greater(wide a, wide b) { return a > b; }
static wide greater_equal(wide a, wide b) { return a >= b; }
static wide not_equal(wide a, wide b) { return a != b; }
static wide maximum(wide a, wide b) { return a > b ? a : b; }
static wide minimum(wide a, wide b) { return a < b ? a : b; }
static wide logical_and(wide a, wide b) { return a && b; }
static wide logical_or(wide a, wide b) { return a || b; }
static wide left_shift(wide a, wide b) { return b < 0 || b > 63 ? 0 : (uint64_t)a << b; }
static wide right_shift(wide a, wide b) { return a >> (b < 0 || b > 64 ? 64 : b); }
static wide modulo(wide a, wide b) { return b == 0 ? 0 : (a % b + b) % b; }
static wide floor_divide(wide a, wide b) { return b == 0 ? 0 : (a - modulo(a, b)) / b; }

static wide power(wide a, wide b) {
    if (b < 0) return a == 1 || a == -1 ? power(a, -b) : 0;
    if (b == 0) return 1;
    const wide root = power(a, b / 2);
    return multiply(multiply(root, root), b % 2 ? a : 1);
}

static wide absolute(wide x) { return x < 0 ? -x : x; }
static wide negative(wide x) { return -x; }
static wide same(wide x) { return x; }
static wide sign(wide x) { return (x > 0) - (x < 0); }
static wide square(wide x) { return multiply(x, x); }
static wide invert(wide x) { return ~x; }
static wide reciprocal(wide x) { return x == 0 ? 0 : 1 / x; }

static const struct {
    const char *name;
    tn_array *(*function)(const tn_array *, const tn_array *);
    wide (*reference)(wide, wide);
} binaries[] = {
#define ROW(name, reference)                                                                       \
    { #name, tn_##name, reference }
    ROW(add, add),
    ROW(subtract, subtract),
    ROW(multiply, multiply),
    ROW(floor_divide, floor_divide),
    ROW(remainder, modulo),
    ROW(pow, power),
    ROW(bitwise_and, both),
    ROW(bitwise_or, either),
    ROW(bitwise_xor, one_of),
    ROW(bitwise_left_shift, left_shift),
    ROW(bitwise_right_shift, right_shift),
    ROW(equal, equal),
    ROW(not_equal, not_equal),
    ROW(less, less),
    ROW(less_equal, less_equal),
    ROW(greater, greater),
    ROW(greater_equal, greater_equal),
    ROW(maximum, maximum),
    ROW(minimum, minimum),
    ROW(logical_and, logical_and),
    ROW(logical_or, logical_or),
};

static const struct {
    const char *name;
    tn_array *(*function)(const tn_array *);
    wide (*reference)(wide);
} unaries[] = {
    ROW(abs, absolute),
    ROW(negative, negative),
    ROW(positive, same),
    ROW(round, same),
    ROW(sign, sign),
    ROW(square, square),
    ROW(bitwise_invert, invert),
    ROW(reciprocal, reciprocal),
};

/* Four of the widest steps of bytes, and one of each shorter step. */
enum { COUNT = 4 * 64 + 64 + 16 + 3 };

/* A quarter of the values are near the widths, which shifts care about. */
static tn_array *operand(int64_t count, tn_dtype dtype) {
    test_value *values = test_allocate(count, sizeof *values);
    for (int64_t i = 0; i < count; i++) {
        values[i] = test_random_between(0, 3) ? test_random_value(dtype, TEST_SPECIAL)
                                              : (test_value){test_random_between(0, 65), 0};
    }
    return test_array(values, 1, &count, dtype, TEST_ROW_MAJOR);
}

static void check_binary(int row, tn_array *x, tn_array *y) {
    const test_value *a = test_read(x), *b = test_read(y);
    test_value *expected = test_allocate(COUNT, sizeof *expected);
    for (int i = 0; i < COUNT; i++) {
        const wide result =
            binaries[row].reference((wide)a[i % tn_size(x)].re, (wide)b[i % tn_size(y)].re);
        expected[i] = test_wrap((uint64_t)result, tn_dtype_of(x));
    }
    assert_equal_values(keep(binaries[row].function(x, y)), expected);
}

TEST(binary_operations_wrap_and_floor) {
    for (int row = 0; row < TEST_COUNT(binaries); row++) {
        FOR_EACH_DTYPE (dtype, TN_KIND_INTEGRAL) {
            if (!test_sample(12)) continue;
            test_case("%s, %s", binaries[row].name, tn_dtype_name(dtype));
            tn_array *x = operand(COUNT, dtype), *y = operand(COUNT, dtype);
            check_binary(row, x, y);
            if (test_exhaustive()) check_binary(row, x, test_vector(dtype, 2));
            for (int trial = 0; test_exhaustive() && trial < 12; trial++) {
                check_binary(row, x, operand(1, dtype));
                check_binary(row, operand(1, dtype), y);
            }
            test_clear();
        }
    }
}

TEST(unary_operations_wrap) {
    for (int row = 0; row < TEST_COUNT(unaries); row++) {
        FOR_EACH_DTYPE (dtype, TN_KIND_INTEGRAL) {
            if (!test_sample(16)) continue;
            test_case("%s, %s", unaries[row].name, tn_dtype_name(dtype));
            tn_array *x = operand(COUNT, dtype);
            test_value *values = test_read(x);
            for (int i = 0; i < COUNT; i++)
                values[i] = test_wrap((uint64_t)unaries[row].reference((wide)values[i].re), dtype);
            assert_equal_values(keep(unaries[row].function(x)), values);
        }
        test_clear();
    }
}

TEST(what_c_leaves_undefined_is_defined) {
    tn_array *a = test_vector(TN_INT32, -7, 7, INT32_MIN), *b = test_vector(TN_INT32, 2, 0, -1);
    assert_values(keep(tn_floor_divide(a, b)), -4, 0, INT32_MIN);
    assert_values(keep(tn_remainder(a, b)), 1, 0, 0);
    tn_array *bits = test_vector(TN_INT32, 1, -8, 8), *counts = test_vector(TN_INT32, 32, 40, -1);
    assert_values(keep(tn_bitwise_left_shift(bits, counts)), 0, 0, 0);
    assert_values(keep(tn_bitwise_right_shift(bits, counts)), 0, -1, 0);
}

TEST(any_byte_but_zero_is_true) {
    static const uint8_t left[] = {0, 0, 2, 255, 1}, right[] = {0, 128, 0, 4, 2};
    tn_array *a = keep(tn_from_host(left, TN_DIMS(5), TN_BOOL, TN_ROW_MAJOR, test_device));
    tn_array *b = keep(tn_from_host(right, TN_DIMS(5), TN_BOOL, TN_ROW_MAJOR, test_device));
    assert_values(keep(tn_equal(a, b)), 1, 0, 0, 1, 1);
    assert_values(keep(tn_bitwise_and(a, b)), 0, 0, 0, 1, 1);
    assert_values(keep(tn_astype(a, TN_INT8)), 0, 0, 1, 1, 1);
    if (!test_exhaustive()) return;
    assert_values(keep(tn_logical_xor(a, b)), 0, 1, 1, 0, 0);
    assert_values(keep(tn_bitwise_invert(a)), 1, 1, 0, 0, 0);
    assert_values(keep(tn_add(a, b)), 0, 1, 1, 1, 1);
    assert_values(keep(tn_multiply(a, b)), 0, 0, 0, 1, 1);
    assert_values(keep(tn_greater(a, b)), 0, 0, 1, 0, 0);
    assert_values(keep(tn_less_equal(a, b)), 1, 1, 0, 1, 1);
    assert_values(keep(tn_where(b, keep(tn_scalar_int(5)), keep(tn_scalar_int(6)))), 6, 5, 6, 5, 5);
}
