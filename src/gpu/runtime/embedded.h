/* The kernel text that the library holds. embed.cmake writes the definitions. */
#ifndef TENON_GPU_RUNTIME_EMBEDDED_H
#define TENON_GPU_RUNTIME_EMBEDDED_H

#include "core/base.h"

typedef struct {
    const char *name; /* from src/ on */
    const unsigned char *text;
} gpu_file;

/* Ends with a NULL name. */
extern CORE_HIDDEN const gpu_file gpu_files[];

#endif
