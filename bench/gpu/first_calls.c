/* first_calls [PATTERN]: the processor time of first calls on CUDA, which is nearly all NVRTC's.
 * Each call has a new device, and so no kernel. Run it with TENON_KERNEL_CACHE empty. The stand-in
 * driver will do, since no result is read. */
#include "tenon.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define COUNT(list) (sizeof(list) / sizeof(list)[0])
#define HOLD(...) tn_defer(scope, __VA_ARGS__)

typedef tn_array *computation(tn_scope *scope, const tn_array *x);

#define PLAIN(name, ...)                                                                           \
    static tn_array *name(tn_scope *scope, const tn_array *x) {                                    \
        (void)scope;                                                                               \
        return __VA_ARGS__;                                                                        \
    }
#define FLAT HOLD(tn_reshape(x, TN_DIMS(-1)))
#define TURNED HOLD(tn_matrix_transpose(x))

PLAIN(add, tn_add(x, x))
PLAIN(exponential, tn_exp(x))
PLAIN(tangent, tn_tan(x))
PLAIN(power, tn_pow(x, TURNED))
PLAIN(sum, tn_sum(x, TN_ALL_AXES, TN_DEFAULT_DTYPE, false))
PLAIN(product, tn_prod(x, TN_ALL_AXES, TN_DEFAULT_DTYPE, false))
PLAIN(variance, tn_var(x, TN_ALL_AXES, 0, false))
PLAIN(column_variances, tn_var(x, TN_AXES(0), 0, false))
PLAIN(argmax, tn_argmax(x, TN_FLAT, false))
PLAIN(running_sum, tn_cumulative_sum(x, TN_FLAT, TN_DEFAULT_DTYPE, false))
PLAIN(running_product, tn_cumulative_prod(x, TN_FLAT, TN_DEFAULT_DTYPE, false))
PLAIN(sort, tn_sort(FLAT, 0, false, true))
PLAIN(join, tn_concat(TN_ARRAYS(x, TURNED), 0))
PLAIN(multiply, tn_matmul(x, x))

static tn_array *softmax(tn_scope *scope, const tn_array *x) {
    const tn_array *e = HOLD(tn_exp(HOLD(tn_subtract(x, HOLD(tn_max(x, TN_AXES(-1), true))))));
    return tn_divide(e, HOLD(tn_sum(e, TN_AXES(-1), TN_DEFAULT_DTYPE, true)));
}

static tn_array *layer_norm(tn_scope *scope, const tn_array *x) {
    const tn_array *centred = HOLD(tn_subtract(x, HOLD(tn_mean(x, TN_AXES(-1), true))));
    return tn_divide(centred, HOLD(tn_sqrt(HOLD(tn_var(x, TN_AXES(-1), 0, true)))));
}

/* x + f(y) for y, `turns` times over. */
static tn_array *iterate(tn_scope *scope, const tn_array *x, tn_array *(*f)(const tn_array *),
                         int turns) {
    const tn_array *y = x;
    while (--turns > 0) y = HOLD(tn_add(x, HOLD(f(y))));
    return tn_add(x, HOLD(f(y)));
}

PLAIN(tanh_2, iterate(scope, x, tn_tanh, 1))
PLAIN(squares_128, iterate(scope, x, tn_square, 64))
PLAIN(roots_128, iterate(scope, x, tn_sqrt, 64))
PLAIN(tanh_32, iterate(scope, x, tn_tanh, 16))
PLAIN(sines_8, iterate(scope, x, tn_sin, 4))
PLAIN(sines_128, iterate(scope, x, tn_sin, 64))
PLAIN(sines_softmax, softmax(scope, HOLD(iterate(scope, x, tn_sin, 4))))

static tn_array *layer_norms_8(tn_scope *scope, const tn_array *x) {
    for (int i = 1; i < 8; i++) x = HOLD(layer_norm(scope, x));
    return layer_norm(scope, x);
}

typedef struct {
    const char *name;
    computation *compute;
    bool real, compiled;
} work;

