"""What a compiled function reaches besides its arguments, what it may not do, and its failures."""

import pickle
import types

import numpy as np
import pytest
import tenon as tn
from twice import noise, same_as_plain

WEIGHT = tn.ones(2)


def test_a_held_array_is_read_and_written_at_each_call(device):
    box = types.SimpleNamespace(w=tn.ones(2, device=device), calls=tn.zeros((), device=device))

    @tn.compile
    def f(x):
        box.calls += 1
        return x * box.w

    for k in range(3):
        box.w[...] = k
        assert f(tn.ones(2, device=device)).tolist() == [k, k]
    assert (float(box.calls), f.recordings) == (3, 1)


def test_a_held_numpy_array_is_read_and_written_at_each_call():
    w, total = np.ones(2), np.zeros(2)
    f = tn.compile(lambda x: tn.add(x * w, total, out=total))
    for k in range(5):
        w[:] = k
        assert f(tn.ones(2)).tolist() == total.tolist() == [k * (k + 1) / 2] * 2
    assert f.recordings == 1


def test_rebinding_a_closure_variable_or_a_global_records_anew(monkeypatch):
    scale = 1
    inner = tn.compile(lambda x: sum(x * WEIGHT for _ in range(1)))
    f = tn.compile(lambda x: inner(x) * scale)
    assert f(tn.ones(2)).tolist() == f(tn.ones(2)).tolist() == [1, 1]
    scale = 2
    assert f(tn.ones(2)).tolist() == [2, 2]
    monkeypatch.setitem(globals(), "WEIGHT", tn.full(2, 5.0))
    assert f(tn.ones(2)).tolist() == [10, 10]


def test_a_body_that_counts_in_a_closure_variable_runs_each_time():
    count = 0

    @tn.compile
    def f(x):
        nonlocal count
        count += 1
        return x * count

    assert [f(tn.ones(1)).tolist() for _ in range(4)] == [[1], [2], [3], [4]]


def test_a_body_that_rebinds_a_variable_runs_even_if_an_earlier_value_returns():
    sign = 1

    @tn.compile
    def flip(x):
        nonlocal sign
        sign = -sign
        return x * sign

    for f in flip, tn.compile(lambda x: flip(x)):
        assert [f(tn.ones(1)).tolist() for _ in range(6)] == [[-1], [1]] * 3


def test_a_global_that_the_body_only_sets_is_set_in_each_call(monkeypatch):
    @tn.compile
    def f(x):
        global WEIGHT
        WEIGHT = None
        return x + 1

    for _ in range(3):
        monkeypatch.setitem(globals(), "WEIGHT", 1)
        f(tn.ones(1))
        assert WEIGHT is None


def test_state_that_is_made_on_first_use_costs_one_recording():
    class Average:
        m = None

        @tn.compile
        def add(self, x):
            if self.m is None:
                self.m = tn.zeros_like(x)
            self.m += x

    average, counts = Average(), []
    for _ in range(4):
        average.add(tn.ones(1))
        counts.append(average.add.recordings)
    assert (average.m.tolist(), counts) == ([4], [0, 1, 1, 1])


@pytest.mark.parametrize("returns", [False, True])
def test_state_that_is_replaced_in_each_call_is_refused(returns):
    box = types.SimpleNamespace(m=tn.zeros(1))

    @tn.compile
    def f(x):
        box.m = box.m + x
        return box.m if returns else None

    f(tn.ones(1))
    with pytest.raises(ValueError, match="two calls in a row"):
        f(tn.ones(1))


@pytest.mark.parametrize("kept", ["argument", "result", "view"])
def test_a_forward_pass_that_remembers_an_array_for_the_backward_one_is_refused(kept):
    layer = types.SimpleNamespace()

    @tn.compile
    def forward(x):
        y = tn.tanh(x)[::-1] if kept == "view" else tn.tanh(x)
        layer.remembered = x if kept == "argument" else y
        return y

    forward(tn.ones(2))
    with pytest.raises(ValueError, match="two calls in a row"):
        forward(tn.ones(2))


READS = {
    "float": lambda x: float(x[0]),
    "int": lambda x: int(x[0]),
    "bool": lambda x: 1 if tn.any(x > 0) else 0,
    "index": lambda x: [1, 2][tn.argmin(x)],
    "tolist": lambda x: (x + 1).tolist(),
    "item": lambda x: x[0].item(),
    "dlpack": np.from_dlpack,
    "buffer": memoryview,
    "asarray|__array__|buffer": np.asarray,
    "percentile": lambda x: np.percentile(x, 30),
    "floor_divide": lambda x: np.floor_divide(x, 2),
    "full": lambda x: tn.full(2, x[0], dtype=tn.int8),
    "pickle": pickle.dumps,
    "getitem": lambda x: x[x > 0],
    "nonzero": tn.nonzero,
    "unique_values": tn.unique_values,
    "repeat": lambda x: tn.repeat(x, tn.astype(x, tn.int64)),
}


@pytest.mark.parametrize("name", READS)
def test_reading_a_value_is_refused_by_name(name):
    f = tn.compile(READS[name])
    with pytest.raises(ValueError, match=rf"(?s)({name}).*compiled function"):
        f(tn.ones(2))
    assert f.recordings == 0


def test_a_refusal_that_the_body_catches_is_still_raised():
    @tn.compile
    def f(x):
        try:
            return x * float(x[0])
        except ValueError:
            return x

    with pytest.raises(ValueError, match="compiled function"):
        f(tn.ones(2))


def test_printing_is_allowed(device, capsys):
    @tn.compile
    def f(x):
        print(x + 1, repr(x), f"{x}")
        return x * 2

    for _ in range(2):
        assert f(tn.asarray([1, 2], device=device)).tolist() == [2, 4]
    assert capsys.readouterr().out.count("[2, 3]") == 1


def test_a_failed_check_leaves_exactly_the_writes_before_it(device):
    def body(x, y, indices):
        x += 1
        picked = y[indices]
        x *= 2
        y[indices + 1] = picked
        x -= 5

    def arguments(k):
        indices = tn.asarray([0, (1, 2, 9, 3, 1)[k]], device=device)
        return noise(3, k, device), noise(4, k, device), indices

    assert same_as_plain(body, arguments, 5).recordings == 1


def test_a_call_that_raises_or_catches_an_error_keeps_no_recording():
    @tn.compile
    def f(x, indices, catches):
        try:
            return x[indices]
        except IndexError:
            if catches:
                return x
            raise

    x = tn.arange(3)
    with pytest.raises(IndexError):
        f(x, tn.asarray([5]), False)
    assert (f(x, tn.asarray([5]), True).tolist(), f.recordings) == ([0, 1, 2], 0)
    assert (f(x, tn.asarray([1]), True).tolist(), f.recordings) == ([1], 1)
    with pytest.raises(IndexError):
        f(x, tn.asarray([5]), True)


def test_random_numbers_are_new_in_each_call_unless_they_have_a_seed(device):
    @tn.compile
    def f():
        options = {"dtype": tn.float32, "device": device}
        return [tn.random.uniform(4, seed=seed, **options) for seed in (None, None, 7)]

    draws = [[tuple(x.tolist()) for x in f()] for _ in range(3)]
    assert len({x for draw in draws for x in draw[:2]}) == 6
    seeded = tn.random.uniform(4, seed=7, dtype=tn.float32, device=device)
    assert {draw[2] for draw in draws} == {tuple(seeded.tolist())}
    assert f.recordings == 1
