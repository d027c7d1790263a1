#include "core/error.h"
#include "gpu/plans/plans.h"

tn_status gpu_grouped(tn_device *device, const struct plan_grouped *plan) {
    (void)device, (void)plan;
    return core_fail(TN_ERROR_UNSUPPORTED, "grouped: not written yet");
}
