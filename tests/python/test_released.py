"""What earlier versions wrote still loads whole. The files in released/ are never written again."""

import pickle
from pathlib import Path

import pytest
import tenon

FOLDER = Path(__file__).parent / "released"
INTEGERS = [f"{sign}int{bits}" for sign in ["", "u"] for bits in [8, 16, 32, 64]]
FLOATS = ["float16", "bfloat16", "float32", "float64", "complex64", "complex128"]
# By name, in the files' order: the dtype, the shape and the values.
CONTENTS = {
    "bool": ("bool", (2, 3), [[False, True, True], [True, True, True]]),
    **{name: (name, (2, 3), [[0, 1, 2], [3, 4, 100]]) for name in INTEGERS + FLOATS},
    "column-major": ("float64", (2, 2), [[1.5, float("inf")], [-2.0, 0.25]]),
    "scalar": ("int64", (), -7),
    "empty": ("float32", (0, 3), []),
    "層/1.weight": ("complex64", (1,), [1 - 2j]),
}


def described(x):
    return x.dtype.name, x.shape, x.tolist()


def assert_whole(arrays, without=None):
    found = [(name, described(x)) for name, x in arrays.items()]
    assert found == [item for item in CONTENTS.items() if item[0] != without]


def test_npy_files():
    assert described(tenon.load(FOLDER / "row-major.npy")) == CONTENTS["int16"]
    assert described(tenon.load(FOLDER / "column-major.npy")) == CONTENTS["column-major"]


@pytest.mark.parametrize(
    ("name", "without"),
    [
        ("stored.npz", "bfloat16"),
        ("deflated.npz", "bfloat16"),
        ("arrays.safetensors", "complex128"),
    ],
)
def test_archives(name, without):
    assert_whole(tenon.load(FOLDER / name), without)


@pytest.mark.parametrize("protocol", [2, 4, 5])
def test_pickles(protocol):
    data = (FOLDER / f"protocol-{protocol}.pickle").read_bytes()
    arrays, dtype, device, unique = pickle.loads(data)
    assert_whole(arrays)
    assert (dtype, device) == (tenon.bfloat16, tenon.Device("cpu"))
    assert (unique.values.tolist(), unique.counts.tolist()) == ([5, 6], [2, 1])


def test_a_pickle_of_segments():
    segments, (values, packed) = pickle.loads((FOLDER / "segments.pickle").read_bytes())
    assert (segments.offsets.tolist(), segments.device) == ([0, 2, 2, 2**40 + 2], "cpu")
    assert [x.tolist() for x in packed.split(values)] == [[5, 6], [7]]


def test_a_pickle_of_a_generator_goes_on_where_it_was():
    generator = pickle.loads((FOLDER / "generator.pickle").read_bytes())
    assert generator.uniform(4).tolist() == tenon.random.uniform(9, seed=2**64 - 3)[5:].tolist()
