/* Archives of named arrays: the public functions, and what the formats have in common. An archive
 * is listed and checked in full (names, sizes, overlap) before its first array is read. A save goes
 * through the same checks, so whatever is saved loads. */
#include "io/archive.h"

#include "core/pool.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Never zero, so that an empty archive needs no case of its own. */
static size_t table_bytes(size_t capacity) {
    return (capacity + 1) * (sizeof(io_entry) + sizeof(io_entry *));
}

tn_status io_archive_reserve(tn_archive *archive, size_t count, const io_place *place) {
    if (count > IO_MAX_ENTRIES)
        return io_refuse(place, " has more than %d entries, which is the limit", IO_MAX_ENTRIES);
    archive->entries = core_allocate(table_bytes(count));
    if (!archive->entries) return core_failed();
    archive->by_name = (io_entry **)(archive->entries + count);
    archive->capacity = count;
    return TN_OK;
}

tn_status io_archive_add(tn_archive *archive, const char *name, size_t length,
                         const io_place *place) {
    if (length > IO_MAX_NAME)
        return io_refuse(place, ": entry %zu has a name of %zu bytes, but the limit is %d",
                         archive->count, length, IO_MAX_NAME);
    if (!io_is_text(name, length))
        return io_refuse(place, ": the name %s is not UTF-8 text",
                         io_quote_bytes(name, length).text);
    if (archive->count == archive->capacity) return io_refuse(place, " changed while it was read");
    char *copy = core_allocate(length + 1);
    if (!copy) return core_failed();
    memcpy(copy, name, length);
    copy[length] = '\0';
    archive->entries[archive->count++] = (io_entry){copy, NULL};
    return TN_OK;
}

static int compare_name(const void *name, const void *entry) {
    return strcmp(name, (*(io_entry *const *)entry)->name);
}

static int compare_entries(const void *a, const void *b) {
    return compare_name((*(io_entry *const *)a)->name, b);
}

tn_status io_archive_index(tn_archive *archive, const io_place *place) {
    io_entry **sorted = archive->by_name;
    for (size_t i = 0; i < archive->count; i++) sorted[i] = &archive->entries[i];
    qsort(sorted, archive->count, sizeof(io_entry *), compare_entries);
    for (size_t i = 1; i < archive->count; i++)
        if (compare_entries(&sorted[i - 1], &sorted[i]) == 0)
            return io_refuse(place, ": the name %s occurs twice", io_quote(sorted[i]->name).text);
    return TN_OK;
}

static tn_archive *archive_new(void) {
    tn_archive *archive = core_allocate(sizeof *archive);
    if (archive) *archive = (tn_archive){0};
    return archive;
}

void tn_archive_release(tn_archive *archive) {
    if (!archive) return;
    for (size_t i = 0; i < archive->count; i++) {
        core_free(archive->entries[i].name, strlen(archive->entries[i].name) + 1);
        tn_release(archive->entries[i].array);
    }
    core_free(archive->entries, table_bytes(archive->capacity));
    core_free(archive, sizeof *archive);
}

/* An archive's extension says what to expect. Under any other name the content decides. */
static const io_archive_format *format_of_input(const io_input *input, const char *path) {
    io_kind promised = io_kind_of_path(path);
    if (promised == IO_NPZ && input->kind != IO_NPZ)
        io_input_refuse(input, "a .npz file (a zip archive)");
    else if (promised == IO_SAFETENSORS && input->kind != IO_SAFETENSORS)
        io_input_refuse(input, "a .safetensors file");
    else if (input->kind != IO_NPZ && input->kind != IO_SAFETENSORS)
        io_input_refuse(input, "a .npz or .safetensors file");
    else
        return io_format_of(input->kind, &input->source.place);
    return NULL;
}

tn_archive *tn_archive_load(const char *path, tn_device *device) {
    io_input input;
    if (!device) core_fail_null("archive_load", "device");
    if (!device || io_input_open(&input, "archive_load", path)) return NULL;
    const io_archive_format *format = format_of_input(&input, path);
    tn_archive *archive = format ? archive_new() : NULL;
    if (archive && format->load(archive, &input, device)) {
        tn_archive_release(archive);
        archive = NULL;
    }
    io_input_close(&input);
    return archive;
}

size_t tn_archive_count(const tn_archive *archive) {
    if (!archive) core_fail_null("archive_count", "archive");
    return archive ? archive->count : 0;
}

