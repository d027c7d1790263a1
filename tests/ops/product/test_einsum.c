/* einsum against one loop over all its letters. */
#include "support/support.h"

#include <stdio.h>
#include <string.h>

enum { LETTERS = 6, MOST_OPERANDS = 8 };

static void shape_of(int64_t *shape, const char *word, const int64_t *extents) {
    for (size_t i = 0; word[i]; i++) shape[i] = extents[word[i] - 'a'];
}

static int64_t position_in(const char *word, const int64_t *shape, const int64_t *index) {
    int64_t position = 0;
    for (size_t i = 0; word[i]; i++)
        position = position * shape[i] + (shape[i] == 1 ? 0 : index[word[i] - 'a']);
    return position;
}

/* words[count] is the output's. A letter that no operand has must have an extent of 1. */
static void check(int count, char words[][8], tn_array *const *arrays, const int64_t *extents) {
    char subscripts[128] = "";
    for (int i = 0, length = 0; i <= count; i++)
        length += snprintf(subscripts + length, sizeof subscripts - (size_t)length, "%s%s",
                           i == count ? "->"
                           : i        ? ","
                                      : "",
                           words[i]);
    const tn_dtype dtype = tn_result_type((size_t)count, arrays);
    test_case("%s in %s", subscripts, tn_dtype_name(dtype));
    const tn_array *result = keep(tn_einsum(subscripts, (size_t)count, arrays));
    int64_t shape[8] = {0}, points = 1, index[LETTERS];
    shape_of(shape, words[count], extents);
    assert_shape(result, (int)strlen(words[count]), shape);
    assert_dtype(result, dtype);

    const test_value *values[MOST_OPERANDS];
    for (int i = 0; i < count; i++) values[i] = test_read(arrays[i]);
    test_value *expected = test_allocate(tn_size(result) + 1, sizeof *expected);
    for (int i = 0; i < LETTERS; i++) points *= extents[i];
    for (int64_t point = 0; point < points; point++) {
        test_unravel(index, point, LETTERS, extents);
        test_value product = {1, 0};
        for (int i = 0; i < count; i++) {
            const test_value x = values[i][position_in(words[i], tn_shape(arrays[i]), index)];
            product = (test_value){product.re * x.re - product.im * x.im,
                                   product.re * x.im + product.im * x.re};
        }
        test_value *sum = &expected[position_in(words[count], shape, index)];
        *sum = (test_value){sum->re + product.re, sum->im + product.im};
    }
    const bool wraps = tn_isdtype(dtype, TN_KIND_INTEGRAL);
    for (int64_t i = 0; i < tn_size(result); i++)
        expected[i] =
            wraps ? test_cast(expected[i], TN_INT64, dtype) : test_round(expected[i], dtype);
    assert_equal_values(result, expected);
}

/* Few and small whole numbers, so that every order of the sums is exact. */
static void check_random(tn_dtype dtype, int count) {
    int64_t wanted[LETTERS], extents[LETTERS] = {1, 1, 1, 1, 1, 1}, shape[8];
    for (int i = 0; i < LETTERS; i++)
        wanted[i] = test_random_bits() % 40 ? test_random_between(1, 3) : 0;
    char words[MOST_OPERANDS + 1][8] = {""}, used[LETTERS] = {0};
    tn_array *arrays[MOST_OPERANDS];
    for (int i = 0; i < count; i++) {
        const int ndim = (int)test_random_between(0, 4);
        const int64_t narrow = test_random_between(0, 3 * (int64_t)LETTERS);
        for (int axis = 0; axis < ndim; axis++) {
            const int64_t letter = test_random_between(0, LETTERS - 1);
            words[i][axis] = (char)('a' + letter);
            used[letter] = 1;
            shape[axis] = letter == narrow ? 1 : (extents[letter] = wanted[letter]);
        }
        const tn_dtype own = i > 0 && test_random_bits() % 4 == 0 ? TN_BOOL : dtype;
        arrays[i] = test_random(ndim, shape, own, test_random_layout(), TEST_SMALL);
    }
    for (int turn = 0, length = 0; turn < LETTERS; turn++) {
        const int64_t letter = test_random_between(0, LETTERS - 1);
        if (used[letter]) words[count][length++] = (char)('a' + letter);
        used[letter] = 0;
    }
    check(count, words, arrays, extents);
    test_clear();
}

