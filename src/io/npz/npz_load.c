/* Reads .npz files. minizip finds the zip's directory and walks it; zip_member.c reads the members.
 */
#include "io/npz/npz.h"

#include "io/npy/npy.h"
#include "io/npz/zip_member.h"

#include <errno.h>
#include <string.h>
#include <unzip.h>

enum {
    SUFFIX_BYTES = sizeof IO_NPZ_SUFFIX - 1,
    MAX_INFLATION = 1032, /* a match of 258 bytes in two bits */
    SATURATED_COUNT = 0xffff
};

typedef struct {
    io_zip file;
    const io_request *request;
    uint64_t position; /* minizip's */
    unzFile zip;
    uint64_t listed;  /* how many members the end record claims */
    uint64_t visited; /* how many have been current */
    bool ended;
    bool met_npy;
    io_zip_member member; /* the current one */
    size_t name_length;
    char name[IO_MAX_NAME + SUFFIX_BYTES + 1];
} reader;

static voidpf open_reader(voidpf self, const void *path, int mode) {
    (void)path, (void)mode;
    return self;
}

static int reader_failed(voidpf self, voidpf stream) {
    (void)stream;
    return ((reader *)self)->file.failed;
}

static ZPOS64_T tell_reader(voidpf self, voidpf stream) {
    (void)stream;
    return ((reader *)self)->position;
}

static long seek_reader(voidpf self, voidpf stream, ZPOS64_T offset, int origin) {
    (void)stream;
    reader *r = self;
    r->position = offset + (origin == ZLIB_FILEFUNC_SEEK_END   ? (uint64_t)r->file.input->end
                            : origin == ZLIB_FILEFUNC_SEEK_CUR ? r->position
                                                               : 0);
    return 0;
}

/* minizip searches the last 64 KiB for end records. Before the directory it gets zeros instead. */
static uLong read_reader(voidpf self, voidpf stream, void *to, uLong bytes) {
    (void)stream;
    reader *r = self;
    const io_input *input = r->file.input;
    if (r->position >= (uint64_t)input->end) return 0;
    const int64_t count = core_min((int64_t)bytes, input->end - (int64_t)r->position);
    const size_t blank =
        (size_t)core_min(count, core_max(r->file.directory - (int64_t)r->position, 0));
    memset(to, 0, blank);
    if (blank < (size_t)count &&
        !io_zip_read(&r->file, (char *)to + blank, (size_t)count - blank, r->position + blank))
        return 0;
    r->position += (uint64_t)count;
    return (uLong)count;
}

/* minizip reports damage and want of memory alike, and errno tells them apart. */
static tn_status fail_reading(const reader *r, const char *damage) {
    const io_place *place = &r->file.input->place;
    if (errno == ENOMEM && !r->file.failed) return io_fail_memory(place);
    return io_zip_refuse(&r->file, place, damage);
}

/* Without zip64 records the count stops at 65,535, and minizip writes such files. */
static bool has_next(reader *r) {
    if (r->listed != SATURATED_COUNT || r->visited < r->listed) return r->visited < r->listed;
    return io_zip_has_record(&r->file, r->member.next_record);
}

static bool name_ends_in(const reader *r, const char *end) {
    size_t count = strlen(end);
    return r->name_length >= count && r->name_length < sizeof r->name &&
           memcmp(r->name + r->name_length - count, end, count) == 0;
}

/* Makes the next member that is not a folder current, or sets `ended`. */
static tn_status advance(reader *r) {
    do {
        r->ended = !has_next(r);
        if (r->ended) return TN_OK;
        unz_file_info64 info;
        errno = 0;
        if ((r->visited++ ? unzGoToNextFile(r->zip) : unzGoToFirstFile(r->zip)) ||
            unzGetCurrentFileInfo64(r->zip, &info, r->name, sizeof r->name - 1, NULL, 0, NULL, 0))
            return fail_reading(r, "its directory cannot be read");
        r->name_length = info.size_filename;
        if (io_zip_describe(&r->member, &r->file, unzGetOffset64(r->zip))) return core_failed();
    } while (r->member.size == 0 && name_ends_in(r, "/"));
    return TN_OK;
}

static bool is_readable(const io_zip_member *member) {
    return !member->encrypted && (member->method == 0 || member->method == Z_DEFLATED);
}

static tn_status refuse_method(const io_zip_member *member, const io_place *place) {
    return io_refuse(place, " is %s",
                     member->encrypted ? "encrypted" : "neither stored nor deflated");
}

/* `room` is how much of the file the earlier members leave. Members that share bytes could
 * otherwise multiply a small file without bound. */
static tn_status check_member(const reader *r, uint64_t *room, const io_place *place) {
    const io_zip_member *member = &r->member;
    if (!is_readable(member) && !r->request->lenient) return refuse_method(member, place);
    const uint64_t inflation = member->method == Z_DEFLATED ? MAX_INFLATION : 1;
    if (member->packed_size > *room ||
        (is_readable(member) && member->size > member->packed_size * inflation))
        return io_refuse(place, " claims more data than the file holds");
    *room -= member->packed_size;
    return TN_OK;
}

