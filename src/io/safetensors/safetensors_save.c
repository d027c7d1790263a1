/* Writes .safetensors files. */
#include "io/safetensors/safetensors.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static tn_status check(const io_entry *entry, const io_place *place) {
    if (strcmp(entry->name, IO_SAFETENSORS_METADATA) == 0)
        return core_fail(TN_ERROR_VALUE, "%s: the .safetensors format reserves that name",
                         place->text);
    if (io_safetensors_codes[entry->array->dtype]) return TN_OK;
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
    return json_pack("{s:s, s:o, s:[II]}", "dtype", io_safetensors_codes[x->dtype], "shape", shape,
                     "data_offsets", begin, end);
}

/* NULL with errno set on failure: EEXIST if a key occurs twice. */
static json_t *compose_metadata(const char *const *pairs) {
    json_t *metadata = json_object();
    for (; metadata && *pairs; pairs += 2) {
        const bool repeated = json_object_get(metadata, pairs[0]);
        if (!repeated && json_object_set_new(metadata, pairs[0], json_string(pairs[1])) == 0)
            continue;
        json_decref(metadata);
        errno = repeated ? EEXIST : ENOMEM;
        return NULL;
    }
    return metadata;
}

/* The header, in the archive's order, as text to be freed. NULL with errno set on failure. */
static char *compose_header(const tn_archive *archive, const char *const *pairs) {
    json_int_t next[WIDEST_ITEM + 1] = {0}; /* by item size: where the next such array begins */
    for (size_t i = 0; i < archive->count; i++) {
        const tn_array *x = archive->entries[i].array;
        for (int64_t item = core_item_size(x->dtype), size = 0; size < item; size++) {
            errno = EFBIG;
            if (__builtin_add_overflow(next[size], x->size * item, &next[size])) return NULL;
        }
    }
    const bool described = pairs && *pairs;
    json_t *metadata = described ? compose_metadata(pairs) : NULL;
    if (described && !metadata) return NULL;
    json_t *header = json_object();
    bool failed = described && json_object_set_new(header, IO_SAFETENSORS_METADATA, metadata);
    for (size_t i = 0; i < archive->count && !failed; i++) {
        const tn_array *x = archive->entries[i].array;
        int64_t item = core_item_size(x->dtype), begin = next[item];
        next[item] += x->size * item;
        failed = json_object_set_new(header, archive->entries[i].name,
                                     compose_entry(x, begin, next[item]));
    }
    char *text = failed ? NULL : io_safetensors_dump(header);
    json_decref(header);
    errno = ENOMEM;
    return text;
}

static tn_status write_header(io_sink *sink, const tn_archive *archive,
                              const char *const *metadata) {
    char *text = compose_header(archive, metadata);
    if (!text && errno == EEXIST)
        return core_fail(TN_ERROR_VALUE, "%s: a key occurs twice in the metadata",
                         sink->place.text);
    if (!text) return io_fail_system(&sink->place, "written");
    size_t length = strlen(text);
    uint64_t padded = (uint64_t)core_round_up((int64_t)length, WIDEST_ITEM);
    bool failed = io_safetensors_check_size(padded, &sink->place) ||
                  io_safetensors_count_values(text, length, &sink->place) ||
                  io_write(sink, &padded, IO_SAFETENSORS_LENGTH_BYTES) ||
                  io_write(sink, text, length) || io_write(sink, "       ", padded - length);
    free(text);
    return failed ? core_failed() : TN_OK;
}

static tn_status save(io_output *output, const tn_archive *archive, const char *const *metadata,
                      uint64_t flags) {
    (void)flags;
    tn_status status = write_header(&output->sink, archive, metadata);
    for (int64_t item = WIDEST_ITEM; item > 0; item /= 2)
        for (size_t i = 0; i < archive->count && !status; i++)
            if (core_item_size(archive->entries[i].array->dtype) == item)
                status = io_write_elements(&output->sink, archive->entries[i].array, TN_ROW_MAJOR);
    return status;
}

const io_archive_format io_safetensors = {io_safetensors_load, check, save};
