/* Making and freeing large blocks. Huge pages start after a block's first small page, so that
 * writing an array's header touches none of them, and a power of two of elements fills them
 * exactly. */
#include "core/mapping.h"

#include "os/memory.h"

enum {
    HUGE_PAGE = 2 << 20,
    SMALL_PAGE = 4096,
    /* Filling this much takes some ten times as long as exchanging a mapping. */
    LEAST_LAZY_BYTES = 8 << 20,
    /* A page's first touch costs up to about this many fills of it. */
    FILLS_PER_FAULT = 7
};

void *core_map(size_t bytes) {
    const size_t whole = (size_t)core_round_up((int64_t)(sizeof(core_mapping) + bytes), SMALL_PAGE);
    core_mapping *mapping = os_map(whole, whole >= HUGE_PAGE ? HUGE_PAGE : 0);
    if (!mapping) return NULL;
    if (whole >= HUGE_PAGE) os_prefer_huge_pages(mapping, whole, true);
    *mapping = (core_mapping){.capacity = whole - sizeof *mapping, .fresh = true};
    return mapping + 1;
}

void core_unmap(void *block) {
    core_mapping *mapping = core_mapping_of(block);
    os_unmap(mapping, sizeof *mapping + mapping->capacity);
}

void core_mapping_prefer_huge(void *block, bool huge) {
    core_mapping *mapping = core_mapping_of(block);
    const size_t whole = sizeof *mapping + mapping->capacity;
    if (whole < HUGE_PAGE) return;
    os_prefer_huge_pages(mapping, whole, huge);
    mapping->sparse |= !huge;
}

/* Small pages would slow every later user of the block, so a sparse one is exchanged. So is one
 * whose zeros were hardly touched, and it stays fresh: the next zeros would else fill all of it. */
void *core_mapping_recycle(void *block) {
    const core_mapping old = *core_mapping_of(block);
    const size_t whole = sizeof old + old.capacity;
    const bool unused =
        old.lazy && whole >= LEAST_LAZY_BYTES &&
        os_has_touched_at_most(core_mapping_of(block), whole, whole / FILLS_PER_FAULT);
    if (old.sparse || unused) {
        core_unmap(block);
        block = core_map(old.capacity);
    }
    if (block) *core_mapping_of(block) = (core_mapping){.capacity = old.capacity, .fresh = unused};
    return block;
}
