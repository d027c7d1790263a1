/* Chooses what runs a plan of linear algebra. */
#include "cpu/linalg/linalg.h"

#include "cpu/linalg/spectrum.h"
#include "cpu/runtime/cpu.h"

tn_status cpu_linalg(tn_device *device, const plan_linalg *plan) {
    (void)device;
    if (plan->routine == PLAN_EXCHANGE) {
        cpu_linalg_exchange(plan);
        return TN_OK;
    }
    if (plan->routine < PLAN_EIGH || plan->routine > PLAN_EIG) return cpu_linalg_own(plan);
    const cpu_lapack *lapack = cpu_lapack_for(plan);
    if (lapack) return cpu_linalg_by_lapack(lapack, plan);
    return plan->routine == PLAN_EIG ? cpu_linalg_eig(plan) : cpu_linalg_own(plan);
}
