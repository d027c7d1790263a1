/* Running a table of pieces against its whole, whatever the devices and the overlap. */
#ifndef TENON_OPS_JOIN_ROUTE_H
#define TENON_OPS_JOIN_ROUTE_H

#include "ops/common/result.h"
#include "plan/table.h"

/* A checked join or split on its way:
 *
 *     ops_route_begin(&route, ...);
 *     while (ops_route_wants_table(&route)) route.status = fill(&route.table, &route.layout);
 *     return ops_route_run(&route);
 *
 * A stand-in is a new array like the whole, on the pieces' device. It serves where the pieces
 * overlap the whole or cannot reach it. The loop turns twice only if the table shows that host
 * pieces cannot be packed. */
typedef struct {
    plan_table table;   /* empty, when it is wanted */
    core_layout layout; /* of the whole or its stand-in */
    tn_status status;

    const char *function;
    tn_array *whole, *stand_in;
    tn_device *device;
    bool split, direct, filled;
} ops_route;

/* device is the pieces'. With `overlap`, a piece may share memory with the whole. capacity is the
 * most entries that the table needs. */
void ops_route_begin(ops_route *route, const char *function, const tn_array *whole, bool split,
                     tn_device *device, bool overlap, size_t capacity);
bool ops_route_wants_table(ops_route *route);
/* Runs the table unless something has failed, and ends the route. */
tn_status ops_route_run(ops_route *route);

/* Whether a finished table of pieces on `device` can run against this whole as it is. */
bool ops_table_reaches(const plan_pieces *plan, const tn_device *device, const tn_array *whole);
/* Runs it, if so and if nothing overlaps. Sets the plan's whole and direction. */
tn_status ops_run_table(const char *function, plan_pieces *plan, tn_device *device,
                        const tn_array *whole, bool split);
/* Runs it against a stand-in on the pieces' device, which is copied from or to the whole. */
tn_status ops_run_through(const char *function, plan_pieces *plan, tn_array *stand_in,
                          tn_array *whole, bool split);

#endif
