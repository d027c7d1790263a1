/* The kernel that has a matrix in each lane. Copying a group in or out is a transposition, which
 * moves 16 bytes of each matrix at a time where they are contiguous. */
#include "cpu/linalg/isa/across.h"

#include "scalar/linalg/lines.inc"

#define linalg_exchange exchange_in_lanes
#include "scalar/linalg/exchange.inc"

/* Where there are more items than lanes, each lane moves its own reals. Testing each item for a
 * lane that wants it would cost more, in branches that cannot be predicted. */
static CORE_NOINLINE void exchange_in_lanes(linalg_pointer x, int64_t pitch, int64_t count,
                                            int64_t step, int64_t length, vector which) {
    if (!linalg_any(linalg_less(LINALG_ZERO, which))) return;
    if (count <= LANES + 1) {
        linalg_exchange_plainly(x, pitch, count, step, length, which);
        return;
    }
    int64_t distances[LANES];
    UNROLLED for (int lane = 0; lane < LANES; lane++) {
        distances[lane] = (int64_t)which[lane] * pitch * PARTS * LANES;
    }
    for (; length > 0; length--, x += step) {
        UNROLLED for (int i = 0; i < PARTS * LANES; i++) {
            linalg_scalar *first = (linalg_scalar *)x + i, *other = first + distances[i % LANES];
            linalg_scalar_word words[2];
            memcpy(words, first, sizeof *first), memcpy(words + 1, other, sizeof *first);
            memcpy(other, words, sizeof *first), memcpy(first, words + 1, sizeof *first);
        }
    }
}

#include "cpu/linalg/isa/routines.inc"

/* A piece is 16 bytes of each matrix. As vectors, it has lane l of the group in the 16 bytes
 * l / PIECE of vector l % PIECE, and transposing each 16 bytes gives a real of all to a vector. */
enum { PIECE = 16 / sizeof(linalg_scalar), QUARTERS = CPU_VECTOR_BYTES / 16 };

#if LINALG_BITS == 32
#define LOW_PAIR(i) ((i)&12) + ((i)&2) / 2, LANES + ((i)&12) + ((i)&2) / 2
#define HIGH_PAIR(i) ((i)&12) + ((i)&2) / 2 + 2, LANES + ((i)&12) + ((i)&2) / 2 + 2
#define ZIP(a, b, pair) simd_shuffle(simd_i32, a, b, SIMD_PAIRS_32(pair))
#else
#define LOW_PAIR(i) (i), LANES + (i)
#define HIGH_PAIR(i) (i) + 1, LANES + (i) + 1
#define ZIP(a, b, pair) simd_shuffle(simd_i64, a, b, SIMD_PAIRS_64(pair))
#endif

CORE_INLINE void transpose_piece(vector *piece) {
    UNROLLED for (int stage = 1; stage < PIECE; stage *= 2) {
        vector zipped[PIECE];
        UNROLLED for (int i = 0; i < PIECE / 2; i++) {
            zipped[2 * i] = ZIP(piece[i], piece[i + PIECE / 2], LOW_PAIR);
            zipped[2 * i + 1] = ZIP(piece[i], piece[i + PIECE / 2], HIGH_PAIR);
        }
        UNROLLED for (int i = 0; i < PIECE; i++) piece[i] = zipped[i];
    }
}

#define QUARTER(q) (starts[(q)*PIECE] + at)

CORE_INLINE vector load_quarters(char *const *starts, int64_t at) {
#if defined(SIMD_AVX512)
    __m512 v = _mm512_castps128_ps512(_mm_loadu_ps((const float *)QUARTER(0)));
    v = _mm512_insertf32x4(v, _mm_loadu_ps((const float *)QUARTER(1)), 1);
    v = _mm512_insertf32x4(v, _mm_loadu_ps((const float *)QUARTER(2)), 2);
    return (vector)_mm512_insertf32x4(v, _mm_loadu_ps((const float *)QUARTER(3)), 3);
#elif defined(SIMD_AVX2)
    return (vector)_mm256_loadu2_m128((const float *)QUARTER(1), (const float *)QUARTER(0));
#else
    vector v;
    for (int q = 0; q < QUARTERS; q++) memcpy((char *)&v + 16 * q, QUARTER(q), 16);
    return v;
#endif
}

