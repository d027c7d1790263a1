/* The shapes, dtypes and refusals of matmul, vecdot and tensordot. Each is compared with one plain
 * contraction, written in Einstein's notation. */
#include "support/products.h"

#include <string.h>

enum { LETTERS = 26 };

/* The row-major position of an operand's element, where extents of 1 broadcast. */
static int64_t position_of(const tn_array *x, const char *axes, const int64_t *index) {
    int64_t position = 0;
    for (int axis = 0; axes[axis]; axis++) {
        const int64_t extent = tn_shape(x)[axis];
        position = position * extent + (extent == 1 ? 0 : index[axes[axis] - 'a']);
    }
    return position;
}

static void note_extents(int64_t *extents, const tn_array *x, const char *axes) {
    for (int axis = 0; axes[axis]; axis++) {
        if (tn_shape(x)[axis] != 1) extents[axes[axis] - 'a'] = tn_shape(x)[axis];
    }
}

/* A letter names each axis; those that the result lacks are summed over. */
static void assert_contraction(const tn_array *result, const char *result_axes, const tn_array *a,
                               const char *a_axes, const tn_array *b, const char *b_axes,
                               bool conjugate_a) {
    int64_t extents[LETTERS], index[LETTERS], shape[LETTERS], points = 1;
    for (int i = 0; i < LETTERS; i++) extents[i] = 1;
    note_extents(extents, a, a_axes);
    note_extents(extents, b, b_axes);
    for (int axis = 0; result_axes[axis]; axis++) shape[axis] = extents[result_axes[axis] - 'a'];
    assert_shape(result, (int)strlen(result_axes), shape);

    const test_whole *x = test_read_wholes(a), *y = test_read_wholes(b);
    test_whole *sums = test_allocate(tn_size(result), sizeof *sums);
    for (int i = 0; i < LETTERS; i++) points *= extents[i];
    for (int64_t point = 0; point < points; point++) {
        test_unravel(index, point, LETTERS, extents);
        test_whole u = x[position_of(a, a_axes, index)];
        if (conjugate_a) u.im = -u.im;
        test_whole *sum = &sums[position_of(result, result_axes, index)];
        *sum = test_multiply_add(u, y[position_of(b, b_axes, index)], *sum);
    }
    test_value *values = test_allocate(tn_size(result), sizeof *values);
    for (int64_t i = 0; i < tn_size(result); i++)
        values[i] = test_value_of(sums[i], tn_dtype_of(result));
    assert_equal_values(result, values);
}

static tn_array *any(tn_dtype dtype, int ndim, const int64_t *shape) {
    return test_random(ndim, shape, dtype, test_random_layout(), test_exact_spread(dtype));
}

static tn_array *floats(int ndim, const int64_t *shape) { return any(TN_FLOAT32, ndim, shape); }

static void check_matmul(const char *axes, const tn_array *a, const char *a_axes, const tn_array *b,
                         const char *b_axes) {
    test_case("%s: %s by %s", tn_dtype_name(tn_dtype_of(a)), a_axes, b_axes);
    const tn_array *result = keep(tn_matmul(a, b));
    assert_contraction(result, axes, a, a_axes, b, b_axes, false);
    tn_array *out =
        test_output(tn_ndim(result), tn_shape(result), tn_dtype_of(result), test_random_layout());
    assert_ok(tn_matmul_into(out, a, b));
    assert_equal_values(out, test_read(result));
}

TEST(a_vector_is_a_row_on_the_left_and_a_column_on_the_right) {
    FOR_EACH_DTYPE (dtype, TEST_ALL_KINDS) {
        if (!test_sample(8)) continue;
        const tn_array *v = any(dtype, TN_DIMS(5));
        check_matmul("", v, "k", any(dtype, TN_DIMS(5)), "k");
        check_matmul("j", v, "k", any(dtype, TN_DIMS(5, 3)), "kj");
        check_matmul("i", any(dtype, TN_DIMS(4, 5)), "ik", v, "k");
        check_matmul("bj", v, "k", any(dtype, TN_DIMS(2, 5, 3)), "bkj");
        check_matmul("bi", any(dtype, TN_DIMS(2, 4, 5)), "bik", v, "k");
    }
}

TEST(batch_axes_broadcast) {
    static const tn_dtype dtypes[] = {TN_FLOAT32, TN_COMPLEX64, TN_FLOAT16, TN_INT8};
    for (int i = 0; i < 6 * TEST_COUNT(dtypes); i++) {
        const tn_dtype dtype = dtypes[i % TEST_COUNT(dtypes)];
        if (!test_exhaustive() && dtype != TN_FLOAT32) continue;
        const int64_t m = test_random_between(1, 13), n = test_random_between(1, 13);
        check_matmul("bij", any(dtype, TN_DIMS(3, m, 4)), "bik", any(dtype, TN_DIMS(4, n)), "kj");
        check_matmul("bij", any(dtype, TN_DIMS(m, 4)), "ik", any(dtype, TN_DIMS(3, 4, n)), "bkj");
        check_matmul("abij", any(dtype, TN_DIMS(2, 1, m, 4)), "abik", any(dtype, TN_DIMS(3, 4, n)),
                     "bkj");
        test_clear();
    }
}

