/* The rules of padding, which lists of arrays and segments share. */
#ifndef TENON_OPS_JOIN_PADDING_H
#define TENON_OPS_JOIN_PADDING_H

#include "ops/common/check.h"
#include "scalar/value.h"

/* The parameters of tn_stack_padded_side. */
typedef struct {
    tn_side side;
    int64_t multiple, length;
    tn_truncation truncate;
} ops_padding;

tn_status ops_check_side(const char *function, tn_side side);
tn_status ops_check_padding(const char *function, const ops_padding *padding);
/* Checks the parameters too, and sets *length to the padded extent. `name` is what a message calls
 * the longest piece, if that does not fit. */
tn_status ops_padded_length(const char *function, const ops_padding *padding, const char *name,
                            int64_t longest, int64_t *length);
/* Reads a fill, or tn_none(), as a value of dtype. */
tn_status ops_padding_fill(const char *function, scalar_value *value, const tn_array *fill,
                           tn_dtype dtype);

#endif
