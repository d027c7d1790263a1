/* A device, and the table of functions that a back end fills for it.
 *
 * An address is a `char *` on every device, so that views and overlap analysis are the same
 * arithmetic everywhere. On a GPU only the back end knows what it stands for. It is never NULL, two
 * addresses on one device are equal exactly when they name the same byte, and its low 8 bits are
 * those of the real address, so alignment can be read from it. */
#ifndef TENON_CORE_DEVICE_H
#define TENON_CORE_DEVICE_H

#include "core/base.h"

#include <stdatomic.h>

struct plan_map;
struct plan_reduce;
struct plan_scan;
struct plan_pieces;
struct plan_gemm;
struct plan_indexed;
struct plan_compact;
struct plan_sort;
struct plan_search;
struct plan_linalg;
struct plan_top;
struct plan_segments;
struct plan_grouped;
struct plan_combine;
struct plan_fft;
struct plan_formula;

/* A stretch of memory that an array owns outside its own block. */
typedef struct {
    char *address;
    size_t bytes;
    void *record; /* the back end's own */
    /* For wrapped memory; may be NULL. */
    void (*release)(void *context);
    void *context;
} core_memory;

/* Moves bytes [offset, offset + bytes) of a transfer into or out of a staging chunk. The chunks
 * come in ascending order. It cannot fail, and does not call into the same device. */
typedef void core_stream(void *context, char *chunk, size_t offset, size_t bytes);

/* Each function that returns a status records its failure, and may be called from any thread. One
 * that fails for want of memory has written nothing. */
typedef struct {
    /* plan/plan.h has the contracts. */
    tn_status (*map)(tn_device *device, const struct plan_map *plan);
    tn_status (*reduce)(tn_device *device, const struct plan_reduce *plan);
    tn_status (*scan)(tn_device *device, const struct plan_scan *plan);
    tn_status (*pieces)(tn_device *device, const struct plan_pieces *plan);
    tn_status (*gemm)(tn_device *device, const struct plan_gemm *plan);
    tn_status (*gather)(tn_device *device, const struct plan_indexed *plan);
    tn_status (*scatter)(tn_device *device, const struct plan_indexed *plan);
    tn_status (*compact)(tn_device *device, const struct plan_compact *plan);
    tn_status (*sort)(tn_device *device, const struct plan_sort *plan);
    tn_status (*search)(tn_device *device, const struct plan_search *plan);
    tn_status (*top)(tn_device *device, const struct plan_top *plan);
    /* plan/linalg.h, plan/segments.h and plan/fft.h have the contracts. */
    tn_status (*linalg)(tn_device *device, const struct plan_linalg *plan);
    tn_status (*segments)(tn_device *device, const struct plan_segments *plan);
    tn_status (*grouped)(tn_device *device, const struct plan_grouped *plan);
    tn_status (*combine)(tn_device *device, const struct plan_combine *plan);
    tn_status (*fft)(tn_device *device, const struct plan_fft *plan);

    /* plan/formula.h has the contracts. A back end whose `formula` is NULL runs the steps singly.
     */
    tn_status (*formula)(tn_device *device, const struct plan_formula *plan);
    /* Sets *prepared to what the runs of a formula share. It reads neither words nor values, and
     * the rest of the plan lasts until `unprepare_formula`. Queued runs may outlast that. */
    tn_status (*prepare_formula)(tn_device *device, const struct plan_formula *plan,
                                 void **prepared);
    void (*unprepare_formula)(tn_device *device, void *prepared);
    /* A plan_folding. It reads no address of the plan. */
    int (*folding)(const tn_device *device, const struct plan_reduce *plan);

    /* The rest is for GPUs. The CPU has only `trim`. */

    /* Keeps a table of pieces on the device, for plans that differ from this one only in the
     * whole's address and dtype and in direction. *prepared is for plan_pieces.prepared. */
    tn_status (*prepare)(tn_device *device, const struct plan_pieces *plan, void **prepared);
    void (*unprepare)(tn_device *device, void *prepared);

    /* Sets address (aligned to 16 at least), bytes and record. bytes is positive. */
    tn_status (*allocate)(tn_device *device, size_t bytes, core_memory *memory);
    /* Checks a foreign handle and fills all of memory; its address is the handle's first byte. */
    tn_status (*wrap)(tn_device *device, const tn_memory *foreign, core_memory *memory);
    /* For either kind. Queued work may still use the memory. `memory` is gone on return. */
    void (*free)(tn_device *device, const core_memory *memory);
    /* Sets handle, bytes and byte_offset so that they name `first`, an address in memory. From now
     * on another queue may use that memory. */
    tn_status (*describe)(tn_device *device, const core_memory *memory, const char *first,
                          tn_memory *foreign);

    /* Queues a copy of what `produce` writes; it has been called for every chunk on return. */
    tn_status (*upload)(tn_device *device, char *to, size_t bytes, core_stream *produce,
                        void *context);
    /* Waits for the queue, and has handed every chunk to `consume` on return. */
    tn_status (*download)(tn_device *device, const char *from, size_t bytes, core_stream *consume,
                          void *context);
    /* The same two for one stretch of host memory, which is the caller's again on return. A copy in
     * may wait for the queue. */
    tn_status (*copy_in)(tn_device *device, char *to, const char *host, size_t bytes);
    tn_status (*copy_out)(tn_device *device, char *host, const char *from, size_t bytes);
    /* From any other GPU, in the order of both queues. It waits only if it goes through the host.
     */
    tn_status (*copy_across)(tn_device *device, char *to, tn_device *source, const char *from,
                             size_t bytes);

    tn_status (*synchronize)(tn_device *device);
    tn_status (*precede)(tn_device *device, void *queue);
    tn_status (*follow)(tn_device *device, void *queue);
    /* Gives cached memory back until at most `keep` bytes stay. */
    tn_status (*trim)(tn_device *device, int64_t keep);
    /* The driver's context and queue, which a listed device makes on first use. */
    tn_status (*handles)(tn_device *device, void **context, void **queue);
    /* Frees an adopted device after its last reference. */
    void (*destroy)(tn_device *device);
} core_backend;

