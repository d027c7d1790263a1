/* Assertions on statuses, shapes and values. A failure names the line of the test. */
#include "support/internal.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void test_fail_at(test_place place, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    /* On Windows, cmocka's printf cannot read a long double. */
    char message[4096];
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    print_error("%s\n", message);
    _fail(place.file, place.line);
    abort();
}

void test_assert_ok(test_place place, tn_status status) {
    if (status != TN_OK) test_fail_at(place, "status %d: %s", status, tn_error_message());
}

void test_assert_status(test_place place, tn_status result, tn_status status, const char *words) {
    if (result != status || tn_error_code() != status || !strstr(tn_error_message(), words))
        test_fail_at(place, "expected status %d and \"%s\", but got %d and \"%s\"", status, words,
                     result, tn_error_message());
}

void test_assert_null(test_place place, const void *result, tn_status status, const char *words) {
    test_assert_status(place, result ? TN_OK : tn_error_code(), status, words);
}

void test_assert_shape(test_place place, const tn_array *x, int ndim, const int64_t *shape) {
    if (!x) test_fail_at(place, "%s", tn_error_message());
    if (tn_ndim(x) != ndim) test_fail_at(place, "%d axes, expected %d", tn_ndim(x), ndim);
    for (int axis = 0; axis < ndim; axis++)
        if (tn_shape(x)[axis] != shape[axis])
            test_fail_at(place, "axis %d has extent %lld, expected %lld", axis,
                         (long long)tn_shape(x)[axis], (long long)shape[axis]);
}

static bool is_near(long double got, long double expected, long double allowed) {
    if (!isfinite(expected)) return isnan(expected) ? isnan(got) : got == expected;
    return fabsl(got - expected) <= allowed;
}

static long double finite_size(long double part) { return isfinite(part) ? fabsl(part) : 0; }

void test_assert_close(test_place place, const tn_array *x, const test_value *expected,
                       double relative, double absolute) {
    if (!x) test_fail_at(place, "%s", tn_error_message());
    const test_value *got = test_read(x);
    for (int64_t i = 0, size = tn_size(x); i < size; i++) {
        const test_value a = got[i], b = expected[i];
        if (a.re == b.re && a.im == b.im) continue;
        const long double allowed =
            absolute + relative * hypotl(finite_size(b.re), finite_size(b.im));
        if (!is_near(a.re, b.re, allowed) || !is_near(a.im, b.im, allowed))
            test_fail_at(place,
                         "%s element %lld of %lld is %.20Lg%+.20Lgj, expected %.20Lg%+.20Lgj",
                         tn_dtype_name(tn_dtype_of(x)), (long long)i, (long long)size, a.re, a.im,
                         b.re, b.im);
    }
}

void test_assert_numbers(test_place place, const tn_array *x, size_t count,
                         const long double *numbers) {
    if (!x) test_fail_at(place, "%s", tn_error_message());
    int64_t size;
    const test_value *expected = test_values_from(numbers, count, tn_dtype_of(x), &size);
    if (tn_size(x) != size)
        test_fail_at(place, "%lld elements, expected %lld", (long long)tn_size(x), (long long)size);
    test_assert_close(place, x, expected, 0, 0);
}

void test_assert_same_bits(test_place place, const tn_array *a, const tn_array *b) {
    if (!a || !b) test_fail_at(place, "%s", tn_error_message());
    const tn_dtype dtype = tn_dtype_of(a);
    if (dtype != tn_dtype_of(b))
        test_fail_at(place, "the dtypes are %s and %s", tn_dtype_name(dtype),
                     tn_dtype_name(tn_dtype_of(b)));
    test_assert_shape(place, a, tn_ndim(b), tn_shape(b));
    const size_t item = tn_dtype_size(dtype), bytes = (size_t)tn_size(a) * item;
    const char *left = test_read_bytes(a), *right = test_read_bytes(b);
    for (size_t at = 0; at < bytes; at += item) {
        if (memcmp(left + at, right + at, item) == 0) continue;
        const test_value p = test_load(left + at, dtype), q = test_load(right + at, dtype);
        test_fail_at(place, "%s element %zu differs: %.20Lg%+.20Lgj and %.20Lg%+.20Lgj",
                     tn_dtype_name(dtype), at / item, p.re, p.im, q.re, q.im);
    }
}

void test_assert_untouched(test_place place, const tn_array *x) {
    const unsigned char *bytes = test_read_bytes(x);
    const size_t item = tn_dtype_size(tn_dtype_of(x)), count = (size_t)tn_size(x) * item;
    for (size_t at = 0; at < count; at++)
        if (bytes[at] != TEST_SENTINEL) test_fail_at(place, "element %zu was written", at / item);
}
