/* What the files of the harness need from each other. */
#ifndef TESTS_SUPPORT_INTERNAL_H
#define TESTS_SUPPORT_INTERNAL_H

#include "support/support.h"

enum { TEST_SENTINEL = 0xA5 };

void test_restart_random(void);
/* Fails if a byte outside the elements of an array that a helper laid out has changed. */
void test_check_sentinels(void);
void test_forget_sentinels(void);
/* Numbers as the values of a dtype: two for each complex one. Sets *size to how many there are. */
test_value *test_values_from(const long double *numbers, size_t count, tn_dtype dtype,
                             int64_t *size);

#endif
