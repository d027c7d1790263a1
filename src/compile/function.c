/* tn_compile and tn_call: a body, and the recordings of it that are worth keeping.
 *
 * Recordings lie in slots that no lock guards, so a forked child never waits; at worst it loses a
 * slot. A call counts itself among a slot's users while it replays. Whoever would empty a slot
 * first shuts it, which succeeds only if it has no user, and calls pass a shut slot by. Whoever
 * would fill one first claims it, which succeeds only if it is still empty. */
#include "compile/recording.h"

#include "core/error.h"
#include "core/pool.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SHUT = INT32_MIN, CLAIMED = -1 };

typedef struct {
    _Atomic int32_t users;
    _Atomic int64_t bytes; /* positive if it is full, 0 if it is empty, or CLAIMED */
    _Atomic uint64_t used; /* the count of recordings when it last served */
    tn_recording *recording;
} slot;

struct tn_function {
    tn_body *body;
    void *context;
    size_t result_count;
    _Atomic int latest; /* the slot that is tried first */
    _Atomic uint64_t made;
    _Atomic(tn_recording *) dropped; /* the latest, unless one has been kept since */
    slot slots[TN_MAX_RECORDINGS];
};

tn_function *tn_compile(tn_body *body, void *context, size_t result_count) {
    const bool valid = body && result_count <= INT32_MAX;
    tn_function *function = valid ? calloc(1, sizeof *function) : NULL;
    if (!function) {
        core_fail(valid ? TN_ERROR_MEMORY : TN_ERROR_VALUE, "compile: %s",
                  valid  ? "out of host memory"
                  : body ? "result_count is too large"
                         : "body is NULL");
        return NULL;
    }
    function->body = body;
    function->context = context;
    function->result_count = result_count;
    return function;
}

void tn_function_release(tn_function *function) {
    if (!function) return;
    for (int i = 0; i < TN_MAX_RECORDINGS; i++) tn_recording_release(function->slots[i].recording);
    tn_recording_release(function->dropped);
    free(function);
}

int64_t tn_function_recordings(const tn_function *function) {
    if (!function) {
        core_fail_null("function_recordings", "function");
        return -1;
    }
    int64_t count = 0;
    for (int i = 0; i < TN_MAX_RECORDINGS; i++) count += function->slots[i].bytes > 0;
    return count;
}

/* Spares a slot that has served, or been filled again, since it was seen with this `used`. */
static void evict(slot *place, uint64_t used) {
    int32_t unused = 0;
    if (!atomic_compare_exchange_strong(&place->users, &unused, SHUT)) return;
    tn_recording *old = NULL;
    if (place->bytes > 0 && place->used == used) {
        old = place->recording;
        place->recording = NULL;
        place->bytes = 0;
    }
    atomic_fetch_sub(&place->users, SHUT);
    tn_recording_release(old);
}

static bool fill(tn_function *function, slot *place, tn_recording *recording) {
    int64_t empty = 0;
    if (!atomic_compare_exchange_strong(&place->bytes, &empty, CLAIMED)) return false;
    place->recording = recording;
    place->used = ++function->made;
    place->bytes = 1 + tn_recording_fact(recording, TN_FACT_BYTES);
    return true;
}

/* Those that have not served for longest make room. */
static void keep(tn_function *function, tn_recording *recording) {
    for (int tries = 0; tries < 2 * TN_MAX_RECORDINGS; tries++) {
        int64_t bytes = tn_recording_fact(recording, TN_FACT_BYTES);
        slot *empty = NULL, *oldest = NULL;
        uint64_t least = UINT64_MAX;
        for (slot *place = function->slots; place < function->slots + TN_MAX_RECORDINGS; place++) {
            bytes += place->bytes;
            if (place->users != 0) continue;
            if (place->bytes == 0 && !empty) empty = place;
            const uint64_t used = place->used;
            if (place->bytes > 0 && used < least) oldest = place, least = used;
        }
        if (oldest && (!empty || bytes > TN_MAX_RECORDING_BYTES)) {
            evict(oldest, least);
        } else if (empty && fill(function, empty, recording)) {
            function->latest = (int)(empty - function->slots);
            return;
        }
    }
    tn_recording_release(recording);
}

/* One run of the body. `arrays` has room for the results, and then for the arguments' views. */
typedef struct {
    const tn_function *function;
    size_t count;
    tn_array *const *arguments;
    tn_array **arrays;
} run;

static tn_status call_body(const run *work, tn_array *const *arguments) {
    const tn_function *function = work->function;
    const tn_status status =
        function->body(function->context, work->arrays, work->count, arguments);
    for (size_t i = 0; !status && i < function->result_count; i++) {
        if (core_check_array("call", "a result of the body", work->arrays[i])) return core_failed();
    }
    return status;
}

