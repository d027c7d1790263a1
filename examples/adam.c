/* An Adam step over many parameter arrays, as a compiled function: the loop below becomes one pass
 * over memory, or one launch, however many they are. It runs on every device, and checks itself. */
#include <tenon.h>

#include <math.h>
#include <stdio.h>

enum { MOST_ARRAYS = 300, STEPS = 3 };
enum { WEIGHTS, GRADIENT, MEAN, SQUARE, PARTS };
static const double rate = 0.01, beta1 = 0.9, beta2 = 0.999;

#define KEEP(array) tn_defer(scope, array)

/* average += share * (sample - average) */
static bool move_towards(tn_scope *scope, tn_array *average, const tn_array *sample, double share) {
    tn_array *change =
        KEEP(tn_multiply(KEEP(tn_subtract(sample, average)), KEEP(tn_scalar(share))));
    return tn_add_into(average, average, change) == TN_OK;
}

/* The arguments are the parts of each parameter, and then the pace. That changes with every step,
 * so it is a weak scalar among them: a number in the context would be seen only while recording. */
static tn_status adam(void *context, tn_array **results, size_t count, tn_array *const *arguments) {
    (void)context, (void)results;
    const tn_array *pace = arguments[count - 1];
    tn_scope *scope = tn_scope_new();
    bool done = true;
    for (tn_array *const *x = arguments; done && x < arguments + count - 1; x += PARTS) {
        done = move_towards(scope, x[MEAN], x[GRADIENT], 1 - beta1) &&
               move_towards(scope, x[SQUARE], KEEP(tn_square(x[GRADIENT])), 1 - beta2);
        tn_array *scale = KEEP(tn_add(KEEP(tn_sqrt(x[SQUARE])), KEEP(tn_scalar(1e-8))));
        tn_array *update = KEEP(tn_divide(KEEP(tn_multiply(x[MEAN], pace)), scale));
        done = done && tn_subtract_into(x[WEIGHTS], x[WEIGHTS], update) == TN_OK;
        tn_scope_clear(scope);
    }
    tn_scope_release(scope);
    return done ? TN_OK : tn_error_code();
}

/* Trains `count` arrays, and returns the launches of the last step, or -1 on any failure. */
static int64_t train(tn_function *step, tn_device *device, size_t count) {
    tn_scope *scope = tn_scope_new();
    tn_array *arguments[PARTS * MOST_ARRAYS + 1];
    for (size_t i = 0; i < count; i++) {
        const int64_t shape[] = {1 + (int64_t)i % 7, 1 + (int64_t)i % 30};
        const double start[PARTS] = {[WEIGHTS] = 1, [GRADIENT] = i % 2 ? 0.5 : -3};
        for (size_t part = 0; part < PARTS; part++)
            arguments[PARTS * i + part] =
                KEEP(tn_full(2, shape, KEEP(tn_scalar(start[part])), TN_FLOAT32, device));
    }

    bool right = true;
    int64_t launches = 0;
    for (int t = 1; right && t <= STEPS; t++) {
        arguments[PARTS * count] =
            KEEP(tn_scalar(rate * sqrt(1 - pow(beta2, t)) / (1 - pow(beta1, t))));
        launches = -tn_device_counter(device, TN_COUNTER_LAUNCHES);
        right = tn_call(step, NULL, PARTS * count + 1, arguments) == TN_OK;
        launches += tn_device_counter(device, TN_COUNTER_LAUNCHES);
    }
    /* Under a constant gradient, Adam moves each weight by the rate at every step. */
    for (size_t i = 0; right && i < count; i++) {
        double mean;
        right =
            !tn_item(&mean, KEEP(tn_mean(arguments[PARTS * i + WEIGHTS], TN_ALL_AXES, false))) &&
            fabs(mean - (1 + (i % 2 ? -rate : rate) * STEPS)) < 1e-5;
    }
    tn_scope_release(scope);
    return right ? launches : -1;
}

int main(void) {
    tn_function *step = tn_compile(adam, NULL, 0);
    bool right = true;
    for (size_t index = 0; right && index < tn_device_count(); index++) {
        tn_device *device = tn_device_at(index);
        const int64_t few = train(step, device, 3), many = train(step, device, MOST_ARRAYS);
        printf("%s: %d launches a step for 3 arrays, %d for %d\n", tn_device_name(device), (int)few,
               (int)many, MOST_ARRAYS);
        right = few >= 0 && many == few;
    }
    if (!right) fprintf(stderr, "%s\n", tn_error_code() ? tn_error_message() : "wrong result");
    tn_function_release(step);
    return !right;
}
