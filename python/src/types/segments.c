/* The Segments type: making one, its attributes and its pickle. segment_methods.c computes. */
#include "types/segments.h"

#include "calls.h"
#include "functions/dense_joining.h"
#include "types/slots.h"

/* Of a pickle's state, which is the lengths as a host array and the device's name. */
enum { PICKLE_VERSION = 1 };

PyTypeObject *py_segments_type;

PyObject *py_wrap_segments(tn_segments *segments) {
    tn_array *offsets = tn_segments_offsets(segments);
    py_segments *object =
        (py_segments *)(offsets ? PyType_GenericAlloc(py_segments_type, 0) : py_raise());
    if (!object) {
        py_release(offsets);
        tn_segments_release(segments);
        return NULL;
    }
    object->segments = segments;
    object->offsets = offsets;
    const int64_t total = tn_segments_total(segments);
    object->weight = tn_device_of(offsets) == py_cpu && total < PY_LONG_WORK
                         ? total + tn_size(offsets)
                         : PY_GPU_WEIGHT;
    return &object->base;
}

PyObject *py_wrap_packed(tn_array *values, tn_segments *segments) {
    static py_result packed = {.name = "Packed"};
    PyObject *first = py_wrap(values);
    if (!first) {
        tn_segments_release(segments);
        return NULL;
    }
    return py_name_items(&packed, Py_BuildValue("NN", first, py_wrap_segments(segments)));
}

tn_array *py_segments_argument(PyObject *self) {
    py_segments *object = (py_segments *)self;
    if (!object->argument) object->argument = tn_segments_argument(object->segments);
    if (!object->argument) py_raise();
    return object->argument;
}

void py_count_segments(py_call *call, PyObject *self) {
    call->work += ((py_segments *)self)->weight;
    call->latest = ((py_segments *)self)->offsets;
}

static void deallocate(PyObject *self) {
    py_segments *object = (py_segments *)self;
    tn_release(object->argument);
    tn_release(object->offsets);
    tn_segments_release(object->segments);
    PyObject_Free(self);
    Py_DECREF((PyObject *)py_segments_type);
}

/* ---- Making */

static PyObject *make(py_call *call, __typeof__(tn_segments_new) *from, const char *name,
                      PyObject *numbers, tn_device *device) {
    const tn_array *x = NULL;
    bool listed = false;
    if (!py_to_numbers(call, name, numbers, &x, &listed)) return NULL;
    if (!device && (py_is_array(numbers) || tn_device_of(x) != py_cpu)) device = tn_device_of(x);
    if (!device && !py_to_placement(call, "device", Py_None, &device)) return NULL;
    x = py_as_integers(call, x);
    if (!x) return NULL;
    py_leave(call);
    tn_segments *segments = from(x, device);
    py_return(call);
    return py_wrap_segments(segments);
}

PyObject *py_segments_new(py_call *call, PyObject *self, PyObject *lengths, tn_device *device) {
    return make(call, tn_segments_new, "lengths", lengths, device);
}

PyObject *py_segments_from_offsets(py_call *call, PyObject *self, PyObject *offsets,
                                   tn_device *device) {
    return make(call, tn_segments_from_offsets, "offsets", offsets, device);
}

PyObject *py_segments_to_device(py_call *call, PyObject *self, tn_device *device) {
    if (device == tn_segments_device(py_segments_of(self))) return py_share(self);
    py_leave(call);
    tn_segments *moved = tn_segments_to_device(py_segments_of(self), device);
    py_return(call);
    return py_wrap_segments(moved);
}

static bool are_all_lists(PyObject *items) {
    for (Py_ssize_t i = 0; i < Py_SIZE(items); i++) {
        PyObject *item = PyTuple_GetItem(items, i);
        if (!PyList_Check(item) && !PyTuple_Check(item)) return false;
    }
    return true;
}

