/* Reads a zip archive's directory records, its members' headers and its end records. */
#include "io/npz/zip_records.h"

#include "io/common/archive.h"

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
    HEADER_FLAGS = 6,
    HEADER_PACKED_SIZE = 18,
    HEADER_SIZE = 22,
    HEADER_NAME_LENGTH = 26,
    HEADER_EXTRA_LENGTH = 28,
    HEADER_BYTES = 30
};

enum { ZIP64_FIELD = 1, ZIP64_LOCATOR_BYTES = 20, FLAG_ENCRYPTED = 1, FLAG_SIZES_FOLLOW = 8 };

/* Past any real file, and low enough that sums of two offsets cannot overflow. */
#define FAR_OFFSET ((uint64_t)1 << 61)

bool io_zip_read(io_zip *zip, void *to, size_t bytes, uint64_t offset) {
    io_input *input = zip->input;
    if (zip->failed || offset < (uint64_t)input->first || offset > 2 * FAR_OFFSET) return false;
    const int64_t end = (int64_t)(offset + bytes);
    zip->failed = io_input_reach(input, end);
    if (zip->failed || end > input->end) return false;
    zip->failed = io_input_read(input, to, bytes, (int64_t)offset, &input->place);
    return !zip->failed;
}

tn_status io_zip_refuse(const io_zip *zip, const io_place *place, const char *damage) {
    return zip->failed ? core_failed() : io_refuse(place, " is damaged: %s", damage);
}

/* It reads no more than the signature of another record, which may be shorter and end a pipe. */
static bool read_signed(io_zip *zip, const char *signature, void *to, size_t bytes,
                        uint64_t offset) {
    return io_zip_read(zip, to, 4, offset) && memcmp(to, signature, 4) == 0 &&
           io_zip_read(zip, to, bytes, offset);
}

bool io_zip_has_record(io_zip *zip, uint64_t offset) {
    char signature[4];
    return read_signed(zip, "PK\1\2", signature, sizeof signature, offset);
}

/* Replaces each saturated number with the next of the zip64 field, among the fields in [at, end).
 */
static bool widen(io_zip_member *member, io_zip *zip, uint64_t at, uint64_t end) {
    uint64_t *numbers[] = {&member->size, &member->packed_size, &member->header};
    if (member->size != UINT32_MAX && member->packed_size != UINT32_MAX &&
        member->header != UINT32_MAX)
        return true;
    for (uint16_t field[2]; at + sizeof field <= end; at += field[1]) {
        if (!io_zip_read(zip, field, sizeof field, at)) return false;
        at += sizeof field;
        if (field[0] != ZIP64_FIELD) continue;
        for (size_t i = 0, used = 0; i < CORE_COUNT(numbers); i++) {
            if (*numbers[i] != UINT32_MAX) continue;
            if (used + 8 > field[1] || !io_zip_read(zip, numbers[i], 8, at + used)) return false;
            used += 8;
        }
        break;
    }
    return true;
}

static bool read_record(io_zip_member *member, io_zip *zip, uint64_t record) {
    unsigned char bytes[RECORD_BYTES];
    if (!read_signed(zip, "PK\1\2", bytes, sizeof bytes, record)) return false;
    uint64_t extra = record + RECORD_BYTES + io_little_endian(bytes + RECORD_NAME_LENGTH, 2);
    uint64_t end = extra + io_little_endian(bytes + RECORD_EXTRA_LENGTH, 2);
    *member =
        (io_zip_member){.encrypted = bytes[RECORD_FLAGS] & FLAG_ENCRYPTED,
                        .method = (int)io_little_endian(bytes + RECORD_METHOD, 2),
                        .checksum = (uint32_t)io_little_endian(bytes + RECORD_CHECKSUM, 4),
                        .size = io_little_endian(bytes + RECORD_SIZE, 4),
                        .packed_size = io_little_endian(bytes + RECORD_PACKED_SIZE, 4),
                        .header = io_little_endian(bytes + RECORD_HEADER, 4),
                        .next_record = end + io_little_endian(bytes + RECORD_COMMENT_LENGTH, 2)};
    return widen(member, zip, extra, end);
}

