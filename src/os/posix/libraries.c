/* os/libraries.h with dlopen. */
#include "os/libraries.h"

#include <dlfcn.h>
#include <stddef.h>

void *os_library_open(const char *file, const char **why) {
    void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    const char *error = library ? NULL : dlerror();
    *why = error ? error : "";
    return library;
}

void os_library_close(void *library) { dlclose(library); }
void *os_library_symbol(void *library, const char *name) { return dlsym(library, name); }

const char *os_library_file_of(const void *address) {
    Dl_info where;
    return dladdr(address, &where) ? where.dli_fname : NULL;
}
