/* Scopes. */
#include "core/scope.h"

#include "core/error.h"
#include "core/pool.h"

#include <string.h>

static void free_list(tn_scope *scope) {
    if (scope->held != scope->local) core_free(scope->held, scope->capacity * sizeof(tn_array *));
}

tn_scope *tn_scope_new(void) {
    tn_scope *scope = core_allocate(sizeof *scope);
    if (scope) core_scope_begin(scope);
    return scope;
}

static bool grow(tn_scope *scope) {
    tn_array **larger = core_allocate(2 * scope->capacity * sizeof(tn_array *));
    if (!larger) return false;
    memcpy(larger, scope->held, scope->count * sizeof(tn_array *));
    free_list(scope);
    scope->held = larger;
    scope->capacity *= 2;
    return true;
}

tn_array *tn_defer(tn_scope *scope, tn_array *x) {
    if (!scope || !x) {
        core_fail_null("defer", scope ? "x" : "scope");
    } else if (scope->count < scope->capacity || grow(scope)) {
        scope->held[scope->count++] = x;
        return x;
    }
    tn_release(x);
    return NULL;
}

void tn_scope_clear(tn_scope *scope) {
    while (scope && scope->count > 0) tn_release(scope->held[--scope->count]);
}

void core_scope_end(tn_scope *scope) {
    tn_scope_clear(scope);
    free_list(scope);
}

void tn_scope_release(tn_scope *scope) {
    if (!scope) return;
    core_scope_end(scope);
    core_free(scope, sizeof *scope);
}
