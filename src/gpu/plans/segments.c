#include "core/error.h"
#include "gpu/plans/plans.h"

tn_status gpu_segments(tn_device *device, const struct plan_segments *plan) {
    (void)device, (void)plan;
    return core_fail(TN_ERROR_UNSUPPORTED, "segments: not written yet");
}
