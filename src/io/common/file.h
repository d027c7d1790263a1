/* What reading and writing files have in common. */
#ifndef TENON_IO_COMMON_FILE_H
#define TENON_IO_COMMON_FILE_H

#include "io/common/stream.h"
#include "os/files.h"

/* The format that a path's extension promises, or TN_FILE_BY_NAME. */
tn_file_format io_format_of_path(const char *path);

/* Refuses NULL, and a struct that is too short. */
tn_status io_check_struct(const char *function, const tn_file *file);
/* Checks that the fields agree. `streamed` says whether it has the callback that the caller needs.
 */
tn_status io_check_file(const char *function, const tn_file *file, bool streamed);
io_place io_place_of(const char *function, const tn_file *file);

/* Only a regular file has a size to check claims against, or can be replaced. */
tn_status io_check_regular(const os_file_facts *facts, const io_place *place);
/* Records the failure of a call that set errno. */
tn_status io_fail_system(const io_place *place, const char *what);
tn_status io_fail_memory(const io_place *place);

/* Bytes that are held in memory while their number grows. It starts as zeros. */
typedef struct {
    char *data; /* for free() */
    size_t length, capacity;
} io_spool;

/* Makes the capacity at least that much, or returns false. */
bool io_spool_reserve(io_spool *spool, size_t bytes);

#endif
