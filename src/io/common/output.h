/* A tn_file that is being written, in order. */
#ifndef TENON_IO_COMMON_OUTPUT_H
#define TENON_IO_COMMON_OUTPUT_H

#include "io/common/file.h"

typedef struct {
    io_sink sink;
    tn_file *file;
    os_draft draft; /* its file is NULL for a block or a stream */
    size_t written;
} io_output;

/* Only after success does the output need io_output_close. It stays where it is until then. */
tn_status io_output_open(io_output *output, const char *function, tn_file *file);
/* Puts the new content at its path if status is TN_OK, and discards it otherwise. Sets the file's
 * length. Returns the first failure. */
tn_status io_output_close(io_output *output, tn_status status);

#endif
