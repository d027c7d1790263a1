/* Lists and adopts GPUs, and sees them through a fork and an exit. A forked child takes no lock of
 * a driver that its parent loaded, and gets an error. */
#include "gpu/gpu.h"

#include "core/settings.h"
#include "gpu/formula/formula.h"
#include "gpu/plans/plans.h"
#include "gpu/runtime/fitting.h"
#include "gpu/runtime/memory.h"
#include "gpu/runtime/state.h"
#include "os/system.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A driver and its devices. */
typedef struct {
    const gpu_driver *driver;
    core_family family;
    const char *component;
    atomic_bool started; /* loading has begun */
    bool forked;
    os_lock lock;
    atomic_bool listed; /* the next three are final */
    size_t count;
    gpu_state **devices;
    char detail[GPU_DETAIL_BYTES];
    LIST_HEAD(, gpu_state) all; /* adopted ones too; under the lock */
} fleet;

static fleet fleets[] = {
    {&gpu_cuda_driver, CORE_CUDA, "CUDA driver", .lock = OS_LOCK_INIT},
    {&gpu_opencl_driver, CORE_OPENCL, "OpenCL", .lock = OS_LOCK_INIT},
};

/* Whether TN_SETTING_CACHE_BYTES is the program's choice, and not the host's default. */
static atomic_bool cache_limit_chosen;

static fleet *fleet_of(core_family family) { return &fleets[family - CORE_CUDA]; }

static void destroy(tn_device *device);

/* Defines fitted_map, fitted_reduce and so on, which run gpu_map, gpu_reduce and so on. */
#define FITTED(entry, type)                                                                        \
    static tn_status run_##entry(tn_device *device, const void *plan) {                            \
        return gpu_##entry(device, plan);                                                          \
    }                                                                                              \
    static tn_status fitted_##entry(tn_device *device, const type *plan) {                         \
        return gpu_run_fitted(device, run_##entry, plan);                                          \
    }
FITTED(map, plan_map)
FITTED(reduce, plan_reduce)
FITTED(scan, plan_scan)
FITTED(pieces, plan_pieces)
FITTED(gemm, plan_gemm)
FITTED(gather, plan_indexed)
FITTED(scatter, plan_indexed)
FITTED(compact, plan_compact)
FITTED(sort, plan_sort)
FITTED(search, plan_search)
FITTED(linalg, struct plan_linalg)
FITTED(top, struct plan_top)
FITTED(segments, struct plan_segments)
FITTED(grouped, struct plan_grouped)
FITTED(combine, struct plan_combine)
FITTED(fft, struct plan_fft)

static const core_backend backend = {
    .map = fitted_map,
    .reduce = fitted_reduce,
    .scan = fitted_scan,
    .pieces = fitted_pieces,
    .gemm = fitted_gemm,
    .gather = fitted_gather,
    .scatter = fitted_scatter,
    .compact = fitted_compact,
    .sort = fitted_sort,
    .search = fitted_search,
    .linalg = fitted_linalg,
    .top = fitted_top,
    .segments = fitted_segments,
    .grouped = fitted_grouped,
    .combine = fitted_combine,
    .fft = fitted_fft,
    .formula = gpu_formula,
    .prepare_formula = gpu_prepare_formula,
    .unprepare_formula = gpu_unprepare_formula,
    .folding = gpu_folding,
    .prepare = gpu_prepare,
    .unprepare = gpu_unprepare,
    .allocate = gpu_allocate,
    .wrap = gpu_wrap,
    .free = gpu_free,
    .describe = gpu_describe,
    .upload = gpu_upload,
    .download = gpu_download,
    .copy_in = gpu_copy_in,
    .copy_out = gpu_copy_out,
    .copy_across = gpu_copy_across,
    .synchronize = gpu_synchronize,
    .precede = gpu_precede,
    .follow = gpu_follow,
    .trim = gpu_trim,
    .handles = gpu_handles,
    .destroy = destroy,
};

/* ---- The process */

