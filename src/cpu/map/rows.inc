/* Makes the loops of one dtype from the rows of ops.def, and enter_<suffix>, which enters them in
 * cpu_maps. A loop is named like loop_add_f32. The includer sets MAP_DTYPE, MAP_SUFFIX, and
 * MAP_COLUMN to the name of a macro below; and once for all dtypes MAP_WANTED(op, dtype), and
 * MAP_RUN, the function that makes a loop of an element. */
#ifndef MAP_BOOLS
#define MAP_BOOLS(bools, integers, reals, complexes) MAP_ONLY_##bools
#define MAP_INTEGERS(bools, integers, reals, complexes) MAP_ONLY_##integers
#define MAP_REALS(bools, integers, reals, complexes) MAP_ONLY_##reals
#define MAP_COMPLEXES(bools, integers, reals, complexes) MAP_ONLY_##complexes
#define MAP_ONLY_0(...)
#define MAP_ONLY_1(...) __VA_ARGS__

#define MAP_NAME(prefix, name) SCALAR_JOIN(prefix##_##name##_, MAP_SUFFIX)
#define MAP_TYPE SCALAR_TYPE(MAP_SUFFIX)
#define MAP_VALUE(name, form) MAP_VALUE_##form(MAP_NAME(scalar, name), MAP_TYPE)
#define MAP_SIZES(name, form)                                                                      \
    ((map_sizes){sizeof MAP_VALUE(name, form), MAP_SIZES_##form(MAP_TYPE),                         \
                 MAP_DTYPE >= TN_COMPLEX64})

/* Of the two loops, the one that is not entered is never compiled. `i` is there for sizeof. */
#define MAP_DEFINE(id, name, form)                                                                 \
    MAP_DEFINE_ELEMENT(MAP_NAME(element, name), MAP_VALUE(name, form))                             \
    static inline void MAP_NAME(loop, name)(void *out, const void *a, const void *b,               \
                                            int64_t count, core_constant constant) {               \
        const void *c = NULL, *d = NULL;                                                           \
        enum { i };                                                                                \
        MAP_RUN(MAP_NAME(element, name), MAP_SIZES(name, form),                                    \
                CPU_MAP_HOT(SCALAR_OP_##id, MAP_DTYPE), out, a, b, c, d, count, constant);         \
    }                                                                                              \
    static inline void MAP_NAME(variadic, name)(void *out, const void *const *inputs,              \
                                                int64_t count, unsigned constants) {               \
        const void *a = inputs[0], *b = inputs[1], *c = inputs[2], *d = inputs[3];                 \
        enum { i };                                                                                \
        MAP_RUN(MAP_NAME(element, name), MAP_SIZES(name, form), false, out, a, b, c, d, count,     \
                constants);                                                                        \
    }

#define MAP_OWNS(id)                                                                               \
    (MAP_WANTED(SCALAR_OP_##id, MAP_DTYPE) && !CPU_MAP_BORROWS(SCALAR_OP_##id, MAP_DTYPE))
#define MAP_ENTER(id, name, form)                                                                  \
    MAP_OWNS(id) && !MAP_IS_VARIADIC(form)                                                         \
        ? (void)(cpu_maps.binary[SCALAR_OP_##id][MAP_DTYPE] = MAP_NAME(loop, name))                \
        : (void)0;                                                                                 \
    MAP_OWNS(id) && MAP_IS_VARIADIC(form)                                                          \
        ? (void)(cpu_maps.variadic[SCALAR_OP_##id][MAP_DTYPE] = MAP_NAME(variadic, name))          \
        : (void)0;
#endif

#define SCALAR_OP(id, name, form, bools, integers, reals, complexes, lift)                         \
    MAP_COLUMN(bools, integers, reals, complexes)(MAP_DEFINE(id, name, form))
#include "scalar/ops.def"

static void SCALAR_JOIN(enter_, MAP_SUFFIX)(void) {
#define SCALAR_OP(id, name, form, bools, integers, reals, complexes, lift)                         \
    MAP_COLUMN(bools, integers, reals, complexes)(MAP_ENTER(id, name, form))
#include "scalar/ops.def"
}

#undef MAP_COLUMN
#undef MAP_SUFFIX
#undef MAP_DTYPE
