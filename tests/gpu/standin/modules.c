/* The stand-in's modules and launches. An image from the real NVRTC is checked against the device
 * and accepted, but its launches do nothing. */
#include "internal.h"

#include <dlfcn.h>
#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    CUDA_ERROR_INVALID_IMAGE = 200,
    CUDA_ERROR_NO_BINARY_FOR_GPU = 209,
    CUDA_ERROR_NOT_FOUND = 500,
    PARAMETER_BYTES = 4096,
    MOST_PARAMETERS = 128,
    SLOT = 16 /* each parameter's copy is aligned to this */
};

struct CUfunc_st {
    CUcontext context;
    standin_kernel kernel;
};

struct CUmod_st {
    struct CUfunc_st function;
    void *library;
    long queued;
};

static void *open_object(const standin_image *image) {
    char path[] = P_tmpdir "/standin-XXXXXX";
    const int file = mkstemp(path);
    if (file < 0 || write(file, image + 1, image->bytes) != (ssize_t)image->bytes || close(file)) {
        standin_abort("cannot write %s", path);
    }
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    unlink(path);
    if (!library) standin_abort("%s", dlerror());
    return library;
}

/* Machine code runs on its own major architecture from its minor on, and PTX on anything newer. */
static CUresult check_target(int target, bool native) {
    const int architecture = standin_setting("STANDIN_ARCHITECTURE", 90);
    const bool runs = target <= architecture && (!native || target / 10 == architecture / 10);
    return runs ? CUDA_SUCCESS : CUDA_ERROR_NO_BINARY_FOR_GPU;
}

static CUresult check_real_image(const char *image) {
    if (strncmp(image, ELFMAG, SELFMAG) == 0) {
        const Elf64_Ehdr *header = (const void *)image;
        if (header->e_machine != EM_CUDA) return CUDA_ERROR_INVALID_IMAGE;
        /* Version 8 of the format moved the architecture to the second byte of the flags. */
        const int shift = header->e_ident[EI_ABIVERSION] >= 8 ? 8 : 0;
        return check_target((int)(header->e_flags >> shift & 0xFF), true);
    }
    static const char directive[] = ".target sm_";
    const char *target = strstr(image, directive);
    if (!target) return CUDA_ERROR_INVALID_IMAGE;
    return check_target((int)strtol(target + strlen(directive), NULL, 10), false);
}

CUresult cuModuleLoadData(CUmodule *module, const void *data) {
    CALL(true);
    const standin_image *image = strncmp(data, STANDIN_MAGIC, sizeof STANDIN_MAGIC) ? NULL : data;
    const CUresult result =
        image ? check_target(image->architecture, image->native) : check_real_image(data);
    if (result) return result;
    if (standin_free_memory() < 1 << 20) return CUDA_ERROR_OUT_OF_MEMORY;
    CUmodule made = *module = calloc(1, sizeof *made);
    if (!made) return CUDA_ERROR_OUT_OF_MEMORY;
    made->function.context = standin_current();
    standin_totals.modules++;
    if (!image) return CUDA_SUCCESS;
    made->library = open_object(image);
    void (*describe)(standin_kernel *) = NULL;
    *(void **)&describe = dlsym(made->library, "standin_describe");
    describe(&made->function.kernel);
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
    CALL(true);
    *function = &module->function;
    const bool found = !module->library || strcmp(name, module->function.kernel.name) == 0;
    return found ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

CUresult cuModuleUnload(CUmodule module) {
    RELEASE(true);
    if (module->function.context != standin_current() || module->queued) {
        standin_abort("unloading a module of another context, or one with launches queued");
    }
    if (module->library) dlclose(module->library);
    free(module);
    standin_totals.modules--;
    return due;
}

typedef struct {
    CUmodule module;
    unsigned blocks, threads;
    _Alignas(SLOT) char parameters[PARAMETER_BYTES + MOST_PARAMETERS * SLOT];
} launch;

static size_t slot_bytes(unsigned bytes) { return (bytes + SLOT - 1) / SLOT * SLOT; }

static void run_launch(void *data) {
    launch *job = data;
    const standin_kernel *kernel = &job->module->function.kernel;
    void *arguments[MOST_PARAMETERS];
    char *next = job->parameters;
    for (int i = 0; kernel->parameter_bytes[i]; i++) {
        arguments[i] = next;
        next += slot_bytes(kernel->parameter_bytes[i]);
    }
    standin_run_grid(kernel, arguments, job->blocks, job->threads);
    job->module->queued--;
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void **arguments, void **extra) {
    CALL(true);
    const standin_kernel *kernel = &function->kernel;
    if (function->context != standin_current()) standin_abort("a function of another context");
    if (grid_y != 1 || grid_z != 1 || block_y != 1 || block_z != 1 || shared_bytes || extra) {
        standin_abort("only plain launches on one axis are simulated");
    }
    if (grid_x == 0 || grid_x >> 31 || block_x == 0 || block_x > 1024) {
        standin_abort("%u blocks of %u threads", grid_x, block_x);
    }
    standin_totals.launches++;
    standin_totals.blocks = grid_x;
    if (!kernel->run) return CUDA_SUCCESS;
    if (block_x > kernel->launch_bound || kernel->shared_end - kernel->shared > 48 << 10) {
        standin_abort("%s exceeds its launch bounds, or the shared memory", kernel->name);
    }

    launch job;
    job.module = (CUmodule)function;
    job.blocks = grid_x;
    job.threads = block_x;
    size_t used = 0, packed = 0;
    for (int i = 0; kernel->parameter_bytes[i]; i++) {
        const unsigned bytes = kernel->parameter_bytes[i];
        packed = (bytes % 8 ? packed : (packed + 7) / 8 * 8) + bytes;
        if (packed > PARAMETER_BYTES || i == MOST_PARAMETERS) {
            standin_abort("%s has too many bytes of parameters", kernel->name);
        }
        memcpy(job.parameters + used, arguments[i], bytes);
        used += slot_bytes(bytes);
    }
    job.module->queued++;
    standin_push(stream, run_launch, &job, offsetof(launch, parameters) + used);
    return CUDA_SUCCESS;
}
