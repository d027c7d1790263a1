#include "core/error.h"
#include "cpu/runtime/cpu.h"

tn_status cpu_fft(tn_device *device, const struct plan_fft *plan) {
    (void)device, (void)plan;
    return core_fail(TN_ERROR_UNSUPPORTED, "fft: not written yet");
}
