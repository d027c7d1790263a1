/* A control loop as a compiled function: a PD controller with a limited torque steers eight
 * pendulums to a moving target. The state is updated in place, and the result is the worst error.
 */
#include <tenon.h>

#include <stdio.h>

enum { ANGLE, SPEED, TARGET, ARGUMENTS };
enum { PENDULUMS = 8, TICKS = 5000 };

#define KEEP(array) tn_defer(scope, array)
#define TIMES(number, array) KEEP(tn_multiply(KEEP(tn_scalar(number)), array))

/* The context is an array of gains. It is held by reference, so later writes to it are seen. */
static tn_status tick(void *gains, tn_array **results, size_t count, tn_array *const *x) {
    (void)count;
    tn_scope *scope = tn_scope_new();
    const tn_array *error = KEEP(tn_subtract(x[TARGET], x[ANGLE]));
    const tn_array *wanted =
        KEEP(tn_subtract(KEEP(tn_multiply(gains, error)), TIMES(40, x[SPEED])));
    const tn_array *torque = KEEP(tn_clip(wanted, KEEP(tn_scalar(-30)), KEEP(tn_scalar(30))));
    const tn_array *pull = KEEP(tn_subtract(torque, TIMES(9.81, KEEP(tn_sin(x[ANGLE])))));
    if (tn_add_into(x[SPEED], x[SPEED], TIMES(0.001, pull)) == TN_OK &&
        tn_add_into(x[ANGLE], x[ANGLE], TIMES(0.001, x[SPEED])) == TN_OK)
        results[0] = tn_max(KEEP(tn_abs(error)), TN_ALL_AXES, false);
    tn_scope_release(scope);
    return results[0] ? TN_OK : tn_error_code();
}

int main(void) {
    tn_scope *scope = tn_scope_new();
    tn_array *gains = KEEP(tn_full(TN_DIMS(PENDULUMS), KEEP(tn_scalar(400)), TN_FLOAT32, tn_cpu()));
    tn_array *x[ARGUMENTS] = {
        KEEP(tn_random_uniform(&(tn_rng){1, 0}, -1, 1, TN_DIMS(PENDULUMS), TN_FLOAT32, tn_cpu())),
        KEEP(tn_zeros(TN_DIMS(PENDULUMS), TN_FLOAT32, tn_cpu()))};
    tn_function *step = tn_compile(tick, gains, 1);

    tn_status status = TN_OK;
    double worst = 0;
    for (int t = 0; t < TICKS && !status; t++) {
        tn_array *error = NULL;
        x[TARGET] = tn_scalar(0.5 * t / TICKS);
        status = tn_call(step, &error, ARGUMENTS, x);
        if (!status) status = tn_item(&worst, error); /* values are read outside the body */
        tn_release(error);
        tn_release(x[TARGET]);
    }
    if (status) fprintf(stderr, "%s\n", tn_error_message());
    printf("%d recording, and an error of %.3f\n", (int)tn_function_recordings(step), worst);
    const bool right = !status && tn_function_recordings(step) == 1 && worst < 0.03;
    tn_function_release(step);
    tn_scope_release(scope);
    return !right;
}
