/* A device's table of kernels, the way from a key to a loaded program, and launches.
 *
 * A kernel is found by its source, key and group size, and its text is built only on a miss. The
 * group size is compiled in, so whether a kernel can be launched is known once it is built, and
 * PoCL does not compile it again at a launch. */
#include "gpu/runtime/disk_cache.h"
#include "gpu/runtime/fitting.h"
#include "gpu/runtime/state.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A family that is found by its definitions has this many kernels on a device before an unused one
 * makes way: more than a program's compiled functions need, and some tens of megabytes of code. */
enum { SPARE_KERNELS = 256, STRESSED_SPARE_KERNELS = 3 };

/* What a search reads never changes once the kernel is in the table, which is what lets readers go
 * without a lock. */
struct gpu_kernel {
    gpu_kernel *next;
    const gpu_source *source;
    uint64_t key;
    int group_size;
    gpu_program program;
    /* For gpu_kernel_hold, whose keys count from 0. While nobody holds such a kernel, its program
     * and definitions may be replaced under the `compiling` lock. */
    char *definitions;
    _Atomic int64_t holders;
    uint64_t last_held; /* larger for a later one */
};

static _Atomic(gpu_kernel *) *bucket_of(gpu_state *state, const gpu_source *source, uint64_t key) {
    const uint64_t golden = UINT64_C(0x9e3779b97f4a7c15);
    const uint64_t mixed = (key ^ key >> 32 ^ (uintptr_t)source * golden) * golden;
    return &state->kernels[mixed >> (64 - GPU_KERNEL_BUCKET_BITS)];
}

static gpu_kernel *find(gpu_state *state, const gpu_source *source, uint64_t key, int group_size) {
    gpu_kernel *kernel = atomic_load_explicit(bucket_of(state, source, key), memory_order_acquire);
    while (kernel &&
           (kernel->key != key || kernel->source != source || kernel->group_size != group_size)) {
        kernel = kernel->next;
    }
    return kernel;
}

static void write_source(gpu_state *state, const gpu_kernel *kernel, gpu_text *text) {
    const gpu_source *source = kernel->source;
    gpu_text outline = {0};
    gpu_print(&outline, "/* %s */\n#define %s 1\n#define GROUP_SIZE %d\n%s", source->entry,
              state->driver->dialect, kernel->group_size,
              gpu_base(state)->has_float64 ? "#define GPU_FLOAT64 1\n" : "");
    gpu_print(&outline, "#include \"gpu/kernels/common/prelude.h\"\n");
    if (source->specialize)
        source->specialize(&outline, kernel->key, gpu_limits_of(gpu_base(state)));
    if (kernel->definitions) gpu_print(&outline, "%s", kernel->definitions);
    gpu_print(&outline, "\n#include \"%s\"\n", source->file);
    text->failed |= outline.failed;
    if (!outline.failed) gpu_expand(text, outline.data);
    free(outline.data);
}

/* The cache's key is the driver's identity, then the source. */
static gpu_outcome build(gpu_state *state, gpu_kernel *kernel, gpu_text *key, gpu_text *log) {
    const gpu_driver *driver = state->driver;
    const char *entry = kernel->source->entry;
    gpu_outcome outcome = driver->identify(&state->link, key);
    if (outcome.status) {
        if (key->data) gpu_print(log, "%s", key->data);
        return outcome;
    }
    const size_t source_start = key->length;
    write_source(state, kernel, key);
    if (key->failed) return GPU_NO_HOST_MEMORY;

    gpu_binary binary = gpu_cache_read(key);
    const bool loaded =
        binary.data && !driver->load(&state->link, binary, entry, &kernel->program).status;
    free(binary.data);
    if (loaded) return GPU_DONE;

    binary = (gpu_binary){0};
    core_count(gpu_base(state), TN_COUNTER_COMPILES, 1);
    outcome = driver->compile(&state->link, key->data + source_start, entry, &kernel->program,
                              gpu_cache_enabled() ? &binary : NULL, log);
    if (binary.data) gpu_cache_write(key, binary);
    free(binary.data);
    return outcome;
}

