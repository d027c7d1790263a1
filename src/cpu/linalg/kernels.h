/* The contracts of the kernels that run the routines of scalar/linalg/. There are two for each
 * dtype. One puts a matrix in each lane, so its vectors run *across* a batch. The other takes one
 * matrix of any size, and its vectors run *along* the lines. A few routines also go across
 * in kernels of a *fixed* size. All give a matrix the same bits. */
#ifndef TENON_CPU_LINALG_KERNELS_H
#define TENON_CPU_LINALG_KERNELS_H

#include "cpu/runtime/machine.h"
#include "plan/workspace.h"

enum {
    CPU_LINALG_MOST_LANES = 16,
    /* No matrix with more rows or columns goes across, so a longer line may be summed in any order.
     * At this size the workspaces of one group have outgrown the L1 cache. */
    CPU_LINALG_MOST_ACROSS = 32,
    /* The largest matrix that 16 registers hold. */
    CPU_LINALG_MOST_FIXED = 4,
    /* The bytes before and after a workspace that a kernel may read, and write back. */
    CPU_LINALG_MARGIN = 64
};

/* For each place, where each lane's matrix starts. Lanes may be the same matrix. */
typedef struct {
    char *inputs[2][CPU_LINALG_MOST_LANES];
    char *outputs[PLAN_LINALG_OUTPUTS][CPU_LINALG_MOST_LANES];
} cpu_linalg_group;

typedef struct {
    int lanes; /* matrices in a group; 0 if the instruction set lacks this kernel */
    int unit;  /* for plan_lay_out */
    /* Reads all the inputs before it writes an output. Bit i of the result says whether lane i
     * failed. `memory` is aligned to a cache line, and holds a workspace for each lane. Kernels
     * that go across take neither panels nor `factored`. */
    uint32_t (*run)(const plan_linalg *plan, const plan_workspace *workspace,
                    const cpu_linalg_group *group, void *memory);
} cpu_linalg_kernel;

CPU_ISA_DECLARE(cpu_linalg_kernel, cpu_linalg_across_f32);
CPU_ISA_DECLARE(cpu_linalg_kernel, cpu_linalg_across_f64);
CPU_ISA_DECLARE(cpu_linalg_kernel, cpu_linalg_across_c64);
CPU_ISA_DECLARE(cpu_linalg_kernel, cpu_linalg_across_c128);
CPU_ISA_DECLARE(cpu_linalg_kernel, cpu_linalg_along_f32);
CPU_ISA_DECLARE(cpu_linalg_kernel, cpu_linalg_along_f64);
CPU_ISA_DECLARE(cpu_linalg_kernel, cpu_linalg_along_c64);
CPU_ISA_DECLARE(cpu_linalg_kernel, cpu_linalg_along_c128);

/* `count` groups, with as many lanes as go across. A leap is the bytes from one to the next. */
typedef struct {
    cpu_linalg_group first;
    int64_t count, input_leaps[2], output_leap;
} cpu_linalg_series;

/* For dense, row-major matrices, and a right side of one column. It stops at a group in which a
 * matrix fails, of which it writes nothing, and returns the number of groups before that. */
typedef int64_t cpu_linalg_fixed(const cpu_linalg_series *series);

/* By the routine, and by the order less 2. Any may be NULL. */
typedef struct {
    cpu_linalg_fixed *of[PLAN_CHOLESKY + 1][CPU_LINALG_MOST_FIXED - 1];
} cpu_linalg_fixed_table;

CPU_ISA_DECLARE(cpu_linalg_fixed_table, cpu_linalg_fixed_f32);
CPU_ISA_DECLARE(cpu_linalg_fixed_table, cpu_linalg_fixed_f64);

#endif