PyObject *py_pack(py_call *call, PyObject *arrays, tn_device *device) {
    arrays = py_listed(call, "arrays", arrays);
    if (!arrays) return NULL;
    tn_array *values = NULL;
    tn_segments *segments = NULL;
    if (!device || device == py_cpu) {
        const py_outcome outcome = py_try_pack_on_host(call, &values, &segments, arrays);
        if (outcome == PY_CONVERTED) return py_wrap_packed(values, segments);
        if (outcome == PY_FAILED) return NULL;
    }
    PyObject *items = py_items_of(call, "arrays", arrays);
    if (!items) return NULL;
    /* A list goes where the latest operand is. On the host, all can cross together. */
    if (are_all_lists(items)) {
        if (!device && !py_to_placement(call, "device", Py_None, &device)) return NULL;
        /* Where floats are float32 by default, the lists are made there, so that theirs are too. */
        tn_device *first = tn_device_supports(device, TN_FLOAT64) ? py_cpu : device;
        call->latest = py_hold(call, tn_empty(0, NULL, TN_DEFAULT_DTYPE, TN_ROW_MAJOR, first));
        if (!call->latest) return NULL;
    }
    py_list pieces;
    if (!py_to_ragged_operands(call, "arrays", items, &pieces)) return NULL;
    if (pieces.count > 0 && tn_ndim(pieces.arrays[0]) == 0) {
        py_fail(call, PyExc_ValueError, "arrays[0] is one number, but needs an axis");
        return NULL;
    }
    if (!device) device = pieces.count > 0 ? tn_device_of(pieces.arrays[0]) : py_cpu;
    if (!PY_RUN(call, tn_pack(&values, &segments, pieces.count, pieces.arrays, device)))
        return NULL;
    return py_wrap_packed(values, segments);
}

/* ---- Attributes */

static Py_ssize_t count_of(PyObject *self) {
    return (Py_ssize_t)tn_segments_count(py_segments_of(self));
}

PyObject *py_segments_get_lengths(PyObject *self, void *closure) {
    return py_wrap(tn_segments_lengths(py_segments_of(self)));
}

PyObject *py_segments_get_offsets(PyObject *self, void *closure) {
    return py_wrap(tn_segments_offsets(py_segments_of(self)));
}

PyObject *py_segments_get_total(PyObject *self, void *closure) {
    return PyLong_FromLongLong(tn_segments_total(py_segments_of(self)));
}

PyObject *py_segments_get_longest(PyObject *self, void *closure) {
    return PyLong_FromLongLong(tn_segments_longest(py_segments_of(self)));
}

PyObject *py_segments_get_device(PyObject *self, void *closure) {
    return py_device_object(tn_segments_device(py_segments_of(self)));
}

static PyObject *represent(PyObject *self) {
    return py_call_python("tenon._support", "represent_segments", "(O)", self);
}

/* ---- Copies and pickles */

PyObject *py_segments_copy(py_call *call, PyObject *self) { return py_share(self); }

PyObject *py_segments_deepcopy(py_call *call, PyObject *self, PyObject *memo) {
    return py_share(self);
}

PyObject *py_segments_reduce(py_call *call, PyObject *self) {
    const tn_array *lengths = py_hold(call, tn_segments_lengths(py_segments_of(self)));
    const tn_array *host = lengths ? py_bring(call, lengths, py_cpu) : NULL;
    if (!host) return NULL;
    return py_call_python("tenon._support", "reduced", "(si(Ns))", "_unpickle_segments",
                          PICKLE_VERSION, py_wrap(tn_retain(host)),
                          tn_device_name(tn_device_of(lengths)));
}

PyObject *py_unpickle_segments(py_call *call, int64_t version, PyObject *state) {
    PyObject *lengths = NULL, *name = NULL;
    tn_device *device = NULL;
    if (!py_check_pickle(call, version, PICKLE_VERSION, state) ||
        !PyArg_ParseTuple(state, "OO", &lengths, &name) ||
        !py_to_device(call, "device", name, &device))
        return NULL;
    return make(call, tn_segments_new, "lengths", lengths, device);
}

bool py_add_segments_type(PyObject *module) {
    PyType_Slot slots[] = {{Py_tp_new, py_segments_construct},
                           {Py_tp_dealloc, deallocate},
                           {Py_tp_doc, py_segments_doc},
                           {Py_tp_methods, py_segments_methods},
                           {Py_tp_getset, py_segments_getters},
                           {Py_tp_repr, represent},
                           {Py_mp_length, count_of},
                           {0}};
    PyType_Spec spec = {"tenon.Segments", sizeof(py_segments), 0, PY_TYPE_FLAGS, slots};
    py_segments_type = py_add_type(module, &spec);
    return py_segments_type;
}
