/* Moves an array's elements between a device and a stream, a chunk at a time. On the CPU they are
 * read straight into the result and made native there. GPU arrays and strided saves go through one
 * chunk of host memory, so a load or a save needs little beyond the array. */
#include "io/common/stream.h"

#include "core/pool.h"
#include "core/recorder.h"

#include <inttypes.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "elements are written as they lie");

static size_t next_chunk(size_t left) { return left < IO_CHUNK_BYTES ? left : IO_CHUNK_BYTES; }

tn_status io_expect(io_source *source, int64_t bytes) {
    return bytes > source->left && source->extend ? source->extend(source, bytes) : TN_OK;
}

tn_status io_read(io_source *source, void *to, size_t bytes) {
    if (io_expect(source, (int64_t)bytes)) return core_failed();
    if (bytes > (uint64_t)source->left)
        return io_refuse(&source->place,
                         " is cut short: %zu more bytes are due, but %" PRId64 " follow", bytes,
                         source->left);
    tn_status status = TN_OK;
    for (size_t at = 0; at < bytes && !status; at += IO_CHUNK_BYTES) {
        source->left -= (int64_t)next_chunk(bytes - at);
        status = source->read(source, (char *)to + at, next_chunk(bytes - at));
    }
    return status;
}

tn_status io_write(io_sink *sink, const void *from, size_t bytes) {
    tn_status status = TN_OK;
    for (size_t at = 0; at < bytes && !status; at += IO_CHUNK_BYTES)
        status = sink->write(sink, (const char *)from + at, next_chunk(bytes - at));
    return status;
}

uint64_t io_little_endian(const void *bytes, size_t count) {
    uint64_t value = 0;
    while (count--) value = value << 8 | ((const unsigned char *)bytes)[count];
    return value;
}

tn_status io_stored_bytes(int64_t *bytes, const io_stored *stored, const io_place *place) {
    bool empty = false;
    *bytes = core_item_size(stored->dtype);
    for (int axis = 0; axis < stored->ndim; axis++) {
        empty |= stored->shape[axis] == 0;
        if (__builtin_mul_overflow(*bytes, core_max(stored->shape[axis], 1), bytes))
            return io_refuse(place, " has shape %s, whose size overflows 64 bits",
                             core_shape_text(stored->ndim, stored->shape).text);
    }
    if (empty) *bytes = 0;
    return TN_OK;
}

/* Makes stored elements native: bools become 0 or 1, and big-endian parts are turned round. */
static void make_native(void *data, size_t bytes, const io_stored *stored) {
    uint8_t *u8 = data;
    uint16_t *u16 = data;
    uint32_t *u32 = data;
    uint64_t *u64 = data;
    if (stored->dtype == TN_BOOL)
        for (size_t i = 0; i < bytes; i++) u8[i] = u8[i] != 0;
    int64_t part = stored->big_endian ? core_item_size(core_real_dtype(stored->dtype)) : 1;
    if (part == 2)
        for (size_t i = 0; i < bytes / 2; i++) u16[i] = __builtin_bswap16(u16[i]);
    if (part == 4)
        for (size_t i = 0; i < bytes / 4; i++) u32[i] = __builtin_bswap32(u32[i]);
    if (part == 8)
        for (size_t i = 0; i < bytes / 8; i++) u64[i] = __builtin_bswap64(u64[i]);
}

/* Bytes [offset, offset + bytes) of a dense array, as a 1-d view. */
static tn_array *stretch_of(const tn_array *x, size_t offset, size_t bytes) {
    core_layout layout = {.data = x->data + offset, .dtype = x->dtype, .ndim = 1};
    layout.shape[0] = (int64_t)bytes / core_item_size(x->dtype);
    layout.strides[0] = 1;
    return core_view(x, &layout);
}

static tn_status fill(tn_array *x, size_t bytes, io_source *source, const io_stored *stored) {
    tn_array *staging = NULL;
    if (!core_on_host(x->device) && bytes > 0) {
        int64_t count = (int64_t)next_chunk(bytes) / core_item_size(x->dtype);
        staging = tn_empty(1, &count, x->dtype, TN_ROW_MAJOR, tn_cpu());
        if (!staging) return core_failed();
    }
    tn_status status = TN_OK;
    for (size_t at = 0; at < bytes && !status; at += IO_CHUNK_BYTES) {
        size_t count = next_chunk(bytes - at);
        char *chunk = staging ? staging->data : x->data + at;
        if ((status = io_read(source, chunk, count))) break;
        make_native(chunk, count, stored);
        if (!staging) continue;
        tn_array *to = stretch_of(x, at, count), *from = stretch_of(staging, 0, count);
        status = tn_assign(to, from);
        tn_release(to);
        tn_release(from);
    }
    tn_release(staging);
    return status;
}

tn_array *io_read_elements(io_source *source, const io_stored *stored, tn_device *device) {
    int64_t bytes;
    if (io_stored_bytes(&bytes, stored, &source->place) || io_expect(source, bytes)) return NULL;
    if (bytes > source->left) {
        io_refuse(&source->place,
                  " is cut short: %s of shape %s needs %" PRId64 " bytes, but %" PRId64 " follow",
                  core_dtype_name(stored->dtype), core_shape_text(stored->ndim, stored->shape).text,
                  bytes, source->left);
        return NULL;
    }
    tn_array *x = core_array_in_order(source->place.text, stored->ndim, stored->shape,
                                      stored->dtype, stored->order, device);
    if (!x) return NULL;
    core_note_filled(x);
    core_recorder *recorder = core_pause();
    const tn_status status = fill(x, (size_t)bytes, source, stored);
    core_resume(recorder);
    if (status) tn_release(x);
    return status ? NULL : x;
}

/* Writes x through a buffer of `room` bytes, cut along its outermost axis while it is larger. */
// NOLINTNEXTLINE(misc-no-recursion): each call has fewer axes, or fits the buffer
static tn_status write_through(io_sink *sink, const tn_array *x, tn_order order, char *buffer,
                               int64_t room) {
    if (!x) return core_failed();
    int64_t bytes = x->size * core_item_size(x->dtype);
    if (bytes <= room) {
        tn_status status = tn_to_host(buffer, (size_t)bytes, x, order);
        return status ? status : io_write(sink, buffer, (size_t)bytes);
    }
    int axis = order == TN_ROW_MAJOR ? 0 : x->ndim - 1;
    int64_t extent = core_shape(x)[axis], slices = room / (bytes / extent);
    tn_status status = TN_OK;
    for (int64_t at = 0; at < extent && !status; at += core_max(slices, 1)) {
        tn_array *part = slices ? tn_slice(x, axis, at, at + slices, 1) : tn_select(x, axis, at);
        status = write_through(sink, part, order, buffer, room);
        tn_release(part);
    }
    return status;
}

tn_status io_write_elements(io_sink *sink, const tn_array *x, tn_order order) {
    size_t bytes = (size_t)(x->size * core_item_size(x->dtype));
    bool dense = x->flags & (order == TN_ROW_MAJOR ? CORE_ROW_MAJOR : CORE_COLUMN_MAJOR);
    if (bytes == 0 || (dense && core_on_host(x->device))) return io_write(sink, x->data, bytes);
    size_t room = next_chunk(bytes);
    char *buffer = core_allocate(room);
    if (!buffer) return core_failed();
    tn_status status = write_through(sink, x, order, buffer, (int64_t)room);
    core_free(buffer, room);
    return status;
}
