/* tenon show: the dtype, shape, order and values of the arrays in a file. */
#include "cli.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* A loaded array is dense, so its order shows in any two axes that are longer than 1. */
static const char *order_of(const tn_array *x) {
    int64_t previous = INT64_MAX;
    for (int axis = 0; axis < tn_ndim(x) && tn_size(x) > 0; axis++) {
        if (tn_shape(x)[axis] == 1) continue;
        if (tn_strides(x)[axis] > previous) return "column-major";
        previous = tn_strides(x)[axis];
    }
    return "row-major";
}

/* Takes over x's reference. */
static int print_array(tn_array *x) {
    int64_t length = tn_format(NULL, 0, x);
    char *values = length < 0 ? NULL : malloc((size_t)length + 1);
    int status = CLI_OK;
    if (length >= 0 && !values)
        status = cli_fail("out of memory");
    else if (length < 0 || tn_format(values, (size_t)length + 1, x) < 0)
        status = cli_fail_library();
    else
        printf("dtype: %s\nshape: %s\norder: %s\n%s\n", tn_dtype_name(tn_dtype_of(x)),
               cli_shape_of(x).text, order_of(x), values);
    free(values);
    tn_release(x);
    return status;
}

static int print_archive(const char *path) {
    tn_archive *archive = tn_archive_load(path, tn_cpu());
    if (!archive) return cli_fail_library();
    if (tn_archive_count(archive) == 0) puts("no arrays");
    int status = CLI_OK;
    for (size_t i = 0; i < tn_archive_count(archive) && !status; i++) {
        fputs(i ? "\nname:  " : "name:  ", stdout);
        cli_print_name(stdout, tn_archive_name(archive, i));
        putchar('\n');
        status = print_array(tn_archive_at(archive, i));
    }
    tn_archive_release(archive);
    return status;
}

static int run(int argc, char **argv) {
    if (cli_option(&cli_show, argc, argv, ":", NULL) != -1) return CLI_MISUSED;
    if (argc - optind != 1)
        return cli_misuse(&cli_show, "expected one file, but got %d", argc - optind);
    const char *path = argv[optind], *extension = strrchr(path, '.');
    if (extension && (!strcasecmp(extension, ".npz") || !strcasecmp(extension, ".safetensors")))
        return print_archive(path);
    return print_array(tn_load(path, tn_cpu()));
}

const cli_command cli_show = {
    "show", " FILE", "Print the dtype, shape, order and values of a file's arrays.",
    "FILE is an archive if it ends in .npz or .safetensors, and otherwise a .npy file.\n"
    "A large array is shown by its edges.\n",
    run};