static tn_status record_body(void *context) {
    const run *work = context;
    const size_t result_count = work->function->result_count;
    tn_array **views = work->arrays + result_count;
    tn_status status = TN_OK;
    for (size_t i = 0; !status && i < work->count; i++) {
        views[i] = tn_record_argument(work->arguments[i]);
        if (!views[i]) status = core_failed();
    }
    if (!status) status = call_body(work, views);
    for (size_t i = 0; !status && i < result_count; i++) status = tn_record_result(work->arrays[i]);
    for (size_t i = 0; i < work->count; i++) tn_release(views[i]);
    return status;
}

static tn_status begin(run *work, const char *name, const tn_function *function, size_t count,
                       tn_array *const *arguments) {
    *work = (run){function, count, arguments, NULL};
    if (!function) return core_fail_null(name, "function");
    if (count > 0 && !arguments) return core_fail(TN_ERROR_VALUE, "%s: arguments is NULL", name);
    for (size_t i = 0; i < count; i++) {
        if (core_check_array(name, "an argument", arguments[i])) return core_failed();
    }
    work->arrays = calloc(function->result_count + count + 1, sizeof(tn_array *));
    return work->arrays ? TN_OK : core_fail(TN_ERROR_MEMORY, "%s: out of host memory", name);
}

/* Hands the results over, or releases them if there is nowhere to put them. */
static void end(run *work, tn_array **results) {
    for (size_t i = 0; work->arrays && i < work->function->result_count; i++) {
        if (results)
            results[i] = work->arrays[i];
        else
            tn_release(work->arrays[i]);
    }
    free(work->arrays);
}

/* Inside another recording the body is simply run. */
static CORE_NOINLINE tn_status call_anew(tn_function *function, tn_array **results, size_t count,
                                         tn_array *const *arguments) {
    run work;
    tn_status status = begin(&work, "call", function, count, arguments);
    if (!status && core_recording()) {
        status = call_body(&work, arguments);
    } else if (!status) {
        tn_recording *previous = atomic_exchange(&function->dropped, NULL);
        tn_recording *recording = tn_record(record_body, &work, previous, 0);
        status = recording ? TN_OK : core_failed();
        if (recording && recording->doubt == COMPILE_SOUND)
            keep(function, recording);
        else
            tn_recording_release(
                atomic_exchange(&function->dropped, recording ? recording : previous));
        if (recording) tn_recording_release(previous);
    }
    end(&work, status ? NULL : results);
    return status;
}

tn_status tn_call(tn_function *function, tn_array **results, size_t count,
                  tn_array *const *arguments) {
    if (!function) return core_fail_null("call", "function");
    if (function->result_count > 0 && !results)
        return core_fail(TN_ERROR_VALUE, "call: results is NULL");
    const int latest = atomic_load_explicit(&function->latest, memory_order_relaxed);
    for (int i = 0; i < TN_MAX_RECORDINGS && !core_recording() && (arguments || count == 0); i++) {
        const int index = (latest + i) % TN_MAX_RECORDINGS;
        slot *place = &function->slots[index];
        if (atomic_load_explicit(&place->bytes, memory_order_relaxed) <= 0) continue;
        bool suited = false;
        tn_status status = TN_OK;
        if (atomic_fetch_add(&place->users, 1) >= 0 && place->bytes > 0)
            status = tn_replay(&suited, results, place->recording, count, arguments);
        atomic_fetch_sub(&place->users, 1);
        if (!suited && !status) continue;
        atomic_store_explicit(&place->used,
                              atomic_load_explicit(&function->made, memory_order_relaxed),
                              memory_order_relaxed);
        if (i > 0) atomic_store_explicit(&function->latest, index, memory_order_relaxed);
        return status;
    }
    return call_anew(function, results, count, arguments);
}

int64_t tn_explain(char *buffer, size_t size, const tn_function *function, size_t count,
                   tn_array *const *arguments) {
    run work;
    tn_status status = begin(&work, "explain", function, count, arguments);
    if (!status && size > 0 && !buffer)
        status = core_fail(TN_ERROR_VALUE, "explain: buffer is NULL");
    tn_recording *recording =
        status ? NULL : tn_record(record_body, &work, NULL, TN_RECORD_EXPLAIN);
    const int64_t length =
        recording ? snprintf(buffer, size, "%s", tn_recording_text(recording)) : -1;
    tn_recording_release(recording);
    end(&work, NULL);
    return length;
}
