"""An array's methods and attributes give what NumPy's of the same name do."""

import inspect

import numpy as np
import pandas as pd
import pytest
import tenon as tn
from tenon import _methods

CALLS = """
x.itemsize
x.prod(); x.prod(1, 'complex128', None, True); x.prod((0, 2), keepdims=True)
x.std(); x.std(0, None, None, 1, True); x.var(); x.var(axis=(0, 1), ddof=1); x.var(3)
x.real.std(1, 'float32'); x.real.var(dtype='float64'); x.real.mean(0, dtype='float32')
x.real.argmax(); x.real.argmin(1); x.real.argmax(-1, keepdims=True); x.real.argmin(keepdims=True)
x.cumsum(); x.cumsum(1); x.cumsum(0, 'complex128'); x[0].cumprod(); x.cumprod(-1); x.cumsum(3)
x[0, 0, 0, ...].cumsum(0); x[0, 0, 0, ...].argsort(); x[0, 0, 0, ...].take(0)
x.argsort(kind='stable'); x.argsort(0, 'mergesort'); x.argsort(None, stable=True)
x.argsort(kind='bogus'); x.argsort(order='a')
[x.sort(), x][1]; [x.T.sort(1, 'heapsort'), x][1]; x[0].sort(); x.sort(3); x.diagonal().sort()
x.real.clip(1, 3); x.real.clip(2); x.real.clip(max=2.5); x.real.clip(-1000, 1000); x.real.clip(3, 1)
x.real.clip([1, 2, 3, 4]); x.real.clip(y[0, 0], 4); x.real.clip()
x.round(); x.round(1); x.round(2); x.round(-1); (x * 5).round(-1); x.round(-30); x.round(1.0)
x.flatten(); x.T.flatten(); x.flatten('F'); x.T.flatten('A'); x[:, ::2].T.flatten('A')
x.transpose(1, 2, 0).flatten('K'); x[::-1].T.flatten('K'); x.ravel(order='F'); x.flatten('Z')
x.tobytes(); x.T.tobytes(); x.tobytes('F'); x.T.tobytes('A'); x[:0].tobytes()
x[0, 0, 0, ...].tobytes(); x[::-1, ::2].tobytes()
[x.fill(3), x][1]; [x[:, 1].fill(x[0, 0, 0]), x][1]; x.diagonal().fill(1)
x.swapaxes(0, -1); x.swapaxes(1, 1); x.swapaxes(0, 3); x.swapaxes(-4, 0)
x.take(5); x.take([[0, -1], [2, 3]]); x.take([2, 0], 1); x.take([], 0); x.take([True, False])
x.take([-7, 9], 1, mode='wrap'); x.take([-7, 99], mode='clip'); x.take([24]); x.take(0, 3)
x.take([1], 5, mode='wrap'); x.take(1, mode='bogus'); x[:0].take([0], 0, mode='wrap')
x.repeat(2); x.repeat([1, 0, 2], 1); x.repeat(-1); x.nonzero()
y[0, 0].cumsum().searchsorted([0.5, 3]); y[0, 0].searchsorted(2, 'right', y[0, 0].argsort())
x.diagonal(); x.diagonal(1, 2, 0); x.diagonal(-1, axis1=1, axis2=-1); x.diagonal(0, 1, 1)
x.diagonal(0, 0, 3); x[0, 0].diagonal(); x.trace(); x.trace(1, 1, 2, 'complex128'); x[0].trace(9)
x.dot(2.5); x.dot(x[0, 0]); x.dot(x[0].T); x.dot(x.swapaxes(1, 2)); x[0, 0].dot([1, 2, 3, 4])
x[0, 0].dot(x.swapaxes(1, 2)); x[0, 0, 0, ...].dot(x); x.dot(x[0])
x.conj(); x.conjugate(); x.real; x.imag; x.T[::-1].imag
divmod(x.real, 3); divmod(7, y + 1); divmod(x.real, y + 1); divmod(x, 'a')
round(y[0, 0, 1]); round(y[0, 0, 1], 1); round(x[0, 0, 1].real)
"""
CALLS = [call for line in CALLS.strip().splitlines() for call in line.split("; ")]


def sample(dtype):
    rng = np.random.default_rng(4)
    parts = rng.uniform(0, 5, (2, 2, 3, 4))
    return (parts[0] + 1j * parts[1] if dtype[0] == "c" else parts[0]).astype(dtype)


def assert_agrees(found, expected, call):
    if isinstance(expected, tuple):
        for pair in zip(found, expected, strict=True):
            assert_agrees(*pair, call)
    elif isinstance(expected, np.ndarray | np.generic):
        assert (found.dtype, found.shape) == (expected.dtype.name, expected.shape), call
        np.testing.assert_allclose(found.to_numpy(), expected, rtol=1e-5, err_msg=call)
    else:
        assert type(found) is type(expected) and found == expected, call


def check(call, dtype, device):
    x, y = sample(dtype), sample("float32")
    own = {"x": tn.asarray(x, device=device, copy=True), "y": tn.asarray(y, device=device)}
    try:
        expected = eval(call, {"x": x, "y": y})
    except (TypeError, ValueError, IndexError) as error:
        kinds = tuple(k for k in (TypeError, ValueError, IndexError) if isinstance(error, k))
        with pytest.raises(kinds):
            eval(call, own)
    else:
        assert_agrees(eval(call, own), expected, call)


@pytest.mark.parametrize("call", CALLS)
def test_a_call_gives_numpys_answer(call):
    for dtype in "float64", "float32", "int32", "uint8", "complex128":
        check(call, dtype, "cpu")


