/* Host memory. An array's header and elements are one block, in one of about 200 size classes
 * (classes.h). Blocks up to 64 KiB join a cache of the thread that releases them, without a lock
 * (cache.h). Larger blocks and full caches come here, to the shared pool, which returns the block
 * that has been free for longest to the system first. The threads' caches are granted out of the
 * same TN_SETTING_CACHE_BYTES.
 *
 * Large blocks are mappings (mapping.h). While the pool holds any, a thread wakes once a second to
 * return those that nobody has wanted for a while, so that an idle program shrinks too. */
#include "core/pool.h"

#include "core/cache.h"
#include "core/error.h"
#include "core/mapping.h"
#include "core/settings.h"
#include "os/memory.h"
#include "os/sanitizer.h"
#include "os/threads.h"

#include <stdlib.h>

enum {
    /* Sixteen of the largest blocks that a thread keeps, and about a core's share of cache. */
    THREAD_ALLOWANCE = 1 << 20,
    /* Getting a full cache's pages again takes a few tenths of a second, which is little beside a
     * pause of this length. */
    IDLE_SECONDS = 5,
    SECOND = 1000000000
};

typedef enum { BY_CLASS, BY_AGE } list_kind;

/* Lies at the start of a free block. */
typedef struct node {
    struct node *newer[2], *older[2];
    unsigned size_class;
    unsigned freed_at; /* by pool.seconds */
} node;

_Static_assert(sizeof(node) <= CORE_CACHE_LINE, "a fresh block's elements stay zero in the pool");

typedef struct {
    node *newest, *oldest;
} list;

static struct {
    os_lock lock;
    list by_class[CORE_CLASS_COUNT], by_age;
    int64_t cached;   /* in these lists */
    int64_t granted;  /* to threads' caches */
    bool swept;       /* whether the thread that sweeps is running */
    unsigned seconds; /* that it has counted */
    core_thread *threads;
    _Atomic int64_t in_use, allocations;
} pool = {.lock = OS_LOCK_INIT};

/* With AddressSanitizer in the process, every block is exact and new, and is really freed, so the
 * pool hides nothing from it, even in a library that was built without it. The lists then hold bare
 * nodes, which keep the counters as they would be without it. */
static bool sanitized(void) { return os_is_sanitized(); }

static bool is_mapped(unsigned size_class) {
    return size_class >= CORE_FIRST_LARGE_CLASS && !sanitized();
}

static void free_block(void *block, unsigned size_class) {
    (is_mapped(size_class) ? core_unmap : os_free)(block);
}

static void link_newest(list *chain, list_kind kind, node *block) {
    block->newer[kind] = NULL;
    block->older[kind] = chain->newest;
    *(chain->newest ? &chain->newest->newer[kind] : &chain->oldest) = block;
    chain->newest = block;
}

static void unlink_node(list *chain, list_kind kind, node *block) {
    node *newer = block->newer[kind], *older = block->older[kind];
    *(newer ? &newer->older[kind] : &chain->newest) = older;
    *(older ? &older->newer[kind] : &chain->oldest) = newer;
}

static void insert(node *block, unsigned size_class) {
    block->size_class = size_class;
    block->freed_at = pool.seconds;
    link_newest(&pool.by_class[size_class], BY_CLASS, block);
    link_newest(&pool.by_age, BY_AGE, block);
    pool.cached += core_class_bytes(size_class);
}

static node *extract(node *block) {
    unlink_node(&pool.by_class[block->size_class], BY_CLASS, block);
    unlink_node(&pool.by_age, BY_AGE, block);
    pool.cached -= core_class_bytes(block->size_class);
    return block;
}

/* Moves a block to a chain of those that are to be freed. Unmapping is slow, so that is done once
 * the lock is open. */
static void condemn(node *block, node **chain) {
    extract(block)->older[BY_AGE] = *chain;
    *chain = block;
}

static void unlock_freeing(node *chain) {
    os_lock_give(&pool.lock);
    while (chain) {
        node *block = chain;
        chain = block->older[BY_AGE];
        free_block(block, block->size_class);
    }
}

