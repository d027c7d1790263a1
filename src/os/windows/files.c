/* os/files.h with the calls of Windows, less the drafts. */
#include "os/files.h"

#include "os/system.h"
#include "os/windows/native.h"

#include <errno.h>
#include <io.h>
#include <stdatomic.h>
#include <string.h>
#include <wchar.h>

enum {
    TICKS_PER_SECOND = 10000000,
    /* A call counts its bytes in 32 bits, and network drives refuse far fewer. */
    MOST_BYTES_AT_ONCE = 16 << 20,
    /* A virus scanner or an indexer holds a new file while it reads it. The waits double from 1 ms,
     * and come to two seconds. */
    RENAME_WAITS = 11,
    UNIQUE_DIGITS = 6,
    MOST_UNIQUE_NAMES = 100
};

static bool describe(HANDLE file, os_file_facts *facts) {
    *facts = (os_file_facts){.kind = OS_SPECIAL};
    if (GetFileType(file) != FILE_TYPE_DISK) return true;
    BY_HANDLE_FILE_INFORMATION about;
    if (!GetFileInformationByHandle(file, &about)) return os_failed();
    const FILETIME read = about.ftLastAccessTime;
    facts->kind = about.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? OS_FOLDER : OS_REGULAR;
    facts->bytes = (int64_t)about.nFileSizeHigh << 32 | about.nFileSizeLow;
    facts->last_read = ((int64_t)read.dwHighDateTime << 32 | read.dwLowDateTime) / TICKS_PER_SECOND;
    return true;
}

bool os_file_describe(const char *path, os_file_facts *facts) {
    HANDLE file = os_open_existing(path, FILE_READ_ATTRIBUTES);
    if (file == INVALID_HANDLE_VALUE) return false;
    const bool described = describe(file, facts);
    CloseHandle(file);
    return described;
}

FILE *os_file_open(const char *path, os_file_facts *facts) {
    HANDLE file = os_open_existing(path, GENERIC_READ);
    if (file == INVALID_HANDLE_VALUE) return NULL;
    if (describe(file, facts)) return os_stream_of(file, false);
    CloseHandle(file);
    return NULL;
}

static DWORD next_part(size_t left) {
    return left < MOST_BYTES_AT_ONCE ? (DWORD)left : MOST_BYTES_AT_ONCE;
}

int64_t os_file_read_at(FILE *file, void *to, size_t bytes, int64_t offset) {
    HANDLE handle = (HANDLE)_get_osfhandle(_fileno(file));
    size_t done = 0;
    for (DWORD count = 1; done < bytes && count > 0; done += count) {
        const uint64_t at = (uint64_t)offset + done;
        OVERLAPPED place = {.Offset = (DWORD)at, .OffsetHigh = (DWORD)(at >> 32)};
        if (ReadFile(handle, (char *)to + done, next_part(bytes - done), &count, &place)) continue;
        if (GetLastError() == ERROR_HANDLE_EOF) break;
        os_failed();
        return -1;
    }
    return (int64_t)done;
}

bool os_file_seek(FILE *file, int64_t offset) { return _fseeki64(file, offset, SEEK_SET) == 0; }

static bool write_part(HANDLE file, os_part part) {
    DWORD count;
    for (size_t done = 0; done < part.bytes; done += count) {
        if (!WriteFile(file, (const char *)part.data + done, next_part(part.bytes - done), &count,
                       NULL))
            return os_failed();
    }
    return true;
}

/* The file inherits the rights of its folder, which under a user's profile are that user's. */
static HANDLE create_unique(char *path) {
    static atomic_uint made;
    for (int attempt = 0; attempt < MOST_UNIQUE_NAMES; attempt++) {
        const unsigned number = (GetCurrentProcessId() << 8) + made++;
        snprintf(path + strlen(path) - UNIQUE_DIGITS, UNIQUE_DIGITS + 1, "%06x", number & 0xffffff);
        os_wide_path wide;
        if (!os_widen_path(&wide, path)) break;
        HANDLE file = CreateFileW(wide.text, GENERIC_WRITE, 0, NULL, CREATE_NEW, 0, NULL);
        if (file != INVALID_HANDLE_VALUE) return file;
        os_failed();
        if (errno != EEXIST) break;
    }
    return INVALID_HANDLE_VALUE;
}

