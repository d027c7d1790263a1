/* A user's program, valid as C and as C++. */
#include <tenon.h>

#include <stdio.h>

/* Also a name inside the library, which must not clash with it. */
int cpu_machine = 0;

int main(void) {
    tn_scope *scope = tn_scope_new();
    tn_array *ones = tn_defer(scope, tn_ones(TN_DIMS(2, 3), TN_FLOAT32, tn_cpu()));
    tn_array *joined = tn_defer(scope, tn_concat(TN_ARRAYS(ones, ones), 1));
    tn_array *sums = tn_defer(scope, tn_sum(joined, TN_AXES(1), TN_DEFAULT_DTYPE, false));
    double total = 0;
    if (tn_sum_number(&total, sums) != TN_OK) fprintf(stderr, "%s\n", tn_error_message());
    tn_scope_release(scope);
    printf("Tenon %s: %g\n", tn_version(), total);
    return total == 12 && cpu_machine == 0 ? 0 : 1;
}
