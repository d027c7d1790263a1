/* Chooses what runs a plan of linear algebra. */
#include "cpu/linalg/linalg.h"

#include "cpu/runtime/cpu.h"

tn_status cpu_linalg(tn_device *device, const plan_linalg *plan) {
    (void)device;
    if (plan->routine == PLAN_EXCHANGE) {
        cpu_linalg_exchange(plan);
        return TN_OK;
    }
    return cpu_linalg_own(plan);
}
