/* Random permutations and choices. Each is a function of plain random numbers that rounds nothing,
 * or is computed on the host, so every device gets the same. */
#include "core/pool.h"
#include "core/scope.h"
#include "ops/common/assign.h"
#include "ops/create/number.h"
#include "ops/create/random.h"
#include "plan/run.h"

#include <math.h>
#include <string.h>

static const char choice[] = "random_choice";

static tn_status check_population(const char *function, const tn_rng *rng, int64_t n,
                                  const tn_device *device) {
    if (ops_check_device(function, device) || ops_check_pointer(function, "rng", rng))
        return core_failed();
    if (n >= 0) return TN_OK;
    return core_fail(TN_ERROR_VALUE, "%s: n is %" PRId64 ", but must not be negative", function, n);
}

static tn_array *draw_keys(const char *function, tn_rng *rng, int64_t count, tn_device *device) {
    return ops_random_integers(function, rng, INT64_MIN, INT64_MAX, 1, &count, TN_INT64, device);
}

tn_array *tn_random_permutation(tn_rng *rng, int64_t n, tn_device *device) {
    if (check_population("random_permutation", rng, n, device)) return NULL;
    const tn_rng before = *rng;
    tn_array *keys = draw_keys("random_permutation", rng, n, device);
    tn_array *order = tn_argsort(keys, 0, false, true);
    tn_release(keys);
    if (!order) *rng = before;
    return order;
}

/* A place of the list 0, 1, ... that holds another number than its own. `after` is the place plus
 * 1, or 0 in a free slot of the table. */
typedef struct {
    int64_t after, number;
} moved;

static moved *slot_of(moved *table, int bits, int64_t place) {
    uint64_t at = (uint64_t)place * 0x9e3779b97f4a7c15 >> (64 - bits);
    while (table[at].after && table[at].after != place + 1)
        at = (at + 1) & ((UINT64_C(1) << bits) - 1);
    return &table[at];
}

/* The first steps of Fisher and Yates's shuffle, at a cost that does not depend on n. */
static tn_status shuffle_start(const void *facts, tn_array *const *arrays) {
    const int64_t n = *(const int64_t *)facts, count = arrays[0]->size;
    int64_t *chosen = (int64_t *)arrays[0]->data;
    const uint64_t *keys = (const uint64_t *)arrays[1]->data;
    const int bits = 65 - __builtin_clzll((uint64_t)count);
    moved *table = core_allocate(sizeof *table << bits);
    if (!table) return core_failed();
    memset(table, 0, sizeof *table << bits);
    for (int64_t i = 0; i < count; i++) {
        const int64_t place = i + (int64_t)((ops_wide_integer)(n - i) * keys[i] >> 64);
        const moved first = *slot_of(table, bits, i);
        moved *other = slot_of(table, bits, place);
        chosen[i] = other->after ? other->number : place;
        *other = (moved){place + 1, first.after ? first.number : i};
    }
    core_free(table, sizeof *table << bits);
    return TN_OK;
}

/* That the weights are good, and that `facts` of them are positive. */
static tn_status check_weights(const void *facts, tn_array *const *arrays) {
    const double *p = (const double *)arrays[0]->data;
    int64_t positive = 0;
    for (int64_t i = 0; i < arrays[0]->size; i++) {
        if (!(p[i] >= 0) || isinf(p[i]))
            return core_fail(TN_ERROR_VALUE,
                             "%s: p[%" PRId64 "] is %g, but must be finite and not negative",
                             choice, i, p[i]);
        positive += p[i] > 0;
    }
    const int64_t needed = *(const int64_t *)facts;
    if (positive >= needed) return TN_OK;
    return core_fail(TN_ERROR_VALUE,
                     "%s: p has %" PRId64 " weights above zero, but %" PRId64 " are needed", choice,
                     positive, needed);
}

/* The running shares of the weights, which end with exactly 1. */
static tn_status accumulate(const void *facts, tn_array *const *arrays) {
    (void)facts;
    double *shares = (double *)arrays[0]->data, greatest = 0, sum = 0;
    const double *p = (const double *)arrays[1]->data;
    const int64_t n = arrays[0]->size;
    for (int64_t i = 0; i < n; i++) greatest = p[i] > greatest ? p[i] : greatest;
    for (int64_t i = 0; i < n; i++) shares[i] = sum += p[i] / greatest;
    for (int64_t i = 0; i < n; i++) shares[i] /= sum;
    return TN_OK;
}

