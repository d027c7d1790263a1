/* Ragged pieces in the slots of a padded batch, which is the whole. */
#ifndef TENON_OPS_JOIN_RAGGED_H
#define TENON_OPS_JOIN_RAGGED_H

#include "ops/join/padding.h"

/* Either arrays, or rows in plain host memory. */
typedef struct {
    size_t count;
    tn_array *const *arrays;
    void *const *rows;
    const int64_t *lengths;
    tn_dtype dtype;  /* of the rows */
    bool split, pad; /* a join that does not pad leaves the rest of the whole as it is */
    bool left;       /* the padding comes first along a slot's first axis */
    tn_dtype fill_dtype;
    scalar_value fill;
} ops_ragged;

/* Makes the list one that pads. */
tn_status ops_ragged_read_fill(const char *function, ops_ragged *list, const tn_array *fill,
                               tn_dtype dtype);
/* That the whole has a slot for each of `count` pieces. */
tn_status ops_ragged_check_count(const char *function, const char *argument, const tn_array *whole,
                                 size_t count);
/* Joins or splits pieces that fit their slots. device and overlap are as for ops_route_begin. */
tn_status ops_ragged_run(const char *function, const ops_ragged *list, const tn_array *whole,
                         tn_device *device, bool overlap);

#endif
