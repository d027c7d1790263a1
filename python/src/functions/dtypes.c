/* The functions that ask about dtypes. */
#include "calls.h"
#include "import/nested.h"

PyObject *py_can_cast(py_call *call, tn_dtype from_, tn_dtype to) {
    return PyBool_FromLong(tn_can_cast(from_, to));
}

PyObject *py_finfo(py_call *call, tn_dtype type) {
    tn_float_info info;
    if (tn_finfo(&info, type) != TN_OK) return py_raise();
    return py_call_python("tenon._results", "FloatInfo", "(iddddN)", info.bits, info.eps, info.max,
                          info.min, info.smallest_normal, py_dtype_object(info.dtype));
}

PyObject *py_iinfo(py_call *call, tn_dtype type) {
    tn_integer_info info;
    if (tn_iinfo(&info, type) != TN_OK) return py_raise();
    return py_call_python("tenon._results", "IntegerInfo", "(iKLN)", info.bits,
                          (unsigned long long)info.max, (long long)info.min,
                          py_dtype_object(info.dtype));
}

static bool match_kind(py_call *call, tn_dtype dtype, PyObject *kind, bool *matches) {
    static const char *const names[] = {"bool",
                                        "signed integer",
                                        "unsigned integer",
                                        "real floating",
                                        "complex floating",
                                        "integral",
                                        "numeric",
                                        NULL};
    static const tn_kind kinds[] = {
        TN_KIND_BOOL,          TN_KIND_SIGNED_INTEGER,   TN_KIND_UNSIGNED_INTEGER,
        TN_KIND_REAL_FLOATING, TN_KIND_COMPLEX_FLOATING, TN_KIND_INTEGRAL,
        TN_KIND_NUMERIC};
    int found = 0;
    bool named = PyUnicode_Check(kind);
    if (named ? !py_to_choice(call, "kind", kind, &found, names)
              : !py_to_dtype(call, "kind", kind, &found))
        return false;
    *matches |= named ? tn_isdtype(dtype, kinds[found]) : dtype == found;
    return true;
}

PyObject *py_isdtype(py_call *call, tn_dtype dtype, PyObject *kind) {
    bool tuple = PyTuple_Check(kind), matches = false;
    for (Py_ssize_t i = 0; i < (tuple ? Py_SIZE(kind) : 1); i++)
        if (!match_kind(call, dtype, tuple ? PyTuple_GetItem(kind, i) : kind, &matches))
            return NULL;
    return PyBool_FromLong(matches);
}

PyObject *py_result_type(py_call *call, PyObject *arrays_and_dtypes) {
    size_t count = (size_t)Py_SIZE(arrays_and_dtypes);
    const tn_array **arrays = (const tn_array **)py_scratch(call, count, sizeof(tn_array *));
    if (!arrays) return NULL;
    for (size_t i = 0; i < count; i++) {
        PyObject *item = PyTuple_GetItem(arrays_and_dtypes, (Py_ssize_t)i);
        tn_dtype dtype = TN_DEFAULT_DTYPE;
        arrays[i] = NULL;
        if (PyLong_Check(item) && !PyBool_Check(item)) /* its value does not matter */
            arrays[i] = py_hold(call, tn_scalar_int(0));
        else if (py_is_number(item))
            py_to_other_operand(call, "an argument", item, &arrays[i]);
        else if (py_to_dtype_of(call, "an argument", item, &dtype))
            arrays[i] = py_hold(call, tn_empty(0, NULL, dtype, TN_ROW_MAJOR, py_cpu));
        if (!arrays[i]) return NULL;
    }
    return py_dtype_object(tn_result_type(count, (tn_array *const *)arrays));
}
