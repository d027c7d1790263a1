/* Seeded random programs give the same bits, writes and errors compiled as plain, on new inputs at
 * every call. A program is a function of its seed and its arguments' shapes. */
#include "support/support.h"

#include <stdlib.h>
#include <string.h>

enum { ARGUMENTS = 6, RESULTS = 3, MOST_VALUES = 96, CALLS = 3 };

typedef struct {
    uint64_t seed;
    int steps, repeats; /* the steps are done for `repeats` sets of arguments */
    int runs;
    tn_rng rng;
} program;

typedef struct {
    uint64_t state;
    tn_scope *scope;
    tn_array *values[MOST_VALUES];
    int count;
    tn_array *weak;
    tn_rng *rng;
} machine;

static int below(uint64_t *state, int64_t limit) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (int)((*state >> 33) % (uint64_t)limit);
}

#define ONE_OF(m, list) list[below(&(m)->state, TEST_COUNT(list))]

static tn_array *hold(machine *m, tn_array *x) { return tn_defer(m->scope, x); }

/* Mostly a recent value, so that chains form. */
static tn_array *pick(machine *m) {
    const int reach = below(&m->state, 3) && m->count > 3 ? 3 : m->count;
    return m->values[m->count - 1 - below(&m->state, reach)];
}

static bool is_floating(const tn_array *x) {
    return tn_isdtype(tn_dtype_of(x), TN_KIND_REAL_FLOATING);
}
static bool is_complex(const tn_array *x) {
    return tn_isdtype(tn_dtype_of(x), TN_KIND_COMPLEX_FLOATING);
}

static bool broadcasts_to(const tn_array *x, const tn_array *to) {
    bool fits = tn_ndim(x) <= tn_ndim(to);
    for (int i = 1; fits && i <= tn_ndim(x); i++) {
        const int64_t extent = tn_shape(x)[tn_ndim(x) - i];
        fits = extent == 1 || extent == tn_shape(to)[tn_ndim(to) - i];
    }
    return fits;
}

/* Something that broadcasts to x, and is not complex unless x is. */
static tn_array *partner(machine *m, const tn_array *x) {
    const int choice = below(&m->state, 8);
    for (int tries = 0; choice > 1 && tries < 6; tries++) {
        tn_array *other = pick(m);
        if (broadcasts_to(other, x) && (is_complex(x) || !is_complex(other))) return other;
    }
    return choice == 0 && is_floating(x) ? m->weak
                                         : hold(m, tn_scalar_int(1 + below(&m->state, 3)));
}

static tn_array *numeric(machine *m) {
    tn_array *x = pick(m);
    return tn_dtype_of(x) == TN_BOOL ? hold(m, tn_astype(x, TN_INT16)) : x;
}

static tn_array *real(machine *m) {
    tn_array *x = numeric(m);
    return is_complex(x) ? hold(m, tn_real(x)) : x;
}

static tn_array *arithmetic(machine *m) {
    static tn_array *(*const any[])(const tn_array *, const tn_array *) = {
        tn_add, tn_subtract, tn_multiply, tn_divide, tn_add, tn_multiply, tn_equal};
    static tn_array *(*const ordered[])(const tn_array *, const tn_array *) = {
        tn_maximum, tn_minimum, tn_less, tn_floor_divide, tn_pow, tn_remainder};
    static tn_array *(*const unary[])(const tn_array *) = {
        tn_negative, tn_abs, tn_sqrt, tn_square, tn_exp, tn_tanh, tn_positive, tn_sin};
    const int choice = below(&m->state, 12);
    tn_array *x = choice < 9 ? numeric(m) : real(m);
    if (choice < 3) return ONE_OF(m, unary)(x);
    tn_array *y = partner(m, x);
    if (choice == 11) return tn_where(hold(m, tn_greater(x, y)), x, partner(m, x));
    const bool swapped = below(&m->state, 2);
    return (choice < 9 ? ONE_OF(m, any) : ONE_OF(m, ordered))(swapped ? y : x, swapped ? x : y);
}

