/* Tenon's small calls and matrix products from C, through the shared library. */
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

static double run_matmul(const compare_job *job) {
    tn_dtype dtype = TN_BOOL;
    while (tn_dtype_name(dtype) && strcmp(tn_dtype_name(dtype), job->dtype) != 0) dtype++;
    const int64_t n = job->inputs[0].columns, shape[] = {job->inputs[0].rows / n, n, n};
    const int single = shape[0] == 1;
    tn_array *m[3];
    for (int i = 0; i < 3; i++)
        m[i] = tn_from_host(i < 2 ? job->inputs[i].data : job->out, 3 - single, shape + single,
                            dtype, TN_ROW_MAJOR, tn_cpu());
    tn_status status = TN_OK;
    double start = compare_now();
    for (int64_t i = 0; i < job->repeats && !status; i++) status = tn_matmul_into(m[2], m[0], m[1]);
    double seconds = compare_now() - start;
    if (job->result && !status)
        status = tn_to_host(job->result, job->result_bytes, m[2], TN_ROW_MAJOR);
    for (int i = 0; i < 3; i++) tn_release(m[i]);
    return status ? -1 : seconds;
}

double compare_run(const compare_job *job) {
    if (strcmp(job->operation, "matmul") == 0) return run_matmul(job);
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
