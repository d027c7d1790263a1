"""A random.Generator is one stream, on every device and from any thread."""

import copy
import itertools
import pickle
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tenon as tn
from drawing import assert_same
from tenon.random import Generator

# Each call, and how far it advances the stream.
DRAWS = {
    "uniform": (lambda g, **on: g.uniform((2, 3), low=-1, high=3, dtype=tn.float32, **on), 6),
    "integers": (lambda g, **on: g.integers(-5, 2**40, 7, **on), 7),
    "one integer": (lambda g, **on: g.integers(100, dtype=tn.uint8, **on), 1),
    "permutation": (lambda g, **on: g.permutation(50, **on), 50),
    "shuffled rows": (lambda g, **on: g.permutation(np.eye(5, 2, dtype=int), **on), 5),
    "choice": (lambda g, **on: g.choice(50, (2, 4), **on), 8),
    "weighted": (lambda g, **on: g.choice([7, 8, 9], 20, p=[1, 0, 3], **on), 20),
    "distinct": (lambda g, **on: g.choice(50, 4, replace=False, **on), 4),
    "weighted and distinct": (lambda g, **on: g.choice(3, 2, replace=False, p=[1, 2, 3], **on), 3),
}


def is_at(generator, seed, place):
    return float(copy.copy(generator).uniform(())) == float(
        tn.random.uniform(place + 1, seed=seed)[-1]
    )


@pytest.mark.parametrize("name", ["uniform", "normal"])
def test_the_stream_is_that_of_the_seed_in_parts(device, name):
    options = {"low": 2, "high": 5} if name == "uniform" else {"mean": 2, "std": 5}
    options |= {"dtype": tn.float32, "device": device}
    draw = getattr(Generator(7), name)
    parts = [draw(shape, **options) for shape in (3, (2, 2), (), 0, 5)]
    whole = getattr(tn.random, name)(13, seed=7, **options)
    assert tn.concat(parts, axis=None).tolist() == whole.tolist()


@pytest.mark.parametrize("name", DRAWS)
def test_a_draw_advances_and_is_the_same_on_every_device(device, name):
    draw, count = DRAWS[name]
    generator = Generator(3)
    x = draw(generator, device=device)
    assert x.device is device and is_at(generator, 3, count)
    assert_same(x, draw(Generator(3)).to_numpy())


def test_without_a_seed_streams_differ():
    assert Generator().uniform(4).tolist() != Generator(None).uniform(4).tolist()


def is_even(counts, expected):
    """Whether each count is within five standard deviations."""
    return counts.keys() == expected.keys() and all(
        abs(counts[key] - mean) < 5 * mean**0.5 for key, mean in expected.items()
    )


def test_integers_are_even_below_high():
    generator = Generator(0)
    assert is_even(
        Counter(generator.integers(-1, 2, 9000).tolist()), dict.fromkeys([-1, 0, 1], 3000)
    )
    assert is_even(Counter(generator.integers(2, shape=6000).tolist()), dict.fromkeys([0, 1], 3000))
    one = generator.integers(np.int8(5), 6)
    assert (one.shape, one.dtype, int(one)) == ((), tn.int64, 5)


