/* probe DEVICE ROLE: the child process of test_processes.c. It plays a role on a device, prints the
 * number of kernels compiled or an error's message, and exits with 0 unless a result is wrong. */
#include "tenon.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static tn_device *device;
static tn_scope *scope;

static tn_array *doubled(void) {
    tn_array *x =
        tn_defer(scope, tn_from_host(&(float){21}, 0, NULL, TN_FLOAT32, TN_ROW_MAJOR, device));
    return tn_defer(scope, tn_add(x, x));
}

static int add(bool runs) {
    double value = 0;
    if (tn_item(&value, doubled())) return puts(tn_error_message()) < 0;
    printf("compiled %d\n", (int)tn_device_counter(device, TN_COUNTER_COMPILES));
    return runs && value != 42;
}

static int add_in_child(void) {
    fflush(stdout);
    const pid_t child = fork();
    if (child == 0) {
        const int failed = add(true);
        tn_scope_release(scope);
        exit(failed);
    }
    int status = 0;
    return waitpid(child, &status, 0) != child || status != 0;
}

static int without_float64(void) {
    if (tn_device_supports(device, TN_FLOAT64) || tn_device_supports(device, TN_COMPLEX128))
        return 1;
    tn_array *x = tn_defer(scope, tn_ones(TN_DIMS(3), TN_DEFAULT_DTYPE, device));
    tn_array *integers = tn_defer(scope, tn_astype(x, TN_INT64));
    tn_array *mean = tn_defer(scope, tn_mean(integers, TN_ALL_AXES, false));
    double value = 0;
    if (tn_dtype_of(x) != TN_FLOAT32 || tn_item(&value, mean) || value != 1) return 1;
    return tn_zeros(TN_DIMS(3), TN_FLOAT64, device) != NULL || puts(tn_error_message()) < 0;
}

/* Takes a quarter of the device at a time until that fails, frees it all, and computes. */
static int fill(void) {
    const int64_t bytes = tn_device_memory(device) / 4 - 4096;
    for (int i = 0; i < 5; i++) {
        tn_defer(scope, tn_empty(1, &bytes, TN_UINT8, TN_ROW_MAJOR, device));
    }
    if (tn_error_code() != TN_ERROR_MEMORY) return 1;
    puts(tn_error_message());
    tn_scope_clear(scope);
    return add(true);
}

static int list_components(void) {
    printf("%zu devices\n", tn_device_count());
    for (size_t i = 0; i < tn_component_count(); i++) {
        printf("%s %s: %s\n", tn_component_name(i), tn_component_found(i) ? "found" : "missing",
               tn_component_detail(i));
    }
    return tn_error_code() != TN_OK;
}

int main(int argc, char **argv) {
    if (argc != 3) return 2;
    const char *role = argv[2];
    if (strcmp(role, "components") == 0) return list_components();
    device = tn_device_find(argv[1]);
    scope = tn_scope_new();
    if (strcmp(role, "fork") == 0) return add(true) || add_in_child() || add(true);
    if (strcmp(role, "no-float64") == 0) return without_float64();
    if (strcmp(role, "fill") == 0) return fill();
    if (strcmp(role, "exit") != 0) return add(strcmp(role, "add") == 0);
    for (int i = 0; i < 200; i++) {
        if (!doubled()) return 1;
    }
    return 0;
}
