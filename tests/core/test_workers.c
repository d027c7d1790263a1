/* The pool's threads stay out of the program's way. */
#include "support/support.h"

#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The signals that a thread blocks, or 0 if it is not a worker. */
static unsigned long long worker_mask(const char *thread) {
    char path[300], line[200];
    snprintf(path, sizeof path, "/proc/self/task/%s/status", thread);
    FILE *status = fopen(path, "r");
    if (!status) return 0;
    bool worker = false;
    unsigned long long mask = 0;
    while (fgets(line, sizeof line, status)) {
        worker |= strcmp(line, "Name:\ttenon\n") == 0;
        if (worker && strncmp(line, "SigBlk:", 7) == 0) mask = strtoull(line + 7, NULL, 16);
    }
    fclose(status);
    return mask;
}

static int count_workers_that_block(int signal_number) {
    DIR *threads = opendir("/proc/self/task");
    assert_non_null(threads);
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(threads));)
        count += (int)(worker_mask(entry->d_name) >> (signal_number - 1) & 1);
    closedir(threads);
    return count;
}

CPU_TEST(workers_are_made_on_need_and_leave_signals_to_the_program) {
    test_use_threads(1);
    const tn_array *x = keep(tn_ones(TN_DIMS(1 << 18), TN_FLOAT32, test_device));
    assert_int_equal(count_workers_that_block(SIGINT), 0);
    test_use_threads(4);
    assert_values(keep(tn_sum(x, TN_ALL_AXES, TN_DEFAULT_DTYPE, false)), 1 << 18);
    assert_int_equal(count_workers_that_block(SIGINT), 3);
    assert_int_equal(count_workers_that_block(SIGTERM), 3);
    sigset_t own;
    pthread_sigmask(SIG_SETMASK, NULL, &own);
    assert_false(sigismember(&own, SIGINT));
}
