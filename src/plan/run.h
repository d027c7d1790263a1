/* The one door by which a plan reaches a back end. */
#ifndef TENON_PLAN_RUN_H
#define TENON_PLAN_RUN_H

#include "core/device.h"
#include "plan/plan.h"

/* Each kind of plan: its enumerator, its entry in core_backend, and its type. */
#define PLAN_KINDS(X)                                                                              \
    X(MAP, map, plan_map)                                                                          \
    X(REDUCE, reduce, plan_reduce)                                                                 \
    X(SCAN, scan, plan_scan)                                                                       \
    X(PIECES, pieces, plan_pieces)                                                                 \
    X(GEMM, gemm, plan_gemm)                                                                       \
    X(GATHER, gather, plan_indexed)                                                                \
    X(SCATTER, scatter, plan_indexed)                                                              \
    X(COMPACT, compact, plan_compact)                                                              \
    X(SORT, sort, plan_sort)                                                                       \
    X(SEARCH, search, plan_search)

#define PLAN_ENUMERATOR(id, entry, type) PLAN_KIND_##id,
typedef enum { PLAN_KINDS(PLAN_ENUMERATOR) } plan_kind;

CORE_INLINE tn_status plan_run(tn_device *device, plan_kind kind, const void *plan) {
#define PLAN_CASE(id, entry, type)                                                                 \
    case PLAN_KIND_##id: return device->backend->entry(device, plan);
    switch (kind) { PLAN_KINDS(PLAN_CASE) }
    __builtin_unreachable();
}

/* plan_run with the plan's type checked: plan_run_map, plan_run_reduce, plan_run_scan,
 * plan_run_pieces, plan_run_gemm, plan_run_gather, plan_run_scatter, plan_run_compact,
 * plan_run_sort and plan_run_search. */
#define PLAN_TYPED(id, entry, type)                                                                \
    CORE_INLINE tn_status plan_run_##entry(tn_device *device, const type *plan) {                  \
        return plan_run(device, PLAN_KIND_##id, plan);                                             \
    }
PLAN_KINDS(PLAN_TYPED)

#endif
