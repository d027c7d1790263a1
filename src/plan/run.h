/* The one door by which a plan reaches a back end, and at which a recorder sees it. Whoever runs a
 * plan first names the arrays behind its addresses, with core_note_operand. */
#ifndef TENON_PLAN_RUN_H
#define TENON_PLAN_RUN_H

#include "core/device.h"
#include "core/recorder.h"
#include "plan/fft.h"
#include "plan/linalg.h"
#include "plan/segments.h"

tn_status plan_execute_transfer(tn_device *device, const plan_transfer *plan);

static inline tn_status plan_execute_host(tn_device *device, const plan_host *plan) {
    (void)device;
    return plan->run(plan->facts, plan->arrays);
}

/* Each kind of plan: its enumerator, its name, its type, and what runs it on `device`. */
#define PLAN_KINDS(X)                                                                              \
    X(MAP, map, plan_map, device->backend->map)                                                    \
    X(REDUCE, reduce, plan_reduce, device->backend->reduce)                                        \
    X(SCAN, scan, plan_scan, device->backend->scan)                                                \
    X(PIECES, pieces, plan_pieces, device->backend->pieces)                                        \
    X(GEMM, gemm, plan_gemm, device->backend->gemm)                                                \
    X(GATHER, gather, plan_indexed, device->backend->gather)                                       \
    X(SCATTER, scatter, plan_indexed, device->backend->scatter)                                    \
    X(COMPACT, compact, plan_compact, device->backend->compact)                                    \
    X(SORT, sort, plan_sort, device->backend->sort)                                                \
    X(SEARCH, search, plan_search, device->backend->search)                                        \
    X(LINALG, linalg, plan_linalg, device->backend->linalg)                                        \
    X(TOP, top, plan_top, device->backend->top)                                                    \
    X(SEGMENTS, segments, plan_segments, device->backend->segments)                                \
    X(GROUPED, grouped, plan_grouped, device->backend->grouped)                                    \
    X(COMBINE, combine, plan_combine, device->backend->combine)                                    \
    X(FFT, fft, plan_fft, device->backend->fft)                                                    \
    X(TRANSFER, transfer, plan_transfer, plan_execute_transfer)                                    \
    X(HOST, host, plan_host, plan_execute_host)

#define PLAN_ENUMERATOR(id, ...) PLAN_KIND_##id,
typedef enum { PLAN_KINDS(PLAN_ENUMERATOR) PLAN_KIND_COUNT } plan_kind;

/* Behind the door: for the recorder, and for replays. */
CORE_INLINE tn_status plan_execute(tn_device *device, plan_kind kind, const void *plan) {
#define PLAN_CASE(id, name, type, function)                                                        \
    case PLAN_KIND_##id: return function(device, plan);
    switch (kind) {
        PLAN_KINDS(PLAN_CASE)
    default: __builtin_unreachable();
    }
}

CORE_INLINE tn_status plan_run(tn_device *device, plan_kind kind, const void *plan) {
    if (!core_recording()) return plan_execute(device, kind, plan);
    return CORE_NOTE(.kind = CORE_EVENT_PLAN, .data = plan, .number = kind, .device = device);
}

/* plan_run with the plan's type checked: plan_run_map, plan_run_reduce, plan_run_scan,
 * plan_run_pieces, plan_run_gemm, plan_run_gather, plan_run_scatter, plan_run_compact,
 * plan_run_sort, plan_run_search, plan_run_linalg, plan_run_top, plan_run_segments,
 * plan_run_grouped, plan_run_combine, plan_run_fft, plan_run_transfer and plan_run_host. */
#define PLAN_TYPED(id, name, type, function)                                                       \
    CORE_INLINE tn_status plan_run_##name(tn_device *device, const type *plan) {                   \
        return plan_run(device, PLAN_KIND_##id, plan);                                             \
    }
PLAN_KINDS(PLAN_TYPED)

#endif
