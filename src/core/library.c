/* Finds optional libraries: where TENON_LIBRARIES says, else on the loader's path, else where
 * NVIDIA's installers put them. */
#include "core/library.h"

#include "core/error.h"
#include "os/files.h"
#include "os/libraries.h"
#include "os/system.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const char *const keys[] = {"cuda", "nvrtc", "cublas", "opencl", "clblast", "lapack"};

typedef struct {
    const core_library *library;
    void *functions;
    char *detail;
    void *handle;
} search;

static void *find(void *handle, core_spelling spelling, const char *name) {
    char spelt[128];
    snprintf(spelt, sizeof spelt, "%s%s%s", spelling.prefix, name, spelling.suffix);
    return os_library_symbol(handle, spelt);
}

/* The first symbol decides for all. */
static core_spelling spelling_of(const core_library *library, void *handle) {
    for (size_t i = 0; i < library->spelling_count; i++) {
        if (find(handle, library->spellings[i], library->symbols[0].name))
            return library->spellings[i];
    }
    return (core_spelling){"", ""};
}

static bool bind(search *s, void *handle, const char *file) {
    const core_spelling spelling = spelling_of(s->library, handle);
    char where[OS_PATH_BYTES];
    bool located = false;
    for (size_t i = 0; i < s->library->symbol_count; i++) {
        const core_symbol *symbol = &s->library->symbols[i];
        void *function = find(handle, spelling, symbol->name);
        if (!function) {
            snprintf(s->detail, CORE_DETAIL_BYTES, "%.400s lacks %s", file, symbol->name);
            return false;
        }
        memcpy((char *)s->functions + symbol->offset, &function, sizeof function);
        if (i == 0) located = os_library_file_of(function, where);
    }
    snprintf(s->detail, CORE_DETAIL_BYTES, "%.500s", located ? where : file);
    return true;
}

/* Does nothing once the library has been found. */
CORE_PRINTF(2) static void try_file(search *s, const char *format, ...) {
    if (s->handle) return;
    char file[OS_PATH_BYTES];
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(file, sizeof file, format, arguments);
    va_end(arguments);
    if (length >= OS_PATH_BYTES) return;

    /* The first reason is kept. */
    void *handle = os_library_open(file, s->detail, s->detail[0] ? 0 : CORE_DETAIL_BYTES);
    if (!handle) return;
    if (bind(s, handle, file)) {
        s->handle = handle;
    } else {
        os_library_close(handle);
    }
}

/* In a Python installation this library lies one or two folders below site-packages. */
static void try_python_packages(search *s, const char *file) {
    char self[OS_PATH_BYTES];
    char *slash = os_library_file_of(keys, self) ? strrchr(self, '/') : NULL;
    const char *major = strstr(file, OS_BEFORE_MAJOR);
    if (!slash || !major) return;
    *slash = '\0';
    major += strlen(OS_BEFORE_MAJOR);
    static const char *const ups[] = {"..", "../.."}, *const folders[] = {OS_PACKAGE_FOLDERS};
    for (size_t i = 0; i < CORE_COUNT(ups); i++) {
        for (size_t k = 0; k < CORE_COUNT(folders); k++) {
            try_file(s, "%s/%s/nvidia/cu%.2s/%s/%s", self, ups[i], major, folders[k], file);
            try_file(s, "%s/%s/nvidia/%s/%s/%s", self, ups[i], s->library->package, folders[k],
                     file);
        }
    }
}

static void try_toolkits(search *s, const char *file) {
    const char *const roots[] = {os_trusted_variable("CUDA_HOME"), os_trusted_variable("CUDA_PATH"),
                                 OS_USUAL_TOOLKIT};
    static const char *const folders[] = {OS_TOOLKIT_FOLDERS};
    for (size_t i = 0; i < CORE_COUNT(roots); i++) {
        if (!roots[i] || !roots[i][0]) continue;
        for (size_t k = 0; k < CORE_COUNT(folders); k++)
            try_file(s, "%s/%s/%s", roots[i], folders[k], file);
    }
}

static bool names(const char *entry, const char *key) {
    return strncmp(entry, key, strlen(key)) == 0 && entry[strlen(key)] == '=';
}

/* Whether TENON_LIBRARIES, a list like "nvrtc=/a/file,opencl=", has settled the search. */
static bool try_chosen(search *s) {
    const char *chosen = NULL;
    for (const char *entry = os_trusted_variable("TENON_LIBRARIES"); entry && *entry;) {
        const int length = (int)strcspn(entry, ",");
        bool known = length == 0;
        for (size_t i = 0; i < CORE_COUNT(keys); i++) known |= names(entry, keys[i]);
        if (!known) {
            snprintf(s->detail, CORE_DETAIL_BYTES,
                     "TENON_LIBRARIES has \"%.*s\", but an entry is cuda=, nvrtc=, cublas=, "
                     "opencl=, clblast= or lapack=, then a file or nothing",
                     length, entry);
            return true;
        }
        if (names(entry, s->library->key)) chosen = entry + strlen(s->library->key) + 1;
        entry += length + (entry[length] == ',');
    }
    if (!chosen) return false;
    const int length = (int)strcspn(chosen, ",");
    if (length > 0) {
        try_file(s, "%.*s", length, chosen);
    } else {
        snprintf(s->detail, CORE_DETAIL_BYTES, "turned off by TENON_LIBRARIES");
    }
    return true;
}

void *core_library_load(const core_library *library, void *functions,
                        char detail[CORE_DETAIL_BYTES]) {
    search s = {.library = library, .functions = functions, .detail = detail};
    detail[0] = '\0';
    if (try_chosen(&s)) return s.handle;
    for (const char *const *file = library->files; *file; file++) {
        try_file(&s, "%s", *file);
        if (!library->package) continue;
        try_python_packages(&s, *file);
        try_toolkits(&s, *file);
    }
    return s.handle;
}