/* Checks the directory, and enters the names. */
static tn_status list_members(reader *r, tn_archive *archive) {
    const io_input *input = r->file.input;
    const io_place *place = &input->place;
    uint64_t room = (uint64_t)(input->end - input->first), count = r->listed;
    tn_status status = TN_OK;
    if (r->listed == SATURATED_COUNT) {
        while (!status && !r->ended && r->visited <= IO_MAX_ENTRIES) status = advance(r);
        count = r->visited;
        r->visited = 0;
    }
    if (!status) status = io_archive_reserve(archive, count, place);
    while (!status && !(status = advance(r)) && !r->ended) {
        size_t length = r->name_length - (name_ends_in(r, IO_NPZ_SUFFIX) ? SUFFIX_BYTES : 0);
        if (io_archive_add(archive, r->name, length, place)) return core_failed();
        io_place entry = io_place_of_entry(place, archive->entries[archive->count - 1].name);
        status = check_member(r, &room, &entry);
    }
    if (status) return status;
    /* minizip reads zeros where an end record is cut short, and believes a count that is low. */
    uint64_t end = r->member.next_record;
    if (r->visited == 0 || io_zip_has_record(&r->file, end) || r->file.failed ||
        end + IO_ZIP_END_BYTES > (uint64_t)input->end)
        return io_zip_refuse(&r->file, place,
                             "its end record is cut short or miscounts the entries");
    if (input->shared && io_zip_end(&r->file, end) != (uint64_t)input->end)
        return io_zip_refuse(&r->file, place, "its end cannot be told from what follows it");
    return io_archive_select(archive, r->request, place);
}

static tn_status load_member(reader *r, io_entry *entry) {
    io_place place = io_place_of_entry(&r->file.input->place, entry->name);
    if (!is_readable(&r->member)) {
        refuse_method(&r->member, &place);
        return io_archive_skip(entry, r->request, &place);
    }
    io_zip_reader content;
    if (io_zip_open(&content, &r->file, &r->member, r->name, r->name_length, &place))
        return core_failed();
    io_stored stored;
    if (!io_npy_read_header(&content.source, &stored))
        entry->array = io_read_elements(&content.source, &stored, r->request->device);
    io_zip_close(&content);
    r->met_npy |= stored.content != IO_NO_ARRAY;
    if (stored.content == IO_NO_ARRAY && r->request->lenient)
        io_refuse(&place, " is not a .npy file");
    if (stored.content != IO_ARRAY) return io_archive_skip(entry, r->request, &place);
    if (!entry->array) return core_failed();
    /* Only a member that is read to its end has its checksum compared. */
    return content.source.left ? io_refuse(&place, " has more bytes than its array needs") : TN_OK;
}

static tn_status load_members(reader *r, tn_archive *archive) {
    r->visited = 0;
    for (io_entry *entry = archive->entries; entry < archive->entries + archive->count; entry++)
        if (advance(r) || (entry->rank && load_member(r, entry))) return core_failed();
    if (r->met_npy || r->request->names || archive->count == 0) return TN_OK;
    /* Such as a PyTorch checkpoint, which must not pass for an empty archive. */
    return io_refuse(&r->file.input->place,
                     " is a zip archive with no .npy file to read; its first entry, %s, %s",
                     io_quote(archive->entries[0].name).text, archive->entries[0].reason);
}

/* minizip cannot open an archive that is only an end record. */
static bool is_empty_archive(io_zip *file) {
    static const char empty[IO_ZIP_END_BYTES] = "PK\5\6";
    char start[sizeof empty];
    return io_zip_read(file, start, sizeof start, 0) &&
           memcmp(start, empty, sizeof start - 6) == 0; /* less an offset and a comment's length */
}

tn_status io_npz_load(tn_archive *archive, io_input *input, const io_request *request) {
    reader r = {.file = {.input = input}, .request = request};
    if (input->shared && io_zip_delimit(&r.file)) return core_failed();
    input->used = input->end;
    if (is_empty_archive(&r.file)) {
        return io_archive_reserve(archive, 0, &input->place)
                   ? core_failed()
                   : io_archive_select(archive, request, &input->place);
    }
    zlib_filefunc64_def functions = {.zopen64_file = open_reader,
                                     .zread_file = read_reader,
                                     .ztell64_file = tell_reader,
                                     .zseek64_file = seek_reader,
                                     .zclose_file = reader_failed,
                                     .zerror_file = reader_failed,
                                     .opaque = &r};
    errno = 0;
    r.zip = unzOpen2_64("", &functions);
    if (!r.zip) return fail_reading(&r, "expected a zip directory at its end");
    unz_global_info64 whole;
    unzGetGlobalInfo64(r.zip, &whole);
    r.listed = whole.number_entry;

    tn_status status = list_members(&r, archive);
    if (!status) status = load_members(&r, archive);
    unzClose(r.zip);
    return status;
}
