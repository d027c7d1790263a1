/* Random draws: the methods of Generator, and the functions of tenon.random, which have none. */
#include "calls.h"
#include "types/generator.h"

/* One call's part of a stream. The library is given `rng`. */
typedef struct {
    PyObject *generator; /* None if there is none; of the claim, only its rng is then set */
    py_claim claim;
    tn_rng *rng;
} draw;

/* The elements of a shape. It wraps only for one that the library refuses. */
static uint64_t count_of(const py_shape *shape) {
    uint64_t count = 1;
    for (int i = 0; i < shape->count; i++) count *= (uint64_t)shape->values[i];
    return count;
}

/* A copy of a tn_rng that is an argument of the recording, so that each replay has its own. */
static tn_rng *as_argument(py_call *call, const tn_rng *rng) {
    tn_rng *copy = malloc(sizeof *copy);
    if (!copy) return (tn_rng *)PyErr_NoMemory();
    *copy = *rng;
    const tn_memory memory = {sizeof memory, py_cpu, copy, sizeof *copy, 0, 0, free, copy};
    tn_array *state = tn_wrap(&memory, TN_DIMS(2), NULL, TN_UINT64);
    if (!state) {
        free(copy);
        return (tn_rng *)py_hold(call, NULL);
    }
    return py_hold(call, state) && py_hold(call, tn_record_argument(state)) ? copy : NULL;
}

/* Starts a draw that advances the counter by at most `count`. */
static bool begin(py_call *call, draw *part, PyObject *generator, uint64_t count) {
    py_expect(call, (double)count);
    part->generator = generator;
    part->rng = tn_is_recording() ? as_argument(call, &part->claim.rng) : &part->claim.rng;
    if (!part->rng || generator == Py_None) return part->rng;
    /* The library refuses a larger count, whose claim could wrap onto another thread's. */
    py_claim_part(&part->claim, generator, count > PY_SSIZE_T_MAX ? 0 : count);
    *part->rng = part->claim.rng;
    return true;
}

/* Ends it, and wraps the result. A call that has failed leaves the stream where it was, and so does
 * one that is only being explained. */
static PyObject *finish(draw *part, tn_array *result) {
    PyObject *object = py_wrap(result);
    uint64_t drawn = object ? part->rng->counter - part->claim.start : 0;
    if (object && tn_is_recording()) {
        PyObject *advances = py_call_python("tenon._compile", "note_draw", "(On)", part->generator,
                                            (Py_ssize_t)drawn);
        if (advances != Py_True) drawn = 0;
        if (!advances) Py_CLEAR(object);
        Py_XDECREF(advances);
    }
    part->claim.rng.counter = part->claim.start + drawn;
    if (part->generator != Py_None) py_settle(&part->claim);
    return object;
}

/* ---- Real numbers */

typedef __typeof__(tn_random_uniform) sampler;

static PyObject *from_generator(py_call *call, PyObject *self, sampler *sample,
                                const py_shape *shape, double first, double second, tn_dtype dtype,
                                tn_device *device) {
    draw part = {0};
    if (!begin(call, &part, self, count_of(shape))) return NULL;
    return finish(&part, PY_MAKE(call, sample(part.rng, first, second, shape->count, shape->values,
                                              dtype, device)));
}

/* Without a seed each call takes a new one from the system, so there is no state that threads could
 * share or a fork repeat. With one, a recording takes the rng for a variable of its body. */
static PyObject *from_seed(py_call *call, PyObject *seed, sampler *sample, const py_shape *shape,
                           double first, double second, tn_dtype dtype, tn_device *device) {
    draw part = {.rng = &part.claim.rng};
    if (!py_to_seed(call, seed, &part.claim.rng.seed) || (!seed && !begin(call, &part, Py_None, 0)))
        return NULL;
    py_expect(call, py_elements(shape));
    tn_array *result =
        PY_MAKE(call, sample(part.rng, first, second, shape->count, shape->values, dtype, device));
    return seed ? py_wrap(result) : finish(&part, result);
}

PyObject *py_uniform(py_call *call, const py_shape *shape, double low, double high, PyObject *seed,
                     tn_dtype dtype, tn_device *device) {
    return from_seed(call, seed, tn_random_uniform, shape, low, high, dtype, device);
}

PyObject *py_normal(py_call *call, const py_shape *shape, double mean, double std, PyObject *seed,
                    tn_dtype dtype, tn_device *device) {
    return from_seed(call, seed, tn_random_normal, shape, mean, std, dtype, device);
}

PyObject *py_generator_uniform(py_call *call, PyObject *self, const py_shape *shape, double low,
                               double high, tn_dtype dtype, tn_device *device) {
    return from_generator(call, self, tn_random_uniform, shape, low, high, dtype, device);
}

