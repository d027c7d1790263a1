/* .npz and .safetensors files: round trips, names, and damaged or dishonest files. */
#include "support/files.h"

static const struct {
    const char *path, *library;
    uint64_t flags;
    tn_dtype lacks;
} formats[] = {{"a.npz", "minizip", 0, TN_BFLOAT16},
               {"a b.NPZ", "minizip", TN_ARCHIVE_DEFLATE, TN_BFLOAT16},
               {"a.SafeTensors", "Jansson", 0, TN_COMPLEX128}};

/* Skips the test in a build without the library, once the refusal has been seen to name it. */
static void need(int format) {
    if (tn_archive_save(formats[format].path, 0, NULL, NULL, 0) != TN_ERROR_UNSUPPORTED) return;
    assert_non_null(strstr(tn_error_message(), formats[format].library));
    skip();
}

enum { STORED, DEFLATED, SAFETENSORS };

#define FOR_EACH_FORMAT(f) for (int f = 0; (f) < TEST_COUNT(formats) && (need(f), true); (f)++)

static tn_archive *load(const char *path) { return tn_archive_load(path, test_device); }

static tn_status save_one(int format, const char *name, tn_array *x) {
    return tn_archive_save(formats[format].path, 1, &name, &x, formats[format].flags);
}

TEST(every_dtype_survives_in_order) {
    FOR_EACH_FORMAT(f) {
        const char *names[TN_COMPLEX128 + 2] = {"scalar", "empty"};
        tn_array *arrays[TN_COMPLEX128 + 2] = {test_random(0, NULL, TN_INT8, 0, TEST_FINITE),
                                               test_output(TN_DIMS(2, 0), TN_INT64, 0)};
        size_t count = 2;
        FOR_EACH_DTYPE (dtype, TEST_ALL_KINDS) {
            if (dtype == formats[f].lacks) continue;
            test_layout layout = test_exhaustive() ? test_random_layout() : TEST_ROW_MAJOR;
            names[count] = tn_dtype_name(dtype);
            arrays[count++] = test_random(TN_DIMS(3, 5), dtype, layout, TEST_SPECIAL);
        }
        assert_ok(tn_archive_save(formats[f].path, count, names, arrays, formats[f].flags));
        tn_archive *archive = load(formats[f].path);
        assert_int_equal(tn_archive_count(archive), count);
        for (size_t i = 0; i < count; i++) {
            assert_string_equal(tn_archive_name(archive, i), names[i]);
            assert_same_bits(keep(tn_archive_at(archive, i)), arrays[i]);
            assert_ptr_equal(keep(tn_archive_find(archive, names[i])),
                             keep(tn_archive_at(archive, i)));
        }
        assert_ptr_equal(tn_device_of(keep(tn_archive_at(archive, 0))), test_device);
        assert_fails(tn_archive_at(archive, count), TN_ERROR_INDEX, "out of range");
        assert_fails(tn_archive_find(archive, "no\n"), TN_ERROR_VALUE, "'no\\x0a'");
        tn_archive_release(archive);
    }
}

CPU_TEST(an_archive_may_be_empty) {
    FOR_EACH_FORMAT(f) {
        assert_ok(tn_archive_save(formats[f].path, 0, NULL, NULL, 0));
        tn_archive *archive = load(formats[f].path);
        assert_non_null(archive);
        assert_int_equal(tn_archive_count(archive), 0);
        tn_archive_release(archive);
    }
}

CPU_TEST(a_name_is_only_a_name) {
    static const char *const names[] = {"../up", "folder/", "", "x.npy", "\"\\\n\x1b", "権重"};
    FOR_EACH_FORMAT(f) {
        for (int i = 0; i < TEST_COUNT(names); i++) {
            assert_ok(save_one(f, names[i], test_vector(TN_INT8, 5)));
            tn_archive *archive = load(formats[f].path);
            assert_values(keep(tn_archive_find(archive, names[i])), 5);
            tn_archive_release(archive);
        }
    }
}

