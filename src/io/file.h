/* Files as streams: reading one of known size, and replacing one completely or not at all. */
#ifndef TENON_IO_FILE_H
#define TENON_IO_FILE_H

#include "io/stream.h"
#include "os/files.h"

#include <stdio.h>

typedef enum { IO_UNKNOWN, IO_NPY, IO_NPZ, IO_SAFETENSORS } io_kind;

/* The kind that a path's extension promises. */
io_kind io_kind_of_path(const char *path);

typedef struct {
    FILE *file;
    io_source source; /* all of the file */
    int64_t bytes;
    io_kind kind; /* judged by the first bytes */
} io_input;

/* Opens a regular file. Only after success does the input need io_input_close. */
tn_status io_input_open(io_input *input, const char *function, const char *path);
void io_input_close(io_input *input);
/* Refuses the file, saying what it is and what was expected: "a .npy file". */
tn_status io_input_refuse(const io_input *input, const char *expected);

typedef struct {
    os_draft draft;
    io_sink sink;
} io_output;

/* Starts the replacement of a file. Only after success does the output need io_output_close. */
tn_status io_output_open(io_output *output, const char *function, const char *path);
/* Puts the new content in place if status is TN_OK, and discards it otherwise. Returns the first
 * failure. */
tn_status io_output_close(io_output *output, tn_status status);

/* Records the failure of a call that set errno. */
tn_status io_fail_system(const io_place *place, const char *what);

#endif
