/* Gives a path, a block of memory and a stream one face: bytes that can be read at any offset, and
 * whose presence is known before a claim about them is believed.
 *
 * A stream is first read in order into a spool, no further than the reader asks. That is all that a
 * pipe allows, and it spares a compressed stream from rewinding for each small array. Past
 * SPOOL_BYTES, a stream that can seek is measured, and from then on read in place. */
#include "io/common/input.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Copying this much once more takes about as long as a few calls to the system. */
enum { SPOOL_BYTES = 64 << 10 };

/* Returns how many bytes came before the stream ended, or -1. */
static int64_t pull(io_input *input, char *to, size_t bytes) {
    size_t done = 0;
    while (done < bytes) {
        errno = 0;
        const int64_t count = input->file->read(input->file->context, to + done, bytes - done);
        if (count < 0 || (uint64_t)count > bytes - done) return -1;
        if (count == 0) break;
        done += (size_t)count;
        input->position += count;
    }
    return (int64_t)done;
}

static int64_t seek(const io_input *input, int64_t offset, int whence) {
    errno = 0;
    return input->file->seek(input->file->context, offset, whence);
}

static bool move_to(io_input *input, int64_t position) {
    if (position == input->position) return true;
    if ((input->seeks ? seek(input, input->origin + position, SEEK_SET)
                      : seek(input, position - input->position, SEEK_CUR)) < 0)
        return false;
    input->position = position;
    return true;
}

static tn_status measure(io_input *input) {
    const int64_t here = seek(input, 0, SEEK_CUR);
    /* A program that passes lseek cannot know whether its input will be a pipe. */
    input->may_seek = here >= 0 || errno != ESPIPE;
    if (!input->may_seek) return TN_OK;
    const int64_t end = here < 0 ? -1 : seek(input, 0, SEEK_END);
    if (end < here || here < input->position) return io_fail_system(&input->place, "measured");
    input->origin = here - input->position;
    input->end = input->position = end - input->origin;
    input->seeks = input->complete = true;
    return TN_OK;
}

tn_status io_input_reach(io_input *input, int64_t offset) {
    io_spool *spool = &input->spool;
    if (!input->complete && offset > SPOOL_BYTES && input->may_seek && measure(input))
        return core_failed();
    while (!input->complete && input->end < offset) {
        /* The spool grows with what has come, not with what is claimed. */
        const size_t bytes = (size_t)core_min(offset - input->end, IO_CHUNK_BYTES);
        if (!io_spool_reserve(spool, spool->length + bytes)) return io_fail_memory(&input->place);
        const int64_t count = pull(input, spool->data + spool->length, bytes);
        if (count < 0) return io_fail_system(&input->place, "read");
        spool->length += (size_t)count;
        input->end += count;
        input->complete = (size_t)count < bytes;
    }
    return TN_OK;
}

static tn_status fetch(io_input *input, void *to, size_t bytes, int64_t position,
                       const io_place *place) {
    const int64_t count = input->opened ? os_file_read_at(input->opened, to, bytes, position)
                          : move_to(input, position) ? pull(input, to, bytes)
                                                     : -1;
    if (count < 0) return io_fail_system(place, "read");
    return (size_t)count < bytes ? io_refuse(place, " became shorter while it was read") : TN_OK;
}

tn_status io_input_read(io_input *input, void *to, size_t bytes, int64_t offset,
                        const io_place *place) {
    if (bytes == 0) return TN_OK;
    const int64_t position = offset - input->first;
    if (!input->opened && !input->seeks) {
        const char *held = input->file->read ? input->spool.data : input->file->data;
        memcpy(to, held + position, bytes);
        return TN_OK;
    }
    if (bytes >= IO_WINDOW_BYTES) return fetch(input, to, bytes, position, place);
    if (position < input->window_start || position + (int64_t)bytes > input->window_end) {
        const int64_t count = core_min(IO_WINDOW_BYTES, input->end - offset);
        input->window_start = input->window_end = position;
        if (fetch(input, input->window, (size_t)count, position, place)) return core_failed();
        input->window_end += count;
    }
    memcpy(to, input->window + (position - input->window_start), bytes);
    return TN_OK;
}

