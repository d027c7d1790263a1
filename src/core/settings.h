/* The process-wide settings, and reading numbers from the environment. */
#ifndef TENON_CORE_SETTINGS_H
#define TENON_CORE_SETTINGS_H

#include "core/base.h"

#include <stdatomic.h>

enum { CORE_SETTING_COUNT = TN_SETTING_PRINT_THRESHOLD + 1, CORE_MAX_THREADS = 1024 };

extern CORE_HIDDEN _Atomic int64_t core_settings[CORE_SETTING_COUNT];

/* May change between two reads: read once where consistency matters. */
static inline int64_t core_setting(tn_setting setting) {
    return atomic_load_explicit(&core_settings[setting], memory_order_relaxed);
}

/* The most elements that a small call's shortcut takes: too few to be given to two threads. */
extern CORE_HIDDEN _Atomic int64_t core_shortcut_limit;

/* A recorder must see plans. So the limit is negative while any thread records, which spares the
 * shortcuts a test of their own. Other threads then get the same bits the general way. */
static inline void core_suspend_shortcuts(bool suspend) {
    core_shortcut_limit += suspend ? -((int64_t)1 << 32) : (int64_t)1 << 32;
}

/* Sets the defaults, then applies the environment. Fails on a bad variable. */
tn_status core_settings_start(void);
tn_status core_settings_change(tn_setting setting, int64_t value);
/* Fits the cache's default to the process's limits as they are now, which a program may have
 * changed. Returns whether they limit what it may map. */
bool core_settings_follow_limits(void);

#endif
