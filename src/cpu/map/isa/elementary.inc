/* The loops of elementary.c for one real dtype. It undefines the names that vectors.inc lists. */
#include "cpu/map/isa/vectors.inc"

#include "cpu/map/isa/arctangents.inc"
#include "cpu/map/isa/logarithms.inc"
#include "cpu/map/isa/small_powers.inc"

#include "cpu/map/isa/powers.inc"

static void NAME(enter)(void) {
    cpu_maps.binary[SCALAR_OP_LOG][DTYPE] = NAME(log_loop);
    cpu_maps.binary[SCALAR_OP_LOG2][DTYPE] = NAME(log2_loop);
    cpu_maps.binary[SCALAR_OP_LOG10][DTYPE] = NAME(log10_loop);
    cpu_maps.binary[SCALAR_OP_LOG1P][DTYPE] = NAME(log1p_loop);
    cpu_maps.binary[SCALAR_OP_EXPM1][DTYPE] = NAME(expm1_loop);
    cpu_maps.binary[SCALAR_OP_ATAN][DTYPE] = NAME(atan_loop);
    cpu_maps.binary[SCALAR_OP_ATAN2][DTYPE] = NAME(atan2_loop);
    cpu_maps.binary[SCALAR_OP_POW][DTYPE] = NAME(pow_loop);
}

#undef DTYPE
#undef LIMIT
#undef BITS
#undef T
#undef S
