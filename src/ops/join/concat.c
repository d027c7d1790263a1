/* Concat, stack and split. A list of pieces that are alike is checked and tabulated in one pass.
 * Any other, and every error, takes the general way: survey the list, tabulate it, run the table.
 */
#include "ops/join/concat.h"

#include "core/recorder.h"
#include "ops/join/route.h"
#include "ops/join/tabulate.h"

static tn_status run(const ops_list *list, tn_array *whole, bool split, bool overlap) {
    core_note_pieces(list->count, list->arrays);
    ops_route route;
    ops_route_begin(&route, list->function, whole, split, list->device, overlap, list->count);
    while (ops_route_wants_table(&route))
        route.status = ops_tabulate(list, &route.table, &route.layout);
    return ops_route_run(&route);
}

tn_array *ops_list_join(const ops_list *list, tn_array *out) {
    tn_array *whole = ops_target(list->function, out, &list->shape, list->dtype, &list->order,
                                 out ? NULL : list->device, false);
    return whole ? ops_finish(list->function,
                              run(list, whole, false, out && ops_list_overlaps(list, out)), whole,
                              out)
                 : NULL;
}

tn_status ops_list_split(const ops_list *list, const tn_array *x) {
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): only a join may lack its whole
    if (ops_list_check_writable(list, x->dtype)) return core_failed();
    if (!ops_has_shape(x, list->shape.ndim, list->shape.extents)) {
        return core_fail(TN_ERROR_SHAPE, "%s: x has shape %s, but the pieces together have %s",
                         list->function, OPS_SHAPE(x),
                         core_shape_text(list->shape.ndim, list->shape.extents).text);
    }
    return run(list, (tn_array *)x, true, ops_list_overlaps(list, x));
}

static CORE_NOINLINE tn_array *in_general(ops_list *list, tn_array *whole) {
    if (ops_list_survey(list)) return NULL;
    if (list->joining == OPS_SPLIT) return ops_list_split(list, whole) ? NULL : whole;
    tn_scope scope;
    core_scope_begin(&scope);
    tn_array *result = ops_list_settle(list, &scope) ? NULL : ops_list_join(list, whole);
    core_scope_end(&scope);
    return result;
}

/* `whole` is NULL for a new result. */
static tn_array *join_or_split(const char *function, ops_joining joining, tn_array *whole,
                               size_t count, tn_array *const *arrays, int axis) {
    ops_list list;
    ops_list_begin(&list, function, joining, count, arrays, axis);
    if (count == 0 || !arrays || !arrays[0]) return in_general(&list, whole);
    plan_table table;
    tn_order order = TN_ROW_MAJOR;
    tn_array *result = NULL;
    const bool has_room = !plan_table_begin(&table, count);
    const bool plain = has_room && ops_tabulate_alike(&list, whole, &table, &order) &&
                       (!whole || ops_table_reaches(&table.plan, arrays[0]->device, whole));
    if (plain) {
        core_note_pieces(count, arrays);
        const tn_array *first = arrays[0];
        result = whole ? whole
                       : core_array_in_order(function, list.shape.ndim, list.shape.extents,
                                             first->dtype, order, first->device);
        if (result)
            result = ops_finish(
                function,
                ops_run_table(function, &table.plan, first->device, result, joining == OPS_SPLIT),
                result, whole);
    }
    plan_table_end(&table);
    return has_room && !plain ? in_general(&list, whole) : result;
}

tn_array *ops_concat(const char *function, tn_array *out, size_t count, tn_array *const *arrays,
                     int axis) {
    return join_or_split(function, OPS_CONCAT, out, count, arrays, axis);
}

tn_array *tn_concat(size_t count, tn_array *const *arrays, int axis) {
    return ops_concat("concat", NULL, count, arrays, axis);
}

tn_status tn_concat_into(tn_array *out, size_t count, tn_array *const *arrays, int axis) {
    return OPS_INTO("concat", out, ops_concat("concat", out, count, arrays, axis));
}

tn_array *tn_stack(size_t count, tn_array *const *arrays, int axis) {
    return join_or_split("stack", OPS_STACK, NULL, count, arrays, axis);
}

tn_status tn_stack_into(tn_array *out, size_t count, tn_array *const *arrays, int axis) {
    return OPS_INTO("stack", out, join_or_split("stack", OPS_STACK, out, count, arrays, axis));
}

tn_status tn_split_into(size_t count, tn_array *const *outs, const tn_array *x, int axis) {
    if (ops_check("split_into", "x", x)) return core_failed();
    return ops_status(join_or_split("split_into", OPS_SPLIT, (tn_array *)x, count, outs, axis));
}
