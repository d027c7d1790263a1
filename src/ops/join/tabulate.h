/* From the list of a concat, stack or split to its table of pieces. The table starts empty. */
#ifndef TENON_OPS_JOIN_TABULATE_H
#define TENON_OPS_JOIN_TABULATE_H

#include "ops/join/list.h"
#include "plan/table.h"

/* For a surveyed list, and a whole of this layout. */
tn_status ops_tabulate(const ops_list *list, plan_table *table, const core_layout *whole);

/* For a list that has not been surveyed, but has a first piece. Whether the pieces and the whole,
 * which may be NULL, are alike and dense in one order. If so the table is complete, and the list
 * has the whole's shape. Records no failure. */
bool ops_tabulate_alike(ops_list *list, const tn_array *whole, plan_table *table, tn_order *order);

#endif
