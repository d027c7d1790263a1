/* Memory for recordings: blocks that are freed together, lists that grow, and tables that give
 * equal bytes one number. None of these fails: without memory they jump to `escape`, so that the
 * passes over a trace need no checks of their own. */
#ifndef TENON_COMPILE_MEMORY_H
#define TENON_COMPILE_MEMORY_H

#include "core/base.h"

#include <setjmp.h>

typedef struct compile_block compile_block;

/* Start from {0}, and set escape before each use. */
typedef struct {
    compile_block *newest;
    size_t bytes;
    jmp_buf *escape;
} compile_memory;

/* Zeroed, and aligned for any type. */
void *compile_allocate(compile_memory *memory, size_t count, size_t size);
void *compile_duplicate(compile_memory *memory, const void *items, size_t count, size_t size);
void compile_memory_end(compile_memory *memory);

/* Start from {0}. A push may move the items. */
#define COMPILE_LIST(type)                                                                         \
    struct {                                                                                       \
        type *items;                                                                               \
        int32_t count, capacity;                                                                   \
    }

void *compile_grow(compile_memory *memory, void *items, int32_t *capacity, size_t needed,
                   size_t size);

/* Appends `more` items that are not set, and has the first one's index as its value. */
#define compile_extend(memory, list, more)                                                         \
    ((list).items =                                                                                \
         (size_t)(list).count + (size_t)(more) <= (size_t)(list).capacity                          \
             ? (list).items                                                                        \
             : compile_grow(memory, (list).items, &(list).capacity,                                \
                            (size_t)(list).count + (size_t)(more), sizeof *(list).items),          \
     ((list).count += (int32_t)(more)) - (int32_t)(more))

/* Appends an item, whose expression does not touch the list. */
#define compile_push(memory, list, ...)                                                            \
    ((void)compile_extend(memory, list, 1), (list).items[(list).count - 1] = __VA_ARGS__)

/* Bytes of any length, held as whole words. */
typedef COMPILE_LIST(uint64_t) compile_words;

/* Appends a copy of the bytes, padded with zeros, and returns its first word's index. */
int32_t compile_append(compile_memory *memory, compile_words *words, const void *bytes,
                       size_t size);

typedef struct {
    uint64_t hash;
    int32_t first, size;
} compile_entry;

/* Start from {0}. */
typedef struct {
    compile_words words;
    COMPILE_LIST(compile_entry) entries;
    int32_t *slots; /* 1 + an entry's number, or 0 */
    size_t slot_count;
} compile_table;

/* The number of these bytes. New ones get the next number, from 0 on. */
int32_t compile_intern(compile_memory *memory, compile_table *table, const void *bytes,
                       size_t size);

/* Valid until the next compile_intern. */
static inline const void *compile_interned(const compile_table *table, int32_t number,
                                           size_t *size) {
    *size = (size_t)table->entries.items[number].size;
    return table->words.items + table->entries.items[number].first;
}

#endif
