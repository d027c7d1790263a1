"""Each method of Segments gives what a loop over the segments does in NumPy."""

import copy
import itertools
import pickle

import numpy as np
import pytest
import scipy.sparse
import scipy.special
import tenon as tn
from drawing import ALL, NUMERIC, REAL, assert_all_same, assert_same, drawn

NO_INDEX = -(2**63)
INF, NAN = float("inf"), float("nan")


def ragged(draw, kinds=ALL, special=False, rows=None):
    """Segments, an array that they cut, and NumPy's pieces of it."""
    lengths = [draw.choice(0, 1, 2, 3, 5, 17, 40) for _ in range(draw.integer(1, 6))]
    rows = draw.choice((), (3,), (2, 2), (0,)) if rows is None else rows
    x, values = draw.array((sum(lengths), *rows), kinds=kinds, special=special)
    return tn.Segments(lengths, device=draw.device), x, np.split(values, np.cumsum(lengths)[:-1])


def extreme(dtype, greatest):
    if dtype.kind == "b":
        return greatest
    least, most = (-INF, INF) if dtype.kind == "f" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    return most if greatest else least


def position(function):
    return lambda x: function(x, axis=0) if len(x) else np.full(x.shape[1:], NO_INDEX)


def mean(x):
    wide = x.sum(0, dtype=np.result_type(x, np.float64)) / np.float64(len(x))
    return wide.astype(x.dtype if x.dtype.kind in "fc" else np.float64)


def logsumexp(x):
    return np.log(np.exp(x.astype(np.float64)).sum(0)).astype(x.dtype)


FOLDS = {
    "sum": (ALL, lambda x: x.sum(0)),
    "prod": ("iub", lambda x: x.prod(0)),
    "mean": (ALL, mean),
    "max": (REAL, lambda x: x.max(0, initial=extreme(x.dtype, False))),
    "min": (REAL, lambda x: x.min(0, initial=extreme(x.dtype, True))),
    "argmax": (REAL, position(np.argmax)),
    "argmin": (REAL, position(np.argmin)),
    "logsumexp": ("f", logsumexp),
}


@pytest.mark.parametrize("name", FOLDS)
@drawn
def test_a_fold_gives_a_row_for_each_segment(draw, name):
    kinds, fold = FOLDS[name]
    segments, x, pieces = ragged(draw, kinds, special=True)
    assert_same(getattr(segments, name)(x), np.stack([*map(fold, pieces)]), ulps=4, scale=1)


@drawn
def test_var_takes_a_correction(draw):
    segments, x, pieces = ragged(draw, "f")
    correction = draw.choice(0, 1)
    expected = [
        ((p - mean(p.astype(float))) ** 2).sum(0) / np.float64(max(len(p) - correction, 0))
        for p in pieces
    ]
    expected = np.stack(expected).astype(pieces[0].dtype)
    assert_same(segments.var(x, correction=correction), expected, ulps=8, scale=1)


def test_sums_and_products_take_a_dtype(device):
    segments = tn.Segments([2, 1], device=device)
    x = tn.asarray([100, 100, 3], dtype=tn.int8, device=device)
    assert_same(segments.sum(x, dtype=tn.int8), np.int8([-56, 3]))
    assert_same(segments.prod(x, dtype="float32"), np.float32([10_000, 3]))
    assert_same(segments.cumulative_sum(x, dtype=np.int16), np.int16([100, 200, 3]))


@drawn
def test_running_sums_start_again_with_each_segment(draw):
    segments, x, pieces = ragged(draw)
    assert_same(segments.cumulative_sum(x), np.concat([p.cumsum(0) for p in pieces]), ulps=4)


@drawn
def test_softmax_is_within_each_segment(draw):
    segments, x, pieces = ragged(draw, "f")
    expected = [scipy.special.softmax(p.astype(float), axis=0) if p.size else p for p in pieces]
    assert_same(
        segments.softmax(x), np.concat(expected).astype(pieces[0].dtype), ulps=8, scale=0.01
    )


@drawn
def test_each_segment_is_sorted_stably(draw):
    segments, x, pieces = ragged(draw, REAL, special=True)
    descending = draw.flag()
    keys = [-p.astype(float) if descending else p for p in pieces]
    orders = [np.argsort(key, axis=0, kind="stable") for key in keys]
    ordered = [np.take_along_axis(p, order, 0) for p, order in zip(pieces, orders, strict=True)]
    assert_same(segments.argsort(x, descending=descending), np.concat(orders))
    assert_same(segments.sort(x, descending=descending), np.concat(ordered))


@drawn
def test_expand_repeats_each_row(draw):
    segments, _, pieces = ragged(draw)
    y, values = draw.array((len(segments), *pieces[0].shape[1:]))
    assert_same(segments.expand(y), np.repeat(values, [*map(len, pieces)], axis=0))


