#include "core/error.h"
#include "gpu/plans/plans.h"

tn_status gpu_fft(tn_device *device, const struct plan_fft *plan) {
    (void)device, (void)plan;
    return core_fail(TN_ERROR_UNSUPPORTED, "fft: not written yet");
}
