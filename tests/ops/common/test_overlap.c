/* Every operation acts as if it read its inputs first: on views of one buffer it gives what it
 * gives on copies of them. */
#include "support/support.h"

enum { SIDE = 4, ROOM = 48 };

typedef tn_status operation(tn_array *out, const tn_array *a, const tn_array *b);

static tn_status assign(tn_array *out, const tn_array *a, const tn_array *b) {
    (void)b;
    return tn_assign(out, a);
}

static tn_status scan(tn_array *out, const tn_array *a, const tn_array *b) {
    (void)b;
    return tn_cumulative_sum_into(out, a, 1, false);
}

static tn_status reduce(tn_array *out, const tn_array *a, const tn_array *b) {
    return tn_vecdot_into(keep(tn_select(out, 0, 1)), a, b, 0);
}

static tn_status accumulate(tn_array *out, const tn_array *a, const tn_array *b) {
    return tn_gemm_into(out, 2, a, TN_AS_IS, a, TN_TRANSPOSED, 3, b);
}

static tn_array *columns(const tn_array *x, int64_t start, int64_t stop) {
    return keep(tn_slice(x, 1, start, stop, 1));
}

static tn_status join(tn_array *out, const tn_array *a, const tn_array *b) {
    return tn_concat_into(out, TN_ARRAYS(columns(a, 3, 4), columns(b, 0, 3)), 1);
}

static tn_status split(tn_array *out, const tn_array *a, const tn_array *b) {
    (void)b;
    return tn_split_into(
        TN_ARRAYS(keep(tn_slice(out, 0, 1, 4, 1)), keep(tn_slice(out, 0, 0, 1, 1))), a, 0);
}

static tn_status through_joint(tn_array *out, const tn_array *a, const tn_array *b) {
    tn_joint *joint =
        tn_joint_new(TN_ARRAYS(keep(tn_slice(a, 0, 2, 4, 1)), keep(tn_slice(b, 0, 0, 2, 1))), 0);
    const tn_status status = tn_joint_read_into(out, joint);
    tn_joint_release(joint);
    return status;
}

static tn_status pad(tn_array *out, const tn_array *a, const tn_array *b) {
    tn_array *row = keep(tn_select(a, 0, 3)), *shorter = keep(tn_select(columns(b, 0, 2), 0, 0));
    return tn_stack_padded_into(out, TN_ARRAYS(shorter, row, shorter, row), tn_none());
}

static tn_status scatter(tn_array *out, const tn_array *a, const tn_array *b) {
    (void)b;
    return tn_setitem(
        out, 1, &(tn_index){.kind = TN_INDEX_ARRAY, .array = test_vector(TN_INT64, 2, 0, 3, 1)}, a);
}

/* A square somewhere in the buffer; often dense, since that is what the shortcuts take. */
static tn_array *square_in(const tn_array *buffer) {
    const int64_t step = test_random_between(0, 3) ? 1 : 2,
                  start = test_random_between(0, 2) * test_random_between(0, 8);
    tn_array *x = keep(tn_reshape_view(
        keep(tn_slice(buffer, 0, start, start + step * SIDE * SIDE, step)), TN_DIMS(SIDE, SIDE)));
    if (!test_random_between(0, 3)) x = keep(tn_matrix_transpose(x));
    return test_random_between(0, 5) ? x : keep(tn_flip(x, TN_AXES(0)));
}

static tn_array *copy_of(const tn_array *x) { return keep(tn_copy(x, TN_ROW_MAJOR)); }

TEST(overlapping_operands_give_what_copies_give) {
    operation *const operations[] = {
        tn_subtract_into, tn_matmul_into, assign, scan,          reduce,
        accumulate,       join,           split,  through_joint, pad,
        scatter};
    for (int which = 0; which < TEST_COUNT(operations); which++) {
        for (int trial = 0; trial < (test_exhaustive() ? 300 : 20); trial++) {
            test_case("operation %d, trial %d", which, trial);
            tn_array *buffer = test_random(TN_DIMS(ROOM), TN_FLOAT32, TEST_ROW_MAJOR, TEST_SMALL);
            tn_array *out = square_in(buffer), *a = square_in(buffer), *b = square_in(buffer);
            tn_array *expected = copy_of(out);
            assert_ok(operations[which](expected, copy_of(a), copy_of(b)));
            assert_ok(operations[which](out, a, b));
            assert_equal_values(out, test_read(expected));
            test_clear();
        }
    }
}

TEST(a_broadcast_part_of_out_is_read_first) {
    tn_array *x = test_literal(TN_FLOAT32, TN_DIMS(2, 2), 1, 2, 3, 4);
    assert_ok(tn_subtract_into(x, x, keep(tn_select(x, 0, 0))));
    assert_values(x, 0, 0, 2, 2);
}

TEST(a_scan_with_its_initial_value_may_overwrite_its_input) {
    tn_array *x = test_vector(TN_FLOAT32, 1, 2, 3, 9);
    assert_ok(tn_cumulative_sum_into(x, keep(tn_slice(x, 0, 0, 3, 1)), 0, true));
    assert_values(x, 0, 1, 3, 6);
}

TEST(indices_may_be_the_array_that_is_written) {
    tn_array *x = test_vector(TN_INT64, 1, 2, 0);
    assert_ok(tn_setitem(x, 1, &(tn_index){.kind = TN_INDEX_ARRAY, .array = x},
                         test_vector(TN_INT64, 70, 80, 90)));
    assert_values(x, 90, 70, 80);
}
