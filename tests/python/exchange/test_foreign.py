"""Another library's object is read as what that library says it holds, or refused."""

import collections
import gc
import pickle
import weakref

import numpy as np
import pandas as pd
import pytest
import tenon as tn
from drawing import assert_same
from matplotlib.figure import Figure
from PIL import Image

TABLE = np.array([[10.0, 20.0], [30.0, 40.0]])

# Each way in which an array is taken, and how NumPy does the same.
USES = {
    "tn.asarray(x)": "x",
    "tn.asarray([x, x])": "np.stack([x, x])",
    "tn.astype(x, tn.float32)": "x.astype(np.float32)",
    "tn.flip(x)": "np.flip(x)",
    "tn.maximum(x, x)": "x",
    "tn.concat([x, x])": "np.concatenate([x, x])",
    "tn.stack(x)": "x",
    "tn.stack_padded([x])": "x[None]",
    "assigned(x)": "x.astype(float)",
    "added(x)": "x.astype(float)",
}


def assigned(x):
    target = tn.zeros(np.shape(x))
    target[...] = x
    return target


def added(x):
    target = before = tn.zeros(np.shape(x))
    target += x
    assert target is before
    return target


def use(call, x):
    return eval(call, globals(), {"x": x})


class Interfaced:
    def __init__(self, x):
        self.x, self.__array_interface__ = x, x.__array_interface__


@pytest.mark.parametrize("call", USES)
@pytest.mark.parametrize(
    ("x", "expected"),
    [
        (pd.DataFrame(TABLE), TABLE),
        (pd.DataFrame({"a": [1, 2], "b": [0.5, 3]}), np.array([[1, 0.5], [2, 3]])),
        (pd.DataFrame({"a": [True], "b": [2]}), np.array([[1, 2]])),
        (pd.Series(np.float32([1, 2, 3]), index=[2, 0, 1]), np.float32([1, 2, 3])),
        (pd.Series([2**62 + 1, 3], dtype=object), np.array([2**62 + 1, 3])),
        (pd.Series([1, 2], dtype="Int16"), np.int16([1, 2])),
        (pd.Series([7, 9, 7], dtype="category"), np.array([7, 9, 7])),
        (pd.Index([5, 6]), np.array([5, 6])),
        (np.ma.array(TABLE), TABLE),
        (np.ma.array(TABLE, mask=False), TABLE),
    ],
    ids=lambda x: type(x).__name__,
)
def test_a_container_gives_its_values(call, x, expected):
    assert_same(use(call, x), use(USES[call], expected))


@pytest.mark.parametrize("mode", ["1", "L", "RGB", "I;16", "I;16B", "F"])
def test_an_image_gives_its_pixels(device, mode):
    image = Image.new(mode, (3, 2))
    image.putpixel((1, 0), (200, 1, 2) if mode == "RGB" else 255)
    expected = np.asarray(image)
    expected = expected.astype(expected.dtype.newbyteorder("="))
    x = tn.asarray(image, device=device)
    assert_same(x, expected)
    assert float(tn.sum(x)) == sum(np.ravel(expected.tolist()))
    x[0, 0] = 1
    assert Image.fromarray(x.to_numpy()).size == (3, 2)


def test_an_array_interface_may_be_the_instances_own():
    assert_same(tn.sum(Interfaced(TABLE), axis=0), TABLE.sum(0))


def test_an_array_from_a_series_is_a_writable_copy():
    series = pd.Series(np.float32([1, 2]))
    x = tn.asarray(series)
    x += 1
    assert (x.dtype, x.tolist(), series.tolist()) == (tn.float32, [2, 3], [1, 2])
    with pytest.raises(ValueError, match="copy"):
        tn.asarray(series, copy=False)