static void unlock_keeping(int64_t keep) {
    node *surplus = NULL;
    while (pool.by_age.oldest && pool.cached + pool.granted > keep)
        condemn(pool.by_age.oldest, &surplus);
    unlock_freeing(surplus);
}

/* Condemns the large blocks that have been free for so long. Returns whether others remain. */
static bool condemn_large(unsigned seconds, node **chain) {
    bool more = false;
    for (list *blocks = pool.by_class + CORE_FIRST_LARGE_CLASS;
         blocks < pool.by_class + CORE_CLASS_COUNT; blocks++) {
        while (blocks->oldest && pool.seconds - blocks->oldest->freed_at >= seconds)
            condemn(blocks->oldest, chain);
        more |= blocks->oldest != NULL;
    }
    return more;
}

static void *sweep(void *unused) {
    for (bool more = true; more;) {
        os_thread_nap(SECOND);
        os_lock_take(&pool.lock);
        pool.seconds++;
        node *idle = NULL;
        more = pool.swept = condemn_large(IDLE_SECONDS, &idle);
        unlock_freeing(idle);
    }
    return unused;
}

/* If no thread can be made, the next large block brings another try. */
CORE_COLD static void start_sweeping(void) {
    if (os_thread_start(sweep, NULL, "tenon-sweep")) return;
    os_lock_take(&pool.lock);
    pool.swept = false;
    os_lock_give(&pool.lock);
}

/* Empties a thread's cache into the pool, or to the system if it was asked back. */
static void drain(core_thread *thread) {
    const bool recalled = atomic_exchange(&thread->allowance, 0) == 0;
    for (unsigned size_class = 0; size_class < CORE_THREAD_CLASSES; size_class++) {
        while (thread->free_lists[size_class]) {
            void **block = thread->free_lists[size_class];
            thread->free_lists[size_class] = *block;
            if (recalled) {
                os_free(block);
            } else {
                insert((node *)block, size_class);
            }
        }
    }
    atomic_store(&thread->cached, 0);
    pool.granted -= thread->granted;
    thread->granted = 0;
}

/* Threads' caches together get at most half of the limit. */
static void grant(core_thread *thread, int64_t limit) {
    thread->granted =
        core_max(0, core_min(core_min(THREAD_ALLOWANCE, limit / 8), limit / 2 - pool.granted));
    pool.granted += thread->granted;
    atomic_store(&thread->allowance, thread->granted);
}

/* A large block gets all of its class's bytes, so that it can serve the whole class later, unless
 * it will never be cached or the spare address space may be missed. */
static void *system_block(unsigned size_class, size_t bytes) {
    const int64_t whole = core_class_bytes(size_class);
    if (!is_mapped(size_class))
        return os_allocate(sanitized() ? bytes : (size_t)whole, CORE_CACHE_LINE);
    const bool exact =
        core_settings_follow_limits() || whole > core_setting(TN_SETTING_CACHE_BYTES);
    void *block = exact ? NULL : core_map((size_t)whole);
    return block ? block : core_map(bytes);
}

void *core_pool_take(unsigned size_class, size_t bytes, size_t counted) {
    os_lock_take(&pool.lock);
    node *block = pool.by_class[size_class].newest;
    while (block && is_mapped(size_class) && core_mapping_of(block)->capacity < bytes)
        block = block->older[BY_CLASS];
    if (block) extract(block);
    os_lock_give(&pool.lock);

    if (!block) pool.allocations++;
    if (sanitized()) {
        os_free(block);
        block = NULL;
    }
    if (!block) block = system_block(size_class, bytes);
    if (!block && core_pool_counter(TN_COUNTER_BYTES_CACHED) > 0) {
        core_pool_trim(0);
        block = system_block(size_class, bytes);
    }
    if (block) pool.in_use += (int64_t)counted;
    return block;
}

bool core_pool_claim_zeros(const void *block, unsigned size_class) {
    if (!is_mapped(size_class)) return false;
    core_mapping *mapping = core_mapping_of(block);
    mapping->lazy = mapping->fresh;
    return mapping->lazy;
}

