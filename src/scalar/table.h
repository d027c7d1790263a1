/* The table of element-wise operations as data, for the host. */
#ifndef TENON_SCALAR_TABLE_H
#define TENON_SCALAR_TABLE_H

#include "tenon.h"

typedef enum {
#define SCALAR_OP(id, ...) SCALAR_OP_##id,
#include "scalar/ops.def"
    SCALAR_OP_COUNT
} scalar_op;

enum { SCALAR_MAX_INPUTS = 4 };

/* An operation's signature. T is the dtype that it computes in. */
typedef enum {
    SCALAR_UNARY,   /* T -> T */
    SCALAR_BINARY,  /* T, T -> T */
    SCALAR_TERNARY, /* T, T, T -> T */
    SCALAR_TEST,    /* T -> bool */
    SCALAR_COMPARE, /* T, T -> bool */
    SCALAR_PART,    /* T -> T, or T's real dtype if T is complex */
    SCALAR_SELECT,  /* bool, T, T -> T */
    SCALAR_MASK,    /* int64, T -> T */
    SCALAR_RANDOM   /* int64, int64, T, T -> T */
} scalar_form;

/* What the front end does with a dtype that an operation has no definition for. */
typedef enum {
    SCALAR_REFUSE,
    SCALAR_WIDEN, /* a bool or integer becomes the narrowest defined dtype that holds it */
    SCALAR_FLOAT, /* a bool or integer becomes the default real dtype */
    SCALAR_TRUTH, /* anything becomes bool */
    SCALAR_KEEP   /* the operation is the identity on any dtype but a complex one */
} scalar_lift;

typedef struct {
    const char *name;
    scalar_form form;
    tn_kind kinds; /* those with a definition */
    scalar_lift lift;
} scalar_row;

extern const scalar_row scalar_table[SCALAR_OP_COUNT];

/* The dtype's suffix in the scalar definitions, such as "f32". */
const char *scalar_suffix(tn_dtype dtype);

int scalar_input_count(scalar_op op);
/* The dtype in which op, computing in dtype, takes an input. */
tn_dtype scalar_input_dtype(scalar_op op, tn_dtype dtype, int input);
tn_dtype scalar_result_dtype(scalar_op op, tn_dtype dtype);

#endif
