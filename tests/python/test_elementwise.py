"""Element-wise functions and operators agree with NumPy."""

import operator
import re
from pathlib import Path

import numpy as np
import pytest
import tenon as tn
from drawing import ALL, NUMERIC, REAL, assert_same, drawn


def each(names, kinds):
    return dict.fromkeys(names.split(), kinds)


UNARY = {
    **each("acos acosh asin asinh atan atanh cos cosh exp expm1 log log10 log1p log2", "fc"),
    **each("sin sinh sqrt tan tanh reciprocal", "fc"),
    **each("abs conj imag negative positive real round sign square", NUMERIC),
    **each("isfinite isinf isnan logical_not", ALL),
    **each("ceil floor trunc", "fiu"),
    **each("signbit", "f"),
    **each("bitwise_invert", "iub"),
}
BINARY = {
    **each("add equal logical_and logical_or logical_xor multiply not_equal", ALL),
    **each("divide pow subtract", NUMERIC),
    **each("greater greater_equal less less_equal maximum minimum", REAL),
    **each("floor_divide remainder", "fiu"),
    **each("atan2 copysign hypot logaddexp nextafter", "f"),
    **each("bitwise_and bitwise_or bitwise_xor", "ib"),
    **each("bitwise_left_shift bitwise_right_shift", "i"),
}
OPERATORS = {
    **each("add mul", ALL),
    **each("sub truediv pow", NUMERIC),
    **each("floordiv mod", "fiu"),
    **each("and or xor lshift rshift", "i"),
}
# NumPy's own complex functions are off by several units in the last place.
CLOSE = {"ulps": 16, "scale": 1}


def test_the_tables_cover_the_headers_operations():
    header = (Path(__file__).parents[2] / "include" / "tenon.h").read_text("utf-8")
    section = header.split("---- Element-wise operations")[1].split("/* ----")[0]
    names = set(re.findall(r"tn_array \*tn_(\w+)\(", section))
    assert names >= {*UNARY, *BINARY}
    assert all(getattr(tn, name).__doc__ for name in names)


def check(draw, name, operands, values):
    expected = np.asarray(getattr(np, name)(*values))
    if name == "floor_divide" and expected.dtype.kind == "f":
        # With an infinity the standard asks for floor(a / b), where NumPy follows Python.
        infinite = np.isinf(values[0]) | np.isinf(values[1])
        expected = np.where(infinite, np.floor(np.divide(*values)), expected)
    tolerance = {} if name == "nextafter" else CLOSE
    assert_same(getattr(tn, name)(*operands), expected, **tolerance)
    out, _ = draw.array(expected.shape, expected.dtype)
    assert getattr(tn, name)(*operands, out=out) is out
    assert_same(out, expected, **tolerance)


def second_operand(draw, name, shape, dtype):
    """NumPy refuses an integer's negative powers, and each library has its own complex 0 ** z."""
    values = draw.values(shape, dtype, special=name != "pow")
    if name == "pow":
        values = np.array(np.abs(values) // 2, dtype)
    return draw.lay_out(values), values


def avoid_complex_zeros(values):
    return np.where(values == 0, 1, values) if values.dtype.kind == "c" else values


@pytest.mark.parametrize("name", UNARY)
@drawn(gpu_share=8)
def test_unary_function(draw, name):
    values = draw.values(draw.shape(), draw.dtype(UNARY[name]), special=True)
    values = avoid_complex_zeros(values) if name == "reciprocal" else values
    check(draw, name, [draw.lay_out(values)], [values])


@pytest.mark.parametrize("name", BINARY)
@drawn(gpu_share=8)
def test_binary_function(draw, name):
    shape = draw.shape()
    a, x = draw.array(draw.broadcastable(shape), kinds=BINARY[name], special=True)
    dtype = x.dtype if draw.flag() else draw.dtype(BINARY[name])
    b, y = second_operand(draw, name, draw.broadcastable(shape), dtype)
    if "c" in (x.dtype.kind, y.dtype.kind):
        x, y = (np.nan_to_num(v, nan=1, posinf=2, neginf=3) for v in (x, y))
        x, y = (np.where(v == 0, np.ones_like(v), v) for v in (x, y))
        a, b = draw.lay_out(x), draw.lay_out(y)
    check(draw, name, [a, b], [x, y])


@pytest.mark.parametrize("name", OPERATORS)
@drawn(gpu_share=12)
def test_operator_with_arrays_numbers_and_in_place(draw, name):
    plain, in_place = getattr(operator, f"__{name}__"), getattr(operator, f"__i{name}__")
    x = avoid_complex_zeros(draw.values(draw.shape(), draw.dtype(OPERATORS[name])))
    y = np.array(np.abs(draw.values(draw.broadcastable(x.shape), x.dtype)) // 2 + 1, x.dtype)
    a, b = draw.lay_out(x), draw.lay_out(y)
    number = draw.choice(2, 3, True) if OPERATORS[name] == "i" else draw.choice(2, 3, 2.0)
    expected = plain(x, y)
    assert_same(plain(a, b), expected, **CLOSE)
    assert_same(plain(a, number), plain(x, number), **CLOSE)
    assert_same(plain(number, b), plain(number, y), **CLOSE)
    if expected.dtype == x.dtype:
        assert in_place(a, b) is a
        assert_same(a, expected, **CLOSE)


@pytest.mark.parametrize("name", ["lt", "le", "eq", "ne", "gt", "ge"])
@drawn(gpu_share=6)
def test_comparison(draw, name):
    compare = getattr(operator, name)
    a, x = draw.array(kinds=REAL, special=True)
    b, y = draw.array(draw.broadcastable(x.shape), kinds=REAL, special=True)
    assert_same(compare(a, b), compare(x, y))
    assert_same(compare(1, a), compare(1, x))


@pytest.mark.parametrize("name", ["abs", "neg", "pos", "invert"])
@drawn(gpu_share=4)
def test_unary_operator(draw, name):
    a, x = draw.array(kinds="iu")
    assert_same(getattr(operator, name)(a), getattr(operator, name)(x))


@drawn
def test_clip(draw):
    a, x = draw.array(kinds="fiu", special=True)
    low, lows = draw.array(draw.broadcastable(x.shape), x.dtype)
    assert_same(tn.clip(a, low, 100), np.clip(x, lows, 100))
    assert_same(tn.clip(a, max=2), np.clip(x, None, 2))
    assert_same(tn.clip(a, min=low, out=a), np.clip(x, lows, None))


@drawn
def test_where(draw):
    condition, mask = draw.array(dtype="bool")
    a, x = draw.array(draw.broadcastable(mask.shape))
    b, y = draw.array(draw.broadcastable(mask.shape))
    assert_same(tn.where(condition, a, b), np.where(mask, x, y))
    assert_same(tn.where(condition, a, 1), np.where(mask, x, 1))


def test_an_integer_past_64_bits_is_a_float_beside_floats():
    x = tn.asarray([1.0], dtype=tn.float32)
    assert_same(x * 2**100, np.float32([2.0**100]))
    assert_same(tn.full(1, 2**100, dtype=tn.float64), [2.0**100])
    x[0] = 2**70
    assert_same(x, np.float32([2.0**70]))
