/* Errors in words. Alone in its file, to ask for POSIX's strerror_r instead of GNU's. */
#undef _GNU_SOURCE              /* NOLINT(*-reserved-identifier,cert-*) */
#define _POSIX_C_SOURCE 200809L /* NOLINT(*-reserved-identifier,cert-*) */

#include "os/system.h"

#include <stdio.h>
#include <string.h>

const char *os_error_words(int code, char *words, size_t size) {
    const int failed = strerror_r(code, words, size);
    if (failed) snprintf(words, size, "Unknown error %d", code);
    return words;
}
