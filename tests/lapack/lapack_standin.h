/* A LAPACK with the names of NumPy's, whose drivers all fail to converge. */
#ifndef TESTS_LAPACK_STANDIN_H
#define TESTS_LAPACK_STANDIN_H

#include <stdatomic.h>

#define LAPACK_STANDIN_API __attribute__((visibility("default")))

typedef struct {
    atomic_int begun, ended; /* calls, without those that only ask for sizes */
    atomic_bool held;        /* a call does not end while this is set */
} lapack_standin_state;

LAPACK_STANDIN_API lapack_standin_state *lapack_standin(void);

#endif