@drawn
def test_take_chooses_segments(draw):
    segments, x, pieces = ragged(draw)
    indices = [draw.integer(-len(pieces), len(pieces) - 1) for _ in range(draw.integer(0, 5))]
    taken = segments.take(x, indices)
    assert_all_same(taken.segments.split(taken.values), [pieces[i] for i in indices])


@drawn
def test_each_segment_is_multiplied_by_its_own_matrix(draw):
    k, n = draw.integer(0, 9), draw.integer(0, 9)
    segments, x, pieces = ragged(draw, NUMERIC, rows=(k,))
    weights, matrices = draw.array((len(pieces), k, n), pieces[0].dtype)
    expected = np.concat([p @ w for p, w in zip(pieces, matrices, strict=True)])
    assert_same(segments.matmul(x, weights), expected, ulps=4)


@drawn
def test_pack_and_split_are_inverses(draw):
    segments, x, pieces = ragged(draw)
    values, packed = tn.pack(segments.split(x))
    assert_same(values, np.concat(pieces))
    assert (packed.lengths.tolist(), packed.device) == ([*map(len, pieces)], draw.device)
    assert_all_same(packed.split(values), pieces)


def test_an_empty_list_has_the_rows_of_the_other_pieces(device):
    values, segments = tn.pack([[], [[1, 2]], [], [[3, 4], [5, 6]]], device)
    assert_same(values, [[1, 2], [3, 4], [5, 6]])
    assert segments.lengths.tolist() == [0, 1, 0, 2]


def test_split_gives_views(device):
    values, segments = tn.pack([[1, 2], [], [3]], device)
    segments.split(values)[2][0] = 7
    assert_same(values, [1, 2, 7])


@pytest.mark.parametrize("make", [np.array, list, tn.asarray])
def test_host_pieces_cross_to_a_gpu_in_one_transfer(gpu, make):
    pieces = [make([1] * n) for n in range(1, 200)]
    before = gpu.counters()["transfers"]
    values, segments = tn.pack(pieces, device=gpu)
    assert gpu.counters()["transfers"] == before + 1
    assert segments.sum(values).tolist() == [*range(1, 200)]


def test_a_fold_on_a_gpu_never_waits(gpu):
    segments = tn.Segments([0, 1, 2] * 500 + [30_000], device=gpu)
    x = tn.ones(segments.total, dtype=tn.float32, device=gpu)
    segments.sum(x)
    before = gpu.counters()
    segments.sum(x), len(segments), segments.total, segments.longest, segments.offsets
    after = gpu.counters()
    assert after["waits"] == before["waits"] and after["launches"] <= before["launches"] + 2


def test_empty_segments_and_nans_stay_apart(device):
    segments = tn.Segments([2, 2, 0, 1], device=device)
    x = tn.asarray([NAN, 1, -3, -2, -INF], dtype=tn.float32, device=device)
    assert_same(segments.max(x), np.float32([NAN, -2, -INF, -INF]))
    with pytest.raises(IndexError):
        tn.take(x, segments.argmax(x) + segments.offsets[:-1])


def test_a_long_sum_does_not_stall(device):
    for dtype, count in (tn.bfloat16, 1024), (tn.float32, 2**25):
        ones = tn.broadcast_to(tn.ones((), dtype=dtype, device=device), (count + 1,))
        assert tn.Segments([1, count], device=device).sum(ones).tolist() == [1, count]


def test_there_may_be_no_segments(device):
    segments, x = tn.Segments([], device=device), tn.zeros((0, 3), device=device)
    assert (len(segments), segments.total, segments.longest) == (0, 0, 0)
    assert (segments.offsets.tolist(), segments.split(x)) == ([0], ())
    assert (segments.max(x).shape, segments.pad(x).shape) == ((0, 3), (0, 0, 3))


@pytest.mark.parametrize(
    "make",
    [list, tuple, tn.asarray, np.uint8, np.uint64, lambda x: np.array(x[::-1], ">i4")[::-1]],
)
def test_lengths_and_offsets_may_be_of_any_integer_dtype(make, device):
    for segments in (
        tn.Segments(make([2, 0, 3]), device=device),
        tn.Segments.from_offsets(make([0, 2, 2, 5]), device=device),
    ):
        assert (len(segments), segments.total, segments.longest) == (3, 5, 3)
        assert segments.device is segments.lengths.device is segments.offsets.device is device
        assert_same(segments.lengths, [2, 0, 3])
        assert_same(segments.offsets, [0, 2, 2, 5])


def test_segments_go_where_their_lengths_are_and_lists_follow_them(device):
    segments = tn.Segments(tn.asarray([1, 2], device=device))
    assert segments.device is device and segments.to_device(device) is segments
    assert segments.sum([1, 2, 3]).tolist() == [1, 5]
    assert segments.to_device("cpu").sum(np.arange(3)).tolist() == [0, 3]
    assert tn.Segments(range(3)).offsets.tolist() == [0, 0, 1, 3]


