/* Running a plan in groups that its kernels can take.
 *
 * On some OpenCL devices, such as Arm's Mali, a kernel with many registers takes smaller groups
 * than the device does, which shows only once it is built. Getting such a kernel fails, and the
 * plan, which has written nothing yet, runs again with a lower gpu_limits.group_size. Only that run
 * sees the lower limit, so a plan's bits depend neither on other threads nor on what ran before. */
#ifndef TENON_GPU_RUNTIME_FITTING_H
#define TENON_GPU_RUNTIME_FITTING_H

#include "gpu/runtime/limits.h"

typedef tn_status gpu_runner(tn_device *device, const void *plan);

/* Calls `run` until all its kernels fit. */
tn_status gpu_run_fitted(tn_device *device, gpu_runner *run, const void *plan);

/* For a kernel that was built for `group_size` and takes only `largest`, just before getting it
 * fails. It records the failure only if no smaller group can be tried. */
CORE_COLD void gpu_note_misfit(tn_device *device, const char *entry, int group_size, int largest);

#endif
