#include "core/error.h"
#include "gpu/plans/plans.h"

tn_status gpu_combine(tn_device *device, const struct plan_combine *plan) {
    (void)device, (void)plan;
    return core_fail(TN_ERROR_UNSUPPORTED, "combine: not written yet");
}
