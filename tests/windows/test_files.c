/* Paths and saves on Windows. What the library wrote is looked at through the system's own calls.
 */
#include "os/files.h"
#include "support/files.h"

#include <errno.h>
#include <windows.h>

static bool exists(const wchar_t *path) {
    return GetFileAttributesW(path) != INVALID_FILE_ATTRIBUTES;
}

CPU_TEST(paths_are_utf8_whatever_the_code_page) {
    assert_ok(tn_save("é 数据 🙂.npy", test_vector(TN_INT8, 7)));
    assert_true(MoveFileW(L"\xe9 \x6570\x636e \xd83d\xde42.npy", L"\x3b1.npy"));
    assert_values(keep(tn_load("α.npy", test_device)), 7);
    assert_true(DeleteFileW(L"\x3b1.npy"));
    assert_fails(tn_save("\xe9.npy", test_vector(TN_INT8, 7)), TN_ERROR_IO, "'\\xe9.npy'");
    assert_int_equal(tn_error_errno(), EILSEQ);
}

CPU_TEST(a_path_may_be_long_and_have_either_slash) {
    enum { LEVELS = 4, NAME = 200 };
    char folder[LEVELS * NAME + 1] = "", path[sizeof folder + sizeof scratch_folder + 32];
    for (int i = 0; i < LEVELS * NAME; i++) folder[i] = i % NAME == NAME - 1 ? '/' : 'd';
    os_folder_make(folder);
    snprintf(path, sizeof path, "%sabsent/../a.npy", folder);
    assert_ok(tn_save(path, test_vector(TN_INT8, 7)));

    for (char *slash = folder; (slash = strchr(slash, '/'));) *slash = '\\';
    snprintf(path, sizeof path, "\\\\?\\%s\\%sa.npy", scratch_folder, folder);
    assert_values(keep(tn_load(path, test_device)), 7);
    wchar_t wide[sizeof path];
    MultiByteToWideChar(CP_ACP, 0, path, -1, wide, sizeof path);
    assert_true(DeleteFileW(wide));
    for (int i = 0; i < LEVELS; i++) {
        *wcsrchr(wide, L'\\') = L'\0';
        assert_true(RemoveDirectoryW(wide));
    }
}

CPU_TEST(a_device_is_not_a_regular_file) {
    assert_fails(tn_load("NUL", test_device), TN_ERROR_IO, "not a regular file");
    assert_fails(tn_save("NUL", test_vector(TN_INT8, 1)), TN_ERROR_IO, "not a regular file");
}

static HANDLE hold_old_file(DWORD sharing) {
    remove_files();
    write_file("a.npy", "old", 3);
    HANDLE file = CreateFileW(L"a.npy", GENERIC_READ, sharing, NULL, OPEN_EXISTING, 0, NULL);
    assert_true(file != INVALID_HANDLE_VALUE);
    return file;
}

CPU_TEST(a_file_that_is_held_open_stays_whole_and_no_draft_is_left) {
    HANDLE reader = hold_old_file(FILE_SHARE_READ);
    assert_fails(tn_save("a.npy", test_vector(TN_INT8, 1)), TN_ERROR_IO, "cannot be replaced");
    assert_int_equal(tn_error_errno(), EACCES);
    CloseHandle(reader);
    assert_string_equal(read_file("a.npy").bytes, "old");
    assert_int_equal(remove_files(), 1);
}

static DWORD WINAPI let_go(void *file) {
    Sleep(10);
    return CloseHandle(file);
}

CPU_TEST(a_save_outwaits_a_brief_reader) {
    HANDLE thread = CreateThread(NULL, 0, let_go, hold_old_file(FILE_SHARE_READ), 0, NULL);
    assert_ok(tn_save("a.npy", test_vector(TN_INT8, 1)));
    WaitForSingleObject(thread, INFINITE);
    CloseHandle(thread);
    assert_values(keep(tn_load("a.npy", test_device)), 1);
}

CPU_TEST(a_reader_that_allows_removal_keeps_the_old_content) {
    HANDLE reader = hold_old_file(FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE);
    const tn_status status = tn_save("a.npy", test_vector(TN_INT8, 1));
    char text[8] = "";
    DWORD count;
    assert_true(ReadFile(reader, text, sizeof text - 1, &count, NULL) && CloseHandle(reader));
    assert_string_equal(text, "old");
    if (status && GetProcAddress(GetModuleHandleW(L"ntdll"), "wine_get_version")) {
        print_message("This Wine cannot rename over an open file\n");
        skip();
    }
    assert_values(keep(tn_load("a.npy", test_device)), 1);
}

CPU_TEST(a_read_only_file_is_not_replaced) {
    write_file("b.npy", "old", 3);
    assert_true(SetFileAttributesW(L"b.npy", FILE_ATTRIBUTE_READONLY));
    assert_fails(tn_save("b.npy", test_vector(TN_INT8, 1)), TN_ERROR_IO, "cannot be written");
    assert_true(SetFileAttributesW(L"b.npy", FILE_ATTRIBUTE_NORMAL));
    assert_string_equal(read_file("b.npy").bytes, "old");
}

/* What the child process of the next test does, in place of any tests. */
__attribute__((constructor(200))) static void die_while_saving(void) {
    const char *target = getenv("TEST_DYING_SAVE");
    static os_draft draft;
    if (!target) return;
    const bool begun =
        os_draft_open(&draft, target) && fputs("new", draft.file) >= 0 && !fflush(draft.file);
    TerminateProcess(GetCurrentProcess(), begun ? 9 : 1);
}

CPU_TEST(a_save_that_is_killed_leaves_only_the_old_file) {
    remove_files();
    write_file("a.npy", "old", 3);
    char target[sizeof scratch_folder + 8];
    snprintf(target, sizeof target, "%s/a.npy", scratch_folder);
    _putenv_s("TEST_DYING_SAVE", target);
    const intptr_t status = _spawnl(_P_WAIT, _pgmptr, "child", NULL);
    _putenv_s("TEST_DYING_SAVE", "");
    assert_int_equal(status, 9);
    assert_string_equal(read_file("a.npy").bytes, "old");
    assert_int_equal(remove_files(), 1);
}

CPU_TEST(offsets_have_64_bits) {
    const int64_t far_off = (INT64_C(1) << 32) + 5;
    static os_draft draft;
    assert_true(os_draft_open(&draft, "sparse") && os_file_seek(draft.file, far_off));
    assert_true(fputs("\n\x1a!", draft.file) >= 0 && os_draft_commit(&draft));
    os_file_facts facts;
    FILE *file = os_file_open("sparse", &facts);
    char text[8] = "";
    assert_int_equal(facts.bytes, far_off + 3);
    assert_int_equal(os_file_read_at(file, text, 7, far_off), 3);
    assert_string_equal(text, "\n\x1a!");
    fclose(file);
    assert_true(os_file_remove("sparse") && !exists(L"sparse"));
}
