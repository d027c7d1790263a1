/* Tenon's small calls from C, through the shared library. */
#include "../../cli/bench/small_calls.h"
#include "contestant.h"

#include <string.h>

#define NAMED(call)                                                                                \
    { #call, call }

static const struct {
    const char *name;
    tn_status (*work)(void *context, int64_t repeats);
} calls[] = {NAMED(sum),
             NAMED(add),
             NAMED(add_in_place),
             NAMED(subtract),
             NAMED(subtract_in_place),
             NAMED(multiply),
             NAMED(multiply_in_place),
             NAMED(cumsum),
             NAMED(cumsum_in_place),
             NAMED(assign)};

static tn_array *array_of(const compare_input *input) {
    return tn_from_host(input->data, 1, &input->columns, TN_FLOAT32, TN_ROW_MAJOR, tn_cpu());
}

double compare_run(const compare_job *job) {
    const compare_input *in = job->inputs;
    operands o = {array_of(&in[0]), array_of(&in[1]), array_of(&in[0]), 0};
    double seconds = -1;
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        if (strcmp(calls[i].name, job->operation) != 0) continue;
        double start = compare_now();
        if (!calls[i].work(&o, job->repeats)) seconds = compare_now() - start;
    }
    if (job->result && strcmp(job->operation, "sum") == 0)
        *(float *)job->result = (float)o.number;
    else if (job->result && tn_to_host(job->result, job->result_bytes, o.out, TN_ROW_MAJOR))
        seconds = -1;
    tn_release(o.a);
    tn_release(o.b);
    tn_release(o.out);
    return seconds;
}

const char *compare_version(void) { return tn_version(); }
