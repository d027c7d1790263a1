/* The settings' ranges, defaults and environment variables. */
#include "core/settings.h"

#include "core/error.h"
#include "core/loops.h"
#include "os/system.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

enum {
    /* About 4 microseconds of float32 additions, several times a hand-off to a spinning worker. */
    DEFAULT_ELEMENT_THRESHOLD = 32768,
    /* Few enough that a handful of long rows is still shared out. */
    DEFAULT_SLICE_THRESHOLD = 4
};

/* Holds a few results of 16384 x 8192 float32; a small machine gets an eighth of its memory. */
#define DEFAULT_CACHE_BYTES ((int64_t)2 << 30)

static const struct {
    const char *name, *variable;
    int64_t least, most;
} rows[CORE_SETTING_COUNT] = {
    [TN_SETTING_THREADS] = {"threads", "TENON_THREADS", 1, CORE_MAX_THREADS},
    [TN_SETTING_ELEMENT_THRESHOLD] = {"element_threshold", "TENON_ELEMENT_THRESHOLD", 1, INT64_MAX},
    [TN_SETTING_SLICE_THRESHOLD] = {"slice_threshold", "TENON_SLICE_THRESHOLD", 1, INT64_MAX},
    [TN_SETTING_CACHE_BYTES] = {"cache_bytes", "TENON_CACHE_BYTES", 0, INT64_MAX},
};

_Atomic int64_t core_settings[CORE_SETTING_COUNT];
_Atomic int64_t core_shortcut_limit;

static void store(tn_setting setting, int64_t value) {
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
    store(TN_SETTING_THREADS, core_min(os_cpu_count(), CORE_MAX_THREADS));
    store(TN_SETTING_ELEMENT_THRESHOLD, DEFAULT_ELEMENT_THRESHOLD);
    store(TN_SETTING_SLICE_THRESHOLD, DEFAULT_SLICE_THRESHOLD);
    store(TN_SETTING_CACHE_BYTES, core_min(DEFAULT_CACHE_BYTES, os_memory_bytes() / 8));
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
