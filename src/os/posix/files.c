/* os/files.h with POSIX calls, less the drafts. */
#include "os/files.h"

#include "os/system.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#ifdef __APPLE__
#define HOME_CACHES "Library/Caches"
#else
#define HOME_CACHES ".cache"
#endif

/* macOS refuses a read of 2 GiB or more, where Linux shortens it. */
enum { MOST_READ_BYTES = 1 << 30 };

static os_file_facts facts_of(const struct stat *about) {
    return (os_file_facts){.kind = S_ISREG(about->st_mode)   ? OS_REGULAR
                                   : S_ISDIR(about->st_mode) ? OS_FOLDER
                                                             : OS_SPECIAL,
                           .bytes = about->st_size,
                           .last_read = about->st_atime};
}

bool os_file_describe(const char *path, os_file_facts *facts) {
    struct stat about;
    if (stat(path, &about)) return false;
    *facts = facts_of(&about);
    return true;
}

FILE *os_file_open(const char *path, os_file_facts *facts) {
    /* Without O_NONBLOCK, opening a FIFO would wait for a writer. */
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (descriptor < 0) return NULL;
    struct stat about;
    FILE *file = fstat(descriptor, &about) ? NULL : fdopen(descriptor, "rb");
    if (file) {
        *facts = facts_of(&about);
    } else {
        const int code = errno;
        close(descriptor);
        errno = code;
    }
    return file;
}

int64_t os_file_read_at(FILE *file, void *to, size_t bytes, int64_t offset) {
    size_t done = 0;
    while (done < bytes) {
        const size_t wanted = bytes - done < MOST_READ_BYTES ? bytes - done : MOST_READ_BYTES;
        const ssize_t count =
            pread(fileno(file), (char *)to + done, wanted, (off_t)offset + (off_t)done);
        if (count == 0) break;
        if (count < 0 && errno != EINTR) return -1;
        if (count > 0) done += (size_t)count;
    }
    return (int64_t)done;
}

bool os_file_seek(FILE *file, int64_t offset) { return fseeko(file, (off_t)offset, SEEK_SET) == 0; }

bool os_file_write_unique(char *path, const os_part *parts, int count) {
    struct iovec vectors[OS_MOST_PARTS];
    size_t bytes = 0;
    for (int i = 0; i < count; i++) {
        vectors[i] = (struct iovec){(void *)parts[i].data, parts[i].bytes};
        bytes += parts[i].bytes;
    }
    const int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor < 0) return false;
    const bool whole = writev(descriptor, vectors, count) == (ssize_t)bytes;
    if (close(descriptor) == 0 && whole) return true;
    unlink(path);
    errno = EIO;
    return false;
}

bool os_file_rename(const char *from, const char *to) { return rename(from, to) == 0; }
bool os_file_remove(const char *path) { return unlink(path) == 0; }

void os_folder_make(const char *path) {
    char part[OS_PATH_BYTES];
    if (!*path || snprintf(part, sizeof part, "%s", path) >= OS_PATH_BYTES) return;
    for (char *slash = strchr(part + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(part, S_IRWXU);
        *slash = '/';
    }
    mkdir(part, S_IRWXU);
}

void os_folder_walk(const char *path, void (*visit)(void *context, const char *name),
                    void *context) {
    DIR *listing = opendir(path);
    if (!listing) return;
    for (const struct dirent *item; (item = readdir(listing));) visit(context, item->d_name);
    closedir(listing);
}

bool os_cache_folder(char path[OS_PATH_BYTES], const char *program) {
    const char *caches = os_trusted_variable("XDG_CACHE_HOME"), *home = os_trusted_variable("HOME");
    int length = 0;
    if (caches && caches[0] == '/') {
        length = snprintf(path, OS_PATH_BYTES, "%s/%s", caches, program);
    } else if (home && home[0] == '/') {
        length = snprintf(path, OS_PATH_BYTES, "%s/" HOME_CACHES "/%s", home, program);
    }
    return length > 0 && length < OS_PATH_BYTES;
}
