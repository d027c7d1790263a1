/* See lapack_standin.h. */
#include "lapack_standin.h"

#include "cpu/linalg/lapack.h"

#include <string.h>
#include <unistd.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

static lapack_standin_state state;

lapack_standin_state *lapack_standin(void) { return &state; }

/* Like a real driver, it spoils the matrix. */
static void fail(void *a, const cpu_lapack_int *lwork, cpu_lapack_int *info) {
    if (*lwork == -1) return;
    state.begun++;
    while (state.held) usleep(1000);
    memset(a, 0xff, 16);
    *info = 1;
    state.ended++;
}

#define DRIVER(name, parameters)                                                                   \
    LAPACK_STANDIN_API void scipy_##name##_64_ parameters;                                         \
    void scipy_##name##_64_ parameters { fail(a, lwork, info); }
CPU_LAPACK_FUNCTIONS(DRIVER)