tn_status io_zip_describe(io_zip_member *member, io_zip *zip, uint64_t record) {
    if (read_record(member, zip, record)) return TN_OK;
    return io_zip_refuse(zip, &zip->input->place, "its directory has a bad record");
}

tn_status io_zip_find_content(uint64_t *offset, io_zip *zip, const io_zip_member *member,
                              const char *name, size_t name_length, const io_place *place) {
    unsigned char header[HEADER_BYTES];
    if (!read_signed(zip, "PK\3\4", header, sizeof header, member->header))
        return io_zip_refuse(zip, place, "it is not where the directory says");
    char own_name[2 * IO_MAX_NAME];
    if (io_little_endian(header + HEADER_NAME_LENGTH, 2) != name_length ||
        name_length > sizeof own_name ||
        !io_zip_read(zip, own_name, name_length, member->header + HEADER_BYTES) ||
        memcmp(own_name, name, name_length) != 0)
        return io_zip_refuse(zip, place, "its header and the directory name it differently");
    *offset = member->header + HEADER_BYTES + name_length +
              io_little_endian(header + HEADER_EXTRA_LENGTH, 2);
    if (*offset + member->packed_size <= (uint64_t)zip->input->end) return TN_OK;
    return io_refuse(place, " claims more data than the file holds");
}

uint64_t io_zip_end(io_zip *zip, uint64_t offset) {
    unsigned char bytes[IO_ZIP_END_BYTES];
    /* A zip64 end record gives the size of its rest, and a locator follows it. */
    if (read_signed(zip, "PK\6\6", bytes, 12, offset)) {
        const uint64_t rest = io_little_endian(bytes + 4, 8);
        if (rest > FAR_OFFSET) return 0;
        offset += 12 + rest + ZIP64_LOCATOR_BYTES;
    }
    if (!read_signed(zip, "PK\5\6", bytes, sizeof bytes, offset)) return 0;
    return offset + sizeof bytes + io_little_endian(bytes + sizeof bytes - 2, 2);
}

/* Steps over the members. It stops early at one whose size is given only after its content. */
static uint64_t pass_members(io_zip *zip) {
    uint64_t at = 0;
    unsigned char bytes[HEADER_BYTES];
    for (size_t count = 0; count <= IO_MAX_ENTRIES; count++) {
        if (!read_signed(zip, "PK\3\4", bytes, sizeof bytes, at) ||
            bytes[HEADER_FLAGS] & FLAG_SIZES_FOLLOW)
            break;
        const uint64_t extra = at + HEADER_BYTES + io_little_endian(bytes + HEADER_NAME_LENGTH, 2);
        const uint64_t content = extra + io_little_endian(bytes + HEADER_EXTRA_LENGTH, 2);
        io_zip_member member = {.size = io_little_endian(bytes + HEADER_SIZE, 4),
                                .packed_size = io_little_endian(bytes + HEADER_PACKED_SIZE, 4)};
        if (!widen(&member, zip, extra, content) || member.packed_size > FAR_OFFSET) break;
        at = content + member.packed_size;
    }
    return at;
}

/* Python's zipfile counts offsets from the start of the whole stream, and other writers from the
 * start of the archive. Either way the lowest offset is that of the input's first byte. An archive
 * that cannot be followed to its end is taken to fill the input. */
tn_status io_zip_delimit(io_zip *zip) {
    io_input *input = zip->input;
    const uint64_t directory = pass_members(zip);
    uint64_t at = directory, first = UINT64_MAX;
    io_zip_member member;
    for (size_t count = 0; count <= IO_MAX_ENTRIES && read_record(&member, zip, at); count++) {
        if (member.header < first) first = member.header;
        at = member.next_record;
    }
    const uint64_t end = io_zip_end(zip, at);
    if (zip->failed || io_input_reach(input, end ? (int64_t)end : INT64_MAX)) return core_failed();
    input->complete = true;
    if (end == 0 || end > (uint64_t)input->end) return TN_OK;
    input->first = first < FAR_OFFSET ? (int64_t)first : 0;
    input->end = input->first + (int64_t)end;
    zip->directory = input->first + (int64_t)directory;
    return TN_OK;
}
