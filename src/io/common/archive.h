/* An archive in memory, and what a format for archives provides. */
#ifndef TENON_IO_COMMON_ARCHIVE_H
#define TENON_IO_COMMON_ARCHIVE_H

#include "io/common/input.h"
#include "io/common/output.h"

/* The largest published models have about 100,000 tensors in all, named in under 200 bytes. */
enum { IO_MAX_ENTRIES = 1 << 18, IO_MAX_NAME = 4096 };

typedef struct {
    char *name;
    tn_array *array;
    char *reason; /* why it was skipped, or NULL */
    size_t rank;  /* its place in the result, from 1; 0 if it is not wanted */
} io_entry;

/* A format loads in these steps: io_archive_reserve; io_archive_add for each entry;
 * io_archive_select; and last, once all else has been checked, an array or io_archive_skip for each
 * entry that has a rank. Its caller ends with io_archive_settle. */
struct tn_archive {
    size_t count, capacity;
    size_t unloaded; /* entries after the first `count`, which have no array */
    io_entry *entries;
    io_entry **by_name;
    /* Each is pairs of strings and then NULL, or is NULL. `skipped` borrows its strings. */
    const char **skipped;
    char **metadata;
    size_t skipped_bytes, metadata_bytes;
};

typedef struct {
    tn_device *device;
    bool lenient; /* whether an entry that is no array of Tenon's may be left unread */
    size_t count;
    const char *const *names; /* NULL for all */
} io_request;

tn_archive *io_archive_new(void);
tn_status io_archive_reserve(tn_archive *archive, size_t count, const io_place *place);
/* Appends an entry without an array. Refuses a name that is too long or not text. */
tn_status io_archive_add(tn_archive *archive, const char *name, size_t length,
                         const io_place *place);
/* Refuses a name that occurs twice. */
tn_status io_archive_index(tn_archive *archive, const io_place *place);
/* Indexes the entries, and ranks those that are wanted. Refuses a name that is not there. */
tn_status io_archive_select(tn_archive *archive, const io_request *request, const io_place *place);
/* Turns the failure just recorded about `place` into the entry's reason, if the request allows. */
tn_status io_archive_skip(io_entry *entry, const io_request *request, const io_place *place);
/* Leaves only the loaded entries in view, by rank. */
tn_status io_archive_settle(tn_archive *archive, const io_place *place);

/* Makes room for so many keys and values, which io_copy_text then gives, in order. */
tn_status io_archive_reserve_metadata(tn_archive *archive, size_t pairs);
char *io_copy_text(const char *text, size_t length);

typedef struct {
    /* Fills an empty archive, and sets input->used. After a failure the caller releases what the
     * archive holds. */
    tn_status (*load)(tn_archive *archive, io_input *input, const io_request *request);
    /* Fails if the format cannot hold the entry. */
    tn_status (*check)(const io_entry *entry, const io_place *place);
    /* `metadata` is as for tn_file_save, and has been checked. */
    tn_status (*save)(io_output *output, const tn_archive *archive, const char *const *metadata,
                      uint64_t flags);
} io_archive_format;

/* The last two exist only in a build that has their libraries. */
extern CORE_HIDDEN const io_archive_format io_npy, io_npz, io_safetensors;

/* If the build lacks the format, records that and returns NULL. */
const io_archive_format *io_format_of(tn_file_format format, const io_place *place);

#endif
