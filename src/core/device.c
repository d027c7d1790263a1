/* What any device can be asked, and the references of adopted ones. */
#include "core/device.h"

#include "core/dtype.h"
#include "core/error.h"
#include "core/loops.h"
#include "core/pool.h"

tn_device core_host = {.family = CORE_CPU, .has_float64 = true, .name = "cpu"};
core_loop_table core_loops;

void core_device_retain(tn_device *device) {
    if (device->adopted) device->references++;
}

void core_device_release(tn_device *device) {
    if (device->adopted && --device->references == 0) device->backend->destroy(device);
}

tn_dtype core_device_dtype(const tn_device *device, tn_dtype dtype) {
    if (device->has_float64) return dtype;
    if (dtype == TN_FLOAT64) return TN_FLOAT32;
    return dtype == TN_COMPLEX128 ? TN_COMPLEX64 : dtype;
}

tn_status core_check_device_dtype(const char *function, const tn_device *device, tn_dtype dtype) {
    if (core_check_dtype(function, dtype)) return core_failed();
    if (core_device_dtype(device, dtype) == dtype) return TN_OK;
    return core_fail(TN_ERROR_UNSUPPORTED, "%s: device %s has no %s", function, device->name,
                     core_dtype_name(dtype));
}

static bool present(const char *function, const tn_device *device) {
    if (!device) core_fail_null(function, "device");
    return device != NULL;
}

const char *tn_device_name(const tn_device *device) {
    return present("device_name", device) ? device->name : NULL;
}

const char *tn_device_description(const tn_device *device) {
    return present("device_description", device) ? device->description : NULL;
}

int64_t tn_device_memory(const tn_device *device) {
    return present("device_memory", device) ? device->memory_bytes : -1;
}

bool tn_device_supports(const tn_device *device, tn_dtype dtype) {
    return present("device_supports", device) && core_dtype_valid(dtype) &&
           core_device_dtype(device, dtype) == dtype;
}

tn_status tn_synchronize(tn_device *device) {
    if (!device) return core_fail_null("synchronize", "device");
    return core_on_host(device) ? TN_OK : device->backend->synchronize(device);
}

void tn_device_release(tn_device *device) {
    if (device) core_device_release(device);
}

typedef struct {
    void *context, *queue;
} handles;

static handles handles_of(const char *function, tn_device *device) {
    handles found = {NULL, NULL};
    if (!present(function, device) || core_on_host(device)) return found;
    return device->backend->handles(device, &found.context, &found.queue) ? (handles){NULL, NULL}
                                                                          : found;
}

void *tn_device_context(tn_device *device) { return handles_of("device_context", device).context; }
void *tn_device_queue(tn_device *device) { return handles_of("device_queue", device).queue; }

tn_status tn_device_precede(tn_device *device, void *queue) {
    if (!device) return core_fail_null("device_precede", "device");
    return core_on_host(device) ? TN_OK : device->backend->precede(device, queue);
}

tn_status tn_device_follow(tn_device *device, void *queue) {
    if (!device) return core_fail_null("device_follow", "device");
    return core_on_host(device) ? TN_OK : device->backend->follow(device, queue);
}

int64_t tn_device_counter(const tn_device *device, tn_counter counter) {
    if (!present("device_counter", device)) return -1;
    if (counter < 0 || counter >= CORE_COUNTER_COUNT) {
        core_fail(TN_ERROR_VALUE, "device_counter: %d is not a counter", counter);
        return -1;
    }
    return core_on_host(device) ? core_pool_counter(counter) : device->counters[counter];
}

tn_status tn_device_trim(tn_device *device) {
    if (!device) return core_fail_null("device_trim", "device");
    const tn_status status = device->backend->trim(device, 0);
    if (core_on_host(device)) core_pool_trim(0);
    return status;
}
