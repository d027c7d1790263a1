"""numpy.linalg gives on Tenon's arrays what it gives on its own: values, types, dtypes, layouts and
refusals. Where a factor is not unique, what the factors determine is compared."""

import numpy as np
import pytest
import tenon as tn
from tenon import _numpy
from tenon._twins_linalg import LINALG
from test_twins import TURNS, Operand, attempt, axes_in_memory, on_host, take_turns

ORDS = None, 0, 1, -1, 2, -2, 3, 0.5, np.inf, -np.inf, "fro", "f", "nuc", "other"
# Where LAPACK pivots, how far a NaN spreads and whether it counts as singular vary with the build.
PIVOTING = "solve", "inv", "det", "slogdet", "matrix_power"
FLOATS = "float64", "float64", "float32", "complex128", "complex64"


def adjoint(x):
    return x.conj().swapaxes(-1, -2)


def generic(d, shape, definite=False):
    """An operand whose matrices have distinct eigenvalues, and are far from singular."""
    dtype = d.pick(*FLOATS, d.pick("int64", "int16", "uint8", "float16"))
    x = d.array(shape, dtype, low=-9, high=9)
    x.base = np.nan_to_num(x.base, nan=1, posinf=1)
    view = x.base[x.steps].transpose(x.axes)
    if len(shape) < 2:
        return x
    if view.shape[-2:] != shape[-2:]:
        return generic(d, shape, definite)
    for i in range(min(shape[-2:])):
        view[..., i, i] = (50 if definite else 20) + 30 * i
    if not definite and shape[-2] > 1 and d.pick(True, False):
        view[..., :2, :] = view[..., 1::-1, :].copy()  # so that it needs pivoting
    if view.size and d.rarely():
        view[..., 0] = 0
    if d.draws_nan and view.size and view.dtype.kind in "fc" and d.rarely() and d.pick(True, False):
        view[..., 0, 0] = np.nan
    return x


def matrices(d, square=True, definite=False):
    m, n = (d.pick(1, 2, 2, 3, 3, 4, 5, 5 * (not d.rarely())) for _ in "mn")
    shape = *d.pick((), (), (), (2,), (2, 3)), m, m if square and not d.rarely() else n
    return generic(d, d.pick(shape, (m,), ()) if d.rarely() else shape, definite)


def arguments_of(d, name):
    d.draws_nan = name not in PIVOTING
    flag = d.pick(True, False, 1)
    tolerance = d.pick(None, 1e-6, 0.43, np.float32(0.31), [0.01, 0.63])
    match name:
        case "inv" | "det" | "slogdet" | "eig" | "eigvals":
            return [matrices(d)], {}
        case "solve" | "lstsq":
            a = matrices(d, square=name == "solve")
            rows = a.shape[-2:-1]
            b = generic(d, d.pick(rows, (*rows, 2), (*a.shape[:-1], 1), (*rows, 1), d.shape()))
            args = d.pick([a, b], [a, b], [a.make(None), b], [a, b.make(None).tolist()])
            return args, d.options(rcond=d.pick(None, 1e-6, 0.43)) if name == "lstsq" else {}
        case "matrix_power":
            return [matrices(d), d.pick(0, 1, 2, 3, -1, -2, np.int8(2), 2.0)], {}
        case "cholesky":
            return [matrices(d, definite=not d.rarely())], d.options(upper=flag)
        case "qr":
            return [matrices(d, False), *d.pick([], ["complete"], ["r"], ["raw"], ["?"])], {}
        case "eigh" | "eigvalsh":
            return [matrices(d, definite=True)], d.options(UPLO=d.choice("LUulX"))
        case "svd":
            options = d.options(full_matrices=flag, compute_uv=not d.rarely(), hermitian=d.rarely())
            return [matrices(d, False, True)], options
        case "svdvals":
            return [matrices(d, False)], {}
        case "matrix_rank":
            options = d.options(tol=d.pick(None, 33.3), rtol=tolerance, hermitian=d.rarely())
            return [matrices(d, False, True)], options
        case "pinv":
            options = d.options(rcond=d.pick(None, 1e-6), rtol=tolerance, hermitian=d.rarely())
            return [matrices(d, False, True)], options
    x = d.array()
    shape, ndim = x.shape, len(x.shape)
    match name:
        case "norm" | "vector_norm":
            return [x], d.options(ord=d.choice(ORDS), axis=d.axes(ndim), keepdims=flag)
        case "matrix_norm":
            return [d.pick(x, matrices(d, False))], d.options(ord=d.choice(ORDS), keepdims=flag)
        case "diagonal" | "trace":
            dtype = d.options(dtype=d.choice(d.dtypes)) if name == "trace" else {}
            return [d.pick(x, matrices(d, False))], d.options(offset=d.pick(1, -1, 9)) | dtype
        case "cross":
            axis = d.randint(0, ndim)
            x = d.array((*shape[:axis], 3, *shape[axis:]))
            other = d.other(d.pick(x.shape, x.shape, (3,), d.narrowed(x.shape)))
            return [x, other], d.pick({}, {"axis": axis}, {"axis": axis - ndim - 1})
        case "outer":
            return [d.pick(x, d.array((3,))), d.other(d.pick((2,), (2,), shape))], {}
        case "matrix_transpose":
            return [x], {}
        case "matmul":
            return [x, d.other((*shape[:-2], *shape[-1:], *d.pick((), (2,))))], {}
        case "vecdot":
            return [x, d.other(d.narrowed(shape))], d.options(axis=d.axis(ndim))
        case "tensordot":
            return [x, d.other(shape)], d.options(axes=d.pick(0, ndim, ([0], [0])))
    raise AssertionError(f"no arguments are drawn for {name}")


