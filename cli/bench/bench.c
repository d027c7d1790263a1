/* tenon bench: runs the chosen workloads on the chosen devices. */
#include "bench/bench.h"

#include <string.h>

static const struct {
    const char *name, *title;
    bool (*run)(bench *b);
} workloads[] = {
    {"concat-random", "Joining float32 arrays of random sizes", bench_concat_random},
    {"concat-fixed", "Joining float32 arrays of one shape", bench_concat_fixed},
    {"split-random", "Splitting into float32 arrays of random sizes", bench_split_random},
    {"split-fixed", "Splitting into float32 arrays of one shape", bench_split_fixed},
    {"small", "Small calls, on 256 float32 elements", bench_small},
    {"gemm", "Matrix products", bench_gemm},
    {"linalg", "Linear algebra, in float32", bench_linalg},
    {"compiled", "Compiled functions, in float32", bench_compiled},
    {"joints", "Joints: lists of float32 arrays that are read and written as one", bench_joints},
    {"padding", "Padding ragged float32 rows to a batch, and back", bench_padding},
    {"across", "Joining arrays on the host into one on the device, and back", bench_across},
};

/* A word names a workload in full, or by its part before the hyphen. */
static bool names(const char *word, const char *workload) {
    size_t length = strlen(word);
    return strncmp(word, workload, length) == 0 && (!workload[length] || workload[length] == '-');
}

static int choose(bool *chosen, int count, char **words) {
    for (size_t w = 0; w < CLI_COUNT(workloads); w++) chosen[w] = count == 0;
    for (int i = 0; i < count; i++) {
        bool known = false;
        for (size_t w = 0; w < CLI_COUNT(workloads); w++)
            if (names(words[i], workloads[w].name)) known = chosen[w] = true;
        if (!known)
            return cli_misuse(&cli_bench, "unknown workload '%s'; 'tenon bench --help' lists them",
                              words[i]);
    }
    return CLI_OK;
}

/* A workload that fails is reported, and the others still run. */
static int run_device(bench *b, const bool *chosen) {
    bench_device_begin(b);
    int status = CLI_OK;
    for (size_t w = 0; w < CLI_COUNT(workloads); w++) {
        if (!chosen[w]) continue;
        b->workload = workloads[w].name;
        b->title = workloads[w].title;
        b->random = 1;
        b->fault[0] = '\0';
        if (workloads[w].run(b) && !tn_device_trim(b->device)) continue;
        status = cli_fail("%s on %s: %s", b->workload, tn_device_name(b->device),
                          b->fault[0] ? b->fault : tn_error_message());
    }
    bench_device_end(b, status == CLI_OK);
    return status;
}

static int run(char **argv) {
    static const cli_option options[] = {{"quick", .key = 'q'},
                                         {"device", 'd', .has_value = true},
                                         {"json", .key = 'j'},
                                         {"verbose", .key = 'v'},
                                         {0}};
    cli_line line = cli_line_of(&cli_bench, argv, options);
    bench b = {0};
    bool json = false, verbose = false;
    tn_device *only = NULL;
    for (int option; (option = cli_next_option(&line));) {
        if (option == '?') return CLI_MISUSED;
        if (option == 'd' && !(only = tn_device_find(line.value))) return cli_fail_library();
        b.quick |= option == 'q';
        json |= option == 'j';
        verbose |= option == 'v';
    }
    b.style = json ? BENCH_JSON : b.quick && !verbose ? BENCH_SUMMARY : BENCH_TABLES;
    bool chosen[CLI_COUNT(workloads)];
    if (choose(chosen, line.count, line.operands)) return CLI_MISUSED;

    int status = CLI_OK;
    bench_report_begin(&b);
    /* The drivers start threads of their own, so they are loaded only after the CPU has run. */
    for (size_t i = 0; i == 0 || (!only && i < tn_device_count()); i++) {
        b.device = only ? only : i == 0 ? tn_cpu() : tn_device_at(i);
        if (run_device(&b, chosen)) status = CLI_FAILED;
    }
    bench_report_end(&b);
    return status;
}

const cli_command cli_bench = {
    "bench", " [--quick] [--verbose] [--device NAME] [--json] [WORKLOAD...]",
    "Check and time Tenon's main workloads.",
    "By default every workload runs on every device.\n\n"
    "  --quick        run fewer sizes and trials, and print a summary\n"
    "  --verbose      print every row of a quick run, as a full run does\n"
    "  --device NAME  run on one device: cpu, cuda:0, opencl:1, best, ...\n"
    "  --json         print one JSON document instead of tables\n\n"
    "Workloads:\n"
    "  concat         concat-random and concat-fixed: joining 2 to 50,000 arrays\n"
    "  split          split-random and split-fixed: the same, into existing arrays\n"
    "  small          calls on 256 elements\n"
    "  gemm           matrix products in four dtypes\n"
    "  linalg         solves, inverses and factors of one matrix and of batches\n"
    "  compiled       a chain of steps and Adam, compiled and plain\n"
    "  joints         lists that are laid out once, then read and written\n"
    "  padding        ragged rows to a batch and back\n"
    "  across         pieces on the host, and the whole on a GPU\n",
    run};