CPU_TEST(a_refused_save_leaves_only_the_old_file) {
    tn_array *x = test_random(TN_DIMS(5000), TN_INT64, TEST_ROW_MAJOR, TEST_FINITE);
    char *long_name = memset(test_allocate(4098, 1), 'n', 4097);
    FOR_EACH_FORMAT(f) {
        const char *path = formats[f].path;
        remove_files();
        write_file(path, "old", 3);
        tn_array *foreign = test_output(TN_DIMS(1), formats[f].lacks, TEST_ROW_MAJOR);
        assert_fails(save_one(f, "x", foreign), TN_ERROR_DTYPE, tn_dtype_name(formats[f].lacks));
        assert_fails(save_one(f, "\xc0\x80", x), TN_ERROR_VALUE, "'\\xc0\\x80' is not UTF-8");
        assert_fails(save_one(f, long_name, x), TN_ERROR_VALUE, "the limit is 4096");
        assert_fails(save_one(f, NULL, x), TN_ERROR_VALUE, "names[0] is NULL");
        const char *twice[] = {"x", "x"};
        tn_array *both[] = {x, x};
        assert_fails(tn_archive_save(path, 2, twice, both, 0), TN_ERROR_VALUE, "occurs twice");
        assert_fails(tn_archive_save(path, 1, twice, both, 2), TN_ERROR_VALUE, "flags");
        assert_string_equal(read_file(path).bytes, "old");
        assert_int_equal(remove_files(), 1);
    }
    assert_fails(save_one(SAFETENSORS, "__metadata__", x), TN_ERROR_VALUE, "reserves");
    assert_fails(tn_archive_save("a.zip", 0, NULL, NULL, 0), TN_ERROR_VALUE,
                 ".npz or .safetensors");
}

CPU_TEST(a_failed_save_leaves_only_the_old_file) {
    test_needs_posix("limit on a file's size");
    tn_array *x = test_random(TN_DIMS(5000), TN_INT64, TEST_ROW_MAJOR, TEST_FINITE);
    FOR_EACH_FORMAT(f) {
        const char *path = formats[f].path;
        assert_ok(save_one(f, "x", x));
        size_t size = read_file(path).size;
        remove_files();
        write_file(path, "old", 3);
        const size_t rooms[] = {10, size / 2, size - 30, size - 1};
        for (int i = 0; i < TEST_COUNT(rooms); i++) {
            uint64_t before = test_limit_file_size(rooms[i]);
            tn_status status = save_one(f, "x", x);
            test_limit_file_size(before);
            assert_int_equal(status, TN_ERROR_IO);
        }
        assert_string_equal(read_file(path).bytes, "old");
        assert_int_equal(remove_files(), 1);
    }
}

CPU_TEST(other_kinds_of_file_are_refused_with_what_was_expected) {
    assert_ok(tn_save("a.npy", test_vector(TN_INT8, 1)));
    assert_fails(load("a.npy"), TN_ERROR_FORMAT, "expected a .npz or .safetensors file");
    remove("a.npz");
    assert_int_equal(rename("a.npy", "a.npz"), 0);
    assert_fails(load("a.npz"), TN_ERROR_FORMAT, "but it is a .npy file");
    write_file("a.safetensors", "", 0);
    assert_fails(load("a.safetensors"), TN_ERROR_FORMAT, "expected a .safetensors file");
}

CPU_TEST(a_file_cut_anywhere_is_refused) {
    FOR_EACH_FORMAT(f) {
        assert_ok(save_one(f, "x", test_vector(TN_INT16, 1, 2, 3)));
        content whole = read_file(formats[f].path);
        for (size_t size = 0; size < whole.size; size++) {
            test_case("%s cut to %zu bytes", formats[f].path, size);
            write_file(formats[f].path, whole.bytes, size);
            assert_fails(load(formats[f].path), TN_ERROR_FORMAT, formats[f].path);
        }
    }
}

/* Saves one entry, overwrites 4 bytes at an offset from a signature, and loads the file. */
static tn_archive *load_patched(int format, const char *signature, size_t offset, uint32_t value) {
    assert_ok(save_one(format, "x", test_vector(TN_INT32, 1, 2, 3)));
    content whole = read_file(formats[format].path);
    char *record = find_text(whole.bytes, whole.size, signature);
    memcpy(record + offset, &value, sizeof value);
    write_file(formats[format].path, whole.bytes, whole.size);
    return load(formats[format].path);
}

