/* The .safetensors format, through Jansson: a length, a JSON header, then the arrays' bytes without
 * gaps, row-major and little-endian. */
#include "io/archive.h"

#include "core/pool.h"

#include <errno.h>
#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_HEADER = 100000000, /* the format's own limit */
    /* A parsed value takes up to 70 times its text, so values are counted before the parse. An
     * entry has three containers, and four commas more than it has axes. */
    MAX_CONTAINERS = 3 * IO_MAX_ENTRIES + 2,
    MAX_COMMAS = 12 * IO_MAX_ENTRIES,
    LENGTH_BYTES = 8
};

static const char metadata_key[] = "__metadata__";

/* The format has no complex128. */
static const char *const codes[CORE_DTYPE_COUNT] = {
    [TN_BOOL] = "BOOL",   [TN_INT8] = "I8",      [TN_INT16] = "I16",     [TN_INT32] = "I32",
    [TN_INT64] = "I64",   [TN_UINT8] = "U8",     [TN_UINT16] = "U16",    [TN_UINT32] = "U32",
    [TN_UINT64] = "U64",  [TN_FLOAT16] = "F16",  [TN_BFLOAT16] = "BF16", [TN_FLOAT32] = "F32",
    [TN_FLOAT64] = "F64", [TN_COMPLEX64] = "C64"};

/* Where an entry's bytes lie, counted from the end of the header. */
typedef struct {
    json_int_t begin, end;
    json_t *description;
    io_entry *entry;
} extent;

static tn_status check_header_size(uint64_t length, const io_place *place) {
    if (length <= MAX_HEADER) return TN_OK;
    return io_refuse(place, " has a .safetensors header of %" PRIu64 " bytes, but the limit is %d",
                     length, MAX_HEADER);
}

static tn_status count_values(const char *text, size_t length, const io_place *place) {
    size_t containers = 0, commas = 0;
    bool quoted = false;
    for (size_t i = 0; i < length; i++) {
        if (text[i] == '"') quoted = !quoted;
        if (quoted) {
            i += text[i] == '\\';
            continue;
        }
        containers += text[i] == '{' || text[i] == '[';
        commas += text[i] == ',';
        if (containers > MAX_CONTAINERS || commas > MAX_COMMAS)
            return io_refuse(place, " has a header too large for the limit of %d entries",
                             IO_MAX_ENTRIES);
    }
    return TN_OK;
}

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
    char size[LENGTH_BYTES];
    if (io_read(source, size, sizeof size)) return NULL;
    uint64_t length = io_little_endian(size, sizeof size);
    if (check_header_size(length, &source->place)) return NULL;
    if (length > (uint64_t)source->left) {
        io_refuse(&source->place, " is cut short within its .safetensors header");
        return NULL;
    }
    char *text = core_allocate(length + 1);
    bool fits =
        text && !io_read(source, text, length) && !count_values(text, length, &source->place);
    json_t *header = fits ? parse_header(text, length, &source->place) : NULL;
    core_free(text, length + 1);
    return header;
}

/* Reads an entry's description, and checks it against itself. */
static tn_status describe(io_stored *stored, extent *where, const io_place *place) {
    const char *code;
    json_t *shape;
    if (json_unpack(where->description, "{s:s, s:o, s:[II!]}", "dtype", &code, "shape", &shape,
                    "data_offsets", &where->begin, &where->end) ||
        !json_is_array(shape))
        return io_refuse(place, ": expected a dtype, a shape and two data_offsets");
    *stored = (io_stored){.order = TN_ROW_MAJOR};
    for (tn_dtype dtype = TN_BOOL; dtype < CORE_DTYPE_COUNT; dtype++)
        if (codes[dtype] && strcmp(code, codes[dtype]) == 0) stored->dtype = dtype;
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
    if (where->begin < 0 || where->end < where->begin || where->end - where->begin != bytes)
        return io_refuse(place, " needs %" PRId64 " bytes, but its data_offsets are [%lld, %lld]",
                         bytes, where->begin, where->end);
    return TN_OK;
}

static int compare_extents(const void *first, const void *second) {
    const extent *a = first, *b = second;
    if (a->begin != b->begin) return a->begin < b->begin ? -1 : 1;
    return (a->end > b->end) - (a->end < b->end);
}

