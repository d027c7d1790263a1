/* Maps that are too small to repay cutting them into tiles. */
#ifndef TENON_CPU_MAP_DIRECT_H
#define TENON_CPU_MAP_DIRECT_H

#include "plan/plan.h"

/* Runs a small plan whose operands need no buffers. For any other it does nothing, and is false. */
bool cpu_map_directly(const plan_map *plan);

#endif