def test_a_table_is_saved_as_an_array_unless_an_archive_is_asked_for(tmp_path):
    table = pd.DataFrame(TABLE, columns=["a", "b"])
    for x in table, table["a"]:
        with (tmp_path / "stream").open("wb") as file:
            tn.save(file, x)
        tn.save(tmp_path / "x.npy", x)
        assert_same(tn.load(tmp_path / "stream"), x.to_numpy())
        assert_same(tn.load(tmp_path / "x.npy"), x.to_numpy())
    tn.save(tmp_path / "x.npz", table)
    assert_same(tn.load(tmp_path / "x.npz")["b"], TABLE[:, 1])


def stored(x, dtype):
    target = tn.zeros(np.shape(x), dtype=dtype)
    target[...] = x
    return target


CASTS = [
    lambda x, dtype: tn.asarray(x, dtype=dtype),
    lambda x, dtype: tn.asarray([x], dtype=dtype)[0],
    tn.astype,
    stored,
]


@pytest.mark.parametrize("cast", CASTS)
@pytest.mark.parametrize(
    ("x", "message"),
    [
        (pd.Series([1, None], dtype="Int64"), "missing values"),
        (pd.Series([1, None, 1], dtype="category"), "missing values"),
        (pd.DataFrame({"a": [1, 2], "b": [3, np.nan]}), "missing values"),
        (pd.DataFrame({"id": [2**53 + 1, 1], "score": [0.5, 1]}), "would be rounded"),
        (pd.DataFrame({"a": [-1], "b": np.uint64([2**60 + 1])}), "would be rounded"),
    ],
)
def test_a_table_gives_numpys_floats_but_no_integers_that_it_lacks(cast, x, message):
    assert_same(tn.asarray(x), np.asarray(x))
    assert_same(cast(x, tn.float64), np.asarray(x))
    with pytest.raises(ValueError, match=message):
        cast(x, tn.int64)


@pytest.mark.parametrize("cast", CASTS)
@pytest.mark.parametrize(
    ("x", "dtype", "expected"),
    [
        (pd.DataFrame({"a": [7], "b": [2.0**60]}), tn.int64, [[7, 2**60]]),
        (pd.Series([2**62 + 1, 2.5], dtype=object), tn.int64, [2**62 + 1, 2]),
        (pd.Series([2**70, 1], dtype=object), tn.float64, [2.0**70, 1]),
    ],
)
def test_a_tables_numbers_go_straight_to_the_dtype(cast, x, dtype, expected):
    assert cast(x, dtype).tolist() == expected


def test_a_table_is_no_output():
    table = pd.DataFrame(TABLE)
    with pytest.raises(TypeError, match="out must be an array, not DataFrame"):
        tn.negative(TABLE, out=table)
    with pytest.raises(ValueError, match="read-only"):
        tn.split_into(table, tn.zeros(4))


def test_a_series_is_read_by_position_not_by_label():
    series = pd.Series([2, 1], index=[1, 0])
    assert tn.zeros(series).shape == (2, 1)
    assert [len(part) for part in tn.split(tn.zeros(3), series)] == [2, 1]
    assert tn.arange(3)[series].tolist() == [2, 1]
    assert tn.arange(2)[series > 1].tolist() == [0]


def test_a_series_or_an_image_stands_for_its_dtype():
    assert tn.result_type(pd.Series(np.int8([1])), Image.new("L", (1, 1))) == tn.int16
    assert tn.finfo(pd.Series(np.float32([1]))).bits == 32


def test_a_column_of_lists_is_padded():
    assert tn.stack_padded(pd.Series([[1, 2], [], [3]])).tolist() == [[1, 2], [0, 0], [3, 0]]


def test_pandas_computes_an_operator_and_keeps_its_labels():
    total = tn.ones(2) + pd.Series([1, 2], index=["a", "b"])
    assert total.to_dict() == {"a": 2, "b": 3}
    assert pd.DataFrame(tn.asarray(TABLE).to_numpy()).equals(pd.DataFrame(TABLE))


