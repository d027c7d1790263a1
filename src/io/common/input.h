/* A tn_file that is being read, at any offset. Its first byte is at offset `first`. */
#ifndef TENON_IO_COMMON_INPUT_H
#define TENON_IO_COMMON_INPUT_H

#include "io/common/file.h"

enum { IO_START_BYTES = 9, IO_WINDOW_BYTES = 4096 };

typedef struct {
    io_place place;
    tn_file_format format; /* judged by the first bytes; TN_FILE_BY_NAME if they fit none */
    /* The bytes known to be there. `first` is 0 unless a format counts from elsewhere. */
    int64_t first, end;
    bool complete; /* whether `end` is final; if not, io_input_reach may move it */
    bool shared;   /* whether other things may follow the file, as in a stream or a block */
    int64_t used;  /* the reader sets it to the offset after the file */

    /* Private to input.c. */
    const tn_file *file;
    char start[IO_START_BYTES]; /* padded with zeros */
    FILE *opened;
    io_spool spool;
    bool may_seek; /* the stream has that callback, and has not turned out to be a pipe */
    bool seeks;    /* it has been measured, and is read in place */
    int64_t origin, position; /* the stream's offset at the start, and how far it has moved */
    int64_t window_start, window_end;
    char window[IO_WINDOW_BYTES];
} io_input;

/* Only after success does the input need io_input_close. It stays where it is until then. */
tn_status io_input_open(io_input *input, const char *function, const tn_file *file);
/* Leaves a stream at `used` if status is TN_OK, and otherwise where it was, as far as it can seek.
 * Returns the first failure. */
tn_status io_input_close(io_input *input, tn_status status);

/* Moves `end` to at least that offset, if the input is so long. */
tn_status io_input_reach(io_input *input, int64_t offset);
/* Reads bytes that lie within [first, end). */
tn_status io_input_read(io_input *input, void *to, size_t bytes, int64_t offset,
                        const io_place *place);
/* The input from an offset on. */
io_source io_input_source(io_input *input, int64_t offset, const io_place *place);

/* Refuses the file, saying what it is and what was expected: "a .npy file". */
tn_status io_input_refuse(const io_input *input, const char *expected);

#endif