static const io_entry *entry_at(const char *function, const tn_archive *archive, size_t index) {
    if (!archive)
        core_fail_null(function, "archive");
    else if (index >= archive->count)
        core_fail(TN_ERROR_INDEX, "%s: index %zu is out of range for %zu arrays", function, index,
                  archive->count);
    else
        return &archive->entries[index];
    return NULL;
}

const char *tn_archive_name(const tn_archive *archive, size_t index) {
    const io_entry *entry = entry_at("archive_name", archive, index);
    return entry ? entry->name : NULL;
}

tn_array *tn_archive_at(const tn_archive *archive, size_t index) {
    const io_entry *entry = entry_at("archive_at", archive, index);
    return entry ? tn_retain(entry->array) : NULL;
}

tn_array *tn_archive_find(const tn_archive *archive, const char *name) {
    if (!archive || !name) {
        core_fail_null("archive_find", archive ? "name" : "archive");
        return NULL;
    }
    io_entry **found =
        bsearch(name, archive->by_name, archive->count, sizeof(io_entry *), compare_name);
    if (found) return tn_retain((*found)->array);
    core_fail(TN_ERROR_VALUE, "archive_find: no array is named %s", io_quote(name).text);
    return NULL;
}

/* Gathers what is to be saved under the rules of a load, so that whatever is saved loads. */
static tn_status gather(tn_archive *archive, size_t count, const char *const *names,
                        tn_array *const *arrays, const io_place *place) {
    tn_status status = io_archive_reserve(archive, count, place);
    for (size_t i = 0; i < count && !status; i++) {
        status = io_archive_add(archive, names[i], strlen(names[i]), place);
        if (!status) archive->entries[i].array = tn_retain(arrays[i]);
    }
    if (!status) status = io_archive_index(archive, place);
    /* Here the fault is the caller's, not a file's. */
    return status == TN_ERROR_FORMAT ? core_fail(TN_ERROR_VALUE, "%s", tn_error_message()) : status;
}

static tn_status check_save(const char *path, size_t count, const char *const *names,
                            tn_array *const *arrays, uint64_t flags) {
    if (count && (!names || !arrays))
        return core_fail(TN_ERROR_VALUE, "archive_save: %s is NULL", names ? "arrays" : "names");
    for (size_t i = 0; i < count; i++) {
        char argument[32];
        (void)snprintf(argument, sizeof argument, "arrays[%zu]", i);
        if (core_check_array("archive_save", argument, arrays[i])) return core_failed();
        if (!names[i]) return core_fail(TN_ERROR_VALUE, "archive_save: names[%zu] is NULL", i);
    }
    if (!path) return core_fail(TN_ERROR_VALUE, "archive_save: path is NULL");
    io_kind kind = io_kind_of_path(path);
    if (kind != IO_NPZ && kind != IO_SAFETENSORS)
        return core_fail(TN_ERROR_VALUE,
                         "archive_save: expected a path that ends in .npz or .safetensors, not %s",
                         io_quote(path).text);
    if (flags & ~(uint64_t)TN_ARCHIVE_DEFLATE)
        return core_fail(TN_ERROR_VALUE, "archive_save: flags 0x%" PRIx64 " has unknown bits",
                         flags);
    if (flags && kind != IO_NPZ)
        return core_fail(TN_ERROR_VALUE, "archive_save: only a .npz file can be compressed");
    return TN_OK;
}

tn_status tn_archive_save(const char *path, size_t count, const char *const *names,
                          tn_array *const *arrays, uint64_t flags) {
    if (check_save(path, count, names, arrays, flags) || !tn_cpu()) return core_failed();
    io_place place = io_place_of_file("archive_save", path);
    const io_archive_format *format = io_format_of(io_kind_of_path(path), &place);
    tn_archive *archive = format ? archive_new() : NULL;
    if (!archive) return core_failed();
    tn_status status = gather(archive, count, names, arrays, &place);
    for (size_t i = 0; i < count && !status; i++) {
        io_place entry = io_place_of_entry(&place, names[i]);
        status = format->check(&archive->entries[i], &entry);
    }
    io_output output;
    if (!status) status = io_output_open(&output, "archive_save", path);
    if (!status) status = io_output_close(&output, format->save(&output, archive, flags));
    tn_archive_release(archive);
    return status;
}
