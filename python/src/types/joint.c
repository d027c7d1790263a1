/* The Joint type. */
#include "types/joint.h"

#include "calls.h"
#include "import/dlpack.h"
#include "types/slots.h"

PyObject *py_joint_new(py_call *call, PyObject *self, const py_list *arrays, int axis) {
    int64_t work = 0;
    for (size_t i = 0; i < arrays->count && work < PY_LONG_WORK; i++) {
        py_array measured;
        py_measure(&measured, arrays->arrays[i]);
        work += measured.weight;
    }
    for (size_t i = 0; py_anchor_count && i < arrays->count; i++) py_pin(arrays->arrays[i]);
    if (call->holds) py_secure_leases(call->leases);
    py_leave(call);
    tn_joint *joint = tn_joint_new(arrays->count, arrays->arrays, axis);
    py_return(call);
    if (!joint && tn_error_code() == TN_ERROR_SHAPE && axis != TN_FLAT)
        return PyErr_Format(PyExc_ValueError, "%s; with axis=None each is flattened",
                            tn_error_message());
    if (!joint) return py_raise();
    py_joint *object = (py_joint *)PyType_GenericAlloc((PyTypeObject *)self, 0);
    if (!object) {
        tn_joint_release(joint);
        return NULL;
    }
    object->joint = joint;
    object->work = work;
    object->members = PyMem_New(tn_array *, arrays->count);
    if (!object->members) {
        Py_DECREF(&object->base);
        return PyErr_NoMemory();
    }
    memcpy(object->members, arrays->arrays, arrays->count * sizeof(tn_array *));
    object->count = (Py_ssize_t)arrays->count;
    object->axis = axis;
    if (call->holds && call->lender_count == 1 && call->lenders[0].stream)
        object->lender = call->lenders[0];
    return &object->base;
}

static void deallocate(PyObject *self) {
    /* As in py_release, a deleter must not meet a pending exception. */
    PyObject *type = NULL, *value = NULL, *traceback = NULL;
    PyErr_Fetch(&type, &value, &traceback);
    tn_joint_release(((py_joint *)self)->joint);
    PyErr_Restore(type, value, traceback);
    PyMem_Free(((py_joint *)self)->members);
    PyObject *joint_type = (PyObject *)Py_TYPE(self);
    PyObject_Free(self);
    Py_DECREF(joint_type);
}

tn_joint *py_joint_of(py_call *call, PyObject *self) {
    const py_joint *object = (py_joint *)self;
    call->work += object->work;
    const py_lender *lender = &object->lender;
    return !lender->table || py_follow_lender(call, lender->table, lender->device) ? object->joint
                                                                                   : NULL;
}

PyObject *py_joint_read(py_call *call, PyObject *self, tn_array *out) {
    const tn_joint *joint = py_joint_of(call, self);
    return joint ? PY_EITHER(call, out, tn_joint_read, tn_joint_read_into, joint) : NULL;
}

PyObject *py_joint_write(py_call *call, PyObject *self, const tn_array *x) {
    tn_joint *joint = py_joint_of(call, self);
    return joint ? PY_DO(call, tn_joint_write(joint, x)) : NULL;
}

bool py_add_joint_type(PyObject *module) {
    PyType_Slot slots[] = {{Py_tp_new, py_joint_construct},
                           {Py_tp_dealloc, deallocate},
                           {Py_tp_doc, py_joint_doc},
                           {Py_tp_methods, py_joint_methods},
                           {0}};
    PyType_Spec spec = {"tenon.Joint", sizeof(py_joint), 0, PY_TYPE_FLAGS, slots};
    return py_add_type(module, &spec);
}
