/* The vector loops of bool and unsigned integers. */
#include "cpu/map/isa/run.h"

#include "cpu/map/unsigned.inc"

const cpu_map_part CPU_ISA_NAME(cpu_map_unsigned) = {enter_unsigned};
