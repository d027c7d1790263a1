/* The library's recordings, for tenon/_compile. */
#include "calls.h"
#include "compile/match.h"
#include "types/joint.h"
#include "types/segments.h"

typedef struct {
    py_call *call;
    PyObject *body;
    py_pointers results;
} attempt;

/* The Array objects are let go before the results are named, so that the library can tell from its
 * own references whether the program has kept any. */
static tn_status run_body(void *context) {
    attempt *work = context;
    PyObject *list = PyObject_CallNoArgs(work->body);
    const bool returned = list && py_reserve(work->call, &work->results, PyList_Size(list));
    for (Py_ssize_t i = 0; returned && i < PyList_Size(list); i++)
        work->results.items[work->results.count++] =
            tn_retain(py_array_of(PyList_GetItem(list, i)));
    Py_XDECREF(list);
    tn_status status = returned ? TN_OK : TN_ERROR_VALUE;
    for (Py_ssize_t i = 0; !status && i < work->results.count; i++)
        status = tn_record_result(work->results.items[i]);
    return status;
}

static void release_recording(PyObject *capsule) {
    /* As in py_release, a deleter must not meet a pending exception. */
    PyObject *type = NULL, *value = NULL, *traceback = NULL;
    PyErr_Fetch(&type, &value, &traceback);
    tn_recording_release(PyCapsule_GetPointer(capsule, PY_RECORDING_CAPSULE));
    PyErr_Restore(type, value, traceback);
}

PyObject *py_record(py_call *call, PyObject *body, PyObject *previous, bool explains) {
    const tn_recording *earlier =
        previous == Py_None ? NULL : PyCapsule_GetPointer(previous, PY_RECORDING_CAPSULE);
    if (PyErr_Occurred()) return NULL;
    attempt work = {.call = call, .body = body};
    py_pointers_begin(&work.results);
    py_pin_all();
    tn_recording *recording = tn_record(run_body, &work, earlier, explains ? TN_RECORD_EXPLAIN : 0);
    if (!recording && !PyErr_Occurred()) py_raise();
    tn_error_clear();
    PyObject *capsule =
        recording ? PyCapsule_New(recording, PY_RECORDING_CAPSULE, release_recording) : NULL;
    if (!capsule) {
        tn_recording_release(recording);
        for (Py_ssize_t i = 0; i < work.results.count; i++) py_release(work.results.items[i]);
        return NULL;
    }
    return Py_BuildValue("NN", capsule,
                         py_wrap_all((size_t)work.results.count, (tn_array **)work.results.items));
}

PyObject *py_describe_recording(py_call *call, PyObject *capsule) {
    const tn_recording *recording = PyCapsule_GetPointer(capsule, PY_RECORDING_CAPSULE);
    if (!recording) return NULL;
    return Py_BuildValue(
        "NLs", PyBool_FromLong((long)tn_recording_fact(recording, TN_FACT_REPLAYS)),
        (long long)tn_recording_fact(recording, TN_FACT_BYTES), tn_recording_text(recording));
}

PyObject *py_recording_limits(py_call *call) {
    return Py_BuildValue("ii", TN_MAX_RECORDINGS, TN_MAX_RECORDING_BYTES);
}

PyObject *py_is_recording(py_call *call) { return PyBool_FromLong(tn_is_recording()); }

PyObject *py_record_argument(py_call *call, const tn_array *x) {
    return py_wrap(tn_record_argument(x));
}

PyObject *py_import_for_call(py_call *call, PyObject *object) {
    bool copied = false;
    call->function = "compile";
    const tn_array *x = py_import_argument(call, object, &copied);
    return x ? Py_BuildValue("NN", py_wrap(tn_retain(x)), PyBool_FromLong(copied)) : NULL;
}

PyObject *py_parts_of_joint(py_call *call, PyObject *object) {
    const py_joint *joint = (py_joint *)object;
    if (!py_joint_of(call, object)) return NULL;
    for (Py_ssize_t i = 0; i < joint->count; i++) tn_retain(joint->members[i]);
    return Py_BuildValue("Ni", py_wrap_all((size_t)joint->count, joint->members), joint->axis);
}

PyObject *py_argument_of_segments(py_call *call, PyObject *object) {
    const tn_array *x = py_segments_argument(object);
    return x ? py_wrap(tn_retain(x)) : NULL;
}

PyObject *py_segments_of_argument(py_call *call, const tn_array *x) {
    return py_wrap_segments(tn_segments_from_argument(x));
}
