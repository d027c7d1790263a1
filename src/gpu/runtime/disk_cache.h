/* Compiled kernels on disk. Any number of processes may share the folder, and nothing that goes
 * wrong with it is a failure: the kernel is compiled instead. */
#ifndef TENON_GPU_RUNTIME_DISK_CACHE_H
#define TENON_GPU_RUNTIME_DISK_CACHE_H

#include "gpu/drivers/driver.h"

bool gpu_cache_enabled(void);
/* The binary stored under exactly this key, or one with NULL data. */
gpu_binary gpu_cache_read(const gpu_text *key);
void gpu_cache_write(const gpu_text *key, gpu_binary binary);

#endif
