/* tn_file_load and tn_file_save: blocks of memory, streams, skipped entries and metadata. */
#include "support/files.h"

#include <errno.h>

#define NAMES(...) ((const char *const[]){__VA_ARGS__})

/* Returns the file in a block with `spare` more bytes. It skips the test without the library. */
static tn_file saved(tn_file_format format, size_t spare, const char *const *metadata) {
    tn_array *arrays[] = {test_vector(TN_INT32, 1, 2, 3), test_vector(TN_UINT8, 4)};
    const size_t count = format == TN_FILE_NPY ? 1 : 2;
    const char *const *names = format == TN_FILE_NPY ? NULL : NAMES("a", "b");
    tn_file file = {.struct_size = sizeof file, .format = format};
    const tn_status status = tn_file_save(&file, count, names, arrays, metadata, 0);
    if (status == TN_ERROR_UNSUPPORTED) skip();
    assert_ok(status);
    const size_t length = file.length;
    file.data = test_allocate((int64_t)(length + spare), 1);
    file.bytes = length - 1;
    assert_fails(tn_file_save(&file, count, names, arrays, metadata, 0), TN_ERROR_VALUE, "needs");
    assert_int_equal(file.length, length);
    file.bytes = length + spare;
    assert_ok(tn_file_save(&file, count, names, arrays, metadata, 0));
    return file;
}

static void patch(const tn_file *file, const char *from, const char *to) {
    char *place = find_text(file->data, file->bytes, from);
    memcpy(place, to, strlen(from));
}

#define FOR_EACH_FORMAT(f) for (tn_file_format f = TN_FILE_NPY; (f) <= TN_FILE_SAFETENSORS; (f)++)

TEST(a_block_holds_any_format_and_more_may_follow) {
    FOR_EACH_FORMAT(format) {
        const tn_file whole = saved(format, 100, NULL);
        tn_file file = {.struct_size = sizeof file, .data = whole.data, .bytes = whole.bytes};
        tn_archive *archive = tn_file_load(&file, 0, NULL, test_device);
        assert_values(keep(tn_archive_find(archive, format == TN_FILE_NPY ? "" : "a")), 1, 2, 3);
        assert_ptr_equal(tn_device_of(keep(tn_archive_at(archive, 0))), test_device);
        assert_true(file.format == format && file.length == whole.length);
        assert_null(*tn_archive_skipped(archive));
        assert_null(*tn_archive_metadata(archive));
        tn_archive_release(archive);
    }
}

/* Gives a block three bytes at a time, and then ends or fails. */
typedef struct {
    const char *next;
    size_t left;
    int error;
} trickle;

static int64_t read_trickle(void *context, void *to, size_t bytes) {
    trickle *stream = context;
    if (stream->left == 0 && stream->error) {
        errno = stream->error;
        return -1;
    }
    if (bytes > 3) bytes = 3;
    if (bytes > stream->left) bytes = stream->left;
    memcpy(to, stream->next, bytes);
    stream->next += bytes;
    stream->left -= bytes;
    return (int64_t)bytes;
}

static tn_archive *load_trickle(trickle *stream) {
    tn_file file = {.struct_size = sizeof file, .read = read_trickle, .context = stream};
    return tn_file_load(&file, 0, NULL, test_device);
}

CPU_TEST(a_pipe_is_read_to_the_end_of_the_file_and_no_further) {
    FOR_EACH_FORMAT(format) {
        const tn_file whole = saved(format, 0, NULL);
        trickle stream = {whole.data, whole.length, EPIPE};
        tn_archive *archive = load_trickle(&stream);
        assert_values(keep(tn_archive_at(archive, 0)), 1, 2, 3);
        assert_int_equal(stream.left, 0);
        tn_archive_release(archive);
    }
}

static int64_t seek_pipe(void *context, int64_t offset, int whence) {
    (void)context, (void)offset, (void)whence;
    errno = ESPIPE;
    return -1;
}

CPU_TEST(a_pipe_loads_at_any_size_although_it_is_given_lseek) {
    static const int64_t sizes[] = {1, 100000};
    FOR_EACH_FORMAT(format) {
        for (int i = 0; i < TEST_COUNT(sizes); i++) {
            tn_array *x = keep(tn_ones(TN_DIMS(sizes[i]), TN_INT16, test_device));
            const char *const *names = format == TN_FILE_NPY ? NULL : NAMES("x");
            tn_file file = {.struct_size = sizeof file, .bytes = 1 << 18, .format = format};
            file.data = test_allocate((int64_t)file.bytes, 1);
            const tn_status status = tn_file_save(&file, 1, names, &x, NULL, 0);
            if (status == TN_ERROR_UNSUPPORTED) skip();
            assert_ok(status);

            trickle stream = {file.data, file.length, EPIPE};
            file = (tn_file){.struct_size = sizeof file,
                             .read = read_trickle,
                             .seek = seek_pipe,
                             .context = &stream};
            tn_archive *archive = tn_file_load(&file, 0, NULL, test_device);
            assert_same_bits(keep(tn_archive_at(archive, 0)), x);
            assert_int_equal(stream.left, 0);
            tn_archive_release(archive);
        }
    }
}

