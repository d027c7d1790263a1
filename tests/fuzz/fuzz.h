/* What the fuzz targets share: their input as a file, and what must hold of any outcome. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include "tenon.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void fuzz_require(bool holds) {
    if (!holds) abort();
}

/* The path of a file in memory that holds the data until the next call. */
static inline const char *fuzz_file(const uint8_t *data, size_t size) {
    static char path[32];
    static int descriptor = -1;
    if (descriptor < 0) {
        descriptor = memfd_create("input", 0);
        snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    }
    fuzz_require(ftruncate(descriptor, (off_t)size) == 0);
    fuzz_require(pwrite(descriptor, data, size, 0) == (ssize_t)size);
    return path;
}

/* A refusal blames the content, and its message is safe to print. */
static inline void fuzz_check_refusal(void) {
    fuzz_require(tn_error_code() == TN_ERROR_FORMAT || tn_error_code() == TN_ERROR_UNSUPPORTED);
    for (const char *c = tn_error_message(); *c; c++) fuzz_require((unsigned char)*c >= ' ');
    tn_error_clear();
}

/* Returns the bytes of a loaded array, which must print, and releases it. */
static inline size_t fuzz_check_array(tn_array *x) {
    char text[64];
    fuzz_require(tn_format(text, sizeof text, x) > 0);
    size_t bytes = (size_t)tn_size(x) * tn_dtype_size(tn_dtype_of(x));
    tn_release(x);
    return bytes;
}

#endif
