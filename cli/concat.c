/* tenon concat: joins .npy files into one. */
#include "cli.h"

#include <stdlib.h>

typedef struct {
    int axis;
    bool stack;
    const char *output;
    char **paths;
    size_t count;
    tn_array **arrays;
} job;

static int parse(job *j, char **argv) {
    static const cli_option options[] = {{"axis", 'a', .has_value = true},
                                         {"stack", .key = 's'},
                                         {"output", 'o', .has_value = true, .has_letter = true},
                                         {0}};
    cli_line line = cli_line_of(&cli_concat, argv, options);
    for (int option; (option = cli_next_option(&line));) {
        if (option == '?') return CLI_MISUSED;
        if (option == 's') j->stack = true;
        if (option == 'o') j->output = line.value;
        if (option != 'a') continue;
        char *end;
        long axis = strtol(line.value, &end, 10);
        if (end == line.value || *end || axis < -TN_MAX_DIMS || axis >= TN_MAX_DIMS)
            return cli_misuse(&cli_concat, "--axis takes a whole number from %d to %d, not '%s'",
                              -TN_MAX_DIMS, TN_MAX_DIMS - 1, line.value);
        j->axis = (int)axis;
    }
    j->paths = line.operands;
    j->count = (size_t)line.count;
    if (!j->output) return cli_misuse(&cli_concat, "the output is missing: give -o OUT.npy");
    return j->count ? CLI_OK : cli_misuse(&cli_concat, "expected at least one file to join");
}

/* The library would name a misfit by its index, and only after every file had been read. */
static int check_fit(const job *j, size_t index) {
    const tn_array *first = j->arrays[0], *x = j->arrays[index];
    int ndim = tn_ndim(first), axes = ndim + j->stack;
    int axis = j->axis < 0 ? j->axis + axes : j->axis;
    bool in_range = axis >= 0 && axis < axes, fits = tn_ndim(x) == ndim;
    for (int i = 0; fits && i < ndim; i++)
        fits = tn_shape(x)[i] == tn_shape(first)[i] || (i == axis && !j->stack);
    if (in_range && fits) return CLI_OK;

    cli_progress_end();
    if (!in_range)
        return cli_fail("axis %d is out of range for '%s', which has shape %s", j->axis,
                        j->paths[0], cli_shape_of(first).text);
    char rule[48] = "stacked files must have one shape";
    if (!j->stack) snprintf(rule, sizeof rule, "only axis %d may differ", axis);
    return cli_fail("'%s' has shape %s, but '%s' has %s; %s", j->paths[index], cli_shape_of(x).text,
                    j->paths[0], cli_shape_of(first).text, rule);
}

static int join(job *j) {
    size_t percent = j->count / 100 + 1;
    for (size_t i = 0; i < j->count; i++) {
        if (i % percent == 0) cli_progress("reading %zu of %zu files", i + 1, j->count);
        j->arrays[i] = tn_load(j->paths[i], tn_cpu());
        if (!j->arrays[i]) {
            cli_progress_end();
            return cli_fail_library();
        }
        if (check_fit(j, i)) return CLI_FAILED;
    }
    cli_progress("writing the result");
    tn_array *whole = (j->stack ? tn_stack : tn_concat)(j->count, j->arrays, j->axis);
    tn_status status = tn_save(j->output, whole);
    cli_progress_end();
    if (!status && cli_is_terminal(stderr))
        fprintf(stderr, "joined %zu files into %s of shape %s\n", j->count,
                tn_dtype_name(tn_dtype_of(whole)), cli_shape_of(whole).text);
    tn_release(whole);
    return status ? cli_fail_library() : CLI_OK;
}

static int run(char **argv) {
    job j = {0};
    if (parse(&j, argv)) return CLI_MISUSED;
    j.arrays = calloc(j.count + 1, sizeof(tn_array *));
    if (!j.arrays) return cli_fail("out of memory");
    int status = join(&j);
    for (size_t i = 0; i < j.count; i++) tn_release(j.arrays[i]);
    free(j.arrays);
    return status;
}

const cli_command cli_concat = {
    "concat", " [--axis N] [--stack] -o OUT.npy FILE...", "Join .npy files into one.",
    "Mixed dtypes promote. OUT.npy is replaced only by a complete file.\n\n"
    "  --axis N           the axis to join along; 0 by default, and negative from the end\n"
    "  --stack            join along a new axis, which needs files of one shape\n"
    "  -o, --output FILE  where to write the result\n",
    run};