CPU_TEST(a_dishonest_or_damaged_zip_is_refused) {
    enum { FLAGS = 8, METHOD = 10, COMPRESSED_SIZE = 20, SIZE = 24 }; /* in a directory record */
    const char *record = "PK\1\2";
    need(STORED);
    assert_fails(load_patched(STORED, record, SIZE, 141), TN_ERROR_FORMAT, "claims more");
    assert_fails(load_patched(DEFLATED, record, SIZE, 1U << 30), TN_ERROR_FORMAT, "claims more");
    assert_fails(load_patched(DEFLATED, record, COMPRESSED_SIZE, 1U << 30), TN_ERROR_FORMAT,
                 "claims more");
    assert_fails(load_patched(STORED, "PK\5\6", 8, 0), TN_ERROR_FORMAT, "miscounts");
    assert_fails(load_patched(STORED, record, FLAGS, 1), TN_ERROR_FORMAT, "encrypted");
    assert_fails(load_patched(STORED, record, METHOD, 14), TN_ERROR_FORMAT, "neither stored");
    assert_fails(load_patched(STORED, "\x93NUM", 128, 9), TN_ERROR_FORMAT, "checksum");
    assert_fails(load_patched(STORED, "\x93NUM", 0, 0), TN_ERROR_FORMAT,
                 "entry 'x': expected a .npy file");
}

static tn_archive *load_safetensors(const char *header, const void *data, size_t bytes) {
    uint64_t length = strlen(header);
    write_file("a.safetensors", &length, sizeof length);
    append_file("a.safetensors", header, length);
    append_file("a.safetensors", data, bytes);
    return load("a.safetensors");
}

#define ENTRY(name, dtype, shape, offsets)                                                         \
    "\"" name "\":{\"dtype\":\"" dtype "\",\"shape\":" shape ",\"data_offsets\":" offsets "}"

TEST(unaligned_safetensors_load_aligned) {
    need(SAFETENSORS);
    tn_archive *archive = load_safetensors(
        "{" ENTRY("b", "I32", "[1]",
                  "[1,5]") ",\"__metadata__\":{\"k\":\"{\"}," ENTRY("a", "U8", "[]", "[0,1]") "}",
        "\7\1\1\0\0", 5);
    assert_int_equal(tn_archive_count(archive), 2);
    assert_values(keep(tn_archive_at(archive, 0)), 257);
    assert_values(keep(tn_archive_find(archive, "a")), 7);
    tn_archive_release(archive);
}

CPU_TEST(bad_safetensors_are_refused) {
    static const char *const cases[][2] = {
        {"{" ENTRY("a", "U8", "[3]", "[0,2]") "}", "needs 3 bytes"},
        {"{" ENTRY("a", "U8", "[1099511627776]", "[0,1099511627776]") "}", "claims more"},
        {"{" ENTRY("a", "U8", "[1]", "[1,2]") "}", "gap"},
        {"{" ENTRY("a", "U8", "[1]", "[0,1]") "}", "more bytes than"},
        {"{" ENTRY("a", "U8", "[2]", "[0,2]") "," ENTRY("b", "U8", "[2]", "[0,2]") "}", "overlaps"},
        {"{" ENTRY("a", "U8", "[1]", "[0,1]") "," ENTRY("a", "U8", "[1]", "[1,2]") "}",
         "duplicate"},
        {"{" ENTRY("a", "U8", "[2]", "[-2,0]") "}", "data_offsets"},
        {"{" ENTRY("a", "U8", "[-2]", "[0,2]") "}", "0 or more"},
        {"{" ENTRY("a", "U8", "[2.0]", "[0,2]") "}", "0 or more"},
        {"{" ENTRY("a", "U8", "[4294967296,4294967296]", "[0,0]") "}", "overflows"},
        {"{" ENTRY("a", "U8", "[2]", "[0,2,4]") "}", "two data_offsets"},
        {"{\"a\":1}", "expected a dtype"},
        {"{\"a\"", "bad .safetensors header"}};
    need(SAFETENSORS);
    for (int i = 0; i < TEST_COUNT(cases); i++)
        assert_fails(load_safetensors(cases[i][0], "xy", 2), TN_ERROR_FORMAT, cases[i][1]);
    assert_fails(load_safetensors("{" ENTRY("a", "F8_E4M3", "[2]", "[0,2]") "}", "xy", 2),
                 TN_ERROR_UNSUPPORTED, "'F8_E4M3'");
    write_file("a.safetensors", "\0\0\0\0\0\0\0\1{}", 10);
    assert_fails(load("a.safetensors"), TN_ERROR_FORMAT, "the limit is 100000000");
    assert_fails(load_safetensors(memset(test_allocate(1000001, 1), '{', 1000000), "", 0),
                 TN_ERROR_FORMAT, "262144 entries");
}
