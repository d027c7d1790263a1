/* The settings' ranges, defaults and environment variables. */
#include "core/settings.h"

#include "core/error.h"
#include "core/loops.h"
#include "os/system.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* About 4 microseconds of float32 additions, several times a hand-off to a spinning worker. */
    DEFAULT_ELEMENT_THRESHOLD = 32768,
    /* Few enough that a handful of long rows is still shared out. */
    DEFAULT_SLICE_THRESHOLD = 4,
    /* NumPy's. */
    DEFAULT_PRINT_THRESHOLD = 1000
};

/* Holds a few results of 16384 x 8192 float32; a process that may not have eight times as much gets
 * an eighth of what it may. */
#define DEFAULT_CACHE_BYTES ((int64_t)2 << 30)

static const struct {
    const char *name, *variable;
    int64_t least, most;
} rows[CORE_SETTING_COUNT] = {
    [TN_SETTING_THREADS] = {"threads", "TENON_THREADS", 1, CORE_MAX_THREADS},
    [TN_SETTING_ELEMENT_THRESHOLD] = {"element_threshold", "TENON_ELEMENT_THRESHOLD", 1, INT64_MAX},
    [TN_SETTING_SLICE_THRESHOLD] = {"slice_threshold", "TENON_SLICE_THRESHOLD", 1, INT64_MAX},
    [TN_SETTING_CACHE_BYTES] = {"cache_bytes", "TENON_CACHE_BYTES", 0, INT64_MAX},
    [TN_SETTING_PRINT_PRECISION] = {"print_precision", "TENON_PRINT_PRECISION", -1, INT32_MAX},
    [TN_SETTING_PRINT_THRESHOLD] = {"print_threshold", "TENON_PRINT_THRESHOLD", 0, INT64_MAX},
};

_Atomic int64_t core_settings[CORE_SETTING_COUNT];
_Atomic int64_t core_shortcut_limit;

/* The cache's default before any limit on mappings, and whether a value has been chosen instead. */
static int64_t roomy_cache_bytes;
static atomic_bool cache_is_chosen;

bool core_settings_follow_limits(void) {
    const int64_t limit = os_mapping_limit();
    int64_t before = core_settings[TN_SETTING_CACHE_BYTES];
    /* An exchange, so as not to overwrite a value that is being chosen. */
    if (!cache_is_chosen)
        atomic_compare_exchange_strong(&core_settings[TN_SETTING_CACHE_BYTES], &before,
                                       core_min(roomy_cache_bytes, limit / 8));
    return limit < INT64_MAX;
}

/* OMP_NUM_THREADS is a list with a count for each level of nesting. It belongs to other libraries
 * too, so a value that makes no sense here is no error. */
static int64_t default_threads(void) {
    const char *text = getenv("OMP_NUM_THREADS");
    char *end = NULL;
    const int64_t count = text ? strtoll(text, &end, 10) : 0;
    if (count > 0) end += strspn(end, " \t");
    return core_min(count > 0 && (!*end || *end == ',') ? count : os_cpu_count(), CORE_MAX_THREADS);
}

static void store(tn_setting setting, int64_t value) {
    if (setting == TN_SETTING_CACHE_BYTES) cache_is_chosen = true;
    core_settings[setting] = value;
    if (setting != TN_SETTING_ELEMENT_THRESHOLD) return;
    static _Atomic int64_t counted; /* in core_shortcut_limit */
    const int64_t limit = value > CORE_LOOP_LIMIT / 2 ? CORE_LOOP_LIMIT : 2 * value - 1;
    core_shortcut_limit += limit - atomic_exchange(&counted, limit);
}

static bool in_range(tn_setting setting, int64_t value) {
    return value >= rows[setting].least && value <= rows[setting].most;
}

tn_status core_settings_change(tn_setting setting, int64_t value) {
    if (!in_range(setting, value)) {
        return core_fail(TN_ERROR_VALUE,
                         "configure: %s is %" PRId64 ", but must be from %" PRId64 " to %" PRId64,
                         rows[setting].name, value, rows[setting].least, rows[setting].most);
    }
    store(setting, value);
    return TN_OK;
}

tn_status core_settings_start(void) {
    store(TN_SETTING_THREADS, default_threads());
    store(TN_SETTING_ELEMENT_THRESHOLD, DEFAULT_ELEMENT_THRESHOLD);
    store(TN_SETTING_SLICE_THRESHOLD, DEFAULT_SLICE_THRESHOLD);
    store(TN_SETTING_PRINT_PRECISION, -1);
    store(TN_SETTING_PRINT_THRESHOLD, DEFAULT_PRINT_THRESHOLD);
    roomy_cache_bytes = core_min(DEFAULT_CACHE_BYTES, os_memory_limit() / 8);
    core_settings_follow_limits();
    for (tn_setting setting = 0; setting < CORE_SETTING_COUNT; setting++) {
        const char *text = getenv(rows[setting].variable);
        if (!text || !*text) continue;
        char *end;
        errno = 0;
        const int64_t value = strtoll(text, &end, 10);
        if (errno || *end || !in_range(setting, value)) {
            return core_fail(TN_ERROR_VALUE,
                             "%s is '%s', but must be a whole number from %" PRId64 " to %" PRId64,
                             rows[setting].variable, text, rows[setting].least, rows[setting].most);
        }
        store(setting, value);
    }
    return TN_OK;
}
