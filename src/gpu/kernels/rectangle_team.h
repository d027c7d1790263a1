/* Copying a rectangle with the lanes of a GPU. Dense rows are stored as aligned packs, whatever the
 * source's alignment, and what is left at their two ends an element at a time. */

/* The loads that a lane has in flight before it stores. */
#define BATCH 4

/* A pack in `format`, from an address that is `misalignment` past a multiple of its size. */
FUNCTION gpu_bits load_unaligned(GLOBAL const char *at, uint32_t misalignment, uint32_t format,
                                 uint32_t element_format) {
    const uint32_t size = 1u << format;
    if (misalignment == 0) return load_bits(at, format);
    gpu_bits pack = {0, 0};
    if (size >= 4 && (element_format >= 2 || misalignment % 4 == 0)) {
#pragma unroll
        for (uint32_t k = 0; k < size / 4; k++) pack = repack(pack, 2, k, load_bits(at + 4 * k, 2));
    } else if (size == 16) {
        /* Three aligned words, shifted into place, and the bytes on either side of them. */
        GLOBAL const uint8_t *bytes = (GLOBAL const uint8_t *)at;
        const uint32_t lead = 4 - misalignment % 4, up = 8 * lead, down = 32 - up;
        GLOBAL const uint32_t *words = (GLOBAL const uint32_t *)(at + lead);
        const uint32_t a = words[0], b = words[1], c = words[2];
        const uint32_t head = bytes[0] | bytes[1] << 8 | bytes[2] << 16;
        const uint32_t tail = bytes[13] << 8 | bytes[14] << 16 | (uint32_t)bytes[15] << 24;
        pack = make_bits(join_words(head | a << up, a >> down | b << up),
                         join_words(b >> down | c << up, c >> down | tail));
    } else {
#pragma unroll
        for (int k = 0; k < PACK; k++) {
            pack = repack(pack, element_format, k,
                          load_bits(at + bytes_of(k, element_format), element_format));
        }
    }
    return pack;
}

/* How many elements of a row come before its first aligned pack. */
FUNCTION uint32_t head_of(const rectangle *area, GLOBAL const char *row) {
    return (0 - (uint32_t)(uint64_t)row) >> (TO_FORMAT(area) & GPU_SIZE_MASK) & (PACK - 1);
}

FUNCTION gpu_bits convert_pack(const rectangle *area, gpu_bits pack, int fills) {
    if (!CASTS && !fills) return pack;
    gpu_bits result = {0, 0};
#pragma unroll
    for (int k = 0; k < PACK; k++) {
        result = repack(result, TO_FORMAT(area), k,
                        fills ? area->fill : convert(area, unpack(pack, FROM_FORMAT(area), k)));
    }
    return result;
}

/* The aligned packs of one row: the loop that moves the bulk of large pieces. */
FUNCTION void copy_row(const rectangle *area, uint32_t lane, uint32_t lanes, uint32_t row) {
    const uint32_t to_format = pack_format(TO_FORMAT(area), PACK);
    const uint32_t from_format = pack_format(FROM_FORMAT(area), PACK);
    GLOBAL char *to = area->to.at + row * area->to.pitch;
    const uint32_t head = head_of(area, to), count = (area->columns - head) / PACK;
    GLOBAL const char *from =
        area->from.at + row * area->from.pitch + bytes_of(head, FROM_FORMAT(area));
    to += bytes_of(head, TO_FORMAT(area));
    const uint32_t misalignment = (uint32_t)(uint64_t)from & ((1u << from_format) - 1);
#pragma unroll 1
    for (uint32_t first = lane; first < count; first += BATCH * lanes) {
        gpu_bits loaded[BATCH];
#pragma unroll
        for (int n = 0; n < BATCH; n++) {
            const uint32_t pack = first + n * lanes;
            loaded[n] = make_bits(0, 0);
            if (pack < count)
                loaded[n] = load_unaligned(from + (pack << from_format), misalignment, from_format,
                                           FROM_FORMAT(area));
        }
#pragma unroll
        for (int n = 0; n < BATCH; n++) {
            const uint32_t pack = first + n * lanes;
            if (pack < count)
                store_bits(to + (pack << to_format), to_format, convert_pack(area, loaded[n], 0));
        }
    }
}