bool os_file_write_unique(char *path, const os_part *parts, int count) {
    HANDLE file = create_unique(path);
    if (file == INVALID_HANDLE_VALUE) return false;
    bool whole = true;
    for (int i = 0; i < count && whole; i++) whole = write_part(file, parts[i]);
    if (CloseHandle(file) && whole) return true;
    os_file_remove(path);
    errno = EIO;
    return false;
}

/* As POSIX does it: those who have the old file open keep reading it, if they allowed its removal.
 * Only NTFS and ReFS can, since Windows 10. */
static bool rename_past_readers(const wchar_t *from, const wchar_t *to) {
    enum { RENAME_INFO_EX = 22, REPLACE_IF_EXISTS = 1, POSIX_SEMANTICS = 2 };
    struct {
        DWORD flags;
        HANDLE root;
        DWORD name_bytes;
        os_wide_path name;
    } request = {
        REPLACE_IF_EXISTS | POSIX_SEMANTICS, NULL, (DWORD)(wcslen(to) * sizeof *to), {L""}};
    wcscpy(request.name.text, to);
    HANDLE file = CreateFileW(from, DELETE, OS_SHARE_ALL, NULL, OPEN_EXISTING, 0, NULL);
    if (file == INVALID_HANDLE_VALUE) return false;
    const bool done = SetFileInformationByHandle(file, (FILE_INFO_BY_HANDLE_CLASS)RENAME_INFO_EX,
                                                 &request, sizeof request);
    CloseHandle(file);
    return done;
}

bool os_file_rename(const char *from, const char *to) {
    os_wide_path old, new;
    if (!os_widen_path(&old, from) || !os_widen_path(&new, to)) return false;
    for (int waits = 0;; waits++) {
        if (MoveFileExW(old.text, new.text, MOVEFILE_REPLACE_EXISTING)) return true;
        os_failed();
        if (errno != EACCES) return false;
        if (rename_past_readers(old.text, new.text)) return true;
        if (waits == RENAME_WAITS) return false;
        Sleep(1U << waits);
    }
}

bool os_file_remove(const char *path) {
    os_wide_path wide;
    return os_widen_path(&wide, path) && (DeleteFileW(wide.text) || os_failed());
}

/* What comes before the first folder, such as a drive, fails and does no harm. */
void os_folder_make(const char *path) {
    os_wide_path wide;
    if (!os_widen_path(&wide, path) || GetFileAttributesW(wide.text) != INVALID_FILE_ATTRIBUTES)
        return;
    for (wchar_t *slash = wide.text; (slash = wcschr(slash + 1, L'\\'));) {
        *slash = L'\0';
        CreateDirectoryW(wide.text, NULL);
        *slash = L'\\';
    }
    CreateDirectoryW(wide.text, NULL);
}

void os_folder_walk(const char *path, void (*visit)(void *context, const char *name),
                    void *context) {
    char name[OS_PATH_BYTES];
    os_wide_path pattern;
    if (snprintf(name, sizeof name, "%s/*", path) >= OS_PATH_BYTES ||
        !os_widen_path(&pattern, name))
        return;
    WIN32_FIND_DATAW item;
    HANDLE listing = FindFirstFileW(pattern.text, &item);
    if (listing == INVALID_HANDLE_VALUE) return;
    do {
        if (os_narrow(name, sizeof name, item.cFileName)) visit(context, name);
    } while (FindNextFileW(listing, &item));
    FindClose(listing);
}

bool os_cache_folder(char path[OS_PATH_BYTES], const char *program) {
    const char *data = os_trusted_variable("LOCALAPPDATA");
    const bool absolute = data && data[0] && (data[1] == ':' || data[1] == '\\');
    return absolute && snprintf(path, OS_PATH_BYTES, "%s\\%s", data, program) < OS_PATH_BYTES;
}
