#include "core/error.h"
#include "cpu/runtime/cpu.h"

tn_status cpu_top(tn_device *device, const struct plan_top *plan) {
    (void)device, (void)plan;
    return core_fail(TN_ERROR_UNSUPPORTED, "top: not written yet");
}
