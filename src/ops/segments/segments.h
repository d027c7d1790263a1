/* What a tn_segments is, and the steps that its operations share. */
#ifndef TENON_OPS_SEGMENTS_SEGMENTS_H
#define TENON_OPS_SEGMENTS_SEGMENTS_H

#include "ops/common/result.h"
#include "plan/segments.h"

/* A replay of a compiled function may have other offsets, so an operation that can be recorded
 * depends on them only through plans. */
struct tn_segments {
    int64_t count, total, longest;
    tn_array *offsets; /* count + 1 contiguous int64 on the device; read-only */
    tn_array *on_host; /* the same, or NULL if they came from an argument on a GPU */
};

static inline tn_device *ops_segments_device(const tn_segments *segments) {
    return segments->offsets->device;
}

static inline plan_runs ops_runs_of(const tn_segments *segments) {
    return (plan_runs){segments->offsets->data, segments->count, segments->total,
                       segments->longest};
}

static inline tn_status ops_check_segments(const char *function, const tn_segments *segments) {
    return segments ? TN_OK : core_failure(core_fail_null(function, "segments"));
}

/* ---- segments.c */

/* Room on the host for the offsets of `count` segments, of which the first is set. A recorder takes
 * it for an array that the body holds. */
tn_array *ops_offsets_new(const char *function, int64_t count);
/* Segments of such offsets, which are valid. `there` is their copy on the device, or NULL for one
 * to be made. */
tn_segments *ops_segments_new(const char *function, const tn_array *on_host, const tn_array *there,
                              tn_device *device);
/* The offsets on the host, unless the thread records. */
tn_array *ops_host_offsets(const char *function, const tn_segments *segments);
/* A 1-d integer argument as contiguous int64 on the host, which may be x itself. A uint64 that does
 * not fit is negative there. */
tn_array *ops_host_integers(const char *function, const char *argument, const tn_array *x);

/* ---- rows.c */

/* That x is an array on the segments' device, with an axis. */
tn_status ops_check_beside(const char *function, const tn_segments *segments, const char *argument,
                           const tn_array *x);
/* Also that it has their total of rows. */
tn_status ops_check_rows(const char *function, const tn_segments *segments, const tn_array *x);
/* A new row-major array of `rows` rows, each like x from axis `first` on. */
tn_array *ops_new_rows(const char *function, int64_t rows, const tn_array *x, int first,
                       tn_dtype dtype);
/* Completes a plan that has its routine, dtype and options, and runs it into the row-major out.
 * x's rows are its axes from `first` on, and are copied if a plan cannot describe them. Neither
 * array is empty. */
tn_status ops_run_segments(const char *function, plan_segments *plan, const tn_segments *segments,
                           tn_array *out, const tn_array *x, int first);

#endif
