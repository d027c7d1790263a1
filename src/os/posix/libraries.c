/* os/libraries.h with dlopen. */
#include "os/libraries.h"

#include <dlfcn.h>

void *os_library_open(const char *file, char *why, size_t size) {
    void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    const char *error = library ? NULL : dlerror();
    if (!library) snprintf(why, size, "%s", error ? error : "");
    return library;
}

void os_library_close(void *library) { dlclose(library); }
void *os_library_symbol(void *library, const char *name) { return dlsym(library, name); }

bool os_library_file_of(const void *address, char path[OS_PATH_BYTES]) {
    Dl_info where;
    return dladdr(address, &where) && where.dli_fname &&
           snprintf(path, OS_PATH_BYTES, "%s", where.dli_fname) < OS_PATH_BYTES;
}
