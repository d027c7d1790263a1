/* .npy files: what loads, what is refused, and that a save is complete or nothing. */
#include "support/files.h"

#include <errno.h>

/* A file built by the format's description, with no padding after its header. */
static void write_npy(int version, const char *header, const void *data, size_t bytes) {
    uint32_t length = (uint32_t)strlen(header);
    write_file("a.npy", (unsigned char[]){0x93, 'N', 'U', 'M', 'P', 'Y', version, 0}, 8);
    append_file("a.npy", &length, version == 1 ? 2 : 4);
    append_file("a.npy", header, length);
    append_file("a.npy", data, bytes);
}

static tn_array *load_npy(const char *descr, const char *shape, const void *data, size_t bytes) {
    char header[512];
    snprintf(header, sizeof header, "{'descr': %s, 'fortran_order': False, 'shape': %s, }\n", descr,
             shape);
    write_npy(1, header, data, bytes);
    return tn_load("a.npy", test_device);
}

TEST(fortran_order_is_column_major) {
    write_npy(1, "{'descr': '|i1', 'fortran_order': True, 'shape': (2, 3), }", "\0\1\2\3\4\5", 6);
    tn_array *x = keep(tn_load("a.npy", test_device));
    assert_shape(x, TN_DIMS(2, 3));
    assert_values(x, 0, 2, 4, 1, 3, 5);
}

TEST(big_endian_loads_as_native_in_every_version) {
    for (int version = 1; version <= 3; version++) {
        write_npy(version, "{'descr': '>i2', 'fortran_order': False, 'shape': (1,), }", "\1\2", 2);
        assert_values(keep(tn_load("a.npy", test_device)), 258);
    }
    assert_values(keep(load_npy("'>c8'", "()", "\x3f\x80\0\0\xc0\0\0\0", 8)), 1, -2);
    assert_values(keep(load_npy("'>u8'", "()", "\0\0\0\1\0\0\0\2", 8)), 4294967298);
}

CPU_TEST(headers_are_parsed_as_python_would) {
    assert_values(keep(load_npy("'u1'", "(3L,)", "\1\2\3", 3)), 1, 2, 3);
    assert_shape(keep(load_npy("'=u1'", "()", "\7", 1)), 0, NULL);
    assert_shape(keep(load_npy("'<f4'", "(0, 3,)", "", 0)), TN_DIMS(0, 3));
    write_npy(1, " {\"shape\":( 1 ,2 ) ,\n u'fortran_order':False,\"descr\":u'?'}", "\0\1", 2);
    assert_values(keep(tn_load("a.npy", test_device)), 0, 1);
}

TEST(any_nonzero_byte_loads_as_true) {
    assert_memory_equal(test_read_bytes(keep(load_npy("'|b1'", "(3,)", "\0\2\xff", 3))), "\0\1\1",
                        3);
}

CPU_TEST(foreign_dtypes_are_refused_by_name) {
    static const char *const cases[][2] = {
        {"'|O'", "'|O' (objects)"}, {"'<U3'", "'<U3' (strings)"},  {"'<f16'", "'<f16'"},
        {"'<M8[ns]'", "'<M8[ns]'"}, {"[('a', '<i4')]", "records"}, {"'\x1b[2J'", "'\\x1b[2J'"}};
    for (int i = 0; i < TEST_COUNT(cases); i++)
        assert_fails(load_npy(cases[i][0], "()", "", 0), TN_ERROR_UNSUPPORTED, cases[i][1]);
}

CPU_TEST(bad_shapes_are_refused_before_any_allocation) {
    static const char *const cases[][2] = {
        {"(4,)", "needs 16 bytes, but 12 follow"},
        {"(1000000000000,)", "cut short"},
        {"(4611686018427387904,)", "overflows"},
        {"(0, 4294967296, 4294967296)", "overflows"},
        {"(9223372036854775808,)", "fits 64 bits"},
        {"(-3,)", "0 or more"},
        {"(3)", "expected ','"},
        {"(1, 3.0)", "expected ',' or ')'"},
        {"[3]", "a tuple"},
        {"(1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1)", "32 axes"}};
    for (int i = 0; i < TEST_COUNT(cases); i++)
        assert_fails(load_npy("'<i4'", cases[i][0], "three values", 12), TN_ERROR_FORMAT,
                     cases[i][1]);
}

CPU_TEST(bad_headers_are_refused) {
    static const char *const cases[][2] = {
        {"{'descr': '|u1', 'shape': ()}", "'fortran_order' is missing"},
        {"{'descr': '|u1', 'descr': '|u1'}", "repeated"},
        {"{'more': 1}", "'more' is unknown"},
        {"{'descr': '|u1' 'shape': ()}", "expected ',' or '}'"},
        {"{'fortran_order': 0}", "True or False"},
        {"{'descr': '|u1', 'fortran_order': False, 'shape': ()} x", "only spaces"},
        {"{'descr", "a key"},
        {"", "its end"}};
    for (int i = 0; i < TEST_COUNT(cases); i++) {
        write_npy(2, cases[i][0], "x", 1);
        assert_fails(tn_load("a.npy", test_device), TN_ERROR_FORMAT, cases[i][1]);
    }
    write_npy(4, "{}", "", 0);
    assert_fails(tn_load("a.npy", test_device), TN_ERROR_FORMAT, "version 4.0");
    write_file("a.npy", "\x93NUMPY\2\0\xff\xff\xff\xff", 12);
    assert_fails(tn_load("a.npy", test_device), TN_ERROR_FORMAT, "the limit is 1048576");
}

