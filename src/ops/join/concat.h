/* Joins and splits, for the operations that are built on them. */
#ifndef TENON_OPS_JOIN_CONCAT_H
#define TENON_OPS_JOIN_CONCAT_H

#include "ops/join/list.h"

/* The general ways of a join and of a split of a surveyed list. */
tn_array *ops_list_join(const ops_list *list, tn_array *out);
tn_status ops_list_split(const ops_list *list, const tn_array *x);

/* tn_concat_into under another function's name. out may be NULL; see ops/common/result.h. */
tn_array *ops_concat(const char *function, tn_array *out, size_t count, tn_array *const *arrays,
                     int axis);

#endif
