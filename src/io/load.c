/* The public functions that load. An archive is listed and checked in full (names, sizes, overlap)
 * before its first array is read. */
#include "io/common/archive.h"

#include "core/thread.h"

/* Closes the input. */
static tn_archive *load(io_input *input, const io_request *request, tn_status status) {
    /* A skipped entry is first recorded as a failure, but success must leave the record alone. */
    const core_error before = core_self->error;
    const io_archive_format *format = status ? NULL : io_format_of(input->format, &input->place);
    tn_archive *archive = format ? io_archive_new() : NULL;
    status = archive ? format->load(archive, input, request) : core_failed();
    if (!status) status = io_archive_settle(archive, &input->place);
    if (io_input_close(input, status)) {
        tn_archive_release(archive);
        return NULL;
    }
    core_error_restore(&before);
    return archive;
}

static tn_status open_path(io_input *input, const char *function, const tn_file *file,
                           const tn_device *device) {
    if (!device) return core_fail_null(function, "device");
    if (!file->path) return core_fail(TN_ERROR_VALUE, "%s: path is NULL", function);
    return io_input_open(input, function, file);
}

tn_array *tn_load(const char *path, tn_device *device) {
    const tn_file file = {.path = path};
    io_input input;
    if (open_path(&input, "load", &file, device)) return NULL;
    tn_archive *archive =
        load(&input, &(io_request){.device = device},
             input.format == TN_FILE_NPY ? TN_OK : io_input_refuse(&input, "a .npy file"));
    tn_array *x = tn_archive_at(archive, 0);
    tn_archive_release(archive);
    return x;
}

/* An archive's extension says what to expect. Under any other name the content decides. */
static tn_status check_archive(const io_input *input, tn_file_format promised) {
    if (promised == TN_FILE_NPZ && input->format != promised)
        return io_input_refuse(input, "a .npz file (a zip archive)");
    if (promised == TN_FILE_SAFETENSORS && input->format != promised)
        return io_input_refuse(input, "a .safetensors file");
    if (input->format != TN_FILE_NPZ && input->format != TN_FILE_SAFETENSORS)
        return io_input_refuse(input, "a .npz or .safetensors file");
    return TN_OK;
}

tn_archive *tn_archive_load(const char *path, tn_device *device) {
    const tn_file file = {.path = path};
    io_input input;
    if (open_path(&input, "archive_load", &file, device)) return NULL;
    return load(&input, &(io_request){.device = device},
                check_archive(&input, io_format_of_path(path)));
}

static tn_status check_request(const tn_file *file, const io_request *request) {
    if (!request->device) return core_fail_null("load", "device");
    if (io_check_struct("load", file) || io_check_file("load", file, file->read))
        return core_failed();
    if (request->count && !request->names) return core_fail(TN_ERROR_VALUE, "load: names is NULL");
    for (size_t i = 0; i < request->count; i++)
        if (!request->names[i]) return core_fail(TN_ERROR_VALUE, "load: names[%zu] is NULL", i);
    return TN_OK;
}

tn_archive *tn_file_load(tn_file *file, size_t count, const char *const *names, tn_device *device) {
    const io_request request = {device, true, count, names};
    io_input input;
    if (check_request(file, &request) || io_input_open(&input, "load", file)) return NULL;
    tn_archive *archive =
        load(&input, &request,
             input.format ? TN_OK : io_input_refuse(&input, "a .npy, .npz or .safetensors file"));
    if (!archive) return NULL;
    file->format = input.format;
    file->length = (size_t)(input.used - input.first);
    return archive;
}
