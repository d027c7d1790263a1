/* The operators of the Array type. */
#include "calls.h"
#include "import/nested.h"
#include "types/slots.h"

typedef tn_array *binary_function(const tn_array *a, const tn_array *b);
typedef tn_status into_function(tn_array *out, const tn_array *a, const tn_array *b);

/* A table or a lazy array, which is read only through NumPy's protocols, is left to compute a
 * result of its own kind. */
static py_outcome look_at(PyObject *other) {
    py_traits traits;
    if (py_is_number(other) || PyObject_CheckBuffer(other) || PyList_Check(other) ||
        PyTuple_Check(other))
        return PY_CONVERTED;
    if (!py_traits_of(other, &traits)) return PY_FAILED;
    return traits.has_operators && !traits.table ? PY_DECLINED : PY_CONVERTED;
}

/* Converts two operands, at least one of which is an Array. That one goes first, so that nested
 * lists land on its device. */
static py_outcome to_mixed_operands(py_call *call, PyObject *left, PyObject *right, bool in_place,
                                    const tn_array **a, const tn_array **b) {
    bool reflected = !py_is_array(left);
    *(reflected ? b : a) = py_operand(call, reflected ? right : left);
    PyObject *other = reflected ? left : right;
    py_outcome outcome = in_place || PyFloat_CheckExact(other) ? PY_CONVERTED : look_at(other);
    if (outcome == PY_CONVERTED)
        outcome = py_try_operand(call, "an operand", other, reflected ? a : b);
    if (outcome == PY_CONVERTED && call->huge_integers &&
        !py_admit_huge(call, TN_DEFAULT_DTYPE, NULL, TN_ARRAYS(*a, *b)))
        return PY_FAILED;
    return outcome;
}

/* left op right; with `into`, stored in left. */
static inline PyObject *operate(const char *name, PyObject *left, PyObject *right,
                                binary_function *function, into_function *into) {
    py_call call;
    py_begin(&call, name);
    const tn_array *a = NULL, *b = NULL;
    if (py_is_array(left) && py_is_array(right)) {
        a = py_operand(&call, left);
        b = py_operand(&call, right);
    } else {
        py_outcome outcome = to_mixed_operands(&call, left, right, into, &a, &b);
        if (outcome != PY_CONVERTED)
            return py_end(&call, outcome == PY_DECLINED ? py_share(Py_NotImplemented) : NULL);
    }
    call.out = left;
    return py_end(&call,
                  into ? PY_INTO(&call, into((tn_array *)a, a, b)) : PY_NEW(&call, function(a, b)));
}

static PyObject *operate_on_one(const char *name, PyObject *self,
                                tn_array *function(const tn_array *x)) {
    py_call call;
    py_begin(&call, name);
    const tn_array *x = py_operand(&call, self);
    return PY_NEW(&call, function(x));
}

/* Each row: the slot, its in-place twin, and the library's two functions. */
#define BINARY_OPERATORS(ROW)                                                                      \
    ROW(Py_nb_add, Py_nb_inplace_add, tn_add, tn_add_into)                                         \
    ROW(Py_nb_subtract, Py_nb_inplace_subtract, tn_subtract, tn_subtract_into)                     \
    ROW(Py_nb_multiply, Py_nb_inplace_multiply, tn_multiply, tn_multiply_into)                     \
    ROW(Py_nb_true_divide, Py_nb_inplace_true_divide, tn_divide, tn_divide_into)                   \
    ROW(Py_nb_floor_divide, Py_nb_inplace_floor_divide, tn_floor_divide, tn_floor_divide_into)     \
    ROW(Py_nb_remainder, Py_nb_inplace_remainder, tn_remainder, tn_remainder_into)                 \
    ROW(Py_nb_matrix_multiply, Py_nb_inplace_matrix_multiply, tn_matmul, tn_matmul_into)           \
    ROW(Py_nb_and, Py_nb_inplace_and, tn_bitwise_and, tn_bitwise_and_into)                         \
    ROW(Py_nb_or, Py_nb_inplace_or, tn_bitwise_or, tn_bitwise_or_into)                             \
    ROW(Py_nb_xor, Py_nb_inplace_xor, tn_bitwise_xor, tn_bitwise_xor_into)                         \
    ROW(Py_nb_lshift, Py_nb_inplace_lshift, tn_bitwise_left_shift, tn_bitwise_left_shift_into)     \
    ROW(Py_nb_rshift, Py_nb_inplace_rshift, tn_bitwise_right_shift, tn_bitwise_right_shift_into)

