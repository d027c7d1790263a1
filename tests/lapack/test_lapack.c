/* Which LAPACK is used, what it is given, and what happens when it fails. */
#include "lapack_standin.h"
#include "ops/linalg/calls.h"
#include "support/system.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* An order from which LAPACK takes every routine. */
enum { LARGE = 260 };

static bool is_off(void) {
    const char *libraries = getenv("TENON_LIBRARIES");
    return libraries && strstr(libraries, "lapack=");
}

static const char *detail(void) {
    assert_string_equal(tn_component_name(tn_component_count() - 1), "LAPACK");
    return tn_component_detail(tn_component_count() - 1);
}

CPU_TEST(the_first_suggestion_that_works_is_used_unless_the_environment_has_chosen) {
    assert_null(strstr(detail(), "standin"));
    const char *const files[] = {"/no/such/file", "libm.so.6", STANDIN_FILE, "liblapack.so.3"};
    for (int i = 0; i < 8; i++) assert_ok(tn_linalg_suggest_lapack(files[i % 4]));
    assert_non_null(strstr(detail(), is_off() ? "turned off" : "lapack_standin"));
    assert_int_equal(tn_component_found(tn_component_count() - 1), !is_off());

    assert_fails(tn_linalg_suggest_lapack("fifth"), TN_ERROR_VALUE, "4 other files");
    assert_fails(tn_linalg_suggest_lapack(NULL), TN_ERROR_VALUE, "file is NULL");
    assert_fails(tn_linalg_suggest_lapack(""), TN_ERROR_VALUE, "file is empty");
    assert_fails(tn_linalg_suggest_lapack(memset(test_allocate(9001, 1), 'x', 9000)),
                 TN_ERROR_VALUE, "9000 bytes");
}

static void use_standin(void) {
    if (is_off()) skip();
    assert_ok(tn_linalg_suggest_lapack(STANDIN_FILE));
}

/* Two matrices with LARGE, ..., 2, 1 on the diagonal, and `corner` in the second. */
static tn_array *diagonals(tn_dtype dtype, long double corner) {
    test_value *values = test_allocate(2 * LARGE * LARGE, sizeof *values);
    for (int64_t i = 0; i < 2 * LARGE; i++) values[i * LARGE + i % LARGE].re = LARGE - i % LARGE;
    values[(2 * LARGE - 1) * LARGE].re = corner;
    return test_array(values, TN_DIMS(2, LARGE, LARGE), dtype, TEST_ROW_MAJOR);
}

CPU_TEST(tenon_takes_over_where_lapack_fails_and_gives_it_no_infinity) {
    use_standin();
    test_value expected[2 * LARGE];
    for (int i = 0; i < 2 * LARGE; i++) expected[i] = (test_value){i < LARGE ? i + 1 : NAN, 0};
    for (matrix_function f = EIGVALSH; f <= SVDVALS; f += 2) {
        const tn_array *x = diagonals(f == EIGVALS ? TN_COMPLEX64 : TN_FLOAT32, INFINITY);
        const int before = lapack_standin()->begun;
        const tn_array *values = keep(tn_real(results_of(f, x, NULL, TN_LINALG_NAN).of[0]));
        assert_equal_values(keep(tn_sort(values, -1, false, true)), expected);
        assert_int_equal(lapack_standin()->begun - before, 1);
    }
}

CPU_TEST(lapack_takes_what_has_more_than_80_kib_and_32_rows_and_columns) {
    static const struct {
        matrix_function f;
        tn_dtype dtype;
        int64_t m, n; /* the least that it takes */
    } edges[] = {{EIGVALSH, TN_FLOAT32, 144, 144},
                 {EIGH, TN_COMPLEX128, 72, 72},
                 {EIGVALS, TN_FLOAT32, 102, 102},
                 {SVD, TN_FLOAT64, 102, 102},
                 {SVDVALS, TN_FLOAT64, 33, 2000}};
    use_standin();
    for (int i = 0; i < 2 * TEST_COUNT(edges); i++) {
        const int less = i % 2, before = lapack_standin()->begun;
        const tn_array *x = keep(tn_eye(edges[i / 2].m - less, edges[i / 2].n - less, 0,
                                        edges[i / 2].dtype, test_device));
        results_of(edges[i / 2].f, x, NULL, TN_LINALG_FAIL);
        assert_int_equal(lapack_standin()->begun - before, !less);
    }
}

static void *decompose(void *x) { return tn_linalg_eigvalsh(x, TN_LINALG_FAIL); }

static void *let_go(void *state) {
    usleep(50000);
    ((lapack_standin_state *)state)->held = false;
    return NULL;
}

CPU_TEST(a_fork_waits_for_a_call_of_lapack) {
    test_needs_posix("fork");
    use_standin();
    lapack_standin_state *state = lapack_standin();
    pthread_t worker, releaser;
    state->held = true;
    assert_int_equal(pthread_create(&worker, NULL, decompose, diagonals(TN_FLOAT32, 0)), 0);
    while (state->begun == state->ended) usleep(1000);
    assert_int_equal(pthread_create(&releaser, NULL, let_go, state), 0);
    const int child = test_fork();
    if (child == 0) execlp(state->begun == state->ended ? "true" : "false", "child", (char *)NULL);
    if (child == 0) _exit(2);
    const int status = test_wait(child);
    void *values;
    pthread_join(releaser, NULL);
    pthread_join(worker, &values);
    keep(values);
    assert_int_equal(status, 0);
}
