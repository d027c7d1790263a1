/* Bytes that come from or go to a file or an entry of one, and arrays' elements through them. Every
 * format reads from an io_source and writes to an io_sink. A source knows how many bytes it has
 * left, so each claimed size is checked before anything is allocated. */
#ifndef TENON_IO_COMMON_STREAM_H
#define TENON_IO_COMMON_STREAM_H

#include "core/array.h"
#include "core/error.h"
#include "io/common/names.h"

/* Bytes in order, whose number is known before any is read. */
typedef struct io_source {
    /* Reads exactly that many bytes, at most IO_CHUNK_BYTES, or records a failure. `left` no longer
     * counts them. */
    tn_status (*read)(struct io_source *source, void *to, size_t bytes);
    /* Raises `left` to that many bytes if they are there. NULL where `left` is all there is. */
    tn_status (*extend)(struct io_source *source, int64_t bytes);
    void *context;
    int64_t left;
    int64_t end; /* in an input, the offset at which `left` runs out */
    io_place place;
} io_source;

typedef struct io_sink {
    /* Writes all the bytes, at most IO_CHUNK_BYTES, or records a failure. */
    tn_status (*write)(struct io_sink *sink, const void *from, size_t bytes);
    void *context;
    io_place place;
} io_sink;

/* The most that is moved at once, and so all that a load or save needs beside the array. Large
 * enough to hide a GPU transfer's latency. */
enum { IO_CHUNK_BYTES = 4 << 20 };

/* How a file lays out an array. */
typedef struct {
    /* After a refusal, the last two say that the cause is no damage: an array has a dtype that
     * Tenon lacks or too many axes, or the content is something else. */
    enum { IO_ARRAY, IO_FOREIGN_ARRAY, IO_NO_ARRAY } content;
    tn_dtype dtype;
    tn_order order;
    bool big_endian;
    int ndim;
    int64_t shape[TN_MAX_DIMS];
} io_stored;

/* A failure that concerns the content at a place. */
#define io_refuse(place, format, ...)                                                              \
    core_fail(TN_ERROR_FORMAT, "%s" format, (place)->text, ##__VA_ARGS__)

/* Makes `left` count that many bytes, if the source has them. */
tn_status io_expect(io_source *source, int64_t bytes);
/* Refuses a source that has fewer bytes left. */
tn_status io_read(io_source *source, void *to, size_t bytes);
tn_status io_write(io_sink *sink, const void *from, size_t bytes);
/* The little-endian number in `count` bytes. */
uint64_t io_little_endian(const void *bytes, size_t count);

/* The bytes of the elements. Refuses a shape whose sizes or strides would overflow. */
tn_status io_stored_bytes(int64_t *bytes, const io_stored *stored, const io_place *place);
/* Checks the size against the source before it allocates. */
tn_array *io_read_elements(io_source *source, const io_stored *stored, tn_device *device);
/* Writes x densely and little-endian, whatever its strides and device. */
tn_status io_write_elements(io_sink *sink, const tn_array *x, tn_order order);

#endif
