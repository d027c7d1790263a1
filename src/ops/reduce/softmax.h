/* What softmax along an axis and within segments share. */
#ifndef TENON_OPS_REDUCE_SOFTMAX_H
#define TENON_OPS_REDUCE_SOFTMAX_H

#include "core/array.h"

/* The dtype of the softmax, log_softmax or logsumexp of a real x. */
tn_dtype ops_softmax_dtype(const tn_array *x);

#endif
