/* Recording a failure for the calling thread. A message reads "function: what is wrong". */
#ifndef TENON_CORE_ERROR_H
#define TENON_CORE_ERROR_H

#include "core/base.h"

#define CORE_PRINTF(index) __attribute__((cold, format(__printf__, index, (index) + 1)))

/* The arguments may point into the message that is being replaced. */
CORE_PRINTF(4)
void core_record(tn_status status, tn_cause cause, int code, const char *format, ...);

/* Each of these records a failure and has its status as its value. They are macros so that the
 * compiler and the analyser see that a failure is never TN_OK. */
#define core_fail(status, ...) core_fail_because(status, TN_CAUSE_OTHER, __VA_ARGS__)
#define core_fail_because(status, cause, ...)                                                      \
    (core_record(status, cause, 0, __VA_ARGS__), core_failure(status))
/* A TN_ERROR_IO. The system's words for the errno `code` are appended after a colon. */
#define core_fail_io(code, ...)                                                                    \
    (core_record(TN_ERROR_IO, TN_CAUSE_OTHER, code, __VA_ARGS__), core_failure(TN_ERROR_IO))

static inline tn_status core_failure(tn_status status) { return status ? status : TN_ERROR_VALUE; }

/* The status of the failure that a callee has just recorded. */
static inline tn_status core_failed(void) { return core_failure(tn_error_code()); }

/* For a NULL array, device, scope, joint or archive: keeps the earlier record, or makes one. */
static inline tn_status core_fail_null(const char *function, const char *argument) {
    if (tn_error_code() != TN_OK) return core_failed();
    return core_fail(TN_ERROR_VALUE, "%s: %s is NULL", function, argument);
}

/* Puts back a copy of the thread's record, after failures that the call has recovered from. */
struct core_error;
void core_error_restore(const struct core_error *error);

/* A shape as "(3, 4)". Use core_shape_text(...).text as an argument of a message. */
typedef struct {
    char text[TN_MAX_DIMS * 22 + 4];
} core_text;

CORE_COLD core_text core_shape_text(int ndim, const int64_t *shape);

#endif