@pytest.mark.parametrize(
    ("low", "high", "dtype"),
    [(0, 2**63, None), (-(2**63), 2**63, None), (0, 2**64, "uint64"), (2**64 - 4, 2**64, "uint64")],
)
def test_integers_reach_the_ends_of_64_bits(device, low, high, dtype):
    x = Generator(0).integers(low, high, 4000, dtype=dtype, device=device)
    assert (x.dtype, x.device) == (dtype or "int64", device)
    even = dict.fromkeys(range(4), 1000)
    assert is_even(Counter((n - low) * 4 // (high - low) for n in x.tolist()), even)
    assert is_even(Counter(n % 4 for n in x.tolist()), even)


def test_each_permutation_is_as_likely():
    generator = Generator(0)
    counts = Counter(tuple(generator.permutation(3).tolist()) for _ in range(3000))
    assert is_even(counts, dict.fromkeys(itertools.permutations(range(3)), 500))


def test_choice_follows_the_weights():
    counts = Counter(Generator(0).choice(range(10, 14), 8000, p=np.array([1, 0, 3, 4])).tolist())
    assert is_even(counts, {10: 1000, 12: 3000, 13: 4000})
    assert sorted(Generator(0).choice(9, 9, replace=False).tolist()) == [*range(9)]


@pytest.mark.parametrize("axis", [0, 1, -1])
def test_an_array_is_taken_at_what_its_extent_draws(device, axis):
    values = np.arange(24).reshape(2, 3, 4)
    x, extent = tn.asarray(values, device=device), values.shape[axis]
    order = Generator(5).permutation(np.int32(extent)).to_numpy()
    assert_same(Generator(5).permutation(x, axis=axis), np.take(values, order, axis))
    for shape in (), 6, (2, 5):
        chosen = Generator(5).choice(x, shape, axis=axis)
        assert chosen.device is device
        assert_same(chosen, np.take(values, Generator(5).choice(extent, shape).to_numpy(), axis))
    assert x.tolist() == values.tolist()


def test_a_number_is_drawn_where_its_weights_are(device):
    token = Generator(0).choice(3, p=tn.asarray([0, 1, 0], dtype=tn.float32, device=device))
    assert (int(token), token.device) == (1, device)


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda g: pickle.loads(pickle.dumps(g))]
)
def test_a_copy_goes_on_alone_from_the_same_place(clone):
    generator = Generator(2**64 - 1)
    generator.normal(5)
    other = clone(generator)
    assert other.uniform(3).tolist() == generator.uniform(3).tolist()
    assert repr(other) == f"<tenon.random.Generator of seed {2**64 - 1}, at 8>"


@pytest.mark.parametrize("compiled", [False, True])
def test_threads_get_parts_of_one_stream(compiled):
    generator, size, calls = Generator(1), 40_000, 40

    def draw(_=None):
        return generator.uniform(size)

    function = tn.compile(draw) if compiled else draw
    with ThreadPoolExecutor(4) as pool:
        parts = list(pool.map(function, [None] * calls))
    whole = tn.reshape(tn.random.uniform(size * calls, seed=1), (calls, size))
    assert sorted(float(x[-1]) for x in parts) == sorted(whole[:, -1].tolist())


@pytest.mark.parametrize(
    ("call", "kind"),
    [
        ("Generator(-1)", ValueError),
        ("Generator(2**64)", ValueError),
        ("Generator(1.0)", TypeError),
        ("g.uniform(3, low=2, high=1)", ValueError),
        ("g.uniform(3, seed=1)", TypeError),
        ("g.normal(-3)", ValueError),
        ("g.normal(2**61)", (MemoryError, ValueError)),
        ("g.integers(0)", ValueError),
        ("g.integers(3, 3, 2)", ValueError),
        ("g.integers(0, 2.5)", TypeError),
        ("g.integers(2**63 + 1)", OverflowError),
        ("g.integers(2**63, 2**63, dtype='uint64')", ValueError),
        ("g.integers(0, 257, dtype='uint8')", (ValueError, OverflowError)),
        ("g.integers(0, 2, dtype='float32')", TypeError),
        ("g.permutation(-1)", ValueError),
        ("g.permutation(2.0)", TypeError),
        ("g.permutation('ab')", TypeError),
        ("g.permutation([1, 2], axis=1)", tn.AxisError),
        ("g.choice([])", ValueError),
        ("g.choice(3, 4, replace=False)", ValueError),
        ("g.choice(3, p=[1, 2])", ValueError),
        ("g.choice(2, p=[1, -1])", ValueError),
        ("g.choice(2, p=[0, 0])", ValueError),
        ("g.choice(2, 2, replace=False, p=[1, 0])", ValueError),
        ("g.choice(tn.ones((1, 1)), (1,) * 32)", ValueError),
    ],
)
def test_a_refused_draw_does_not_advance(call, kind):
    generator = Generator(4)
    with pytest.raises(kind):
        eval(call, {"g": generator, "Generator": Generator, "tn": tn})
    assert is_at(generator, 4, 0)


@pytest.mark.parametrize(
    ("call", "text"),
    [
        ("g.uniform(3, low=2, high=1)", r"uniform: \[2, 1\)"),
        ("g.normal(3, std=-1)", "normal: mean is 0 and std is -1"),
        ("g.integers(0)", r"integers: \[0, 0\)"),
        ("g.permutation(-1)", "permutation: x is -1"),
        ("g.choice(-1)", "choice: x is -1"),
        ("g.choice(2, p=[1, -1])", r"choice: p\[1\] is -1"),
    ],
)
def test_an_error_names_the_method_and_its_argument(call, text):
    with pytest.raises(ValueError, match=text):
        eval(call, {"g": Generator(4)})
