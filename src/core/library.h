/* Loading optional shared libraries. */
#ifndef TENON_CORE_LIBRARY_H
#define TENON_CORE_LIBRARY_H

#include "core/base.h"

/* A function's name, and the offset of its pointer in a struct of function pointers. */
typedef struct {
    const char *name;
    size_t offset;
} core_symbol;

/* What a build of a library puts around each of its names. */
typedef struct {
    const char *prefix, *suffix;
} core_spelling;

typedef struct {
    const char *key;          /* its name in TENON_LIBRARIES, such as "cublas" */
    const char *const *files; /* names, best first, then NULL */
    /* Also look in the CUDA toolkit and in NVIDIA's Python packages, which keep it in
     * nvidia/<package>/lib or nvidia/cu<major>/lib. NULL for other libraries. */
    const char *package;
    const core_symbol *symbols; /* all are needed */
    size_t symbol_count;
    const core_spelling *spellings; /* without any, the names are as they stand */
    size_t spelling_count;
} core_library;

enum { CORE_DETAIL_BYTES = 512 };

/* Fills `functions` and returns the library's handle, which is never closed, or returns NULL.
 * Either way `detail` says which file it was or why there was none. It records no failure. Call it
 * once, under os_run_once. */
void *core_library_load(const core_library *library, void *functions,
                        char detail[CORE_DETAIL_BYTES]);

#endif
