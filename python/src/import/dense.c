/* Surveying a list of other libraries' small arrays. */
#include "import/dense.h"

#include "import/ndarray.h"
#include "import/operands.h"

enum {
    /* Elements in the average piece. From about here on a piece's array costs less than the
     * library's threads save. */
    LARGEST_AVERAGE = 512,
    /* An object is fetched this many pieces ahead, and its shape half as many: about two misses to
     * main memory. */
    LOOK_AHEAD = 16
};

typedef struct {
    py_dense_list *list;
    size_t misaligned; /* the bits that an address must not have */
    int64_t elements, most;
} survey;

static bool begin(survey *state, tn_dtype dtype, int ndim, const int64_t *shape) {
    py_dense_list *list = state->list;
    if (!dtype || ndim < 0 || ndim > TN_MAX_DIMS) return false;
    if (list->axis != TN_FLAT && list->axis != PY_NO_AXIS) {
        if (list->axis < -ndim || list->axis >= ndim) return false;
        if (list->axis < 0) list->axis += ndim;
    }
    list->dtype = dtype;
    list->shape.count = ndim;
    for (int i = 0; i < ndim; i++) list->shape.values[i] = shape[i];
    list->total = list->longest = state->elements = 0;
    state->misaligned = py_part_size(dtype) - 1;
    state->most = (int64_t)list->count * LARGEST_AVERAGE;
    return true;
}

static inline bool add(survey *state, size_t index, void *data, int ndim, const int64_t *shape) {
    py_dense_list *list = state->list;
    const int axis = list->axis;
    int64_t size = 1, length = 1;
    if (axis == TN_FLAT) {
        if (ndim > TN_MAX_DIMS) return false;
        for (int i = 0; i < ndim; i++) size *= shape[i];
        length = size;
    } else {
        if (ndim != list->shape.count) return false;
        for (int i = 0; i < ndim; i++) {
            if (i != axis && shape[i] != list->shape.values[i]) return false;
            size *= shape[i];
        }
        if (axis >= 0) length = shape[axis];
    }
    /* An empty piece's length is not bounded by its size. */
    if (size > state->most - state->elements || length > state->most ||
        (uintptr_t)data & state->misaligned || (!data && size))
        return false;
    state->elements += size;
    list->data[index] = data;
    list->lengths[index] = length;
    list->total += length;
    if (length > list->longest) list->longest = length;
    return true;
}

/* It runs no Python code. */
static bool survey_ndarrays(survey *state, PyObject *items, bool outputs) {
    py_dense_list *list = state->list;
    PyObject *(*item_at)(PyObject *, Py_ssize_t) =
        PyList_CheckExact(items) ? PyList_GetItem : PyTuple_GetItem;
    /* Each object gives way to its address. */
    PyObject **objects = (PyObject **)list->data;
    const size_t count = list->count;
    for (size_t i = 0; i < count; i++) objects[i] = item_at(items, (Py_ssize_t)i);
    const py_ndarray *first = (py_ndarray *)objects[0];
    if (sizeof(Py_ssize_t) != sizeof(int64_t) || !py_is_ndarray(objects[0]) ||
        !begin(state, py_dtype_from_numpy(first->dtype), first->ndim, (int64_t *)first->shape))
        return false;
    const unsigned wanted = PY_NUMPY_ROW_MAJOR | (outputs ? PY_NUMPY_WRITABLE : 0);
    for (size_t i = 0; i < count; i++) {
        if (i + LOOK_AHEAD < count) {
            __builtin_prefetch(objects[i + LOOK_AHEAD]);
            __builtin_prefetch((char *)objects[i + LOOK_AHEAD] + offsetof(py_ndarray, flags));
            PyObject *nearer = objects[i + LOOK_AHEAD / 2];
            if (py_is_ndarray(nearer)) __builtin_prefetch(((py_ndarray *)nearer)->shape);
        }
        const py_ndarray *x = (py_ndarray *)objects[i];
        if (!py_is_ndarray(objects[i]) ||
            (x->flags & (wanted | PY_NUMPY_WARNS_ON_WRITE)) != wanted ||
            (x->dtype != first->dtype && py_dtype_from_numpy(x->dtype) != list->dtype) ||
            !add(state, i, x->data, x->ndim, (const int64_t *)x->shape))
            return false;
    }
    return true;
}

/* Complex tensors are left out, since they may be lazily conjugated. */
static tn_dtype dtype_of_tensor(const dl_tensor *tensor) {
    static const uint8_t dtypes[][4] = {[DL_INT] = {TN_INT8, TN_INT16, TN_INT32, TN_INT64},
                                        [DL_UINT] = {TN_UINT8, TN_UINT16, TN_UINT32, TN_UINT64},
                                        [DL_FLOAT] = {0, TN_FLOAT16, TN_FLOAT32, TN_FLOAT64},
                                        [DL_BFLOAT] = {0, TN_BFLOAT16},
                                        [DL_BOOL] = {TN_BOOL}};
    for (int i = 0; i < 4 && tensor->lanes == 1 && tensor->code <= DL_BOOL; i++)
        if (tensor->bits == 8 << i) return dtypes[tensor->code][i];
    return TN_DEFAULT_DTYPE;
}

