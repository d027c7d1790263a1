/* Whether AddressSanitizer is in the process, even if the library was built without it. Only ELF
 * lets a symbol be absent: in a DLL, its address would be some distance from the code, not NULL. */
#ifndef TENON_OS_SANITIZER_H
#define TENON_OS_SANITIZER_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __ELF__

/* NOLINTBEGIN(*-reserved-identifier,cert-*) */
extern void __asan_init(void) __attribute__((weak));
extern void *__asan_get_current_fake_stack(void) __attribute__((weak));
extern void *__asan_addr_is_in_fake_stack(void *, void *, void **, void **) __attribute__((weak));
/* NOLINTEND(*-reserved-identifier,cert-*) */

static inline bool os_is_sanitized(void) { return __asan_init != NULL; }

/* Where on the stack a variable that the sanitizer keeps elsewhere belongs, or NULL. */
static inline void *os_unmoved_place(void *variable) {
    if (!__asan_addr_is_in_fake_stack) return NULL;
    return __asan_addr_is_in_fake_stack(__asan_get_current_fake_stack(), variable, NULL, NULL);
}

#else

static inline bool os_is_sanitized(void) { return false; }

static inline void *os_unmoved_place(void *variable) {
    (void)variable;
    return NULL;
}

#endif

#endif
