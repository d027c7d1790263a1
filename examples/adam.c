/* An Adam step over many parameter arrays, in a number of launches that does not depend on how
 * many. The parameters are views of one flat buffer, and a joint gathers the gradients, which are
 * arrays of their own. It runs on every device, and checks itself against the formula. */
#include <tenon.h>

#include <math.h>
#include <stdio.h>

enum { MOST_ARRAYS = 300, STEPS = 3 };
static const double rate = 0.01, beta1 = 0.9, beta2 = 0.999, epsilon = 1e-8;

typedef struct {
    tn_joint *gradients;
    tn_array *weights, *mean, *square; /* flat */
} optimizer;

/* average += share * (sample - average) */
static bool move_towards(tn_scope *scope, tn_array *average, const tn_array *sample, double share) {
    tn_array *change = tn_defer(scope, tn_subtract(sample, average));
    return tn_multiply_into(change, change, tn_defer(scope, tn_scalar(share))) == TN_OK &&
           tn_add_into(average, average, change) == TN_OK;
}

static bool adam_step(const optimizer *adam, int step) {
    tn_scope *scope = tn_scope_new();
    tn_array *gradient = tn_defer(scope, tn_joint_read(adam->gradients));
    bool done = move_towards(scope, adam->mean, gradient, 1 - beta1) &&
                move_towards(scope, adam->square, tn_defer(scope, tn_square(gradient)), 1 - beta2);

    const double spread = sqrt(1 - pow(beta2, step));
    tn_array *pace = tn_defer(scope, tn_scalar(rate * spread / (1 - pow(beta1, step))));
    tn_array *scale = tn_defer(scope, tn_add(tn_defer(scope, tn_sqrt(adam->square)),
                                             tn_defer(scope, tn_scalar(epsilon * spread))));
    tn_array *update =
        tn_defer(scope, tn_multiply(tn_defer(scope, tn_divide(adam->mean, scale)), pace));
    done = done && tn_subtract_into(adam->weights, adam->weights, update) == TN_OK;
    tn_scope_release(scope);
    return done;
}

/* Trains `count` arrays, and returns the launches of the last step, or -1 if anything went wrong.
 */
static int64_t train(tn_device *device, size_t count) {
    tn_scope *scope = tn_scope_new();
    tn_array *gradients[MOST_ARRAYS], *parameters[MOST_ARRAYS];
    int64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        const int64_t rows = 1 + (int64_t)i % 7, columns = 1 + (int64_t)i % 30;
        gradients[i] = tn_defer(scope, tn_full(TN_DIMS(rows, columns),
                                               tn_defer(scope, tn_scalar(i % 2 ? 0.5 : -3)),
                                               TN_FLOAT32, device));
        total += rows * columns;
    }
    const optimizer adam = {
        .gradients = tn_joint_new(count, gradients, TN_FLAT),
        .weights = tn_defer(scope, tn_ones(TN_DIMS(total), TN_FLOAT32, device)),
        .mean = tn_defer(scope, tn_zeros(TN_DIMS(total), TN_FLOAT32, device)),
        .square = tn_defer(scope, tn_zeros(TN_DIMS(total), TN_FLOAT32, device)),
    };
    bool right = tn_split_like(parameters, count, gradients, adam.weights) == TN_OK;
    for (size_t i = 0; right && i < count; i++) tn_defer(scope, parameters[i]);

    int64_t launches = 0;
    for (int step = 1; right && step <= STEPS; step++) {
        launches = -tn_device_counter(device, TN_COUNTER_LAUNCHES);
        right = adam_step(&adam, step);
        launches += tn_device_counter(device, TN_COUNTER_LAUNCHES);
    }
    /* Under a constant gradient, Adam moves each weight by the rate at every step. */
    for (size_t i = 0; right && i < count; i++) {
        double sum;
        right = tn_sum_number(&sum, parameters[i]) == TN_OK &&
                fabs(sum / (double)tn_size(parameters[i]) - (1 + (i % 2 ? -rate : rate) * STEPS)) <
                    1e-5;
    }
    tn_joint_release(adam.gradients);
    tn_scope_release(scope);
    return right ? launches : -1;
}

int main(void) {
    for (size_t index = 0; index < tn_device_count(); index++) {
        tn_device *device = tn_device_at(index);
        const int64_t few = train(device, 3), many = train(device, MOST_ARRAYS);
        printf("%s: %d launches a step for 3 arrays, %d for %d\n", tn_device_name(device), (int)few,
               (int)many, MOST_ARRAYS);
        if (few < 0 || many != few) {
            fprintf(stderr, "%s\n", tn_error_code() ? tn_error_message() : "wrong result");
            return 1;
        }
    }
    return 0;
}
