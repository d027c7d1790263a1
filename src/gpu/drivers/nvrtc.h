/* CUDA's run-time compiler. An architecture is a compute capability, such as 90. */
#ifndef TENON_GPU_DRIVERS_NVRTC_H
#define TENON_GPU_DRIVERS_NVRTC_H

#include "gpu/drivers/driver.h"

/* Says, before any other call, what the compiler has to suit: the driver's version, such as 12040,
 * and the architecture of each device. */
void gpu_nvrtc_expect(int driver_version, int architecture);
/* The newest major version of CUDA's libraries that suits all that was said there. */
int gpu_nvrtc_newest_major(void);

/* As in gpu_driver. */
gpu_outcome gpu_nvrtc_identify(int architecture, gpu_text *identity);
/* An image for cuModuleLoadData. A failure has code 0, and NVRTC's words are in the log. */
gpu_outcome gpu_nvrtc_compile(int architecture, const char *source, gpu_binary *image,
                              gpu_text *log);

#endif
