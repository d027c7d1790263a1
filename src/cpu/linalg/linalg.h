/* Linear algebra on the CPU. */
#ifndef TENON_CPU_LINALG_LINALG_H
#define TENON_CPU_LINALG_LINALG_H

#include "plan/linalg.h"

/* By Tenon's own routines, at any size: every plan but PLAN_EIG and PLAN_EXCHANGE. */
tn_status cpu_linalg_own(const plan_linalg *plan);

void cpu_linalg_exchange(const plan_linalg *plan);

#endif