CORE_INLINE void store_quarters(char *const *starts, int64_t at, vector v) {
#if defined(SIMD_AVX512)
    _mm_storeu_ps((float *)QUARTER(0), _mm512_castps512_ps128((__m512)v));
    _mm_storeu_ps((float *)QUARTER(1), _mm512_extractf32x4_ps((__m512)v, 1));
    _mm_storeu_ps((float *)QUARTER(2), _mm512_extractf32x4_ps((__m512)v, 2));
    _mm_storeu_ps((float *)QUARTER(3), _mm512_extractf32x4_ps((__m512)v, 3));
#elif defined(SIMD_AVX2)
    _mm256_storeu2_m128((float *)QUARTER(1), (float *)QUARTER(0), (__m256)v);
#else
    for (int q = 0; q < QUARTERS; q++) memcpy(QUARTER(q), (const char *)&v + 16 * q, 16);
#endif
}

/* Goes through a place's reals in the order of memory. Steps count vectors. */
typedef struct {
    vector *at;
    int64_t left, length; /* elements until a line ends, and in a line */
    int64_t step, turn;   /* to the next element, and further at the end of a line */
} cursor;

CORE_INLINE vector *next_element(cursor *c) {
    vector *element = c->at;
    c->at += c->step;
    if (--c->left == 0) c->at += c->turn, c->left = c->length;
    return element;
}

/* Moves `count` elements of `parts` reals, which start `at` bytes into each matrix and lie `stride`
 * bytes apart. */
CORE_INLINE void move_run(cursor *c, char *const *starts, int64_t at, int64_t count, int64_t stride,
                          int parts, bool out) {
    const int64_t size = parts * (int64_t)sizeof(linalg_scalar);
    for (; parts == PARTS && stride == size && count >= PIECE / PARTS;
         count -= PIECE / PARTS, at += 16) {
        vector piece[PIECE], *slots[PIECE];
        UNROLLED for (int i = 0; i < PIECE; i++) slots[i] =
            i % PARTS ? slots[i - 1] + 1 : next_element(c);
        UNROLLED for (int i = 0; i < PIECE; i++) piece[i] =
            out ? *slots[i] : load_quarters(starts + i, at);
        transpose_piece(piece);
        UNROLLED for (int i = 0; i < PIECE; i++) {
            if (out)
                store_quarters(starts + i, at, piece[i]);
            else
                *slots[i] = piece[i];
        }
    }
    for (; count > 0; count--, at += stride) {
        linalg_scalar *slot = (linalg_scalar *)next_element(c);
        for (int part = 0; part < parts; part++, slot += LANES) {
            UNROLLED for (int lane = 0; lane < LANES; lane++) {
                linalg_scalar *real = (linalg_scalar *)(starts[lane] + at) + part;
                *(out ? real : slot + lane) = *(out ? slot + lane : real);
            }
        }
    }
}

CORE_INLINE void move(linalg_pointer w, const plan_place *p, char *const *starts, bool out) {
    const int parts = out && p->content == PLAN_REALS ? 1 : PARTS;
    const int64_t size = parts * (int64_t)sizeof(linalg_scalar);
    const bool down = p->columns == 1 || (p->rows > 1 && p->row_stride == 1);
    const int64_t length = down ? p->rows : p->columns, lines = down ? p->columns : p->rows;
    const int64_t stride = down ? p->row_stride : p->column_stride;
    const int64_t pitch = down ? p->column_stride : p->row_stride;
    const int64_t step = (down ? p->row_step : p->column_step) * PARTS;
    const int64_t leap = (down ? p->column_step : p->row_step) * PARTS;
    cursor c = {(vector *)(w + p->offset), length, length, step, leap - length * step};
    const bool one_run = pitch == length * stride;
    for (int64_t line = 0; line < (one_run ? 1 : lines); line++)
        move_run(&c, starts, line * pitch * size, one_run ? lines * length : length, stride * size,
                 parts, out);
}

static uint32_t run(const plan_linalg *plan, const plan_workspace *workspace,
                    const cpu_linalg_group *group, void *memory) {
    for (int i = 0; i < workspace->input_count; i++)
        move(memory, &workspace->inputs[i], group->inputs[i], false);
    const uint32_t failed = mask_bits(compute(plan->routine, workspace, memory));
    for (int i = 0; i < workspace->output_count; i++)
        move(memory, &workspace->outputs[i], group->outputs[i], true);
    return failed;
}

const cpu_linalg_kernel CPU_ISA_NAME(KERNEL) = {LANES, 2, run};