static tn_array *view(machine *m, const tn_array *x) {
    const int choice = below(&m->state, 7), axis = tn_ndim(x) ? below(&m->state, tn_ndim(x)) : 0;
    if (tn_ndim(x) == 0 || choice == 0) return tn_reshape(x, TN_DIMS(-1));
    if (choice == 1) return tn_flip(x, 1, &axis);
    if (choice == 2) return tn_moveaxis(x, 1, &axis, (int[]){-1});
    if (choice == 3) return tn_select(x, axis, below(&m->state, tn_shape(x)[axis]));
    if (tn_shape(x)[axis] < 2) return tn_retain(x);
    return tn_slice(x, axis, choice == 4, choice == 5 ? -1 : TN_END, choice == 6 ? 2 : 1);
}

static tn_array *fold(machine *m) {
    tn_array *x = real(m);
    const int choice = below(&m->state, 11), count = tn_ndim(x) && below(&m->state, 5) ? 1 : -1;
    const int axis = below(&m->state, 4) ? -1 : 0;
    const bool keepdims = below(&m->state, 4);
    if (choice < 3) return tn_sum(x, count, &axis, TN_DEFAULT_DTYPE, keepdims);
    if (choice < 7)
        return (choice == 3   ? tn_max
                : choice == 4 ? tn_min
                : choice == 5 ? tn_mean
                              : tn_count_nonzero)(x, count, &axis, keepdims);
    if (choice == 7) return tn_std(x, count, &axis, 0, keepdims);
    if (choice == 8) return tn_any(x, count, &axis, keepdims);
    return choice == 9 && tn_ndim(x) ? tn_vecdot(x, x, -1)
                                     : tn_argmax(x, count < 0 ? TN_FLAT : axis, keepdims);
}

/* An index may be out of range, depending on the data. */
static tn_array *indices_for(machine *m, int64_t extent) {
    tn_array *x = hold(m, tn_slice(hold(m, tn_reshape(real(m), TN_DIMS(-1))), 0, 0, 1, 1));
    return hold(m, tn_remainder(hold(m, tn_astype(x, TN_INT64)),
                                hold(m, tn_scalar_int(extent + !below(&m->state, 6)))));
}

static tn_array *other_plan(machine *m) {
    tn_array *x = real(m);
    const int choice = below(&m->state, 9);
    if (tn_ndim(x) == 0 || tn_size(x) > 40000) return tn_copy(x, TN_ROW_MAJOR);
    if (choice == 0) return tn_cumulative_sum(x, -1, TN_DEFAULT_DTYPE, false);
    if (choice == 1)
        return tn_concat(TN_ARRAYS(x, hold(m, tn_negative(x))), below(&m->state, 2) - 1);
    if (choice == 2) return tn_stack(TN_ARRAYS(hold(m, tn_abs(x)), hold(m, tn_square(x))), 0);
    if (choice == 3) return tn_take(x, indices_for(m, tn_shape(x)[0]), 0);
    if (choice == 4) return tn_sort(x, -1, false, true);
    if (choice == 5 && tn_ndim(x) == 2 && tn_shape(x)[0] < 100)
        return tn_matmul(x, hold(m, tn_matrix_transpose(x)));
    if (choice == 6 && tn_ndim(x) > 1) return tn_tril(x, 0);
    if (choice == 7)
        return tn_random_uniform(m->rng, 0, 1, tn_ndim(x), tn_shape(x), TN_FLOAT32,
                                 tn_device_of(x));
    tn_array *total = hold(m, tn_scalar_int(0));
    for (int i = 0; i < 4; i++) {
        tn_array *part = hold(m, tn_astype(real(m), TN_FLOAT32));
        total = hold(m, tn_add(total, hold(m, tn_sum(part, TN_ALL_AXES, TN_DEFAULT_DTYPE, false))));
    }
    return tn_retain(total);
}

static tn_status write_in_place(machine *m) {
    tn_array *out = below(&m->state, 2) ? pick(m) : m->values[below(&m->state, ARGUMENTS - 1)];
    if (!below(&m->state, 3)) out = hold(m, view(m, out));
    const tn_array *x = partner(m, out);
    const int choice = below(&m->state, 6);
    if (choice == 0 && tn_ndim(out) > 0) {
        const tn_index index = {.kind = TN_INDEX_ARRAY, .array = indices_for(m, tn_shape(out)[0])};
        return tn_setitem(out, 1, &index, hold(m, tn_scalar_int(1)));
    }
    if (choice < 3 || !is_floating(out)) return tn_assign(out, x);
    return (choice == 3 ? tn_multiply_into : tn_subtract_into)(out, out, x);
}

