/* Replaces a file by a rename, once the new content is on the disk. Windows has no nameless files,
 * but a draft is marked for removal until it is complete, so a killed process leaves none. */
#include "os/files.h"
#include "os/windows/native.h"

#include <errno.h>
#include <io.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* Draft names hold the process and a count, so a second try is already rare. */
enum { MOST_DRAFTS = 100 };

/* What a file that is replaced passes on. */
typedef struct {
    DWORD attributes;
    SECURITY_DESCRIPTOR *rights; /* NULL for those of the folder */
} legacy;

/* The target's absolute path, past any links. It need not exist. */
static bool find_target(os_wide_path *wide, const char *path) {
    if (!os_widen_path(wide, path)) return false;
    const DWORD attributes = GetFileAttributesW(wide->text);
    if (attributes == INVALID_FILE_ATTRIBUTES || !(attributes & FILE_ATTRIBUTE_REPARSE_POINT))
        return true;
    HANDLE file = os_open_existing(path, FILE_READ_ATTRIBUTES);
    if (file == INVALID_HANDLE_VALUE) return false;
    const DWORD length = GetFinalPathNameByHandleW(file, wide->text, OS_PATH_BYTES, 0);
    errno = ENAMETOOLONG;
    if (length == 0) os_failed();
    CloseHandle(file);
    return length > 0 && length < OS_PATH_BYTES;
}

/* A rename would replace a write-protected file too. One that is merely in use is left to it. */
static bool may_write(const wchar_t *target, DWORD attributes) {
    errno = EACCES;
    if (attributes & FILE_ATTRIBUTE_READONLY) return false;
    HANDLE file = CreateFileW(target, FILE_WRITE_DATA, OS_SHARE_ALL, NULL, OPEN_EXISTING, 0, NULL);
    if (file == INVALID_HANDLE_VALUE) return GetLastError() != ERROR_ACCESS_DENIED;
    CloseHandle(file);
    return true;
}

static bool inherit(legacy *old, const wchar_t *target) {
    const DWORD attributes = GetFileAttributesW(target);
    if (attributes == INVALID_FILE_ATTRIBUTES) return true;
    if (!may_write(target, attributes)) return false;
    old->attributes = attributes & (FILE_ATTRIBUTE_HIDDEN | FILE_ATTRIBUTE_SYSTEM |
                                    FILE_ATTRIBUTE_ENCRYPTED | FILE_ATTRIBUTE_NOT_CONTENT_INDEXED);
    /* A file system without rights gives no size. */
    DWORD bytes = 0;
    GetFileSecurityW(target, DACL_SECURITY_INFORMATION, NULL, 0, &bytes);
    if (bytes == 0) return true;
    errno = ENOMEM;
    old->rights = malloc(bytes);
    return old->rights &&
           (GetFileSecurityW(target, DACL_SECURITY_INFORMATION, old->rights, bytes, &bytes) ||
            os_failed());
}

static HANDLE create(os_draft *draft, legacy old) {
    static atomic_uint made;
    SECURITY_ATTRIBUTES security = {sizeof security, old.rights, FALSE};
    const int folder = (int)(strrchr(draft->target, '\\') - draft->target);
    for (int attempt = 0; attempt < MOST_DRAFTS; attempt++) {
        (void)snprintf(draft->path, sizeof draft->path, "%.*s\\.tenon-%lx-%x", folder,
                       draft->target, GetCurrentProcessId(), made++);
        os_wide_path wide;
        if (!os_widen_path(&wide, draft->path)) break;
        HANDLE file = CreateFileW(wide.text, GENERIC_WRITE | DELETE, OS_SHARE_ALL, &security,
                                  CREATE_NEW, old.attributes, NULL);
        if (file != INVALID_HANDLE_VALUE) return file;
        os_failed();
        if (errno != EEXIST) break;
    }
    return INVALID_HANDLE_VALUE;
}

static bool mark_for_removal(HANDLE file, bool marked) {
    FILE_DISPOSITION_INFO fate = {marked};
    return SetFileInformationByHandle(file, FileDispositionInfo, &fate, sizeof fate);
}

bool os_draft_open(os_draft *draft, const char *target) {
    draft->file = NULL;
    draft->named = false;
    draft->failed = "written";
    os_wide_path wide;
    legacy old = {0};
    HANDLE file = INVALID_HANDLE_VALUE;
    if (find_target(&wide, target) && os_narrow(draft->target, OS_PATH_BYTES, wide.text) &&
        inherit(&old, wide.text)) {
        draft->failed = "created";
        file = create(draft, old);
    }
    free(old.rights);
    if (file == INVALID_HANDLE_VALUE) return false;

    draft->named = !mark_for_removal(file, true);
    draft->file = os_stream_of(file, true);
    if (!draft->file) os_draft_discard(draft);
    return draft->file != NULL;
}

bool os_draft_commit(os_draft *draft) {
    FILE *file = draft->file;
    HANDLE handle = (HANDLE)_get_osfhandle(_fileno(file));
    draft->failed = "written";
    bool done = !fflush(file) && !ferror(file);
    if (done && !(FlushFileBuffers(handle) && (draft->named || mark_for_removal(handle, false))))
        done = os_failed();
    if (done) {
        draft->named = true;
        draft->file = NULL;
        done = !fclose(file);
    }
    if (done) {
        draft->failed = "replaced";
        done = os_file_rename(draft->path, draft->target);
    }
    if (!done) os_draft_discard(draft);
    return done;
}

/* It keeps errno, which tells why the draft is given up. */
void os_draft_discard(os_draft *draft) {
    const int code = errno;
    if (draft->file) (void)fclose(draft->file);
    if (draft->named) os_file_remove(draft->path);
    errno = code;
}
