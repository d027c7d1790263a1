/* The family of joins and splits. */
#include "check/check.h"

/* More than fit in a launch's arguments, so that large shapes also take the table in memory. */
enum { MOST_PIECES = 300 };

typedef struct {
    size_t count;
    tn_array *items[MOST_PIECES];
} list;

/* The starts of x's rows, of many lengths and alignments. */
static list ragged(const check_inputs *in, const tn_array *x) {
    list rows = {.count = in->rows < MOST_PIECES ? (size_t)in->rows : MOST_PIECES};
    for (int64_t i = 0; i < (int64_t)rows.count; i++)
        rows.items[i] = KEEP(tn_slice(KEEP(tn_select(x, 0, i)), 0, 0, i * 37 % in->columns, 1));
    return rows;
}

/* Bands of x's columns, from 1 to `widest` wide, from the right to the left. */
static list bands(const check_inputs *in, const tn_array *x, int64_t widest) {
    list columns = {0};
    for (int64_t end = in->columns; end > 0 && columns.count < MOST_PIECES;) {
        int64_t width = 1 + (int64_t)columns.count % widest, start = end > width ? end - width : 0;
        columns.items[columns.count++] = KEEP(tn_slice(x, 1, start, end, 1));
        end = start;
    }
    return columns;
}

static tn_array *join_two(const check_inputs *in) { return tn_concat(TN_ARRAYS(in->x, in->y), 0); }

static tn_array *join_ragged(const check_inputs *in) {
    list rows = ragged(in, in->x);
    return tn_concat(rows.count, rows.items, 0);
}

static tn_array *join_bands(const check_inputs *in) {
    list columns = bands(in, in->x, 9);
    return tn_concat(columns.count, columns.items, 1);
}

static tn_array *interleave(const check_inputs *in) {
    return tn_stack(TN_ARRAYS(in->x, in->y, in->x), 2);
}

static tn_array *join_unlike(const check_inputs *in) {
    tn_array *other = KEEP(tn_copy(KEEP(tn_astype(in->y, TN_INT8)), TN_COLUMN_MAJOR));
    return tn_concat(TN_ARRAYS(in->x, other), 1);
}

static tn_array *split(const check_inputs *in) {
    list from = bands(in, in->y, 9), to = bands(in, in->x, 9);
    tn_array *whole = KEEP(tn_concat(from.count, from.items, 1));
    return tn_split_into(to.count, to.items, whole, 1) ? NULL : tn_retain(in->x);
}

static tn_array *pad(const check_inputs *in) {
    list rows = ragged(in, in->x);
    return tn_stack_padded(rows.count, rows.items, KEEP(tn_scalar_int(99)));
}

static tn_array *pad_from_host(const check_inputs *in) {
    list rows = ragged(in, KEEP(tn_to_device(in->x, tn_cpu())));
    tn_array *out = KEEP(tn_slice(in->y, 0, 0, (int64_t)rows.count, 1));
    return tn_stack_padded_into(out, rows.count, rows.items, tn_none()) ? NULL : tn_retain(in->y);
}

static tn_array *read_and_write_joint(const check_inputs *in) {
    list rows = ragged(in, in->x);
    tn_joint *joint = tn_joint_new(rows.count, rows.items, 0);
    tn_status status = tn_joint_write(joint, KEEP(tn_flip(KEEP(tn_joint_read(joint)), TN_AXES(0))));
    tn_joint_release(joint);
    return status ? NULL : tn_retain(in->x);
}

static const check_case joins[] = {{"concat of two", join_two, F32, 0},
                                   {"concat of ragged rows", join_ragged, U8 | F16 | F32 | F64, 0},
                                   {"concat of narrow bands", join_bands, U8 | F32, 0},
                                   {"stack on the last axis", interleave, F32, 0},
                                   {"concat of dtypes and layouts", join_unlike, F32, 0},
                                   {"split", split, F32, 0},
                                   {"padding", pad, F32, 0},
                                   {"padding from the host", pad_from_host, F32, 0},
                                   {"joint", read_and_write_joint, F32, 0}};

const check_family check_joins = CHECK_FAMILY("joins", joins);
