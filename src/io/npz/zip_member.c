/* Reads a zip member's content, through zlib if it is deflated. */
#include "io/npz/zip_member.h"

#include "core/pool.h"

enum { BUFFER_BYTES = 64 << 10 };

static tn_status inflate_into(io_zip_reader *reader, void *to, size_t bytes) {
    z_stream *z = &reader->inflater;
    z->next_out = to;
    z->avail_out = (uInt)bytes;
    for (int result = Z_OK; z->avail_out > 0; result = inflate(z, Z_SYNC_FLUSH)) {
        if (result == Z_MEM_ERROR) return io_fail_memory(&reader->source.place);
        if (result != Z_OK)
            return io_refuse(&reader->source.place,
                             " is damaged: its data is corrupt or ends early");
        if (z->avail_in > 0) continue;
        z->next_in = reader->buffer;
        z->avail_in = (uInt)core_min(reader->packed.left, BUFFER_BYTES);
        if (io_read(&reader->packed, reader->buffer, z->avail_in)) return core_failed();
    }
    return TN_OK;
}

static tn_status read_content(io_source *source, void *to, size_t bytes) {
    io_zip_reader *reader = source->context;
    if (reader->buffer ? inflate_into(reader, to, bytes) : io_read(&reader->packed, to, bytes))
        return core_failed();
    reader->checksum = crc32(reader->checksum, to, (uInt)bytes);
    if (source->left > 0 || reader->checksum == reader->member->checksum) return TN_OK;
    return io_refuse(&source->place, " is damaged: its checksum is wrong");
}

tn_status io_zip_open(io_zip_reader *reader, io_zip *zip, const io_zip_member *member,
                      const char *name, size_t name_length, const io_place *place) {
    uint64_t start = 0;
    if (io_zip_find_content(&start, zip, member, name, name_length, place)) return core_failed();
    *reader = (io_zip_reader){.source = {.read = read_content,
                                         .context = reader,
                                         .left = (int64_t)member->size,
                                         .place = *place},
                              .packed = io_input_source(zip->input, (int64_t)start, place),
                              .member = member};
    reader->packed.left = (int64_t)member->packed_size;
    reader->packed.end = (int64_t)start + reader->packed.left;
    if (member->method != Z_DEFLATED) return TN_OK;

    reader->buffer = core_allocate(BUFFER_BYTES);
    if (!reader->buffer) return core_failed();
    if (inflateInit2(&reader->inflater, -MAX_WBITS) == Z_OK) return TN_OK;
    core_free(reader->buffer, BUFFER_BYTES);
    return io_fail_memory(place);
}

void io_zip_close(io_zip_reader *reader) {
    if (reader->buffer) inflateEnd(&reader->inflater);
    core_free(reader->buffer, BUFFER_BYTES);
}