TEST(random_subscripts_give_what_a_loop_does) {
    FOR_EACH_DTYPE (dtype, TEST_ALL_KINDS) {
        if (!test_exhaustive() && dtype != TN_FLOAT32 && dtype != TN_COMPLEX64) continue;
        const bool narrow = tn_isdtype(dtype, TN_KIND_REAL_FLOATING | TN_KIND_COMPLEX_FLOATING) &&
                            test_epsilon(dtype) > 1e-10;
        for (int turn = 0; turn < (test_exhaustive() ? 300 : 4); turn++)
            check_random(dtype, (int)test_random_between(1, narrow ? 4 : MOST_OPERANDS));
    }
}

TEST(rows_that_are_not_evenly_spaced_are_a_batch_or_a_copy) {
    char words[][3][8] = {{"abc", "cd", "abd"},
                          {"acb", "cd", "adb"},
                          {"abc", "cd", "bda"},
                          {"cd", "acb", "bad"},
                          {"abce", "ecd", "dab"}};
    for (int64_t run = 63; run <= 64; run++) {
        const int64_t extents[LETTERS] = {3, run, 4, 5, 2, 1};
        for (int i = 0; i < TEST_COUNT(words); i++) {
            FOR_EACH_LAYOUT (layout) {
                if (!test_sample(20)) continue;
                int64_t own[LETTERS], shape[8];
                memcpy(own, extents, sizeof own);
                if (!strchr(words[i][0], 'e')) own[4] = 1;
                tn_array *arrays[2];
                for (int k = 0; k < 2; k++) {
                    shape_of(shape, words[i][k], own);
                    arrays[k] = test_random((int)strlen(words[i][k]), shape, TN_FLOAT32, layout,
                                            TEST_SMALL);
                }
                check(2, words[i], arrays, own);
            }
        }
    }
}

TEST(interleaved_matrices_are_multiplied_like_any) {
    char words[3][8] = {"abd", "bcd", "acd"};
    for (int64_t side = 2; side <= 9; side += 7) {
        tn_array *x = test_random(TN_DIMS(side, side, 37), TN_FLOAT32, TEST_ROW_MAJOR, TEST_SMALL);
        check(2, words, (tn_array *[]){x, x}, (int64_t[]){side, side, side, 37, 1, 1});
    }
}

TEST(the_output_may_be_implied_and_an_ellipsis_broadcasts) {
    const tn_array *m = test_literal(TN_FLOAT32, TN_DIMS(2, 2), 1, 2, 3, 4);
    const tn_array *v = test_vector(TN_FLOAT32, 1, 10);
    assert_values(keep(tn_einsum("ii", TN_ARRAYS(m))), 5);
    assert_values(keep(tn_einsum("aZ", TN_ARRAYS(m))), 1, 3, 2, 4);
    assert_values(keep(tn_einsum(" i j , j ", TN_ARRAYS(m, v))), 21, 43);
    assert_values(keep(tn_einsum("i...", TN_ARRAYS(m))), 1, 3, 2, 4);
    assert_values(keep(tn_einsum("...,...", TN_ARRAYS(m, v))), 1, 20, 3, 40);
    assert_values(keep(tn_einsum("i...,...i -> ...", TN_ARRAYS(m, v))), 31, 42);
    const tn_array *scaled = keep(tn_einsum(",i", TN_ARRAYS(keep(tn_scalar(0.5)), v)));
    assert_dtype(scaled, TN_FLOAT32);
    assert_values(scaled, 0.5, 5);
    assert_ok(tn_assign(keep(tn_einsum("i", TN_ARRAYS(v))), scaled));
    assert_values(v, 1, 10);
}