@pytest.mark.parametrize(
    "call",
    [*USES, "tn.mean(x)", "tn.from_dlpack(x)", "tn.zeros(9)[x]", "tn.ones(3) * x",
     "tn.abs(tn.arange(3), out=x)", "tn.Joint([x])", "tn.asarray(list(x))"],
)  # fmt: skip
def test_masked_elements_are_refused(call):
    with pytest.raises(ValueError, match=r"masked elements.*filled"):
        use(call, np.ma.array([2, -9, 4], mask=[0, 1, 0]))


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
@pytest.mark.parametrize(
    "call", ["np.add(a, x)", "np.less(x, a)", "np.concatenate([a, x])", "np.dot(a, x)"]
)
@pytest.mark.parametrize("kind", [lambda x: np.ma.masked_less(x, 15), np.matrix])
def test_numpy_computes_with_its_own_subclasses(call, kind):
    found, expected = (
        eval(call, {"np": np, "a": a, "x": kind(TABLE)}) for a in (tn.asarray(TABLE.T), TABLE.T)
    )
    assert type(found) is type(expected) and found.tolist() == expected.tolist()


def test_a_masked_array_with_nothing_masked_is_shared():
    x = np.ma.array([1.0, 2.0], mask=[0, 0])
    tn.negative(x, out=x)
    assert x.tolist() == [-1, -2]


@pytest.mark.parametrize(
    "call", ["tn.asarray(x)", "tn.asarray([x])", "tn.add(1, x)", "tn.zeros(300)[x]"]
)
@pytest.mark.parametrize(
    "x",
    [
        np.datetime64("2020-01-01"),
        np.timedelta64(5, "s"),
        np.void(b"ab"),
        np.bytes_(b"ab"),
        pd.Series(pd.to_datetime(["2020-01-01"])),
        pd.Series(["1"]),
        pd.Series([True, None], dtype="boolean"),
        pd.Timestamp("2020-01-01"),
        collections.UserDict({0: 5.0}),
    ],
    ids=lambda x: type(x).__name__,
)
def test_what_holds_no_numbers_is_refused(call, x):
    with pytest.raises((TypeError, IndexError) if call.endswith("[x]") else TypeError):
        use(call, x)


def test_a_mapping_is_not_a_list_of_its_keys():
    for call in "tn.stack(x)", "tn.zeros(x)", "tn.split(tn.zeros(1), x)":
        with pytest.raises(TypeError, match="mapping"):
            use(call, collections.UserDict({0: 1, 1: 0}))


def test_matplotlib_sees_columns(device):
    values = np.random.default_rng(0).normal(size=(50, 3)).astype(np.float32)
    medians = Figure().subplots().boxplot(tn.asarray(values, device=device))["medians"]
    assert [line.get_ydata()[0] for line in medians] == pytest.approx(np.median(values, axis=0))


def test_to_numpy_shares_a_cpu_arrays_memory(device):
    x = tn.asarray([1, 2], device=device)
    x.to_numpy()[0] = 5
    assert x.tolist() == ([5, 2] if device == "cpu" else [1, 2])


class Keeper(np.ndarray):
    pass


def keeper(*views):
    x = np.arange(6.0).view(Keeper).copy()
    x.views = [view(x) for view in views]
    return x


@pytest.mark.parametrize(
    "views",
    [
        [tn.asarray],
        [tn.asarray, tn.asarray, tn.flip],
        [lambda x: tn.unstack(tn.asarray(x)[1:])],
        [lambda x: tn.split(x, [2, 4])],
    ],
)
def test_an_object_that_keeps_a_view_of_itself_is_collected(views):
    alive = weakref.ref(keeper(*views))
    gc.collect()
    assert alive() is None


@pytest.mark.parametrize(
    "hold",
    [
        lambda x: x[2:],
        lambda x: tn.Joint([x]),
        np.from_dlpack,
        np.asarray,
        lambda x: x.__reduce_ex__(5),
    ],
)
def test_such_an_object_stays_whole_while_anything_uses_its_memory(hold):
    x = keeper(tn.asarray)
    alive, held = weakref.ref(x), hold(x.views[0])
    del x
    gc.collect()
    assert pickle.loads(pickle.dumps(alive().views[0])).tolist() == list(range(6))
    del held
