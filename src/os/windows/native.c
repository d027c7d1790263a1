/* Translates text, paths and errors between the library's forms and those of Windows. */
#include "os/windows/native.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <wchar.h>

static int errno_of(DWORD error) {
    switch (error) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_DRIVE:
    case ERROR_BAD_PATHNAME:
    case ERROR_BAD_NETPATH:
    case ERROR_BAD_NET_NAME: return ENOENT;
    case ERROR_ACCESS_DENIED:
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION:
    case ERROR_USER_MAPPED_FILE:
    case ERROR_DELETE_PENDING: return EACCES;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS: return EEXIST;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL: return ENOSPC;
    case ERROR_NOT_ENOUGH_MEMORY:
    case ERROR_OUTOFMEMORY: return ENOMEM;
    case ERROR_INVALID_NAME:
    case ERROR_INVALID_PARAMETER: return EINVAL;
    case ERROR_FILENAME_EXCED_RANGE:
    case ERROR_INSUFFICIENT_BUFFER: return ENAMETOOLONG;
    case ERROR_NO_UNICODE_TRANSLATION: return EILSEQ;
    case ERROR_CANT_RESOLVE_FILENAME: return ELOOP;
    case ERROR_DIRECTORY: return ENOTDIR;
    case ERROR_FILE_TOO_LARGE: return EFBIG;
    case ERROR_TOO_MANY_OPEN_FILES: return EMFILE;
    case ERROR_WRITE_PROTECT: return EROFS;
    default: return EIO;
    }
}

bool os_failed(void) {
    errno = errno_of(GetLastError());
    return false;
}

bool os_widen(wchar_t *wide, int room, const char *text) {
    return MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, wide, room) || os_failed();
}

bool os_narrow(char *text, int room, const wchar_t *wide) {
    return WideCharToMultiByte(CP_UTF8, WC_ERR_INVALID_CHARS, wide, -1, text, room, NULL, NULL) ||
           os_failed();
}

/* A path with the prefix is taken as it stands, so slashes and dots are resolved first. */
bool os_widen_path(os_wide_path *wide, const char *path) {
    errno = ENOENT;
    if (!*path || !os_widen(wide->text, OS_PATH_BYTES, path)) return false;
    wchar_t full[OS_PATH_BYTES];
    const DWORD length = GetFullPathNameW(wide->text, OS_PATH_BYTES, full, NULL);
    if (length == 0) return os_failed();
    errno = ENAMETOOLONG;
    if (length >= OS_PATH_BYTES) return false;

    const bool has_drive = full[0] != L'\\';
    const bool has_prefix = !has_drive && (full[2] == L'?' || full[2] == L'.') && full[3] == L'\\';
    wcscpy(wide->text, has_prefix ? L"" : has_drive ? L"\\\\?\\" : L"\\\\?\\UNC");
    wcscat(wide->text, has_prefix || has_drive ? full : full + 1);
    return true;
}

HANDLE os_open_existing(const char *path, DWORD access) {
    os_wide_path wide;
    if (!os_widen_path(&wide, path)) return INVALID_HANDLE_VALUE;
    HANDLE file = CreateFileW(wide.text, access, OS_SHARE_ALL, NULL, OPEN_EXISTING,
                              FILE_FLAG_BACKUP_SEMANTICS, NULL);
    if (file == INVALID_HANDLE_VALUE) os_failed();
    return file;
}

FILE *os_stream_of(HANDLE file, bool writing) {
    const int descriptor =
        _open_osfhandle((intptr_t)file, _O_BINARY | _O_NOINHERIT | (writing ? 0 : _O_RDONLY));
    FILE *stream = descriptor < 0 ? NULL : _fdopen(descriptor, writing ? "wb" : "rb");
    if (stream) return stream;
    const int code = errno;
    if (descriptor < 0) {
        CloseHandle(file);
    } else {
        _close(descriptor);
    }
    errno = code;
    return NULL;
}
