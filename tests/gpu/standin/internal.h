/* What the stand-in's files share. One lock guards all of it. */
#ifndef TESTS_GPU_STANDIN_INTERNAL_H
#define TESTS_GPU_STANDIN_INTERNAL_H

#include "standin.h"

#include "kernel_abi.h"

struct CUctx_st {
    CUdevice device;
    int references;
};

/* What the stand-in compiler makes: this, then a shared object. */
typedef struct {
    char magic[8];
    int architecture;
    bool native; /* stands for a cubin, and not for PTX */
    size_t bytes;
} standin_image;

#define STANDIN_MAGIC "standin"

extern standin_census standin_totals;

__attribute__((format(printf, 1, 2))) _Noreturn void standin_abort(const char *format, ...);
int standin_setting(const char *variable, int otherwise);

/* Takes the lock, and returns the failure that is due, if one is. */
CUresult standin_begin(const char *function, bool needs_context);
void standin_end(const CUresult *unused);
CUcontext standin_current(void);

/* Holds the lock to the end of the block. A CALL returns at once if it is to fail. A RELEASE does
 * its work, and then returns `due`. */
#define RELEASE(needs_context)                                                                     \
    __attribute__((cleanup(standin_end))) const CUresult due =                                     \
        standin_begin(__func__, needs_context)
#define CALL(needs_context)                                                                        \
    RELEASE(needs_context);                                                                        \
    if (due) return due

/* With the lock. */
size_t standin_free_memory(void);
void standin_push(CUstream stream, void (*run)(void *data), const void *data, size_t bytes);
void standin_finish(CUstream stream);
void standin_run_grid(const standin_kernel *kernel, void **arguments, unsigned blocks,
                      unsigned threads);

#endif
