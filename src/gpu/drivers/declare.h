/* Turns the lists in *_api.h into declarations. The lists are data, so that a test can hold them
 * against the real headers. */
#ifndef TENON_GPU_DRIVERS_DECLARE_H
#define TENON_GPU_DRIVERS_DECLARE_H

#include <stddef.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names. */
#define GPU_DECLARE_TYPE(name, type) typedef type name;
#define GPU_DECLARE_CONSTANT(name, value) enum { name = (value) };
#define GPU_DECLARE_POINTER(result, name, parameters) result(*name) parameters;
/* A core_symbol for a member of the struct `api`. */
#define GPU_DECLARE_SYMBOL(result, name, parameters) {#name, offsetof(api, name)},
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
