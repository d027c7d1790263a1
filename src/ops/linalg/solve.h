/* The inverse, as a step of a job. */
#ifndef TENON_OPS_LINALG_SOLVE_H
#define TENON_OPS_LINALG_SOLVE_H

#include "ops/linalg/job.h"

/* Of the job's argument x. `place` is as for ops_linalg_new. */
ops_block ops_linalg_invert(ops_linalg *job, tn_array **place, const tn_array *x);

#endif
