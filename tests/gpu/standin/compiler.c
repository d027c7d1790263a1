/* The stand-in's NVRTC: it has the host's C++ compiler make a shared object of the text. */
#include "internal.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    NVRTC_SUCCESS = 0,
    NVRTC_ERROR_INVALID_OPTION = 5,
    NVRTC_ERROR_COMPILATION = 6,
    PATH_BYTES = 4096
};

static const int architectures[] = {75, 80, 86, 89, 90, 100, 120};
enum { ARCHITECTURE_COUNT = sizeof architectures / sizeof architectures[0] };

struct _nvrtcProgram {
    char *source, *log;
    standin_image *image;
};

nvrtcResult nvrtcVersion(int *major, int *minor) {
    /* No real version, so that a kernel cache cannot confuse the two. */
    *major = 0;
    *minor = 1;
    return NVRTC_SUCCESS;
}

const char *nvrtcGetErrorString(nvrtcResult result) {
    return result == NVRTC_ERROR_COMPILATION ? "NVRTC_ERROR_COMPILATION" : "NVRTC_ERROR unknown";
}

nvrtcResult nvrtcGetNumSupportedArchs(int *count) {
    *count = ARCHITECTURE_COUNT;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetSupportedArchs(int *list) {
    memcpy(list, architectures, sizeof architectures);
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram *program, const char *source, const char *name,
                               int header_count, const char *const *headers,
                               const char *const *header_names) {
    CALL(false);
    (void)name, (void)headers, (void)header_names;
    *program = calloc(1, sizeof **program);
    if (header_count || !*program) standin_abort("cannot create the program");
    (*program)->source = strdup(source);
    standin_totals.programs++;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram *program) {
    RELEASE(false);
    free((*program)->source);
    free((*program)->log);
    free((*program)->image);
    free(*program);
    *program = NULL;
    standin_totals.programs--;
    return due;
}

/* The file's bytes after `room` others, then a zero. The file is removed. */
static void *take_file(const char *path, size_t room, size_t *bytes) {
    struct stat facts;
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0 || fstat(file, &facts)) standin_abort("cannot open %s", path);
    *bytes = (size_t)facts.st_size;
    char *data = calloc(1, room + *bytes + 1);
    if (!data || read(file, data + room, *bytes) != facts.st_size)
        standin_abort("cannot read %s", path);
    close(file);
    unlink(path);
    return data;
}

/* Prints the source with each statement of PTX, which must have one line, one result and one
 * operand, as a call of the function in cuda_on_host.hpp that is named after the instruction. */
static bool print_for_host(int file, const char *source) {
    for (const char *found; (found = strstr(source, " asm("));) {
        char name[64], result[64], operand[64];
        int length = 0;
        sscanf(found, " asm(\"%63[a-z0-9.] %%0, %%1;\" : \"=%*c\"(%63[^)]) : \"%*c\"(%63[^)]));%n",
               name, result, operand, &length);
        if (length == 0) standin_abort("cannot read %.60s", found);
        for (char *dot; (dot = strchr(name, '.'));) *dot = '_';
        if (dprintf(file, "%.*s %s = standin_%s(%s);", (int)(found - source), source, result, name,
                    operand) < 0)
            return false;
        source = found + length;
    }
    return dprintf(file, "%s", source) >= 0;
}

/* Tenon's sources start with a comment that names the entry point. */
static void write_source(char path[PATH_BYTES], const char *folder, const char *source,
                         bool export) {
    char entry[64];
    if (sscanf(source, "/* %63s */", entry) != 1) standin_abort("the source names no entry point");
    snprintf(path, PATH_BYTES, "%s/%s-XXXXXX.cu", folder, entry);
    const int file = mkostemps(path, (int)strlen(".cu"), O_CLOEXEC);
    const bool written =
        export ? print_for_host(file, source) && dprintf(file, "STANDIN_EXPORT(%s)\n", entry) >= 0
               : dprintf(file, "%s", source) >= 0;
    if (!written || close(file)) standin_abort("cannot write %s", path);
}

