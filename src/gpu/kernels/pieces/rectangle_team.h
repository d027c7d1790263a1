/* Copying a rectangle with the lanes of a GPU. Dense rows are stored as aligned packs, whatever the
 * source's alignment, and what is left at their two ends an element at a time. */
#include "gpu/kernels/pieces/packs.h"

/* The loads that a lane has in flight before it stores. */
#define BATCH 4

/* With pieces of several dtypes, a second loop of packs would take too long to compile. */
#if CASTS && !PIECE_DTYPE
#define HAS_ROW_LOOP 0
#else
#define HAS_ROW_LOOP 1
#endif

/* The columns at each end of a row that its packs leave out, so that the words in which they are
 * read lie within the row. */
FUNCTION uint32_t margin_of(const rectangle *area) {
    const uint32_t from_shift = FROM_FORMAT(area) & GPU_SIZE_MASK;
    const uint32_t to_shift = TO_FORMAT(area) & GPU_SIZE_MASK;
    if (from_shift >= 2 || !area->dtype) return 0;
    const uint32_t head = (0 - (uint32_t)(uint64_t)area->to.at) >> to_shift & (PACK - 1);
    uint32_t skew = ((uint32_t)(uint64_t)area->from.at + (head << from_shift)) % 4;
    if (area->rows > 1)
        skew |= (uint32_t)area->from.pitch % 4 | ((uint32_t)area->to.pitch >> to_shift) % PACK;
    return skew ? 3 >> from_shift : 0;
}

/* How many elements of a row come before its first aligned pack. */
FUNCTION uint32_t head_of(const rectangle *area, GLOBAL const char *row, uint32_t margin) {
    const uint32_t before = (0 - (uint32_t)(uint64_t)row) >> (TO_FORMAT(area) & GPU_SIZE_MASK);
    return margin + ((before - margin) & (PACK - 1));
}

/* The aligned packs of one row: the loop that moves the bulk of large pieces. */
FUNCTION void copy_row(const rectangle *area, uint32_t lane, uint32_t lanes, uint32_t row,
                       uint32_t margin) {
    const uint32_t to_format = pack_format(TO_FORMAT(area), PACK);
    const uint32_t from_format = pack_format(FROM_FORMAT(area), PACK);
    GLOBAL char *to = area->to.at + row * area->to.pitch;
    const uint32_t head = head_of(area, to, margin), count = (area->columns - margin - head) / PACK;
    GLOBAL const char *from =
        area->from.at + row * area->from.pitch + bytes_of(head, FROM_FORMAT(area));
    to += bytes_of(head, TO_FORMAT(area));
    const uint32_t misalignment = misalignment_of(area, from);
#pragma unroll 1
    for (uint32_t first = lane; first < count; first += BATCH * lanes) {
        uint32_t words[BATCH][PACK_WORDS];
#pragma unroll
        for (int n = 0; n < BATCH; n++) {
            const uint32_t pack = first + n * lanes;
            clear_words(words[n]);
            if (pack < count)
                load_words(area, words[n], from + (pack << from_format), misalignment);
        }
#pragma unroll
        for (int n = 0; n < BATCH; n++) {
            const uint32_t pack = first + n * lanes;
            if (pack < count)
                store_bits(to + (pack << to_format), to_format,
                           convert_pack(area, pack_in(area, words[n], misalignment)));
        }
    }
}

FUNCTION uint32_t row_of(uint32_t slot, uint32_t slots, uint32_t inverse) {
    const uint32_t row = quotient_of(slot, inverse);
    return row - (row * slots > slot);
}

/* The aligned packs of all rows, which are usually short or filled. */
FUNCTION void copy_packs(const rectangle *area, uint32_t lane, uint32_t lanes, uint32_t margin) {
    const uint32_t slots = area->columns / PACK, count = area->rows * slots;
    const uint32_t inverse = inverse_of(slots);
#pragma unroll 1
    for (uint32_t first = lane; first < count; first += BATCH * lanes) {
        GLOBAL char *targets[BATCH];
        uint32_t words[BATCH][PACK_WORDS], misalignments[BATCH];
#pragma unroll
        for (int n = 0; n < BATCH; n++) {
            const uint32_t slot = first + n * lanes, row = row_of(slot, slots, inverse);
            GLOBAL char *to = area->to.at + row * area->to.pitch;
            const uint32_t column = head_of(area, to, margin) + (slot - row * slots) * PACK;
            GLOBAL const char *from =
                area->from.at + row * area->from.pitch + bytes_of(column, FROM_FORMAT(area));
            const int inside = slot < count && column + PACK + margin <= area->columns;
            targets[n] = inside ? to + bytes_of(column, TO_FORMAT(area)) : 0;
            misalignments[n] = misalignment_of(area, from);
            clear_words(words[n]);
            if (inside && area->dtype) load_words(area, words[n], from, misalignments[n]);
        }
#pragma unroll
        for (int n = 0; n < BATCH; n++) {
            if (!targets[n]) continue;
            store_bits(targets[n], pack_format(TO_FORMAT(area), PACK),
                       area->dtype ? convert_pack(area, pack_in(area, words[n], misalignments[n]))
                                   : fill_pack(area));
        }
    }
}

