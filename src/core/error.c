/* The calling thread's record of its last failure. */
#include "core/error.h"

#include "core/recorder.h"
#include "core/thread.h"
#include "os/system.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* A message that was cut short must not end inside a UTF-8 sequence. */
static void mark_cut(char *text, size_t size) {
    size_t end = size - sizeof "...";
    while (end > 0 && ((unsigned char)text[end] & 0xC0) == 0x80) end--;
    memcpy(text + end, "...", sizeof "...");
}

void core_record(tn_status status, tn_cause cause, int code, const char *format, ...) {
    core_error error = {.status = status, .cause = cause, .code = code};
    char words[128];
    const size_t room = sizeof error.message - (code ? sizeof words : 0);
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(error.message, room, format, arguments);
    va_end(arguments);
    if (length >= (int)room) mark_cut(error.message, room);
    if (code) {
        const size_t used = strlen(error.message);
        snprintf(error.message + used, sizeof error.message - used, ": %s",
                 os_error_words(code, words, sizeof words));
    }

    core_thread *self = core_thread_own();
    if (self) {
        self->error = error;
        if (self->recorder) self->recorder->failed = true;
    } else {
        core_thread_starve(true);
    }
}

tn_status tn_error_code(void) { return core_self->error.status; }
const char *tn_error_message(void) { return core_self->error.message; }
tn_cause tn_error_cause(void) { return core_self->error.cause; }
int tn_error_errno(void) { return core_self->error.code; }

void tn_error_clear(void) {
    if (tn_error_code() == TN_OK) return;
    core_thread *self = core_thread_own();
    if (self) {
        self->error = (core_error){0};
    } else {
        core_thread_starve(false);
    }
}

void core_error_restore(const core_error *error) {
    core_thread *self = error->status ? core_thread_own() : NULL;
    if (self) self->error = *error;
    if (!error->status) tn_error_clear();
}

core_text core_shape_text(int ndim, const int64_t *shape) {
    core_text result = {"("};
    size_t used = 1;
    for (int axis = 0; axis < ndim && axis < TN_MAX_DIMS; axis++) {
        used += (size_t)snprintf(result.text + used, sizeof result.text - used, "%s%" PRId64,
                                 axis ? ", " : "", shape[axis]);
    }
    snprintf(result.text + used, sizeof result.text - used, ndim == 1 ? ",)" : ")");
    return result;
}