static tn_status take_step(machine *m) {
    static const tn_dtype dtypes[] = {TN_FLOAT32,  TN_FLOAT32, TN_FLOAT64, TN_FLOAT16,
                                      TN_BFLOAT16, TN_UINT8,   TN_INT32,   TN_COMPLEX64};
    const int choice = below(&m->state, 20);
    if (choice < 3) return write_in_place(m);
    tn_array *x = choice < 12   ? arithmetic(m)
                  : choice < 15 ? fold(m)
                  : choice < 17 ? view(m, pick(m))
                  : choice < 18 ? other_plan(m)
                                : NULL;
    if (choice >= 18) {
        const tn_array *from = real(m);
        x = tn_astype(from, ONE_OF(m, dtypes));
    }
    m->values[m->count++] = hold(m, x);
    return x ? TN_OK : tn_error_code();
}

static tn_status run_program(void *context, tn_array **results, size_t count,
                             tn_array *const *arguments) {
    program *code = context;
    code->runs++;
    machine m = {.scope = tn_scope_new(), .rng = &code->rng};
    tn_status status = TN_OK;
    for (size_t first = 0; !status && first < count; first += ARGUMENTS) {
        m.state = code->seed;
        for (m.count = 0; m.count < ARGUMENTS - 1; m.count++)
            m.values[m.count] = arguments[first + m.count];
        m.weak = arguments[first + ARGUMENTS - 1];
        for (int i = 0; !status && i < code->steps; i++) status = take_step(&m);
        for (int i = 0; !status && i < RESULTS; i++)
            *results++ = tn_retain(i ? pick(&m) : m.values[m.count - 1]);
    }
    tn_scope_release(m.scope);
    return status;
}

typedef struct {
    int ndim;
    int64_t shape[3];
} extents;

/* The plain and the compiled call each get their own arrays, of the same values. The layouts depend
 * on `state` alone. The fifth argument is a view of the first, or the first itself. */
static void make_arguments(tn_array **plain, tn_array **compiled, uint64_t state, extents space) {
    static const tn_dtype dtypes[] = {TN_FLOAT32, TN_FLOAT32, TN_FLOAT32, TN_FLOAT32,
                                      TN_FLOAT64, TN_FLOAT16, TN_INT32,   TN_UINT8};
    const tn_dtype usual = dtypes[below(&state, TEST_COUNT(dtypes))];
    for (int i = 0; i < ARGUMENTS - 2; i++) {
        extents own = space;
        if (i == 2) own.shape[own.ndim - 1] = 1;
        if (i == 3 && below(&state, 2)) own = (extents){1, {space.shape[space.ndim - 1]}};
        const tn_dtype dtype = below(&state, 5) ? usual : dtypes[below(&state, TEST_COUNT(dtypes))];
        const test_layout layout =
            below(&state, 4) ? TEST_ROW_MAJOR : (test_layout)below(&state, TEST_LAYOUT_COUNT);
        plain[i] = test_random(own.ndim, own.shape, dtype, layout,
                               below(&state, 8) ? TEST_FINITE : TEST_SPECIAL);
        compiled[i] = test_array(test_read(plain[i]), own.ndim, own.shape, dtype, layout);
    }
    const int overlap = below(&state, 4);
    for (tn_array **arrays = plain; arrays; arrays = arrays == plain ? compiled : NULL) {
        arrays[4] = keep(overlap == 0   ? tn_retain(arrays[0])
                         : overlap == 1 ? tn_flip(arrays[0], TN_AXES(0))
                                        : tn_copy(arrays[0], TN_ROW_MAJOR));
    }
    plain[5] = compiled[5] = keep(tn_scalar((double)test_random_between(-300, 300) / 64));
}

/* Which of two NaNs an operation passes on is not promised, so all count as one. */
static void assert_alike(const tn_array *a, const tn_array *b) {
    assert_dtype(a, tn_dtype_of(b));
    assert_shape(a, tn_ndim(b), tn_shape(b));
    const test_value *ours = test_read(a), *theirs = test_read(b);
    for (int64_t i = 0; i < 2 * tn_size(a); i++) {
        const long double x = i % 2 ? ours[i / 2].im : ours[i / 2].re,
                          y = i % 2 ? theirs[i / 2].im : theirs[i / 2].re;
        if (isnan(x) ? !isnan(y) : x != y || !signbit(x) != !signbit(y))
            test_fail("element %lld is %.20Lg, but the plain function gives %.20Lg",
                      (long long)i / 2, x, y);
    }
}