enum { CORE_COUNTER_COUNT = TN_COUNTER_BYTES_CACHED + 1 };

typedef enum { CORE_CPU, CORE_CUDA, CORE_OPENCL } core_family;

/* A back end embeds this as the first member of its own struct. */
struct tn_device {
    const core_backend *backend;
    core_family family;
    int ordinal; /* the N of "cuda:N"; for an adopted device, of the listed one on that hardware */
    bool has_float64;
    bool accelerator; /* false for the CPU and for an OpenCL device that is one */
    bool adopted;     /* only then are references counted */
    _Atomic int64_t references;
    int64_t memory_bytes;
    _Atomic int64_t counters[CORE_COUNTER_COUNT]; /* a GPU back end keeps them all */
    char name[32];
    char description[192];
};

/* The CPU. It has a back end once tn_cpu has been called. */
extern CORE_HIDDEN tn_device core_host;

static inline bool core_on_host(const tn_device *device) { return device == &core_host; }

static inline void core_count(tn_device *device, tn_counter counter, int64_t amount) {
    atomic_fetch_add_explicit(&device->counters[counter], amount, memory_order_relaxed);
}

void core_device_retain(tn_device *device);
void core_device_release(tn_device *device);

/* dtype, or its 32-bit counterpart where the device has no float64. */
tn_dtype core_device_dtype(const tn_device *device, tn_dtype dtype);
/* Fails unless dtype is a dtype that the device has. */
tn_status core_check_device_dtype(const char *function, const tn_device *device, tn_dtype dtype);

/* An optional driver or library, for tn_component_name and its siblings. */
typedef struct {
    const char *name;
    bool found;
    const char *detail;
} core_component;

#endif
