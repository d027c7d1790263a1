/* The reduction kernels of one dtype. The includer defines, and this file undefines:
 *
 *   S                 the dtype's suffix
 *   V, LANE           its vector, and the type of a lane
 *   CLASS             one of the classes in kernels.c
 *   LOWEST, HIGHEST   its extremes, if it is ordered
 *   TWIN              for a signed integer, the unsigned suffix whose arithmetic it shares */
#define TRUTH (CLASS == CLASS_BOOL)
#define FLOATING (CLASS == CLASS_REAL || CLASS == CLASS_COMPLEX)
#define PARTS (CLASS == CLASS_COMPLEX ? 2 : 1)
#define SIZE ((int64_t)sizeof(LANE) * PARTS)
#if CLASS != CLASS_SIGNED
#define TWIN S
#endif
#if CLASS == CLASS_COMPLEX
#define LOWEST 0
#define HIGHEST 0
#endif

#include "cpu/reduce/isa/step.inc"

#include "cpu/reduce/isa/fold.inc"

#if CLASS != CLASS_COMPLEX
DEFINE_FOLD(PLAN_MAX, max_along, max_across)
DEFINE_FOLD(PLAN_MIN, min_along, min_across)
#endif

#if CLASS != CLASS_COMPLEX && CLASS != CLASS_SIGNED
#include "cpu/reduce/isa/find.inc"
#endif

#if CLASS == CLASS_REAL
DEFINE_FOLD(PLAN_DISTANCE, distance_along, distance_across)
#endif

#if CLASS != CLASS_BOOL && CLASS != CLASS_SIGNED
DEFINE_FOLD(PLAN_SUM, sum_along, sum_across)
DEFINE_FOLD(PLAN_PROD, prod_along, prod_across)
DEFINE_FOLD(PLAN_DOT, dot_along, dot_across)

static void NAME(sum)(void *out, const void *x, int64_t count);

/* The tree that a plan would make of the same elements. */
CORE_NOINLINE static void NAME(sum_tree)(LANE *out, const char *x, int64_t count) {
    const int64_t leaf = CPU_LEAF_BYTES / SIZE;
    const int64_t left = cpu_left_leaves(core_divide_up(count, leaf)) * leaf;
    LANE first[PARTS], second[PARTS]; /* out may be an element of x */
    NAME(sum)(first, x, left);
    NAME(sum)(second, x + left * SIZE, count - left);
    for (int i = 0; i < PARTS; i++) out[i] = first[i] + second[i];
}

static void NAME(sum)(void *out, const void *x, int64_t count) {
    if (CORE_LIKELY(count <= CPU_LEAF_BYTES / SIZE)) {
        NAME(fold_row)(PLAN_SUM, out, x, NULL, count * SIZE);
    } else {
        NAME(sum_tree)(out, x, count);
    }
}
#endif

static const cpu_reduce_kernels NAME(kernels) = {
#if CLASS != CLASS_COMPLEX
    .folds[PLAN_MAX] = {NAME(max_along), NAME(max_across)},
    .folds[PLAN_MIN] = {NAME(min_along), NAME(min_across)},
    .find_along = TWIN_NAME(find_along),
    .find_across = TWIN_NAME(find_across),
#endif
#if CLASS == CLASS_REAL
    .folds[PLAN_DISTANCE] = {NAME(distance_along), NAME(distance_across)},
#endif
#if CLASS == CLASS_BOOL
    .folds[PLAN_COUNT] = {count_along, count_across},
#else
    .folds[PLAN_SUM] = {TWIN_NAME(sum_along), TWIN_NAME(sum_across)},
    .folds[PLAN_PROD] = {TWIN_NAME(prod_along), TWIN_NAME(prod_across)},
    .folds[PLAN_DOT] = {TWIN_NAME(dot_along), TWIN_NAME(dot_across)},
    .sum = TWIN_NAME(sum),
#endif
};

#undef TRUTH
#undef FLOATING
#undef PARTS
#undef SIZE
#undef S
#undef V
#undef LANE
#undef CLASS
#undef LOWEST
#undef HIGHEST
#undef TWIN