static const work works[] = {{"add", add, false, false},
                             {"exp", exponential, false, false},
                             {"tan", tangent, false, false},
                             {"pow of a transpose", power, false, false},
                             {"sum", sum, false, false},
                             {"prod", product, false, false},
                             {"var", variance, true, false},
                             {"var of columns", column_variances, true, false},
                             {"argmax", argmax, true, false},
                             {"cumulative_sum", running_sum, false, false},
                             {"cumulative_prod", running_product, false, false},
                             {"sort", sort, true, false},
                             {"concat with a transpose", join, false, false},
                             {"matmul", multiply, false, false},
                             {"formula: softmax", softmax, true, true},
                             {"formula: layer norm", layer_norm, true, true},
                             {"formula: 8 layer norms", layer_norms_8, true, true},
                             {"formula: 2 steps with tanh", tanh_2, false, true},
                             {"formula: 32 steps with tanh", tanh_32, false, true},
                             {"formula: 128 steps with square", squares_128, false, true},
                             {"formula: 128 steps with sqrt", roots_128, false, true},
                             {"formula: 8 steps with sin", sines_8, false, true},
                             {"formula: 128 steps with sin", sines_128, false, true},
                             {"formula: sin and softmax", sines_softmax, true, true}};

static tn_status body(void *context, tn_array **results, size_t count, tn_array *const *x) {
    tn_scope *scope = tn_scope_new();
    results[0] = ((const work *)context)->compute(scope, x[count - 1]);
    tn_scope_release(scope);
    return results[0] ? TN_OK : tn_error_code();
}

/* A compiled function's first call is also a plain one, whose kernels are not counted. */
static bool measure(const work *w, const char *name, tn_dtype dtype, int64_t side) {
    tn_device *listed = tn_device_find("cuda");
    if (!listed) return false;
    tn_device *device = tn_device_adopt("cuda", tn_device_context(listed), tn_device_queue(listed));
    tn_array *zeros = tn_zeros(TN_DIMS(side, side), dtype, tn_cpu());
    tn_array *x = tn_to_device(zeros, device), *results[3] = {NULL};
    tn_function *function = tn_compile(body, (void *)w, 1);
    bool done = x && !(w->compiled && body((void *)w, results, 1, &x));
    const int64_t before = tn_device_counter(device, TN_COUNTER_COMPILES);
    const clock_t start = clock();
    for (int i = 1; done && i <= 1 + w->compiled; i++)
        done = !(w->compiled ? tn_call(function, results + i, 1, &x)
                             : body((void *)w, results + i, 1, &x));
    if (done) {
        printf("%5.2f s, %d kernels: %s\n", (double)(clock() - start) / CLOCKS_PER_SEC,
               (int)(tn_device_counter(device, TN_COUNTER_COMPILES) - before), name);
    }
    tn_function_release(function);
    for (size_t i = 0; i < COUNT(results); i++) tn_release(results[i]);
    tn_release(x);
    tn_release(zeros);
    tn_device_release(device);
    return done;
}

int main(int argc, char **argv) {
    static const tn_dtype dtypes[] = {TN_FLOAT16, TN_FLOAT32, TN_FLOAT64, TN_COMPLEX128};
    static const int64_t sides[] = {8, 1024};
    for (const work *w = works; w < works + COUNT(works); w++) {
        for (size_t d = 0; d < COUNT(dtypes) - w->real; d++) {
            for (size_t s = w->compiled; s < COUNT(sides); s++) {
                char name[128];
                snprintf(name, sizeof name, "%s, %s, %s", w->name, tn_dtype_name(dtypes[d]),
                         s ? "large" : "small");
                if (argc > 1 && fnmatch(argv[1], name, 0) != 0) continue;
                if (measure(w, name, dtypes[d], sides[s])) continue;
                fprintf(stderr, "%s: %s\n", name, tn_error_message());
                return EXIT_FAILURE;
            }
        }
    }
    return EXIT_SUCCESS;
}
