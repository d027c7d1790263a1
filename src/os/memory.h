/* Memory that malloc cannot give. */
#ifndef TENON_OS_MEMORY_H
#define TENON_OS_MEMORY_H

#include <stddef.h>

/* The alignment is a power of two, at least a pointer's size. NULL if there is no memory. */
void *os_allocate(size_t bytes, size_t alignment);
/* NULL is fine. */
void os_free(void *block);

/* A hint, for a range that is aligned to huge pages. */
void os_prefer_huge_pages(void *start, size_t bytes);

#endif
