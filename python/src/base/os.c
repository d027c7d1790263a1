/* The extension's calls to the operating system. */
#include "base/os.h"

#ifdef _WIN32
#define _CRT_RAND_S
#include <errno.h>
#include <stdlib.h>

bool py_os_entropy(void *bytes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        unsigned value;
        if ((errno = rand_s(&value))) return false;
        ((unsigned char *)bytes)[i] = (unsigned char)value;
    }
    return true;
}
#else
#include <stdlib.h>
#include <sys/random.h>

bool py_os_entropy(void *bytes, size_t count) { return getentropy(bytes, count) == 0; }
#endif

const char *py_os_setting(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}