def invariants(name, results):
    """What is unique in a function's results."""
    if name in ("eig", "eigvals"):
        values, *vectors = results
        powers = [np.sum((values / 100) ** k, axis=-1) for k in range(1, 6)]
        if not vectors or not values.size:
            return powers
        v = vectors[0]
        return [*powers, v * values[..., None, :] @ np.linalg.inv(v), np.sum(abs(v) ** 2, axis=-2)]
    if name == "eigh":
        values, v = results
        return [values, v * values[..., None, :] @ adjoint(v), adjoint(v) @ v]
    if name == "svd" and len(results) == 3:
        u, s, vh = results
        p = s.shape[-1]
        return [s, u[..., :p] * s[..., None, :] @ vh[..., :p, :], adjoint(u) @ u, vh @ adjoint(vh)]
    return results


def assert_near(got, expected, eps):
    if expected.dtype.kind not in "fc":
        np.testing.assert_array_equal(got, expected)
        return
    assert not np.isfinite(got[~np.isfinite(expected)]).any()
    finite = np.isfinite(expected)
    scale = max(np.max(abs(expected[finite]), initial=0), 1)
    np.testing.assert_allclose(got[finite], expected[finite], rtol=0, atol=200 * eps * float(scale))


def assert_same_results(name, got, expected, operands, device="cpu", scalars=True):
    assert type(got) is type(expected) if isinstance(expected, tuple) else type(got) is not tuple
    got, expected = (x if isinstance(x, tuple) else [x] for x in (got, expected))
    for ours, theirs in zip(got, expected, strict=True):
        is_array = isinstance(theirs, np.ndarray) or (not scalars and type(theirs) is not int)
        # Windows has two scalar types for the dtype int32, and lstsq's rank is of the other.
        kinds = {np.intc, np.int32} if type(theirs) is np.intc else {type(theirs)}
        assert type(ours) in ({tn.Array} if is_array else kinds)
        assert not is_array or ours.device == device
    got, expected = [on_host(x) for x in got], [np.asarray(x) for x in expected]
    assert [(x.shape, x.dtype) for x in got] == [(x.shape, x.dtype) for x in expected]
    dtypes = [x.dtype for x in (*operands, *expected) if x.dtype.kind in "fc"]
    eps = max((float(np.finfo(dtype).eps) for dtype in dtypes), default=0)
    with np.errstate(all="ignore"):
        for pair in zip(invariants(name, got), invariants(name, expected), strict=True):
            assert_near(*map(np.asarray, pair), eps)
    return got, expected


def compare(function, args, kwargs):
    expected, theirs = attempt(function, args, kwargs, None)
    got, ours = attempt(function, args, kwargs, "cpu")
    if isinstance(expected, Exception):
        assert repr(got) == repr(expected)
        assert type(got) is type(expected)
        return
    if isinstance(got, Exception):
        raise got
    got, expected = assert_same_results(function.__name__, got, expected, theirs)
    for x, y in zip(got, expected, strict=True):
        if x.ndim and x.size:
            assert (axes_in_memory(x), x.flags.writeable) == (axes_in_memory(y), y.flags.writeable)
            assert [np.shares_memory(x, on_host(given)) for given in ours] == [
                np.shares_memory(y, given) for given in theirs
            ]


