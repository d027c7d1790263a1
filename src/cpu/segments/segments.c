#include "core/error.h"
#include "cpu/runtime/cpu.h"

tn_status cpu_segments(tn_device *device, const struct plan_segments *plan) {
    (void)device, (void)plan;
    return core_fail(TN_ERROR_UNSUPPORTED, "segments: not written yet");
}
