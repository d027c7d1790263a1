/* How a team of lanes goes along a row. In one round each lane has ROUND elements: BATCH packs of
 * PACK adjacent ones, and neighbouring lanes have neighbouring packs. A CPU's team is one lane, so
 * its round is a plain run. plans/rows.h says how many lanes a row has. */
#include "gpu/kernels/common/bits.h"

#include "gpu/kernels/common/casts.h"
#include "gpu/kernels/rows/row_jobs.h"

#define ROUND (PACK * BATCH)
/* The most lanes of a team, and the most that one work-item stands for. */
#define MOST_LANES (GROUP_SIZE > 1 ? GPU_MOST_LANES : 1)
#define SEATS (MOST_LANES / GROUP_SIZE)

/* A lane is number `along` of the `lanes` that share the elements from `begin` to before `end` of a
 * row. A team beyond the last row is not `active`: it is given that row, has none of its elements,
 * and meets the barriers. */
typedef struct {
    uint32_t along, lanes;
    index_type row, part, begin, end;
    int active;
} team;

FUNCTION team team_of(index_type task, uint32_t lane_shift, index_type rows, index_type length,
                      index_type span, index_type parts, int one_row) {
    const index_type block = one_row ? 0 : task / parts;
    const uint32_t teams = GREATER((uint32_t)GROUP_SIZE >> lane_shift, 1u);
    const index_type row = block * teams + (LOCAL_ID >> lane_shift);
    team crew;
    crew.lanes = GROUP_SIZE > 1 ? 1u << lane_shift : 1;
    crew.along = LOCAL_ID & (crew.lanes - 1);
    crew.row = LESSER(row, rows - 1);
    crew.part = task - block * parts;
    crew.begin = crew.part * span;
    crew.end = LESSER(crew.begin + span, length);
    crew.active = row < rows;
    return crew;
}

/* In a group smaller than the team, the lanes that a work-item stands for are a group apart. */
#define HAS_SEAT(crew, seat) ((seat) == 0 || ((seat) < SEATS && (seat)*GROUP_SIZE < (crew).lanes))

/* A lane's share of a round. Element k is PLACE past position `first`, and exists if that is less
 * than `left`, or if the round is known to be `whole`. In a `packed` one, each pack is aligned, and
 * either complete or absent. */
typedef struct {
    index_type first;
    int32_t apart, step, left;
    int packed, whole;
} portion;

#if GROUP_SIZE > 1
#define PLACE(mine, k) ((k) / PACK * (mine).apart + (k) % PACK * (mine).step)
#else
#define PLACE(mine, k) (k)
#endif
/* Element k's pack starts so far from the end. Each element's test is then against a constant. */
#define LEFT_OF_PACK(mine, k) ((mine).left - PLACE(mine, (k) / PACK * PACK))
#define HAS_PACK(mine, k) ((mine).whole || LEFT_OF_PACK(mine, k) > 0)
#define EXISTS(mine, k) ((mine).whole || LEFT_OF_PACK(mine, k) > PLACE(mine, (k) % PACK))

/* Where it does not matter which lane has an element, `any_order` lets neighbouring lanes take
 * neighbouring elements of a round that is not packed. */
FUNCTION portion portion_of(team crew, uint32_t seat, index_type start, int aligned,
                            int any_order) {
    const uint32_t along = crew.along + seat * GROUP_SIZE;
    const int32_t count = crew.active ? (int32_t)LESSER(crew.end - start, ROUND * crew.lanes) : 0;
    portion mine;
    mine.packed = aligned && count % PACK == 0;
    const int spread = any_order && !mine.packed;
    const int32_t offset = spread ? along : along * PACK;
    mine.first = start + offset;
    mine.apart = crew.lanes * PACK;
    mine.step = spread ? crew.lanes : 1;
    mine.left = count - offset;
    mine.whole = 0;
    return mine;
}

/* The elements of one load or store: a pack, or as much of it as 16 bytes hold. */
FUNCTION int piece_of(uint32_t format) { return LESSER(PACK, 16 >> (format & GPU_SIZE_MASK)); }

FUNCTION int is_aligned(GLOBAL const char *row, uint32_t format) {
    return ((size_t)row & (bytes_of(piece_of(format), format) - 1)) == 0;
}

FUNCTION GLOBAL char *element_at(GLOBAL const char *row, int64_t step, uint32_t format,
                                 index_type first, int32_t place) {
    return (GLOBAL char *)row + bytes_of((int64_t)first * step, format) +
           bytes_of(place * step, format);
}

#if GROUP_SIZE > 1

/* These move the elements from `from` to before `to`, which are whole packs and constants. An
 * element that does not exist is read as 0, and not written. */
FUNCTION void fetch_packs(gpu_bits *elements, GLOBAL const char *row, uint32_t format, portion mine,
                          int from, int to) {
    const int piece = piece_of(format);
    gpu_bits pack = {0, 0};
#pragma unroll
    for (int k = 0; k < ROUND; k++) {
        if (k < from || k >= to) continue;
        const int32_t place = k / PACK * mine.apart;
        if (k % piece == 0) pack = make_bits(0, 0);
        if (k % piece == 0 && HAS_PACK(mine, k)) {
            pack = load_bits(element_at(row, 1, format, mine.first, place + k % PACK),
                             pack_format(format, piece));
        }
        elements[k] = unpack(pack, format, k % piece);
    }
}

FUNCTION void fetch_singly(gpu_bits *elements, GLOBAL const char *row, int64_t step,
                           uint32_t format, portion mine, int from, int to) {
#pragma unroll
    for (int k = 0; k < ROUND; k++) {
        if (k < from || k >= to) continue;
        elements[k] = make_bits(0, 0);
        if (EXISTS(mine, k))
            elements[k] =
                load_bits(element_at(row, step, format, mine.first, PLACE(mine, k)), format);
    }
}

FUNCTION void put_packs(const gpu_bits *elements, GLOBAL char *row, uint32_t format, portion mine,
                        int from, int to) {
    const int piece = piece_of(format);
    gpu_bits pack = {0, 0};
#pragma unroll
    for (int k = 0; k < ROUND; k++) {
        if (k < from || k >= to) continue;
        const int32_t place = k / PACK * mine.apart;
        if (k % piece == 0) pack = make_bits(0, 0);
        pack = repack(pack, format, k % piece, elements[k]);
        if (k % piece == piece - 1 && HAS_PACK(mine, k)) {
            store_bits(element_at(row, 1, format, mine.first, place + k % PACK - k % piece),
                       pack_format(format, piece), pack);
        }
    }
}

FUNCTION void put_singly(const gpu_bits *elements, GLOBAL char *row, int64_t step, uint32_t format,
                         portion mine, int from, int to) {
#pragma unroll
    for (int k = 0; k < ROUND; k++) {
        if (k < from || k >= to) continue;
        if (EXISTS(mine, k))
            store_bits(element_at(row, step, format, mine.first, PLACE(mine, k)), format,
                       elements[k]);
    }
}

#endif
