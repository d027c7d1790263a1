/* Nameless files, through O_TMPFILE and /proc. */
#include "os/posix/extensions.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

int os_nameless_open(const char *folder, mode_t mode) {
    const bool can_link = access("/proc/self/fd", X_OK) == 0;
    return can_link ? open(folder, O_WRONLY | O_TMPFILE | O_CLOEXEC, mode) : -1;
}

bool os_nameless_link(int descriptor, const char *path) {
    char nameless[32];
    (void)snprintf(nameless, sizeof nameless, "/proc/self/fd/%d", descriptor);
    return linkat(AT_FDCWD, nameless, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}
