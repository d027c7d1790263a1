/* The attempts at a plan, each with a smaller group than the last. */
#include "gpu/runtime/fitting.h"

#include "core/error.h"
#include "os/thread_local.h"

typedef struct {
    const tn_device *device;
    gpu_limits limits;
    bool narrowed; /* a kernel did not fit, and the limits are now those of the next attempt */
} attempt;

/* The plan that this thread is running. A release callback may run another inside it. */
static OS_THREAD_LOCAL attempt *running;

const gpu_limits *gpu_limits_of(const tn_device *device) {
    const attempt *current = OS_OWN(running);
    if (current && current->device == device) return &current->limits;
    return &((const gpu_device *)device)->limits;
}

tn_status gpu_run_fitted(tn_device *device, gpu_runner *run, const void *plan) {
    attempt *outer = OS_OWN(running), own = {device, ((const gpu_device *)device)->limits, false};
    OS_OWN(running) = &own;
    tn_status status;
    do {
        own.narrowed = false;
        status = run(device, plan);
    } while (CORE_UNLIKELY(status && own.narrowed));
    OS_OWN(running) = outer;
    return status;
}

void gpu_note_misfit(tn_device *device, const char *entry, int group_size, int largest) {
    attempt *current = OS_OWN(running);
    if (!current || current->device != device || largest < 1 ||
        largest >= current->limits.group_size) {
        core_fail(TN_ERROR_DEVICE, "%s: the kernel %s needs groups of %d, and is allowed only %d",
                  device->name, entry, group_size, largest);
        return;
    }
    while (current->limits.group_size > largest) current->limits.group_size /= 2;
    current->narrowed = true;
}
