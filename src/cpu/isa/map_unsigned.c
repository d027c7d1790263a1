/* The vector loops of bool and unsigned integers. */
#include "cpu/isa/map_run.h"

#include "cpu/map_unsigned.inc"

const cpu_map_part CPU_ISA_NAME(cpu_map_unsigned) = {enter_unsigned};