def test_a_sparse_matrixs_rows_are_segments():
    matrix = scipy.sparse.csr_array([[1.0, 2.0], [0, 0], [0, 4.0]])
    assert tn.Segments.from_offsets(matrix.indptr).sum(matrix.data).tolist() == [3, 0, 4]


def test_torch_tensors_serve():
    torch = pytest.importorskip("torch")
    segments = tn.Segments.from_offsets(torch.tensor([0, 2, 3], dtype=torch.int32))
    assert segments.mean(torch.tensor([1.0, 2.0, 4.0])).tolist() == [1.5, 4]
    assert tn.pack([torch.ones(2, 1), torch.zeros(1, 1)]).values.tolist() == [[1], [1], [0]]
    out = torch.zeros(2)
    assert tn.scatter_reduce_into(out, torch.tensor([1, 1]), torch.ones(2)) is out
    assert out.tolist() == [0, 2]


def test_segments_never_change():
    lengths = np.array([1, 2])
    segments = tn.Segments(lengths)
    lengths[0] = 5
    for x in segments.lengths, segments.offsets:
        with pytest.raises(ValueError, match="read-only"):
            x[0] = 5
        assert not np.asarray(x).flags.writeable
    assert segments.lengths.tolist() == [1, 2]
    assert copy.copy(segments) is copy.deepcopy(segments) is segments


@pytest.mark.parametrize("protocol", [2, 5])
def test_a_pickle_keeps_the_lengths_and_the_device(device, protocol):
    for lengths in [3, 0, 1], []:
        segments = pickle.loads(pickle.dumps(tn.Segments(lengths, device=device), protocol))
        assert (segments.lengths.tolist(), segments.device) == (lengths, device)


def test_a_pickle_of_a_later_version_is_refused():
    for x in tn.Segments([1]), tn.random.Generator(1):
        rebuild, (version, state) = x.__reduce__()
        with pytest.raises(ValueError, match="version 2"):
            rebuild(version + 1, state)


def test_repr(device):
    where = "" if device == "cpu" else f", device='{device}'"
    assert repr(tn.Segments([10, 0, 3], device=device)) == f"Segments([10, 0, 3]{where})"
    assert repr(tn.Segments([], device=device)) == f"Segments([]{where})"
    text = repr(tn.Segments(range(5000), device=device))
    assert len(text) < 120 and "..." in text and "count=5000, total=12497500, longest=4999" in text


@pytest.mark.parametrize(
    ("call", "kind", "text"),
    [
        ("tn.Segments([1, -1])", ValueError, r"lengths\[1\]"),
        ("tn.Segments([1.0])", TypeError, "lengths"),
        ("tn.Segments([[1]])", ValueError, "lengths"),
        ("tn.Segments(3)", ValueError, "lengths"),
        ("tn.Segments('12')", TypeError, "lengths"),
        ("tn.Segments(None)", TypeError, "lengths"),
        ("tn.Segments([2**62] * 2)", (ValueError, OverflowError), "lengths"),
        ("tn.Segments.from_offsets([0, 2, 1])", ValueError, r"offsets\[2\]"),
        ("tn.Segments.from_offsets([1, 2])", ValueError, r"offsets\[0\]"),
        ("tn.Segments.from_offsets([])", ValueError, "offsets"),
        ("s.sum(tn.ones(4))", ValueError, "sum.*4"),
        ("s.split(tn.ones(2))", ValueError, "split"),
        ("s.sum(1.0)", ValueError, "sum"),
        ("s.expand(tn.ones(3))", ValueError, "expand"),
        ("s.max(tn.ones(3) * 1j)", TypeError, "complex"),
        ("s.take(tn.ones(3), [2])", IndexError, "2"),
        ("s.matmul(tn.ones((3, 2)), tn.ones((3, 2, 2)))", ValueError, "weights"),
        ("tn.pack([])", ValueError, "pack"),
        ("tn.pack([1, 2])", ValueError, r"arrays\[0\]"),
        ("tn.pack([[[1, 2]], [[]]])", ValueError, r"arrays\[1\]"),
        ("s.pad(tn.ones(3), side=0)", TypeError, "^segments.pad: side"),
        ("tn.pack([tn.ones((1, 2)), tn.ones((1, 3))])", ValueError, r"arrays\[1\]"),
        ("tn.pack({1})", TypeError, "arrays"),
    ],
)
def test_bad_input_is_refused(call, kind, text):
    with pytest.raises(kind, match=text):
        eval(call, {"tn": tn, "s": tn.Segments([1, 2])})


def test_an_array_on_another_device_is_refused(gpu):
    for first, second in itertools.permutations([gpu, "cpu"]):
        with pytest.raises(ValueError, match="cpu"):
            tn.Segments([1], device=first).sum(tn.ones(1, device=second))