/* A child touches no lock of a forked fleet, so none is taken before the fork. */
static void after_fork(void) {
    for (size_t i = 0; i < CORE_COUNT(fleets); i++) fleets[i].forked = fleets[i].started;
}

static void watch_forks(void) { os_watch_forks(NULL, NULL, after_fork); }

static void finish_queues(void) {
    for (size_t i = 0; i < CORE_COUNT(fleets); i++) {
        fleet *f = &fleets[i];
        if (!f->driver->finish_at_exit || !f->listed || f->forked) continue;
        os_lock_take(&f->lock);
        gpu_state *state;
        LIST_FOREACH(state, &f->all, sibling) {
            if (state->open) f->driver->finish(&state->link);
        }
        os_lock_give(&f->lock);
    }
}

void gpu_finish_at_exit(void) { os_at_exit(finish_queues); }

/* ---- Making devices */

/* TENON_TEST lists ways to make a device behave like another, for Tenon's own tests. */
static bool test_asks(const char *word) {
    const char *words = os_trusted_variable("TENON_TEST");
    return words && strstr(words, word);
}

static gpu_state *new_state(fleet *f) {
    gpu_state *state = calloc(1, sizeof *state);
    if (!state) return NULL;
    tn_device *device = gpu_base(state);
    device->backend = &backend;
    device->family = f->family;
    snprintf(device->name, sizeof device->name, "%s", f->driver->name);
    state->driver = f->driver;
    state->forked = &f->forked;
    state->compiling = state->lock = (os_lock)OS_LOCK_INIT;
    gpu_slabs_start(&state->slabs);
    TAILQ_INIT(&state->retired);
    TAILQ_INIT(&state->exports.blocks);
    TAILQ_INIT(&state->pages);
    return state;
}

/* Fills in the hardware that has the device's ordinal. */
static gpu_outcome probe(gpu_state *state) {
    gpu_link *link = &state->link;
    tn_device *device = gpu_base(state);
    snprintf(device->name, sizeof device->name, "%s:%d", state->driver->name, device->ordinal);
    const gpu_outcome outcome = state->driver->probe(link);
    link->largest_buffer -= link->largest_buffer % GPU_ALIGNMENT;
    state->separate_buffers = test_asks("separate-buffers");
    link->device.limits.stressed = test_asks("wide-indices");
    if (test_asks("no-float64")) device->has_float64 = false;
    if (test_asks("cpu-shapes") && !state->driver->flat) link->device.limits.cpu_like = true;
    if (test_asks("gpu-shapes")) {
        link->device.limits.cpu_like = false;
        link->device.limits.vector_bytes = 16;
    }
    return outcome;
}

static gpu_outcome list_next(fleet *f) {
    gpu_state *state = new_state(f);
    if (!state) return GPU_NO_HOST_MEMORY;
    gpu_base(state)->ordinal = (int)f->count;
    const gpu_outcome outcome = probe(state);
    if (outcome.status) {
        free(state);
        return outcome;
    }
    f->devices[f->count++] = state;
    LIST_INSERT_HEAD(&f->all, state, sibling);
    return GPU_DONE;
}

static void list_devices(fleet *f) {
    const size_t count = f->driver->start(f->detail);
    if (count == 0) return;
    f->devices = calloc(count, sizeof(gpu_state *));
    gpu_outcome outcome = f->devices ? GPU_DONE : GPU_NO_HOST_MEMORY;
    while (!outcome.status && f->count < count) outcome = list_next(f);
    if (f->driver->finish_at_exit) gpu_finish_at_exit();
    if (!outcome.status) return;
    char words[GPU_DETAIL_BYTES / 2] = "";
    if (outcome.code) f->driver->explain(outcome.code, words, sizeof words);
    snprintf(f->detail, sizeof f->detail, "cannot list device %zu: %s%s%s", f->count, outcome.what,
             outcome.code ? " failed with " : "", words);
}

