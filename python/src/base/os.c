/* The extension's calls to the operating system, for POSIX. */
#include "base/os.h"

#include <stdlib.h>
#include <sys/random.h>

const char *py_os_setting(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

bool py_os_entropy(void *bytes, size_t count) { return getentropy(bytes, count) == 0; }
