/* The order that sorting, searching and sets follow, for reference loops. */
#ifndef TESTS_SUPPORT_ORDER_H
#define TESTS_SUPPORT_ORDER_H

#include "support/support.h"

bool test_is_nan(test_value value);
/* Negative, 0 or positive. NaNs are equal to each other, and last in both directions. */
int test_compare(test_value a, test_value b, bool descending);
/* The positions that sort values[0], values[step], ... stably. */
int64_t *test_sorted_positions(const test_value *values, int64_t count, int64_t step,
                               bool descending);

#endif
