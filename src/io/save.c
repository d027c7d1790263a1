/* The public functions that save. What is to be saved goes through the checks of a load before the
 * first byte is written, so whatever is saved loads. */
#include "core/recorder.h"
#include "io/common/archive.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    const char *function;
    tn_file_format format;
    size_t count;
    const char *const *names;
    tn_array *const *arrays;
    const char *const *metadata;
    uint64_t flags;
} contents;

static tn_status check_arrays(const contents *c) {
    const bool named = c->format != TN_FILE_NPY;
    if (c->count && ((named && !c->names) || !c->arrays))
        return core_fail(TN_ERROR_VALUE, "%s: %s is NULL", c->function,
                         c->arrays ? "names" : "arrays");
    for (size_t i = 0; i < c->count; i++) {
        char argument[32];
        (void)snprintf(argument, sizeof argument, "arrays[%zu]", i);
        if (core_check_array(c->function, argument, c->arrays[i]) ||
            core_check_read(c->function, c->arrays[i]))
            return core_failed();
        if (c->names && !c->names[i])
            return core_fail(TN_ERROR_VALUE, "%s: names[%zu] is NULL", c->function, i);
    }
    if (named || (c->count == 1 && (!c->names || !*c->names[0]))) return TN_OK;
    return core_fail(TN_ERROR_VALUE,
                     "%s: a .npy file holds one array without a name; use .npz or .safetensors",
                     c->function);
}

static tn_status check_options(const contents *c) {
    if (c->flags & ~(uint64_t)TN_ARCHIVE_DEFLATE)
        return core_fail(TN_ERROR_VALUE, "%s: flags 0x%" PRIx64 " has unknown bits", c->function,
                         c->flags);
    if (c->flags && c->format != TN_FILE_NPZ)
        return core_fail(TN_ERROR_VALUE, "%s: only a .npz file can be compressed", c->function);
    for (const char *const *pair = c->metadata; pair && *pair; pair += 2) {
        if (c->format != TN_FILE_SAFETENSORS)
            return core_fail(TN_ERROR_VALUE, "%s: only a .safetensors file holds metadata",
                             c->function);
        if (!pair[1])
            return core_fail(TN_ERROR_VALUE, "%s: the metadata's key %s has no value", c->function,
                             io_quote(pair[0]).text);
        for (int i = 0; i < 2; i++)
            if (!io_is_text(pair[i], strlen(pair[i])))
                return core_fail(TN_ERROR_VALUE, "%s: %s in the metadata is not UTF-8 text",
                                 c->function, io_quote(pair[i]).text);
    }
    return TN_OK;
}

static tn_status gather(tn_archive *archive, const contents *c, const io_place *place) {
    tn_status status = io_archive_reserve(archive, c->count, place);
    for (size_t i = 0; i < c->count && !status; i++) {
        const char *name = c->names ? c->names[i] : "";
        status = io_archive_add(archive, name, strlen(name), place);
        if (!status) archive->entries[i].array = tn_retain(c->arrays[i]);
    }
    if (!status) status = io_archive_index(archive, place);
    /* Here the fault is the caller's, not a file's. */
    return status == TN_ERROR_FORMAT ? core_fail(TN_ERROR_VALUE, "%s", tn_error_message()) : status;
}

static tn_status save(tn_file *file, const contents *c) {
    if (check_options(c) || !tn_cpu()) return core_failed();
    const io_place place = io_place_of(c->function, file);
    const io_archive_format *format = io_format_of(c->format, &place);
    tn_archive *archive = format ? io_archive_new() : NULL;
    if (!archive) return core_failed();
    tn_status status = gather(archive, c, &place);
    for (size_t i = 0; i < c->count && !status; i++) {
        const io_entry *entry = &archive->entries[i];
        const io_place at = format == &io_npy ? place : io_place_of_entry(&place, entry->name);
        status = format->check(entry, &at);
    }
    io_output output;
    if (!status) status = io_output_open(&output, c->function, file);
    if (!status)
        status = io_output_close(&output, format->save(&output, archive, c->metadata, c->flags));
    tn_archive_release(archive);
    return status;
}

static bool is_archive(tn_file_format format) {
    return format == TN_FILE_NPZ || format == TN_FILE_SAFETENSORS;
}

tn_status tn_save(const char *path, const tn_array *x) {
    if (core_check_array("save", "x", x) || core_check_read("save", x)) return core_failed();
    if (!path) return core_fail(TN_ERROR_VALUE, "save: path is NULL");
    if (is_archive(io_format_of_path(path)))
        return core_fail(TN_ERROR_VALUE,
                         "save: %s names an archive of named arrays, but one array makes a .npy "
                         "file",
                         io_quote(path).text);
    const contents c = {"save", TN_FILE_NPY, 1, NULL, (tn_array *const *)&x, NULL, 0};
    return save(&(tn_file){.path = path}, &c);
}

tn_status tn_archive_save(const char *path, size_t count, const char *const *names,
                          tn_array *const *arrays, uint64_t flags) {
    contents c = {"archive_save", TN_FILE_BY_NAME, count, names, arrays, NULL, flags};
    if (check_arrays(&c)) return core_failed();
    if (!path) return core_fail(TN_ERROR_VALUE, "archive_save: path is NULL");
    c.format = io_format_of_path(path);
    if (!is_archive(c.format))
        return core_fail(TN_ERROR_VALUE,
                         "archive_save: expected a path that ends in .npz or .safetensors, not %s",
                         io_quote(path).text);
    return save(&(tn_file){.path = path}, &c);
}

tn_status tn_file_save(tn_file *file, size_t count, const char *const *names,
                       tn_array *const *arrays, const char *const *metadata, uint64_t flags) {
    if (io_check_struct("save", file) || io_check_file("save", file, file->write))
        return core_failed();
    contents c = {"save", file->format, count, names, arrays, metadata, flags};
    if (!c.format && file->path) c.format = io_format_of_path(file->path);
    if (!c.format)
        return core_fail(TN_ERROR_VALUE,
                         "%s needs a format, or a name that ends in .npy, .npz or .safetensors",
                         io_place_of("save", file).text);
    if (c.format != TN_FILE_NPY && !is_archive(c.format))
        return core_fail(TN_ERROR_VALUE, "save: %d is not a format", c.format);
    return check_arrays(&c) ? core_failed() : save(file, &c);
}
