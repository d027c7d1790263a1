/* What the parts of `tenon check` share. A family is a table of cases. A case is a few calls that
 * run twice on the same inputs: on one thread of the CPU, and on the device.
 *
 * To add a case, write its function and a line in its family's table. To add a family, declare it
 * below and list it in check.c. Each dtype of a case costs a kernel or more to compile. */
#ifndef TENON_CLI_CHECK_CHECK_H
#define TENON_CLI_CHECK_CHECK_H

#include "cli.h"

/* Two row-major matrices of one shape and dtype, with at least 7 rows and 33 columns. A case may
 * write to them. */
typedef struct {
    tn_scope *scope;
    tn_device *device;
    tn_dtype dtype;
    int64_t rows, columns;
    tn_array *x, *y;
    bool is_reference; /* this is the run whose result counts as right */
} check_inputs;

/* Leaves the release of an array to the scope of `in`. */
#define KEEP(array) tn_defer(in->scope, array)

/* A set of dtypes. */
enum {
    B8 = 1 << TN_BOOL,
    I8 = 1 << TN_INT8,
    I16 = 1 << TN_INT16,
    I32 = 1 << TN_INT32,
    I64 = 1 << TN_INT64,
    U8 = 1 << TN_UINT8,
    U16 = 1 << TN_UINT16,
    U32 = 1 << TN_UINT32,
    U64 = 1 << TN_UINT64,
    F16 = 1 << TN_FLOAT16,
    BF16 = 1 << TN_BFLOAT16,
    F32 = 1 << TN_FLOAT32,
    F64 = 1 << TN_FLOAT64,
    C64 = 1 << TN_COMPLEX64,
    C128 = 1 << TN_COMPLEX128
};

typedef struct {
    const char *name;
    /* Returns one reference to the result, or NULL with the library's error set. */
    tn_array *(*run)(const check_inputs *in);
    int dtypes;
    /* With 0, the inputs are whole numbers from -50 to 50, whose sums and products are exact in any
     * order, and the results must be equal. Otherwise they are reals from -2 to 2, and an element
     * may be off by so many epsilons of its magnitude plus the result's mean magnitude. */
    double epsilons;
} check_case;

typedef struct {
    const char *name;
    const check_case *cases;
    size_t count;
} check_family;

#define CHECK_FAMILY(name, cases)                                                                  \
    { name, cases, CLI_COUNT(cases) }

extern const check_family check_copies, check_maps, check_creation, check_joins, check_reductions,
    check_scans, check_indexing, check_sorting, check_products, check_matrices, check_segments,
    check_inference, check_transforms, check_compiled;

/* In rising order of gravity. */
typedef enum { CHECK_RIGHT, CHECK_FAILED, CHECK_WRONG } check_verdict;

typedef struct {
    check_verdict verdict;
    char reason[512]; /* unless it is right */
} check_outcome;

/* ---- trial.c */

/* Runs a case in one dtype and shape. */
check_outcome check_trial(const check_case *c, tn_dtype dtype, int64_t rows, int64_t columns,
                          tn_device *device);

/* ---- times.c */

/* Prints the times of a few calls. Returns false with the library's error set. */
bool check_print_times(tn_device *device);

#endif
