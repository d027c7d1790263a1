/* tenon devices: what Tenon can compute on, and which optional libraries it found. */
#include "cli.h"

static void print_device(const tn_device *device) {
    printf("%-9s ", tn_device_name(device));
    cli_print_name(stdout, tn_device_description(device));
    printf("\n          memory: %.1f GiB\n          dtypes:",
           (double)tn_device_memory(device) / (1 << 30));
    for (tn_dtype dtype = TN_BOOL; tn_dtype_name(dtype); dtype++)
        if (tn_device_supports(device, dtype))
            printf("%s %s", dtype == TN_FLOAT16 ? "\n                 " : "", tn_dtype_name(dtype));
    puts("\n");
}

static int run(char **argv) {
    if (argv[1]) return cli_misuse(&cli_devices, "unexpected argument '%s'", argv[1]);
    for (size_t i = 0; i < tn_device_count(); i++) print_device(tn_device_at(i));
    for (size_t i = 0; i < tn_component_count(); i++) {
        printf("%-14s %-10s ", tn_component_name(i), tn_component_found(i) ? "found" : "not found");
        cli_print_message(stdout, tn_component_detail(i));
        putchar('\n');
    }
    return CLI_OK;
}

const cli_command cli_devices = {"devices", "",
                                 "List the devices, and the optional drivers and libraries.",
                                 "For each that was not found, it says why.\n", run};
