/* The .npz format, through minizip: a zip archive of .npy files, stored or deflated. */
#include "io/archive.h"
#include "io/npy.h"
#include "io/zip_member.h"

#include <errno.h>
#include <string.h>
#include <unzip.h>
#include <zip.h>

static const char suffix[] = ".npy";

enum {
    SUFFIX_BYTES = sizeof suffix - 1,
    MAX_INFLATION = 1032, /* a match of 258 bytes in two bits */
    END_RECORD_BYTES = 22,
    SATURATED_COUNT = 0xffff,
    FLAG_UTF8 = 1 << 11,
    MADE_ON_UNIX = 3 << 8 | 45
};

static voidpf lend_file(voidpf file, const void *path, int mode) {
    (void)path, (void)mode;
    return file;
}

static int keep_file(voidpf file, voidpf stream) {
    (void)file, (void)stream;
    return 0;
}

/* Lets minizip use a file that is open already, and leave it open. */
static zlib_filefunc64_def borrow(FILE *file) {
    zlib_filefunc64_def functions;
    fill_fopen64_filefunc(&functions);
    functions.zopen64_file = lend_file;
    functions.zclose_file = keep_file;
    functions.opaque = file;
    return functions;
}

typedef struct {
    io_input *input;
    unzFile zip;
    uint64_t listed;  /* how many members the end record claims */
    uint64_t visited; /* how many have been current */
    bool ended;
    io_zip_member member; /* the current one */
    size_t name_length;
    char name[IO_MAX_NAME + SUFFIX_BYTES + 1];
} reader;

/* minizip reports damage, a failed read and want of memory alike, and errno tells them apart. */
static tn_status fail_reading(const reader *r, const char *damage) {
    const io_place *place = &r->input->source.place;
    if (errno == ENOMEM || ferror(r->input->file)) return io_fail_system(place, "read");
    return io_refuse(place, " is damaged: %s", damage);
}

/* Without zip64 records the count stops at 65,535, and minizip writes such files. */
static bool has_next(const reader *r) {
    if (r->listed != SATURATED_COUNT || r->visited < r->listed) return r->visited < r->listed;
    return io_zip_has_record(r->input, r->member.next_record);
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
        if (io_zip_describe(&r->member, r->input, unzGetOffset64(r->zip))) return core_failed();
    } while (r->member.size == 0 && name_ends_in(r, "/"));
    return TN_OK;
}

/* `room` is how much of the file the earlier members leave. Members that share bytes could
 * otherwise multiply a small file without bound. */
static tn_status check_member(const io_zip_member *member, uint64_t *room, const io_place *place) {
    bool deflated = member->method == Z_DEFLATED;
    if (member->encrypted) return io_refuse(place, " is encrypted");
    if (!deflated && member->method != 0)
        return io_refuse(place, " is neither stored nor deflated");
    if (member->packed_size > *room ||
        member->size > member->packed_size * (deflated ? MAX_INFLATION : 1))
        return io_refuse(place, " claims more data than the file holds");
    *room -= member->packed_size;
    return TN_OK;
}

/* Checks the directory, and enters the names. */
static tn_status list_members(reader *r, tn_archive *archive) {
    const io_place *place = &r->input->source.place;
    uint64_t room = (uint64_t)r->input->bytes, count = r->listed;
    tn_status status = TN_OK;
    if (r->listed == SATURATED_COUNT) {
        while (!status && !r->ended && r->visited <= IO_MAX_ENTRIES) status = advance(r);
        count = r->visited;
        r->visited = 0;
    }
    if (!status) status = io_archive_reserve(archive, count, place);
    while (!status && !(status = advance(r)) && !r->ended) {
        size_t length = r->name_length - (name_ends_in(r, suffix) ? SUFFIX_BYTES : 0);
        if (io_archive_add(archive, r->name, length, place)) return core_failed();
        io_place entry = io_place_of_entry(place, archive->entries[archive->count - 1].name);
        status = check_member(&r->member, &room, &entry);
    }
    if (status) return status;
    /* minizip reads zeros where an end record is cut short, and believes a count that is low. */
    uint64_t end = r->member.next_record;
    if (r->visited == 0 || io_zip_has_record(r->input, end) ||
        end + END_RECORD_BYTES > (uint64_t)r->input->bytes)
        return io_refuse(place,
                         " is damaged: its end record is cut short or miscounts the entries");
    return io_archive_index(archive, place);
}

