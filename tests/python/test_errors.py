"""Wrong arguments raise the documented class, with a message that names the cause."""

import subprocess
import sys

import numpy as np
import pytest
import tenon as tn

x = tn.zeros((2, 3))
small = tn.zeros(2, dtype=tn.int8)
endless = []
endless.append(endless)

CASES = {
    ValueError: [
        ("tn.concat([x, x, x.T])", r"concat: arrays\[2\] has shape \(3, 2\)"),
        ("x + tn.zeros(2)", r"add: b has shape \(2,\)"),
        ("tn.concat([])", "concat: "),
        ("tn.zeros(-1)", "zeros: .*-1"),
        ("tn.zeros(2**70)", "zeros: shape does not fit 64 bits"),
        ("tn.zeros((1,) * 33)", "at most 32 axes"),
        ("tn.zeros(1, order='K')", "order must be 'C' or 'F', not 'K'"),
        ("tn.zeros(1, device='abacus')", "abacus"),
        ("tn.zeros(1, device='cpu\\0')", "null"),
        ("tn.gemm(x, x, op_a='H')", "op_a must be 'N', 'T' or 'C'"),
        ("tn.asarray([[1], [2, 3]])", "differ in length at depth 1"),
        ("tn.asarray([[1], 2])", "differ in length"),
        ("tn.asarray(endless)", "more than 32 deep"),
        ("tn.asarray([small, endless])", "more than 32 deep"),
        ("tn.asarray(np.zeros((1,) * 33))", "33 axes"),
        ("tn.asarray([float('nan')], dtype=tn.int8)", "NaN"),
        ("tn.reshape(x.T, -1, copy=False)", "reshape"),
        ("tn.cumulative_sum(x)", "axis is required"),
        ("tn.moveaxis(x, (0, 1), 0)", "source has 2 axes"),
        ("tn.roll(x, (1, 2, 3), axis=(0, 1))", "shift has 3 entries"),
        ("tn.tensordot(x, x, axes=((0, 1), (0,)))", "2 axes of a, but 1 of b"),
        ("tn.split(x, [1, 2])", "split: "),
        ("tn.add(x, x, out=tn.broadcast_to(x, (2, 3)))", "read-only"),
        ("tn.configure(threads=0)", "threads"),
        ("tn.random.uniform(1, seed=-1)", "seed"),
        ("x.__array_namespace__(api_version='2020.10')", "api_version"),
        ("bool(x)", "one element, not 6"),
        ("x.__delitem__(0)", "deleted"),
    ],
    TypeError: [
        ("tn.add(x)", "add: the argument b is missing"),
        ("tn.add(x, x, x)", "at most 2 positional"),
        ("tn.sum(x, dim=0)", "no keyword 'dim'"),
        ("tn.zeros(1, shape=1)", "'shape' is given twice"),
        ("tn.exp('1')", "exp: x must be an array or a number, not str"),
        ("tn.concat([x, None])", r"arrays\[1\] must be an array or a number, not NoneType"),
        ("tn.concat(3)", "must be a sequence of arrays"),
        ("tn.split_into([[1]], x)", r"outs\[0\] must be an array, not list"),
        ("tn.sum(x, axis=1.0)", "axis must be an integer, not float"),
        ("tn.sum(x, keepdims='no')", "keepdims must be a bool"),
        ("tn.sum(x, dtype=tn.float32, out=tn.zeros(()))", "dtype is float32, but out has"),
        ("tn.zeros(1, dtype=np.dtype('U1'))", "dtype must be one of Tenon's dtypes"),
        ("tn.asarray(np.array(['a']))", "no dtype"),
        ("tn.asarray(np.zeros(1, 'M8[s]'))", "no dtype"),
        ("tn.asarray(['1'])", "not str"),
        ("tn.asarray([1j], dtype=tn.float32)", "complex"),
        ("x & x", "bitwise_and: .*float64"),
        ("tn.add(x[0, :2], 1, out=small)", "add.*int8"),
        ("tn.finfo(small)", "finfo: .*int8"),
        ("x + 'a'", "unsupported operand"),
        ("pow(x, 2, 3)", "unsupported operand"),
        ("float(x)", "0-d"),
        ("float(tn.asarray(1j))", "complex128"),
        ("[0][tn.asarray(0.0)]", "float64"),
        ("len(x[0, 0])", "0-d"),
        ("hash(x)", "unhashable"),
        ("tn.Array()", "cannot create"),
        ("object.__new__(tn.Array)", "Array"),
        ("type('Derived', (tn.Array,), {})", "base type"),
    ],
    IndexError: [
        ("x[2]", "2"),
        ("x[2**70]", "64 bits"),
        ("x[0, 0, 0]", "3"),
        ("x[(None,) * 100]", "too many"),
        ("x[1.0]", "an index must be"),
        ("x[x]", "integers or bools"),
        ("tn.take(x, tn.asarray([7]), axis=0)", "take: .*7"),
    ],
    tn.AxisError: [
        ("tn.sum(x, axis=2)", "sum: .*2"),
        ("tn.concat([x], axis=-(2**31))", "axis"),
        ("tn.unstack(x, axis=2**32)", "axis"),
        ("tn.flip(x, axis=(0, 2**70))", "axis"),
    ],
    OverflowError: [
        ("small + 128", "add: .*128.*int8"),
        ("small + 2**64", "64 bits"),
        ("tn.add(2**64, 2**64)", "64 bits"),
        ("tn.stack([1, 2**64])", "64 bits"),
        ("x + 10**5000", "too large"),
        ("small.__setitem__(0, 128)", "128"),
        ("tn.asarray([128], dtype=tn.int8)", "int8"),
        ("tn.asarray([-1], dtype=tn.uint64)", "uint64"),
        ("tn.asarray([-1, 2**63])", "fit"),
        ("tn.asarray(2**64)", "fit"),
    ],
    MemoryError: [
        ("tn.empty(2**58)", "empty: "),
        ("tn.asarray([[[[[0] * 2000] * 2000] * 2000] * 2000] * 2000)", ""),
        ("tn.unstack(tn.broadcast_to(small[0], 2**61))", "unstack: "),
        ("tn.broadcast_to(small[0], (2**20,) * 3).tolist()", "tolist: "),
    ],
    BufferError: [("x.__dlpack__(dl_device=(99, 0))", "99")],
    FileNotFoundError: [("tn.load('/no/such/folder/x.npy')", "x.npy")],
}


@pytest.mark.parametrize(
    ("kind", "call", "message"),
    [pytest.param(kind, *case, id=case[0]) for kind, cases in CASES.items() for case in cases],
)
def test_wrong_call(kind, call, message):
    with pytest.raises(kind, match=message or None) as raised:
        eval(call, {"np": np, **globals()})
    assert raised.type is kind


def test_an_axis_error_is_both_kinds():
    assert issubclass(tn.AxisError, ValueError) and issubclass(tn.AxisError, IndexError)


def test_a_refused_setting_changes_none():
    before = tn.configure()
    with pytest.raises(ValueError):
        tn.configure(threads=before["threads"] + 1, cache_bytes=-1)
    assert tn.configure() == before


def test_operands_on_two_devices_are_refused(gpu):
    with pytest.raises(ValueError, match=f"b is on {gpu}, but a is on cpu"):
        x + x.to_device(gpu)


@pytest.mark.parametrize("variable", ["TENON_DEVICE", "TENON_THREADS"])
def test_a_bad_environment_variable_is_named(monkeypatch, variable):
    monkeypatch.setenv(variable, "abacus")
    program = "import tenon; tenon.zeros(1)"
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "ValueError" in result.stderr and variable in result.stderr
