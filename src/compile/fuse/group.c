/* Gathers steps into groups that can run as one formula. Each step in turn joins those groups it
 * depends on that it can, which thereby become one. It can if it meets their elements in their own
 * order, their spaces have a common shape, and no other group has to run in between.
 *
 * Levels settle the last point in constant time. A group that nothing needs yet may rise to any
 * level. One that is needed keeps its level, so a step joins it only if all else that the step
 * depends on lies lower. A host plan is a floor, below which nothing is joined. */
#include "compile/fuse/fuser.h"

/* A step's note of one group that it depends on. */
typedef struct {
    int32_t group;
    bool takes_fold; /* it reads a value that is after a fold there */
    bool joins;
    compile_parting parting;
} dependence;

typedef struct {
    compile_fuser *fuser;
    int32_t floor, top;
    COMPILE_LIST(dependence) needs;
} grouping;

static bool add_cut(compile_outline *outline, int64_t cut) {
    if (cut == 1 || cut == outline->size) return true;
    int place = 0;
    for (int i = 0; i < outline->cut_count; i++) {
        const int64_t other = outline->cuts[i];
        if (other == cut) return true;
        if (other < cut ? cut % other : other % cut) return false;
        place += other < cut;
    }
    if (outline->cut_count == PLAN_FORMULA_DIMS - 1) return false;
    for (int i = outline->cut_count++; i > place; i--) outline->cuts[i] = outline->cuts[i - 1];
    outline->cuts[place] = cut;
    return true;
}

static compile_outline outline_of(const compile_trace *trace, const compile_step *step) {
    compile_outline outline = {.size = step->size, .step_count = 1, .folding = PLAN_FOLD_WITHIN};
    int ndim;
    const int64_t *shape = compile_shape_of(trace, step, &ndim);
    for (int64_t cut = 1; ndim > 0;) add_cut(&outline, cut *= shape[--ndim]);
    if (step->kind == PLAN_KIND_REDUCE) {
        outline.row = step->row;
        outline.folding = step->folding;
        outline.fold_size = step->in_order ? -1 : (int)core_item_size(step->dtype);
    }
    return outline;
}

compile_parting compile_combine(compile_outline *a, const compile_outline *b) {
    compile_outline both = b->row && !a->row ? *b : *a;
    const compile_outline *other = b->row && !a->row ? a : b;
    int64_t scale = 1;
    if (other->size != both.size) {
        if (other->row || !both.row || other->size != both.size / both.row)
            return COMPILE_OTHER_SHAPE;
        scale = both.row;
    }
    if (other->row &&
        (other->row != both.row || other->fold_size != both.fold_size || both.fold_size < 0))
        return COMPILE_OTHER_SHAPE;
    for (int i = 0; i < other->cut_count; i++) {
        if (other->cuts[i] * scale < both.row || !add_cut(&both, other->cuts[i] * scale))
            return COMPILE_OTHER_SHAPE;
    }
    both.step_count += other->step_count;
    both.folding = both.folding < other->folding ? both.folding : other->folding;
    both.revisits_rows |= other->revisits_rows;
    if (both.step_count > PLAN_FORMULA_STEPS) return COMPILE_TOO_LONG;
    if (both.revisits_rows && both.folding != PLAN_FOLD_WITHIN) return COMPILE_LONG_ROWS;
    *a = both;
    return COMPILE_JOINED;
}

void compile_absorb(compile_fuser *fuser, int32_t group, int32_t other) {
    compile_group *groups = fuser->groups;
    groups[groups[group].last].next = groups[other].first;
    groups[group].last = groups[other].last;
    groups[group].needed |= groups[other].needed;
    groups[other].parent = group;
}

