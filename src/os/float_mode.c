/* The floating-point mode, straight from the processor's registers: only glibc has fegetmode, and
 * fegetenv takes longer than handing a job to a thread. */
#include "os/threads.h"

#if defined(__x86_64__)

enum { EXCEPTION_FLAGS = 0x3f };

os_float_mode os_float_mode_get(void) {
    uint32_t sse;
    uint16_t x87;
    __asm__ volatile("stmxcsr %0\n\tfnstcw %1" : "=m"(sse), "=m"(x87));
    return (uint64_t)x87 << 32 | (sse & ~(uint32_t)EXCEPTION_FLAGS);
}

void os_float_mode_set(os_float_mode mode) {
    const uint32_t sse = (uint32_t)mode;
    const uint16_t x87 = (uint16_t)(mode >> 32);
    if (mode != os_float_mode_get())
        __asm__ volatile("ldmxcsr %0\n\tfldcw %1" : : "m"(sse), "m"(x87));
}

#elif defined(__aarch64__)

os_float_mode os_float_mode_get(void) {
    uint64_t mode;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
}

void os_float_mode_set(os_float_mode mode) {
    if (mode != os_float_mode_get()) __asm__ volatile("msr fpcr, %0" : : "r"(mode));
}

#else

#include <fenv.h>

os_float_mode os_float_mode_get(void) { return (os_float_mode)fegetround(); }
void os_float_mode_set(os_float_mode mode) { fesetround((int)mode); }

#endif
