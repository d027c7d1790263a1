/* Reads and writes the .npy format, versions 1 to 3. */
#include "io/npy.h"

#include "core/pool.h"
#include "io/file.h"

#include <string.h>

static tn_status read_header(io_source *source, io_stored *stored) {
    const io_place *place = &source->place;
    unsigned char start[8] = {0}, size[4] = {0};
    if (source->left >= (int64_t)sizeof start && io_read(source, start, sizeof start))
        return core_failed();
    if (memcmp(start, "\x93NUMPY", 6) != 0)
        return io_refuse(place, ": expected a .npy file, but it does not start like one");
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

tn_array *io_npy_read(io_source *source, tn_device *device) {
    io_stored stored;
    return read_header(source, &stored) ? NULL : io_read_elements(source, &stored, device);
}

tn_status io_npy_check(const tn_array *x, const io_place *place) {
    if (x->dtype != TN_BFLOAT16) return TN_OK;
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

tn_array *tn_load(const char *path, tn_device *device) {
    io_input input;
    if (!device) core_fail_null("load", "device");
    if (!device || io_input_open(&input, "load", path)) return NULL;
    tn_array *x = NULL;
    if (input.kind == IO_NPY)
        x = io_npy_read(&input.source, device);
    else
        io_input_refuse(&input, "a .npy file");
    io_input_close(&input);
    return x;
}

tn_status tn_save(const char *path, const tn_array *x) {
    if (core_check_array("save", "x", x)) return core_failed();
    if (!path) return core_fail(TN_ERROR_VALUE, "save: path is NULL");
    io_place place = io_place_of_file("save", path);
    io_kind kind = io_kind_of_path(path);
    if (kind == IO_NPZ || kind == IO_SAFETENSORS)
        return core_fail(TN_ERROR_VALUE,
                         "%s names an archive of named arrays, but one array makes a .npy file",
                         place.text);
    io_output output;
    if (io_npy_check(x, &place) || io_output_open(&output, "save", path)) return core_failed();
    return io_output_close(&output, io_npy_write(&output.sink, x));
}
