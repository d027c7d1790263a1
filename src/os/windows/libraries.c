/* os/libraries.h with LoadLibrary. */
#include "os/libraries.h"

#include "os/system.h"
#include "os/windows/native.h"

#include <string.h>

/* What a library needs is sought beside it too. */
static HMODULE open_path(const char *path) {
    wchar_t given[OS_PATH_BYTES], full[OS_PATH_BYTES];
    if (!os_widen(given, OS_PATH_BYTES, path)) return NULL;
    const DWORD length = GetFullPathNameW(given, OS_PATH_BYTES, full, NULL);
    if (length == 0 || length >= OS_PATH_BYTES) return NULL;
    return LoadLibraryExW(full, NULL,
                          LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
}

/* The usual search, less the working directory, where anyone may have left a file of that name:
 * beside the program, in the folders that it has added, in the system's, and on PATH. */
static HMODULE open_name(const char *name) {
    wchar_t wide[MAX_PATH];
    if (!os_widen(wide, MAX_PATH, name)) return NULL;
    HMODULE library = LoadLibraryExW(wide, NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
    const DWORD error = GetLastError();
    for (const char *folder = os_trusted_variable("PATH"); !library && folder && *folder;) {
        const int length = (int)strcspn(folder, ";");
        const bool absolute = length > 2 && (folder[1] == ':' || folder[1] == '\\');
        char path[OS_PATH_BYTES];
        if (absolute &&
            snprintf(path, sizeof path, "%.*s/%s", length, folder, name) < OS_PATH_BYTES)
            library = open_path(path);
        folder += length + (folder[length] == ';');
    }
    SetLastError(error);
    return library;
}

static void explain(char *why, size_t size, const char *file, DWORD error) {
    if (error == ERROR_MOD_NOT_FOUND) {
        snprintf(why, size, "%s: it, or a library that it needs, was not found", file);
    } else if (error == ERROR_BAD_EXE_FORMAT) {
        snprintf(why, size, "%s: not a library for 64-bit Windows", file);
    } else {
        snprintf(why, size, "%s: it cannot be loaded, with Windows error %lu", file, error);
    }
}

void *os_library_open(const char *file, char *why, size_t size) {
    /* A damaged file would otherwise bring up a dialog. */
    DWORD mode;
    SetThreadErrorMode(SEM_FAILCRITICALERRORS, &mode);
    HMODULE library = strpbrk(file, "/\\") ? open_path(file) : open_name(file);
    if (!library) explain(why, size, file, GetLastError());
    SetThreadErrorMode(mode, NULL);
    return library;
}

void os_library_close(void *library) { FreeLibrary(library); }

void *os_library_symbol(void *library, const char *name) {
    return (void *)GetProcAddress(library, name);
}

bool os_library_file_of(const void *address, char path[OS_PATH_BYTES]) {
    HMODULE library;
    wchar_t wide[OS_PATH_BYTES];
    if (!GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS |
                                GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                            address, &library))
        return false;
    const DWORD length = GetModuleFileNameW(library, wide, OS_PATH_BYTES);
    if (length == 0 || length >= OS_PATH_BYTES || !os_narrow(path, OS_PATH_BYTES, wide))
        return false;
    for (char *slash = path; (slash = strchr(slash, '\\'));) *slash = '/';
    return true;
}

/* Threads and their caches outlive a FreeLibrary, so the code stays mapped. */
__attribute__((constructor)) static void stay_loaded(void) {
    HMODULE self;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       (const wchar_t *)(void *)stay_loaded, &self);
}
