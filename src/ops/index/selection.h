/* Reading and writing elements at positions that arrays give. */
#ifndef TENON_OPS_INDEX_SELECTION_H
#define TENON_OPS_INDEX_SELECTION_H

#include "core/scope.h"
#include "ops/common/result.h"
#include "plan/plan.h"

/* An array of indices into an axis of this extent and stride. */
typedef struct {
    const tn_array *indices;
    int64_t extent, stride;
    int axis;     /* for messages */
    bool trusted; /* known to be in range */
} ops_term;

/* A selection: its element i is that of `space` at i, moved by each term's index at i. */
typedef struct {
    const char *function;
    const tn_array *x;
    core_layout space; /* in x's memory; its strides are 0 along axes that only the terms follow */
    int end;           /* the terms' last axes line up with the axis before this one */
    int count;
    ops_term terms[TN_MAX_DIMS];
} ops_selection;

/* Reads the PLAN_MIN or PLAN_MAX of some indices, which are not empty. A uint64 wraps. */
tn_status ops_read_extreme(const char *function, int64_t *extreme, plan_reduction kind,
                           const tn_array *indices);
/* Reads their greatest with the bits of each taken as unsigned, so that a negative one shows too.
 */
tn_status ops_read_ceiling(const char *function, uint64_t *ceiling, const tn_array *indices);
/* That every term's indices are in range. On a GPU this waits. */
tn_status ops_check_indices(const ops_selection *selection, tn_scope *scope);

/* Both check the indices first. The value is cast to x's dtype, and may be on any device. */
tn_array *ops_gather(const ops_selection *selection);
tn_status ops_scatter(const ops_selection *selection, const tn_array *value);

/* The selection of x's slices along an axis. */
tn_status ops_select_along(ops_selection *selection, const char *function, const tn_array *x,
                           const tn_array *indices, int axis, bool trusted);
/* Those slices, at indices that are in range. x and indices may be NULL. */
tn_array *ops_take_trusted(const char *function, const tn_array *x, const tn_array *indices,
                           int axis);

/* The row-major positions of x's nonzero elements. On a GPU this waits for their number. */
tn_array *ops_positions(const char *function, const tn_array *x);

#endif
