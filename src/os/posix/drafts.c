/* Replaces a file by a rename, once the new content is on the disk. */
#include "os/files.h"
#include "os/posix/extensions.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* As many as Linux follows. */
enum { MAX_LINKS = 40 };
/* Draft names hold the process and the time, so a second try is already rare. */
enum { MAX_DRAFTS = 100 };

/* The length of a path's folder, with its final slash. */
static int folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash - path) + 1 : 0;
}

/* Follows symbolic links to a name, which need not exist. */
static bool follow_links(char target[OS_PATH_BYTES], const char *path) {
    char link[OS_PATH_BYTES];
    size_t kept = 0, length = strlen(path);
    for (int hop = 0; hop <= MAX_LINKS; hop++) {
        errno = length ? ENAMETOOLONG : ENOENT;
        if (length == 0 || kept + length >= OS_PATH_BYTES) return false;
        memcpy(target + kept, path, length);
        target[kept + length] = '\0';
        ssize_t count = readlink(target, link, sizeof link);
        if (count < 0) return errno == EINVAL || errno == ENOENT;
        path = link;
        length = (size_t)count;
        kept = link[0] == '/' ? 0 : (size_t)folder_length(target);
    }
    errno = ELOOP;
    return false;
}

/* Gives the draft a name beside the target: to the nameless file `descriptor`, or with -1 to a new
 * file. Returns the file's descriptor, or -1. */
static int name_draft(os_draft *draft, int descriptor, mode_t mode) {
    for (int attempt = 0; attempt < MAX_DRAFTS; attempt++) {
        struct timespec now;
        clock_gettime(CLOCK_REALTIME, &now);
        (void)snprintf(draft->path, sizeof draft->path, "%.*s.tenon-%x-%x",
                       folder_length(draft->target), draft->target, (unsigned)getpid(),
                       (unsigned)(now.tv_nsec + attempt));
        const int result = descriptor < 0
                               ? open(draft->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode)
                           : os_nameless_link(descriptor, draft->path) ? descriptor
                                                                       : -1;
        draft->named = result >= 0;
        if (draft->named || errno != EEXIST) return result;
    }
    return -1;
}

static int create(os_draft *draft, mode_t mode) {
    (void)snprintf(draft->path, sizeof draft->path, "%.*s.", folder_length(draft->target),
                   draft->target);
    const int descriptor = os_nameless_open(draft->path, mode);
    return descriptor >= 0 ? descriptor : name_draft(draft, -1, mode);
}

/* Only root may give a file away. If not even the group can be kept, the new group gets no more
 * than everyone had. */
static void inherit_permissions(int descriptor, const struct stat *old) {
    mode_t mode = old->st_mode & 0777;
    if (fchown(descriptor, old->st_uid, old->st_gid) && fchown(descriptor, (uid_t)-1, old->st_gid))
        mode &= ~(mode_t)S_IRWXG | (mode & S_IRWXO) << 3;
    /* A file system without modes refuses this, and the draft then stays private. */
    (void)fchmod(descriptor, mode);
}

bool os_draft_open(os_draft *draft, const char *target) {
    draft->file = NULL;
    draft->named = false;
    draft->failed = "written";
    struct stat old;
    const bool replaces = stat(target, &old) == 0;
    /* A rename would replace a write-protected file too. */
    if (!follow_links(draft->target, target) ||
        (replaces && faccessat(AT_FDCWD, draft->target, W_OK, AT_EACCESS)))
        return false;

    draft->failed = "created";
    const int descriptor = create(draft, replaces ? 0600 : 0666);
    if (descriptor < 0) return false;
    if (replaces) inherit_permissions(descriptor, &old);
    draft->file = fdopen(descriptor, "wb");
    if (draft->file) return true;
    const int code = errno;
    close(descriptor);
    errno = code;
    os_draft_discard(draft);
    return false;
}

/* On macOS, fsync leaves the drive free to write the rename before the content. Not every file
 * system has the barrier that forbids it. */
static bool write_through(int descriptor) {
#ifdef F_BARRIERFSYNC
    if (fcntl(descriptor, F_BARRIERFSYNC) == 0) return true;
#endif
    return fsync(descriptor) == 0;
}

bool os_draft_commit(os_draft *draft) {
    FILE *file = draft->file;
    draft->failed = "written";
    bool done = !fflush(file) && !ferror(file) && write_through(fileno(file)) &&
                (draft->named || name_draft(draft, fileno(file), 0) >= 0);
    if (done) {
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
    if (draft->named) unlink(draft->path);
    errno = code;
}
