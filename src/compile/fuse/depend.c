/* Which access must follow which. A source is cut into cells wherever an access's range starts or
 * ends, and each cell knows its latest write and the reads since. So parts of one flat array are as
 * independent as arrays of their own. */
#include "compile/fuse/fuser.h"

#include <stdlib.h>

/* A source whose accesses cover more cells than this on average is one cell, which is cautious but
 * keeps the time linear. The columns of a matrix are such. */
enum { MOST_CELLS_EACH = 16 };

typedef struct {
    int32_t source;
    int64_t position;
} boundary;

typedef struct {
    int32_t first_access; /* 1 + its number */
    int32_t cell;         /* for all of it */
    int64_t accesses, covered;
    bool written, uneven;
} source_cells;

typedef struct {
    int32_t write, reads; /* 1 + an access, and 1 + a reader; or 0 */
} cell;

typedef struct {
    int32_t access, next;
} reader;

typedef struct {
    compile_fuser *fuser;
    source_cells *sources;
    COMPILE_LIST(boundary) boundaries; /* each starts the cell of its number */
    cell *cells;
    COMPILE_LIST(reader) readers;
} survey;

static int by_place(const void *left, const void *right) {
    const boundary *a = left, *b = right;
    if (a->source != b->source) return a->source < b->source ? -1 : 1;
    return (a->position > b->position) - (a->position < b->position);
}

static void go_home(compile_trace *trace, compile_access *access) {
    for (const compile_source *source;
         source = &trace->sources.items[access->source], source->home != access->source;) {
        access->source = source->home;
        access->offset += source->home_offset;
        access->low += source->home_offset;
        access->high += source->home_offset;
    }
}

static int32_t cell_at(const survey *work, int32_t source, int64_t position) {
    // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): the boundary is there
    const boundary *found = bsearch(&(boundary){source, position}, work->boundaries.items,
                                    (size_t)work->boundaries.count, sizeof *found, by_place);
    return (int32_t)(found - work->boundaries.items);
}

static bool is_cut(const survey *work, const compile_access *access) {
    return access->source >= 0 && work->sources[access->source].uneven &&
           work->sources[access->source].written;
}

static void find_cells(survey *work) {
    compile_trace *trace = work->fuser->trace;
    compile_access *accesses = trace->accesses.items;
    for (int32_t i = 0; i < trace->accesses.count; i++) {
        if (accesses[i].source < 0) continue;
        go_home(trace, &accesses[i]);
        source_cells *source = &work->sources[accesses[i].source];
        if (!source->first_access) source->first_access = i + 1;
        const compile_access *first = &accesses[source->first_access - 1];
        source->uneven |= first->low != accesses[i].low || first->high != accesses[i].high;
        source->written |= accesses[i].writes;
        source->accesses++;
    }
    for (int32_t i = 0; i < trace->accesses.count; i++) {
        if (!is_cut(work, &accesses[i])) continue;
        compile_push(&trace->memory, work->boundaries,
                     (boundary){accesses[i].source, accesses[i].low});
        compile_push(&trace->memory, work->boundaries,
                     (boundary){accesses[i].source, accesses[i].high});
    }
    boundary *boundaries = work->boundaries.items;
    int32_t distinct = 0;
    if (boundaries) qsort(boundaries, (size_t)work->boundaries.count, sizeof *boundaries, by_place);
    for (int32_t i = 0; boundaries && i < work->boundaries.count; i++) {
        if (distinct == 0 || by_place(&boundaries[i], &boundaries[distinct - 1]))
            boundaries[distinct++] = boundaries[i];
    }
    work->boundaries.count = distinct;
    for (int32_t i = 0; i < trace->accesses.count; i++) {
        if (is_cut(work, &accesses[i]))
            work->sources[accesses[i].source].covered +=
                cell_at(work, accesses[i].source, accesses[i].high) -
                cell_at(work, accesses[i].source, accesses[i].low);
    }
    for (int32_t i = 0; i < trace->sources.count; i++) {
        work->sources[i].cell = distinct + i;
        work->sources[i].uneven &=
            work->sources[i].covered <= MOST_CELLS_EACH * work->sources[i].accesses;
    }
    work->cells = compile_allocate(&trace->memory, (size_t)distinct + (size_t)trace->sources.count,
                                   sizeof(cell));
}

/* A smaller space stands for the rows of a larger one. */
static bool visit_alike(compile_trace *trace, const compile_access *a, const compile_access *b) {
    if (a->pattern < 0 || b->pattern < 0 || a->offset != b->offset || a->dtype != b->dtype)
        return false;
    const int64_t a_size = trace->steps.items[a->step].size,
                  b_size = trace->steps.items[b->step].size, size = core_max(a_size, b_size);
    return size % a_size == 0 && size % b_size == 0 &&
           compile_pattern_repeated(trace, a->pattern, size / a_size) ==
               compile_pattern_repeated(trace, b->pattern, size / b_size);
}

static void add_edge(compile_fuser *fuser, int32_t from, int32_t to) {
    const compile_access *accesses = fuser->trace->accesses.items;
    const compile_edge *latest =
        fuser->edges.count ? &fuser->edges.items[fuser->edges.count - 1] : NULL;
    if (from < 0 || accesses[from].step == accesses[to].step ||
        (latest && latest->from == from && latest->to == to))
        return;
    const bool same = visit_alike(fuser->trace, &accesses[from], &accesses[to]);
    compile_push(fuser->memory, fuser->edges, (compile_edge){from, to, same});
}

static void visit(survey *work, cell *place, int32_t access, bool writes) {
    add_edge(work->fuser, place->write - 1, access);
    if (!writes) {
        compile_push(work->fuser->memory, work->readers, (reader){access, place->reads});
        place->reads = work->readers.count;
        return;
    }
    for (int32_t next = place->reads; next; next = work->readers.items[next - 1].next)
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): `reads` counts from 1 in readers
        add_edge(work->fuser, work->readers.items[next - 1].access, access);
    *place = (cell){access + 1, 0};
}

void compile_find_edges(compile_fuser *fuser) {
    compile_trace *trace = fuser->trace;
    survey work = {.fuser = fuser,
                   .sources = compile_allocate(fuser->memory, (size_t)trace->sources.count,
                                               sizeof(source_cells))};
    find_cells(&work);
    for (int32_t i = 0; i < trace->accesses.count; i++) {
        const compile_access *access = &trace->accesses.items[i];
        if (access->source < 0 || !work.sources[access->source].written) continue;
        int32_t first = work.sources[access->source].cell, end = first + 1;
        if (is_cut(&work, access)) {
            first = cell_at(&work, access->source, access->low);
            end = cell_at(&work, access->source, access->high);
        }
        for (; first < end; first++) visit(&work, &work.cells[first], i, access->writes);
    }
}
