/* nvrtc_compile ARCHITECTURE FILE...: compiles kernels to machine code with the real NVRTC, through
 * Tenon's own code for it. "oldest" stands for the oldest architecture that NVRTC supports. The
 * code goes to FILE.sm_N.cubin, and the processor time that each took is printed. */
#include "gpu/drivers/nvrtc.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { EXIT_SKIPPED = 77, OLDEST_CANDIDATE = 35, NEWEST_CANDIDATE = 200 };

static int oldest_architecture(void) {
    for (int architecture = OLDEST_CANDIDATE; architecture < NEWEST_CANDIDATE; architecture++) {
        gpu_text identity = {0};
        const bool known = !gpu_nvrtc_identify(architecture, &identity).status;
        free(identity.data);
        if (known) return architecture;
    }
    return 0;
}

static bool save(const char *source_path, int architecture, gpu_binary image) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s.sm_%d.cubin", source_path, architecture);
    FILE *file = fopen(path, "wb");
    const bool written = file && fwrite(image.data, image.bytes, 1, file) == 1;
    if (file && fclose(file) == 0 && written) return true;
    perror(path);
    return false;
}

static bool compiles(int architecture, const char *path) {
    char *source = NULL;
    size_t capacity = 0;
    FILE *file = fopen(path, "r");
    bool good = file && getdelim(&source, &capacity, '\0', file) > 0;
    if (file) fclose(file);
    gpu_binary image = {0};
    gpu_text log = {0};
    const clock_t start = clock();
    good = good && !gpu_nvrtc_compile(architecture, source, &image, &log).status &&
           memcmp(image.data + 1, "ELF", 3) == 0;
    if (good)
        printf("%.2f s  %s\n", (double)(clock() - start) / CLOCKS_PER_SEC, path);
    else
        printf("%s, sm_%d: %s\n", path, architecture, log.data ? log.data : "no machine code");
    good = good && save(path, architecture, image);
    free(log.data);
    free(image.data);
    free(source);
    return good;
}

int main(int argc, char **argv) {
    const core_component nvrtc = gpu_nvrtc_component();
    if (!nvrtc.found) {
        printf("NVRTC is missing: %s\n", nvrtc.detail);
        return getenv("CI") ? EXIT_FAILURE : EXIT_SKIPPED;
    }
    if (argc < 3) return EXIT_FAILURE;
    const int architecture =
        strcmp(argv[1], "oldest") == 0 ? oldest_architecture() : (int)strtol(argv[1], NULL, 10);
    int failures = 0;
    for (int i = 2; i < argc; i++) failures += !compiles(architecture, argv[i]);
    printf("%d of %d kernels compile for sm_%d with %s\n", argc - 2 - failures, argc - 2,
           architecture, nvrtc.detail);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
