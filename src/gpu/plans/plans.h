/* The GPU's entry for each kind of plan, defined in plans/. core/device.h and plan/plan.h have the
 * contracts. */
#ifndef TENON_GPU_PLANS_PLANS_H
#define TENON_GPU_PLANS_PLANS_H

#include "core/device.h"
#include "plan/plan.h"

tn_status gpu_map(tn_device *device, const plan_map *plan);
tn_status gpu_reduce(tn_device *device, const plan_reduce *plan);
tn_status gpu_scan(tn_device *device, const plan_scan *plan);
tn_status gpu_pieces(tn_device *device, const plan_pieces *plan);
tn_status gpu_gemm(tn_device *device, const plan_gemm *plan);
tn_status gpu_gather(tn_device *device, const plan_indexed *plan);
tn_status gpu_scatter(tn_device *device, const plan_indexed *plan);
tn_status gpu_compact(tn_device *device, const plan_compact *plan);
tn_status gpu_sort(tn_device *device, const plan_sort *plan);
tn_status gpu_search(tn_device *device, const plan_search *plan);
tn_status gpu_linalg(tn_device *device, const struct plan_linalg *plan);
tn_status gpu_top(tn_device *device, const struct plan_top *plan);
tn_status gpu_segments(tn_device *device, const struct plan_segments *plan);
tn_status gpu_grouped(tn_device *device, const struct plan_grouped *plan);
tn_status gpu_combine(tn_device *device, const struct plan_combine *plan);
tn_status gpu_fft(tn_device *device, const struct plan_fft *plan);

tn_status gpu_prepare(tn_device *device, const plan_pieces *plan, void **prepared);
void gpu_unprepare(tn_device *device, void *prepared);

/* The libraries that gpu_gemm calls. Asking for one looks for it. */
core_component gpu_cublas_component(void);
core_component gpu_clblast_component(void);

#endif
