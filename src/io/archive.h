/* An archive in memory, and what a format for archives provides. */
#ifndef TENON_IO_ARCHIVE_H
#define TENON_IO_ARCHIVE_H

#include "io/file.h"

/* The largest published models have about 100,000 tensors in all, named in under 200 bytes. */
enum { IO_MAX_ENTRIES = 1 << 18, IO_MAX_NAME = 4096 };

typedef struct {
    char *name;
    tn_array *array;
} io_entry;

/* Loading has three steps: io_archive_reserve, io_archive_add for each entry and then
 * io_archive_index; the arrays come last, once all else has been checked. */
struct tn_archive {
    size_t count, capacity;
    io_entry *entries;
    io_entry **by_name;
};

tn_status io_archive_reserve(tn_archive *archive, size_t count, const io_place *place);
/* Appends an entry without an array. Refuses a name that is too long or not text. */
tn_status io_archive_add(tn_archive *archive, const char *name, size_t length,
                         const io_place *place);
/* Refuses a name that occurs twice. */
tn_status io_archive_index(tn_archive *archive, const io_place *place);

typedef struct {
    /* Fills an empty archive. After a failure the caller releases what it holds. */
    tn_status (*load)(tn_archive *archive, io_input *input, tn_device *device);
    /* Fails if the format cannot hold the entry. */
    tn_status (*check)(const io_entry *entry, const io_place *place);
    tn_status (*save)(io_output *output, const tn_archive *archive, uint64_t flags);
} io_archive_format;

/* Each exists only in a build that has its library. */
extern CORE_HIDDEN const io_archive_format io_npz, io_safetensors;

/* The format of IO_NPZ or IO_SAFETENSORS. If the build lacks it, records that and returns NULL. */
const io_archive_format *io_format_of(io_kind kind, const io_place *place);

#endif
