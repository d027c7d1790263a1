/* What passes between the stand-in and a kernel that it has compiled. */
#ifndef TESTS_GPU_STANDIN_KERNEL_ABI_H
#define TESTS_GPU_STANDIN_KERNEL_ABI_H

/* Set by the stand-in before it starts or resumes a thread. */
typedef struct {
    unsigned thread, block, blocks;
    void (*barrier)(void);
} standin_place;

typedef struct {
    const char *name;
    unsigned launch_bound;
    const unsigned *parameter_bytes; /* ends with 0 */
    char *shared, *shared_end;
    standin_place *place;
    void (*run)(void **arguments);
} standin_kernel;

#endif
