/* A list of references that are released together. Inside the library a scope lives on the stack
 * and holds an operation's temporaries. */
#ifndef TENON_CORE_SCOPE_H
#define TENON_CORE_SCOPE_H

#include "core/base.h"

enum { CORE_SCOPE_LOCAL = 13 };

struct tn_scope {
    tn_array **held;
    size_t count, capacity;
    tn_array *local[CORE_SCOPE_LOCAL];
};

static inline void core_scope_begin(tn_scope *scope) {
    scope->held = scope->local;
    scope->count = 0;
    scope->capacity = CORE_SCOPE_LOCAL;
}

void core_scope_end(tn_scope *scope);

#endif
