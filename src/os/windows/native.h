/* What the files of windows/ share: the system's header, its text and its errors. */
#ifndef TENON_OS_WINDOWS_NATIVE_H
#define TENON_OS_WINDOWS_NATIVE_H

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include "os/files.h"

/* Whoever else has the file open may go on reading, writing, removing and replacing it. */
enum { OS_SHARE_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE };

/* With room for the prefix that lifts the limit of 260 characters. */
typedef struct {
    wchar_t text[OS_PATH_BYTES + 8];
} os_wide_path;

/* Each of these sets errno if it fails. */

/* Between UTF-8 and UTF-16. The room counts the NUL. */
bool os_widen(wchar_t *wide, int room, const char *text);
bool os_narrow(char *text, int room, const wchar_t *wide);
/* An absolute path, in the form that may be long. */
bool os_widen_path(os_wide_path *wide, const char *path);
/* Any kind of file or folder, which others may still use. */
HANDLE os_open_existing(const char *path, DWORD access);
/* A stream that owns the handle. A failure closes the handle. */
FILE *os_stream_of(HANDLE file, bool writing);

/* Sets errno from the thread's last error, and returns false. */
bool os_failed(void);

#endif