/* A kernel that is not in the table yet. `definitions` may be NULL. */
static gpu_kernel *make(gpu_state *state, const gpu_source *source, uint64_t key,
                        const char *definitions, int group_size) {
    gpu_text text = {0}, log = {0};
    gpu_outcome outcome = GPU_NO_HOST_MEMORY;
    gpu_kernel *kernel = malloc(sizeof *kernel);
    char *copy = definitions ? malloc(strlen(definitions) + 1) : NULL;
    if (copy) memcpy(copy, definitions, strlen(definitions) + 1);
    if (kernel && (copy || !definitions)) {
        *kernel = (gpu_kernel){
            .source = source, .key = key, .group_size = group_size, .definitions = copy};
        outcome = build(state, kernel, &text, &log);
        if (outcome.status == TN_ERROR_MEMORY && gpu_lock_and_make_room(state)) {
            free(text.data);
            free(log.data);
            text = log = (gpu_text){0};
            outcome = build(state, kernel, &text, &log);
        }
    }
    if (outcome.status) {
        char doing[128];
        snprintf(doing, sizeof doing, "cannot build the kernel %s", source->entry);
        gpu_report_in(state, doing, outcome, log.data ? log.data : "");
        free(copy);
        free(kernel);
        kernel = NULL;
    } else if (state->driver->finish_at_exit) {
        gpu_finish_at_exit();
    }
    free(text.data);
    free(log.data);
    return kernel;
}

static gpu_kernel *add(gpu_state *state, gpu_kernel *kernel) {
    if (!kernel) return NULL;
    _Atomic(gpu_kernel *) *bucket = bucket_of(state, kernel->source, kernel->key);
    kernel->next = *bucket;
    atomic_store_explicit(bucket, kernel, memory_order_release);
    return kernel;
}

static void destroy(gpu_state *state, gpu_kernel *kernel) {
    state->driver->unload(&state->link, kernel->program);
    free(kernel->definitions);
    free(kernel);
}

/* Launches of other kernels go on during a compile. */
static CORE_COLD const gpu_kernel *find_or_add(gpu_state *state, const gpu_source *source,
                                               uint64_t key, int group_size) {
    if (gpu_lock(state)) return NULL;
    gpu_unlock(state);
    os_lock_take(&state->compiling);
    const gpu_kernel *kernel = find(state, source, key, group_size);
    if (!kernel) kernel = add(state, make(state, source, key, NULL, group_size));
    os_lock_give(&state->compiling);
    return kernel;
}

const gpu_kernel *gpu_kernel_get(tn_device *device, const gpu_source *source, uint64_t key,
                                 int group_size) {
    gpu_state *state = gpu_state_of(device);
    const gpu_kernel *kernel = find(state, source, key, group_size);
    if (CORE_UNLIKELY(!kernel)) kernel = find_or_add(state, source, key, group_size);
    if (CORE_LIKELY(!kernel || kernel->program.largest_group >= group_size)) return kernel;
    gpu_note_misfit(device, source->entry, group_size, kernel->program.largest_group);
    return NULL;
}

/* Moves a new kernel into the place of an unused one, whose launches may still be queued. If the
 * wait for those fails the device is lost, and nothing on it will run again. */
static gpu_kernel *replace(gpu_state *state, gpu_kernel *unused, gpu_kernel *made) {
    if (!made) return NULL;
    os_lock_take(&state->lock);
    gpu_drain(state);
    gpu_unlock(state);
    const gpu_program program = unused->program;
    char *definitions = unused->definitions;
    unused->program = made->program;
    unused->definitions = made->definitions;
    made->program = program;
    made->definitions = definitions;
    destroy(state, made);
    return unused;
}

