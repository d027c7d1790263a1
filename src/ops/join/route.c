/* Chooses a table's way to its whole: directly, packed, or through a stand-in. */
#include "ops/join/route.h"

#include "ops/common/assign.h"
#include "ops/join/packing.h"
#include "plan/run.h"

bool ops_table_reaches(const plan_pieces *plan, const tn_device *device, const tn_array *whole) {
    if (device == whole->device || plan->dtypes == 0) return true;
    return core_on_host(device) && ops_can_pack(plan, whole->device);
}

tn_status ops_run_table(const char *function, plan_pieces *plan, tn_device *device,
                        const tn_array *whole, bool split) {
    if (plan->count == 0) return TN_OK;
    plan->whole = whole->data;
    plan->dtype = whole->dtype;
    plan->split = split;
    if (device != whole->device && plan->dtypes) return ops_run_packed(function, plan, whole);
    core_note_operand(whole);
    return plan_run_pieces(whole->device, plan);
}

tn_status ops_run_through(const char *function, plan_pieces *plan, tn_array *stand_in,
                          tn_array *whole, bool split) {
    const bool failed = (split && ops_assign(function, stand_in, whole)) ||
                        ops_run_table(function, plan, stand_in->device, stand_in, split) ||
                        (!split && ops_assign(function, whole, stand_in));
    return failed ? core_failed() : TN_OK;
}

void ops_route_begin(ops_route *route, const char *function, const tn_array *whole, bool split,
                     tn_device *device, bool overlap, size_t capacity) {
    route->function = function;
    route->whole = (tn_array *)whole;
    route->split = split;
    route->device = device;
    route->stand_in = NULL;
    route->direct = !overlap && (device == whole->device || core_on_host(device));
    route->filled = false;
    route->status = plan_table_begin(&route->table, whole->size > 0 ? capacity : 0);
}

bool ops_route_wants_table(ops_route *route) {
    const tn_array *whole = route->whole;
    if (route->status || route->stand_in || whole->size == 0) return false;
    if (route->filled && ops_table_reaches(&route->table.plan, route->device, whole)) return false;
    if (route->filled || !route->direct) {
        whole = route->stand_in = ops_new_like(
            route->function, whole, core_device_dtype(route->device, whole->dtype), route->device);
        route->status = ops_status(whole);
        if (!whole) return false;
    }
    core_layout_of(&route->layout, whole);
    plan_table_clear(&route->table);
    route->filled = true;
    return true;
}

tn_status ops_route_run(ops_route *route) {
    plan_pieces *plan = &route->table.plan;
    tn_status status = route->status;
    if (!status)
        status = route->stand_in ? ops_run_through(route->function, plan, route->stand_in,
                                                   route->whole, route->split)
                                 : ops_run_table(route->function, plan, route->device, route->whole,
                                                 route->split);
    tn_release(route->stand_in);
    plan_table_end(&route->table);
    return status;
}
