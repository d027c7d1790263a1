/* What the C tests share. A test file includes this, defines its tests with TEST, and has no main:
 *
 *     TEST(negating_twice_gives_the_input) {
 *         FOR_EACH_DTYPE (dtype, TN_KIND_NUMERIC) {
 *             FOR_EACH_LAYOUT (layout) {
 *                 if (!test_sample(4)) continue;
 *                 test_case("%s, %s", tn_dtype_name(dtype), test_layout_name(layout));
 *                 tn_array *x = test_random(TN_DIMS(3, 5), dtype, layout, TEST_FINITE);
 *                 assert_equal_values(keep(tn_negative(keep(tn_negative(x)))), test_read(x));
 *             }
 *         }
 *     }
 *
 * The program runs its tests on every device; an argument such as 'negating*' picks tests.
 * TENON_TEST_DEVICES ("cpu", "cuda,opencl:1") picks devices, and TENON_TEST_SAMPLE=1 makes the CPU
 * sample as other devices do. Whatever a helper returns lives until test_clear or the test's end.
 * A test fails if it leaks an array or writes outside one that a helper laid out. Settings are put
 * back after it. The helpers and assertions are for the test's own thread. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include "tenon.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define TEST_COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define TEST_HERE ((test_place){__FILE__, __LINE__})
#define TEST_PRINTF(index) __attribute__((format(__printf__, index, (index) + 1)))

typedef struct {
    const char *file;
    int line;
} test_place;

/* ---- Tests and devices */

typedef enum { TEST_ON_CPU = 1, TEST_ON_GPUS = 2, TEST_EVERYWHERE = 3 } test_reach;

void test_register(const char *name, void (*body)(void), test_reach reach);

#define TEST_DEFINE(name, reach)                                                                   \
    static void name(void);                                                                        \
    __attribute__((constructor)) static void register_##name(void) {                               \
        test_register(#name, name, reach);                                                         \
    }                                                                                              \
    static void name(void)
#define TEST(name) TEST_DEFINE(name, TEST_EVERYWHERE)
#define CPU_TEST(name) TEST_DEFINE(name, TEST_ON_CPU)
/* On every CUDA and OpenCL device. */
#define GPU_TEST(name) TEST_DEFINE(name, TEST_ON_GPUS)

/* Runs the registered tests and returns the exit status, for a file that needs its own main. */
int test_main(int argc, char **argv);

/* The device under test. */
extern tn_device *test_device;

/* Whether cases are cheap here: true on the CPU, false where each new kernel is compiled first. */
bool test_exhaustive(void);
/* Always true where cases are cheap; elsewhere on the first call and on about one in `one_in`. */
bool test_sample(int one_in);
/* Whether the device rounds quotients and square roots correctly. Otherwise they may err by 3 ulps.
 */
bool test_divides_exactly(tn_dtype dtype);
/* Whether the device may take this number for zero, or give zero in its place. */
bool test_may_flush(long double number, tn_dtype dtype);
/* Allows this many CPU threads, and lets them share the smallest job. */
void test_use_threads(int threads);
/* Names the case that a loop has reached, for the report of a failure. */
TEST_PRINTF(1) void test_case(const char *format, ...);

/* ---- Ownership */

/* Fails the test with the library's message if the array is NULL, and else owns and returns it. */
#define keep(...) test_keep(TEST_HERE, __VA_ARGS__)
tn_array *test_keep(test_place place, tn_array *x);
/* Zeroed host memory. */
void *test_allocate(int64_t count, size_t size);
/* Checks the sentinels, then releases every array and all memory that the test holds so far. */
void test_clear(void);

/* ---- Values, computed without the library */

/* Holds an element of any dtype exactly, 64-bit integers included. */
typedef struct {
    long double re, im;
} test_value;

enum { TEST_ALL_KINDS = TN_KIND_BOOL | TN_KIND_NUMERIC };

/* The first dtype after this one that is of the kinds and on the device, or 0. */
tn_dtype test_next_dtype(tn_dtype dtype, tn_kind kinds);
#define FOR_EACH_DTYPE(dtype, kinds)                                                               \
    for (tn_dtype dtype = test_next_dtype(0, kinds); dtype; (dtype) = test_next_dtype(dtype, kinds))

test_value test_load(const void *element, tn_dtype dtype);
/* Floats round to nearest even. Integers truncate and saturate, and NaN gives 0. */
void test_store(void *element, tn_dtype dtype, test_value value);
/* The value after test_store and test_load. */
test_value test_round(test_value value, tn_dtype dtype);
/* As tn_astype: like test_round, but an integer wraps into a narrower one. */
test_value test_cast(test_value value, tn_dtype from, tn_dtype to);
/* An integer value in two's complement, and the low bits of one as a value of an integer dtype. */
uint64_t test_bits(test_value value);
test_value test_wrap(uint64_t bits, tn_dtype dtype);
/* The gap above 1 in a floating dtype, and 0 for any other. */
double test_epsilon(tn_dtype dtype);

typedef enum {
    TEST_SMALL,  /* whole numbers from -4 (or 0) to 4: many ties, and short sums are exact */
    TEST_FINITE, /* integers over their whole range, floats between -4 and 4 */
    TEST_SPECIAL /* floats of any size that the device keeps, limits, zeros, infinities and NaN */
} test_spread;

