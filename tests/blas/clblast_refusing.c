/* A CLBlast that computes nothing: it finds no memory and too few work-items, in turn. */
#include "gpu/drivers/blas_api.h"
#include "gpu/drivers/declare.h"

GPU_CLBLAST_CONSTANTS(GPU_DECLARE_CONSTANT)

static int calls;

static int refuse(void) {
    return calls++ % 2 ? CLBlastInvalidLocalThreadsTotal : CLBlastTempBufferAllocFailure;
}

/* The caller removes the arguments, so these need not name them. */
#define REFUSE(result, name, parameters)                                                           \
    __attribute__((visibility("default"))) int name(void);                                         \
    int name(void) { return refuse(); }

GPU_CLBLAST_FUNCTIONS(REFUSE)