static tn_status read_source(io_source *source, void *to, size_t bytes) {
    const int64_t offset = source->end - source->left - (int64_t)bytes;
    return io_input_read(source->context, to, bytes, offset, &source->place);
}

static tn_status extend_source(io_source *source, int64_t bytes) {
    io_input *input = source->context;
    const int64_t offset = source->end - source->left;
    if (io_input_reach(input, offset + core_min(bytes, INT64_MAX - offset))) return core_failed();
    source->end = input->end;
    source->left = input->end - offset;
    return TN_OK;
}

io_source io_input_source(io_input *input, int64_t offset, const io_place *place) {
    return (io_source){.read = read_source,
                       .extend = input->complete ? NULL : extend_source,
                       .context = input,
                       .left = input->end - offset,
                       .end = input->end,
                       .place = *place};
}

/* No file of any format is shorter than these bytes, so a stream is not read too far. */
static tn_status recognise(io_input *input) {
    char *start = input->start;
    if (io_input_reach(input, IO_START_BYTES) ||
        io_input_read(input, start, (size_t)core_min(IO_START_BYTES, input->end), 0, &input->place))
        return core_failed();
    const bool zip = memcmp(start, "PK\3\4", 4) == 0 || memcmp(start, "PK\5\6", 4) == 0;
    input->format = memcmp(start, "\x93NUMPY", 6) == 0 ? TN_FILE_NPY
                    : start[8] == '{'                  ? TN_FILE_SAFETENSORS
                    : zip                              ? TN_FILE_NPZ
                                                       : TN_FILE_BY_NAME;
    return TN_OK;
}

tn_status io_input_open(io_input *input, const char *function, const tn_file *file) {
    *input = (io_input){.place = io_place_of(function, file),
                        .end = (int64_t)file->bytes,
                        .complete = !file->read,
                        .shared = file->read || !file->path,
                        .file = file,
                        .may_seek = file->seek};
    tn_status status = TN_OK;
    if (!input->shared) {
        os_file_facts facts;
        input->opened = os_file_open(file->path, &facts);
        if (!input->opened) return io_fail_system(&input->place, "opened");
        input->end = facts.bytes;
        status = io_check_regular(&facts, &input->place);
    }
    if (!status) status = recognise(input);
    return status ? io_input_close(input, status) : TN_OK;
}

tn_status io_input_close(io_input *input, tn_status status) {
    if (input->may_seek && !move_to(input, status ? 0 : input->used - input->first) && !status)
        status = io_fail_system(&input->place, "read");
    if (input->opened) (void)fclose(input->opened);
    free(input->spool.data);
    return status;
}

/* Names what often stands in the place of an array's file. */
static const char *describe_stranger(const char *start) {
    static const char *const strangers[][2] = {
        {"version h", "looks like a Git LFS pointer; fetch the file with git lfs pull"},
        {"\x1f\x8b\x08", "is compressed with gzip; unpack it first"},
        {"\x89HDF\r\n", "is an HDF5 file"}};
    for (size_t i = 0; i < sizeof strangers / sizeof *strangers; i++)
        if (strncmp(start, strangers[i][0], strlen(strangers[i][0])) == 0) return strangers[i][1];
    return "does not start like one";
}

tn_status io_input_refuse(const io_input *input, const char *expected) {
    const char *const found[] = {[TN_FILE_BY_NAME] = describe_stranger(input->start),
                                 [TN_FILE_NPY] = "is a .npy file",
                                 [TN_FILE_NPZ] = "is a zip archive, such as a .npz file",
                                 [TN_FILE_SAFETENSORS] = "looks like a .safetensors file"};
    return io_refuse(&input->place, ": expected %s, but it %s", expected,
                     input->end ? found[input->format] : "is empty");
}
