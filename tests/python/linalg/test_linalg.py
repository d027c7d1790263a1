"""tenon.linalg: its options reach the library, and its results, failures and LAPACK come as the
manual says. The C tests have the numerical cases."""

import inspect
import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import scipy.linalg
import tenon as tn
from drawing import assert_same, to_numpy
from twice import noise, same_as_plain

ROOT = Path(__file__).resolve().parents[3]
RNG = np.random.default_rng(0)
VALUES = {
    "a": RNG.normal(size=(5, 3, 3)) + 3 * np.eye(3)[::-1],
    "b": RNG.normal(size=(5, 3, 2)),
    "v": RNG.normal(size=3),
}
VALUES["p"] = VALUES["a"] @ VALUES["a"].mT
VALUES["unit_lower"] = np.tril(VALUES["a"], -1) + np.eye(3)
FAILING = [
    name
    for name in tn.linalg.__all__
    if name != "LinAlgError" and "errors" in inspect.signature(getattr(tn.linalg, name)).parameters
]

# Each call, and NumPy's for the same where that is spelt differently.
CALLS = {
    "solve(a, b)": "",
    "solve(a, v)": "",
    "solve_triangular(p, b, upper=True)": "solve(np.triu(p), b)",
    "solve_triangular(a, v, upper=False, unit_diagonal=True)": "solve(unit_lower, v)",
    "inv(a)": "",
    "det(a)": "",
    "slogdet(a).sign": "",
    "slogdet(a).logabsdet": "",
    "matrix_power(a, 3)": "",
    "matrix_power(a, -2)": "",
    "cholesky(p)": "",
    "cholesky(p, upper=True)": "",
    "qr(b).R": "",
    "qr(b, mode='complete').Q": "",
    "eigh(p).eigenvalues": "",
    "eigh(p).eigenvectors ** 2": "",
    "eigvalsh(a)": "",
    "eig(a).eigenvalues.sum(axis=-1)": "trace(a) + 0j",
    "eigvals(a).sum(axis=-1)": "trace(a) + 0j",
    "svd(b).U ** 2": "",
    "svd(b).S": "",
    "svd(b.mT, full_matrices=False).Vh ** 2": "",
    "svdvals(b)": "",
    "matrix_rank(a)": "",
    "matrix_rank(a, rtol=abs(a[:, 0, 0]))": "",
    "pinv(b)": "",
    "pinv(b, rtol=0.5)": "",
    "lstsq(b, v).solution": "pinv(b) @ v",
    "lstsq(b, a, rtol=0.5).rank": "matrix_rank(b, rtol=0.5)",
    "vector_norm(a)": "",
    "vector_norm(a, axis=(0, 2), keepdims=True, ord=3)": "",
    "matrix_norm(b, keepdims=True)": "",
    **{f"matrix_norm(b, ord={ord})": "" for ord in (1, -1, 2, -2, "np.inf", "-np.inf", "'nuc'")},
    "diagonal(a, offset=1)": "",
    "trace(a, offset=-1, dtype='complex128')": "",
    "cross(a, v)": "",
    "cross(b, a[..., 1:], axis=-2)": "",
    "outer(v, b[0, 0])": "",
    "matmul(a, b)": "",
    "matrix_transpose(b)": "",
    "tensordot(a, v, axes=1)": "",
    "vecdot(a, v)": "",
}


def evaluate(call, xp, arrays):
    return eval(f"xp.linalg.{call}", {"xp": xp, "np": np, **arrays})


def check(call, dtype, device):
    values = {name: x.astype(dtype) for name, x in VALUES.items()}
    arrays = {name: tn.asarray(x, device=device) for name, x in values.items()}
    got = evaluate(call, tn, arrays)
    assert got.device == device
    assert_same(got, evaluate(CALLS[call] or call, np, values), ulps=1000, scale=1)


@pytest.mark.parametrize("call", CALLS)
def test_a_function_gives_what_numpys_does(call):
    check(call, "float64", "cpu")


def test_a_function_runs_on_a_gpu(gpu):
    check("solve(a, b)", "float32", gpu)


def test_every_function_is_called_above():
    assert {call.split("(")[0] for call in CALLS} == set(tn.linalg.__all__) - {"LinAlgError"}


@pytest.mark.parametrize("call", CALLS)
def test_a_function_replays(call):
    def arguments(k):
        return [tn.asarray(x * (1 + k / 3)) for x in VALUES.values()]

    def body(*arrays):
        return evaluate(call, tn, dict(zip(VALUES, arrays, strict=True)))

    assert same_as_plain(body, arguments).recordings == 1


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("slogdet", "sign logabsdet"),
        ("qr", "Q R"),
        ("eigh", "eigenvalues eigenvectors"),
        ("eig", "eigenvalues eigenvectors"),
        ("svd", "U S Vh"),
    ],
)
def test_several_results_are_a_named_tuple(name, fields):
    function = getattr(tn.linalg, name)
    result = function(tn.eye(2))
    assert result._fields == tuple(fields.split())
    assert type(pickle.loads(pickle.dumps(result))) is type(result)
    same_as_plain(lambda x: function(x), lambda k: [noise((2, 4, 4), k)])


