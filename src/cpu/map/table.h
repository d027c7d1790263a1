/* The contiguous loops of element-wise operations and casts, for the chosen instruction set. */
#ifndef TENON_CPU_MAP_TABLE_H
#define TENON_CPU_MAP_TABLE_H

#include "core/loops.h"
#include "cpu/runtime/machine.h"

/* The loop of an operation of three or four inputs. Bit k of `constants` says that input k is one
 * element that stands for all. A core_map_loop of two inputs reads its `constant` the same way, so
 * both may be constant. */
typedef void cpu_variadic_loop(void *out, const void *const *inputs, int64_t count,
                               unsigned constants);

typedef struct {
    /* An operation is in the first if it has one or two inputs, else in the second. */
    core_map_loop *binary[SCALAR_OP_COUNT][CORE_DTYPE_COUNT];
    cpu_variadic_loop *variadic[SCALAR_OP_COUNT][CORE_DTYPE_COUNT];
    /* [to][from], called as unary loops. NULL where the cast goes through a third dtype. */
    core_map_loop *casts[CORE_DTYPE_COUNT][CORE_DTYPE_COUNT];
} cpu_map_table;

/* Filled by cpu_map_loops. */
extern CORE_HIDDEN cpu_map_table cpu_maps;

/* Each file of loops enters its own in cpu_maps. Code does that, since it is smaller than a table
 * of pointers with their relocations. */
typedef struct {
    void (*enter)(void);
} cpu_map_part;

void cpu_map_enter_plain(void);
CPU_ISA_DECLARE(cpu_map_part, cpu_map_signed);
CPU_ISA_DECLARE(cpu_map_part, cpu_map_unsigned);
CPU_ISA_DECLARE(cpu_map_part, cpu_map_floating);
CPU_ISA_DECLARE(cpu_map_part, cpu_map_casts);
CPU_ISA_DECLARE(cpu_map_part, cpu_map_math);
CPU_ISA_DECLARE(cpu_map_part, cpu_map_exponentials);
CPU_ISA_DECLARE(cpu_map_part, cpu_map_tuned);
CPU_ISA_DECLARE(cpu_map_part, cpu_map_by_constant);

#endif
