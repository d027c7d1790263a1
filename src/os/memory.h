/* Memory that malloc cannot give. */
#ifndef TENON_OS_MEMORY_H
#define TENON_OS_MEMORY_H

#include <stdbool.h>
#include <stddef.h>

/* The alignment is a power of two, at least a pointer's size. NULL if there is no memory. */
void *os_allocate(size_t bytes, size_t alignment);
/* NULL is fine. */
void os_free(void *block);

/* Pages of zeros that take memory only once they are touched, or NULL. The second page starts at a
 * multiple of `alignment`, 0 or a power of two of pages, where huge pages can gain by that. */
void *os_map(size_t bytes, size_t alignment);
void os_unmap(void *start, size_t bytes);
/* A hint, for a whole mapping. */
void os_prefer_huge_pages(void *start, size_t bytes, bool huge);
/* Whether at most that many of a mapping's bytes are in memory. False if the system cannot say. */
bool os_has_touched_at_most(void *start, size_t bytes, size_t most);

#endif
