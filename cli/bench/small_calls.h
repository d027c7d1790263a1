/* The ten small calls as loops, for `tenon bench` and for the comparison with other libraries. */
#ifndef TENON_CLI_BENCH_SMALL_CALLS_H
#define TENON_CLI_BENCH_SMALL_CALLS_H

#include "tenon.h"

/* `out` is the target of the calls in place, and else the last result. */
typedef struct {
    tn_array *a, *b, *out;
    double number;
} operands;

static inline tn_status keep(operands *o, tn_array *result) {
    tn_release(o->out);
    o->out = result;
    return result ? TN_OK : tn_error_code();
}

/* Each call has a loop of its own, so that no indirect call is timed with it. */
#define CALL(name, expression)                                                                     \
    static inline tn_status name(void *context, int64_t repeats) {                                 \
        operands *o = context;                                                                     \
        tn_status status = TN_OK;                                                                  \
        while (repeats-- && !status) status = (expression);                                        \
        return status;                                                                             \
    }

CALL(sum, tn_sum_number(&o->number, o->a))
CALL(add, keep(o, tn_add(o->a, o->b)))
CALL(add_in_place, tn_add_into(o->out, o->out, o->b))
CALL(subtract, keep(o, tn_subtract(o->a, o->b)))
CALL(subtract_in_place, tn_subtract_into(o->out, o->out, o->b))
CALL(multiply, keep(o, tn_multiply(o->a, o->b)))
CALL(multiply_in_place, tn_multiply_into(o->out, o->out, o->b))
CALL(cumsum, keep(o, tn_cumulative_sum(o->a, 0, TN_DEFAULT_DTYPE, false)))
CALL(cumsum_in_place, tn_cumulative_sum_into(o->out, o->out, 0, false))
CALL(assign, tn_assign(o->out, o->b))

#endif
