/* A reduction as a tree of leaves over each tile of slices. The leaves and the tree follow from
 * the plan alone, never from the tiles or the threads, and so do the bits of the result. */
#ifndef TENON_CPU_REDUCE_LEAF_H
#define TENON_CPU_REDUCE_LEAF_H

#include "cpu/reduce/kernels.h"
#include "cpu/reduce/slices.h"

typedef enum {
    CPU_WALK_ALONG,   /* a stretch of each slice's innermost axis */
    CPU_WALK_STACKED, /* several short innermost axes of each slice */
    CPU_WALK_ACROSS,  /* some rows of neighbouring slices */
    CPU_WALK_NARROW   /* many adjoining rows of a few slices, taken as fewer and wider rows */
} cpu_walk;

/* How many narrow rows are taken as one: enough to fill vectors at any width. */
enum { CPU_NARROW_ROWS = 32 };

/* A state is a partial result for each slice of a tile; `index_offset` bytes on, for PLAN_ARGMAX
 * and PLAN_ARGMIN, lie the int64 places of those results. */
typedef struct {
    const plan_reduce *plan;
    cpu_walk walk;
    tn_dtype dtype, state_dtype;
    int64_t size, state_size; /* of an element of each */
    const cpu_reduce_kernels *kernels;
    const cpu_fold_kernels *fold, *merge; /* from elements to states, and among states */
    bool indexed, has_y, buffered;
    bool lazy; /* indices name only the start of a leaf until cpu_reduction_search */
    /* The reduced axis that is cut into leaves: `per_line` of them, `leaf_length` long. */
    int axis;
    int64_t extent, leaf_length, per_line, leaves;
    int64_t widest, grain; /* of a tile */
    int64_t index_offset;
} cpu_reduction;

/* One thread's memory. Each buffer has CPU_LEAF_BYTES if `buffered` is set. */
typedef struct {
    char *x_buffer, *y_buffer;
    char *partials; /* a state, and at least cpu_reduction_partial_bytes */
} cpu_leaf_memory;

static inline int64_t cpu_kept_stride(const plan_reduce *plan, const plan_view *view) {
    return cpu_inner_stride(&plan->kept, view->strides);
}

/* Sets everything but index_offset. The job's plan is `plan`, or a rearrangement made in `spare`.
 */
void cpu_reduction_start(cpu_reduction *job, const plan_reduce *plan, plan_reduce *spare);
int64_t cpu_reduction_partial_bytes(const cpu_reduction *job);

/* Sets `state` to the fold of one leaf of a tile. */
void cpu_reduction_leaf(const cpu_reduction *job, const cpu_leaf_memory *memory, cpu_tile tile,
                        int64_t leaf, char *state);
/* Completes the indices of a lazy job's final state. `spare` is a free state. */
void cpu_reduction_search(const cpu_reduction *job, const cpu_leaf_memory *memory, cpu_tile tile,
                          char *state, char *spare);
/* Folds the state of later leaves into `state`. If indexed, they lie in one allocation. */
void cpu_reduction_merge(const cpu_reduction *job, const cpu_leaf_memory *memory, int64_t width,
                         char *state, const char *later);

bool cpu_products_are_normal(const char *state, tn_dtype dtype, int64_t width);
/* Computes again those floating products of a tile's final state that may have left their dtype's
 * range on the way. The other two states have each slice's extremes, or are NULL if it is complex.
 */
void cpu_mend_products(const cpu_reduction *job, cpu_tile tile, char *state, const char *least,
                       const char *greatest);

/* What plan_reduce calls the finish, on `width` results. */
void cpu_finish_fold(plan_reduction kind, tn_dtype dtype, double divisor, bool root, char *state,
                     int64_t width);

#endif
