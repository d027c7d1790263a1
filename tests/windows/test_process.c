/* The environment, the drivers' names, the kernel cache and threads on Windows. */
#include "gpu/runtime/disk_cache.h"
#include "support/support.h"

#include <stdlib.h>
#include <string.h>
#include <windows.h>

/* Sets a variable to a new folder below the working one, which is test_files.c's scratch folder. */
static void set_to_folder(const wchar_t *variable, const wchar_t *folder) {
    wchar_t path[MAX_PATH];
    assert_true(CreateDirectoryW(folder, NULL) && GetFullPathNameW(folder, MAX_PATH, path, NULL));
    assert_true(SetEnvironmentVariableW(variable, path));
}

CPU_TEST(the_kernel_cache_is_in_local_application_data) {
    SetEnvironmentVariableW(L"TENON_KERNEL_CACHE", NULL);
    set_to_folder(L"LOCALAPPDATA", L"Jos\xe9 \x6570");
    const gpu_text key = {.data = "a", .length = 1};
    for (int i = 0; i < 2; i++) gpu_cache_write(&key, (gpu_binary){i ? "new\n" : "old\n", 5});
    const gpu_binary found = gpu_cache_read(&key);
    assert_non_null(found.data);
    assert_string_equal(found.data, "new\n");
    free(found.data);
    /* The name is FNV-1a's published hash of "a". */
    assert_true(DeleteFileW(L"Jos\xe9 \x6570/tenon/af63dc4c8601ec8c.kernel"));
    assert_true(RemoveDirectoryW(L"Jos\xe9 \x6570/tenon") && RemoveDirectoryW(L"Jos\xe9 \x6570"));

    SetEnvironmentVariableW(L"TENON_KERNEL_CACHE", L"");
    assert_false(gpu_cache_enabled());
}

static const char *detail_of(const char *component) {
    size_t i = 0;
    while (strcmp(tn_component_name(i), component) != 0) i++;
    return tn_component_detail(i);
}

/* The first function that a library lacks tells that it was found. */
CPU_TEST(drivers_are_found_on_the_path_and_in_the_toolkit_but_not_in_the_working_folder) {
    static const wchar_t *const copies[] = {L"on path/clblast.dll", L"\x5de5/bin/cublas64_12.dll",
                                            L"\x5de5/bin/nvrtc64_120_0.dll", L"libopenblas.dll"};
    wchar_t empty[MAX_PATH];
    GetModuleFileNameW(NULL, empty, MAX_PATH);
    wcscpy(wcsrchr(empty, L'\\'), L"\\libempty_driver.dll");
    SetEnvironmentVariableW(L"CUDA_HOME", NULL);
    set_to_folder(L"PATH", L"on path");
    set_to_folder(L"CUDA_PATH", L"\x5de5");
    assert_true(CreateDirectoryW(L"\x5de5/bin", NULL));
    for (int i = 0; i < TEST_COUNT(copies); i++) assert_true(CopyFileW(empty, copies[i], TRUE));

    assert_non_null(strstr(detail_of("CLBlast"), "clblast.dll lacks"));
    assert_non_null(strstr(detail_of("cuBLAS"), "工/bin/cublas64_12.dll lacks"));
    assert_non_null(strstr(detail_of("NVRTC"), "工/bin/nvrtc64_120_0.dll lacks"));
    assert_non_null(strstr(detail_of("LAPACK"), "libopenblas.dll: it, or a library"));

    for (int i = 0; i < TEST_COUNT(copies); i++) assert_true(DeleteFileW(copies[i]));
    assert_true(RemoveDirectoryW(L"\x5de5/bin") && RemoveDirectoryW(L"\x5de5") &&
                RemoveDirectoryW(L"on path"));
}

static DWORD WINAPI fill_a_cache(void *unused) {
    (void)unused;
    const bool began_clear = tn_error_code() == TN_OK;
    tn_release(tn_ones(TN_DIMS(100), TN_FLOAT32, tn_cpu()));
    return began_clear && tn_device_counter(tn_cpu(), TN_COUNTER_BYTES_CACHED) > 0;
}

/* Trimming cannot empty the cache of a thread that the library believes to be alive. */
CPU_TEST(a_thread_has_its_own_error_and_gives_its_cache_back_when_it_ends) {
    assert_null(tn_load(NULL, test_device));
    assert_ok(tn_device_trim(test_device));
    const int64_t before = tn_device_counter(test_device, TN_COUNTER_BYTES_CACHED);
    HANDLE thread = CreateThread(NULL, 0, fill_a_cache, NULL, 0, NULL);
    DWORD passed = 0;
    WaitForSingleObject(thread, INFINITE);
    assert_true(GetExitCodeThread(thread, &passed) && passed && CloseHandle(thread));
    assert_int_equal(tn_error_code(), TN_ERROR_VALUE);
    assert_ok(tn_device_trim(test_device));
    assert_int_equal(tn_device_counter(test_device, TN_COUNTER_BYTES_CACHED), before);
}