def test_lists_and_numbers_follow_the_array_to_a_gpu(gpu):
    for call in [
        "x.take([2, 0], 1)",
        "x.repeat([1, 0, 2], 1)",
        "y[0, 0].cumsum().searchsorted([0.5, 3])",
        "x.T.tobytes()",
        "[x.fill(3), x][1]",
        "[x.sort(), x][1]",
    ]:
        check(call, "float32", gpu)


@pytest.mark.parametrize(
    "call",
    [
        "sum(0",
        "prod(0",
        "min(0",
        "max(0",
        "mean(0",
        "std(0",
        "var(0",
        "all(0",
        "any(0",
        "argmax(0",
        "argmin(0",
        "cumsum(0",
        "cumprod(0",
        "clip(1,2",
        "round(1",
        "take([1],0",
        "trace(0",
        "dot(2.0",
        "dot(np.ones((2,4,2))",
    ],
)
def test_out_is_filled_and_returned(call):
    x = sample("float64")
    expected = eval(f"x.{call})")
    names = {"np": np, "x": tn.asarray(x), "out": np.zeros_like(expected)}
    assert eval(f"x.{call}, out=out)", names) is names["out"]
    np.testing.assert_allclose(names["out"], expected)
    with pytest.raises(ValueError, match="shape"):
        eval(f"x.{call}, out=np.zeros(7, out.dtype))", names)


def test_views_share_memory_and_flatten_does_not():
    x = tn.zeros((2, 2))
    x.flatten()[0] = 9
    x.swapaxes(0, 1)[1, 0] = 1
    x.T.ravel(order="F")[3] = 2
    assert x.tolist() == [[0, 1], [0, 2]] and x.real is x and x.conj() is x


def test_the_parts_of_a_complex_array_can_be_written(device):
    z = tn.zeros(3, dtype=tn.complex64, device=device)
    z.real = [1, 2, 3]
    z.imag = 1
    z.imag[1] = 5
    z.real *= 2
    z[2].imag = -1
    assert z.tolist() == [2 + 1j, 4 + 5j, 6 - 1j]


def test_a_real_array_has_no_imaginary_part_to_write():
    x = tn.ones(2)
    x.real = 3
    with pytest.raises(TypeError, match="no imaginary part"):
        x.imag = 1
    with pytest.raises(ValueError, match="read-only"):
        x.imag[0] = 1
    with pytest.raises(AttributeError, match="deleted"):
        del x.real
    with pytest.raises(ValueError, match="one number"):
        x.fill([1, 2])
    assert x.tolist() == [3, 3]


def test_item_takes_an_index():
    x = sample("int32").T
    for index in 0, 7, -1, (1, 2, 0), (-1, 0, -2), (5,):
        assert tn.asarray(x).item(index=index) == x.item(index)
    assert tn.asarray(4).item(index=0) == 4
    for index, error in (24, IndexError), ((4, 0, 0), IndexError), ((0, 0), ValueError):
        with pytest.raises(error):
            tn.asarray(x).item(index=index)


def test_integers_are_rounded_exactly():
    values = [-25, -15, -14, 5, 15, 16, 2**62 + 1, 2**62 + 51]
    for digits in -1, -2, -18:
        assert round(tn.asarray(values), digits).tolist() == [round(v, digits) for v in values]


def test_numpy_and_pandas_get_the_same_answers():
    x = sample("float64")[0]
    for name in [
        "std",
        "var",
        "prod",
        "argmax",
        "argsort",
        "cumsum",
        "round",
        "sort",
        "trace",
        "diagonal",
        "real",
        "imag",
    ]:
        function = getattr(np, name)
        np.testing.assert_allclose(np.asarray(function(tn.asarray(x))), function(x), err_msg=name)
    np.testing.assert_allclose(np.ma.std(tn.asarray(x)), x.std())
    series = pd.Series(x[0])
    assert series.take(tn.asarray([2, 0])).tolist() == x[0, [2, 0]].tolist()
    assert pd.Series(tn.asarray(x[0])).std() == series.std()
    assert divmod(tn.asarray(x[0]), series)[1].equals(series * 0)


def test_methods_work_in_a_compiled_function():
    def body(x):
        x = x.copy()
        x.sort(0)
        x[0].fill(1)
        x.real += x.clip(1, 3).round(1).dot(x.T).trace() + x.std(0, ddof=1) + x.imag
        return x.cumsum() + divmod(x, 2)[1].flatten("F")

    compiled = tn.compile(body)
    for x in sample("float64"):
        np.testing.assert_allclose(compiled(tn.asarray(x)).to_numpy(), body(x))


def test_a_method_in_python_has_the_signature_that_it_shows():
    def parameters(function):
        return [
            (p.name, p.kind, p.default) for p in inspect.signature(function).parameters.values()
        ]

    for name in "clip", "round", "__round__":
        assert parameters(getattr(_methods, name)) == parameters(getattr(tn.Array, name))


def test_a_program_written_for_numpy_runs_unchanged():
    def analyse(xp, points):
        points = (points - points.mean(0)) / points.std(0, ddof=1)
        centres = points.take([0, 1, 2], axis=0)
        for _ in range(5):
            distances = (points**2).sum(1)[:, None] - 2 * points.dot(centres.T)
            labels = (distances + (centres**2).sum(1)).argmin(1)
            members = (labels[:, None] == xp.arange(3)).astype(points.dtype)
            centres = members.T.dot(points) / members.sum(0).clip(1)[:, None]
        sizes = members.sum(0)
        sizes.sort()
        shares = (sizes.cumsum() / len(points)).round(2)
        rows, columns = divmod(centres.flatten().argsort(), 2)
        return shares.tolist(), rows.tolist(), columns.tolist(), round(points.var(0).prod() * 100)

    points = np.random.default_rng(5).normal(size=(60, 2)) + np.arange(60)[:, None] % 3 * 4
    assert analyse(tn, tn.asarray(points)) == analyse(np, points)