static tn_status load_member(const reader *r, io_entry *entry, tn_device *device) {
    io_place place = io_place_of_entry(&r->input->source.place, entry->name);
    io_zip_reader content;
    if (io_zip_open(&content, &r->member, r->input, &place)) return core_failed();
    entry->array = io_npy_read(&content.source, device);
    io_zip_close(&content);
    if (!entry->array) return core_failed();
    /* Only a member that is read to its end has its checksum compared. */
    return content.source.left ? io_refuse(&place, " has more bytes than its array needs") : TN_OK;
}

/* minizip cannot open an archive that is only an end record. */
static bool is_empty_archive(const io_input *input) {
    static const char empty[END_RECORD_BYTES] = "PK\5\6";
    char start[sizeof empty - 2]; /* less the length of a comment */
    return input->bytes >= (int64_t)sizeof empty &&
           os_file_read_at(input->file, start, sizeof start, 0) == sizeof start &&
           memcmp(start, empty, sizeof start) == 0;
}

static tn_status load(tn_archive *archive, io_input *input, tn_device *device) {
    const io_place *place = &input->source.place;
    if (is_empty_archive(input)) return io_archive_reserve(archive, 0, place);
    zlib_filefunc64_def functions = borrow(input->file);
    errno = 0;
    reader r = {.input = input, .zip = unzOpen2_64("", &functions)};
    if (!r.zip) return fail_reading(&r, "expected a zip directory at its end");
    unz_global_info64 whole;
    unzGetGlobalInfo64(r.zip, &whole);
    r.listed = whole.number_entry;

    tn_status status = list_members(&r, archive);
    r.visited = 0;
    for (size_t i = 0; i < archive->count && !status; i++)
        if (!(status = advance(&r))) status = load_member(&r, &archive->entries[i], device);
    unzClose(r.zip);
    return status;
}

static tn_status check(const io_entry *entry, const io_place *place) {
    return io_npy_check(entry->array, place);
}

static tn_status write_member(io_sink *sink, const void *from, size_t bytes) {
    if (zipWriteInFileInZip(sink->context, from, (unsigned)bytes) == ZIP_OK) return TN_OK;
    return io_fail_system(&sink->place, "written");
}

static tn_status save_member(io_sink *sink, const io_entry *entry, bool deflate) {
    char name[IO_MAX_NAME + sizeof suffix];
    (void)snprintf(name, sizeof name, "%s%s", entry->name, suffix);
    /* A fixed date, so that equal arrays give equal files. */
    const zip_fileinfo info = {.tmz_date = {.tm_mday = 1, .tm_year = 1980},
                               .external_fa = 0100644UL << 16};
    /* Half of the plain limit leaves room for the header, and for data that deflate expands. */
    bool zip64 = entry->array->size * core_item_size(entry->array->dtype) > INT32_MAX;
    if (zipOpenNewFileInZip4_64(sink->context, name, &info, NULL, 0, NULL, 0, NULL,
                                deflate ? Z_DEFLATED : 0, deflate ? Z_DEFAULT_COMPRESSION : 0, 0,
                                -MAX_WBITS, DEF_MEM_LEVEL, Z_DEFAULT_STRATEGY, NULL, 0,
                                MADE_ON_UNIX, FLAG_UTF8, zip64))
        return io_fail_system(&sink->place, "written");
    tn_status status = io_npy_write(sink, entry->array);
    if (zipCloseFileInZip(sink->context) && !status) return io_fail_system(&sink->place, "written");
    return status;
}

static tn_status save(io_output *output, const tn_archive *archive, uint64_t flags) {
    zlib_filefunc64_def functions = borrow(output->draft.file);
    errno = 0;
    zipFile zip = zipOpen2_64("", APPEND_STATUS_CREATE, NULL, &functions);
    io_sink sink = {write_member, zip, output->sink.place};
    if (!zip) return io_fail_system(&sink.place, "written");
    tn_status status = TN_OK;
    for (size_t i = 0; i < archive->count && !status; i++)
        status = save_member(&sink, &archive->entries[i], flags & TN_ARCHIVE_DEFLATE);
    if (zipClose(zip, NULL) && !status) return io_fail_system(&sink.place, "written");
    return status;
}

const io_archive_format io_npz = {load, check, save};
