/* What reductions and scans share: the arithmetic, in the dtype whose suffix is S, and how a group
 * divides its task. FLOATING and COMPLEX describe S. KIND and DTYPES are constants, or read `fold`.
 * SCALED says that the fold is a floating product, which scaled.h computes. */
#include "gpu/kernels/common/bits.h"

#include "gpu/kernels/common/casts.h"
#include "gpu/kernels/common/space.h"

#define DTYPE(operand) NIBBLE(DTYPES, operand)
#define FORMAT(operand) FORMAT_OF(DTYPE(operand))
#define ACCESS(operand) NIBBLE(ACCESSES, operand)

typedef SCALAR_TYPE(S) number;
DEFINE_READER(read_number, S)
DEFINE_WRITER(write_number, S)

FUNCTION number plus(number a, number b) { return SCALAR_CALL(add, S)(a, b); }

FUNCTION number times(number a, number b) {
#if COMPLEX
    /* The identity, which pads every tile, must not turn an infinite part into NaN. */
    if (a.re == 1 && a.im == 0) return b;
    if (b.re == 1 && b.im == 0) return a;
#endif
    return SCALAR_CALL(multiply, S)(a, b);
}

#if SCALED
#include "gpu/kernels/reduce/scaled.h"
#endif

/* Adds a term to a sum that exceeds the true one by *excess, as Kahan does. The error of a lane's
 * sum then does not grow with its length. */
FUNCTION number accumulate(number sum, number *excess, number term) {
#if FLOATING
    const number corrected = SCALAR_CALL(subtract, S)(term, *excess), next = plus(sum, corrected);
    const number error = SCALAR_CALL(subtract, S)(SCALAR_CALL(subtract, S)(next, sum), corrected);
    *excess = SCALAR_CALL(isfinite, S)(error) ? error : SCALAR_CALL(from_i32, S)(0);
    return next;
#else
    return plus(sum, term);
#endif
}

/* A lane's place in its group: it is number `along` of the `lanes` that share a column, and they
 * are `apart` apart. */
typedef struct {
    uint32_t along, across, lanes, apart;
} seat;

FUNCTION seat seat_of(const gpu_fold_job *fold) {
    const uint32_t shift = GROUP_SIZE > 1 ? fold->along_shift : 0, columns = GROUP_SIZE >> shift;
    seat mine;
    mine.lanes = 1u << shift;
    mine.apart = fold->along_first ? 1 : columns;
    mine.along = fold->along_first ? LOCAL_ID & (mine.lanes - 1) : LOCAL_ID / columns;
    mine.across = fold->along_first ? LOCAL_ID >> shift : LOCAL_ID & (columns - 1);
    return mine;
}

/* A lane's share of a task. A lane beyond the last column is not `active`, but meets the barriers.
 */
typedef struct {
    index_type column, part, begin, end;
    int active;
} stretch;

FUNCTION stretch stretch_of(const gpu_fold_job *fold, seat mine, index_type task) {
    stretch work;
    work.part = task / (index_type)fold->blocks;
    work.column =
        (task - work.part * (index_type)fold->blocks) * (GROUP_SIZE / mine.lanes) + mine.across;
    work.begin = work.part * (index_type)fold->span;
    work.end = LESSER(work.begin + (index_type)fold->span, (index_type)fold->length);
    work.active = work.column < (index_type)fold->columns;
    return work;
}
