/* Two rewrites of a trace, both of which move temporaries so that steps disappear.
 *
 * A join of temporaries that nothing reads afterwards: they are given their places in the whole, so
 * the steps that made them have done the join.
 *
 * A chain of additions of single numbers, as Python's sum() makes of an array's norms: the numbers
 * are written side by side and folded in order. Otherwise each would be a step of a formula, whose
 * kernel would then depend on how many there are. */
#include "compile/fuse/fuser.h"

/* For each access, its neighbours among the accesses to its source, or -1. */
typedef struct {
    compile_trace *trace;
    int32_t *before, *after;
} uses;

static uses find_uses(compile_trace *trace) {
    const size_t count = (size_t)trace->accesses.count;
    uses all = {trace, compile_allocate(&trace->memory, count, sizeof(int32_t)),
                compile_allocate(&trace->memory, count, sizeof(int32_t))};
    int32_t *latest =
        compile_allocate(&trace->memory, (size_t)trace->sources.count, sizeof *latest);
    for (int32_t i = 0; i < trace->accesses.count; i++) {
        const int32_t source = trace->accesses.items[i].source;
        all.before[i] = latest[source] - 1;
        all.after[i] = -1;
        if (latest[source]) all.after[latest[source] - 1] = i;
        latest[source] = i + 1;
    }
    return all;
}

static void drop(compile_trace *trace, compile_step *step) {
    step->dropped = true;
    for (int32_t i = 0; i < step->access_count; i++)
        compile_accesses_of(trace, step)[i].source = -1;
}

/* Whether a piece is the last use of all of a temporary, and its only one in this join. */
static bool can_move(const uses *all, int32_t index, const plan_piece *piece, tn_dtype dtype) {
    const compile_access *access = &all->trace->accesses.items[index];
    const compile_source *source = &all->trace->sources.items[access->source];
    const int32_t before = all->before[index];
    return !compile_outlasts(source) && !piece->block && piece->dtype == dtype &&
           piece->length * core_item_size(dtype) == source->high && all->after[index] < 0 &&
           (before < 0 || all->trace->accesses.items[before].step != access->step);
}

static void rewrite_join(const uses *all, compile_step *step) {
    compile_trace *trace = all->trace;
    const plan_pieces *plan = compile_plan_of(trace, step);
    const plan_piece *table = (const plan_piece *)(plan + 1);
    const compile_access *whole = compile_output_of(trace, step);
    if (plan->split || plan->has_fill || plan->rows > 1 ||
        trace->sources.items[whole->source].origin != COMPILE_TEMPORARY ||
        all->before[step->first_access + plan->count] >= 0)
        return;
    for (int32_t i = 0; i < plan->count; i++) {
        if (!can_move(all, step->first_access + i, &table[i], plan->dtype)) return;
    }
    for (int32_t i = 0; i < plan->count; i++) {
        compile_source *source = &trace->sources.items[compile_accesses_of(trace, step)[i].source];
        source->home = whole->source;
        source->home_offset = whole->offset + table[i].offset * core_item_size(plan->dtype);
    }
    drop(trace, step);
}

/* Whether a write may go to another address instead. A combining scatter reads by that address too.
 */
static bool can_redirect(const compile_trace *trace, const compile_access *access) {
    const plan_kind kind = trace->steps.items[access->step].kind;
    return access->writes && kind != PLAN_KIND_PIECES && kind != PLAN_KIND_COMBINE;
}

/* The write that made the number which a read takes, if nothing else can see that number. */
static int32_t private_write(const uses *all, int32_t read, tn_dtype dtype) {
    const compile_access *accesses = all->trace->accesses.items;
    const compile_source *source = &all->trace->sources.items[accesses[read].source];
    const int32_t before = all->before[read], after = all->after[read];
    const bool overwritten =
        after >= 0 && accesses[after].writes && accesses[after].step == accesses[read].step;
    const bool is_private = source->origin == COMPILE_TEMPORARY && accesses[read].dtype == dtype &&
                            source->high == core_item_size(dtype) && before >= 0 &&
                            can_redirect(all->trace, &accesses[before]) &&
                            (overwritten || (after < 0 && !source->is_result));
    return is_private ? before : -1;
}

