/* Telling where a variable lies on the stack. */
#ifndef TENON_CORE_STACK_H
#define TENON_CORE_STACK_H

#include "os/sanitizer.h"

#include <stdint.h>

/* Its address, unless AddressSanitizer keeps it away from the stack: then its function's frame. */
static inline uintptr_t core_stack_place(void *variable) {
    void *frame = os_unmoved_place(variable);
    return (uintptr_t)(frame ? frame : variable);
}

#endif
