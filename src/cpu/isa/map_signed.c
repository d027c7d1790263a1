/* The vector loops of signed integers. */
#include "cpu/isa/map_run.h"

#include "cpu/map_signed.inc"

const cpu_map_part CPU_ISA_NAME(cpu_map_signed) = {enter_signed};
