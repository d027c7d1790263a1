/* Files as sources and sinks. A save writes a draft, which then replaces the file whole. */
#include "io/file.h"

#include <errno.h>
#include <string.h>

tn_status io_fail_system(const io_place *place, const char *what) {
    int code = errno ? errno : EIO;
    if (code == ENOMEM) return core_fail(TN_ERROR_MEMORY, "%s: out of memory", place->text);
    return core_fail_io(code, "%s cannot be %s", place->text, what);
}

io_kind io_kind_of_path(const char *path) {
    if (io_has_extension(path, ".npy")) return IO_NPY;
    if (io_has_extension(path, ".npz")) return IO_NPZ;
    return io_has_extension(path, ".safetensors") ? IO_SAFETENSORS : IO_UNKNOWN;
}

static io_kind kind_of_content(FILE *file) {
    char start[9] = {0};
    if (os_file_read_at(file, start, sizeof start, 0) < 0) return IO_UNKNOWN;
    if (memcmp(start, "\x93NUMPY", 6) == 0) return IO_NPY;
    if (start[8] == '{') return IO_SAFETENSORS;
    bool zip = memcmp(start, "PK\3\4", 4) == 0 || memcmp(start, "PK\5\6", 4) == 0;
    return zip ? IO_NPZ : IO_UNKNOWN;
}

/* Only a regular file has a size to check claims against, or can be replaced. */
static tn_status check_regular(const os_file_facts *facts, const io_place *place) {
    if (facts->kind == OS_REGULAR) return TN_OK;
    return core_fail_io(facts->kind == OS_FOLDER ? EISDIR : EINVAL, "%s is not a regular file",
                        place->text);
}

static tn_status read_file(io_source *source, void *to, size_t bytes) {
    if (fread(to, 1, bytes, source->context) == bytes) return TN_OK;
    if (ferror(source->context)) return io_fail_system(&source->place, "read");
    return io_refuse(&source->place, " became shorter while it was read");
}

tn_status io_input_open(io_input *input, const char *function, const char *path) {
    if (!path) return core_fail(TN_ERROR_VALUE, "%s: path is NULL", function);
    *input = (io_input){.source = {.read = read_file, .place = io_place_of_file(function, path)}};
    const io_place *place = &input->source.place;
    os_file_facts facts;
    input->source.context = input->file = os_file_open(path, &facts);
    if (!input->file) return io_fail_system(place, "opened");
    if (check_regular(&facts, place)) {
        io_input_close(input);
        return core_failed();
    }
    input->source.left = input->bytes = facts.bytes;
    input->kind = kind_of_content(input->file);
    return TN_OK;
}

void io_input_close(io_input *input) { (void)fclose(input->file); }

tn_status io_input_refuse(const io_input *input, const char *expected) {
    static const char *const found[] = {[IO_UNKNOWN] = "does not start like one",
                                        [IO_NPY] = "is a .npy file",
                                        [IO_NPZ] = "is a zip archive, such as a .npz file",
                                        [IO_SAFETENSORS] = "looks like a .safetensors file"};
    return io_refuse(&input->source.place, ": expected %s, but it %s", expected,
                     input->bytes ? found[input->kind] : "is empty");
}

static tn_status write_file(io_sink *sink, const void *from, size_t bytes) {
    if (fwrite(from, 1, bytes, sink->context) == bytes) return TN_OK;
    return io_fail_system(&sink->place, "written");
}

tn_status io_output_open(io_output *output, const char *function, const char *path) {
    output->sink = (io_sink){.write = write_file, .place = io_place_of_file(function, path)};
    const io_place *place = &output->sink.place;
    os_file_facts old;
    if (os_file_describe(path, &old) && check_regular(&old, place)) return core_failed();
    if (!os_draft_open(&output->draft, path)) return io_fail_system(place, output->draft.failed);
    output->sink.context = output->draft.file;
    return TN_OK;
}

tn_status io_output_close(io_output *output, tn_status status) {
    if (status) {
        os_draft_discard(&output->draft);
    } else if (!os_draft_commit(&output->draft)) {
        status = io_fail_system(&output->sink.place, output->draft.failed);
    }
    return status;
}