/* The order of exponential clocks with the weights as rates is that of successive draws. These are
 * the logarithms of their times, which no weight can overflow. */
static tn_status time_clocks(const void *facts, tn_array *const *arrays) {
    (void)facts;
    double *times = (double *)arrays[0]->data;
    const double *p = (const double *)arrays[1]->data, *uniform = (const double *)arrays[2]->data;
    for (int64_t i = 0; i < arrays[0]->size; i++)
        times[i] = p[i] > 0 ? log(-log(1 - uniform[i])) - log(p[i]) : INFINITY;
    return TN_OK;
}

/* A new array like `a`, which `run` fills from that and b. b may be NULL. */
static tn_array *on_host(tn_status (*run)(const void *, tn_array *const *), int64_t fact,
                         tn_array *a, tn_array *b) {
    tn_array *out = a ? core_array_like(choice, a) : NULL;
    if (!out) return NULL;
    const plan_host plan = {choice, run, &fact, sizeof fact, {out, a, b}, true};
    return ops_finish(choice, plan_run_host(&core_host, &plan), out, NULL);
}

static tn_array *choose_weighted(tn_scope *scope, tn_rng *rng, int64_t count, bool replace,
                                 const tn_array *p) {
    tn_device *host = tn_cpu();
    tn_array *weights = tn_defer(scope, ops_contiguous(choice, p, TN_FLOAT64, host));
    const int64_t needed = replace ? 1 : count;
    const plan_host check = {choice, check_weights, &needed, sizeof needed, {weights}, false};
    if (!weights || plan_run_host(host, &check)) return NULL;
    tn_array *uniform = tn_defer(
        scope, tn_random_uniform(rng, 0, 1, 1, replace ? &count : &p->size, TN_FLOAT64, host));
    if (!uniform) return NULL;
    if (replace)
        return tn_searchsorted(tn_defer(scope, on_host(accumulate, 0, weights, NULL)), uniform,
                               TN_SIDE_RIGHT, tn_none());
    tn_array *first = NULL;
    return tn_top_k(NULL, &first, tn_defer(scope, on_host(time_clocks, 0, weights, uniform)), count,
                    0, false)
               ? NULL
               : first;
}

static tn_status check_choice(int64_t n, int64_t count, bool replace, const tn_array *p) {
    if (count > n && (!replace || n == 0))
        return core_fail(TN_ERROR_VALUE, "%s: %" PRId64 " cannot be drawn from %" PRId64 "%s",
                         choice, count, n, replace ? "" : " without replacement");
    if (ops_is_none(p)) return TN_OK;
    if (ops_check(choice, "p", p) || ops_check_kind(choice, "p", p->dtype, OPS_ORDERED))
        return core_failed();
    if (ops_has_shape(p, 1, &n)) return TN_OK;
    return core_fail(TN_ERROR_SHAPE, "%s: p has shape %s, but must have (%" PRId64 ",)", choice,
                     OPS_SHAPE(p), n);
}

tn_array *tn_random_choice(tn_rng *rng, int64_t n, int ndim, const int64_t *shape, bool replace,
                           const tn_array *p, tn_device *device) {
    int64_t count;
    if (check_population(choice, rng, n, device) ||
        core_check_shape(choice, ndim, shape, TN_INT64, &count) ||
        check_choice(n, count, replace, p))
        return NULL;
    if (count == 0 || (replace && ops_is_none(p)))
        return ops_random_integers(choice, rng, 0, n, ndim, shape, TN_INT64, device);
    const tn_rng before = *rng;
    tn_scope scope;
    core_scope_begin(&scope);
    const tn_array *chosen = tn_defer(
        &scope, ops_is_none(p)
                    ? on_host(shuffle_start, n,
                              tn_defer(&scope, draw_keys(choice, rng, count, tn_cpu())), NULL)
                    : choose_weighted(&scope, rng, count, replace, p));
    const tn_array *shaped = tn_defer(&scope, tn_reshape(chosen, ndim, shape));
    tn_array *result = shaped ? ops_convert(choice, shaped, TN_INT64, device) : NULL;
    core_scope_end(&scope);
    if (!result) *rng = before;
    return result;
}
