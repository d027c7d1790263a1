/* A sort for a task of the thread pool, which may neither allocate nor share its work. */
#ifndef TENON_CPU_SORT_SORT_H
#define TENON_CPU_SORT_SORT_H

#include "plan/plan.h"

/* Sorting an element costs about as much as this many of the thread threshold. */
enum { CPU_SORT_COST = 4 };

/* The scratch memory that a thread needs for the plan. It never shrinks as the rows grow. */
int64_t cpu_sort_scratch_bytes(const plan_sort *plan);
void cpu_sort_alone(const plan_sort *plan, char *scratch);

#endif
