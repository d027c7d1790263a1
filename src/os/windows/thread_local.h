/* GCC emulates _Thread_local on Windows, with calls into its own runtime. This is what other
 * compilers do: the loader copies the section .tls for each thread, and lists a thread's copies,
 * one for each module, at offset 0x58 of the thread's environment block. */
#ifndef TENON_OS_WINDOWS_THREAD_LOCAL_H
#define TENON_OS_WINDOWS_THREAD_LOCAL_H

#define OS_THREAD_LOCAL __attribute__((section(".tls$"), used))

#define OS_OWN(name)                                                                               \
    (*__extension__({                                                                              \
        __typeof__(name) *os_address;                                                              \
        void *os_copies;                                                                           \
        __asm__("movl _tls_index(%%rip), %k0\n\t"                                                  \
                "movq %%gs:0x58, %1\n\t"                                                           \
                "movq (%1,%0,8), %0\n\t"                                                           \
                "leaq " #name "@secrel32(%0), %0"                                                  \
                : "=r"(os_address), "=r"(os_copies));                                              \
        os_address;                                                                                \
    }))

#endif