def with_defaults(name, x, **options):
    ones = tn.ones(x.shape[-1], dtype=x.dtype, device=x.device)
    others = {"solve": [ones], "solve_triangular": [ones], "lstsq": [ones], "matrix_power": [-2]}
    options |= {"solve_triangular": {"upper": True}, "matrix_norm": {"ord": 2}}.get(name, {})
    result = getattr(tn.linalg, name)(x, *others.get(name, []), **options)
    return result if isinstance(result, tuple) else (result,)


def spoilt(name, device="cpu"):
    """Three matrices, and the same with a second one on which the function fails."""
    good = VALUES["p"][:3].astype("float32")
    bad = good.copy()
    pivots = name in ("solve", "solve_triangular", "inv", "matrix_power", "cholesky")
    bad[1] = 0 if pivots else np.inf
    return tn.asarray(good, device=device), tn.asarray(bad, device=device)


@pytest.mark.parametrize("name", FAILING)
def test_a_failure_names_its_matrix_or_spoils_only_that(name):
    good, bad = spoilt(name)
    with pytest.raises(tn.linalg.LinAlgError, match=rf"^{name}: [ax]\[1\] "):
        with_defaults(name, bad)
    spared = with_defaults(name, bad, errors="nan")
    for x, expected in zip(spared, with_defaults(name, good), strict=True):
        assert_same(x[::2], to_numpy(expected)[::2])
        assert tn.all(x[1] == -1 if x.dtype == tn.int64 else tn.isnan(x[1]))


def test_a_replay_fails_as_the_plain_call_does(device):
    matrices = spoilt("solve", device)
    same_as_plain(lambda x: with_defaults("solve", x), lambda k: [matrices[k % 2]])


def test_the_exception_is_a_value_error_and_numpys_too():
    with pytest.raises(tn.linalg.LinAlgError) as caught:
        tn.linalg.inv([[2, 4], [1, 2]])
    copy = pickle.loads(pickle.dumps(caught.value))
    for kind in ValueError, tn.linalg.LinAlgError, np.linalg.LinAlgError:
        assert isinstance(caught.value, kind) and isinstance(copy, kind)
    assert str(copy) == "inv: x is singular"


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        ("inv(a, 'nan')", TypeError, "inv: .*at most 1 positional"),
        ("inv(a, errors='ignore')", ValueError, "errors must be 'raise' or 'nan', not 'ignore'"),
        ("inv(b)", ValueError, r"inv: x has shape \(5, 3, 2\)"),
        ("solve_triangular(a, b)", TypeError, "upper is missing"),
        ("qr(a, mode='r')", ValueError, "mode must be 'reduced' or 'complete'"),
        ("matrix_power(a, 2.0)", TypeError, "n must be an integer"),
        ("matrix_norm(a, ord=3)", ValueError, "ord must be 'fro', .* not 3"),
        ("matrix_norm(a, ord='f')", ValueError, "not 'f'"),
        ("vector_norm(a, ord='fro')", TypeError, "ord must be a real number"),
        ("vector_norm(a, axis=3)", tn.AxisError, "vector_norm: "),
    ],
)
def test_a_wrong_argument_is_named(call, kind, words):
    with pytest.raises(kind, match=words) as caught:
        evaluate(call, tn, VALUES)
    assert not isinstance(caught.value, tn.linalg.LinAlgError)


WITHOUT_IMPORTS = """
import sys
import tenon as tn

def has_lapack():
    if sys.platform == "win32":
        import ctypes, tenon._lapack
        return bool(ctypes.windll.kernel32.GetModuleHandleA(tenon._lapack.files()[0]))
    if sys.platform == "darwin":
        import ctypes
        system = ctypes.CDLL(None)
        name, count = system._dyld_get_image_name, system._dyld_image_count()
        name.restype = ctypes.c_char_p
        return any(b"_flapack" in name(i) for i in range(count))
    with open("/proc/self/maps") as maps:
        return "_flapack" in maps.read()

def spectrum(n):
    return tn.linalg.eigvalsh(2 * tn.eye(n) - tn.eye(n, k=-1))

spectrum(4)
assert not has_lapack()
exact = 2 - 2 * tn.cos(tn.arange(1, 201) * tn.pi / 201)
assert tn.max(abs(spectrum(200) - exact)) < 1e-13
try:
    tn.linalg.inv([[0]])
except tn.linalg.LinAlgError as error:
    assert type(error) is tn.linalg.LinAlgError
print(has_lapack(), "numpy" in sys.modules or "scipy" in sys.modules)
"""


def run(*arguments, **variables):
    command = [sys.executable, *arguments]
    return subprocess.check_output(command, env=os.environ | variables, text=True)


@pytest.mark.parametrize(("libraries", "output"), [("", "True False"), ("lapack=", "False False")])
def test_scipys_lapack_is_loaded_at_need_and_without_scipy(libraries, output):
    assert run("-c", WITHOUT_IMPORTS, TENON_LIBRARIES=libraries).strip() == output


def test_scipy_and_tenon_share_a_lapack():
    x = RNG.normal(size=(150, 100))
    assert_same(tn.linalg.svdvals(x), scipy.linalg.svdvals(x), ulps=100, scale=1)


def test_the_kalman_example_follows_its_tracks(device):
    assert run(ROOT / "examples" / "kalman.py", device.name).startswith(f"{device}: off by")
