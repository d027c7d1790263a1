/* The cache of tables: a list from the newest use to the oldest, bounded in length and in bytes.
 * The lock is held only to walk the list. Tables are made and freed outside it, so two threads that
 * miss at once both make them, with the same bits, and the later one's are dropped. */
#include "cpu/fft/cache.h"

#include "core/settings.h"
#include "os/threads.h"

#include <stdatomic.h>

enum {
    /* More than a program's loop is likely to use, and still quick to walk. */
    MOST_ENTRIES = 64,
    /* The tables take at most this fraction of TN_SETTING_CACHE_BYTES, or else this many bytes, so
     * that short transforms stay fast when that is 0. */
    SHARE_OF_CACHE = 8,
    LEAST_BYTES = 1 << 20
};

typedef struct {
    int64_t n;
    plan_fft_kind kind;
    tn_dtype dtype;
    bool inverse, in_lanes;
} key;

/* Lies in its own heap. */
typedef struct entry {
    fft_recipe recipe;
    key key;
    struct entry *older;
    _Atomic int64_t references; /* the list holds one */
    fft_heap heap;
} entry;

static os_lock lock = OS_LOCK_INIT;
static entry *newest;
/* The mode at the library's start. Tables must not keep the rounding of whoever needed them first.
 */
static os_float_mode usual_mode;

static void take_lock(void) { os_lock_take(&lock); }
static void give_lock(void) { os_lock_give(&lock); }

__attribute__((constructor)) static void open_cache(void) {
    usual_mode = os_float_mode_get();
    os_watch_forks(take_lock, give_lock, give_lock);
}

static void release(entry *held) {
    if (atomic_fetch_sub_explicit(&held->references, 1, memory_order_acq_rel) > 1) return;
    fft_heap heap = held->heap;
    fft_heap_free(&heap);
}

void fft_give_recipe(const fft_recipe *recipe) { release((entry *)recipe); }

/* Under the lock. Makes it the newest, and adds a reference. */
static entry *find(const key *wanted) {
    for (entry **link = &newest; *link; link = &(*link)->older) {
        entry *found = *link;
        if (found->key.n != wanted->n || found->key.kind != wanted->kind ||
            found->key.dtype != wanted->dtype || found->key.inverse != wanted->inverse ||
            found->key.in_lanes != wanted->in_lanes)
            continue;
        if (found != newest) {
            *link = found->older;
            found->older = newest;
            newest = found;
        }
        atomic_fetch_add_explicit(&found->references, 1, memory_order_relaxed);
        return found;
    }
    return NULL;
}

static void unlock_keeping(int64_t bytes) {
    entry **link = &newest;
    for (int count = 0; *link && count < MOST_ENTRIES && (*link)->heap.bytes <= bytes; count++) {
        bytes -= (*link)->heap.bytes;
        link = &(*link)->older;
    }
    entry *dropped = *link;
    *link = NULL;
    give_lock();
    while (dropped) {
        entry *older = dropped->older;
        release(dropped);
        dropped = older;
    }
}

tn_status fft_trim_recipes(tn_device *device, int64_t keep) {
    (void)device;
    take_lock();
    unlock_keeping(keep);
    return TN_OK;
}

static CORE_NOINLINE entry *try_making(fft_maker *maker, const key *wanted) {
    if (setjmp(maker->escape)) return NULL;
    entry *made = fft_keep(maker, 1, sizeof *made);
    made->key = *wanted;
    if (wanted->in_lanes || fft_prefers_lanes(maker->kernels, wanted->kind, wanted->n)) {
        made->recipe.lanes = fft_make_lanes(maker, wanted->kind, wanted->n, wanted->inverse);
    } else {
        made->recipe.row = fft_make_row(maker, wanted->kind, wanted->n, wanted->inverse);
    }
    made->heap = maker->kept;
    atomic_init(&made->references, 1);
    return made;
}

static CORE_COLD entry *make(const key *wanted) {
    fft_maker maker = {.kernels = wanted->dtype == TN_COMPLEX64 ? CPU_ISA_PICK(cpu_fft_f32)
                                                                : CPU_ISA_PICK(cpu_fft_f64)};
    const os_float_mode mode = os_float_mode_get();
    os_float_mode_set(usual_mode);
    entry *made = try_making(&maker, wanted);
    os_float_mode_set(mode);
    fft_heap_free(&maker.temporary);
    if (!made) fft_heap_free(&maker.kept);

    /* Tables that are too large serve one call, and displace nothing. */
    const int64_t limit =
        core_max(core_setting(TN_SETTING_CACHE_BYTES) / SHARE_OF_CACHE, LEAST_BYTES);
    if (!made || made->heap.bytes > limit) return made;
    take_lock();
    entry *rival = find(wanted);
    if (!rival) {
        atomic_fetch_add_explicit(&made->references, 1, memory_order_relaxed);
        made->older = newest;
        newest = made;
    }
    unlock_keeping(limit);
    if (rival) release(made);
    return rival ? rival : made;
}

const fft_recipe *fft_take_recipe(const plan_fft *plan, bool in_lanes) {
    const key wanted = {plan->n, plan->kind, plan->dtype, plan->inverse, in_lanes};
    take_lock();
    entry *found = find(&wanted);
    give_lock();
    if (!found) found = make(&wanted);
    return found ? &found->recipe : NULL;
}
