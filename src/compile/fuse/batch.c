/* Groups of one level are independent, so any of them may share a plan. Those with the same terms
 * become one list. Two lists whose members pair up in size become one with the terms of both, as
 * do two single groups. The batches then run in the program's order, each after what it needs. */
#include "compile/fuse/fuser.h"

#include "core/loops.h"

/* A batch has all of its temporaries in memory at once, where the plain function had a member's.
 * They should stay in a CPU's cache, and be a small part of a GPU's memory. */
enum { HOST_BATCH_BYTES = 1 << 20, GPU_BATCH_BYTES = 1 << 26 };

static tn_device *device_of(const compile_fuser *fuser, int32_t group) {
    return fuser->trace->steps.items[group].device;
}

static bool has_room(const compile_fuser *fuser, const compile_batch *batch, int64_t more) {
    const int64_t most =
        core_on_host(device_of(fuser, batch->group)) ? HOST_BATCH_BYTES : GPU_BATCH_BYTES;
    return batch->temporary_bytes + more <= most;
}

/* The latest batch for each key. */
typedef struct {
    compile_table keys;
    COMPILE_LIST(int32_t) batches;
} directory;

static int32_t *latest_for(compile_fuser *fuser, directory *all, int32_t group, uint64_t a,
                           uint64_t b) {
    const uint64_t key[] = {(uintptr_t)device_of(fuser, group),
                            (uint64_t)fuser->groups[group].level, a, b};
    const int32_t number = compile_intern(fuser->memory, &all->keys, key, sizeof key);
    if (number == all->batches.count) compile_push(fuser->memory, all->batches, -1);
    return &all->batches.items[number];
}

static void add_to_batch(compile_fuser *fuser, directory *lists, int32_t group) {
    const bool fusible = !fuser->trace->steps.items[group].obstacle;
    if (fusible) compile_add_member(fuser, group);
    const int32_t number = fusible ? fuser->members.count - 1 : -1;
    const compile_member *member = fusible ? &fuser->members.items[number] : NULL;
    int32_t own = -1, *latest = member ? latest_for(fuser, lists, group, (uint64_t)member->terms,
                                                    (uint64_t)member->constants)
                                       : &own;
    if (*latest < 0 || !member ||
        !has_room(fuser, &fuser->batches.items[*latest], member->temporary_bytes)) {
        *latest = fuser->batches.count;
        compile_push(fuser->memory, fuser->batches, (compile_batch){group, number, -1, 0, 0});
    }
    fuser->groups[group].batch = *latest;
    if (!member) return;
    compile_batch *batch = &fuser->batches.items[*latest];
    if (batch->last >= 0) fuser->members.items[batch->last].next = number;
    batch->last = number;
    batch->count++;
    batch->temporary_bytes += member->temporary_bytes;
}

static void make_batches(compile_fuser *fuser) {
    directory lists = {0};
    fuser->members.count = fuser->operands.count = fuser->batches.count = 0;
    for (int32_t step = 0; step < fuser->trace->steps.count; step++) fuser->groups[step].batch = -1;
    for (int32_t step = 0; step < fuser->trace->steps.count; step++) {
        const int32_t group = compile_group_of(fuser, step);
        if (!fuser->trace->steps.items[step].dropped && fuser->groups[group].batch < 0)
            add_to_batch(fuser, &lists, group);
    }
}

/* Whether each member of `other` can join its counterpart. With `commit`, it does. */
static bool pair_members(compile_fuser *fuser, const compile_batch *batch,
                         const compile_batch *other, bool commit) {
    const compile_member *members = fuser->members.items;
    for (int32_t a = batch->first, b = other->first; a >= 0;
         a = members[a].next, b = members[b].next) {
        compile_group *group = &fuser->groups[members[a].group];
        const compile_outline *theirs = &fuser->groups[members[b].group].outline;
        compile_outline both = group->outline;
        if (both.size != theirs->size || compile_combine(&both, theirs)) return false;
        if (!commit) continue;
        group->outline = both;
        compile_absorb(fuser, members[a].group, members[b].group);
    }
    return true;
}

static bool pair_batches(compile_fuser *fuser) {
    directory alike = {0};
    bool paired = false;
    for (int32_t i = 0; i < fuser->batches.count; i++) {
        const compile_batch *batch = &fuser->batches.items[i];
        if (batch->count == 0 || fuser->members.items[batch->first].live_steps == 0) continue;
        int32_t *latest = latest_for(fuser, &alike, batch->group, (uint64_t)batch->count,
                                     (uint64_t)fuser->groups[batch->group].outline.size);
        compile_batch *earlier = *latest < 0 ? NULL : &fuser->batches.items[*latest];
        if (earlier && has_room(fuser, earlier, batch->temporary_bytes) &&
            pair_members(fuser, earlier, batch, false)) {
            paired = pair_members(fuser, earlier, batch, true);
            earlier->temporary_bytes += batch->temporary_bytes;
        } else {
            *latest = i;
        }
    }
    return paired;
}

static int32_t batch_of(const compile_fuser *fuser, int32_t access) {
    return fuser->groups[compile_group_of(fuser, compile_step_of(fuser, access))].batch;
}

/* Depth first, so that a temporary is used soon after it is made. Batches are numbered by their
 * first steps, and none has steps on both sides of a host plan, so none crosses one. */
static void put_in_order(compile_fuser *fuser) {
    const size_t count = (size_t)fuser->batches.count;
    /* For each batch, a list of the edges that lead to it: 1 + a number, or 0 at the end. */
    int32_t *pending = compile_allocate(fuser->memory, count, sizeof *pending);
    int32_t *next = compile_allocate(fuser->memory, (size_t)fuser->edges.count, sizeof *next);
    for (int32_t i = fuser->edges.count - 1; i >= 0; i--) {
        int32_t *head = &pending[batch_of(fuser, fuser->edges.items[i].to)];
        next[i] = *head;
        *head = i + 1;
    }
    int32_t *stack = compile_allocate(fuser->memory, count, sizeof *stack), depth = 0;
    bool *seen = compile_allocate(fuser->memory, count, sizeof *seen);
    for (int32_t wanted = 0; wanted < fuser->batches.count; wanted++) {
        if (!seen[wanted]) seen[stack[depth++] = wanted] = true;
        while (depth > 0) {
            const int32_t batch = stack[depth - 1], edge = pending[batch] - 1;
            if (edge < 0) {
                compile_push(fuser->memory, fuser->order, stack[--depth]);
                continue;
            }
            pending[batch] = next[edge];
            const int32_t needed = batch_of(fuser, fuser->edges.items[edge].from);
            if (!seen[needed]) seen[stack[depth++] = needed] = true;
        }
    }
}

void compile_find_batches(compile_fuser *fuser) {
    make_batches(fuser);
    if (pair_batches(fuser)) make_batches(fuser);
    put_in_order(fuser);
}

/* A formula starts sooner than a map, which matters for a small one on the CPU. Any other single
 * step is best left to its own plan, which knows more layouts. */
bool compile_is_formula(const compile_fuser *fuser, const compile_batch *batch, int32_t *step) {
    *step = batch->group;
    if (batch->count == 0) return false;
    const compile_member *member = &fuser->members.items[batch->first];
    *step = member->live_steps > 0 ? member->live_step : -1;
    if (*step < 0) return false;
    const compile_step *only = &fuser->trace->steps.items[*step];
    return batch->count > 1 || member->live_steps > 1 || only->in_order ||
           (only->kind == PLAN_KIND_MAP && core_on_host(only->device) &&
            only->size <= CORE_LOOP_LIMIT);
}