void core_pool_give(void *block, unsigned size_class, size_t counted) {
    pool.in_use -= (int64_t)counted;
    const int64_t limit = core_setting(TN_SETTING_CACHE_BYTES),
                  bytes = core_class_bytes(size_class);
    const bool small = size_class < CORE_THREAD_CLASSES && !sanitized();
    core_thread *self = small ? core_thread_own() : NULL;
    if (sanitized()) {
        os_free(block);
        block = os_allocate(sizeof(node), _Alignof(node));
    } else if (is_mapped(size_class)) {
        block = core_mapping_recycle(block);
    }
    if (!block) return;

    os_lock_take(&pool.lock);
    if (self) {
        /* A full cache starts again, so that it follows the sizes in use now. */
        drain(self);
        grant(self, limit);
        if (core_cache_keep(self, block, size_class, 0)) block = NULL;
    }
    if (block && bytes <= limit - pool.granted) {
        insert(block, size_class);
        block = NULL;
    }
    const bool unswept = !block && size_class >= CORE_FIRST_LARGE_CLASS && !pool.swept;
    pool.swept |= unswept;
    unlock_keeping(limit);
    if (block) free_block(block, size_class);
    if (unswept) start_sweeping();
}

void *core_allocate(size_t bytes) {
    bytes += bytes == 0;
    void *block =
        bytes <= CORE_MAX_BLOCK_BYTES ? core_cache_take(core_class_of(bytes), bytes, 0) : NULL;
    if (!block) core_fail(TN_ERROR_MEMORY, "out of host memory: %zu bytes were needed", bytes);
    return block;
}

void core_free(void *block, size_t bytes) {
    if (block) core_cache_give(block, core_class_of(bytes + (bytes == 0)), 0);
}

void core_pool_trim(int64_t keep) {
    os_lock_take(&pool.lock);
    for (core_thread *thread = pool.threads; thread; thread = thread->next) {
        if (thread == core_self) drain(thread);
        atomic_store(&thread->allowance, 0);
    }
    unlock_keeping(keep);
}

int64_t core_pool_counter(tn_counter counter) {
    if (counter == TN_COUNTER_ALLOCATIONS) return pool.allocations;
    if (counter != TN_COUNTER_BYTES_IN_USE && counter != TN_COUNTER_BYTES_CACHED) return 0;
    const bool cached = counter == TN_COUNTER_BYTES_CACHED;
    os_lock_take(&pool.lock);
    int64_t total = cached ? pool.cached : pool.in_use;
    for (core_thread *thread = pool.threads; thread; thread = thread->next)
        total += cached ? thread->cached : thread->in_use;
    os_lock_give(&pool.lock);
    return total;
}

void core_pool_join(core_thread *thread) {
    os_lock_take(&pool.lock);
    thread->next = pool.threads;
    if (pool.threads) pool.threads->previous = thread;
    pool.threads = thread;
    os_lock_give(&pool.lock);
}

static void forget(core_thread *thread) {
    *(thread->previous ? &thread->previous->next : &pool.threads) = thread->next;
    if (thread->next) thread->next->previous = thread->previous;
    pool.granted -= thread->granted;
    pool.in_use += thread->in_use;
}

void core_pool_leave(core_thread *thread) {
    os_lock_take(&pool.lock);
    drain(thread);
    forget(thread);
    unlock_keeping(core_setting(TN_SETTING_CACHE_BYTES));
}

static void before_fork(void) { os_lock_take(&pool.lock); }
static void after_fork(void) { os_lock_give(&pool.lock); }

/* The other threads' lists may have been in mid-change, so their blocks are given up. So are the
 * large ones: the child has no thread to sweep them, and would keep their pages from the system
 * after the parent has let go. */
static void after_fork_in_child(void) {
    for (core_thread *thread = pool.threads, *next; thread; thread = next) {
        next = thread->next;
        if (thread == core_self) continue;
        forget(thread);
        free(thread);
    }
    node *inherited = NULL;
    pool.swept = condemn_large(0, &inherited);
    unlock_freeing(inherited);
}

/* Registered before any other part's handlers, so that this lock, the innermost, is taken last. */
__attribute__((constructor(101))) static void watch_forks(void) {
    os_watch_forks(before_fork, after_fork, after_fork_in_child);
}
