/* Fuzzes tn_file_load. The same bytes are read as a block, a pipe and a stream that can seek, which
 * must agree, and then by name. */
#include "fuzz.h"

#include <string.h>

enum { MAX_INFLATION = 1032 };

/* The data and then zeros: enough of those make the reader seek instead of spooling. */
enum { PADDING = 100 << 10 };

typedef struct {
    const uint8_t *data;
    int64_t size, position;
} stream;

static int64_t read_stream(void *context, void *to, size_t bytes) {
    stream *s = context;
    const int64_t left = s->size - s->position,
                  count = (int64_t)bytes < left ? (int64_t)bytes : left;
    memcpy(to, s->data + s->position, (size_t)count);
    s->position += count;
    return count;
}

static int64_t seek_stream(void *context, int64_t offset, int whence) {
    stream *s = context;
    s->position = offset + (whence == SEEK_END ? s->size : whence == SEEK_CUR ? s->position : 0);
    fuzz_require(s->position >= 0 && s->position <= s->size);
    return s->position;
}

static size_t check_pairs(const char *const *pairs) {
    size_t bytes = 0;
    for (; *pairs; pairs += 2) bytes += strlen(pairs[0]) + strlen(pairs[1]) + 1;
    return bytes;
}

/* Returns a sum of what was loaded, or 0 for a refusal. */
static size_t load(tn_file *file, size_t size) {
    file->struct_size = sizeof *file;
    tn_archive *archive = tn_file_load(file, 0, NULL, tn_cpu());
    if (!archive) {
        fuzz_check_refusal();
        return 0;
    }
    fuzz_require(tn_error_code() == TN_OK && file->length <= size);
    size_t bytes = 0;
    for (size_t i = 0; i < tn_archive_count(archive); i++)
        bytes += fuzz_check_array(tn_archive_find(archive, tn_archive_name(archive, i)));
    fuzz_require(bytes <= MAX_INFLATION * size);
    if (!file->read && file->format != TN_FILE_NPY && tn_archive_count(archive) > 0) {
        const char *name = tn_archive_name(archive, tn_archive_count(archive) - 1);
        tn_archive *one = tn_file_load(file, 1, &name, tn_cpu());
        fuzz_require(one && tn_archive_count(one) == 1);
        tn_archive_release(one);
    }
    bytes += check_pairs(tn_archive_skipped(archive)) + check_pairs(tn_archive_metadata(archive));
    tn_archive_release(archive);
    return bytes + file->length;
}

static void compare(const uint8_t *data, size_t size) {
    const size_t sum = load(&(tn_file){.data = (void *)data, .bytes = size}, size);
    for (int seeks = 0; seeks < 2; seeks++) {
        stream s = {data, (int64_t)size, 0};
        tn_file file = {.read = read_stream, .seek = seeks ? seek_stream : NULL, .context = &s};
        fuzz_require(load(&file, size) == sum);
        if (sum || seeks) fuzz_require(s.position == (int64_t)file.length);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    load(&(tn_file){.path = fuzz_file(data, size)}, size);
    compare(data, size);
    /* The search for a zip's end in the padding is slow, so few inputs get it. */
    if (size % 8) return 0;
    uint8_t *padded = calloc(size + PADDING, 1);
    fuzz_require(padded);
    compare(memcpy(padded, data, size), size + PADDING);
    free(padded);
    return 0;
}
