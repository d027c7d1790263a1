/* What the processor offers: its instruction set and its caches.
 *
 * Each .c file in an isa/ is compiled once for every instruction set of the target, with CPU_ISA
 * set to its name and CPU_VECTOR_BYTES to its width. Such a file exports one table of kernels,
 * named by CPU_ISA_NAME, and a file outside isa/ reaches the chosen one through CPU_ISA_PICK. */
#ifndef TENON_CPU_RUNTIME_MACHINE_H
#define TENON_CPU_RUNTIME_MACHINE_H

#include "core/base.h"

typedef enum { CPU_GENERIC, CPU_NEON, CPU_AVX2, CPU_AVX512 } cpu_isa;

typedef struct {
    cpu_isa isa;
    /* Data cache sizes in bytes: the first two of one core, the third shared. */
    int64_t l1_bytes, l2_bytes, l3_bytes;
} cpu_machine_facts;

extern CORE_HIDDEN cpu_machine_facts cpu_machine;

/* Fills cpu_machine, and writes the processor and the choice in words. Fails on a bad TENON_ISA. */
tn_status cpu_machine_detect(char *description, size_t size);

#define CPU_ISA_PASTE(name, isa) name##_##isa
#define CPU_ISA_JOIN(name, isa) CPU_ISA_PASTE(name, isa)
#define CPU_ISA_NAME(name) CPU_ISA_JOIN(name, CPU_ISA)

#define CPU_ISA_DECLARE(type, name)                                                                \
    extern CORE_HIDDEN const type name##_generic, name##_neon, name##_avx2, name##_avx512

#if defined(__x86_64__)
#define CPU_ISA_PICK(name)                                                                         \
    (cpu_machine.isa == CPU_AVX512 ? &name##_avx512                                                \
     : cpu_machine.isa == CPU_AVX2 ? &name##_avx2                                                  \
                                   : &name##_generic)
#elif defined(__aarch64__)
#define CPU_ISA_PICK(name) (cpu_machine.isa == CPU_NEON ? &name##_neon : &name##_generic)
#else
#define CPU_ISA_PICK(name) (&name##_generic)
#endif

#endif
