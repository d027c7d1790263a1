/* tenon check: compares every family of kernels with the CPU, and prints a report. */
#include "check/check.h"

#include <inttypes.h>
#include <string.h>

static const check_family *const families[] = {
    &check_copies,   &check_maps,      &check_creation,   &check_joins,    &check_reductions,
    &check_scans,    &check_indexing,  &check_sorting,    &check_products, &check_matrices,
    &check_segments, &check_inference, &check_transforms, &check_compiled};

/* A small job takes the general kernels and a large one the specialised ones. The largest fills a
 * big GPU, so that work is shared between groups and passes. No extent is a multiple of a tile. */
static const struct {
    int64_t rows, columns;
    int dtypes;
} shapes[] = {{7, 33, ~0}, {131, 523, ~0}, {1031, 2053, F32}};

static const char *const verdicts[] = {"right", "failed", "wrong"};

/* A driver that gets one thing wrong tends to get many wrong, and the report has to stay short. */
enum { FAULTS_SHOWN = 2 };

typedef struct {
    check_verdict verdict;
    size_t trials, faults;
    struct {
        char trial[128];
        check_outcome outcome;
    } shown[FAULTS_SHOWN];
} findings;

static void run_case(findings *f, const check_case *c, tn_dtype dtype, tn_device *device) {
    for (size_t i = 0; i < CLI_COUNT(shapes); i++) {
        if (!(c->dtypes & shapes[i].dtypes & 1 << dtype)) continue;
        char trial[sizeof f->shown->trial];
        snprintf(trial, sizeof trial, "%s, %s, %" PRId64 "x%" PRId64, c->name, tn_dtype_name(dtype),
                 shapes[i].rows, shapes[i].columns);
        cli_progress("  %s", trial);
        check_outcome outcome = check_trial(c, dtype, shapes[i].rows, shapes[i].columns, device);
        f->trials++;
        if (outcome.verdict == CHECK_RIGHT) continue;
        if (outcome.verdict > f->verdict) f->verdict = outcome.verdict;
        if (f->faults < FAULTS_SHOWN) {
            memcpy(f->shown[f->faults].trial, trial, sizeof trial);
            f->shown[f->faults].outcome = outcome;
        }
        f->faults++;
    }
}

static check_verdict run_family(const check_family *family, tn_device *device) {
    findings f = {0};
    for (const check_case *c = family->cases; c < family->cases + family->count; c++)
        for (tn_dtype dtype = TN_BOOL; tn_dtype_name(dtype); dtype++)
            if (tn_device_supports(device, dtype)) run_case(&f, c, dtype, device);
    cli_progress_end();
    printf("  %-12s %s in %zu of %zu trials\n", family->name, verdicts[f.verdict],
           f.faults ? f.faults : f.trials, f.trials);
    for (size_t i = 0; i < f.faults && i < FAULTS_SHOWN; i++) {
        printf("    %s: ", f.shown[i].trial);
        cli_print_message(stdout, f.shown[i].outcome.reason);
        putchar('\n');
    }
    /* If the driver crashes or hangs, the report still shows how far it got. */
    fflush(stdout);
    return f.verdict;
}

static check_verdict run_device(tn_device *device, const bool *chosen, bool timed) {
    static const char *const conclusions[] = {"right", "failed: some calls gave errors",
                                              "wrong: do not trust this device's results"};
    double start = cli_now();
    check_verdict worst = CHECK_RIGHT;
    putchar('\n');
    cli_print_device(device);
    fflush(stdout);
    for (size_t i = 0; i < CLI_COUNT(families); i++) {
        check_verdict verdict = chosen[i] ? run_family(families[i], device) : CHECK_RIGHT;
        if (verdict > worst) worst = verdict;
    }
    if (timed && worst == CHECK_RIGHT && !check_print_times(device)) {
        fputs("  timing failed: ", stdout);
        cli_print_message(stdout, tn_error_message());
        putchar('\n');
        worst = CHECK_FAILED;
    }
    printf("Verdict on %s, after %.0f s: %s.\n", tn_device_name(device), cli_now() - start,
           conclusions[worst]);
    return worst;
}

static void print_versions(void) {
    char system[256];
    cli_describe_system(system, sizeof system);
    printf("Tenon %s on %s\nCompared with one thread of ", tn_version(), system);
    cli_print_device(tn_cpu());
    for (size_t i = 0; i < tn_component_count(); i++) {
        if (!tn_component_found(i)) continue;
        printf("  %-14s ", tn_component_name(i));
        cli_print_message(stdout, tn_component_detail(i));
        putchar('\n');
    }
}

static int choose(bool *chosen, int count, char **words) {
    for (size_t f = 0; f < CLI_COUNT(families); f++) chosen[f] = count == 0;
    for (int i = 0; i < count; i++) {
        size_t f = 0;
        while (f < CLI_COUNT(families) && strcmp(words[i], families[f]->name) != 0) f++;
        if (f < CLI_COUNT(families)) {
            chosen[f] = true;
            continue;
        }
        char names[512];
        size_t end = 0;
        for (f = 0; f < CLI_COUNT(families) && end < sizeof names; f++)
            end += (size_t)snprintf(names + end, sizeof names - end, " %s", families[f]->name);
        return cli_misuse(&cli_check, "unknown family '%s'; the families are:%s", words[i], names);
    }
    return CLI_OK;
}

static int run(char **argv) {
    static const cli_option options[] = {{"device", 'd', .has_value = true}, {0}};
    cli_line line = cli_line_of(&cli_check, argv, options);
    tn_device *only = NULL;
    for (int option; (option = cli_next_option(&line));) {
        if (option == '?') return CLI_MISUSED;
        if (!(only = tn_device_find(line.value))) return cli_fail_library();
    }
    bool chosen[CLI_COUNT(families)], timed = line.count == 0;
    if (choose(chosen, line.count, line.operands)) return CLI_MISUSED;

    print_versions();
    if (only) return run_device(only, chosen, timed) == CHECK_RIGHT ? CLI_OK : CLI_FAILED;
    if (tn_device_count() == 1) {
        fflush(stdout);
        return cli_fail("there is no GPU or OpenCL device to check; 'tenon devices' says why");
    }
    int status = CLI_OK;
    for (size_t i = 1; i < tn_device_count(); i++)
        if (run_device(tn_device_at(i), chosen, timed) != CHECK_RIGHT) status = CLI_FAILED;
    return status;
}

const cli_command cli_check = {
    "check", " [--device NAME] [FAMILY...]",
    "Compare a GPU's results with the CPU's, and print a report.",
    "By default every family of kernels runs on every device but the CPU, and a few calls are\n"
    "timed. That takes about two minutes a device. It exits with 0 only if all was right.\n\n"
    "  --device NAME  check one device: cuda:0, opencl:1, best, ...; cpu compares all of\n"
    "                 its threads with one\n"
    "  FAMILY         run only these families, as the report names them, and time nothing\n",
    run};
