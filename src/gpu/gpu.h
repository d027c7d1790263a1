/* The GPU back end, as the list of devices sees it. */
#ifndef TENON_GPU_GPU_H
#define TENON_GPU_GPU_H

#include "core/device.h"

/* The listed devices of CORE_CUDA or CORE_OPENCL. The first call loads that family's driver; not
 * finding one is no failure, and leaves the thread's error record alone. */
size_t gpu_device_count(core_family family);
tn_device *gpu_device_at(core_family family, size_t index);

/* A device with one reference, on a program's own context and queue. Records a failure. */
tn_device *gpu_adopt(core_family family, void *context, void *queue);

/* Applies a new TN_SETTING_CACHE_BYTES to every device, in place of a default that follows its
 * memory. Loads no driver. */
void gpu_limit_caches(void);

/* The CUDA driver, NVRTC, cuBLAS, the OpenCL loader and CLBlast. Asking for one looks for it. */
enum { GPU_COMPONENT_COUNT = 5 };
core_component gpu_component(size_t index);

#endif
