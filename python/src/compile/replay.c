/* Follows an entry's rows: sees that the function's variables are as they were, works out the
 * floats, replays the recording, and builds what the function returns. */
#include "compile/match.h"

#include "types/generator.h"

/* A look at the place where the name was, which row->a has, costs a third of a search. */
static bool is_in_place(const py_row *row) {
    Py_ssize_t place = row->a;
    PyObject *name, *value;
    return row->z && PyDict_Next(row->x, &place, &name, &value) && name == row->y &&
           value == row->z;
}

static py_outcome is_bound(const py_row *row) {
    static PyObject *cell_contents;
    if (row->kind == PY_ROW_GLOBAL) {
        if (is_in_place(row)) return PY_CONVERTED;
        PyObject *value = PyDict_GetItemWithError(row->x, row->y);
        if (!value && PyErr_Occurred()) return PY_FAILED;
        return value == row->z ? PY_CONVERTED : PY_DECLINED;
    }
    if (!cell_contents) cell_contents = PyUnicode_InternFromString("cell_contents");
    if (!cell_contents) return PY_FAILED;
    PyObject *value = PyObject_GetAttr(row->x, cell_contents);
    if (!value) PyErr_Clear();
    Py_XDECREF(value);
    return value == row->z ? PY_CONVERTED : PY_DECLINED;
}

/* What is not a float, or raises, is left to the body, which does the same at the right moment. */
static py_outcome compute(py_arguments *found, const py_row *row) {
    PyObject **registers = (PyObject **)found->registers.items;
    PyObject *value =
        row->kind == PY_ROW_NUMBER
            ? py_share(row->x)
            : PyObject_CallFunctionObjArgs(row->x, registers[row->a],
                                           row->b < 0 ? NULL : registers[row->b], NULL);
    if (!value && !PyErr_ExceptionMatches(PyExc_ArithmeticError)) return PY_FAILED;
    PyErr_Clear();
    const bool suits = value && (row->kind == PY_ROW_NUMBER || PyFloat_CheckExact(value));
    if (suits && py_append(found->call, &found->registers, value)) return PY_CONVERTED;
    Py_XDECREF(value);
    return suits ? PY_FAILED : PY_DECLINED;
}

static py_outcome make(py_arguments *found, const py_row *row) {
    PyObject *made = PyObject_CallNoArgs(row->x);
    if (made && py_append(found->call, &found->objects, made)) return PY_CONVERTED;
    Py_XDECREF(made);
    return PY_FAILED;
}

/* The draws that a replay has claimed, the latest first. */
typedef struct claim {
    py_claim part;
    struct claim *earlier;
} claim;

static tn_array *claim_draw(py_arguments *found, const py_row *row, claim **claims) {
    claim *next = py_scratch(found->call, 1, sizeof *next);
    if (!next) return NULL;
    PyObject *generator = row->x ? row->x : row->b < 0 ? NULL : found->objects.items[row->b];
    if (generator) {
        py_claim_part(&next->part, generator, (uint64_t)row->a);
        next->earlier = *claims;
        *claims = next;
    } else {
        next->part.rng.counter = 0;
        if (!py_to_seed(found->call, NULL, &next->part.rng.seed)) return NULL;
    }
    tn_rng *rng = &next->part.rng;
    const tn_memory memory = {sizeof memory, py_cpu, rng, sizeof *rng, 0, 0, NULL, NULL};
    return py_hold(found->call, tn_wrap(&memory, TN_DIMS(2), NULL, TN_UINT64));
}

static py_outcome prepare(py_arguments *found, const py_row *row, claim **claims) {
    if (row->kind == PY_ROW_CELL || row->kind == PY_ROW_GLOBAL) return is_bound(row);
    if (row->kind == PY_ROW_NUMBER || row->kind == PY_ROW_ARITHMETIC) return compute(found, row);
    if (row->kind == PY_ROW_MAKE) return make(found, row);
    const double value =
        row->kind == PY_ROW_DRAW ? 0 : PyFloat_AsDouble(found->registers.items[row->a]);
    if (row->kind == PY_ROW_TIE) {
        const union {
            double values[2];
            uint64_t bits[2];
        } both = {{value, PyFloat_AsDouble(row->x)}};
        return both.bits[0] == both.bits[1] ? PY_CONVERTED : PY_DECLINED;
    }
    tn_array *x = row->kind == PY_ROW_SCALAR ? py_hold(found->call, tn_scalar(value))
                                             : claim_draw(found, row, claims);
    return x && py_append(found->call, &found->arrays, x) ? PY_CONVERTED : PY_FAILED;
}

/* A result that is taken is set to NULL. */
static PyObject *build(const py_arguments *found, const py_row **next, tn_array **results) {
    const py_row *row = (*next)++;
    if (row->kind == PY_ROW_RESULT) {
        tn_array *x = results[row->a];
        results[row->a] = NULL;
        return py_wrap(x);
    }
    if (row->kind == PY_ROW_ARGUMENT) {
        PyObject *holder = found->holders.items[row->a];
        return py_is_array(holder) ? py_share(holder)
                                   : py_wrap(tn_retain(found->arrays.items[row->a]));
    }
    if (row->kind == PY_ROW_CONSTANT) return py_share(row->x);
    if (row->kind != PY_ROW_BUILD)
        return py_share(
            (row->kind == PY_ROW_REGISTER ? &found->registers : &found->objects)->items[row->a]);
    const bool is_list = row->x == (PyObject *)&PyList_Type;
    PyObject *items = is_list ? PyList_New(row->a) : PyTuple_New(row->a);
    for (Py_ssize_t i = 0; items && i < row->a; i++) {
        PyObject *item = build(found, next, results);
        if (!item || (is_list ? PyList_SetItem : PyTuple_SetItem)(items, i, item) < 0)
            Py_CLEAR(items);
    }
    if (!items || is_list || row->x == (PyObject *)&PyTuple_Type) return items;
    PyObject *built = PyObject_CallFunctionObjArgs(row->x, items, NULL);
    Py_DECREF(items);
    return built;
}

static py_outcome run(py_arguments *found, const py_table *entry, const py_row *row,
                      PyObject **result) {
    py_call *call = found->call;
    py_pointers results;
    py_pointers_begin(&results);
    if (!py_reserve(call, &results, row->a)) return PY_FAILED;
    if (entry->is_long) py_expect_wait(call);
    bool suited = false;
    if (!PY_RUN(call, tn_replay(&suited, (tn_array **)results.items, entry->recording,
                                (size_t)found->arrays.count, (tn_array **)found->arrays.items)))
        return PY_FAILED;
    if (!suited) return PY_DECLINED;
    const py_row *next = row + 1;
    *result = build(found, &next, (tn_array **)results.items);
    for (Py_ssize_t i = 0; !*result && i < row->a; i++) py_release(results.items[i]);
    return *result ? PY_CONVERTED : PY_FAILED;
}

py_outcome py_replay(py_arguments *found, const py_table *entry, PyObject **result) {
    const Py_ssize_t arrays = found->arrays.count, floats = found->registers.count,
                     objects = found->objects.count;
    claim *claims = NULL;
    const py_row *row = entry->rows;
    py_outcome outcome = PY_CONVERTED;
    for (; outcome == PY_CONVERTED && row->kind != PY_ROW_REPLAY; row++)
        outcome = prepare(found, row, &claims);
    if (outcome == PY_CONVERTED) outcome = run(found, entry, row, result);
    for (; claims; claims = claims->earlier) py_settle(&claims->part);
    found->arrays.count = arrays;
    py_drop_from(&found->objects, objects);
    py_drop_from(&found->registers, floats);
    return outcome;
}
