/* Fills the table of element-wise loops, and lends loops to the entries that have none.
 *
 * rows.inc generates a loop from each row of ops.def. Those that the compiler can vectorise are
 * compiled for each instruction set (isa/run.h), and the rest once (plain.c). SLEEF's loops and
 * those written by hand are then entered over them. Loops that cannot differ are shared: signed and
 * unsigned, > and <, `where` by size. rules.h says which is which. */
#include "cpu/map/table.h"

#include "cpu/copy/moves.h"
#include "cpu/map/rules.h"
#include "cpu/runtime/cpu.h"

#include <string.h>

CPU_ISA_DECLARE(cpu_map_part, cpu_map_elementary);
CPU_ISA_DECLARE(cpu_map_part, cpu_map_halves);
CPU_ISA_DECLARE(cpu_map_part, cpu_map_conversions);

cpu_map_table cpu_maps;

static core_constant exchanged(core_constant constant) {
    return (core_constant)((constant & 1) << 1 | constant >> 1);
}

/* a > b is b < a. */
#define DEFINE_MIRROR(name, op, dtype)                                                             \
    static void name(void *out, const void *a, const void *b, int64_t count,                       \
                     core_constant constant) {                                                     \
        cpu_maps.binary[op][dtype](out, b, a, count, exchanged(constant));                         \
    }
#define SCALAR_DTYPE(dtype, suffix)                                                                \
    DEFINE_MIRROR(greater_##suffix, SCALAR_OP_LESS, dtype)                                         \
    DEFINE_MIRROR(greater_equal_##suffix, SCALAR_OP_LESS_EQUAL, dtype)
#include "scalar/dtypes.def"

static void enter_mirrors(void) {
#define SCALAR_DTYPE(dtype, suffix)                                                                \
    if (cpu_maps.binary[SCALAR_OP_LESS][dtype]) {                                                  \
        cpu_maps.binary[SCALAR_OP_GREATER][dtype] = greater_##suffix;                              \
        cpu_maps.binary[SCALAR_OP_GREATER_EQUAL][dtype] = greater_equal_##suffix;                  \
    }
#include "scalar/dtypes.def"
}

/* For a dtype of up to 8 bytes. */
static tn_dtype signed_of_size(tn_dtype dtype) { return TN_INT8 + cpu_size_class(dtype); }

static core_map_loop *copy_loop(tn_dtype dtype) { return cpu_moves.copy[cpu_size_class(dtype)]; }

static void lend_operation(scalar_op op, tn_dtype dtype) {
    if (!core_is(dtype, scalar_table[op].kinds) || !CPU_MAP_BORROWS(op, dtype)) return;
    if (CPU_MAP_COPIES(op)) {
        cpu_maps.binary[op][dtype] = copy_loop(dtype);
    } else if (!CPU_MAP_MIRRORS(op)) {
        cpu_maps.binary[op][dtype] = cpu_maps.binary[op][signed_of_size(dtype)];
        cpu_maps.variadic[op][dtype] = cpu_maps.variadic[op][signed_of_size(dtype)];
    }
}

static void lend_cast(tn_dtype to, tn_dtype from) {
    if (to == from) cpu_maps.casts[to][from] = copy_loop(to);
    if (cpu_maps.casts[to][from] || core_is_floating(to) || core_is_floating(from)) return;
    const tn_dtype like_to = CPU_IS_UNSIGNED(to) ? signed_of_size(to) : to;
    const bool widens = core_item_size(to) > core_item_size(from);
    const tn_dtype like_from = CPU_IS_UNSIGNED(from) && !widens ? signed_of_size(from) : from;
    cpu_maps.casts[to][from] =
        like_to == like_from ? copy_loop(to) : cpu_maps.casts[like_to][like_from];
}

void cpu_map_loops(core_loop_table *loops) {
    cpu_map_enter_plain();
    CPU_ISA_PICK(cpu_map_signed)->enter();
    CPU_ISA_PICK(cpu_map_unsigned)->enter();
    CPU_ISA_PICK(cpu_map_floating)->enter();
    CPU_ISA_PICK(cpu_map_casts)->enter();
    CPU_ISA_PICK(cpu_map_conversions)->enter();
    CPU_ISA_PICK(cpu_map_math)->enter();
    CPU_ISA_PICK(cpu_map_elementary)->enter();
    CPU_ISA_PICK(cpu_map_halves)->enter();
    CPU_ISA_PICK(cpu_map_exponentials)->enter();
    CPU_ISA_PICK(cpu_map_tuned)->enter();
    enter_mirrors();
    for (tn_dtype dtype = TN_BOOL; dtype < CORE_DTYPE_COUNT; dtype++) {
        for (tn_dtype from = TN_BOOL; from < CORE_DTYPE_COUNT; from++) lend_cast(dtype, from);
        for (scalar_op op = 0; op < SCALAR_OP_COUNT; op++) lend_operation(op, dtype);
    }
    CPU_ISA_PICK(cpu_map_by_constant)->enter();
    for (scalar_op op = 0; op < SCALAR_OP_COUNT; op++) {
        if (scalar_table[op].form != SCALAR_MASK)
            memcpy(loops->map[op], cpu_maps.binary[op], sizeof loops->map[op]);
    }
}