/* Visits `slots` places in each row: packs if `packed`, else elements. */
FUNCTION void copy_slots(const rectangle *area, uint32_t lane, uint32_t lanes, int packed,
                         int only_ends, uint32_t slots) {
    const uint32_t count = area->rows * slots, inverse = inverse_of(slots);
#pragma unroll 1
    for (uint32_t first = lane; first < count; first += BATCH * lanes) {
        GLOBAL char *targets[BATCH];
        gpu_bits loaded[BATCH];
#pragma unroll
        for (int n = 0; n < BATCH; n++) {
            const uint32_t slot = first + n * lanes;
            uint32_t row = quotient_of(slot, inverse);
            row -= row * slots > slot;
            GLOBAL char *to = area->to.at + row * area->to.pitch;
            const uint32_t head = head_of(area, to);
            uint32_t column = slot - row * slots, limit = area->columns;
            if (packed) column = head + column * PACK;
            if (only_ends && column < PACK) limit = head;
            if (only_ends && column >= PACK) column += head + (limit - head) / PACK * PACK - PACK;
            targets[n] = 0;
            loaded[n] = make_bits(0, 0);
            if (slot >= count || column + (packed ? PACK : 1) > limit) continue;
            GLOBAL const char *from = area->from.at + row * area->from.pitch;
            if (packed) {
                targets[n] = to + bytes_of(column, TO_FORMAT(area));
                if (!area->dtype) continue;
                const uint32_t format = pack_format(FROM_FORMAT(area), PACK);
                from += bytes_of(column, FROM_FORMAT(area));
                loaded[n] = load_unaligned(from, (uint32_t)(uint64_t)from & ((1u << format) - 1),
                                           format, FROM_FORMAT(area));
            } else {
                targets[n] = to + column * area->to.step;
                if (area->dtype)
                    loaded[n] = load_bits(from + column * area->from.step, FROM_FORMAT(area));
            }
        }
#pragma unroll
        for (int n = 0; n < BATCH; n++) {
            if (!targets[n]) continue;
            if (packed)
                store_bits(targets[n], pack_format(TO_FORMAT(area), PACK),
                           convert_pack(area, loaded[n], !area->dtype));
            else
                store_bits(targets[n], TO_FORMAT(area),
                           area->dtype ? convert(area, loaded[n]) : area->fill);
        }
    }
}

FUNCTION void copy_rectangle(const rectangle *area, uint32_t lane, uint32_t lanes) {
    int only_ends = 0;
#if FIXED
    const uint32_t size = (uint32_t)bytes_of(1, TO_FORMAT(area));
    const uint32_t spread =
        (uint32_t)(uint64_t)area->to.at | (area->rows > 1 ? (uint32_t)area->to.pitch : 0);
    const int has_ends = ((spread | area->columns * size) & (PACK * size - 1)) != 0;
    /* A complex number can lie so that no pack is aligned. */
    if (is_dense(area) && spread % size == 0 && (!has_ends || area->columns >= 4 * PACK)) {
        if (area->dtype && (area->rows == 1 || area->columns >= BATCH * PACK * lanes)) {
#pragma unroll 1
            for (uint32_t row = 0; row < area->rows; row++) copy_row(area, lane, lanes, row);
        } else {
            copy_slots(area, lane, lanes, 1, 0, area->columns / PACK);
        }
        if (!has_ends) return;
        only_ends = 1;
    }
#endif
    if (only_ends && lane >= area->rows * 2 * PACK) return;
    copy_slots(area, lane, lanes, 0, only_ends, only_ends ? 2 * PACK : area->columns);
}
