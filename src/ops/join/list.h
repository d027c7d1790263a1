/* A list of arrays as the pieces of a join or split. */
#ifndef TENON_OPS_JOIN_LIST_H
#define TENON_OPS_JOIN_LIST_H

#include "core/scope.h"
#include "ops/common/result.h"

typedef enum { OPS_CONCAT, OPS_STACK, OPS_SPLIT, OPS_PAD, OPS_UNPAD } ops_joining;

typedef struct {
    /* What was asked. */
    const char *function;
    ops_joining joining;
    size_t count;
    tn_array *const *arrays;
    int axis; /* in range once surveyed, or TN_FLAT */

    /* What a survey finds: the pieces' device, and the whole that they make. */
    tn_device *device;
    tn_dtype dtype;
    uint32_t dtypes;
    ops_shape shape;
    ops_order order;
    bool has_weak;
} ops_list;

static inline void ops_list_begin(ops_list *list, const char *function, ops_joining joining,
                                  size_t count, tn_array *const *arrays, int axis) {
    list->function = function;
    list->joining = joining;
    list->count = count;
    list->arrays = arrays;
    list->axis = axis;
}

/* The argument's name in messages. */
static inline const char *ops_list_name(const ops_list *list) {
    return list->joining == OPS_SPLIT || list->joining == OPS_UNPAD ? "outs" : "arrays";
}

/* Checks every piece by itself and against the first, and names the one that does not fit. */
tn_status ops_list_survey(ops_list *list);
/* That each piece is writable and takes values of dtype. */
tn_status ops_list_check_writable(const ops_list *list, tn_dtype dtype);
bool ops_list_overlaps(const ops_list *list, const tn_array *whole);
/* Replaces the weak scalars of a surveyed list by arrays, which an empty scope then holds. */
tn_status ops_list_settle(ops_list *list, tn_scope *scope);

#endif