/* Enters the names, and sorts the extents, which must cover the data exactly. */
static tn_status list_entries(tn_archive *archive, extent *extents, json_t *header,
                              const io_source *source) {
    const char *name;
    json_t *description;
    json_object_foreach(header, name, description) {
        extent *where = &extents[archive->count];
        *where = (extent){.description = description, .entry = &archive->entries[archive->count]};
        if (io_archive_add(archive, name, strlen(name), &source->place)) return core_failed();
        io_place place = io_place_of_entry(&source->place, name);
        io_stored stored;
        if (describe(&stored, where, &place)) return core_failed();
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
    if (covered != source->left)
        return io_refuse(&source->place, " has more bytes than its arrays need");
    return io_archive_index(archive, &source->place);
}

static tn_status load(tn_archive *archive, io_input *input, tn_device *device) {
    io_source source = input->source;
    json_t *header = read_header(&source);
    if (!header) return core_failed();
    json_object_del(header, metadata_key);
    size_t count = json_object_size(header), bytes = (count + 1) * sizeof(extent);
    extent *extents =
        io_archive_reserve(archive, count, &source.place) ? NULL : core_allocate(bytes);
    tn_status status = extents ? list_entries(archive, extents, header, &source) : core_failed();
    for (size_t i = 0; i < count && !status; i++) {
        io_entry *entry = extents[i].entry;
        io_stored stored;
        source.place = io_place_of_entry(&input->source.place, entry->name);
        if (describe(&stored, &extents[i], &source.place) ||
            !(entry->array = io_read_elements(&source, &stored, device)))
            status = core_failed();
    }
    core_free(extents, bytes);
    json_decref(header);
    return status;
}

static tn_status check(const io_entry *entry, const io_place *place) {
    if (strcmp(entry->name, metadata_key) == 0)
        return core_fail(TN_ERROR_VALUE, "%s: the .safetensors format reserves that name",
                         place->text);
    if (codes[entry->array->dtype]) return TN_OK;
    return core_fail(TN_ERROR_DTYPE, "%s: the .safetensors format has no %s; cast it, or use .npz",
                     place->text, core_dtype_name(entry->array->dtype));
}

/* The data holds the widest elements first, so that each array is aligned in the file. */
enum { WIDEST_ITEM = 8 };

static json_t *compose_entry(const tn_array *x, json_int_t begin, json_int_t end) {
    json_t *shape = json_array();
    for (int axis = 0; axis < x->ndim; axis++) {
        if (json_array_append_new(shape, json_integer(core_shape(x)[axis])) == 0) continue;
        json_decref(shape);
        return NULL;
    }
    return json_pack("{s:s, s:o, s:[II]}", "dtype", codes[x->dtype], "shape", shape, "data_offsets",
                     begin, end);
}

/* The header, in the archive's order, as text to be freed. NULL with errno set on failure. */
static char *compose_header(const tn_archive *archive) {
    json_int_t next[WIDEST_ITEM + 1] = {0}; /* by item size: where the next such array begins */
    for (size_t i = 0; i < archive->count; i++) {
        const tn_array *x = archive->entries[i].array;
        for (int64_t item = core_item_size(x->dtype), size = 0; size < item; size++) {
            errno = EFBIG;
            if (__builtin_add_overflow(next[size], x->size * item, &next[size])) return NULL;
        }
    }
    json_t *header = json_object();
    bool failed = false;
    for (size_t i = 0; i < archive->count && !failed; i++) {
        const tn_array *x = archive->entries[i].array;
        int64_t item = core_item_size(x->dtype), begin = next[item];
        next[item] += x->size * item;
        failed = json_object_set_new(header, archive->entries[i].name,
                                     compose_entry(x, begin, next[item]));
    }
    errno = 0;
    char *text = failed ? NULL : json_dumps(header, JSON_COMPACT);
    /* Jansson overlooks a failed allocation while it writes a key. */
    if (errno == ENOMEM) {
        free(text);
        text = NULL;
    }
    json_decref(header);
    errno = ENOMEM;
    return text;
}

static tn_status write_header(io_sink *sink, const tn_archive *archive) {
    char *text = compose_header(archive);
    if (!text) return io_fail_system(&sink->place, "written");
    size_t length = strlen(text);
    uint64_t padded = (uint64_t)core_round_up((int64_t)length, WIDEST_ITEM);
    bool failed = check_header_size(padded, &sink->place) ||
                  count_values(text, length, &sink->place) ||
                  io_write(sink, &padded, LENGTH_BYTES) || io_write(sink, text, length) ||
                  io_write(sink, "       ", padded - length);
    free(text);
    return failed ? core_failed() : TN_OK;
}

static tn_status save(io_output *output, const tn_archive *archive, uint64_t flags) {
    (void)flags;
    tn_status status = write_header(&output->sink, archive);
    for (int64_t item = WIDEST_ITEM; item > 0; item /= 2)
        for (size_t i = 0; i < archive->count && !status; i++)
            if (core_item_size(archive->entries[i].array->dtype) == item)
                status = io_write_elements(&output->sink, archive->entries[i].array, TN_ROW_MAJOR);
    return status;
}

const io_archive_format io_safetensors = {load, check, save};
