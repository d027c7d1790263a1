/* What a driver does: allocate, copy, compile, launch and wait. It holds no policy and no lock, and
 * records no failure, so that the one layer above it can recover without touching the thread's
 * error. Its declarations of the API are lists that a test holds against the real headers.
 * docs/adding-a-driver.md walks through it. */
#ifndef TENON_GPU_DRIVERS_DRIVER_H
#define TENON_GPU_DRIVERS_DRIVER_H

#include "gpu/runtime/library.h"
#include "gpu/runtime/text.h"

/* How a call ended. A zeroed one is success. */
typedef struct {
    const char *what; /* the API's function that failed, or with code 0 a whole reason */
    int code;         /* the API's own */
    tn_status status;
} gpu_outcome;

#define GPU_DONE ((gpu_outcome){0})
#define GPU_NO_HOST_MEMORY ((gpu_outcome){"out of host memory", 0, TN_ERROR_MEMORY})

static inline gpu_outcome gpu_refusal(const char *reason) {
    return (gpu_outcome){reason, 0, TN_ERROR_VALUE};
}

enum { GPU_FOLLOWERS = 4 };

/* A device as its driver sees it. */
typedef struct {
    gpu_device device;
    gpu_native native;
    void *hardware; /* the API's device, if the ordinal is not enough */
    size_t largest_buffer;
    void *followers[GPU_FOLLOWERS]; /* the last queues given to `precede`, if they can be held */
    uint64_t peers; /* a bit for each ordinal to whose memory access has been asked for */
    bool pushed;    /* between `enter` and `leave` */
} gpu_link;

typedef struct {
    void *module, *function;
    int largest_group; /* may be below the device's limit, and the size that it was built for */
} gpu_program;

/* Bytes from malloc. */
typedef struct {
    char *data;
    size_t bytes;
} gpu_binary;

/* Where a program's handle points. */
typedef struct {
    void *buffer; /* as `allocate` gives one */
    size_t offset;
} gpu_place;

/* Those marked "unlocked" may run beside any other; the rest run under the device's lock. A
 * function that fails has made nothing. */
typedef struct {
    const char *name;    /* "cuda" */
    const char *dialect; /* the macro that selects its half of the prelude */
    /* A buffer's handle is its address, and the kernels take plain pointers. */
    bool flat;
    /* The API's threads may crash if the process exits under them. */
    bool finish_at_exit;
    /* A mark of other queues can spoil what they are doing, so it is made only in need. */
    bool marks_disturb;

    /* Loads the API and counts the usable devices. Called once. */
    size_t (*start)(char detail[GPU_DETAIL_BYTES]);
    /* Fills the description, memory, dtypes and limits of the device with the link's ordinal. */
    gpu_outcome (*probe)(gpu_link *link);
    /* The API's words for a code. Unlocked. */
    void (*explain)(int code, char *words, size_t size);

    /* Makes native.context and native.queue. */
    gpu_outcome (*open)(gpu_link *link);
    /* Checks and holds a program's native.context and native.queue, and sets the ordinal. */
    gpu_outcome (*adopt)(gpu_link *link);
    void (*abandon)(gpu_link *link);
    /* Round calls into other libraries. Both may be NULL. */
    gpu_outcome (*enter)(gpu_link *link);
    void (*leave)(gpu_link *link);

    gpu_outcome (*allocate)(gpu_link *link, size_t bytes, void **buffer);
    /* No queued work uses it. Unless the driver is flat, this also undoes `locate`. */
    void (*free)(gpu_link *link, void *buffer);
    /* Checks a program's memory. Unless the driver is flat, it holds place->buffer. */
    gpu_outcome (*locate)(gpu_link *link, const tn_memory *foreign, gpu_place *place);
    /* Host memory that transfers can use without a wait. Neither waits for the queue. */
    gpu_outcome (*pin)(gpu_link *link, size_t bytes, void **pinned, char **host);
    void (*unpin)(gpu_link *link, void *pinned, char *host);
    /* Whether a program's own host memory serves as that from `pin`. Unlocked; may be NULL. */
    bool (*is_pinned)(gpu_link *link, const char *host, size_t bytes);
    /* Whether `copy` can read another device's memory, and `hold` take its events. Unlocked. */
    bool (*reaches)(const gpu_link *link, const gpu_link *source);
    /* These three only queue the copy. */
    gpu_outcome (*copy)(gpu_link *link, gpu_place to, const gpu_link *source, gpu_place from,
                        size_t bytes);
    gpu_outcome (*upload)(gpu_link *link, gpu_place to, const char *host, size_t bytes);
    gpu_outcome (*download)(gpu_link *link, char *host, gpu_place from, size_t bytes);

    /* An event that follows the queue's work and, with `others`, as much of other queues' work as
     * the API can tell. */
    gpu_outcome (*mark)(gpu_link *link, bool others, void **event);
    gpu_outcome (*poll)(gpu_link *link, void *event, bool *done);
    gpu_outcome (*wait)(gpu_link *link, void *event); /* unlocked */
    void (*forget)(gpu_link *link, void *event);      /* unlocked */
    gpu_outcome (*finish)(gpu_link *link);            /* unlocked */
    /* Makes the queue's later work wait for an event, which may then be forgotten. */
    gpu_outcome (*hold)(gpu_link *link, void *event);
    /* Order another queue's later work after this queue's work so far, and the reverse. */
    gpu_outcome (*precede)(gpu_link *link, void *queue);
    gpu_outcome (*follow)(gpu_link *link, void *queue);

    /* Prints all that a binary depends on besides its source. Unlocked, like the next three. */
    gpu_outcome (*identify)(gpu_link *link, gpu_text *identity);
    /* Makes a program, and a binary if that is not NULL and the API gives one. The compiler's words
     * for a failure go to `log`. */
    gpu_outcome (*compile)(gpu_link *link, const char *source, const char *entry,
                           gpu_program *program, gpu_binary *binary, gpu_text *log);
    gpu_outcome (*load)(gpu_link *link, gpu_binary binary, const char *entry, gpu_program *program);
    void (*unload)(gpu_link *link, gpu_program program);
    gpu_outcome (*launch)(gpu_link *link, gpu_program program, uint32_t groups, uint32_t group_size,
                          size_t count, const void **values, const size_t *sizes);
} gpu_driver;

extern CORE_HIDDEN const gpu_driver gpu_cuda_driver, gpu_opencl_driver;

core_component gpu_nvrtc_component(void);

#endif
