/* Making a thread's state on first need, and taking it down when the thread ends. */
#include "core/thread.h"

#include "core/cache.h"
#include "os/threads.h"

#include <stdlib.h>

static core_thread idle;
static core_thread starved = {
    .error = {.status = TN_ERROR_MEMORY, .message = "out of host memory"}};

OS_THREAD_LOCAL core_thread *core_each_self = &idle;

static os_once key_once = OS_ONCE_INIT;
static os_key key;
static bool have_key;

static void end_thread(void *state) {
    core_self = &idle;
    core_pool_leave(state);
    free(state);
}

static void make_key(void) { have_key = os_key_make(&key, end_thread); }

static bool has_own_state(void) { return core_self != &idle && core_self != &starved; }

core_thread *core_thread_own(void) {
    if (has_own_state()) return core_self;
    os_run_once(&key_once, make_key);
    core_thread *state = have_key ? calloc(1, sizeof *state) : NULL;
    if (!state || !os_key_set(key, state)) {
        free(state);
        return NULL;
    }
    state->error = core_self->error;
    core_pool_join(state);
    core_self = state;
    return state;
}

void core_thread_starve(bool is_starved) { core_self = is_starved ? &starved : &idle; }
