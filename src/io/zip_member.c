/* Reads a zip member's record with its zip64 field, and its content through zlib. */
#include "io/zip_member.h"

#include "core/pool.h"

#include <errno.h>
#include <string.h>

/* Offsets in a directory record, and in the header before a member's content. */
enum {
    RECORD_FLAGS = 8,
    RECORD_METHOD = 10,
    RECORD_CHECKSUM = 16,
    RECORD_PACKED_SIZE = 20,
    RECORD_SIZE = 24,
    RECORD_NAME_LENGTH = 28,
    RECORD_EXTRA_LENGTH = 30,
    RECORD_COMMENT_LENGTH = 32,
    RECORD_HEADER = 42,
    RECORD_BYTES = 46,
    HEADER_NAME_LENGTH = 26,
    HEADER_EXTRA_LENGTH = 28,
    HEADER_BYTES = 30
};

enum { ZIP64_FIELD = 1, BUFFER_BYTES = 64 << 10 };

static bool read_at(const io_input *input, void *to, size_t bytes, uint64_t offset) {
    return offset <= (uint64_t)input->bytes &&
           os_file_read_at(input->file, to, bytes, (int64_t)offset) == (int64_t)bytes;
}

bool io_zip_has_record(const io_input *input, uint64_t offset) {
    char signature[4];
    return read_at(input, signature, 4, offset) && memcmp(signature, "PK\1\2", 4) == 0;
}

/* Replaces each saturated number with the next of the zip64 field, among the fields in [at, end).
 */
static bool widen(io_zip_member *member, const io_input *input, uint64_t at, uint64_t end) {
    uint64_t *numbers[] = {&member->size, &member->packed_size, &member->header};
    if (member->size != UINT32_MAX && member->packed_size != UINT32_MAX &&
        member->header != UINT32_MAX)
        return true;
    for (uint16_t field[2]; at + sizeof field <= end; at += field[1]) {
        if (!read_at(input, field, sizeof field, at)) return false;
        at += sizeof field;
        if (field[0] != ZIP64_FIELD) continue;
        for (size_t i = 0, used = 0; i < CORE_COUNT(numbers); i++) {
            if (*numbers[i] != UINT32_MAX) continue;
            if (used + 8 > field[1] || !read_at(input, numbers[i], 8, at + used)) return false;
            used += 8;
        }
        break;
    }
    return true;
}

tn_status io_zip_describe(io_zip_member *member, const io_input *input, uint64_t record) {
    unsigned char bytes[RECORD_BYTES];
    if (read_at(input, bytes, sizeof bytes, record) && memcmp(bytes, "PK\1\2", 4) == 0) {
        uint64_t extra = record + RECORD_BYTES + io_little_endian(bytes + RECORD_NAME_LENGTH, 2);
        uint64_t end = extra + io_little_endian(bytes + RECORD_EXTRA_LENGTH, 2);
        *member = (io_zip_member){
            .encrypted = bytes[RECORD_FLAGS] & 1,
            .method = (int)io_little_endian(bytes + RECORD_METHOD, 2),
            .checksum = (uint32_t)io_little_endian(bytes + RECORD_CHECKSUM, 4),
            .size = io_little_endian(bytes + RECORD_SIZE, 4),
            .packed_size = io_little_endian(bytes + RECORD_PACKED_SIZE, 4),
            .header = io_little_endian(bytes + RECORD_HEADER, 4),
            .next_record = end + io_little_endian(bytes + RECORD_COMMENT_LENGTH, 2)};
        if (widen(member, input, extra, end)) return TN_OK;
    }
    return io_refuse(&input->source.place, " is damaged: its directory has a bad record");
}

static tn_status fail_for_memory(const io_place *place) {
    errno = ENOMEM;
    return io_fail_system(place, "read");
}

static tn_status inflate_into(io_zip_reader *reader, void *to, size_t bytes) {
    z_stream *z = &reader->inflater;
    z->next_out = to;
    z->avail_out = (uInt)bytes;
    for (int result = Z_OK; z->avail_out > 0; result = inflate(z, Z_SYNC_FLUSH)) {
        if (result == Z_MEM_ERROR) return fail_for_memory(&reader->source.place);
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

tn_status io_zip_open(io_zip_reader *reader, const io_zip_member *member, const io_input *input,
                      const io_place *place) {
    unsigned char header[HEADER_BYTES];
    if (!read_at(input, header, sizeof header, member->header) || memcmp(header, "PK\3\4", 4) != 0)
        return io_refuse(place, " is damaged: it is not where the directory says");
    uint64_t start = member->header + HEADER_BYTES +
                     io_little_endian(header + HEADER_NAME_LENGTH, 2) +
                     io_little_endian(header + HEADER_EXTRA_LENGTH, 2);
    if (start + member->packed_size > (uint64_t)input->bytes)
        return io_refuse(place, " claims more data than the file holds");
    if (!os_file_seek(input->file, (int64_t)start)) return io_fail_system(place, "read");
    *reader = (io_zip_reader){
        .source = {read_content, reader, (int64_t)member->size, *place},
        .packed = {input->source.read, input->file, (int64_t)member->packed_size, *place},
        .member = member};
    if (member->method != Z_DEFLATED) return TN_OK;

    reader->buffer = core_allocate(BUFFER_BYTES);
    if (!reader->buffer) return core_failed();
    if (inflateInit2(&reader->inflater, -MAX_WBITS) == Z_OK) return TN_OK;
    core_free(reader->buffer, BUFFER_BYTES);
    return fail_for_memory(place);
}

void io_zip_close(io_zip_reader *reader) {
    if (reader->buffer) inflateEnd(&reader->inflater);
    core_free(reader->buffer, BUFFER_BYTES);
}
