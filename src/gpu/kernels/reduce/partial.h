/* A fold's result for some of its elements, and how two are combined. Its place is where its
 * extreme is, or the exponent of a SCALED product. */
#include "gpu/kernels/reduce/fold.h"

#define SEEKS (KIND == PLAN_ARGMAX || KIND == PLAN_ARGMIN)
#define PAIRS (KIND == PLAN_DOT || KIND == PLAN_DISTANCE)
#define ADDS (KIND == PLAN_SUM || KIND == PLAN_COUNT || PAIRS)
#define PLACED (SEEKS || SCALED)
#define NOWHERE (~(index_type)0)

typedef struct {
    number value;
    index_type place;
} partial;

DEFINE_WRITER(write_place, i64)

#if SCALED
FUNCTION scaled as_scaled(partial x) {
    const scaled result = {x.value, (int32_t)x.place};
    return result;
}

FUNCTION partial as_partial(scaled x) {
    const partial result = {x.value, (index_type)x.exponent};
    return result;
}
#endif

FUNCTION partial combine(const gpu_fold_job *fold, partial a, partial b) {
#if SCALED
    return as_partial(times_scaled(as_scaled(a), as_scaled(b)));
#endif
    if (ADDS) a.value = plus(a.value, b.value);
    if (KIND == PLAN_PROD) a.value = times(a.value, b.value);
#if !COMPLEX
    if (KIND == PLAN_MAX) a.value = SCALAR_CALL(maximum, S)(a.value, b.value);
    if (KIND == PLAN_MIN) a.value = SCALAR_CALL(minimum, S)(a.value, b.value);
    if (SEEKS) {
        const int a_is_nan = SCALAR_CALL(not_equal, S)(a.value, a.value);
        const int b_is_nan = SCALAR_CALL(not_equal, S)(b.value, b.value);
        const int ahead = KIND == PLAN_ARGMAX ? b.value > a.value : b.value < a.value;
        const int tied = (b.value == a.value) | (a_is_nan & b_is_nan);
        if (ahead | (b_is_nan > a_is_nan) | (tied & (b.place < a.place))) return b;
    }
#endif
    return a;
}
