/* The families over segments, and of what inference needs. */
#include "check/check.h"

/* ---- Segments */

typedef tn_array *routine(const check_inputs *in, const tn_segments *segments, const tn_array *x);

/* Runs a routine on segments of up to `usual` rows, of which some are empty. With `giant`, one in
 * their midst has a third of all the rows. */
static tn_array *over(const check_inputs *in, routine *run, const tn_array *x, int64_t usual,
                      bool giant) {
    const int64_t total = x ? tn_shape(x)[0] : 0;
    tn_array *room = KEEP(tn_empty(TN_DIMS(2 * total + 2), TN_INT64, TN_ROW_MAJOR, tn_cpu()));
    if (!x || !room) return NULL;
    int64_t *lengths = tn_data(room), count = 0;
    for (int64_t left = total; left > 0; left -= lengths[count++]) {
        int64_t length = count * count % 101 * usual / 100 + count % 2;
        if (giant && 3 * left < 2 * total) length = total / 3, giant = false;
        lengths[count] = length < left ? length : left;
    }
    tn_segments *segments = tn_segments_new(KEEP(tn_slice(room, 0, 0, count, 1)), in->device);
    tn_array *result = run(in, segments, x);
    tn_segments_release(segments);
    return result;
}

static tn_array *flat(const check_inputs *in, const tn_array *x) {
    return KEEP(tn_reshape(x, TN_DIMS(-1)));
}

/* Defines a routine as an expression of the segments `s` and `x`. */
#define ROUTINE(name, call)                                                                        \
    static tn_array *name(const check_inputs *in, const tn_segments *s, const tn_array *x) {       \
        (void)in;                                                                                  \
        return call;                                                                               \
    }

ROUTINE(sum, tn_segments_sum(s, x, TN_DEFAULT_DTYPE))
ROUTINE(argmax, tn_segments_argmax(s, x))
ROUTINE(variance, tn_segments_var(s, x, 0))
ROUTINE(logsumexp, tn_segments_logsumexp(s, x))
ROUTINE(running, tn_segments_cumulative_sum(s, x, TN_DEFAULT_DTYPE))
ROUTINE(softmax, tn_segments_softmax(s, x))
ROUTINE(argsort, tn_segments_argsort(s, x, true))
ROUTINE(expand, tn_segments_expand(s, KEEP(tn_segments_sum(s, x, TN_DEFAULT_DTYPE))))
ROUTINE(pad,
        tn_segments_pad(s, x, tn_none(), TN_SIDE_LEFT, 4, TN_DEFAULT_LENGTH, TN_TRUNCATE_NEVER))
ROUTINE(unpad, tn_segments_unpad(s, KEEP(pad(in, s, x)), TN_SIDE_LEFT))

/* Segment i's matrix is a part of y's transpose, plus i. */
static tn_array *product(const check_inputs *in, const tn_segments *s, const tn_array *x) {
    tn_array *matrix = KEEP(tn_matrix_transpose(KEEP(tn_slice(in->y, 0, 0, 131, 1))));
    tn_array *numbers = KEEP(tn_arange(KEEP(tn_scalar_int(tn_segments_count(s))), tn_none(),
                                       tn_none(), in->dtype, in->device));
    return tn_segments_matmul(s, x,
                              KEEP(tn_add(matrix, KEEP(tn_reshape(numbers, TN_DIMS(-1, 1, 1))))));
}

static tn_array *over_all(const check_inputs *in, routine *run) {
    return over(in, run, flat(in, in->x), 40, true);
}

static tn_array *sum_all(const check_inputs *in) { return over_all(in, sum); }
static tn_array *sum_rows(const check_inputs *in) { return over(in, sum, in->x, 9, true); }
static tn_array *argmax_all(const check_inputs *in) { return over_all(in, argmax); }
static tn_array *variance_all(const check_inputs *in) { return over_all(in, variance); }
static tn_array *logsumexp_all(const check_inputs *in) { return over_all(in, logsumexp); }
static tn_array *running_all(const check_inputs *in) { return over_all(in, running); }
static tn_array *running_rows(const check_inputs *in) { return over(in, running, in->x, 9, true); }
static tn_array *softmax_all(const check_inputs *in) { return over_all(in, softmax); }
static tn_array *argsort_all(const check_inputs *in) { return over_all(in, argsort); }
static tn_array *argsort_short(const check_inputs *in) {
    return over(in, argsort, flat(in, in->x), 40, false);
}
static tn_array *expand_all(const check_inputs *in) { return over_all(in, expand); }
static tn_array *pad_rows(const check_inputs *in) { return over(in, pad, in->x, 9, false); }
static tn_array *unpad_rows(const check_inputs *in) { return over(in, unpad, in->x, 9, false); }
static tn_array *grouped(const check_inputs *in) { return over(in, product, in->x, 60, true); }