/* Every element, or with `only_ends` those that the packs leave out. */
FUNCTION void copy_elements(const rectangle *area, uint32_t lane, uint32_t lanes, int only_ends,
                            uint32_t margin) {
    const uint32_t end = PACK + margin, slots = only_ends ? 2 * end : area->columns;
    const uint32_t count = area->rows * slots;
    if (lane >= count) return;
    const uint32_t inverse = inverse_of(slots);
#pragma unroll 1
    for (uint32_t first = lane; first < count; first += BATCH * lanes) {
        GLOBAL char *targets[BATCH];
        gpu_bits loaded[BATCH];
#pragma unroll
        for (int n = 0; n < BATCH; n++) {
            const uint32_t slot = first + n * lanes, row = row_of(slot, slots, inverse);
            GLOBAL char *to = area->to.at + row * area->to.pitch;
            const uint32_t head = head_of(area, to, margin);
            uint32_t column = slot - row * slots, limit = area->columns;
            if (only_ends && column < end) limit = head;
            if (only_ends && column >= end)
                column += head + (limit - margin - head) / PACK * PACK - end;
            targets[n] = 0;
            loaded[n] = make_bits(0, 0);
            if (slot >= count || column >= limit) continue;
            GLOBAL const char *from = area->from.at + row * area->from.pitch;
            targets[n] = to + column * area->to.step;
            if (area->dtype)
                loaded[n] = load_bits(from + column * area->from.step, FROM_FORMAT(area));
        }
#pragma unroll
        for (int n = 0; n < BATCH; n++) {
            if (!targets[n]) continue;
            store_bits(targets[n], TO_FORMAT(area),
                       area->dtype ? convert(area->dtype, loaded[n]) : area->fill);
        }
    }
}

FUNCTION side turned(side given, int turns) {
    const side result = {given.at, turns ? given.step : given.pitch,
                         turns ? given.pitch : given.step};
    return result;
}

/* The target is taken to run along the rows. A lane gathers a pack of it from PACK columns. Two
 * neighbours fill a sector of the target, and the pairs go down the source's columns, so that each
 * load reads whole sectors too. */
FUNCTION void copy_crossed(const rectangle *area, uint32_t lane, uint32_t lanes) {
    const int turns = MAGNITUDE(area->to.pitch) < MAGNITUDE(area->to.step);
    const side to = turned(area->to, turns), from = turned(area->from, turns);
    const uint32_t rows = turns ? area->columns : area->rows, inverse = inverse_of(rows);
    const uint32_t columns = turns ? area->rows : area->columns;
    const uint32_t count = 2 * rows * ((columns + 2 * PACK - 1) / (2 * PACK));
    const uint32_t to_format = pack_format(TO_FORMAT(area), PACK);
#pragma unroll 1
    for (uint32_t slot = lane; slot < count; slot += lanes) {
        const uint32_t pair = row_of(slot / 2, rows, inverse), row = slot / 2 - pair * rows;
        const uint32_t column = (2 * pair + slot % 2) * PACK;
        if (column >= columns) continue;
        const uint32_t present = LESSER(columns - column, PACK);
        GLOBAL char *target = to.at + row * to.pitch + column * to.step;
        const gpu_bits pack =
            convert_pack(area, gather_pack(area, from.at + row * from.pitch + column * from.step,
                                           from.step, present));
        if (present == PACK && to.step == bytes_of(1, TO_FORMAT(area)) &&
            ((uint32_t)(uint64_t)target & ((1u << to_format) - 1)) == 0) {
            store_bits(target, to_format, pack);
            continue;
        }
#pragma unroll 1
        for (uint32_t k = 0; k < present; k++)
            store_bits(target + k * to.step, TO_FORMAT(area), unpack(pack, TO_FORMAT(area), k));
    }
}

FUNCTION void copy_rectangle(const rectangle *area, uint32_t lane, uint32_t lanes) {
    int only_ends = 0;
    uint32_t margin = 0;
#if PACKED
    if (area->crossed) {
        copy_crossed(area, lane, lanes);
        return;
    }
    margin = margin_of(area);
    const uint32_t size = (uint32_t)bytes_of(1, TO_FORMAT(area));
    const uint32_t spread =
        (uint32_t)(uint64_t)area->to.at | (area->rows > 1 ? (uint32_t)area->to.pitch : 0);
    const int has_ends = margin || ((spread | area->columns * size) & (PACK * size - 1)) != 0;
    /* A complex number can lie so that no pack is aligned. */
    if (is_dense(area) && (spread & (size - 1)) == 0 &&
        (!has_ends || area->columns >= 4 * PACK + 2 * margin)) {
        if (HAS_ROW_LOOP && area->dtype &&
            (area->rows == 1 || area->columns >= BATCH * PACK * lanes)) {
#pragma unroll 1
            for (uint32_t row = 0; row < area->rows; row++)
                copy_row(area, lane, lanes, row, margin);
        } else {
            copy_packs(area, lane, lanes, margin);
        }
        if (!has_ends) return;
        only_ends = 1;
    }
#endif
    copy_elements(area, lane, lanes, only_ends, margin);
}