@pytest.mark.parametrize("function", LINALG, ids=lambda function: function.__name__)
def test_a_twin_gives_what_numpy_does(function, monkeypatch):
    def draw(d):
        args, kwargs = arguments_of(d, function.__name__)
        return (
            (args, kwargs) if any(isinstance(x, Operand) and not x.foreign for x in args) else None
        )

    take_turns(function, draw, compare, monkeypatch, TURNS // 10)


A = np.array([[1.0, 5, 2], [7, -1, 3], [2, 0.5, 9]])
TURN = np.array([[0.0, -1, 0], [1, 0, 0], [0, 0, 2]])


def evaluate(call, **arrays):
    return eval(f"np.linalg.{call}", {"np": np, "ones": np.ones, **arrays})


def check_alone(call, device, monkeypatch):
    if not device._supports("float64"):
        pytest.skip("the device has no float64")
    monkeypatch.setattr(_numpy, "_suits_numpy", lambda values: False)
    got = evaluate(call, a=tn.asarray(A, device=device), turn=tn.asarray(TURN, device=device))
    expected = evaluate(call, a=A, turn=TURN)
    assert_same_results(call.split("(")[0], got, expected, [A], device, scalars=False)


@pytest.mark.parametrize("call", ["solve(a, [1, 2, 3])", "eig(turn)", "lstsq(a[:, :2], ones(3))"])
def test_a_twin_serves_every_device(device, call, monkeypatch):
    check_alone(call, device, monkeypatch)


@pytest.mark.parametrize(
    "call",
    ["det(a)", "eig(a + a.T)", "eigvalsh(a, 'U')", "lstsq(a[:2], a[:2], rcond=0.7)", "norm(a)"],
)
def test_a_twin_serves_without_numpys_help(call, monkeypatch):
    """On the CPU alone, as a GPU would compile kernels for each."""
    check_alone(call, tn.Device("cpu"), monkeypatch)


@pytest.mark.parametrize(
    "call",
    ["solve(a * 0, a[0])", "inv(a[:2])", "det(a[0])", "eigvals(a * np.inf)", "lstsq(a, [1])"],
)
def test_numpys_exception_is_raised_on_every_device(device, call):
    with pytest.raises(np.linalg.LinAlgError):
        evaluate(call, a=tn.asarray(A, device=device))


@pytest.mark.parametrize("call", ["solve(a, ones(3))", "inv(a)", "det(a)", "slogdet(a).logabsdet"])
def test_a_nan_spreads_in_its_own_matrix(call):
    got = evaluate(call, a=tn.asarray(np.stack([A, np.where(A == 7, np.nan, A)])))
    np.testing.assert_allclose(got[0], evaluate(call, a=A))
    assert tn.any(tn.isnan(got[1]))


@pytest.mark.parametrize("name", ["inv", "qr", "eigh", "eig", "svd"])
def test_a_large_matrix_is_served_too(name, monkeypatch):
    monkeypatch.delattr(_numpy, "_run_in_numpy")
    a = np.random.default_rng(0).normal(size=(40, 40)) + np.diag(np.arange(40, 120, 2))
    function = getattr(np.linalg, name)
    assert_same_results(name, function(tn.asarray(a)), function(a), [a])


def test_a_replay_raises_numpys_exception_too():
    invert = tn.compile(lambda a: np.linalg.inv(a) * np.linalg.det(a))
    adjugate = invert(tn.asarray([[1.0, 2], [3, 4]]))
    np.testing.assert_allclose(adjugate, [[4, -2], [-3, 1]])
    with pytest.raises(np.linalg.LinAlgError, match="singular"):
        invert(tn.ones((2, 2)))
    assert invert.recordings == 1


def test_float32_is_factored_in_float64_as_in_numpy():
    hilbert = np.float32(1 / (1 + np.arange(6) + np.arange(6)[:, None]))
    got = np.linalg.inv(tn.asarray(hilbert))
    np.testing.assert_allclose(got, np.linalg.inv(hilbert), rtol=1e-6, strict=True)
