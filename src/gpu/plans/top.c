#include "core/error.h"
#include "gpu/plans/plans.h"

tn_status gpu_top(tn_device *device, const struct plan_top *plan) {
    (void)device, (void)plan;
    return core_fail(TN_ERROR_UNSUPPORTED, "top: not written yet");
}