/* A function's name in Python, which lacks the prefix. */
#define NAME(function) (&#function[sizeof "tn_" - 1])

#define DEFINE_SLOTS(slot, in_place_slot, function, into)                                          \
    static PyObject *by_##function(PyObject *left, PyObject *right) {                              \
        return operate(NAME(function), left, right, function, NULL);                               \
    }                                                                                              \
    static PyObject *by_##into(PyObject *left, PyObject *right) {                                  \
        return operate(NAME(function), left, right, NULL, into);                                   \
    }
BINARY_OPERATORS(DEFINE_SLOTS)

static PyObject *power(PyObject *left, PyObject *right, PyObject *modulus) {
    if (modulus != Py_None) return py_share(Py_NotImplemented);
    return operate("pow", left, right, tn_pow, NULL);
}

static PyObject *power_in_place(PyObject *left, PyObject *right, PyObject *modulus) {
    if (modulus != Py_None) return py_share(Py_NotImplemented);
    return operate("pow", left, right, NULL, tn_pow_into);
}

static PyObject *divide_with_remainder(PyObject *left, PyObject *right) {
    PyObject *quotient = by_tn_floor_divide(left, right);
    if (!quotient || quotient == Py_NotImplemented) return quotient;
    return Py_BuildValue("NN", quotient, by_tn_remainder(left, right));
}

static PyObject *compare(PyObject *left, PyObject *right, int comparison) {
    static const struct {
        const char *name;
        binary_function *function;
    } table[] = {[Py_LT] = {"less", tn_less},       [Py_LE] = {"less_equal", tn_less_equal},
                 [Py_EQ] = {"equal", tn_equal},     [Py_NE] = {"not_equal", tn_not_equal},
                 [Py_GT] = {"greater", tn_greater}, [Py_GE] = {"greater_equal", tn_greater_equal}};
    return operate(table[comparison].name, left, right, table[comparison].function, NULL);
}

static int contains(PyObject *self, PyObject *value) {
    PyObject *equal = compare(self, value, Py_EQ);
    if (!equal) return -1;
    int found = 0;
    if (py_is_array(equal)) {
        py_call call;
        py_begin(&call, "any");
        const tn_array *x = py_operand(&call, equal);
        PyObject *any = PY_NEW(&call, tn_any(x, TN_ALL_AXES, false));
        found = any ? py_truth(any) : -1;
        Py_XDECREF(any);
    }
    Py_DECREF(equal);
    return found;
}

static PyObject *absolute(PyObject *self) { return operate_on_one("abs", self, tn_abs); }
static PyObject *negative(PyObject *self) { return operate_on_one("negative", self, tn_negative); }
static PyObject *positive(PyObject *self) { return operate_on_one("positive", self, tn_positive); }
static PyObject *invert(PyObject *self) {
    return operate_on_one("bitwise_invert", self, tn_bitwise_invert);
}

#define LIST_SLOTS(slot, in_place_slot, function, into)                                            \
    {slot, by_##function}, {in_place_slot, by_##into},

const PyType_Slot py_operator_slots[] = {{Py_nb_power, power},
                                         {Py_nb_inplace_power, power_in_place},
                                         {Py_tp_richcompare, compare},
                                         {Py_sq_contains, contains},
                                         {Py_nb_absolute, absolute},
                                         {Py_nb_negative, negative},
                                         {Py_nb_positive, positive},
                                         {Py_nb_invert, invert},
                                         {Py_nb_divmod, divide_with_remainder},
                                         BINARY_OPERATORS(LIST_SLOTS)};
