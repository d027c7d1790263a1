/* Loads the library, uses it, and unloads it while its workers are awake, a thread still has a
 * cache of its blocks and the devices have work queued. Then it does so again, and exits in that
 * state. */
#include "tenon.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef _WIN32
#include <windows.h>
#define dlopen(file, flags) LoadLibraryA(file)
#define dlsym(library, name) (void *)GetProcAddress(library, name)
#define dlclose(library) (!FreeLibrary(library))
#else
#include <dlfcn.h>
#endif

#define CALL(name) ((__typeof__(&name))dlsym(library, #name))

enum { LENGTH = 1 << 20 };

static void *library;
static atomic_int arrivals;

static void require(bool condition, const char *what) {
    if (condition) return;
    fprintf(stderr, "Failed to %s\n", what);
    exit(EXIT_FAILURE);
}

/* Waits for the other thread to come here too. macOS has no pthread_barrier_t. */
static void meet(void) {
    const int both = (arrivals++ | 1) + 1;
    while (arrivals < both) nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
}

static void compute(tn_device *device) {
    tn_array *x = CALL(tn_ones)(TN_DIMS(LENGTH), TN_FLOAT32, device);
    CALL(tn_release)(CALL(tn_ones)(TN_DIMS(4), TN_FLOAT32, device));
    double sum = 0;
    require(CALL(tn_sum_number)(&sum, x) == TN_OK && sum == LENGTH, "sum");
    for (int i = 0; i < 20; i++) require(CALL(tn_add_into)(x, x, x) == TN_OK, "add");
    CALL(tn_release)(x);
}

static void *end_after_the_unloading(void *unused) {
    compute(CALL(tn_cpu)());
    meet();
    meet();
    return unused;
}

int main(void) {
    const char *devices = getenv("TENON_TEST_DEVICES");
    for (int round = 0; round < 2; round++) {
        library = dlopen(LIBRARY_FILE, RTLD_NOW);
        require(library != NULL, "load " LIBRARY_FILE);
        pthread_t thread;
        require(pthread_create(&thread, NULL, end_after_the_unloading, NULL) == 0,
                "start a thread");
        meet();
        compute(CALL(tn_cpu)());
        const size_t count = devices && strcmp(devices, "cpu") == 0 ? 1 : CALL(tn_device_count)();
        for (size_t i = 1; i < count; i++) compute(CALL(tn_device_at)(i));
        require(dlclose(library) == 0, "unload");
        meet();
        pthread_join(thread, NULL);
    }
    return EXIT_SUCCESS;
}
