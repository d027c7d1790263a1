/* A Kalman filter that follows points in space from noisy positions. One compiled step serves one
 * track and 5,000. It runs on every device, and checks that the filter beats its measurements. */
#include <tenon.h>

#include <math.h>
#include <stdio.h>

enum { STEPS = 60, MANY = 5000 };
static const double interval = 0.1, noise = 0.5;

/* The step's arguments, of which the first two are also its results. */
enum { X, P, Z, F, Q, H, R, ARGUMENTS };

#define KEEP(array) tn_defer(scope, array)

/* The states x and their covariances P, moved on by F and corrected by the measurements z. */
static tn_status step(void *context, tn_array **results, size_t count, tn_array *const *in) {
    (void)context, (void)count;
    tn_scope *scope = tn_scope_new();
    tn_array *x = KEEP(tn_matmul(in[F], in[X]));
    tn_array *p =
        KEEP(tn_gemm(1, KEEP(tn_matmul(in[F], in[P])), TN_AS_IS, in[F], TN_TRANSPOSED, 1, in[Q]));
    tn_array *hp = KEEP(tn_matmul(in[H], p));
    tn_array *spread = KEEP(tn_gemm(1, hp, TN_AS_IS, in[H], TN_TRANSPOSED, 1, in[R]));
    /* A track that breaks down turns to NaN and spares the others, and a GPU does not wait. */
    tn_array *gain = KEEP(tn_linalg_solve(spread, hp, TN_LINALG_NAN));
    tn_array *surprise = KEEP(tn_gemm(-1, in[H], TN_AS_IS, x, TN_AS_IS, 1, in[Z]));
    results[X] = tn_gemm(1, gain, TN_TRANSPOSED, surprise, TN_AS_IS, 1, x);
    results[P] = tn_gemm(-1, gain, TN_TRANSPOSED, hp, TN_AS_IS, 1, p);
    tn_scope_release(scope);
    return results[X] && results[P] ? TN_OK : tn_error_code();
}

/* `value` on the k-th diagonal of a matrix with 3 or 6 rows and columns. */
static tn_array *band(tn_scope *scope, int rows, int columns, int k, double value,
                      tn_device *device) {
    return KEEP(
        tn_multiply(KEEP(tn_eye(rows, columns, k, TN_FLOAT32, device)), KEEP(tn_scalar(value))));
}

/* The root mean square of the last positions' errors, or NaN on failure. */
static double follow(tn_function *filter, tn_device *device, int64_t tracks) {
    tn_scope *scope = tn_scope_new();
    tn_rng rng = {.seed = 1};
    /* A state is a position and a velocity, as a column. Only the position is measured. */
    tn_array *identity = band(scope, 6, 6, 0, 1, device);
    tn_array *truth = KEEP(tn_random_normal(&rng, 0, 1, TN_DIMS(tracks, 6, 1), TN_FLOAT32, device));
    tn_array *in[ARGUMENTS] = {
        [X] = tn_zeros(TN_DIMS(tracks, 6, 1), TN_FLOAT32, device),
        [P] = tn_tile(identity, TN_DIMS(tracks, 1, 1)),
        [Z] = KEEP(tn_zeros(TN_DIMS(tracks, 3, 1), TN_FLOAT32, device)),
        [F] = KEEP(tn_add(identity, band(scope, 6, 6, 3, interval, device))),
        [Q] = band(scope, 6, 6, 0, 1e-6, device),
        [H] = band(scope, 3, 6, 0, 1, device),
        [R] = band(scope, 3, 3, 0, noise * noise, device),
    };

    bool done = true;
    for (int i = 0; i < STEPS && done; i++) {
        tn_array *error =
            tn_random_normal(&rng, 0, noise, TN_DIMS(tracks, 3, 1), TN_FLOAT32, device);
        tn_array *next[2];
        done = tn_matmul_into(truth, in[F], truth) == TN_OK &&
               tn_gemm_into(in[Z], 1, in[H], TN_AS_IS, truth, TN_AS_IS, 1, error) == TN_OK &&
               tn_call(filter, next, ARGUMENTS, in) == TN_OK;
        tn_release(error);
        for (int k = X; k <= P && done; k++) {
            tn_release(in[k]);
            in[k] = next[k];
        }
    }

    double squares;
    tn_array *misses = KEEP(tn_matmul(in[H], KEEP(tn_subtract(in[X], truth))));
    done = done && tn_sum_number(&squares, KEEP(tn_square(misses))) == TN_OK;
    tn_release(in[X]);
    tn_release(in[P]);
    tn_scope_release(scope);
    return done ? sqrt(squares / (double)(3 * tracks)) : NAN;
}

int main(void) {
    tn_function *filter = tn_compile(step, NULL, 2);
    bool right = true;
    for (size_t index = 0; index < tn_device_count() && right; index++) {
        tn_device *device = tn_device_at(index);
        const double one = follow(filter, device, 1), many = follow(filter, device, MANY);
        printf("%s: off by %.2f for one track and %.2f for 5,000, from %.1f\n",
               tn_device_name(device), one, many, noise);
        right = one < noise && many < noise / 3;
    }
    if (!right) fprintf(stderr, "%s\n", tn_error_code() ? tn_error_message() : "wrong result");
    tn_function_release(filter);
    return !right;
}
