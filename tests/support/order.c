/* A reference sort: the C library's, with ties broken by position. */
#include "support/order.h"

#include <stdlib.h>

/* What is being sorted. qsort passes no context. */
static struct sorting {
    const test_value *values;
    int64_t step;
    bool descending;
} how;

bool test_is_nan(test_value value) { return isnan(value.re) || isnan(value.im); }

int test_compare(test_value a, test_value b, bool descending) {
    if (test_is_nan(a) || test_is_nan(b)) return test_is_nan(a) - test_is_nan(b);
    const int order = a.re != b.re ? (a.re > b.re) - (a.re < b.re) : (a.im > b.im) - (a.im < b.im);
    return descending ? -order : order;
}

static int compare_positions(const void *left, const void *right) {
    const int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    const int order =
        test_compare(how.values[a * how.step], how.values[b * how.step], how.descending);
    return order ? order : (a > b) - (a < b);
}

int64_t *test_sorted_positions(const test_value *values, int64_t count, int64_t step,
                               bool descending) {
    int64_t *positions = test_allocate(count, sizeof *positions);
    for (int64_t i = 0; i < count; i++) positions[i] = i;
    how = (struct sorting){values, step, descending};
    qsort(positions, (size_t)count, sizeof *positions, compare_positions);
    return positions;
}