static bool run_compiler(nvrtcProgram program, int architecture) {
    char source[PATH_BYTES], object[PATH_BYTES + 8], log[PATH_BYTES + 8], target[32];
    write_source(source, P_tmpdir, program->source, true);
    snprintf(object, sizeof object, "%s.so", source);
    snprintf(log, sizeof log, "%s.log", source);
    snprintf(target, sizeof target, "-D__CUDA_ARCH__=%d0", architecture);
    /* A GPU faults on a misaligned access, which this processor would allow. */
    char *const command[] = {STANDIN_COMPILER,
                             "-x",
                             "c++",
                             "-std=c++17",
                             "-Og",
                             "-w",
                             "-pipe",
                             "-nostdinc",
                             "-nostdlib",
                             "-shared",
                             "-fPIC",
                             "-fno-exceptions",
                             "-fno-strict-aliasing",
                             "-ffp-contract=off",
                             "-fno-stack-protector",
                             "-fsanitize=alignment,bounds",
                             "-fsanitize-undefined-trap-on-error",
                             "-include",
                             STANDIN_HEADER,
                             target,
                             source,
                             "-o",
                             object,
                             "-lm",
                             NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log, O_WRONLY | O_CREAT | O_EXCL,
                                     S_IRWXU);
    pid_t child = 0;
    int status = 0;
    if (posix_spawn(&child, command[0], &actions, NULL, command, environ) ||
        waitpid(child, &status, 0) != child) {
        standin_abort("cannot run %s", command[0]);
    }
    posix_spawn_file_actions_destroy(&actions);
    unlink(source);
    size_t bytes = 0;
    program->log = take_file(log, 0, &bytes);
    if (status != 0) return false;
    program->image = take_file(object, sizeof *program->image, &bytes);
    *program->image = (standin_image){STANDIN_MAGIC, architecture, false, bytes};
    return true;
}

static nvrtcResult check_call(void) {
    CALL(false);
    return NVRTC_SUCCESS;
}

/* It runs without the lock, as it takes long. */
nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int count, const char *const *options) {
    if (check_call()) {
        program->log = strdup("kernel(1): error: failed on demand");
        return NVRTC_ERROR_COMPILATION;
    }
    static const char option[] = "--gpu-architecture=";
    const char *target = "";
    bool contracts = true, known = false;
    for (int i = 0; i < count; i++) {
        if (strncmp(options[i], option, strlen(option)) == 0) target = options[i] + strlen(option);
        if (strcmp(options[i], "--fmad=false") == 0) contracts = false;
    }
    const int architecture = (int)strtol(target + strcspn(target, "0123456789"), NULL, 10);
    for (int i = 0; i < ARCHITECTURE_COUNT; i++) known |= architectures[i] == architecture;
    if (!known || contracts) return NVRTC_ERROR_INVALID_OPTION;

    char kept[PATH_BYTES];
    const char *folder = getenv("STANDIN_SOURCES");
    if (folder) write_source(kept, folder, program->source, false);
    if (!run_compiler(program, architecture)) return NVRTC_ERROR_COMPILATION;
    program->image->native = strncmp(target, "sm_", strlen("sm_")) == 0;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, size_t *bytes) {
    CALL(false);
    *bytes = program->log ? strlen(program->log) + 1 : 1;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char *log) {
    CALL(false);
    const char *words = program->log ? program->log : "";
    memcpy(log, words, strlen(words) + 1);
    return NVRTC_SUCCESS;
}

static size_t image_bytes(nvrtcProgram program, bool native) {
    if (program->image->native != native) standin_abort("a cubin needs sm_, and PTX compute_");
    return sizeof *program->image + program->image->bytes;
}

nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t *bytes) {
    CALL(false);
    *bytes = image_bytes(program, true);
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char *image) {
    CALL(false);
    memcpy(image, program->image, image_bytes(program, true));
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetPTXSize(nvrtcProgram program, size_t *bytes) {
    CALL(false);
    *bytes = image_bytes(program, false);
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetPTX(nvrtcProgram program, char *image) {
    CALL(false);
    memcpy(image, program->image, image_bytes(program, false));
    return NVRTC_SUCCESS;
}
