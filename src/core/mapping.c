/* Making and freeing large blocks. Huge pages start after a block's first small page, so that
 * writing an array's header touches none of them, and a power of two of elements fills them
 * exactly. */
#include "core/mapping.h"

#include "os/memory.h"

enum { HUGE_PAGE = 2 << 20, SMALL_PAGE = 4096 };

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

/* Small pages would slow every later user of the block, so a sparse one is exchanged. */
void *core_mapping_recycle(void *block) {
    const core_mapping old = *core_mapping_of(block);
    if (old.sparse) {
        core_unmap(block);
        block = core_map(old.capacity);
    }
    if (block) core_mapping_of(block)->fresh = false;
    return block;
}
