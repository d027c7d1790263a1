/* The thread pool. Workers are made on first need, and adopt the caller's floating-point mode for
 * each job. A call offers its job to the workers, starts on it at once, and at the end takes back
 * every offer that was not picked up, so a worker that is slow to wake delays nobody. Each thread
 * starts on a contiguous share of the tasks, the same from call to call, and then helps the others.
 * A caller that finds the pool busy works alone, and a forked child starts with no workers. */
#include "cpu/runtime/threads.h"

#include "core/settings.h"
#include "os/threads.h"

enum {
    /* About 20 microseconds of pauses, after which the other thread may be waiting for this core.
     */
    PAUSE_STEPS = 1024,
    /* About a millisecond of yields, beside which a nap's lateness no longer matters. */
    YIELD_STEPS = 4096,
    NAP_NANOSECONDS = 50000,
    /* How long an idle worker stays awake: some 200 microseconds, ten times the cost of a wake-up,
     * which bridges the gap between the calls of an interpreter's loop. */
    AWAKE_STEPS = PAUSE_STEPS + 768
};

typedef enum { IDLE, OFFERED, RUNNING, ASLEEP } seat_state;

typedef struct {
    cpu_task *task;
    void *context;
    int shares; /* how many seats hold tasks */
    os_float_mode mode;
} job;

/* Seat 0 is the caller's. All that a worker needs to start arrives in one cache line, and the next
 * one is not a neighbour's, because processors fetch lines in pairs. */
typedef struct {
    _Alignas(2 * CORE_CACHE_LINE) _Atomic int state;
    job job;
    _Atomic int64_t next; /* the tasks from here to `end` are unclaimed */
    int64_t end;
    _Alignas(CORE_CACHE_LINE) os_alarm alarm;
} seat;

static seat seats[CORE_MAX_THREADS];
/* Whoever sets `busy` owns worker_count and the idle seats. */
static atomic_bool busy = true;
static int worker_count;

static void forget_workers(void) {
    worker_count = 0;
    atomic_store(&busy, false);
}

/* The pool opens only once a forked child is sure to start afresh. */
__attribute__((constructor)) static void open_pool(void) {
    if (os_watch_forks(NULL, NULL, forget_workers)) forget_workers();
}

/* One step of a wait for another thread. `spins` counts the steps so far, from 0. */
static void relax(int spins) {
    if (spins < PAUSE_STEPS) {
#if defined(__x86_64__)
        __builtin_ia32_pause();
#elif defined(__aarch64__)
        __asm__ volatile("isb");
#endif
    } else if (spins < PAUSE_STEPS + YIELD_STEPS) {
        os_thread_yield();
    } else {
        /* Other threads are using this one's stack, so it must not be cancelled here. */
        os_thread_nap(NAP_NANOSECONDS);
    }
}

/* Runs a thread's own share, then what is left of the others. */
static void take_part(const job *work, int worker) {
    int share = worker;
    for (int visited = 0; visited < work->shares; visited++) {
        seat *holder = &seats[share];
        while (atomic_load_explicit(&holder->next, memory_order_relaxed) < holder->end) {
            const int64_t task = atomic_fetch_add_explicit(&holder->next, 1, memory_order_relaxed);
            if (task < holder->end) work->task(work->context, task, worker);
        }
        if (++share == work->shares) share = 0;
    }
}

static bool change_state(seat *place, int from, int to) {
    return atomic_compare_exchange_strong(&place->state, &from, to);
}

static void await_offer(seat *place) {
    for (int spins = 0;; spins++) {
        if (atomic_load_explicit(&place->state, memory_order_relaxed) == OFFERED) {
            if (change_state(place, OFFERED, RUNNING)) return;
            spins = 0;
        } else if (spins < AWAKE_STEPS) {
            relax(spins);
        } else if (change_state(place, IDLE, ASLEEP)) {
            os_alarm_wait(&place->alarm);
            spins = 0;
        }
    }
}

static void *serve(void *argument) {
    seat *place = argument;
    for (;;) {
        await_offer(place);
        const job work = place->job;
        os_float_mode_set(work.mode);
        take_part(&work, (int)(place - seats));
        atomic_store_explicit(&place->state, IDLE, memory_order_release);
    }
    return NULL;
}

CORE_COLD static void add_workers(int wanted) {
    while (worker_count < wanted) {
        seat *place = &seats[worker_count + 1];
        atomic_store(&place->state, IDLE);
        os_alarm_make(&place->alarm);
        if (!os_thread_start(serve, place, "tenon")) break;
        worker_count++;
    }
}

void cpu_share(int threads, int64_t count, cpu_task *task, void *context) {
    threads = (int)core_min(core_min(threads, CORE_MAX_THREADS), count);
    if (threads <= 1 || atomic_exchange_explicit(&busy, true, memory_order_acquire)) {
        for (int64_t i = 0; i < count; i++) task(context, i, 0);
        return;
    }
    if (worker_count < threads - 1) add_workers(threads - 1);
    threads = (int)core_min(threads, worker_count + 1);

    job work = {.task = task, .context = context, .shares = threads, .mode = os_float_mode_get()};
    const int64_t each = count / work.shares, longer = count % work.shares;
    for (int i = 0; i < work.shares; i++) {
        const int64_t first = i * each + core_min(i, longer);
        atomic_store_explicit(&seats[i].next, first, memory_order_relaxed);
        seats[i].end = first + each + (i < longer);
    }
    for (int i = 1; i < threads; i++) {
        seats[i].job = work;
        if (atomic_exchange(&seats[i].state, OFFERED) == ASLEEP) os_alarm_ring(&seats[i].alarm);
    }

    take_part(&work, 0);

    for (int i = 1; i < threads; i++) {
        if (change_state(&seats[i], OFFERED, IDLE)) continue;
        int spins = 0;
        while (atomic_load_explicit(&seats[i].state, memory_order_acquire) == RUNNING)
            relax(spins++);
    }
    atomic_store_explicit(&busy, false, memory_order_release);
}

static int threads_within(int64_t limit, int64_t amount, tn_setting threshold) {
    const int64_t least = core_max(core_setting(threshold), 1);
    return amount / 2 < least ? 1 : (int)core_min(amount / least, limit);
}

int cpu_threads_for(int64_t elements) {
    return threads_within(core_setting(TN_SETTING_THREADS), elements, TN_SETTING_ELEMENT_THRESHOLD);
}

int cpu_threads_for_slices(int64_t elements, int64_t slices) {
    return threads_within(cpu_threads_for(elements), slices, TN_SETTING_SLICE_THRESHOLD);
}
