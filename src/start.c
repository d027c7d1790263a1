/* Starting the library, and finding devices. This is the one file that knows every back end. */
#include "core/error.h"
#include "core/pool.h"
#include "core/settings.h"
#include "cpu/runtime/cpu.h"
#include "gpu/gpu.h"
#include "io/io.h"
#include "os/threads.h"

#include <stdio.h>
#include <string.h>

static const struct {
    const char *name;
    core_family family;
    size_t driver; /* its component */
} families[] = {{"cuda", CORE_CUDA, 0}, {"opencl", CORE_OPENCL, 3}};

static os_once start_once = OS_ONCE_INIT;
static atomic_bool started;
static char start_failure[512];

static void start(void) {
    if (core_settings_start() || cpu_start()) {
        snprintf(start_failure, sizeof start_failure, "%s", tn_error_message());
    } else {
        started = true;
    }
}

tn_device *tn_cpu(void) {
    if (CORE_LIKELY(atomic_load_explicit(&started, memory_order_acquire))) return &core_host;
    os_run_once(&start_once, start);
    if (started) return &core_host;
    core_fail(TN_ERROR_VALUE, "%s", start_failure);
    return NULL;
}

size_t tn_device_count(void) {
    return tn_cpu() ? 1 + gpu_device_count(CORE_CUDA) + gpu_device_count(CORE_OPENCL) : 0;
}

tn_device *tn_device_at(size_t index) {
    if (!tn_cpu()) return NULL;
    if (index == 0) return &core_host;
    size_t rest = index - 1;
    for (size_t i = 0; i < CORE_COUNT(families); i++) {
        const size_t count = gpu_device_count(families[i].family);
        if (rest < count) return gpu_device_at(families[i].family, rest);
        rest -= count;
    }
    core_fail(TN_ERROR_INDEX, "device_at: index is %zu, but there are %zu devices", index,
              tn_device_count());
    return NULL;
}

/* The first real accelerator: an OpenCL device that is the CPU is slower than the CPU back end. */
static tn_device *best_device(void) {
    for (size_t i = 0; i < CORE_COUNT(families); i++) {
        for (size_t index = 0; index < gpu_device_count(families[i].family); index++) {
            tn_device *device = gpu_device_at(families[i].family, index);
            if (device->accelerator) return device;
        }
    }
    return &core_host;
}

static tn_device *find_in_family(size_t i, const char *name) {
    const size_t count = gpu_device_count(families[i].family);
    for (size_t index = 0; index < count; index++) {
        tn_device *device = gpu_device_at(families[i].family, index);
        if (strcmp(name, families[i].name) == 0 || strcmp(name, device->name) == 0) return device;
    }
    if (count == 0) {
        core_fail(TN_ERROR_DEVICE, "device_find: there is no '%s': %s", name,
                  gpu_component(families[i].driver).detail);
    } else {
        core_fail(TN_ERROR_DEVICE, "device_find: there is no '%s'; the last is %s:%zu", name,
                  families[i].name, count - 1);
    }
    return NULL;
}

tn_device *tn_device_find(const char *name) {
    if (!tn_cpu()) return NULL;
    if (!name) {
        core_fail(TN_ERROR_VALUE, "device_find: name is NULL");
        return NULL;
    }
    if (strcmp(name, "cpu") == 0) return &core_host;
    if (strcmp(name, "best") == 0) return best_device();
    for (size_t i = 0; i < CORE_COUNT(families); i++) {
        const size_t length = strlen(families[i].name);
        if (strncmp(name, families[i].name, length) != 0) continue;
        const char *rest = name + length;
        const bool numbered =
            rest[0] == ':' && rest[1] && !rest[1 + strspn(rest + 1, "0123456789")];
        if (!*rest || numbered) return find_in_family(i, name);
    }
    core_fail(
        TN_ERROR_VALUE,
        "device_find: '%s' is not a device name; use cpu, cuda, cuda:N, opencl, opencl:N or best",
        name);
    return NULL;
}

tn_device *tn_device_adopt(const char *backend, void *context, void *queue) {
    if (!tn_cpu()) return NULL;
    for (size_t i = 0; backend && i < CORE_COUNT(families); i++) {
        if (strcmp(backend, families[i].name) == 0)
            return gpu_adopt(families[i].family, context, queue);
    }
    core_fail(TN_ERROR_VALUE, "device_adopt: backend is '%s', but must be cuda or opencl",
              backend ? backend : "NULL");
    return NULL;
}

enum { LAPACK_COMPONENT = GPU_COMPONENT_COUNT + 1 + IO_COMPONENT_COUNT };

size_t tn_component_count(void) { return LAPACK_COMPONENT + 1; }

static core_component component_at(const char *function, size_t index) {
    if (index >= tn_component_count()) {
        core_fail(TN_ERROR_INDEX, "%s: index is %zu, but there are %zu components", function, index,
                  tn_component_count());
    } else if (tn_cpu()) {
        if (index < GPU_COMPONENT_COUNT) return gpu_component(index);
        if (index == LAPACK_COMPONENT) return cpu_lapack_component();
        return index == GPU_COMPONENT_COUNT ? cpu_component()
                                            : io_component(index - GPU_COMPONENT_COUNT - 1);
    }
    return (core_component){NULL, false, NULL};
}

const char *tn_component_name(size_t index) { return component_at("component_name", index).name; }
bool tn_component_found(size_t index) { return component_at("component_found", index).found; }
const char *tn_component_detail(size_t index) {
    return component_at("component_detail", index).detail;
}

static tn_status check_setting(const char *function, tn_setting setting) {
    if (!tn_cpu()) return core_failed();
    if (setting >= 0 && setting < CORE_SETTING_COUNT) return TN_OK;
    return core_fail(TN_ERROR_VALUE, "%s: %d is not a setting", function, setting);
}

tn_status tn_configure(tn_setting setting, int64_t value) {
    if (check_setting("configure", setting) || core_settings_change(setting, value))
        return core_failed();
    if (setting == TN_SETTING_CACHE_BYTES) {
        core_pool_trim(value);
        gpu_limit_caches();
    }
    return TN_OK;
}

int64_t tn_configured(tn_setting setting) {
    return check_setting("configured", setting) ? -1 : core_setting(setting);
}