/* The CPU makes the indices, which repeat and may be negative. */
static tn_array *indices_below(const check_inputs *in, int64_t count, int64_t extent) {
    tn_array *indices = KEEP(tn_empty(TN_DIMS(count), TN_INT64, TN_ROW_MAJOR, tn_cpu()));
    int64_t *values = tn_data(indices);
    for (int64_t i = 0; values && i < count; i++) values[i] = i % 3 ? i * i % extent : -1;
    return KEEP(tn_to_device(indices, in->device));
}

static tn_array *scatter(const check_inputs *in, tn_array *out, const tn_array *values,
                         int64_t count, int64_t extent, tn_combiner op) {
    return tn_scatter_reduce_into(out, indices_below(in, count, extent), values, op, 0)
               ? NULL
               : tn_retain(out);
}

static tn_array *scatter_add(const check_inputs *in) {
    return scatter(in, KEEP(tn_select(in->y, 0, 0)), flat(in, in->x), in->rows * in->columns,
                   in->columns, TN_COMBINE_SUM);
}

static tn_array *scatter_max(const check_inputs *in) {
    return scatter(in, in->y, KEEP(tn_slice(in->x, 0, 1, in->rows, 1)), in->rows - 1, in->rows,
                   TN_COMBINE_MAX);
}

static const check_case segments[] = {{"segment sum", sum_all, I32 | F32, 0},
                                      {"segment sum of rows", sum_rows, F32, 0},
                                      {"segment argmax", argmax_all, F32, 0},
                                      {"segment var", variance_all, F32, 16},
                                      {"segment logsumexp", logsumexp_all, F32, 16},
                                      {"segment cumulative_sum", running_all, F32, 0},
                                      {"segment cumulative_sum of rows", running_rows, F32, 0},
                                      {"segment softmax", softmax_all, F32, 16},
                                      {"segment argsort", argsort_all, F32, 0},
                                      {"argsort of short segments", argsort_short, F32, 0},
                                      {"expand", expand_all, F32, 0},
                                      {"pad segments", pad_rows, F32, 0},
                                      {"unpad segments", unpad_rows, F32, 0},
                                      {"segment matmul", grouped, F32, 0},
                                      {"scatter-add", scatter_add, F32, 0},
                                      {"scatter-max of rows", scatter_max, F32, 0}};

const check_family check_segments = CHECK_FAMILY("segments", segments);

/* ---- Inference */

static tn_array *softmax_rows(const check_inputs *in) { return tn_softmax(in->x, 1); }
static tn_array *softmax_columns(const check_inputs *in) { return tn_softmax(in->x, 0); }

/* These rows are whole packs. */
static tn_array *log_softmax(const check_inputs *in) {
    return tn_log_softmax(
        KEEP(tn_copy(KEEP(tn_slice(in->x, 1, 0, in->columns / 8 * 8, 1)), TN_ROW_MAJOR)), 1);
}

static tn_array *logsumexp_whole(const check_inputs *in) {
    return tn_logsumexp(in->x, TN_ALL_AXES, false);
}

static tn_array *top_of(const tn_array *x, int64_t k) {
    tn_array *indices = NULL;
    return tn_top_k(NULL, &indices, x, k, -1, true) ? NULL : indices;
}

static tn_array *top_of_rows(const check_inputs *in) { return top_of(in->x, 5); }
static tn_array *top_of_all(const check_inputs *in) {
    return top_of(flat(in, KEEP(tn_multiply(in->x, in->y))), 50);
}

static const check_case inference[] = {
    {"softmax", softmax_rows, F32, 16},          {"softmax of columns", softmax_columns, F32, 16},
    {"log_softmax", log_softmax, F16 | F32, 16}, {"logsumexp", logsumexp_whole, F32, 16},
    {"top_k of rows", top_of_rows, F32, 0},      {"top_k", top_of_all, I64 | F32, 0}};

const check_family check_inference = CHECK_FAMILY("inference", inference);
