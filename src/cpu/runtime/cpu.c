/* Makes the CPU a device. */
#include "cpu/runtime/cpu.h"

#include "core/settings.h"
#include "cpu/copy/moves.h"
#include "cpu/fft/cache.h"
#include "cpu/runtime/machine.h"
#include "os/system.h"

cpu_move_kernels cpu_moves;

static const core_backend backend = {
    .map = cpu_map,
    .reduce = cpu_reduce,
    .scan = cpu_scan,
    .pieces = cpu_pieces,
    .gemm = cpu_gemm,
    .gather = cpu_gather,
    .scatter = cpu_scatter,
    .compact = cpu_compact,
    .sort = cpu_sort,
    .search = cpu_search,
    .linalg = cpu_linalg,
    .top = cpu_top,
    .segments = cpu_segments,
    .grouped = cpu_grouped,
    .combine = cpu_combine,
    .fft = cpu_fft,
    .formula = cpu_formula,
    .prepare_formula = cpu_prepare_formula,
    .unprepare_formula = cpu_unprepare_formula,
    .folding = cpu_folding,
    .trim = fft_trim_recipes,
};

tn_status cpu_start(void) {
    const tn_status status =
        cpu_machine_detect(core_host.description, sizeof core_host.description);
    core_host.backend = &backend;
    core_host.memory_bytes = os_memory_bytes();
    cpu_moves = *CPU_ISA_PICK(cpu_move_table);
    cpu_map_loops(&core_loops);
    cpu_reduce_loops(&core_loops);
    cpu_scan_loops(&core_loops);
    return status;
}

core_component cpu_component(void) {
#ifdef TENON_SLEEF
    return (core_component){"SLEEF", true, "linked"};
#else
    return (core_component){"SLEEF", false,
                            "not found at build time; libm serves, one element at a time"};
#endif
}
