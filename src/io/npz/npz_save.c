/* Writes .npz files through minizip, which goes back to fill in each member's header. A block or a
 * stream is written in order, so there a member waits in memory until it is complete. */
#include "io/npz/npz.h"

#include "io/npy/npy.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <zip.h>

enum { FLAG_UTF8 = 1 << 11, MADE_ON_UNIX = 3 << 8 | 45 };

/* minizip's file. */
typedef struct {
    zipFile zip;
    io_output *output;
    io_spool waiting;     /* what follows the bytes that the output has, unless that is a draft */
    size_t position, end; /* in the whole file */
    bool failed;
} target;

static voidpf open_target(voidpf self, const void *path, int mode) {
    (void)path, (void)mode;
    return self;
}

static int target_failed(voidpf self, voidpf stream) {
    (void)stream;
    return ((target *)self)->failed;
}

static ZPOS64_T tell_target(voidpf self, voidpf stream) {
    (void)stream;
    return ((target *)self)->position;
}

static long seek_target(voidpf self, voidpf stream, ZPOS64_T offset, int origin) {
    (void)stream;
    target *t = self;
    FILE *draft = t->output->draft.file;
    t->failed |= origin != ZLIB_FILEFUNC_SEEK_SET || offset < t->output->written ||
                 offset > t->end || (draft && !os_file_seek(draft, (int64_t)offset));
    if (t->failed) return -1;
    t->position = offset;
    return 0;
}

static bool hold(target *t, const void *from, size_t bytes) {
    const size_t at = t->position - t->output->written;
    if (!io_spool_reserve(&t->waiting, at + bytes)) return false;
    memcpy(t->waiting.data + at, from, bytes);
    return true;
}

/* Only `failed` tells of a failure: minizip leaks a member's record if its header is not written.
 */
static uLong write_target(voidpf self, voidpf stream, const void *from, uLong bytes) {
    (void)stream;
    target *t = self;
    FILE *draft = t->output->draft.file;
    if (t->failed || bytes == 0) return bytes;
    t->failed = draft ? fwrite(from, 1, bytes, draft) != bytes : !hold(t, from, bytes);
    t->position += bytes;
    if (t->position > t->end) t->end = t->position;
    return bytes;
}

static tn_status pass_on(target *t) {
    io_output *output = t->output;
    if (t->failed) return io_fail_system(&output->sink.place, "written");
    if (output->draft.file) return TN_OK;
    return io_write(&output->sink, t->waiting.data, t->end - output->written);
}

static tn_status write_member(io_sink *sink, const void *from, size_t bytes) {
    const target *t = sink->context;
    if (zipWriteInFileInZip(t->zip, from, (unsigned)bytes) == ZIP_OK && !t->failed) return TN_OK;
    return io_fail_system(&sink->place, "written");
}

static tn_status save_member(io_sink *sink, const io_entry *entry, bool deflate) {
    zipFile zip = ((target *)sink->context)->zip;
    char name[IO_MAX_NAME + sizeof IO_NPZ_SUFFIX];
    (void)snprintf(name, sizeof name, "%s" IO_NPZ_SUFFIX, entry->name);
    /* A fixed date, so that equal arrays give equal files. */
    const zip_fileinfo info = {.tmz_date = {.tm_mday = 1, .tm_year = 1980},
                               .external_fa = 0100644UL << 16};
    /* Half of the plain limit leaves room for the header, and for data that deflate expands. */
    bool zip64 = entry->array->size * core_item_size(entry->array->dtype) > INT32_MAX;
    if (zipOpenNewFileInZip4_64(zip, name, &info, NULL, 0, NULL, 0, NULL, deflate ? Z_DEFLATED : 0,
                                deflate ? Z_DEFAULT_COMPRESSION : 0, 0, -MAX_WBITS, DEF_MEM_LEVEL,
                                Z_DEFAULT_STRATEGY, NULL, 0, MADE_ON_UNIX, FLAG_UTF8, zip64))
        return io_fail_system(&sink->place, "written");
    tn_status status = io_npy_write(sink, entry->array);
    if (zipCloseFileInZip(zip) && !status) return io_fail_system(&sink->place, "written");
    return status;
}

static tn_status save(io_output *output, const tn_archive *archive, const char *const *metadata,
                      uint64_t flags) {
    (void)metadata;
    target t = {.output = output};
    zlib_filefunc64_def functions = {.zopen64_file = open_target,
                                     .zwrite_file = write_target,
                                     .ztell64_file = tell_target,
                                     .zseek64_file = seek_target,
                                     .zclose_file = target_failed,
                                     .zerror_file = target_failed,
                                     .opaque = &t};
    errno = 0;
    t.zip = zipOpen2_64("", APPEND_STATUS_CREATE, NULL, &functions);
    io_sink sink = {write_member, &t, output->sink.place};
    if (!t.zip) return io_fail_system(&sink.place, "written");
    tn_status status = TN_OK;
    for (size_t i = 0; i < archive->count && !status; i++) {
        status = save_member(&sink, &archive->entries[i], flags & TN_ARCHIVE_DEFLATE);
        if (!status) status = pass_on(&t);
    }
    if (zipClose(t.zip, NULL) && !status) status = io_fail_system(&sink.place, "written");
    if (!status) status = pass_on(&t);
    if (!status) output->written = t.end;
    free(t.waiting.data);
    return status;
}

const io_archive_format io_npz = {io_npz_load, io_npy_check, save};
