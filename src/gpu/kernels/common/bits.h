/* Moving elements as bits, and sharing out tasks. INDEX64 says whether indices have 64 bits.
 *
 * Formats, dtypes and accesses are plain arguments here. A general kernel passes what its job says,
 * and a specialised one passes constants, for which the compiler removes every choice. */
#include "gpu/kernels/common/jobs.h"

#ifndef INDEX64
#error "the plan must define INDEX64"
#elif INDEX64
typedef uint64_t index_type;
typedef int64_t offset_type;
#else
typedef uint32_t index_type;
typedef int32_t offset_type;
#endif

#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))
#define MAGNITUDE(x) GREATER(x, -(x))
#define NIBBLE(word, index) ((uint32_t)((word) >> 4 * (index)) & 15)

FUNCTION index_type first_task(const gpu_tasks *tasks) {
    return GROUP_ID * (index_type)tasks->share;
}
FUNCTION index_type end_of_tasks(const gpu_tasks *tasks) {
    return LESSER(first_task(tasks) + (index_type)tasks->share, (index_type)tasks->count);
}

FUNCTION gpu_bits make_bits(uint64_t low, uint64_t high) {
    const gpu_bits bits = {low, high};
    return bits;
}
FUNCTION uint64_t join_words(uint32_t low, uint32_t high) { return low | (uint64_t)high << 32; }

FUNCTION gpu_bits load_bits(GLOBAL const char *at, uint32_t format) {
    GLOBAL const uint32_t *words = (GLOBAL const uint32_t *)at;
    GLOBAL const uint64_t *longs = (GLOBAL const uint64_t *)at;
    if (format == 0) return make_bits(*(GLOBAL const uint8_t *)at, 0);
    if (format == 1) return make_bits(*(GLOBAL const uint16_t *)at, 0);
    if (format == 2) return make_bits(words[0], 0);
    if (format == 3) return make_bits(longs[0], 0);
    if (format == GPU_HALVES + 3) return make_bits(join_words(words[0], words[1]), 0);
    if (format == GPU_HALVES + 4) return make_bits(longs[0], longs[1]);
    const bytes16 all = *(GLOBAL const bytes16 *)at;
    return make_bits(join_words(all.x, all.y), join_words(all.z, all.w));
}

FUNCTION void store_bits(GLOBAL char *at, uint32_t format, gpu_bits bits) {
    GLOBAL uint32_t *words = (GLOBAL uint32_t *)at;
    GLOBAL uint64_t *longs = (GLOBAL uint64_t *)at;
    if (format == 0) {
        *(GLOBAL uint8_t *)at = (uint8_t)bits.low;
    } else if (format == 1) {
        *(GLOBAL uint16_t *)at = (uint16_t)bits.low;
    } else if (format == 2) {
        words[0] = (uint32_t)bits.low;
    } else if (format == 3) {
        longs[0] = bits.low;
    } else if (format == GPU_HALVES + 3) {
        words[0] = (uint32_t)bits.low;
        words[1] = (uint32_t)(bits.low >> 32);
    } else if (format == GPU_HALVES + 4) {
        longs[0] = bits.low;
        longs[1] = bits.high;
    } else {
        *(GLOBAL bytes16 *)at = MAKE_BYTES16((uint32_t)bits.low, (uint32_t)(bits.low >> 32),
                                             (uint32_t)bits.high, (uint32_t)(bits.high >> 32));
    }
}

/* The distance in bytes of an offset in elements. */
FUNCTION int64_t bytes_of(int64_t offset, uint32_t format) {
    return offset * (1 << (format & GPU_SIZE_MASK));
}

/* Element k of a pack. */
FUNCTION gpu_bits unpack(gpu_bits pack, uint32_t format, int k) {
    const uint32_t size = 8u << (format & GPU_SIZE_MASK), bit = k * size;
    if (size == 128) return pack;
    return make_bits(
        ((bit < 64 ? pack.low : pack.high) >> bit % 64) & (~(uint64_t)0 >> (64 - size)), 0);
}

/* The pack with element k, which was 0, set. */
FUNCTION gpu_bits repack(gpu_bits pack, uint32_t format, int k, gpu_bits element) {
    const uint32_t bit = k * (8u << (format & GPU_SIZE_MASK));
    if ((format & GPU_SIZE_MASK) == 4) return element;
    const uint64_t moved = element.low << bit % 64;
    return bit < 64 ? make_bits(pack.low | moved, pack.high)
                    : make_bits(pack.low, pack.high | moved);
}

/* The format of an aligned pack of `count` elements, a power of two. */
FUNCTION uint32_t pack_format(uint32_t format, int count) {
    return (format & GPU_SIZE_MASK) + (count > 1) + (count > 2) + (count > 4) + (count > 8);
}

FUNCTION offset_type step_of(uint32_t access, int64_t step) {
    if (access == GPU_ADJACENT || access == GPU_PACKED) return 1;
    return access == GPU_REPEATED ? 0 : (offset_type)step;
}

#define MOST_ELEMENTS 16

/* `count` elements, up to MOST_ELEMENTS, `step` apart. */
FUNCTION void load_many(gpu_bits *elements, int count, GLOBAL const char *base, offset_type offset,
                        int64_t step, uint32_t format, uint32_t access) {
    GLOBAL const char *at = base + bytes_of(offset, format);
    gpu_bits pack = {0, 0};
    if (access == GPU_PACKED) pack = load_bits(at, pack_format(format, count));
#pragma unroll
    for (int k = 0; k < MOST_ELEMENTS; k++) {
        if (k >= count) continue;
        elements[k] = access == GPU_PACKED
                          ? unpack(pack, format, k)
                          : load_bits(at + bytes_of(k * step_of(access, step), format), format);
    }
}

FUNCTION void store_many(const gpu_bits *elements, int count, GLOBAL char *base, offset_type offset,
                         int64_t step, uint32_t format, uint32_t access) {
    GLOBAL char *at = base + bytes_of(offset, format);
    gpu_bits pack = {0, 0};
#pragma unroll
    for (int k = 0; k < count; k++) {
        if (access == GPU_PACKED)
            pack = repack(pack, format, k, elements[k]);
        else
            store_bits(at + bytes_of(k * step_of(access, step), format), format, elements[k]);
    }
    if (access == GPU_PACKED) store_bits(at, pack_format(format, count), pack);
}

/* Local memory holds an element as `words` 32-bit words, `plane` apart, so that neighbouring lanes
 * meet different banks whatever the element's size. */
FUNCTION void put_local(LOCAL uint32_t *at, int words, int plane, gpu_bits bits) {
#pragma unroll
    for (int k = 0; k < words; k++) at[k * plane] = (uint32_t)unpack(bits, 2, k).low;
}

FUNCTION gpu_bits get_local(LOCAL const uint32_t *at, int words, int plane) {
    gpu_bits bits = {0, 0};
#pragma unroll
    for (int k = 0; k < words; k++) bits = repack(bits, 2, k, make_bits(at[k * plane], 0));
    return bits;
}
