#include "core/error.h"
#include "cpu/runtime/cpu.h"

tn_status cpu_grouped(tn_device *device, const struct plan_grouped *plan) {
    (void)device, (void)plan;
    return core_fail(TN_ERROR_UNSUPPORTED, "grouped: not written yet");
}
