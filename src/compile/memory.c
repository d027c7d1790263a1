/* Blocks on a list, and the lists and tables that grow in them. */
#include "compile/memory.h"

#include <stdlib.h>
#include <string.h>

struct compile_block {
    _Alignas(max_align_t) compile_block *older;
    compile_block *newer;
    size_t bytes;
};

static void link_block(compile_memory *memory, compile_block *block) {
    // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): a block that moves is linked again at once
    if (block->older) block->older->newer = block;
    *(block->newer ? &block->newer->older : &memory->newest) = block;
}

static size_t bytes_of(compile_memory *memory, size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
        longjmp(*memory->escape, 1);
    return bytes;
}

void *compile_allocate(compile_memory *memory, size_t count, size_t size) {
    const size_t bytes = bytes_of(memory, count, size);
    compile_block *block = calloc(1, sizeof *block + bytes);
    if (!block) longjmp(*memory->escape, 1);
    *block = (compile_block){memory->newest, NULL, bytes};
    link_block(memory, block);
    memory->bytes += bytes;
    return block + 1;
}

void *compile_duplicate(compile_memory *memory, const void *items, size_t count, size_t size) {
    void *copy = compile_allocate(memory, count, size);
    return count > 0 ? memcpy(copy, items, count * size) : copy;
}

void compile_memory_end(compile_memory *memory) {
    while (memory->newest) {
        compile_block *block = memory->newest;
        memory->newest = block->older;
        free(block);
    }
}

void *compile_grow(compile_memory *memory, void *items, int32_t *capacity, size_t needed,
                   size_t size) {
    if (needed > INT32_MAX / 2) longjmp(*memory->escape, 1);
    const size_t count = needed < 8 ? 16 : 2 * needed, bytes = bytes_of(memory, count, size);
    if (!items) items = compile_allocate(memory, 0, 1);
    compile_block *block = realloc((compile_block *)items - 1, sizeof *block + bytes);
    if (!block) longjmp(*memory->escape, 1);
    link_block(memory, block);
    memory->bytes += bytes - block->bytes;
    block->bytes = bytes;
    *capacity = (int32_t)count;
    return block + 1;
}

int32_t compile_append(compile_memory *memory, compile_words *words, const void *bytes,
                       size_t size) {
    const size_t count = size / sizeof(uint64_t) + 1;
    const int32_t first =
        compile_extend(memory, *words, size % sizeof(uint64_t) || !size ? count : count - 1);
    words->items[words->count - 1] = 0;
    if (size > 0) memcpy(words->items + first, bytes, size);
    return first;
}

static uint64_t hash_of(const char *bytes, size_t size) {
    uint64_t hash = size;
    for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        if (size - at >= sizeof word)
            memcpy(&word, bytes + at, sizeof word);
        else
            memcpy(&word, bytes + at, size - at);
        hash = (hash ^ word) * 0x9E3779B97F4A7C15U;
        hash ^= hash >> 29;
    }
    return hash;
}

static void enlarge(compile_memory *memory, compile_table *table) {
    const size_t count = table->slot_count ? 4 * table->slot_count : 64;
    table->slots = compile_allocate(memory, count, sizeof *table->slots);
    table->slot_count = count;
    for (int32_t number = 0; number < table->entries.count; number++) {
        size_t slot = table->entries.items[number].hash & (count - 1);
        while (table->slots[slot]) slot = (slot + 1) & (count - 1);
        table->slots[slot] = number + 1;
    }
}

int32_t compile_intern(compile_memory *memory, compile_table *table, const void *bytes,
                       size_t size) {
    if (2 * (size_t)table->entries.count >= table->slot_count) enlarge(memory, table);
    const uint64_t hash = hash_of(bytes, size);
    size_t slot = hash & (table->slot_count - 1);
    for (; table->slots[slot]; slot = (slot + 1) & (table->slot_count - 1)) {
        const compile_entry *entry = &table->entries.items[table->slots[slot] - 1];
        if (entry->hash == hash && (size_t)entry->size == size &&
            (size == 0 || memcmp(table->words.items + entry->first, bytes, size) == 0))
            return table->slots[slot] - 1;
    }
    const int32_t first = compile_append(memory, &table->words, bytes, size);
    compile_push(memory, table->entries, (compile_entry){hash, first, (int32_t)size});
    table->slots[slot] = table->entries.count;
    return table->entries.count - 1;
}
