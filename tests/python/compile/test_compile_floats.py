"""A compiled function's float arguments."""

import copy
import fractions
import math
import operator

import numpy as np
import pytest
import tenon as tn
from twice import noise, same_as_plain

VALUES = [0.5, 3.0, -2.25, 0.0, -0.0, 2.0, 1e300, 1.0, math.inf, math.nan, 0.5]
quietly = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def test_a_thousand_values_are_one_recording(device):
    f, x = tn.compile(lambda x, s: x * s + (1 - s) / 2), tn.ones(3, device=device)
    for k in range(1000):
        assert f(x, k / 8).tolist() == [k / 8 + (1 - k / 8) / 2] * 3
    assert f.recordings == 1


@pytest.mark.parametrize("dtype", [tn.float16, tn.bfloat16, tn.float32, tn.complex64, tn.int8])
def test_a_float_stays_weak(dtype):
    def body(x, s, t):
        y = tn.where(x == 1, s, x * (s * t - 1))
        return y, (-s) / x, s - x, tn.full(2, t, dtype=y.dtype), x == s

    f = same_as_plain(body, lambda k: [noise(4, k, dtype=dtype), 0.1 + k, 1 / (3 + k)])
    assert f.recordings == 1


def test_the_stand_in_passes_for_a_float_and_comes_back_as_one():
    @tn.compile
    def f(s):
        assert isinstance(s, float)
        assert not issubclass(type(s), float)
        return s, [abs(-s) ** 2 + 1]

    for s in 1.5, 2.0:
        same, [computed] = f(s)
        assert (type(same), same, type(computed), computed) == (float, s, float, s * s + 1)
    assert f.recordings == 1


@quietly
@pytest.mark.parametrize(
    "operation",
    [
        getattr(operator, name)
        for name in ("add", "sub", "mul", "truediv", "pow", "floordiv", "mod")
    ],
)
def test_arithmetic_is_pythons_with_its_errors_and_the_writes_before_them(operation):
    def body(x, s):
        x += 1
        first = operation(s, 2.5)
        x *= 2
        return first, operation(3, s), operation(s, s), operation(s, True), operation(s, 1j)

    same_as_plain(body, lambda k: [noise(2, k), VALUES[k]], len(VALUES))


USES = {
    "if": lambda x, s: x + 1 if s else x - 1,
    "comparison": lambda x, s: x + 1 if s > 1 else x - 1,
    "max": lambda x, s: x * max(s, 1.0),
    "math": lambda x, s: x * math.sqrt(s * 2),
    "sign of zero": lambda x, s: x * math.copysign(1, s),
    "int": lambda x, s: x * float(int(s) % 7),
    "round": lambda x, s: x * round(s, 1),
    "text": lambda x, s: (x + 1, f"{s} {s:.1f} {s!r}"),
    "method": lambda x, s: (x + 1, s.is_integer(), s.real),
    "key": lambda x, s: x * {0.5: 1, 3.0: 2}.get(s, 0),
    "copy": lambda x, s: x * copy.deepcopy(s),
    "fraction": lambda x, s: x * (fractions.Fraction(1, 4) * s),
    "NumPy's function": lambda x, s: x * float(np.tanh(s)),
    "NumPy's scalar": lambda x, s: (x * (np.float32(2) * s), x * (s * np.float64(2))),
    "NumPy's twin": lambda x, s: (np.multiply(x, s), np.dot(x, s), np.where(x > 0, x, s)),
    "power": lambda x, s: (x**s, s**x),
    "literal": lambda x, s: (tn.asarray([s, 2 * s]), tn.asarray(s)),
    "clip": lambda x, s: (tn.clip(x, s, None), tn.clip(x, -1.0, s)),
    "gemm": lambda x, s: tn.gemm(x, x, x / 0, alpha=2.0, beta=s),
    "assignment": lambda x, s: x.__setitem__(0, s),
    "correction": lambda x, s: tn.var(x, correction=s),
    "range": lambda x, s: (tn.linspace(0, s, 3), tn.arange(min(s, 4.0), 5)),
    "fill": lambda x, s: tn.stack_padded([x[0], x[1, :1]], fill=s),
    "random": lambda x, s: tn.random.uniform(2, low=-5.0, high=s, seed=1),
    "integers": lambda x, s: tn.full(2, s, dtype=tn.int32),
    "search": lambda x, s: (tn.searchsorted(tn.sort(x[0]), s), tn.isin(x, s)),
}


@quietly
@pytest.mark.parametrize("use", USES)
def test_any_other_use_of_the_value_is_right(use):
    USES[use](noise((2, 2), 0), VALUES[0])
    same_as_plain(USES[use], lambda k: [noise((2, 2), k), VALUES[k]], len(VALUES))


def test_a_used_value_ties_only_itself_and_is_named():
    @tn.compile
    def step(x, free, count):
        return x * free * math.sqrt(count + 1)

    for free in 1.0, 2.0, 3.0:
        step(tn.ones(1), free, 3.0)
    assert step.recordings == 1
    assert "the value of count was used" in step.explain(tn.ones(1), 1.0, 3.0)
    with pytest.warns(RuntimeWarning, match="each value of count"):
        for count in range(20):
            step(tn.ones(1), count / 2, float(count))


def test_a_stand_in_that_outlives_its_call_is_its_value():
    kept = []
    f = tn.compile(lambda x, s: kept.append(s * 2) or x * s)
    f(tn.ones(1), 1.5)
    assert (kept[0] + 1, (tn.ones(1) * kept[0]).tolist()) == (4.0, [3.0])
    assert f(tn.ones(1), kept[0]).tolist() == [3.0]
