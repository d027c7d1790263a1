/* os/threads.h with the threads of Windows. */
#include "os/threads.h"

#include "os/thread_local.h"
#include "os/windows/native.h"

#include <process.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    MOST_KEYS = 4,
    /* As on Linux. The program's own choice, often 1 MiB, would apply otherwise. */
    STACK_BYTES = 8 << 20,
    NANOSECONDS_PER_TICK = 100,
    NANOSECONDS_PER_MILLISECOND = 1000000,
    HIGH_RESOLUTION_TIMER = 2
};

void os_lock_take(os_lock *lock) { AcquireSRWLockExclusive((SRWLOCK *)lock); }
void os_lock_give(os_lock *lock) { ReleaseSRWLockExclusive((SRWLOCK *)lock); }

void os_run_once(os_once *once, void (*run)(void)) {
    BOOL first;
    if (!InitOnceBeginInitialize((INIT_ONCE *)once, 0, &first, NULL) || !first) return;
    run();
    InitOnceComplete((INIT_ONCE *)once, 0, NULL);
}

/* ---- Keys */

static atomic_int key_count;
static void (*key_ends[MOST_KEYS])(void *value);
static OS_THREAD_LOCAL void *key_values[MOST_KEYS];

bool os_key_make(os_key *key, void (*end)(void *value)) {
    *key = key_count++;
    if (*key < MOST_KEYS) key_ends[*key] = end;
    return *key < MOST_KEYS;
}

bool os_key_set(os_key key, void *value) {
    OS_OWN(key_values)[key] = value;
    return true;
}

/* Not when the process ends, since a thread that was killed then may have held a lock. */
static void NTAPI end_keys(void *module, DWORD reason, void *reserved) {
    (void)module, (void)reserved;
    for (int key = 0; key < MOST_KEYS && reason == DLL_THREAD_DETACH; key++) {
        void *value = OS_OWN(key_values)[key];
        OS_OWN(key_values)[key] = NULL;
        if (value) key_ends[key](value);
    }
}

/* The loader calls what lies between .CRT$XLA and .CRT$XLZ, in a DLL and in a program alike. */
__attribute__((section(".CRT$XLB"), used)) static const PIMAGE_TLS_CALLBACK on_thread = end_keys;

/* ---- Threads */

typedef struct {
    void *(*run)(void *argument);
    void *argument;
} errand;

static unsigned __stdcall begin(void *given) {
    const errand own = *(errand *)given;
    free(given);
    own.run(own.argument);
    return 0;
}

/* The function came with version 1607 of Windows 10. */
static void name_thread(HANDLE thread, const char *name) {
    HRESULT(*describe)
    (HANDLE, const wchar_t *) =
        (void *)GetProcAddress(GetModuleHandleW(L"kernel32"), "SetThreadDescription");
    wchar_t wide[16];
    if (describe && os_widen(wide, ARRAYSIZE(wide), name)) describe(thread, wide);
}

bool os_thread_start(void *(*run)(void *argument), void *argument, const char *name) {
    errand *given = malloc(sizeof *given);
    if (!given) return false;
    *given = (errand){run, argument};
    HANDLE thread = (HANDLE)_beginthreadex(NULL, STACK_BYTES, begin, given,
                                           STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    if (!thread) {
        free(given);
        return false;
    }
    name_thread(thread, name);
    CloseHandle(thread);
    return true;
}

void os_thread_yield(void) { SwitchToThread(); }

/* Sleep waits for a tick of the system's clock, which may be 16 ms away. */
void os_thread_nap(int nanoseconds) {
    HANDLE timer = CreateWaitableTimerExW(NULL, NULL, HIGH_RESOLUTION_TIMER, TIMER_ALL_ACCESS);
    const LARGE_INTEGER from_now = {.QuadPart = -(nanoseconds / NANOSECONDS_PER_TICK)};
    if (timer && SetWaitableTimer(timer, &from_now, 0, NULL, NULL, FALSE)) {
        WaitForSingleObject(timer, INFINITE);
    } else {
        Sleep((DWORD)(nanoseconds - 1) / NANOSECONDS_PER_MILLISECOND + 1);
    }
    if (timer) CloseHandle(timer);
}

/* ---- Alarms */

typedef struct {
    SRWLOCK lock;
    CONDITION_VARIABLE changed;
    int rings;
} bell;

_Static_assert(sizeof(bell) <= sizeof(os_alarm), "an alarm holds a lock and a condition");

void os_alarm_make(os_alarm *alarm) {
    *(bell *)alarm = (bell){SRWLOCK_INIT, CONDITION_VARIABLE_INIT, 0};
}

void os_alarm_wait(os_alarm *alarm) {
    bell *self = (bell *)alarm;
    AcquireSRWLockExclusive(&self->lock);
    while (self->rings == 0) SleepConditionVariableSRW(&self->changed, &self->lock, INFINITE, 0);
    self->rings--;
    ReleaseSRWLockExclusive(&self->lock);
}

void os_alarm_ring(os_alarm *alarm) {
    bell *self = (bell *)alarm;
    AcquireSRWLockExclusive(&self->lock);
    self->rings++;
    ReleaseSRWLockExclusive(&self->lock);
    WakeConditionVariable(&self->changed);
}

/* No process forks here. */
bool os_watch_forks(void (*before)(void), void (*in_parent)(void), void (*in_child)(void)) {
    (void)before, (void)in_parent, (void)in_child;
    return true;
}
