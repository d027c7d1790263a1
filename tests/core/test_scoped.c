/* tenon_scoped.h. The runner fails a test that leaks an array. */
#include "support/support.h"

#include "tenon_scoped.h"

enum { LENGTH = 1 << 16 };

static tn_array *ones(void) { return tn_ones(TN_DIMS(LENGTH), TN_INT8, test_device); }

/* Of that length, since test_mark_counters. */
static int64_t live_arrays(void) { return test_counted(TN_COUNTER_BYTES_IN_USE) / LENGTH; }

CPU_TEST(the_innermost_marker_takes_each_result) {
    tn_scope *outer = tn_scope_new(), *inner = tn_scope_new();
    test_mark_counters();
    TN_USING(outer);
    tn_array *x = tn_defer(outer, ones()), *kept;
    {
        TN_USING(inner);
        kept = tn_retain(tn_add(tn_negative(tn_negative(x)), tn_scalar_int(2)));
    }
    assert_int_equal(tn_size(tn_negative(x)), LENGTH);
    assert_int_equal(live_arrays(), 5);
    tn_scope_release(inner);
    assert_int_equal(live_arrays(), 3);
    tn_scope_release(outer);
    assert_int_equal(live_arrays(), 1);
    assert_int_equal(*(int8_t *)tn_data(kept), 3);
    tn_release(kept);
}

CPU_TEST(outside_a_block_and_in_parentheses_a_result_is_the_callers) {
    tn_scope *scope = tn_scope_new();
    test_mark_counters();
    tn_array *x = ones(), *y;
    {
        TN_USING(scope);
        y = (tn_negative)(x);
    }
    tn_array *z = tn_add(x, y);
    tn_scope_release(scope);
    assert_int_equal(live_arrays(), 3);
    tn_release(x), tn_release(y), tn_release(z);
}

CPU_TEST(the_scope_and_the_arguments_are_evaluated_once) {
    tn_scope *scopes[] = {tn_scope_new(), NULL}, **next = scopes;
    int calls = 0;
    TN_USING(*next++);
    const tn_array *sum = tn_add(tn_scalar_int(++calls), tn_scalar_int(10));
    assert_values(sum, 11);
    assert_true(calls == 1 && next == scopes + 1);
    tn_scope_release(scopes[0]);
}

CPU_TEST(a_null_scope_fails_each_call_and_leaks_nothing) {
    TN_USING(NULL);
    assert_fails(tn_ones(TN_DIMS(LENGTH), TN_INT8, test_device), TN_ERROR_VALUE, "scope is NULL");
}
