/* What Windows tells about the machine and the process. A job is its kind of container. */
#include "os/system.h"

#include "os/threads.h"
#include "os/windows/native.h"

#include <corecrt_startup.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* The mask covers one group of up to 64 processors, and is 0 if the process spans several. */
int64_t os_cpu_count(void) {
    DWORD_PTR allowed, present;
    const bool confined = GetProcessAffinityMask(GetCurrentProcess(), &allowed, &present) &&
                          allowed != 0 && allowed != present;
    const int64_t count = confined ? __builtin_popcountll(allowed)
                                   : (int)GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
    return count > 1 ? count : 1;
}

int64_t os_memory_bytes(void) {
    MEMORYSTATUSEX memory = {.dwLength = sizeof memory};
    GlobalMemoryStatusEx(&memory);
    return (int64_t)memory.ullTotalPhys;
}

/* A job limits what is committed, touched or not. */
int64_t os_mapping_limit(void) {
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION job;
    size_t least = INT64_MAX;
    if (QueryInformationJobObject(NULL, JobObjectExtendedLimitInformation, &job, sizeof job,
                                  NULL)) {
        const DWORD limits = job.BasicLimitInformation.LimitFlags;
        if (limits & JOB_OBJECT_LIMIT_PROCESS_MEMORY) least = min(least, job.ProcessMemoryLimit);
        if (limits & JOB_OBJECT_LIMIT_JOB_MEMORY) least = min(least, job.JobMemoryLimit);
    }
    return (int64_t)least;
}

int64_t os_memory_limit(void) {
    const int64_t machine = os_memory_bytes(), job = os_mapping_limit();
    return min(machine, job);
}

/* An x86 processor tells these itself. */
int64_t os_cache_bytes(int level) {
    (void)level;
    return 0;
}

/* getenv would give the code page's bytes. Callers keep a value for as long as they like, so each
 * that is met is stored once, for good. */
static const char *kept(const wchar_t *wide) {
    typedef struct value {
        struct value *next;
        char text[];
    } value;
    static value *values;
    static os_lock lock = OS_LOCK_INIT;

    const int bytes = WideCharToMultiByte(CP_UTF8, 0, wide, -1, NULL, 0, NULL, NULL);
    value *fresh = malloc(sizeof *fresh + (size_t)bytes);
    if (!fresh || !os_narrow(fresh->text, bytes, wide)) {
        free(fresh);
        return NULL;
    }
    os_lock_take(&lock);
    value *known = values;
    while (known && strcmp(known->text, fresh->text) != 0) known = known->next;
    if (known) {
        free(fresh);
    } else {
        fresh->next = values;
        known = values = fresh;
    }
    os_lock_give(&lock);
    return known->text;
}

const char *os_trusted_variable(const char *name) {
    wchar_t wide_name[64];
    if (!os_widen(wide_name, ARRAYSIZE(wide_name), name)) return NULL;
    const DWORD room = GetEnvironmentVariableW(wide_name, NULL, 0);
    wchar_t *wide = room ? calloc(room, sizeof *wide) : NULL;
    const char *value =
        wide && GetEnvironmentVariableW(wide_name, wide, room) < room ? kept(wide) : NULL;
    free(wide);
    return value;
}

/* A DLL's own atexit would wait until the other threads, a driver's too, have been killed. */
void os_at_exit(void (*run)(void)) { _crt_atexit(run); }

const char *os_error_words(int code, char *words, size_t size) {
    if (strerror_s(words, size, code)) snprintf(words, size, "Unknown error %d", code);
    return words;
}
