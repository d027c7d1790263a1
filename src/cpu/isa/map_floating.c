/* The vector loops of real and complex numbers. */
#include "cpu/isa/map_run.h"

#include "cpu/map_floating.inc"

const cpu_map_part CPU_ISA_NAME(cpu_map_floating) = {enter_floating};
