/* The stand-in's device and pinned memory. An allocation ends just before an unmapped page, and a
 * freed one is unmapped whatever is still queued. */
#include "internal.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ALIGNMENT = 256, GARBAGE = 0xA5, MOST_GARBAGE = 16 << 20, CU_MEMORYTYPE_DEVICE = 2 };

typedef struct allocation {
    struct allocation *next;
    CUcontext context;
    bool pinned;
    char *first, *mapping;
    size_t bytes, mapped;
} allocation;

static allocation *allocations;
static size_t capacity = SIZE_MAX;

void standin_set_free_memory(size_t bytes) {
    if (__builtin_add_overflow(standin_count().device_bytes, bytes, &capacity)) capacity = SIZE_MAX;
}

size_t standin_free_memory(void) { return capacity - standin_totals.device_bytes; }

static size_t round_up(size_t bytes, size_t unit) { return (bytes + unit - 1) / unit * unit; }

static CUresult allocate(size_t bytes, bool pinned, void **first) {
    if (bytes == 0) return CUDA_ERROR_INVALID_VALUE;
    if (!pinned && bytes > standin_free_memory()) return CUDA_ERROR_OUT_OF_MEMORY;
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), usable = round_up(bytes, page);
    char *mapping =
        mmap(NULL, usable + page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    allocation *fresh = malloc(sizeof *fresh);
    if (!fresh || mapping == MAP_FAILED || mprotect(mapping, usable, PROT_READ | PROT_WRITE)) {
        standin_abort("the host has no room for %zu bytes", bytes);
    }
    *first = mapping + usable - round_up(bytes, ALIGNMENT);
    memset(*first, GARBAGE, bytes < MOST_GARBAGE ? bytes : MOST_GARBAGE);
    *fresh =
        (allocation){allocations, standin_current(), pinned, *first, mapping, bytes, usable + page};
    allocations = fresh;
    standin_totals.allocations++;
    if (!pinned) standin_totals.device_bytes += bytes;
    return CUDA_SUCCESS;
}

/* The link to the allocation that holds a byte, or to the list's end. */
static allocation **find(uintptr_t address) {
    allocation **link = &allocations;
    while (*link && address - (uintptr_t)(*link)->first >= (*link)->bytes) link = &(*link)->next;
    return link;
}

static void release(uintptr_t address, bool pinned) {
    allocation **link = find(address), *gone = *link;
    if (!gone || (uintptr_t)gone->first != address || gone->pinned != pinned ||
        gone->context != standin_current()) {
        standin_abort("freeing what was not allocated so, or not in this context");
    }
    *link = gone->next;
    standin_totals.allocations--;
    if (!pinned) standin_totals.device_bytes -= gone->bytes;
    munmap(gone->mapping, gone->mapped);
    free(gone);
}

CUresult cuMemAlloc_v2(CUdeviceptr *pointer, size_t bytes) {
    CALL(true);
    void *first = NULL;
    const CUresult result = allocate(bytes, false, &first);
    *pointer = (uintptr_t)first;
    return result;
}

CUresult cuMemHostAlloc(void **host, size_t bytes, unsigned flags) {
    CALL(true);
    return flags ? CUDA_ERROR_INVALID_VALUE : allocate(bytes, true, host);
}

CUresult cuMemFree_v2(CUdeviceptr pointer) {
    RELEASE(true);
    release(pointer, false);
    return due;
}

CUresult cuMemFreeHost(void *host) {
    RELEASE(true);
    release((uintptr_t)host, true);
    return due;
}

CUresult cuPointerGetAttribute(void *value, unsigned attribute, CUdeviceptr pointer) {
    CALL(true);
    const allocation *found = *find(pointer);
    if (!found || found->context != standin_current()) return CUDA_ERROR_INVALID_VALUE;
    switch (attribute) {
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
        *(unsigned *)value = found->pinned ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
        break;
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER: *(CUdeviceptr *)value = pointer; break;
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
        *(CUdeviceptr *)value = (uintptr_t)found->first;
        break;
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE: *(size_t *)value = found->bytes; break;
    default: standin_abort("unknown pointer attribute %u", attribute);
    }
    return CUDA_SUCCESS;
}

typedef struct {
    void *to;
    const void *from;
    size_t bytes;
} copy;

static void run_copy(void *data) {
    const copy *c = data;
    memcpy(c->to, c->from, c->bytes);
}

static bool holds(CUcontext context, uintptr_t address, size_t bytes, bool pinned) {
    const allocation *found = *find(address);
    return found && found->pinned == pinned && found->context == context &&
           bytes <= found->bytes - (address - (uintptr_t)found->first);
}

/* Pageable memory is copied before the call returns, as a real driver may do. */
static void queue_copy(CUstream stream, copy c, CUdeviceptr device, const void *host) {
    if (!holds(standin_current(), device, c.bytes, false))
        standin_abort("a copy outside this context's memory");
    standin_push(stream, run_copy, &c, sizeof c);
    if (!*find((uintptr_t)host)) {
        standin_finish(stream);
    } else if (!holds(standin_current(), (uintptr_t)host, c.bytes, true)) {
        standin_abort("a copy outside pinned memory");
    }
}

CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void *from, size_t bytes, CUstream stream) {
    CALL(true);
    queue_copy(stream, (copy){(void *)(uintptr_t)to, from, bytes}, to, from);
    return CUDA_SUCCESS;
}

CUresult cuMemcpyDtoHAsync_v2(void *to, CUdeviceptr from, size_t bytes, CUstream stream) {
    CALL(true);
    queue_copy(stream, (copy){to, (const void *)(uintptr_t)from, bytes}, from, to);
    return CUDA_SUCCESS;
}

static void queue_device_copy(CUdeviceptr to, CUcontext to_context, CUdeviceptr from,
                              CUcontext from_context, size_t bytes, CUstream stream) {
    if (!holds(to_context, to, bytes, false) || !holds(from_context, from, bytes, false) ||
        (to < from ? from - to : to - from) < bytes) {
        standin_abort("a copy outside its contexts' memory, or onto itself");
    }
    const copy c = {(void *)(uintptr_t)to, (const void *)(uintptr_t)from, bytes};
    standin_push(stream, run_copy, &c, sizeof c);
}

CUresult cuMemcpyDtoDAsync_v2(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
    CALL(true);
    queue_device_copy(to, standin_current(), from, standin_current(), bytes, stream);
    return CUDA_SUCCESS;
}

CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext to_context, CUdeviceptr from,
                           CUcontext from_context, size_t bytes, CUstream stream) {
    CALL(true);
    queue_device_copy(to, to_context, from, from_context, bytes, stream);
    return CUDA_SUCCESS;
}