static fleet *listed_fleet(core_family family) {
    static os_once once = OS_ONCE_INIT;
    fleet *f = fleet_of(family);
    if (f->listed || f->forked) return f;
    os_run_once(&once, watch_forks);
    f->started = true;
    const char *cache_bytes = getenv("TENON_CACHE_BYTES");
    if (cache_bytes && *cache_bytes) cache_limit_chosen = true;
    os_lock_take(&f->lock);
    if (!f->listed) list_devices(f);
    f->listed = true;
    os_lock_give(&f->lock);
    return f;
}

size_t gpu_device_count(core_family family) { return listed_fleet(family)->count; }

tn_device *gpu_device_at(core_family family, size_t index) {
    return gpu_base(listed_fleet(family)->devices[index]);
}

tn_device *gpu_adopt(core_family family, void *context, void *queue) {
    fleet *f = listed_fleet(family);
    if (f->count == 0 || f->forked) {
        core_fail(TN_ERROR_DEVICE, "device_adopt: no %s device can be used: %s", f->driver->name,
                  f->forked ? "the driver was loaded before a fork" : f->detail);
        return NULL;
    }
    gpu_state *state = new_state(f);
    if (!state) {
        core_fail(TN_ERROR_MEMORY, "device_adopt: out of host memory");
        return NULL;
    }
    state->link.native = (gpu_native){.context = context, .queue = queue};
    gpu_outcome outcome = f->driver->adopt(&state->link);
    if (!outcome.status) {
        outcome = probe(state);
        if (outcome.status) f->driver->abandon(&state->link);
    }
    if (outcome.status) {
        gpu_report_in(state, "cannot adopt the context and queue", outcome, "");
        free(state);
        return NULL;
    }
    state->open = true;
    gpu_base(state)->adopted = true;
    gpu_base(state)->references = 1;
    os_lock_take(&f->lock);
    LIST_INSERT_HEAD(&f->all, state, sibling);
    os_lock_give(&f->lock);
    return gpu_base(state);
}

static void destroy(tn_device *device) {
    gpu_state *state = gpu_state_of(device);
    fleet *f = fleet_of(device->family);
    if (f->forked) return;
    os_lock_take(&f->lock);
    LIST_REMOVE(state, sibling);
    os_lock_give(&f->lock);

    gpu_drain(state);
    gpu_trim(device, 0);
    gpu_kernels_destroy(state);
    const gpu_native *native = &state->link.native;
    if (native->destroy && !(f->driver->enter && f->driver->enter(&state->link).status)) {
        native->destroy(native->state);
        if (f->driver->leave) f->driver->leave(&state->link);
    }
    f->driver->abandon(&state->link);
    free(state->buffers.slots);
    free(state);
}

/* Half of a GPU holds the temporaries of any loop whose operands fill the rest, and leaves room for
 * other libraries, which cannot ask for the cache back. */
size_t gpu_cache_limit(gpu_state *state) {
    const tn_device *device = gpu_base(state);
    const int64_t setting = core_setting(TN_SETTING_CACHE_BYTES);
    if (cache_limit_chosen || !device->accelerator) return (size_t)setting;
    return (size_t)core_max(setting, device->memory_bytes / 2);
}

void gpu_limit_caches(void) {
    cache_limit_chosen = true;
    for (size_t i = 0; i < CORE_COUNT(fleets); i++) {
        fleet *f = &fleets[i];
        if (!f->listed || f->forked) continue;
        os_lock_take(&f->lock);
        gpu_state *state;
        LIST_FOREACH(state, &f->all, sibling) gpu_limit_cache(state);
        os_lock_give(&f->lock);
    }
}

static core_component driver_component(core_family family) {
    const fleet *f = listed_fleet(family);
    return (core_component){f->component, f->count > 0, f->detail};
}

core_component gpu_component(size_t index) {
    const core_component cuda = index <= 2 ? driver_component(CORE_CUDA) : (core_component){0};
    switch (index) {
    case 0: return cuda;
    case 1: return gpu_nvrtc_component(); /* which one suits depends on the driver */
    case 2: return gpu_cublas_component();
    case 3: return driver_component(CORE_OPENCL);
    default: return gpu_clblast_component();
    }
}
