/* The storage of a table of pieces, and the choice between its two kinds of entry. */
#include "plan/table.h"

#include "core/error.h"
#include "core/pool.h"
#include "plan/simplify.h"

#include <string.h>

void plan_table_clear(plan_table *table) {
    table->plan = (plan_pieces){.rows = 1, .table = table->entries, .words = table->words};
}

tn_status plan_table_begin(plan_table *table, size_t capacity) {
    const bool local = capacity <= PLAN_LOCAL_PIECES;
    const size_t most = SIZE_MAX / sizeof(plan_piece);
    table->capacity = capacity < most ? capacity : most;
    table->entries = local ? table->local : core_allocate(table->capacity * sizeof(plan_piece));
    table->words = NULL;
    table->word_capacity = 0;
    plan_table_clear(table);
    return table->entries ? TN_OK : core_failed();
}

void plan_table_end(plan_table *table) {
    if (table->entries != table->local)
        core_free(table->entries, table->capacity * sizeof(plan_piece));
    if (table->words) core_free(table->words, table->word_capacity * sizeof(int64_t));
}

/* The length of a row if the piece is plain, else 0. */
static int64_t plain_length(const plan_pieces *plan, const plan_space *space, const int64_t *piece,
                            const int64_t *whole) {
    const int outer = plan->rows > 1;
    if (space->ndim < outer || space->ndim > outer + 1) return 0;
    int64_t length = 1;
    if (space->ndim > outer) {
        if (piece[outer] != 1 || whole[outer] != 1) return 0;
        length = space->shape[outer];
    }
    if (outer && (space->shape[0] != plan->rows || whole[0] != plan->pitch || piece[0] != length))
        return 0;
    return length;
}

static tn_status reserve_words(plan_table *table, size_t needed) {
    if (needed <= table->word_capacity) return TN_OK;
    if (needed > UINT32_MAX)
        return core_fail(TN_ERROR_MEMORY, "too many strided pieces for one table");
    int64_t *words = core_allocate(2 * needed * sizeof(int64_t));
    if (!words) return core_failed();
    words[0] = 0;
    if (table->words) memcpy(words, table->words, (size_t)table->plan.word_count * sizeof(int64_t));
    core_free(table->words, table->word_capacity * sizeof(int64_t));
    table->plan.words = table->words = words;
    table->word_capacity = 2 * needed;
    return TN_OK;
}

static void append(plan_table *table, plan_piece piece, int64_t size) {
    plan_pieces *plan = &table->plan;
    table->entries[plan->count++] = piece;
    plan->size += size;
    plan->dtypes |= piece.data ? 1U << piece.dtype : 0;
    plan->has_fill |= !piece.data;
}

tn_status plan_table_add(plan_table *table, const core_layout *piece, int64_t offset,
                         const int64_t *whole_strides) {
    plan_pieces *plan = &table->plan;
    plan_space space;
    int64_t whole[PLAN_MAX_DIMS], own[PLAN_MAX_DIMS];
    space.ndim = piece->ndim;
    for (int axis = 0; axis < piece->ndim; axis++) {
        if (piece->shape[axis] == 0) return TN_OK;
        space.shape[axis] = piece->shape[axis];
        whole[axis] = whole_strides[axis];
        own[axis] = piece->data ? piece->strides[axis] : 0;
    }
    plan_simplify(&space, 2, (int64_t *[]){whole, own}, NULL);
    const int64_t length = plain_length(plan, &space, piece->data ? own : whole, whole);
    if (length > 0) {
        append(table, (plan_piece){piece->data, offset, length, 0, piece->dtype}, space.size);
        return TN_OK;
    }

    if (space.ndim == 0) {
        space.ndim = 1;
        space.shape[0] = whole[0] = own[0] = 1;
    }
    /* Word 0 is unused, since a block of 0 means a plain piece. */
    const size_t first = (size_t)core_max(plan->word_count, 1), ndim = (size_t)space.ndim;
    if (reserve_words(table, first + 1 + 3 * ndim)) return core_failed();
    int64_t *words = table->words + first;
    *words++ = space.ndim;
    for (size_t axis = 0; axis < ndim; axis++) {
        words[axis] = space.shape[axis];
        words[ndim + axis] = own[axis];
        words[2 * ndim + axis] = whole[axis];
    }
    plan->word_count = (int64_t)(first + 1 + 3 * ndim);
    append(table, (plan_piece){piece->data, offset, space.size, (uint32_t)first, piece->dtype},
           space.size);
    return TN_OK;
}
