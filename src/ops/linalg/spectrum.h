/* The singular value decomposition, as a step of a job. */
#ifndef TENON_OPS_LINALG_SPECTRUM_H
#define TENON_OPS_LINALG_SPECTRUM_H

#include "ops/linalg/job.h"

typedef struct {
    const tn_array *u, *s, *vh; /* held by the job; NULL once that has failed */
} ops_singular;

/* Of the job's argument x, over x's own batch axes. The vectors are the reduced ones, or NULL. */
ops_singular ops_linalg_singular(ops_linalg *job, const char *argument, const tn_array *x,
                                 bool with_vectors);

#endif