/* The generator restarts at each test. */
uint64_t test_random_bits(void);
/* From low to high, both included. */
int64_t test_random_between(int64_t low, int64_t high);
test_value test_random_value(tn_dtype dtype, test_spread spread);

/* ---- Arrays on the device under test. Making one launches no kernel. */

typedef enum {
    TEST_ROW_MAJOR,
    TEST_COLUMN_MAJOR,
    TEST_PERMUTED, /* dense, with the first axis innermost and the others in order */
    TEST_REVERSED, /* row-major, backwards along every axis */
    TEST_STEPPED,  /* every second element of the last axis, and every second of the first */
    TEST_OFFSET,   /* row-major with a gap after each row, one element off alignment */
    TEST_LAYOUT_COUNT
} test_layout;

#define FOR_EACH_LAYOUT(layout)                                                                    \
    for (test_layout layout = 0; (layout) < TEST_LAYOUT_COUNT; (layout)++)
const char *test_layout_name(test_layout layout);
test_layout test_random_layout(void);

/* Values are listed in row-major order, whatever the layout. */
tn_array *test_array(const test_value *values, int ndim, const int64_t *shape, tn_dtype dtype,
                     test_layout layout);
tn_array *test_random(int ndim, const int64_t *shape, tn_dtype dtype, test_layout layout,
                      test_spread spread);
/* Full of sentinel bytes, with more of them on both sides. */
tn_array *test_output(int ndim, const int64_t *shape, tn_dtype dtype, test_layout layout);

/* test_literal(TN_INT8, TN_DIMS(2, 2), 1, 2, 3, 4), or test_vector(TN_INT8, 1, 2, 3). A complex
 * dtype takes two numbers for each element, as it does in assert_values. */
#define test_literal(dtype, dims, ...)                                                             \
    test_from_numbers(dtype, dims, TN_LIST(long double, __VA_ARGS__))
#define test_vector(dtype, ...)                                                                    \
    test_from_numbers(dtype, -1, NULL, TN_LIST(long double, __VA_ARGS__))
tn_array *test_from_numbers(tn_dtype dtype, int ndim, const int64_t *shape, size_t count,
                            const long double *numbers);

/* The elements in row-major order: as values, and as they are stored. */
test_value *test_read(const tn_array *x);
void *test_read_bytes(const tn_array *x);

/* The index at a row-major position, and the position of an index. */
void test_unravel(int64_t *index, int64_t position, int ndim, const int64_t *shape);
int64_t test_ravel(const int64_t *index, int ndim, const int64_t *shape);

/* ---- Assertions. In all of them NaN equals NaN, and -0 equals 0 unless bits are compared. */

#define test_fail(...) test_fail_at(TEST_HERE, __VA_ARGS__)
TEST_PRINTF(2) _Noreturn void test_fail_at(test_place place, const char *format, ...);

#define assert_ok(...) test_assert_ok(TEST_HERE, __VA_ARGS__)
/* A call that returns a status or a pointer fails so, with these words in its message. */
#define assert_fails(call, status, words)                                                          \
    (tn_error_clear(), _Generic((call), tn_status                                                  \
                                : test_assert_status, default                                      \
                                : test_assert_null)(TEST_HERE, call, status, words))
/* assert_shape(x, TN_DIMS(2, 3)) */
#define assert_shape(x, ...) test_assert_shape(TEST_HERE, x, __VA_ARGS__)
#define assert_dtype(x, dtype)                                                                     \
    assert_string_equal(tn_dtype_name(tn_dtype_of(x)), tn_dtype_name(dtype))
/* assert_values(x, 1, 2, NAN): exactly these, in row-major order. */
#define assert_values(x, ...) test_assert_numbers(TEST_HERE, x, TN_LIST(long double, __VA_ARGS__))
/* `expected` is an array of test_value. An element may be off by absolute + relative * |expected|.
 */
#define assert_equal_values(x, expected) test_assert_close(TEST_HERE, x, expected, 0, 0)
#define assert_close(x, expected, relative, absolute)                                              \
    test_assert_close(TEST_HERE, x, expected, relative, absolute)
/* One dtype, one shape and the same bits, on any devices and in any layouts. */
#define assert_same_bits(a, b) test_assert_same_bits(TEST_HERE, a, b)
/* An array from test_output has not been written. */
#define assert_untouched(x) test_assert_untouched(TEST_HERE, x)

/* How far the device's counter has moved since test_mark_counters. */
void test_mark_counters(void);
int64_t test_counted(tn_counter counter);
#define assert_counted(counter, count) assert_int_equal(test_counted(counter), count)

void test_assert_ok(test_place place, tn_status status);
void test_assert_status(test_place place, tn_status result, tn_status status, const char *words);
void test_assert_null(test_place place, const void *result, tn_status status, const char *words);
void test_assert_shape(test_place place, const tn_array *x, int ndim, const int64_t *shape);
void test_assert_numbers(test_place place, const tn_array *x, size_t count,
                         const long double *numbers);
void test_assert_close(test_place place, const tn_array *x, const test_value *expected,
                       double relative, double absolute);
void test_assert_same_bits(test_place place, const tn_array *a, const tn_array *b);
void test_assert_untouched(test_place place, const tn_array *x);

#endif
