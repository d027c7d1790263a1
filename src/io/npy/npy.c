/* Reads and writes the .npy format, versions 1 to 3. */
#include "io/npy/npy.h"

#include "core/pool.h"

#include <string.h>

tn_status io_npy_read_header(io_source *source, io_stored *stored) {
    const io_place *place = &source->place;
    unsigned char start[8] = {0}, size[4] = {0};
    stored->content = IO_ARRAY;
    if (io_expect(source, sizeof start) ||
        (source->left >= (int64_t)sizeof start && io_read(source, start, sizeof start)))
        return core_failed();
    if (memcmp(start, "\x93NUMPY", 6) != 0) {
        stored->content = IO_NO_ARRAY;
        return io_refuse(place, ": expected a .npy file, but it does not start like one");
    }
    if (start[6] < 1 || start[6] > 3 || start[7] != 0)
        return io_refuse(place, " has .npy version %d.%d; expected 1.0, 2.0 or 3.0", start[6],
                         start[7]);
    if (io_read(source, size, start[6] == 1 ? 2 : 4)) return core_failed();
    size_t length = io_little_endian(size, sizeof size);
    if (length > IO_NPY_MAX_HEADER)
        return io_refuse(place, " has a header of %zu bytes, but the limit is %d", length,
                         IO_NPY_MAX_HEADER);

    char *text = core_allocate(length + 1);
    if (!text) return core_failed();
    tn_status status = io_read(source, text, length);
    if (!status) status = io_npy_parse(stored, text, length, place);
    core_free(text, length + 1);
    return status;
}

tn_status io_npy_check(const io_entry *entry, const io_place *place) {
    if (entry->array->dtype != TN_BFLOAT16) return TN_OK;
    return core_fail(TN_ERROR_DTYPE,
                     "%s: the .npy format has no bfloat16; cast it, or use .safetensors",
                     place->text);
}

tn_status io_npy_write(io_sink *sink, const tn_array *x) {
    tn_order order = (x->flags & CORE_DENSE) == CORE_COLUMN_MAJOR ? TN_COLUMN_MAJOR : TN_ROW_MAJOR;
    char header[IO_NPY_WRITTEN_HEADER];
    tn_status status = io_write(sink, header, io_npy_compose(header, x, order));
    return status ? status : io_write_elements(sink, x, order);
}

/* A file of its own is an archive of one array, whose name is empty. */
static tn_status load(tn_archive *archive, io_input *input, const io_request *request) {
    const io_place *place = &input->place;
    if (request->names)
        return core_fail(TN_ERROR_VALUE, "%s is a .npy file, whose one array has no name",
                         place->text);
    io_source source = io_input_source(input, 0, place);
    io_stored stored;
    if (io_archive_reserve(archive, 1, place) || io_archive_add(archive, "", 0, place) ||
        io_archive_select(archive, request, place) || io_npy_read_header(&source, &stored))
        return core_failed();
    archive->entries[0].array = io_read_elements(&source, &stored, request->device);
    input->used = source.end - source.left;
    return archive->entries[0].array ? TN_OK : core_failed();
}

static tn_status save(io_output *output, const tn_archive *archive, const char *const *metadata,
                      uint64_t flags) {
    (void)metadata, (void)flags;
    return io_npy_write(&output->sink, archive->entries[0].array);
}

const io_archive_format io_npy = {load, io_npy_check, save};
