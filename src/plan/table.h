/* Building the table of a pieces plan. */
#ifndef TENON_PLAN_TABLE_H
#define TENON_PLAN_TABLE_H

#include "core/array.h"
#include "plan/plan.h"

/* A table of this many entries needs no allocation. */
enum { PLAN_LOCAL_PIECES = 16 };

/* It points into itself, so it is never copied; its plan may be. */
typedef struct {
    plan_pieces plan;
    plan_piece *entries;
    int64_t *words;
    size_t capacity, word_capacity;
    plan_piece local[PLAN_LOCAL_PIECES];
} plan_table;

/* An empty table, of one row, with room for `capacity` entries. End it even if this fails. */
tn_status plan_table_begin(plan_table *table, size_t capacity);
void plan_table_end(plan_table *table);
/* Empties it and keeps its room. */
void plan_table_clear(plan_table *table);

/* Adds a plain piece, unless it is empty. data is NULL for a fill. */
static inline void plan_table_add_plain(plan_table *table, char *data, tn_dtype dtype,
                                        int64_t offset, int64_t length) {
    if (length == 0) return;
    plan_pieces *plan = &table->plan;
    table->entries[plan->count++] = (plan_piece){data, offset, length, 0, dtype};
    plan->size += length * plan->rows;
    plan->dtypes |= data ? 1U << dtype : 0;
    plan->has_fill |= !data;
}

/* Adds a piece of any layout, as a plain one if it is. Its data is NULL for a fill. */
tn_status plan_table_add(plan_table *table, const core_layout *piece, int64_t offset,
                         const int64_t *whole_strides);

#endif