enum { MOST_REPEATS = 4 };

/* Returns how many of the calls were replays. */
static int check_program(uint64_t seed, int steps, int repeats, const extents *spaces,
                         int space_count) {
    program plain = {seed, steps, repeats, 0, {seed, 0}}, code = plain;
    tn_function *function = tn_compile(run_program, &code, (size_t)repeats * RESULTS);
    for (int call = 0; call < CALLS; call++) {
        test_case("seed %llu, call %d", (unsigned long long)seed, call);
        tn_array *theirs[MOST_REPEATS * ARGUMENTS], *ours[MOST_REPEATS * ARGUMENTS];
        tn_array *expected[MOST_REPEATS * RESULTS] = {NULL}, *results[MOST_REPEATS * RESULTS];
        const size_t count = (size_t)repeats * ARGUMENTS;
        for (int i = 0; i < repeats; i++)
            make_arguments(theirs + i * ARGUMENTS, ours + i * ARGUMENTS, seed,
                           spaces[(seed + (uint64_t)i) % (uint64_t)space_count]);
        const tn_status status = run_program(&plain, expected, count, theirs);
        char message[512];
        strncpy(message, tn_error_message(), sizeof message - 1)[sizeof message - 1] = 0;
        tn_error_clear();
        assert_int_equal(tn_call(function, results, count, ours), status);
        if (status) assert_string_equal(tn_error_message(), message);
        for (int i = 0; i < repeats * RESULTS; i++) {
            if (expected[i]) keep(expected[i]);
            if (!status) assert_alike(keep(results[i]), expected[i]);
        }
        for (size_t i = 0; i < count; i++) assert_alike(ours[i], theirs[i]);
        assert_int_equal(code.rng.counter, plain.rng.counter);
        test_clear();
    }
    tn_function_release(function);
    return CALLS - code.runs;
}

/* TENON_TEST_PROGRAMS multiplies the number of programs, for a longer search. */
static void check_programs(int on_cpu, int elsewhere, int steps, int repeats, const extents *spaces,
                           int space_count) {
    if (!tn_device_supports(test_device, TN_FLOAT64)) skip();
    const char *factor = getenv("TENON_TEST_PROGRAMS");
    const int count =
        (test_exhaustive() ? on_cpu : elsewhere) * (factor ? (int)strtol(factor, NULL, 10) : 1);
    int replays = 0;
    for (int seed = 1; seed <= count; seed++)
        replays += check_program((uint64_t)seed * 7919 + (uint64_t)steps, steps, repeats, spaces,
                                 space_count);
    assert_true(replays >= count);
}

static const extents small[] = {{2, {3, 5}}, {1, {37}},    {3, {2, 3, 4}}, {2, {5, 70}},
                                {1, {1}},    {2, {40, 3}}, {3, {2, 4, 33}}};

TEST(random_programs_give_the_plain_bits) {
    check_programs(300, 4, 6, 1, small, TEST_COUNT(small));
    check_programs(300, 3, 30, 1, small, TEST_COUNT(small));
}

TEST(random_programs_over_lists_give_the_plain_bits) {
    static const extents vectors[] = {{1, {7}}, {1, {300}}, {1, {64}}, {1, {1}}, {1, {45}}};
    static const extents matrices[] = {{2, {3, 40}}, {2, {2, 50}}, {2, {9, 33}}};
    check_programs(150, 2, 8, MOST_REPEATS, vectors, TEST_COUNT(vectors));
    check_programs(100, 2, 8, MOST_REPEATS, matrices, TEST_COUNT(matrices));
}

TEST(random_programs_on_many_tiles_and_threads_give_the_plain_bits) {
    static const extents large[] = {
        {2, {2, 9000}}, {1, {20001}}, {2, {1500, 5}}, {2, {30, 300}}, {3, {3, 2, 2100}}};
    test_use_threads(3);
    check_programs(25, 2, 12, 1, large, TEST_COUNT(large));
    check_programs(6, 1, 9, 3, large, TEST_COUNT(large));
}
