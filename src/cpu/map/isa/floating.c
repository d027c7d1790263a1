/* The vector loops of real and complex numbers. */
#include "cpu/map/isa/run.h"

#include "cpu/map/floating.inc"

const cpu_map_part CPU_ISA_NAME(cpu_map_floating) = {enter_floating};
