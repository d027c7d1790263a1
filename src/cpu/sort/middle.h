/* The middle of each row, without sorting the rest. */
#ifndef TENON_CPU_SORT_MIDDLE_H
#define TENON_CPU_SORT_MIDDLE_H

#include "plan/middle.h"
#include "plan/plan.h"

/* Runs the sort of a plan_top that keeps PLAN_MIDDLE. */
tn_status cpu_middle(tn_device *device, const plan_sort *plan);

#endif