static void note_edge(grouping *work, int32_t step, const compile_edge *edge) {
    compile_fuser *fuser = work->fuser;
    const compile_trace *trace = fuser->trace;
    const int32_t earlier = compile_step_of(fuser, edge->from),
                  number = compile_group_of(fuser, earlier);
    compile_group *group = &fuser->groups[number];
    if (group->visitor != step) {
        /* A fold of one element ends its group, where a step for its row would look like any. */
        const bool joins = !trace->steps.items[step].obstacle &&
                           !trace->steps.items[earlier].obstacle && group->outline.row != 1;
        group->visitor = step;
        group->visit = work->needs.count;
        compile_push(fuser->memory, work->needs,
                     (dependence){number, false, joins, COMPILE_JOINED});
    }
    dependence *need = &work->needs.items[group->visit];
    need->takes_fold |=
        fuser->groups[earlier].after_fold && !trace->accesses.items[edge->to].writes;
    if (need->joins && (!edge->same || group->level <= work->floor)) {
        need->joins = false;
        need->parting = edge->same ? COMPILE_CHECKED : COMPILE_OTHER_ORDER;
    }
}

static void part(dependence *need, compile_parting parting) {
    need->parting = parting;
    need->joins = parting == COMPILE_JOINED;
}

/* Sets the outline and level that the step's group would have. Returns false if one of the groups
 * that it meant to join turns out not to fit after all. Groups with folds go first, since it takes
 * rows to fit a smaller space into a larger one. */
static bool try_joining(grouping *work, const compile_step *step, compile_outline *outline,
                        int32_t *level) {
    const compile_group *groups = work->fuser->groups;
    dependence *needs = work->needs.items;
    *level = work->floor + 1;
    for (int folds = 1; folds >= 0; folds--) {
        for (int32_t i = 0; i < work->needs.count; i++) {
            compile_outline theirs = groups[needs[i].group].outline;
            if (!needs[i].joins || (theirs.row > 0) != folds) continue;
            theirs.revisits_rows |= needs[i].takes_fold && step->size == theirs.size;
            part(&needs[i], compile_combine(outline, &theirs));
        }
    }
    for (int32_t i = 0; i < work->needs.count; i++)
        *level = (int32_t)core_max(*level, groups[needs[i].group].level + !needs[i].joins);
    bool fits = true;
    for (int32_t i = 0; i < work->needs.count; i++) {
        const compile_group *group = &groups[needs[i].group];
        if (!needs[i].joins || !group->needed || group->level == *level) continue;
        part(&needs[i], COMPILE_WAITS);
        fits = false;
    }
    return fits;
}

static void place_step(grouping *work, int32_t number) {
    compile_fuser *fuser = work->fuser;
    const compile_step *step = &fuser->trace->steps.items[number];
    compile_group *groups = fuser->groups, *own = &groups[number];
    compile_outline outline;
    int32_t level;
    do outline = step->obstacle ? (compile_outline){0} : outline_of(fuser->trace, step);
    while (!try_joining(work, step, &outline, &level));
    if (step->kind == PLAN_KIND_HOST) level = work->floor = work->top + 1;
    work->top = (int32_t)core_max(work->top, level);

    int32_t joined = -1;
    own->after_fold = step->kind == PLAN_KIND_REDUCE;
    for (int32_t i = 0; i < work->needs.count; i++) {
        const dependence *need = &work->needs.items[i];
        if (!need->joins) {
            groups[need->group].needed = true;
            if (!own->parting) own->parting = need->parting;
            continue;
        }
        own->after_fold |= need->takes_fold;
        if (joined >= 0) compile_absorb(fuser, joined, need->group);
        if (joined < 0) joined = need->group;
    }
    if (joined >= 0) compile_absorb(fuser, joined, number);
    groups[joined >= 0 ? joined : number].outline = outline;
    groups[joined >= 0 ? joined : number].level = level;
}

void compile_find_groups(compile_fuser *fuser) {
    const int32_t count = fuser->trace->steps.count;
    fuser->groups = compile_allocate(fuser->memory, (size_t)count, sizeof *fuser->groups);
    grouping work = {.fuser = fuser};
    for (int32_t step = 0, edge = 0; step < count; step++) {
        fuser->groups[step] = (compile_group){
            .parent = step, .first = step, .last = step, .next = -1, .visitor = -1, .member = -1};
        work.needs.count = 0;
        for (; edge < fuser->edges.count &&
               compile_step_of(fuser, fuser->edges.items[edge].to) == step;
             edge++)
            note_edge(&work, step, &fuser->edges.items[edge]);
        if (!fuser->trace->steps.items[step].dropped) place_step(&work, step);
    }
}
