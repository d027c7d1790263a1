/* Runs a file's tests on each device, and owns what a test makes. */
#include "support/internal.h"
#include "support/system.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_TESTS = 512,
    SETTING_COUNT = TN_SETTING_PRINT_THRESHOLD + 1,
    COUNTER_COUNT = TN_COUNTER_BYTES_CACHED + 1,
    EXIT_SKIPPED = 77
};

typedef struct {
    const char *name;
    void (*body)(void);
    test_reach reach;
} entry;

typedef struct block {
    struct block *next;
    max_align_t data[];
} block;

tn_device *test_device;

static entry entries[MOST_TESTS];
static int entry_count;
static tn_scope *scope;
static block *blocks;
static char current_case[256];
static bool finished;
static uint64_t samples;
static int64_t settings[SETTING_COUNT], marks[COUNTER_COUNT];

/* Tests run in the order of their file, although MinGW-w64 runs its constructors backwards. */
static bool second_has_run, backwards;
__attribute__((constructor)) static void first(void) { backwards = second_has_run; }
__attribute__((constructor)) static void second(void) { second_has_run = true; }

void test_register(const char *name, void (*body)(void), test_reach reach) {
    if (entry_count == MOST_TESTS) abort();
    entries[entry_count++] = (entry){name, body, reach};
}

bool test_exhaustive(void) { return test_device == tn_cpu() && !getenv("TENON_TEST_SAMPLE"); }

bool test_sample(int one_in) {
    /* Multiples of the golden ratio spread evenly, and fall into step with no loop. */
    const uint64_t fraction = samples++ * 0x9E3779B97F4A7C15U;
    return test_exhaustive() || fraction <= UINT64_MAX / (uint64_t)one_in;
}

void test_use_threads(int threads) {
    assert_ok(tn_configure(TN_SETTING_THREADS, threads));
    assert_ok(tn_configure(TN_SETTING_ELEMENT_THRESHOLD, 1));
    assert_ok(tn_configure(TN_SETTING_SLICE_THRESHOLD, 1));
}

void test_case(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(current_case, sizeof current_case, format, arguments);
    va_end(arguments);
}

void test_mark_counters(void) {
    for (int i = 0; i < COUNTER_COUNT; i++) marks[i] = tn_device_counter(test_device, i);
}

int64_t test_counted(tn_counter counter) {
    return tn_device_counter(test_device, counter) - marks[counter];
}

tn_array *test_keep(test_place place, tn_array *x) {
    if (!x || !tn_defer(scope, x)) test_fail_at(place, "%s", tn_error_message());
    return x;
}

void *test_allocate(int64_t count, size_t size) {
    block *fresh = calloc(1, sizeof(block) + (size_t)count * size);
    if (!fresh) test_fail("no memory for %lld items", (long long)count);
    fresh->next = blocks;
    blocks = fresh;
    return fresh->data;
}

static void release_all(void) {
    test_forget_sentinels();
    tn_scope_clear(scope);
    while (blocks) {
        block *next = blocks->next;
        free(blocks);
        blocks = next;
    }
}

void test_clear(void) {
    test_check_sentinels();
    release_all();
}

static void run_one(void **state) {
    const entry *test = *state;
    const int64_t in_use = tn_device_counter(test_device, TN_COUNTER_BYTES_IN_USE);
    current_case[0] = 0;
    finished = false;
    samples = 0;
    test_restart_random();
    tn_error_clear();
    scope = tn_scope_new();
    assert_non_null(scope);

    test->body();

    test_clear();
    tn_scope_release(scope);
    scope = NULL;
    assert_ok(tn_synchronize(test_device));
    const int64_t leaked = tn_device_counter(test_device, TN_COUNTER_BYTES_IN_USE) - in_use;
    if (leaked > 0) test_fail("%lld bytes were not released", (long long)leaked);
    finished = true;
}

static int clean_up(void **state) {
    (void)state;
    if (!finished && current_case[0]) print_error("In the case: %s\n", current_case);
    if (scope) release_all();
    tn_scope_release(scope);
    scope = NULL;
    /* Setting the cache limit, even to what it is, ends a GPU's own default. */
    for (int i = 0; i < SETTING_COUNT; i++)
        if (tn_configured(i) != settings[i] && tn_configure(i, settings[i]) != TN_OK) return -1;
    return 0;
}

/* Whether a comma-separated list has the device's name, or the part of it before the colon. */
static bool is_listed(const char *list, const char *name) {
    while (*list) {
        const size_t length = strcspn(list, ",");
        if (strncmp(list, name, length) == 0 && (name[length] == 0 || name[length] == ':'))
            return true;
        list += length + (list[length] == ',');
    }
    return false;
}

/* A star stands for any text. */
static bool matches(const char *pattern, const char *name) {
    if (*pattern == '*') return matches(pattern + 1, name) || (*name && matches(pattern, name + 1));
    return *pattern == *name && (!*name || matches(pattern + 1, name + 1));
}

static int run_on_device(const char *pattern) {
    static struct CMUnitTest tests[MOST_TESTS];
    const test_reach here = test_device == tn_cpu() ? TEST_ON_CPU : TEST_ON_GPUS;
    size_t count = 0;
    for (int i = 0; i < entry_count; i++) {
        entry *test = &entries[backwards ? entry_count - 1 - i : i];
        if ((test->reach & here) && matches(pattern, test->name))
            tests[count++] = (struct CMUnitTest){test->name, run_one, NULL, clean_up, test};
    }
    printf("On %s (%s)\n", tn_device_name(test_device), tn_device_description(test_device));
    return _cmocka_run_group_tests(tn_device_name(test_device), tests, count, NULL, NULL);
}

int test_main(int argc, char **argv) {
    /* PoCL would otherwise swallow the host's integer divisions by zero. */
    test_default_variable("POCL_SIGFPE_HANDLER", "0");
    if (!tn_cpu()) {
        fprintf(stderr, "%s\n", tn_error_message());
        return EXIT_FAILURE;
    }
    for (int i = 0; i < SETTING_COUNT; i++) settings[i] = tn_configured(i);

    const char *list = getenv("TENON_TEST_DEVICES");
    const size_t count = list && strcmp(list, "cpu") == 0 ? 1 : tn_device_count();
    int devices = 0, failures = 0;
    for (size_t i = 0; i < count; i++) {
        test_device = i == 0 ? tn_cpu() : tn_device_at(i);
        if (list && !is_listed(list, tn_device_name(test_device))) continue;
        devices++;
        failures += run_on_device(argc > 1 ? argv[1] : "*") != 0;
    }
    if (devices > 0) return failures ? EXIT_FAILURE : EXIT_SUCCESS;
    fprintf(stderr, "No device matches TENON_TEST_DEVICES=%s\n", list ? list : "");
    return getenv("CI") ? EXIT_FAILURE : EXIT_SKIPPED;
}