CPU_TEST(a_file_cut_anywhere_is_refused) {
    assert_ok(tn_save("a.npy", test_vector(TN_INT16, 1, 2, 3)));
    content whole = read_file("a.npy");
    for (size_t size = 0; size < whole.size; size++) {
        write_file("a.npy", whole.bytes, size);
        assert_fails(tn_load("a.npy", test_device), TN_ERROR_FORMAT, "'a.npy'");
    }
}

CPU_TEST(other_kinds_of_file_are_refused_with_what_was_expected) {
    write_file("a.npy", "1,2,3\n", 6);
    assert_fails(tn_load("a.npy", test_device), TN_ERROR_FORMAT, "expected a .npy file");
    write_file("a.npy", "PK\3\4", 4);
    assert_fails(tn_load("a.npy", test_device), TN_ERROR_FORMAT, "zip archive");
    assert_fails(tn_load("absent.npy", test_device), TN_ERROR_IO, "'absent.npy'");
    assert_int_equal(tn_error_errno(), ENOENT);
    assert_fails(tn_load(".", test_device), TN_ERROR_IO, "not a regular file");
    assert_fails(tn_load(NULL, test_device), TN_ERROR_VALUE, "path is NULL");
}

CPU_TEST(a_long_path_leaves_room_for_the_cause) {
    char path[3000];
    memset(path, '\n', sizeof path);
    snprintf(path + sizeof path - 8, 8, "end.npy");
    assert_fails(tn_load(path, test_device), TN_ERROR_IO, "\\x0aend.npy' cannot be opened");
}

TEST(a_save_is_what_numpy_writes) {
    static const char text[] = "{'descr': '<i2', 'fortran_order': True, 'shape': (2, 2), }";
    tn_array *x = test_literal(TN_INT16, TN_DIMS(2, 2), 1, 2, 3, 4);
    assert_ok(tn_save("a.npy", keep(tn_matrix_transpose(x))));
    content whole = read_file("a.npy");
    assert_int_equal(whole.size, 128 + 8);
    assert_memory_equal(whole.bytes, "\x93NUMPY\1\0\x76\0", 10);
    assert_memory_equal(whole.bytes + 10, text, strlen(text));
    assert_memory_equal(whole.bytes + 126, " \n\1\0\2\0\3\0\4\0", 10);
    assert_values(keep(tn_load("a.npy", test_device)), 1, 3, 2, 4);
}

TEST(every_dtype_and_layout_survives_a_save) {
    FOR_EACH_DTYPE (dtype, TEST_ALL_KINDS) {
        FOR_EACH_LAYOUT (layout) {
            if (dtype == TN_BFLOAT16 || !test_sample(16)) continue;
            test_case("%s, %s", tn_dtype_name(dtype), test_layout_name(layout));
            tn_array *x = test_random(TN_DIMS(3, 4, 5), dtype, layout, TEST_SPECIAL);
            assert_ok(tn_save("données 数据.NPY", x));
            assert_same_bits(keep(tn_load("données 数据.NPY", test_device)), x);
        }
    }
}

TEST(arrays_larger_than_a_chunk_survive_a_save) {
    enum { SIZE = 2400000 };
    int32_t *values = test_allocate(SIZE, sizeof *values);
    for (int32_t i = 0; i < SIZE; i++) values[i] = i;
    for (int64_t rows = 2; rows <= 2000; rows *= 1000) {
        tn_array *x = keep(
            tn_from_host(values, TN_DIMS(rows, SIZE / rows), TN_INT32, TN_ROW_MAJOR, test_device));
        assert_ok(tn_save("a.npy", keep(tn_flip(x, TN_ALL_AXES))));
        const int32_t *found = test_read_bytes(keep(tn_load("a.npy", test_device)));
        for (int32_t i = 0; i < SIZE; i++)
            if (found[i] != SIZE - 1 - i) test_fail("element %d is %d", i, found[i]);
    }
}

CPU_TEST(a_refused_save_leaves_only_the_old_file) {
    remove_files();
    write_file("a.npy", "old", 3);
    assert_fails(tn_save("a.npy", test_vector(TN_BFLOAT16, 1)), TN_ERROR_DTYPE, "bfloat16");
    tn_array *x = keep(tn_zeros(TN_DIMS(10000), TN_INT8, test_device));
    assert_fails(tn_save("a.npz", x), TN_ERROR_VALUE, "archive");
    assert_fails(tn_save("absent/a.npy", x), TN_ERROR_IO, "cannot be created");
    assert_string_equal(read_file("a.npy").bytes, "old");
    assert_int_equal(remove_files(), 1);
}

CPU_TEST(a_failed_save_leaves_only_the_old_file) {
    test_needs_posix("limit on a file's size");
    remove_files();
    write_file("a.npy", "old", 3);
    tn_array *x = keep(tn_zeros(TN_DIMS(10000), TN_INT8, test_device));
    for (uint64_t room = 100; room <= 10100; room += 5000) {
        uint64_t before = test_limit_file_size(room);
        tn_status status = tn_save("a.npy", x);
        test_limit_file_size(before);
        assert_int_equal(status, TN_ERROR_IO);
        assert_int_equal(tn_error_errno(), EFBIG);
    }
    assert_string_equal(read_file("a.npy").bytes, "old");
    assert_int_equal(remove_files(), 1);
}
