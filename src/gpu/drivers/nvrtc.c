/* Picks an NVRTC that suits the driver and the devices, and compiles with it. It makes machine code
 * where it can: that loads on any driver of the same major version, whereas PTX needs a driver at
 * least as new as the compiler. */
#include "gpu/drivers/nvrtc.h"

#include "gpu/drivers/cuda_api.h"
#include "gpu/drivers/declare.h"
#include "os/files.h"
#include "os/libraries.h"
#include "os/threads.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

GPU_NVRTC_TYPES(GPU_DECLARE_TYPE)
GPU_NVRTC_CONSTANTS(GPU_DECLARE_CONSTANT)

typedef struct {
    GPU_NVRTC_FUNCTIONS(GPU_DECLARE_POINTER)
} api;

enum {
    NEWEST_KNOWN_MAJOR = 13,
    OLDEST_MAJOR = 11,
    /* NVRTC 13 dropped the architectures before this one. */
    OLDEST_ARCHITECTURE_OF_13 = 75,
    MOST_FILES = 8,
    MOST_ARCHITECTURES = 64
};

/* Division, square roots and subnormals are exact by default. */
static const char *const fixed_options[] = {
    "--fmad=false", "--std=c++17", "--device-as-default-execution-space", "--disable-warnings"};

static api nvrtc;
static os_once once = OS_ONCE_INIT;
static int newest_major; /* that the driver and all devices can use; 0 without a driver */
static bool found;
static char detail[GPU_DETAIL_BYTES];
static int major, minor, architecture_count, architectures[MOST_ARCHITECTURES];

void gpu_nvrtc_expect(int driver_version, int architecture) {
    int suits = driver_version / 1000;
    if (architecture < OLDEST_ARCHITECTURE_OF_13 && suits > 12) suits = 12;
    if (newest_major == 0 || suits < newest_major) newest_major = suits;
}

int gpu_nvrtc_newest_major(void) { return newest_major ? newest_major : NEWEST_KNOWN_MAJOR; }

/* NVRTC opens this part of itself by name, which fails where its folder is off the loader's path
 * unless the part is loaded already. */
static void load_builtins(const char *library) {
    const char *slash = strrchr(library, '/');
    char name[64], file[OS_PATH_BYTES];
    snprintf(name, sizeof name, OS_NVRTC_BUILTINS_FILE(major, minor));
    if (slash && snprintf(file, sizeof file, "%.*s/%s", (int)(slash - library), library, name) <
                     OS_PATH_BYTES) {
        os_library_open(file, NULL, 0);
    }
}

static void load(void) {
    static const core_symbol symbols[] = {GPU_NVRTC_FUNCTIONS(GPU_DECLARE_SYMBOL)};
    char names[MOST_FILES][32];
    const char *files[MOST_FILES + 1] = {0};
    int version = gpu_nvrtc_newest_major();
    for (int i = 0; i < MOST_FILES && version >= OLDEST_MAJOR; i++, version--) {
        snprintf(names[i], sizeof names[i], OS_NVRTC_FILE(version));
        files[i] = names[i];
    }
    const core_library library = {"nvrtc", files, "cuda_nvrtc", .symbols = symbols,
                                  .symbol_count = CORE_COUNT(symbols)};
    if (!core_library_load(&library, &nvrtc, detail)) return;

    found = !nvrtc.nvrtcVersion(&major, &minor) &&
            !nvrtc.nvrtcGetNumSupportedArchs(&architecture_count) &&
            architecture_count <= MOST_ARCHITECTURES &&
            !nvrtc.nvrtcGetSupportedArchs(architectures);
    if (found) load_builtins(detail);
    const size_t length = strlen(detail);
    if (found) {
        snprintf(detail + length, sizeof detail - length, ", version %d.%d", major, minor);
    } else {
        snprintf(detail + length, sizeof detail - length, " does not say what it supports");
    }
}

core_component gpu_nvrtc_component(void) {
    os_run_once(&once, load);
    return (core_component){"NVRTC", found, detail};
}

/* The newest architecture that NVRTC knows and the device can run, or 0. */
static int target_for(int architecture) {
    int target = 0;
    for (int i = 0; i < architecture_count; i++) {
        if (architectures[i] <= architecture && architectures[i] > target) {
            target = architectures[i];
        }
    }
    return target;
}

gpu_outcome gpu_nvrtc_identify(int architecture, gpu_text *identity) {
    if (!gpu_nvrtc_component().found) {
        gpu_print(identity, "%s", detail);
        return (gpu_outcome){"NVRTC, which comes with the CUDA toolkit and as pip's "
                             "nvidia-cuda-nvrtc, was not found",
                             0, TN_ERROR_DEVICE};
    }
    gpu_print(identity, "NVRTC %d.%d for compute capability %d.%d", major, minor, architecture / 10,
              architecture % 10);
    if (!target_for(architecture)) {
        return (gpu_outcome){"this NVRTC is too new for the device", 0, TN_ERROR_DEVICE};
    }
    for (size_t i = 0; i < CORE_COUNT(fixed_options); i++) {
        gpu_print(identity, " %s", fixed_options[i]);
    }
    return GPU_DONE;
}

static void print_log(nvrtcProgram program, gpu_text *log) {
    size_t bytes = 0;
    if (!program || nvrtc.nvrtcGetProgramLogSize(program, &bytes) || bytes <= 1) return;
    char *words = malloc(bytes);
    if (words && !nvrtc.nvrtcGetProgramLog(program, words)) gpu_print(log, "\n%s", words);
    free(words);
}

static nvrtcResult fetch_image(nvrtcProgram program, bool native, gpu_binary *image) {
    nvrtcResult result =
        (native ? nvrtc.nvrtcGetCUBINSize : nvrtc.nvrtcGetPTXSize)(program, &image->bytes);
    if (result) return result;
    image->data = malloc(image->bytes);
    if (!image->data) return NVRTC_ERROR_OUT_OF_MEMORY;
    result = (native ? nvrtc.nvrtcGetCUBIN : nvrtc.nvrtcGetPTX)(program, image->data);
    if (!result) return result;
    free(image->data);
    image->data = NULL;
    return result;
}

gpu_outcome gpu_nvrtc_compile(int architecture, const char *source, gpu_binary *image,
                              gpu_text *log) {
    /* A device that NVRTC does not know has a newer driver than NVRTC, which takes its PTX. */
    const int target = target_for(architecture);
    const bool native = target == architecture;
    char target_option[48];
    snprintf(target_option, sizeof target_option, "--gpu-architecture=%s_%d",
             native ? "sm" : "compute", target);
    const char *options[1 + CORE_COUNT(fixed_options)] = {target_option};
    memcpy(options + 1, fixed_options, sizeof fixed_options);

    nvrtcProgram program = NULL;
    nvrtcResult result = nvrtc.nvrtcCreateProgram(&program, source, "kernel", 0, NULL, NULL);
    if (!result) result = nvrtc.nvrtcCompileProgram(program, CORE_COUNT(options), options);
    if (!result) result = fetch_image(program, native, image);
    if (result) {
        gpu_print(log, "%s", nvrtc.nvrtcGetErrorString(result));
        print_log(program, log);
    }
    if (program) nvrtc.nvrtcDestroyProgram(&program);
    if (!result) return GPU_DONE;
    return (gpu_outcome){"NVRTC failed", 0,
                         result == NVRTC_ERROR_OUT_OF_MEMORY ? TN_ERROR_MEMORY : TN_ERROR_DEVICE};
}