PyObject *py_generator_normal(py_call *call, PyObject *self, const py_shape *shape, double mean,
                              double std, tn_dtype dtype, tn_device *device) {
    return from_generator(call, self, tn_random_normal, shape, mean, std, dtype, device);
}

/* ---- Integers, and slices of an array */

PyObject *py_generator_integers(py_call *call, PyObject *self, PyObject *low, PyObject *high,
                                const py_shape *shape, tn_dtype dtype, tn_device *device) {
    int64_t first = 0, end = 0;
    if (!py_to_integer(call, "low", low, high ? &first : &end) ||
        (high && !py_to_integer(call, "high", high, &end))) {
        if (!PyErr_ExceptionMatches(PyExc_OverflowError)) return NULL;
        PyErr_Clear();
        return py_call_python("tenon._support", "wide_integers", "(OOONss)", self, low,
                              high ? high : Py_None,
                              py_integer_tuple(shape->count, shape->values, 1),
                              tn_dtype_name(dtype ? dtype : TN_INT64), tn_device_name(device));
    }
    draw part = {0};
    if (!begin(call, &part, self, count_of(shape))) return NULL;
    return finish(&part, PY_MAKE(call, tn_random_integers(part.rng, first, end, shape->count,
                                                          shape->values, dtype, device)));
}

/* What is drawn from: the slices of x along an axis, or without x the numbers below `count`. */
typedef struct {
    const tn_array *x;
    int axis;
    int64_t count;
    tn_device *device; /* of the result; NULL until something names it */
} population;

static bool to_population(py_call *call, PyObject *object, population *from) {
    bool listed = true;
    if (!PyLong_CheckExact(object) && !py_to_numbers(call, "x", object, &from->x, &listed))
        return false;
    const int ndim = from->x ? tn_ndim(from->x) : 0, axes = ndim ? ndim : 1;
    if (from->axis < -axes || from->axis >= axes)
        return py_fail(call, py_axis_error, "axis %d is out of range for a %d-d x", from->axis,
                       axes);
    if (from->axis < 0) from->axis += axes;
    if (ndim > 0) {
        if (!from->device && !listed) from->device = tn_device_of(from->x);
        from->count = tn_shape(from->x)[from->axis];
        return true;
    }
    if (from->x && !tn_isdtype(tn_dtype_of(from->x), TN_KIND_INTEGRAL))
        return py_fail(call, PyExc_TypeError,
                       "x must be an integer or have an axis, but it is one %s",
                       tn_dtype_name(tn_dtype_of(from->x)));
    from->x = NULL;
    if (!py_to_integer(call, "x", object, &from->count)) return false;
    return from->count >= 0 ||
           py_fail(call, PyExc_ValueError, "x is %lld, but must not be negative",
                   (long long)from->count);
}

/* Settles the device, by default the usual one, and brings x there. */
static bool place(py_call *call, population *from) {
    if (!from->device && !py_to_placement(call, "device", Py_None, &from->device)) return false;
    if (!from->x) return true;
    from->x = py_bring(call, from->x, from->device);
    return from->x;
}

/* The members at these indices, whose reference it takes over. */
static tn_array *members(const population *from, tn_array *indices) {
    if (!from->x) return indices;
    tn_array *taken = tn_take(from->x, indices, from->axis);
    tn_release(indices);
    return taken;
}

PyObject *py_generator_permutation(py_call *call, PyObject *self, PyObject *x, int axis,
                                   tn_device *device) {
    population from = {.axis = axis, .device = device};
    draw part = {0};
    if (!to_population(call, x, &from) || !place(call, &from) ||
        !begin(call, &part, self, (uint64_t)from.count))
        return NULL;
    return finish(&part, PY_MAKE(call, members(&from, tn_random_permutation(part.rng, from.count,
                                                                            from.device))));
}

PyObject *py_generator_choice(py_call *call, PyObject *self, PyObject *x, const py_shape *shape,
                              bool replace, PyObject *p, int axis, tn_device *device) {
    population from = {.axis = axis, .device = device};
    const tn_array *weights = tn_none();
    bool listed = true;
    if (!to_population(call, x, &from) || (p && !py_to_numbers(call, "p", p, &weights, &listed)))
        return NULL;
    if (!from.device && !listed) from.device = tn_device_of(weights);
    draw part = {0};
    if (!place(call, &from) ||
        !begin(call, &part, self, p && !replace ? (uint64_t)from.count : count_of(shape)))
        return NULL;
    return finish(&part,
                  PY_MAKE(call, members(&from, tn_random_choice(part.rng, from.count, shape->count,
                                                                shape->values, replace, weights,
                                                                from.device))));
}
