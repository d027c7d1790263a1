/* Telling and checking the kinds of file, and reporting the system's failures. */
#include "io/common/file.h"

#include <errno.h>
#include <stdlib.h>

tn_file_format io_format_of_path(const char *path) {
    if (io_has_extension(path, ".npy")) return TN_FILE_NPY;
    if (io_has_extension(path, ".npz")) return TN_FILE_NPZ;
    return io_has_extension(path, ".safetensors") ? TN_FILE_SAFETENSORS : TN_FILE_BY_NAME;
}

static bool is_stream(const tn_file *file) { return file->read || file->write || file->seek; }

tn_status io_check_struct(const char *function, const tn_file *file) {
    if (!file) return core_fail(TN_ERROR_VALUE, "%s: file is NULL", function);
    if (file->struct_size >= sizeof *file) return TN_OK;
    return core_fail(TN_ERROR_VALUE, "%s: struct_size is %zu, but must be sizeof(tn_file)",
                     function, file->struct_size);
}

tn_status io_check_file(const char *function, const tn_file *file, bool streamed) {
    if (is_stream(file) && !streamed)
        return core_fail(TN_ERROR_VALUE, "%s: the stream lacks the callback for that", function);
    if ((file->data || file->bytes) && (file->path || streamed))
        return core_fail(TN_ERROR_VALUE, "%s: the file is both a block of memory and a %s",
                         function, streamed ? "stream" : "path");
    if (file->bytes && !file->data)
        return core_fail(TN_ERROR_VALUE, "%s: data is NULL, but bytes is %zu", function,
                         file->bytes);
    if (file->bytes > INT64_MAX)
        return core_fail(TN_ERROR_VALUE, "%s: no block has %zu bytes", function, file->bytes);
    return TN_OK;
}

io_place io_place_of(const char *function, const tn_file *file) {
    if (file->path) return io_place_of_file(function, file->path);
    io_place place;
    (void)snprintf(place.text, sizeof place.text, "%s: the %s", function,
                   is_stream(file) ? "stream" : "block of memory");
    return place;
}

tn_status io_check_regular(const os_file_facts *facts, const io_place *place) {
    if (facts->kind == OS_REGULAR) return TN_OK;
    return core_fail_io(facts->kind == OS_FOLDER ? EISDIR : EINVAL, "%s is not a regular file",
                        place->text);
}

tn_status io_fail_memory(const io_place *place) {
    return core_fail(TN_ERROR_MEMORY, "%s: out of memory", place->text);
}

tn_status io_fail_system(const io_place *place, const char *what) {
    int code = errno ? errno : EIO;
    if (code == ENOMEM) return io_fail_memory(place);
    return core_fail_io(code, "%s cannot be %s", place->text, what);
}

bool io_spool_reserve(io_spool *spool, size_t bytes) {
    if (bytes <= spool->capacity) return true;
    const size_t capacity = bytes + bytes / 4;
    char *data = realloc(spool->data, capacity);
    if (!data) return false;
    spool->data = data;
    spool->capacity = capacity;
    return true;
}