/* An addition of a private number to another, or to the 0 that Python's sum() starts from. */
typedef struct {
    int32_t total, addend; /* their writes; total is -1 for the 0 */
    int32_t previous;      /* the addition that made the total, or -1 */
    int32_t length;        /* of the chain up to here, or 0 if the step is no such addition */
    bool continued;
} link;

static bool is_literal_zero(const compile_trace *trace, const compile_input *input) {
    return input->source == PLAN_CONSTANT && trace->scalars.items[input->index].base < 0 &&
           trace->scalars.items[input->index].value.u64 == 0;
}

static link link_of(const uses *all, const compile_step *step, link *links) {
    const compile_trace *trace = all->trace;
    if (step->kind != PLAN_KIND_MAP || step->obstacle || step->op != SCALAR_OP_ADD ||
        step->size != 1 || !core_is(step->dtype, TN_KIND_REAL_FLOATING) ||
        step->inputs[1].source != PLAN_MEMORY)
        return (link){0};
    link found = {-1, private_write(all, step->inputs[1].index, step->dtype), -1, 1, false};
    if (step->inputs[0].source == PLAN_MEMORY)
        found.total = private_write(all, step->inputs[0].index, step->dtype);
    if (found.addend < 0 || (found.total < 0 && !is_literal_zero(trace, &step->inputs[0])))
        return (link){0};
    const int32_t maker = found.total < 0 ? -1 : trace->accesses.items[found.total].step;
    if (maker >= 0 && links[maker].length > 0 && trace->steps.items[maker].dtype == step->dtype) {
        found.previous = maker;
        found.length += links[maker].length;
        links[maker].continued = true;
    }
    return found;
}

static void redirect(compile_access *access, int32_t source, int64_t offset, int64_t bytes) {
    access->source = source;
    access->offset = access->low = offset;
    access->high = offset + bytes;
}

/* The last addition becomes the fold. Adding 0 first or last gives the same bits: it can only turn
 * a sum of negative zeros positive. */
static void rewrite_chain(compile_trace *trace, const link *links, int32_t last) {
    compile_step *fold = &trace->steps.items[last];
    int32_t head = last;
    while (links[head].previous >= 0) head = links[head].previous;
    const int64_t count = links[last].length + (links[head].total >= 0),
                  item = core_item_size(fold->dtype);
    const int32_t vector = trace->sources.count;
    compile_push(&trace->memory, trace->sources,
                 (compile_source){.device = fold->device,
                                  .high = count * item,
                                  .origin = COMPILE_TEMPORARY,
                                  .home = vector});
    compile_access *accesses = trace->accesses.items;
    int64_t place = count;
    for (int32_t step = last; step >= 0; step = links[step].previous) {
        redirect(&accesses[links[step].addend], vector, --place * item, item);
        if (step != last) drop(trace, &trace->steps.items[step]);
    }
    if (place > 0) redirect(&accesses[links[head].total], vector, 0, item);

    compile_access *read = &accesses[fold->inputs[0].index];
    accesses[fold->inputs[1].index].source = -1;
    redirect(read, vector, 0, count * item);
    read->pattern = compile_pattern(trace, 1, &count, (const int64_t[]){1});
    compile_output_of(trace, fold)->pattern =
        compile_pattern(trace, 1, &count, (const int64_t[]){0});
    fold->shape = compile_intern(&trace->memory, &trace->patterns, &count, sizeof count);
    fold->kind = PLAN_KIND_REDUCE;
    fold->op = PLAN_SUM;
    fold->input_count = 1;
    fold->size = fold->row = count;
    fold->divisor = 1;
    fold->folding = PLAN_FOLD_LAST;
    fold->in_order = true;
    fold->plus_zero = links[head].total < 0;
}

void compile_rewrite(compile_trace *trace) {
    const uses all = find_uses(trace);
    link *links = compile_allocate(&trace->memory, (size_t)trace->steps.count, sizeof *links);
    for (int32_t i = 0; i < trace->steps.count; i++)
        links[i] = link_of(&all, &trace->steps.items[i], links);
    for (int32_t i = 0; i < trace->steps.count; i++) {
        if (trace->steps.items[i].kind == PLAN_KIND_PIECES)
            rewrite_join(&all, &trace->steps.items[i]);
    }
    for (int32_t i = 0; i < trace->steps.count; i++) {
        if (links[i].length > 1 && !links[i].continued) rewrite_chain(trace, links, i);
    }
}