TEST(many_batch_axes_that_cannot_merge_are_all_walked) {
    for (int64_t side = 2; side <= 9; side += 7)
        check_matmul("abcdefij", floats(TN_DIMS(2, 1, 2, 1, 2, 1, side, 3)), "abcdefik",
                     floats(TN_DIMS(1, 3, 1, 2, 1, 2, 3, side)), "abcdefkj");
}

TEST(broadcast_views_are_operands_like_any_other) {
    for (int i = 0; i < 4; i++) {
        const tn_array *a = floats(TN_DIMS(i % 2 ? 1 : 14, i % 2 ? 40 : 1));
        const tn_array *b = floats(TN_DIMS(i / 2 ? 1 : 40, i / 2 ? 19 : 1));
        check_matmul("ij", keep(tn_broadcast_to(a, TN_DIMS(14, 40))), "ik",
                     keep(tn_broadcast_to(b, TN_DIMS(40, 19))), "kj");
    }
}

TEST(an_empty_depth_gives_zeros_and_other_empty_axes_stay_empty) {
    check_matmul("ij", floats(TN_DIMS(2, 0)), "ik", floats(TN_DIMS(0, 3)), "kj");
    check_matmul("", floats(TN_DIMS(0)), "k", floats(TN_DIMS(0)), "k");
    check_matmul("ij", floats(TN_DIMS(0, 2)), "ik", floats(TN_DIMS(2, 3)), "kj");
    check_matmul("bij", floats(TN_DIMS(0, 2, 2)), "bik", floats(TN_DIMS(2, 3)), "kj");
    const tn_array *c = test_vector(TN_FLOAT32, 1, 2);
    assert_values(
        keep(tn_gemm(1, floats(TN_DIMS(2, 0)), TN_AS_IS, floats(TN_DIMS(0, 2)), TN_AS_IS, 3, c)), 3,
        6, 3, 6);
}

TEST(mixed_dtypes_promote_before_they_multiply) {
    const tn_array *a = test_literal(TN_UINT8, TN_DIMS(1, 2), 200, 100);
    const tn_array *result = keep(tn_matmul(a, test_literal(TN_INT8, TN_DIMS(2, 1), 100, -1)));
    assert_dtype(result, TN_INT16);
    assert_values(result, 19900);
}

TEST(a_product_is_computed_in_its_own_dtype_and_then_cast_to_out) {
    const tn_array *a = test_literal(TN_INT8, TN_DIMS(1, 2), 100, 100);
    tn_array *out = test_output(TN_DIMS(1, 1), TN_INT32, TEST_ROW_MAJOR);
    assert_ok(tn_matmul_into(out, a, test_literal(TN_INT8, TN_DIMS(2, 1), 1, 1)));
    assert_values(out, -56);
}

TEST(out_may_overlap_an_operand) {
    tn_array *a = test_literal(TN_FLOAT32, TN_DIMS(2, 2), 1, 2, 3, 4);
    assert_ok(tn_matmul_into(a, a, a));
    assert_values(a, 7, 10, 15, 22);

    const tn_array *identity = test_literal(TN_FLOAT32, TN_DIMS(2, 2), 1, 0, 0, 1);
    assert_ok(tn_gemm_into(a, 1, identity, TN_AS_IS, identity, TN_AS_IS, 1,
                           keep(tn_matrix_transpose(a))));
    assert_values(a, 8, 15, 10, 23);
}

CPU_TEST(a_long_dot_product_does_not_stall) {
    const int64_t length = (1 << 24) + (1 << 20);
    const tn_array *ones = keep(tn_broadcast_to(test_vector(TN_FLOAT32, 1), TN_DIMS(length)));
    assert_values(keep(tn_matmul(ones, ones)), length);
}

