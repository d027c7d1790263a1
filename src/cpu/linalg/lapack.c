/* Finds LAPACK: where TENON_LIBRARIES says, else in a file that the program has suggested, else
 * among the system's libraries. */
#include "cpu/linalg/lapack.h"

#include "core/error.h"
#include "core/library.h"
#include "cpu/runtime/cpu.h"
#include "os/files.h"
#include "os/libraries.h"
#include "os/thread_local.h"
#include "os/threads.h"

#include <string.h>

enum { MOST_SUGGESTIONS = 4, NAP_NANOSECONDS = 100000 };

static char suggestions[MOST_SUGGESTIONS][OS_PATH_BYTES];
static atomic_int suggestion_count;
static os_lock suggesting = OS_LOCK_INIT;

/* One search for each number of suggestions, so that what a thread has been given never changes. */
typedef struct {
    os_once once;
    bool found;
    cpu_lapack functions;
    char detail[CORE_DETAIL_BYTES];
} search;

static search searches[MOST_SUGGESTIONS + 1] = {{.once = OS_ONCE_INIT},
                                                {.once = OS_ONCE_INIT},
                                                {.once = OS_ONCE_INIT},
                                                {.once = OS_ONCE_INIT},
                                                {.once = OS_ONCE_INIT}};
static OS_THREAD_LOCAL int wanted_search; /* the argument that os_run_once cannot pass */

static atomic_int callers, forks;

void cpu_lapack_enter(void) {
    for (callers++; forks > 0; callers++) {
        callers--;
        os_thread_nap(NAP_NANOSECONDS);
    }
}

void cpu_lapack_leave(void) { callers--; }

static void before_fork(void) {
    for (forks++; callers > 0;) os_thread_nap(NAP_NANOSECONDS);
}

static void in_parent(void) { forks--; }
static void in_child(void) { callers = forks = 0; }

static void run_search(void) {
#define SYMBOL(name, parameters) {#name, offsetof(cpu_lapack, name)},
    static const core_symbol symbols[] = {CPU_LAPACK_FUNCTIONS(SYMBOL)};
    /* SciPy's and NumPy's wheels add the prefix, and builds for 64-bit integers may add the 64.
     * Accelerate's plain names are LAPACK 3.2.1, so its newer ones come before those. */
    static const core_spelling spellings[] = {
        {"scipy_", "_"}, {"scipy_", "_64_"}, {"", "_64_"}, {"", "$NEWLAPACK"}, {"", "_"}};
    static const char *const system_files[] = {OS_LAPACK_FILES, NULL};
    const char *files[MOST_SUGGESTIONS + CORE_COUNT(system_files)];
    for (int i = 0; i < OS_OWN(wanted_search); i++) files[i] = suggestions[i];
    memcpy(files + OS_OWN(wanted_search), system_files, sizeof system_files);
    const core_library library = {.key = "lapack",
                                  .files = files,
                                  .symbols = symbols,
                                  .symbol_count = CORE_COUNT(symbols),
                                  .spellings = spellings,
                                  .spelling_count = CORE_COUNT(spellings)};
    search *own = &searches[OS_OWN(wanted_search)];
    own->found = core_library_load(&library, &own->functions, own->detail) != NULL;
    /* After the library's own handlers, so as to run before them. */
    if (own->found) os_watch_forks(before_fork, in_parent, in_child);
}

static const search *latest_search(void) {
    OS_OWN(wanted_search) = suggestion_count;
    os_run_once(&searches[OS_OWN(wanted_search)].once, run_search);
    return &searches[OS_OWN(wanted_search)];
}

const cpu_lapack *cpu_lapack_find(void) {
    const search *latest = latest_search();
    return latest->found ? &latest->functions : NULL;
}

core_component cpu_lapack_component(void) {
    const search *latest = latest_search();
    return (core_component){"LAPACK", latest->found, latest->detail};
}

tn_status tn_linalg_suggest_lapack(const char *file) {
    if (!file || !file[0])
        return core_fail(TN_ERROR_VALUE, "suggest_lapack: file is %s", file ? "empty" : "NULL");
    const size_t bytes = strlen(file) + 1;
    if (bytes > OS_PATH_BYTES)
        return core_fail(TN_ERROR_VALUE, "suggest_lapack: file has %zu bytes, but may have %d",
                         bytes - 1, OS_PATH_BYTES - 1);
    os_lock_take(&suggesting);
    int place = 0;
    while (place < suggestion_count && strcmp(suggestions[place], file) != 0) place++;
    if (place == suggestion_count && place < MOST_SUGGESTIONS) {
        memcpy(suggestions[place], file, bytes);
        suggestion_count++;
    }
    os_lock_give(&suggesting);
    if (place < MOST_SUGGESTIONS) return TN_OK;
    return core_fail(TN_ERROR_VALUE, "suggest_lapack: %d other files have been suggested already",
                     MOST_SUGGESTIONS);
}
