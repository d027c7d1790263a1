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

/* Adds a piece of any layout, as a plain one if it is. Its data is NULL for a fill. */
tn_status plan_table_add(plan_table *table, const core_layout *piece, int64_t offset,
                         const int64_t *whole_strides);

#endif