/* From left to right, either would need a matrix of 2^40 elements. */
CPU_TEST(the_order_keeps_the_work_small) {
    const tn_array *v = keep(tn_ones(TN_DIMS(1 << 20), TN_FLOAT64, test_device));
    const tn_array *few = keep(tn_einsum("i,j,i,j", TN_ARRAYS(v, v, v, v)));
    const tn_array *many = keep(tn_einsum("i,j,k,i,j,k", TN_ARRAYS(v, v, v, v, v, v)));
    assert_values(few, 0x1p40);
    assert_values(many, 0x1p60);
}

GPU_TEST(a_product_of_transposed_stacks_is_one_launch) {
    const tn_array *q = test_random(TN_DIMS(2, 5, 3, 4), TN_FLOAT32, TEST_ROW_MAJOR, TEST_SMALL);
    test_mark_counters();
    keep(tn_einsum("bqhd,bkhd->bhqk", TN_ARRAYS(q, q)));
    assert_counted(TN_COUNTER_LAUNCHES, 1);
    assert_counted(TN_COUNTER_WAITS, 0);
}

GPU_TEST(operands_must_share_a_device) {
    const tn_array *x = test_vector(TN_FLOAT32, 1, 2), *host = keep(tn_to_device(x, tn_cpu()));
    assert_fails(tn_einsum("i,i", TN_ARRAYS(x, host)), TN_ERROR_VALUE, "arrays[1] is on cpu");
}

CPU_TEST(bad_subscripts_are_refused) {
    static const struct {
        const char *subscripts;
        tn_status status;
        const char *words;
    } cases[] = {{"ij", TN_ERROR_VALUE, "1 array is named, but 2 given"},
                 {"i,ij", TN_ERROR_SHAPE, "arrays[0] has 1 letter, but its shape is (2, 3)"},
                 {"ij,...ijk", TN_ERROR_SHAPE, "arrays[1] has 3 letters"},
                 {"ij,jk", TN_ERROR_SHAPE, "'j' has extent 2 in axis 0 of arrays[1]"},
                 {"ii,jk", TN_ERROR_SHAPE, "'i' has extent 3 in axis 1 of arrays[0]"},
                 {"i...,...j", TN_ERROR_SHAPE, "'...' has extent 2"},
                 {"ij,i2", TN_ERROR_VALUE, "character 4"},
                 {"ij,..j", TN_ERROR_VALUE, "character 3"},
                 {"......,ij", TN_ERROR_VALUE, "character 3"},
                 {"ij,ij-i", TN_ERROR_VALUE, "character 5"},
                 {"ij,ij->k", TN_ERROR_VALUE, "'k', which no operand has"},
                 {"ij,ij->ii", TN_ERROR_VALUE, "'i' twice"},
                 {"ij,ij->i,j", TN_ERROR_VALUE, "',j' follows the output"},
                 {"...j,ij->i", TN_ERROR_VALUE, "needs a '...'"},
                 {NULL, TN_ERROR_VALUE, "subscripts is NULL"}};
    const tn_array *x = test_random(TN_DIMS(2, 3), TN_FLOAT32, TEST_ROW_MAJOR, TEST_SMALL);
    for (int i = 0; i < TEST_COUNT(cases); i++)
        assert_fails(tn_einsum(cases[i].subscripts, TN_ARRAYS(x, x)), cases[i].status,
                     cases[i].words);
    assert_fails(tn_einsum("", 0, NULL), TN_ERROR_VALUE, "but 0 given");
    const tn_array *row = keep(tn_slice(x, 0, 0, 1, 1));
    assert_fails(tn_einsum("ii", TN_ARRAYS(row)), TN_ERROR_SHAPE, "but 1 before that");
}
