/* The vector loops of signed integers. */
#include "cpu/map/isa/run.h"

#include "cpu/map/signed.inc"

const cpu_map_part CPU_ISA_NAME(cpu_map_signed) = {enter_signed};
