/* Compiler hints and small arithmetic that every part of the library uses. */
#ifndef TENON_CORE_BASE_H
#define TENON_CORE_BASE_H

#include "tenon.h"

#define CORE_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define CORE_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define CORE_INLINE static inline __attribute__((always_inline))
#define CORE_NOINLINE __attribute__((noinline))
#define CORE_COLD __attribute__((cold, noinline))
/* On a declaration of data, so that other files reach it without the GOT. */
#define CORE_HIDDEN __attribute__((visibility("hidden")))
#define CORE_COUNT(array) (sizeof(array) / sizeof((array)[0]))

enum { CORE_CACHE_LINE = 64 };

static inline int64_t core_min(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t core_max(int64_t a, int64_t b) { return a > b ? a : b; }
static inline int64_t core_abs(int64_t a) { return a < 0 ? -a : a; }
/* For a >= 0 and b > 0. */
static inline int64_t core_divide_up(int64_t a, int64_t b) { return a / b + (a % b != 0); }
static inline int64_t core_round_up(int64_t a, int64_t b) { return core_divide_up(a, b) * b; }

#endif
