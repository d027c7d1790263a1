/* tenon show: the dtype, shape, order and values of the arrays in a file. */
#include "cli.h"

#include <stdlib.h>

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

/* Starts a paragraph, with an empty line unless it is the first. */
static void begin(const char *label, const char *name, size_t *paragraphs) {
    printf("%s%s", (*paragraphs)++ ? "\n" : "", label);
    cli_print_name(stdout, name);
    putchar('\n');
}

static int print_archive(const tn_archive *archive) {
    size_t paragraphs = 0;
    for (size_t i = 0; i < tn_archive_count(archive); i++) {
        begin("name:  ", tn_archive_name(archive, i), &paragraphs);
        if (print_array(tn_archive_at(archive, i))) return CLI_FAILED;
    }
    for (const char *const *pair = tn_archive_skipped(archive); *pair; pair += 2) {
        begin("name:  ", pair[0], &paragraphs);
        printf("skipped: it %s\n", pair[1]);
    }
    if (paragraphs == 0) puts("no arrays");
    return CLI_OK;
}

static void print_metadata(const char *const *pairs) {
    if (*pairs) puts("\nmetadata:");
    for (; *pairs; pairs += 2) {
        fputs("  ", stdout);
        cli_print_name(stdout, pairs[0]);
        fputs(": ", stdout);
        cli_print_name(stdout, pairs[1]);
        putchar('\n');
    }
}

static int run(char **argv) {
    cli_line line = cli_line_of(&cli_show, argv, NULL);
    if (cli_next_option(&line)) return CLI_MISUSED;
    if (line.count == 0) return cli_misuse(&cli_show, "expected one file, but got none");
    tn_file file = {.struct_size = sizeof file, .path = line.operands[0]};
    const size_t count = (size_t)line.count - 1;
    const char *const *names = count ? (const char *const *)line.operands + 1 : NULL;
    tn_archive *archive = tn_file_load(&file, count, names, tn_cpu());
    if (!archive) return cli_fail_library();
    const int status = file.format == TN_FILE_NPY ? print_array(tn_archive_at(archive, 0))
                                                  : print_archive(archive);
    if (!status && !names) print_metadata(tn_archive_metadata(archive));
    tn_archive_release(archive);
    return status;
}

const cli_command cli_show = {"show", " FILE [NAME...]",
                              "Print the dtype, shape, order and values of a file's arrays.",
                              "FILE is a .npy, .npz or .safetensors file, whatever it is called. "
                              "With NAMEs, only those arrays\n"
                              "are read. Without, the entries that Tenon cannot load are listed "
                              "too, and so is the metadata.\n"
                              "A large array is shown by its edges.\n",
                              run};
