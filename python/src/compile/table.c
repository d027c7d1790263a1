/* The type of tables. */
#include "compile/table.h"

#include "calls.h"

PyTypeObject *py_table_type;

/* The position from which PyDict_Next gives this very key, if the dict has it. */
static Py_ssize_t place_of(PyObject *dict, PyObject *key) {
    Py_ssize_t place = 0;
    PyObject *found = NULL;
    for (Py_ssize_t next = 0; PyDict_Next(dict, &next, &found, NULL) && found != key;) place = next;
    return place;
}

PyObject *py_make_table(py_call *call, PyObject *rows, PyObject *payload) {
    PyObject *source = PySequence_Tuple(rows);
    py_table *table = source ? (py_table *)PyType_GenericAlloc(py_table_type, 0) : NULL;
    if (!table) {
        Py_XDECREF(source);
        return NULL;
    }
    table->source = source;
    table->payload = py_share(payload);
    table->rows = PyMem_Calloc((size_t)Py_SIZE(source) + 1, sizeof(py_row));
    bool sound = table->rows;
    if (!sound) PyErr_NoMemory();
    for (; sound && table->count < Py_SIZE(source); table->count++) {
        py_row *row = &table->rows[table->count];
        int kind = 0;
        sound = PyArg_ParseTuple(PyTuple_GetItem(source, table->count), "i|nnOOO", &kind, &row->a,
                                 &row->b, &row->x, &row->y, &row->z);
        row->kind = (py_row_kind)kind;
        if (sound && kind == PY_ROW_GLOBAL && row->z) row->a = place_of(row->x, row->y);
    }
    if (sound && !PyList_CheckExact(payload)) {
        table->recording = PyCapsule_GetPointer(payload, PY_RECORDING_CAPSULE);
        sound = table->recording;
        table->is_long =
            sound && tn_recording_fact(table->recording, TN_FACT_ELEMENTS) >= PY_LONG_WORK;
    }
    if (!sound) Py_DECREF(&table->base);
    return sound ? &table->base : NULL;
}

/* A table never changes, so whatever else is in a cycle with it breaks the cycle. */
static int traverse(PyObject *self, visitproc visit, void *arg) {
    Py_VISIT(py_table_type);
    Py_VISIT(((py_table *)self)->source);
    Py_VISIT(((py_table *)self)->payload);
    return 0;
}

static void deallocate(PyObject *self) {
    py_table *table = (py_table *)self;
    PyObject_GC_UnTrack(self);
    PyMem_Free(table->rows);
    Py_XDECREF(table->source);
    Py_XDECREF(table->payload);
    PyObject_GC_Del(self);
    Py_DECREF((PyObject *)py_table_type);
}

static PyObject *get_rows(PyObject *self, void *closure) {
    return py_share(((py_table *)self)->source);
}
static PyObject *get_payload(PyObject *self, void *closure) {
    return py_share(((py_table *)self)->payload);
}

bool py_make_table_type(void) {
    static PyGetSetDef getters[] = {
        {"rows", get_rows, NULL, NULL, NULL}, {"payload", get_payload, NULL, NULL, NULL}, {0}};
    PyType_Slot slots[] = {
        {Py_tp_traverse, traverse}, {Py_tp_dealloc, deallocate}, {Py_tp_getset, getters}, {0}};
    PyType_Spec spec = {"tenon._Table", sizeof(py_table), 0,
                        PY_TYPE_FLAGS | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_DISALLOW_INSTANTIATION,
                        slots};
    py_table_type = (PyTypeObject *)PyType_FromSpec(&spec);
    return py_table_type;
}
