/* The extension's calls to the operating system. */
#ifndef TENON_PYTHON_BASE_OS_H
#define TENON_PYTHON_BASE_OS_H

#include <stdbool.h>
#include <stddef.h>

/* An environment variable's value, or NULL if it is unset or empty. */
const char *py_os_setting(const char *name);
/* Fills at most 256 bytes from the system's source of randomness. A failure sets errno. */
bool py_os_entropy(void *bytes, size_t count);

#endif
