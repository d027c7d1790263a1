/* os/memory.h on Windows, where huge pages need a privilege that programs do not have. */
#include "os/memory.h"

#include "os/windows/native.h"

#include <malloc.h>

void *os_allocate(size_t bytes, size_t alignment) { return _aligned_malloc(bytes, alignment); }
void os_free(void *block) { _aligned_free(block); }

void *os_map(size_t bytes, size_t alignment) {
    (void)alignment;
    return VirtualAlloc(NULL, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

void os_unmap(void *start, size_t bytes) {
    (void)bytes;
    VirtualFree(start, 0, MEM_RELEASE);
}

void os_prefer_huge_pages(void *start, size_t bytes, bool huge) {
    (void)start, (void)bytes, (void)huge;
}

bool os_has_touched_at_most(void *start, size_t bytes, size_t most) {
    (void)start, (void)bytes, (void)most;
    return false;
}
