/* The CPU back end: its start, and one entry for each kind of plan. */
#ifndef TENON_CPU_RUNTIME_CPU_H
#define TENON_CPU_RUNTIME_CPU_H

#include "core/device.h"
#include "core/loops.h"
#include "plan/fft.h"
#include "plan/formula.h"
#include "plan/linalg.h"
#include "plan/segments.h"

/* Picks the instruction set, and fills core_host and core_loops. Called once. */
tn_status cpu_start(void);
/* SLEEF. */
core_component cpu_component(void);
/* Looks for it. */
core_component cpu_lapack_component(void);

void cpu_map_loops(core_loop_table *loops);
void cpu_reduce_loops(core_loop_table *loops);
void cpu_scan_loops(core_loop_table *loops);

tn_status cpu_map(tn_device *device, const plan_map *plan);
tn_status cpu_reduce(tn_device *device, const plan_reduce *plan);
tn_status cpu_scan(tn_device *device, const plan_scan *plan);
tn_status cpu_pieces(tn_device *device, const plan_pieces *plan);
tn_status cpu_gemm(tn_device *device, const plan_gemm *plan);
tn_status cpu_gather(tn_device *device, const plan_indexed *plan);
tn_status cpu_scatter(tn_device *device, const plan_indexed *plan);
tn_status cpu_compact(tn_device *device, const plan_compact *plan);
tn_status cpu_sort(tn_device *device, const plan_sort *plan);
tn_status cpu_search(tn_device *device, const plan_search *plan);
tn_status cpu_linalg(tn_device *device, const plan_linalg *plan);
tn_status cpu_top(tn_device *device, const plan_top *plan);
tn_status cpu_segments(tn_device *device, const plan_segments *plan);
tn_status cpu_grouped(tn_device *device, const plan_grouped *plan);
tn_status cpu_combine(tn_device *device, const plan_combine *plan);
tn_status cpu_fft(tn_device *device, const plan_fft *plan);

tn_status cpu_formula(tn_device *device, const plan_formula *plan);
tn_status cpu_prepare_formula(tn_device *device, const plan_formula *plan, void **prepared);
void cpu_unprepare_formula(tn_device *device, void *prepared);
int cpu_folding(const tn_device *device, const plan_reduce *plan);

#endif
