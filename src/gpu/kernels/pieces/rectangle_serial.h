/* Copying a rectangle on one core of a CPU, which moves vectors at any alignment. */

#define DEFINE_ROW_COPY(name, size)                                                                \
    typedef struct __attribute__((packed)) {                                                       \
        uint16_t words __attribute__((vector_size(size)));                                         \
    } name##_unit;                                                                                 \
    /* Rows of `size` to twice `size` bytes, or any more for 32. The last move overlaps the one    \
     * before. */                                                                                  \
    FUNCTION void name(const rectangle *area, int64_t bytes) {                                     \
        for (uint32_t row = 0; row < area->rows; row++) {                                          \
            GLOBAL char *to = area->to.at + row * area->to.pitch;                                  \
            GLOBAL const char *from = area->from.at + row * area->from.pitch;                      \
            for (int64_t at = 0; at < (size < 32 ? 1 : bytes - size); at += size)                  \
                ((GLOBAL name##_unit *)(to + at))->words =                                         \
                    ((GLOBAL const name##_unit *)(from + at))->words;                              \
            ((GLOBAL name##_unit *)(to + bytes - size))->words =                                   \
                ((GLOBAL const name##_unit *)(from + bytes - size))->words;                        \
        }                                                                                          \
    }
DEFINE_ROW_COPY(copy_rows_32, 32)
DEFINE_ROW_COPY(copy_rows_16, 16)
DEFINE_ROW_COPY(copy_rows_8, 8)
DEFINE_ROW_COPY(copy_rows_4, 4)

FUNCTION void copy_line(const rectangle *area, GLOBAL char *to, int64_t to_step,
                        GLOBAL const char *from, int64_t from_step, int64_t count) {
    if (!area->dtype) {
        for (int64_t i = 0; i < count; i++)
            store_bits(to + i * to_step, TO_FORMAT(area), area->fill);
        return;
    }
    for (int64_t i = 0; i < count; i++) {
        store_bits(to + i * to_step, TO_FORMAT(area),
                   convert(area->dtype, load_bits(from + i * from_step, FROM_FORMAT(area))));
    }
}

FUNCTION void copy_rectangle(const rectangle *area, uint32_t lane, uint32_t lanes) {
    const side to = area->to, from = area->from;
    const int64_t bytes = bytes_of(area->columns, TO_FORMAT(area));
    if (!CASTS && area->dtype && is_dense(area) && bytes >= 4 && area->columns > 1) {
        if (bytes >= 32)
            copy_rows_32(area, bytes);
        else if (bytes >= 16)
            copy_rows_16(area, bytes);
        else if (bytes >= 8)
            copy_rows_8(area, bytes);
        else
            copy_rows_4(area, bytes);
    } else if (PACKED && is_dense(area) && area->columns >= 8) {
        /* Steps that are constants let the compiler vectorise. */
        for (uint32_t row = 0; row < area->rows; row++) {
            copy_line(area, to.at + row * to.pitch, bytes_of(1, TO_FORMAT(area)),
                      from.at + row * from.pitch, bytes_of(1, FROM_FORMAT(area)), area->columns);
        }
    } else {
        const int down = area->columns < 8 && area->rows > area->columns;
        const int64_t to_step = down ? to.pitch : to.step,
                      from_step = down ? from.pitch : from.step;
        const uint32_t count = down ? area->rows : area->columns;
        for (uint32_t i = 0; i < (down ? area->columns : area->rows); i++) {
            GLOBAL char *target = to.at + i * (down ? to.step : to.pitch);
            GLOBAL const char *source = from.at + i * (down ? from.step : from.pitch);
            uint32_t left = count;
            /* The compiler does not unroll a loop of unknown steps by itself. */
            for (; !CASTS && left >= 8; left -= 8, target += 8 * to_step, source += 8 * from_step)
                copy_line(area, target, to_step, source, from_step, 8);
            copy_line(area, target, to_step, source, from_step, left);
        }
    }
}
