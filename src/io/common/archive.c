/* Archives in memory: building one while a file is read, and the public functions that look at it.
 */
#include "io/common/archive.h"

#include "core/pool.h"

#include <stdlib.h>
#include <string.h>

/* Never zero, so that an empty archive needs no case of its own. */
static size_t table_bytes(size_t capacity) {
    return (capacity + 1) * (sizeof(io_entry) + sizeof(io_entry *));
}

tn_archive *io_archive_new(void) {
    tn_archive *archive = core_allocate(sizeof *archive);
    if (archive) *archive = (tn_archive){0};
    return archive;
}

char *io_copy_text(const char *text, size_t length) {
    char *copy = core_allocate(length + 1);
    if (!copy) return NULL;
    memcpy(copy, text, length);
    copy[length] = '\0';
    return copy;
}

static void free_text(char *text) {
    if (text) core_free(text, strlen(text) + 1);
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
    char *copy = io_copy_text(name, length);
    if (!copy) return core_failed();
    archive->entries[archive->count++] = (io_entry){.name = copy};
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

static io_entry *find(const tn_archive *archive, const char *name) {
    io_entry **found =
        bsearch(name, archive->by_name, archive->count, sizeof(io_entry *), compare_name);
    return found ? *found : NULL;
}

tn_status io_archive_select(tn_archive *archive, const io_request *request, const io_place *place) {
    if (io_archive_index(archive, place)) return core_failed();
    for (size_t i = 0; !request->names && i < archive->count; i++) archive->entries[i].rank = i + 1;
    for (size_t i = 0; request->names && i < request->count; i++) {
        io_entry *entry = find(archive, request->names[i]);
        if (!entry)
            return core_fail(TN_ERROR_INDEX, "%s has no entry %s", place->text,
                             io_quote(request->names[i]).text);
        if (!entry->rank) entry->rank = i + 1;
    }
    return TN_OK;
}

tn_status io_archive_skip(io_entry *entry, const io_request *request, const io_place *place) {
    if (!request->lenient || request->names || tn_error_code() == TN_ERROR_MEMORY)
        return core_failed();
    const char *reason = tn_error_message() + strlen(place->text) + strlen(" ");
    entry->reason = io_copy_text(reason, strlen(reason));
    return entry->reason ? TN_OK : core_failed();
}

/* Loaded entries come first, then the skipped, then the unwanted. */
static int compare_ranks(const void *first, const void *second) {
    const io_entry *a = first, *b = second;
    if (!a->array != !b->array) return a->array ? -1 : 1;
    if (!a->rank != !b->rank) return a->rank ? -1 : 1;
    return (a->rank > b->rank) - (a->rank < b->rank);
}

tn_status io_archive_settle(tn_archive *archive, const io_place *place) {
    size_t loaded = 0, skipped = 0;
    bool in_order = true;
    for (size_t i = 0; i < archive->count; i++) {
        loaded += archive->entries[i].array != NULL;
        skipped += archive->entries[i].reason != NULL;
        in_order &= archive->entries[i].rank == loaded && loaded == i + 1;
    }
    if (in_order) return TN_OK;
    qsort(archive->entries, archive->count, sizeof(io_entry), compare_ranks);
    archive->unloaded = archive->count - loaded;
    archive->count = loaded;

    archive->skipped_bytes = (2 * skipped + 1) * sizeof(char *);
    const char **next = archive->skipped = core_allocate(archive->skipped_bytes);
    if (!next) return core_failed();
    for (size_t i = loaded; i < loaded + skipped; i++) {
        *next++ = archive->entries[i].name;
        *next++ = archive->entries[i].reason;
    }
    *next = NULL;
    return io_archive_index(archive, place);
}

tn_status io_archive_reserve_metadata(tn_archive *archive, size_t pairs) {
    archive->metadata_bytes = (2 * pairs + 1) * sizeof(char *);
    archive->metadata = core_allocate(archive->metadata_bytes);
    if (!archive->metadata) return core_failed();
    memset(archive->metadata, 0, archive->metadata_bytes);
    return TN_OK;
}

void tn_archive_release(tn_archive *archive) {
    if (!archive) return;
    for (size_t i = 0; i < archive->count + archive->unloaded; i++) {
        free_text(archive->entries[i].name);
        free_text(archive->entries[i].reason);
        tn_release(archive->entries[i].array);
    }
    for (char **text = archive->metadata; text && *text; text++) free_text(*text);
    core_free(archive->metadata, archive->metadata_bytes);
    core_free(archive->skipped, archive->skipped_bytes);
    core_free(archive->entries, table_bytes(archive->capacity));
    core_free(archive, sizeof *archive);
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
    const io_entry *entry = find(archive, name);
    if (entry) return tn_retain(entry->array);
    for (const char *const *pair = tn_archive_skipped(archive); *pair; pair += 2) {
        if (strcmp(pair[0], name) != 0) continue;
        core_fail(TN_ERROR_VALUE, "archive_find: %s was skipped: it %s", io_quote(name).text,
                  pair[1]);
        return NULL;
    }
    core_fail(TN_ERROR_VALUE, "archive_find: no array is named %s", io_quote(name).text);
    return NULL;
}

static const char *const no_pairs[] = {NULL};

const char *const *tn_archive_skipped(const tn_archive *archive) {
    if (!archive) core_fail_null("archive_skipped", "archive");
    return archive && archive->skipped ? archive->skipped : no_pairs;
}

const char *const *tn_archive_metadata(const tn_archive *archive) {
    if (!archive) core_fail_null("archive_metadata", "archive");
    return archive && archive->metadata ? (const char *const *)archive->metadata : no_pairs;
}
