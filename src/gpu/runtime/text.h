/* Text that grows, and the assembly of a kernel's source from the embedded files. */
#ifndef TENON_GPU_RUNTIME_TEXT_H
#define TENON_GPU_RUNTIME_TEXT_H

#include "gpu/runtime/launch.h"

/* Starts zeroed. data is from malloc, and ends with a zero byte unless it is NULL. */
struct gpu_text {
    char *data;
    size_t length, capacity;
    bool failed;
};

/* Appends `source` with the embedded files in place of the lines that include them. */
void gpu_expand(gpu_text *text, const char *source);

#endif