static bool is_row_major(const dl_tensor *tensor) {
    int64_t dense = 1;
    for (int i = tensor->ndim - 1; tensor->strides && i >= 0; i--) {
        if (tensor->shape[i] > 1 && tensor->strides[i] != dense) return false;
        if (__builtin_mul_overflow(dense, tensor->shape[i], &dense)) return false;
    }
    return true;
}

static bool lends_cheaply(const py_traits *traits) {
    return traits->lazy && traits->is_neg && traits->table && traits->table->tensor_from_object;
}

/* Asking a tensor may run any code, so the items are a tuple. As under a lease, holding a tensor
 * holds its memory for the call. */
static py_outcome survey_tensors(survey *state, PyObject *items) {
    const PyTypeObject *known = NULL;
    py_traits traits = {0};
    for (size_t i = 0; i < state->list->count; i++) {
        PyObject *item = PyTuple_GetItem(items, (Py_ssize_t)i);
        if (i == 0 || Py_TYPE(item) != known) {
            if (!py_traits_of(item, &traits)) return PY_FAILED;
            if (!lends_cheaply(&traits)) return PY_DECLINED;
            known = Py_TYPE(item);
        }
        PyObject *negated = traits.is_neg(item, NULL);
        if (!negated) return PY_FAILED;
        const bool plain = negated == Py_False;
        Py_DECREF(negated);
        dl_tensor x;
        if (!plain || traits.table->tensor_from_object(item, &x) != 0) {
            PyErr_Clear();
            return PY_DECLINED;
        }
        const tn_dtype dtype = dtype_of_tensor(&x);
        if (x.device_type != DL_CPU || !is_row_major(&x) ||
            !(i == 0 ? begin(state, dtype, x.ndim, x.shape) : dtype == state->list->dtype) ||
            !add(state, i, x.data ? (char *)x.data + x.byte_offset : NULL, x.ndim, x.shape))
            return PY_DECLINED;
    }
    return PY_CONVERTED;
}

static py_outcome may_be_tensor(PyObject *item) {
    py_traits traits;
    if (PyObject_CheckBuffer(item) || PyList_Check(item) || PyTuple_Check(item)) return PY_DECLINED;
    if (!py_traits_of(item, &traits)) return PY_FAILED;
    return lends_cheaply(&traits) ? PY_CONVERTED : PY_DECLINED;
}

static bool make_room(py_call *call, py_dense_list *list, PyObject *items, int axis) {
    list->count = (size_t)Py_SIZE(items);
    list->axis = axis;
    list->lengths = py_scratch(call, list->count, sizeof *list->lengths + sizeof *list->data);
    list->data = list->lengths ? (void **)(list->lengths + list->count) : NULL;
    return list->lengths;
}

py_outcome py_to_dense_list(py_call *call, PyObject *items, int axis, bool outputs,
                            py_dense_list *list) {
    if (Py_SIZE(items) == 0) return PY_DECLINED;
    PyObject *first = (PyList_CheckExact(items) ? PyList_GetItem : PyTuple_GetItem)(items, 0);
    if (py_is_array(first) || tn_is_recording()) return PY_DECLINED;
    survey state = {.list = list};
    const bool ndarrays = py_is_ndarray(first);
    if (ndarrays) {
        if (!make_room(call, list, items, axis)) return PY_FAILED;
        if (!survey_ndarrays(&state, items, outputs) || state.elements == 0) return PY_DECLINED;
        if (state.elements + (int64_t)list->count <= py_room_to_borrow(call, list->count)) {
            call->borrows = PyList_CheckExact(items);
            return PY_CONVERTED;
        }
    } else {
        Py_INCREF(first);
        const py_outcome outcome = may_be_tensor(first);
        Py_DECREF(first);
        if (outcome != PY_CONVERTED) return outcome;
    }
    /* Making the tuple may run the collector, and so change the list or its arrays. */
    items = py_hold_object(call, PySequence_Tuple(items));
    if (!items || !make_room(call, list, items, axis)) return PY_FAILED;
    if (list->count == 0 || (ndarrays && !survey_ndarrays(&state, items, outputs)))
        return PY_DECLINED;
    const py_outcome outcome = ndarrays ? PY_CONVERTED : survey_tensors(&state, items);
    if (outcome != PY_CONVERTED) return outcome;
    call->work += state.elements;
    return state.elements > 0 ? PY_CONVERTED : PY_DECLINED;
}
