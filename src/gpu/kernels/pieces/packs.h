/* Reading and converting packs of PACK elements of a rectangle (rectangle.h).
 *
 * A GPU's lane waits for a load only when it computes with the result. So a pack that is not
 * aligned is first loaded as the aligned 32-bit words around it, and is shifted into place later.
 */

#define PACK_WORDS 5

FUNCTION uint32_t misalignment_of(const rectangle *area, GLOBAL const char *pack) {
    return (uint32_t)(uint64_t)pack & ((1u << pack_format(FROM_FORMAT(area), PACK)) - 1);
}

/* How far into its first word a pack starts. */
FUNCTION uint32_t skew_of(const rectangle *area, uint32_t misalignment) {
    return FROM_FORMAT(area) < 2 ? misalignment % 4 : 0;
}

FUNCTION void clear_words(uint32_t *words) {
#pragma unroll
    for (int k = 0; k < PACK_WORDS; k++) words[k] = 0;
}

/* It reads up to three bytes on either side of a pack that has a skew. */
FUNCTION void load_words(const rectangle *area, uint32_t *words, GLOBAL const char *at,
                         uint32_t misalignment) {
    const uint32_t format = pack_format(FROM_FORMAT(area), PACK);
    if (misalignment == 0 && format == 4) {
        const bytes16 all = *(GLOBAL const bytes16 *)at;
        words[0] = all.x, words[1] = all.y, words[2] = all.z, words[3] = all.w;
    } else if (misalignment == 0 && format == 3) {
        const bytes8 all = *(GLOBAL const bytes8 *)at;
        words[0] = all.x, words[1] = all.y;
    } else if (format == 0) {
        words[0] = *(GLOBAL const uint8_t *)at;
    } else if (format == 1) {
        words[0] = *(GLOBAL const uint16_t *)(at - misalignment);
        if (misalignment) words[1] = *(GLOBAL const uint8_t *)(at + 1);
    } else {
        const uint32_t skew = skew_of(area, misalignment);
#pragma unroll
        for (uint32_t k = 0; k < PACK_WORDS; k++) {
            if (4 * k < skew + (1u << format)) words[k] = ((GLOBAL const uint32_t *)(at - skew))[k];
        }
    }
}

/* The bits beyond the pack's size mean nothing. */
FUNCTION gpu_bits pack_in(const rectangle *area, const uint32_t *words, uint32_t misalignment) {
    const uint32_t shift = 8 * skew_of(area, misalignment);
    if (pack_format(FROM_FORMAT(area), PACK) == 1)
        return make_bits((words[0] | words[1] << 16) >> shift, 0);
    uint32_t moved[PACK_WORDS - 1];
#pragma unroll
    for (int k = 0; k < PACK_WORDS - 1; k++)
        moved[k] = (uint32_t)(join_words(words[k], words[k + 1]) >> shift);
    return make_bits(join_words(moved[0], moved[1]), join_words(moved[2], moved[3]));
}

FUNCTION gpu_bits gather_as(uint32_t format, GLOBAL const char *at, int64_t step, uint32_t count) {
    gpu_bits elements[PACK], pack = {0, 0};
#pragma unroll
    for (uint32_t k = 0; k < PACK; k++) {
        elements[k] = make_bits(0, 0);
        if (k < count) elements[k] = load_bits(at + k * step, format);
    }
#pragma unroll
    for (int k = 0; k < PACK; k++) pack = repack(pack, format, k, elements[k]);
    return pack;
}

#if CASTS
FUNCTION gpu_bits convert_as(uint32_t dtype, gpu_bits pack) {
    const uint32_t from = SPLIT ? WHOLE_FORMAT : FORMAT_OF(dtype);
    const uint32_t to = SPLIT ? FORMAT_OF(dtype) : WHOLE_FORMAT;
    gpu_bits result = {0, 0};
#pragma unroll
    for (int k = 0; k < PACK; k++)
        result = repack(result, to, k, convert(dtype, unpack(pack, from, k)));
    return result;
}
#endif

/* Where pieces differ in dtype, the choice is made once for a pack, and each case has constants. */
#define GATHER_CASE(number, suffix, extra)                                                         \
    case number:                                                                                   \
        return gather_as(FORMAT_OF(number), at, step, count);
#define CONVERT_CASE(number, suffix, extra)                                                        \
    case number: return convert_as(number, pack);

/* A pack of the source from `count` elements that are `step` bytes apart. */
FUNCTION gpu_bits gather_pack(const rectangle *area, GLOBAL const char *at, int64_t step,
                              uint32_t count) {
#if CASTS && !SPLIT
    switch (OTHER_DTYPE(area->dtype)) { EACH_DTYPE(GATHER_CASE, 0) }
    return make_bits(0, 0);
#else
    return gather_as(WHOLE_FORMAT, at, step, count);
#endif
}

FUNCTION gpu_bits convert_pack(const rectangle *area, gpu_bits pack) {
#if CASTS
    switch (OTHER_DTYPE(area->dtype)) { EACH_DTYPE(CONVERT_CASE, 0) }
#endif
    return pack;
}

/* Only the whole is ever filled. */
FUNCTION gpu_bits fill_pack(const rectangle *area) {
    gpu_bits pack = {0, 0};
#pragma unroll
    for (int k = 0; k < PACK; k++) pack = repack(pack, WHOLE_FORMAT, k, area->fill);
    return pack;
}
