/* Reads .safetensors files. */
#include "io/safetensors/safetensors.h"

#include "core/pool.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Where an entry's bytes lie, counted from the end of the header. */
typedef struct {
    json_int_t begin, end;
    json_t *description;
    io_entry *entry;
} extent;

static json_t *parse_header(const char *text, size_t length, const io_place *place) {
    json_error_t error;
    errno = 0;
    json_t *header = json_loadb(text, length, JSON_REJECT_DUPLICATES, &error);
    /* Jansson can drop part of a string when memory runs out, and still succeed. */
    if (errno == ENOMEM)
        io_fail_system(place, "read");
    else if (!header)
        io_refuse(place, " has a bad .safetensors header: %s", io_quote(error.text).text);
    else
        return header;
    json_decref(header);
    return NULL;
}

static json_t *read_header(io_source *source) {
    char size[IO_SAFETENSORS_LENGTH_BYTES];
    if (io_read(source, size, sizeof size)) return NULL;
    uint64_t length = io_little_endian(size, sizeof size);
    if (io_safetensors_check_size(length, &source->place) || io_expect(source, (int64_t)length))
        return NULL;
    if (length > (uint64_t)source->left) {
        io_refuse(&source->place, " is cut short within its .safetensors header");
        return NULL;
    }
    char *text = core_allocate(length + 1);
    bool fits = text && !io_read(source, text, length) &&
                !io_safetensors_count_values(text, length, &source->place);
    json_t *header = fits ? parse_header(text, length, &source->place) : NULL;
    core_free(text, length + 1);
    return header;
}

/* Reads an entry's description, and checks it against itself. */
static tn_status describe(io_stored *stored, extent *where, const io_place *place) {
    const char *code;
    json_t *shape;
    *stored = (io_stored){.order = TN_ROW_MAJOR};
    if (json_unpack(where->description, "{s:s, s:o, s:[II!]}", "dtype", &code, "shape", &shape,
                    "data_offsets", &where->begin, &where->end) ||
        !json_is_array(shape))
        return io_refuse(place, ": expected a dtype, a shape and two data_offsets");
    if (where->begin < 0 || where->end < where->begin)
        return io_refuse(place, " has the impossible data_offsets [%lld, %lld]", where->begin,
                         where->end);
    for (tn_dtype dtype = TN_BOOL; dtype < CORE_DTYPE_COUNT; dtype++)
        if (io_safetensors_codes[dtype] && strcmp(code, io_safetensors_codes[dtype]) == 0)
            stored->dtype = dtype;
    if (!stored->dtype || json_array_size(shape) > TN_MAX_DIMS) stored->content = IO_FOREIGN_ARRAY;
    if (!stored->dtype)
        return core_fail(TN_ERROR_UNSUPPORTED, "%s has dtype %s, which Tenon lacks", place->text,
                         io_quote(code).text);
    if (json_array_size(shape) > TN_MAX_DIMS)
        return io_refuse(place, " has %zu axes, but the limit is %d", json_array_size(shape),
                         TN_MAX_DIMS);
    for (size_t axis = 0; axis < json_array_size(shape); axis++) {
        const json_t *value = json_array_get(shape, axis);
        if (!json_is_integer(value) || json_integer_value(value) < 0)
            return io_refuse(place, ": expected an extent of 0 or more for axis %zu", axis);
        stored->shape[stored->ndim++] = json_integer_value(value);
    }
    int64_t bytes;
    if (io_stored_bytes(&bytes, stored, place)) return core_failed();
    if (where->end - where->begin != bytes)
        return io_refuse(place, " needs %" PRId64 " bytes, but its data_offsets are [%lld, %lld]",
                         bytes, where->begin, where->end);
    return TN_OK;
}

static int compare_extents(const void *first, const void *second) {
    const extent *a = first, *b = second;
    if (a->begin != b->begin) return a->begin < b->begin ? -1 : 1;
    return (a->end > b->end) - (a->end < b->end);
}

