/* Runs a grid, one block at a time. Each thread runs until it ends or reaches a barrier, so a
 * missing barrier gives a wrong result in one of the two orders. A fiber whose thread has ended
 * starts the next thread, and so a kernel without barriers needs only one. */
#include "internal.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { MOST_THREADS = 1024, STACK_BYTES = 256 << 10, GARBAGE = 0xA5 };

typedef struct {
    ucontext_t context;
    char *stack;
    unsigned thread;
    bool waiting;
} fiber;

static fiber fibers[MOST_THREADS], *running;
static ucontext_t scheduler;

static struct {
    const standin_kernel *kernel;
    void **arguments;
    unsigned threads, started;
    bool reverse;
} block;

static unsigned nth(unsigned index, unsigned count) {
    return block.reverse ? count - 1 - index : index;
}

static void barrier(void) {
    running->waiting = true;
    swapcontext(&running->context, &scheduler);
}

static void run_threads(void) {
    for (;;) {
        while (block.started < block.threads) {
            block.kernel->place->thread = running->thread = nth(block.started++, block.threads);
            block.kernel->run(block.arguments);
        }
        swapcontext(&running->context, &scheduler);
    }
}

static void create(fiber *f) {
    f->stack = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (f->stack == MAP_FAILED || getcontext(&f->context)) standin_abort("cannot make a fiber");
    f->context.uc_stack = (stack_t){.ss_sp = f->stack, .ss_size = STACK_BYTES};
    makecontext(&f->context, run_threads, 0);
}

/* Returns whether it stopped at a barrier. */
static bool resume(fiber *f) {
    if (!f->stack) create(f);
    running = f;
    f->waiting = false;
    block.kernel->place->thread = f->thread;
    swapcontext(&scheduler, &f->context);
    return f->waiting;
}

static void run_block(void) {
    const standin_kernel *kernel = block.kernel;
    if (kernel->shared)
        memset(kernel->shared, GARBAGE, (size_t)(kernel->shared_end - kernel->shared));
    unsigned waiting = 0;
    for (block.started = 0; block.started < block.threads;) waiting += resume(&fibers[waiting]);
    while (waiting > 0) {
        if (waiting < block.threads) {
            standin_abort("%u of the %u threads of %s reached a barrier", waiting, block.threads,
                          kernel->name);
        }
        waiting = 0;
        for (unsigned i = 0; i < block.threads; i++) waiting += resume(&fibers[i]);
    }
}

void standin_run_grid(const standin_kernel *kernel, void **arguments, unsigned blocks,
                      unsigned threads) {
    const char *order = getenv("STANDIN_ORDER");
    block.kernel = kernel;
    block.arguments = arguments;
    block.threads = threads;
    block.reverse = order && strcmp(order, "reverse") == 0;
    for (unsigned i = 0; i < blocks; i++) {
        *kernel->place =
            (standin_place){.block = nth(i, blocks), .blocks = blocks, .barrier = barrier};
        run_block();
    }
}
