/* Writes to a path, a block of memory or a stream. A path gets a draft, which then replaces the
 * file whole. */
#include "io/common/output.h"

#include <errno.h>
#include <string.h>

static tn_status write_draft(io_sink *sink, const void *from, size_t bytes) {
    io_output *output = sink->context;
    output->written += bytes;
    if (fwrite(from, 1, bytes, output->draft.file) == bytes) return TN_OK;
    return io_fail_system(&sink->place, "written");
}

/* Past the block's end it only counts. */
static tn_status write_block(io_sink *sink, const void *from, size_t bytes) {
    io_output *output = sink->context;
    if (output->written + bytes <= output->file->bytes)
        memcpy((char *)output->file->data + output->written, from, bytes);
    output->written += bytes;
    return TN_OK;
}

static tn_status write_stream(io_sink *sink, const void *from, size_t bytes) {
    io_output *output = sink->context;
    for (size_t done = 0; done < bytes;) {
        errno = 0;
        const int64_t count =
            output->file->write(output->file->context, (const char *)from + done, bytes - done);
        if (count <= 0 || (uint64_t)count > bytes - done)
            return io_fail_system(&sink->place, "written");
        done += (size_t)count;
        output->written += (size_t)count;
    }
    return TN_OK;
}

tn_status io_output_open(io_output *output, const char *function, tn_file *file) {
    output->sink =
        (io_sink){file->write ? write_stream : write_block, output, io_place_of(function, file)};
    output->file = file;
    output->draft.file = NULL;
    output->written = 0;
    if (file->write || !file->path) return TN_OK;

    const io_place *place = &output->sink.place;
    output->sink.write = write_draft;
    os_file_facts old;
    if (os_file_describe(file->path, &old) && io_check_regular(&old, place)) return core_failed();
    if (os_draft_open(&output->draft, file->path)) return TN_OK;
    return io_fail_system(place, output->draft.failed);
}

tn_status io_output_close(io_output *output, tn_status status) {
    const io_place *place = &output->sink.place;
    tn_file *file = output->file;
    file->length = output->written;
    if (output->draft.file && status) {
        os_draft_discard(&output->draft);
    } else if (output->draft.file && !os_draft_commit(&output->draft)) {
        status = io_fail_system(place, output->draft.failed);
    } else if (!status && file->data && file->length > file->bytes) {
        status = core_fail(TN_ERROR_VALUE, "%s has %zu bytes, but the file needs %zu", place->text,
                           file->bytes, file->length);
    }
    return status;
}