/* Enters the names, and sorts the extents, which must cover the data without a gap. */
static tn_status list_entries(tn_archive *archive, extent *extents, json_t *header,
                              io_source *source, bool lenient) {
    const char *name;
    json_t *description;
    json_object_foreach(header, name, description) {
        extent *where = &extents[archive->count];
        *where = (extent){.description = description, .entry = &archive->entries[archive->count]};
        if (io_archive_add(archive, name, strlen(name), &source->place)) return core_failed();
        io_place place = io_place_of_entry(&source->place, name);
        io_stored stored;
        if ((describe(&stored, where, &place) && (!lenient || stored.content == IO_ARRAY)) ||
            io_expect(source, where->end))
            return core_failed();
        if (where->end > source->left)
            return io_refuse(&place, " claims more data than the file holds");
    }
    qsort(extents, archive->count, sizeof *extents, compare_extents);
    json_int_t covered = 0;
    for (size_t i = 0; i < archive->count; covered = extents[i++].end)
        if (extents[i].begin != covered)
            return io_refuse(&source->place, ": the data of entry %s %s",
                             io_quote(extents[i].entry->name).text,
                             extents[i].begin < covered ? "overlaps another's" : "follows a gap");
    return TN_OK;
}

/* The format allows only strings as values. Some writers use others, which are kept as JSON text.
 */
static char *copy_value(const json_t *value, const io_place *place) {
    if (json_is_string(value))
        return io_copy_text(json_string_value(value), json_string_length(value));
    char *text = io_safetensors_dump(value);
    char *copy = text ? io_copy_text(text, strlen(text)) : NULL;
    if (!text) io_fail_memory(place);
    free(text);
    return copy;
}

static tn_status take_metadata(tn_archive *archive, json_t *header, const io_place *place) {
    json_t *metadata = json_object_get(header, IO_SAFETENSORS_METADATA), *value;
    if (!metadata) return TN_OK;
    if (io_archive_reserve_metadata(archive, json_object_size(metadata))) return core_failed();
    char **next = archive->metadata;
    const char *key;
    json_object_foreach(metadata, key, value) {
        next[0] = io_copy_text(key, strlen(key));
        next[1] = next[0] ? copy_value(value, place) : NULL;
        if (!next[1]) return core_failed();
        next += 2;
    }
    json_object_del(header, IO_SAFETENSORS_METADATA);
    return TN_OK;
}

/* `start` is the offset of the data. */
static tn_status load_entry(extent *where, io_input *input, int64_t start,
                            const io_request *request) {
    io_entry *entry = where->entry;
    const io_place place = io_place_of_entry(&input->place, entry->name);
    io_stored stored;
    if (describe(&stored, where, &place)) return io_archive_skip(entry, request, &place);
    io_source source = io_input_source(input, start + where->begin, &place);
    entry->array = io_read_elements(&source, &stored, request->device);
    return entry->array ? TN_OK : core_failed();
}

static tn_status load_entries(tn_archive *archive, extent *extents, io_input *input, int64_t start,
                              const io_request *request) {
    input->used = start + (archive->count ? extents[archive->count - 1].end : 0);
    if (!input->shared && input->used != input->end)
        return io_refuse(&input->place, " has more bytes than its arrays need");
    tn_status status = io_archive_select(archive, request, &input->place);
    for (size_t i = 0; i < archive->count && !status; i++)
        if (extents[i].entry->rank) status = load_entry(&extents[i], input, start, request);
    return status;
}

tn_status io_safetensors_load(tn_archive *archive, io_input *input, const io_request *request) {
    io_source source = io_input_source(input, 0, &input->place);
    json_t *header = read_header(&source);
    if (!header) return core_failed();
    tn_status status = take_metadata(archive, header, &source.place);
    const size_t count = json_object_size(header), bytes = (count + 1) * sizeof(extent);
    if (!status) status = io_archive_reserve(archive, count, &source.place);
    extent *extents = status ? NULL : core_allocate(bytes);
    status =
        extents ? list_entries(archive, extents, header, &source, request->lenient) : core_failed();
    if (!status) status = load_entries(archive, extents, input, source.end - source.left, request);
    core_free(extents, bytes);
    json_decref(header);
    return status;
}