CPU_TEST(a_block_or_a_stream_that_ends_or_fails_anywhere_is_refused) {
    FOR_EACH_FORMAT(format) {
        tn_file file = saved(format, 0, NULL);
        for (file.bytes = 0; file.bytes < file.length; file.bytes++) {
            test_case("format %d cut to %zu bytes", format, file.bytes);
            assert_fails(tn_file_load(&file, 0, NULL, test_device), TN_ERROR_FORMAT, "the block");
            trickle ending = {file.data, file.bytes, 0}, failing = {file.data, file.bytes, EPIPE};
            assert_fails(load_trickle(&ending), TN_ERROR_FORMAT, "the stream");
            assert_fails(load_trickle(&failing), TN_ERROR_IO, strerror(EPIPE));
        }
    }
}

CPU_TEST(an_entry_is_skipped_without_a_record_but_the_strict_load_fails) {
    for (tn_file_format format = TN_FILE_NPZ; format <= TN_FILE_SAFETENSORS; format++) {
        tn_file file = saved(format, 0, NULL);
        patch(&file, format == TN_FILE_NPZ ? "<i4" : "I32", "<U1");
        write_file("blob", file.data, file.bytes);
        assert_fails(tn_archive_load("blob", test_device), TN_ERROR_UNSUPPORTED, "entry 'a'");
        assert_fails(tn_file_load(&file, 1, NAMES("a"), test_device), TN_ERROR_UNSUPPORTED, "<U1");
        assert_fails(tn_file_load(&file, 1, NAMES("c"), test_device), TN_ERROR_INDEX, "entry 'c'");

        assert_null(tn_device_find("abacus"));
        tn_archive *archive = tn_file_load(&file, 0, NULL, test_device);
        assert_non_null(strstr(tn_error_message(), "abacus"));
        assert_int_equal(tn_archive_count(archive), 1);
        assert_values(keep(tn_archive_find(archive, "b")), 4);
        const char *const *skipped = tn_archive_skipped(archive);
        assert_string_equal(skipped[0], "a");
        assert_ptr_equal(strstr(skipped[1], "has dtype '<U1'"), skipped[1]);
        assert_null(skipped[2]);
        assert_fails(tn_archive_find(archive, "a"), TN_ERROR_VALUE, "skipped: it has dtype");
        tn_archive_release(archive);

        tn_error_clear();
        tn_archive_release(tn_file_load(&file, 0, NULL, test_device));
        assert_int_equal(tn_error_code(), TN_OK);
    }
}

CPU_TEST(metadata_survives_in_order) {
    static const char *const pairs[] = {"z", "\"権\n", "", "", NULL};
    tn_file file = saved(TN_FILE_SAFETENSORS, 0, pairs);
    tn_archive *archive = tn_file_load(&file, 0, pairs, test_device);
    assert_int_equal(tn_archive_count(archive), 0);
    for (int i = 0; i < 4; i++) assert_string_equal(tn_archive_metadata(archive)[i], pairs[i]);
    assert_null(tn_archive_metadata(archive)[4]);
    tn_archive_release(archive);
}

static tn_status save_empty(tn_file file, const char *const *metadata) {
    file.struct_size = sizeof file;
    return tn_file_save(&file, 0, NULL, NULL, metadata, 0);
}

CPU_TEST(bad_arguments_are_refused_and_write_nothing) {
    char byte = (char)saved(TN_FILE_SAFETENSORS, 0, NULL).length;
    remove_files();
    const tn_file file = {.path = "a.safetensors"};
    assert_fails(save_empty(file, NAMES("k", NULL)), TN_ERROR_VALUE, "no value");
    assert_fails(save_empty(file, NAMES("k", "\xff", NULL)), TN_ERROR_VALUE, "not UTF-8");
    assert_fails(save_empty(file, NAMES("k", "1", "k", "2", NULL)), TN_ERROR_VALUE, "twice");
    assert_fails(save_empty((tn_file){.path = "a"}, NULL), TN_ERROR_VALUE, "needs a format");
    assert_fails(save_empty((tn_file){.path = "a.npy"}, NULL), TN_ERROR_VALUE, "one array");
    assert_fails(save_empty((tn_file){.format = 4}, NULL), TN_ERROR_VALUE, "not a format");
    assert_fails(save_empty((tn_file){.bytes = 4}, NULL), TN_ERROR_VALUE, "data is NULL");
    assert_fails(save_empty((tn_file){.path = "a.npz", .data = &byte}, NULL), TN_ERROR_VALUE,
                 "both");
    assert_fails(save_empty((tn_file){.read = read_trickle}, NULL), TN_ERROR_VALUE, "callback");
    assert_fails(tn_file_load(NULL, 0, NULL, test_device), TN_ERROR_VALUE, "file is NULL");
    assert_fails(tn_file_load(&(tn_file){0}, 0, NULL, test_device), TN_ERROR_VALUE, "struct_size");
    assert_int_equal(remove_files(), 0);
}
