/* Random integers, for the draws that are made of them. */
#ifndef TENON_OPS_CREATE_RANDOM_H
#define TENON_OPS_CREATE_RANDOM_H

#include "tenon.h"

/* tn_random_integers under another name. */
tn_array *ops_random_integers(const char *function, tn_rng *rng, int64_t low, int64_t high,
                              int ndim, const int64_t *shape, tn_dtype dtype, tn_device *device);

#endif
