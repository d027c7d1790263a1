#include "core/error.h"
#include "cpu/runtime/cpu.h"

tn_status cpu_combine(tn_device *device, const struct plan_combine *plan) {
    (void)device, (void)plan;
    return core_fail(TN_ERROR_UNSUPPORTED, "combine: not written yet");
}
