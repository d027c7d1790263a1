/* Formulas on a GPU, as core/device.h and plan/formula.h define them. Each gets a kernel of its
 * own: layout.c decides its passes and where its data lies, source.c writes it, table.c shares out
 * the members, and run.c launches it. */
#ifndef TENON_GPU_FORMULA_FORMULA_H
#define TENON_GPU_FORMULA_FORMULA_H

#include "core/device.h"
#include "plan/formula.h"

tn_status gpu_formula(tn_device *device, const plan_formula *plan);
tn_status gpu_prepare_formula(tn_device *device, const plan_formula *plan, void **prepared);
void gpu_unprepare_formula(tn_device *device, void *prepared);
int gpu_folding(const tn_device *device, const plan_reduce *plan);

#endif