const gpu_kernel *gpu_kernel_hold(tn_device *device, const gpu_source *source,
                                  const char *definitions, int group_size) {
    gpu_state *state = gpu_state_of(device);
    if (gpu_lock(state)) return NULL;
    gpu_unlock(state);
    os_lock_take(&state->compiling);
    gpu_kernel *kernel = NULL, *unused = NULL;
    uint64_t count = 0, latest = 0;
    for (gpu_kernel *other; (other = find(state, source, count, group_size)); count++) {
        if (strcmp(other->definitions, definitions) == 0) kernel = other;
        if (other->holders == 0 && (!unused || other->last_held < unused->last_held))
            unused = other;
        if (other->last_held > latest) latest = other->last_held;
    }
    if (!kernel) {
        gpu_kernel *made = make(state, source, count, definitions, group_size);
        const uint64_t room =
            gpu_limits_of(device)->stressed ? STRESSED_SPARE_KERNELS : SPARE_KERNELS;
        kernel = unused && count >= room ? replace(state, unused, made) : add(state, made);
    }
    if (kernel) kernel->last_held = latest + 1;
    if (kernel && kernel->program.largest_group < group_size) {
        gpu_note_misfit(device, source->entry, group_size, kernel->program.largest_group);
        kernel = NULL;
    }
    if (kernel) kernel->holders++;
    os_lock_give(&state->compiling);
    return kernel;
}

void gpu_kernel_drop(const gpu_kernel *kernel) { ((gpu_kernel *)kernel)->holders--; }

void gpu_kernels_destroy(gpu_state *state) {
    for (size_t i = 0; i < CORE_COUNT(state->kernels); i++) {
        for (gpu_kernel *kernel = state->kernels[i], *next; kernel; kernel = next) {
            next = kernel->next;
            destroy(state, kernel);
        }
    }
}

tn_status gpu_launch(tn_device *device, const gpu_kernel *kernel, int64_t groups, size_t count,
                     const gpu_argument *arguments) {
    gpu_state *state = gpu_state_of(device);
    if (groups < 1 || groups > GPU_MAX_GROUPS || count > GPU_MAX_ARGUMENTS) {
        return core_fail(TN_ERROR_DEVICE,
                         "%s: the kernel %s cannot take %lld groups and %zu arguments",
                         device->name, kernel->source->entry, (long long)groups, count);
    }
    if (gpu_lock(state)) return core_failed();

    const void *values[2 * GPU_MAX_ARGUMENTS];
    size_t sizes[2 * GPU_MAX_ARGUMENTS], used = 0;
    uint64_t offsets[GPU_MAX_ARGUMENTS];
    const bool flat = state->driver->flat;
    for (size_t i = 0; i < count; i++) {
        const gpu_argument *argument = &arguments[i];
        if (argument->kind == GPU_VALUE) {
            values[used] = argument->data;
            sizes[used++] = argument->bytes;
            continue;
        }
        values[used] = flat ? (const void *)&argument->data
                            : (const void *)gpu_buffer_handle(state, argument->data);
        sizes[used++] = sizeof(void *);
        if (flat || argument->kind == GPU_BUFFER) continue;
        offsets[i] = gpu_offset_of(device, argument->data);
        values[used] = &offsets[i];
        sizes[used++] = sizeof offsets[i];
    }
    /* A driver may find the memory for a kernel's code and stacks only now. */
    gpu_outcome outcome;
    do {
        outcome = state->driver->launch(&state->link, kernel->program, (uint32_t)groups,
                                        (uint32_t)kernel->group_size, used, values, sizes);
    } while (CORE_UNLIKELY(outcome.status == TN_ERROR_MEMORY) && gpu_make_room(state));
    state->queued++;
    gpu_unlock(state);
    if (outcome.status) return gpu_report_in(state, kernel->source->entry, outcome, "");
    core_count(device, TN_COUNTER_LAUNCHES, 1);
    return TN_OK;
}
