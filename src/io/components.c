/* Which of the optional libraries this build has, and so which archive formats. */
#include "io/io.h"

#include "io/common/archive.h"

static const struct {
    const char *library;
    const io_archive_format *format;
    const char *detail;
} formats[IO_COMPONENT_COUNT] = {
#ifdef IO_MINIZIP_VERSION
    {"minizip", &io_npz, "version " IO_MINIZIP_VERSION ", for .npz files"},
#else
    {"minizip", NULL, ".npz files need minizip, which was not found when Tenon was built"},
#endif
#ifdef IO_JANSSON_VERSION
    {"Jansson", &io_safetensors, "version " IO_JANSSON_VERSION ", for .safetensors files"},
#else
    {"Jansson", NULL, ".safetensors files need Jansson, which was not found when Tenon was built"},
#endif
};

core_component io_component(size_t index) {
    return (core_component){formats[index].library, formats[index].format != NULL,
                            formats[index].detail};
}

const io_archive_format *io_format_of(tn_file_format format, const io_place *place) {
    if (format == TN_FILE_NPY) return &io_npy;
    size_t index = format == TN_FILE_SAFETENSORS;
    if (!formats[index].format)
        core_fail(TN_ERROR_UNSUPPORTED, "%s: %s", place->text, formats[index].detail);
    return formats[index].format;
}
