/* Paths and entry names as text: checking them, and quoting them safely in messages. */
#ifndef TENON_IO_COMMON_NAMES_H
#define TENON_IO_COMMON_NAMES_H

#include "core/base.h"

/* Text between single quotes, with everything that could steer a terminal escaped. Long text
 * loses its middle, so that a message always has room for its cause. */
typedef struct {
    char text[256];
} io_quoted;

io_quoted io_quote_bytes(const char *text, size_t length);
io_quoted io_quote(const char *text);

/* How a message about a file starts: "load: 'a.npy'", or "archive_load: 'a.npz', entry 'x'". */
typedef struct {
    char text[2 * sizeof(io_quoted) + 32];
} io_place;

io_place io_place_of_file(const char *function, const char *path);
io_place io_place_of_entry(const io_place *file, const char *name);

/* Whether the bytes are well-formed UTF-8 without a NUL. */
bool io_is_text(const char *text, size_t length);
/* Compares without regard to ASCII case. `extension` is in lower case. */
bool io_has_extension(const char *path, const char *extension);

#endif