TEST(a_refused_product_leaves_out_alone) {
    const tn_array *a = floats(TN_DIMS(2, 3)), *b = floats(TN_DIMS(3, 4));
    tn_array *out = test_output(TN_DIMS(2, 4), TN_FLOAT32, TEST_ROW_MAJOR);
    tn_array *integers = test_output(TN_DIMS(2, 4), TN_INT32, TEST_ROW_MAJOR);
    assert_fails(tn_matmul_into(out, a, floats(TN_DIMS(5, 4))), TN_ERROR_SHAPE, "(5, 4)");
    assert_fails(tn_matmul_into(out, a, floats(TN_DIMS(3, 5))), TN_ERROR_SHAPE, "(2, 4)");
    assert_fails(tn_matmul_into(integers, a, b), TN_ERROR_DTYPE, "int32");
    assert_fails(tn_matmul(floats(TN_DIMS(2, 2, 3)), floats(TN_DIMS(3, 3, 4))), TN_ERROR_SHAPE,
                 "matmul");
    assert_fails(tn_matmul(floats(0, NULL), b), TN_ERROR_SHAPE, "matmul");
    assert_fails(tn_gemm_into(out, 1, a, 3, b, TN_AS_IS, 0, tn_none()), TN_ERROR_VALUE, "op_a");
    assert_fails(tn_gemm_into(out, 1, a, TN_AS_IS, b, TN_AS_IS, 1, tn_none()), TN_ERROR_VALUE,
                 "beta");
    assert_fails(tn_gemm_into(out, 1, a, TN_AS_IS, b, TN_AS_IS, 1, a), TN_ERROR_SHAPE, "(2, 3)");
    assert_fails(tn_gemm_into(integers, 0.5, any(TN_INT32, TN_DIMS(2, 3)), TN_AS_IS,
                              any(TN_INT32, TN_DIMS(3, 4)), TN_AS_IS, 0, tn_none()),
                 TN_ERROR_VALUE, "alpha");
    assert_untouched(out);
    assert_untouched(integers);
}

TEST(vecdot_conjugates_its_first_operand_and_broadcasts_the_other_axes) {
    FOR_EACH_DTYPE (dtype, TN_KIND_NUMERIC) {
        if (!test_sample(8) && dtype != TN_COMPLEX64) continue;
        test_case("%s", tn_dtype_name(dtype));
        const tn_array *a = any(dtype, TN_DIMS(3, 1, 37)), *b = any(dtype, TN_DIMS(4, 37));
        const tn_array *result = keep(tn_vecdot(a, b, -1));
        assert_dtype(result, dtype);
        assert_contraction(result, "ij", a, "ijk", b, "jk", true);

        a = any(dtype, TN_DIMS(6, 5)), b = any(dtype, TN_DIMS(2, 6, 1));
        tn_array *out = test_output(TN_DIMS(2, 5), dtype, test_random_layout());
        assert_ok(tn_vecdot_into(out, a, b, -2));
        assert_contraction(out, "ij", a, "kj", b, "ikj", true);
    }
}

TEST(vecdot_does_not_broadcast_the_axis_that_it_sums) {
    assert_fails(tn_vecdot(floats(TN_DIMS(2, 3)), floats(TN_DIMS(2, 1)), -1), TN_ERROR_SHAPE,
                 "vecdot");
    assert_fails(tn_vecdot(floats(TN_DIMS(2, 3)), floats(TN_DIMS(3)), -2), TN_ERROR_INDEX,
                 "vecdot");
}

TEST(tensordot_sums_over_the_pairs_of_axes_and_does_not_conjugate) {
    FOR_EACH_DTYPE (dtype, TEST_ALL_KINDS) {
        if (!test_exhaustive() && dtype != TN_COMPLEX64) continue;
        test_case("%s", tn_dtype_name(dtype));
        const tn_array *a = any(dtype, TN_DIMS(2, 3, 4)), *b = any(dtype, TN_DIMS(3, 4, 5, 2));
        assert_contraction(keep(tn_tensordot(a, b, 2, NULL, NULL)), "ade", a, "abc", b, "bcde",
                           false);
        assert_contraction(keep(tn_tensordot(a, b, 0, NULL, NULL)), "abcdefg", a, "abc", b, "defg",
                           false);
        assert_contraction(keep(tn_tensordot(a, b, 2, (int[]){-1, 0}, (int[]){1, -1})), "bde", a,
                           "abc", b, "dcea", false);
        assert_contraction(keep(tn_tensordot(a, a, 3, NULL, NULL)), "", a, "abc", a, "abc", false);
    }
}

TEST(tensordot_refuses_axes_that_do_not_pair) {
    const tn_array *a = floats(TN_DIMS(3, 3)), *b = floats(TN_DIMS(1, 3));
    assert_fails(tn_tensordot(a, b, 1, NULL, NULL), TN_ERROR_SHAPE, "tensordot");
    assert_fails(tn_tensordot(a, a, 1, (int[]){2}, (int[]){0}), TN_ERROR_INDEX, "tensordot");
    assert_fails(tn_tensordot(a, a, 2, (int[]){0, 0}, (int[]){0, 1}), TN_ERROR_VALUE, "tensordot");
    assert_fails(tn_tensordot(a, a, -1, NULL, NULL), TN_ERROR_VALUE, "tensordot");
}

CPU_TEST(a_long_product_of_vectors_does_not_stall) {
    tn_array *ones = keep(tn_broadcast_to(test_vector(TN_FLOAT32, 1), TN_DIMS(1 << 25)));
    assert_values(keep(tn_matmul(ones, ones)), 1 << 25);
}
