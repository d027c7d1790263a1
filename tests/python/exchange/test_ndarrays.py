"""NumPy's arrays are read from their fields, and act as they do through the buffer protocol.

`make test` runs this file with NumPy 1.26 too, so it uses only what both have."""

import collections
import gc
import pickle
import subprocess
import sys
import threading
import warnings
import weakref

import numpy as np
import pytest
import tenon as tn

CODES = "?bBhHiIlLqQefdFD"


class Subclass(np.ndarray):
    """It always comes by the buffer protocol."""


@pytest.fixture(autouse=True)
def _numpy_is_known():
    assert tn._tenon._reads_ndarrays()


def changed(x, **flags):
    x = x.view()
    x.setflags(**flags)
    return x


def oddities():
    x = np.arange(24.0).reshape(2, 3, 4)
    strided = np.lib.stride_tricks.as_strided
    yield from (x.astype(code) for code in CODES + "gGOSU")
    yield from (x.astype(dtype) for dtype in (">f8", ">i2", ">u1", "<f4", "m8[s]"))
    yield x.astype("i4").view((np.int32, [("low", "i2"), ("high", "i2")]))
    yield x.astype(np.dtype(float, metadata={"unit": "m"}))
    yield np.zeros(3, [("a", "f4"), ("b", "u1")])
    yield np.zeros(3, [("a", "f4"), ("b", "u1")])["a"]
    yield np.zeros(3, [("a", "c8"), ("b", "f4")])["a"]
    yield np.frombuffer(bytearray(range(25)), "f8", offset=1)
    yield np.frombuffer(bytes(range(24)), "i2")
    yield pickle.loads(pickle.dumps(x))
    yield from (x.T, x[::-1], x[:, ::2], x[:1, 1:2], x[:, :1].T, x.transpose(1, 0, 2), x[:, None])
    yield from (x[0, 0, 0, ...], x[:0], x[:, :0].T, changed(x, write=False))
    yield changed(x[:0], write=False)
    yield from (strided(x, (1, 4), (3, 8)), strided(x, (2, 1, 2), (64, 3, 8)))
    yield from (strided(x, (3, 3), (8, 8)), np.asfortranarray(x)[:, None])
    yield np.broadcast_to(x, (2, 2, 3, 4))
    yield np.zeros((1,) * 32)
    if np.lib.NumpyVersion(np.__version__) >= "2.0.0":
        yield np.zeros((1,) * 33)
        yield np.array(["a"], "T")


def outcome(function, x):
    """All that can be seen of a result, or of a refusal."""
    try:
        y = function(x)
    except (TypeError, ValueError, IndexError, OverflowError) as error:
        return type(error), str(error)
    seen = np.asarray(y)
    return y.dtype, y.shape, y.strides, seen.tobytes(), seen.flags.writeable, share(seen, x)


def share(y, x):
    return any(np.shares_memory(y, piece) for piece in (x if isinstance(x, list) else [x]))


def written(x):
    tn.split_into([x], tn.ones(x.size, dtype=tn.bool, device="cpu"), axis=None)
    return tn.asarray(x)


USES = {
    "asarray": tn.asarray,
    "out": lambda x: tn.asarray(tn.positive(x, out=x)),
    "concat": lambda x: tn.concat([x, x]),
    "one": lambda x: tn.concat([x]),
    "flat": lambda x: tn.concat((x, x), axis=None),
    "stack": lambda x: tn.stack([x, x], axis=-1),
    "stack_padded": lambda x: tn.stack_padded([x, x]),
    "pack": lambda x: tn.pack([x]).values,
    "joint": lambda x: tn.Joint([x], axis=None).read(),
    "compiled": tn.compile(lambda x: tn.flip(x)),
    "split_into": written,
}


@pytest.mark.parametrize("use", USES)
def test_an_ndarray_acts_as_its_buffer(use):
    for x, twin in zip(oddities(), oddities(), strict=True):
        # A view may get other strides on its axes of extent 1, but a buffer does not show them.
        assert outcome(USES[use], x) == outcome(USES[use], twin.view(Subclass)), repr(x)


def test_an_array_that_warns_on_write_is_read_only():
    x, _ = np.broadcast_arrays(np.zeros(3), np.zeros((1, 3)))
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert tn.concat([x, x]).tolist() == [[0] * 3] * 2
        for write in lambda: tn.split_into([x], tn.ones((1, 3))), lambda: tn.add(x, 1, out=x):
            with pytest.raises(ValueError, match="read-only"):
                write()
    assert not x.any()


def pieces(rng, shape, axis, code="f", count=40):
    shapes = [(*shape[:axis], n, *shape[axis:][1:]) for n in rng.integers(0, 5, count)]
    return [rng.integers(0, 99, shape).astype(code) for shape in shapes]


@pytest.mark.parametrize("code", CODES)
def test_lists_are_joined_and_split_as_in_numpy(code):
    rng = np.random.default_rng(1)
    for shape in (1,), (3, 2), (2, 9, 3), (40, 30):
        for axis in *range(-len(shape), len(shape)), None:
            xs = pieces(rng, shape, axis or 0, code)
            expected = np.concatenate(xs, axis)
            whole = tn.concat(xs, axis=axis)
            assert whole.dtype == expected.dtype and np.array_equal(np.asarray(whole), expected)
            outs = [np.zeros_like(x) for x in xs]
            tn.split_into(outs, expected, axis=axis)
            assert all(map(np.array_equal, outs, xs))
        xs = [rng.integers(0, 99, shape).astype(code) for _ in range(20)]
        for axis in range(-len(shape) - 1, len(shape) + 1):
            assert np.array_equal(np.asarray(tn.stack(xs, axis=axis)), np.stack(xs, axis))


@pytest.mark.parametrize(
    "call",
    [
        "tn.concat(xs, axis=2)",
        "tn.concat(xs, axis=1)",
        "tn.concat(xs, axis=-2**31 + 1)",
        "tn.stack(xs)",
        "tn.stack(xs[:1], axis=3)",
        "tn.concat([*xs, np.ones((1, 2))])",
        "tn.concat([*xs, np.ones((4, 2), 'f')[::2]])",
        "tn.concat([*xs, [[1, 2]], tn.ones((1, 2))])",
        "tn.concat([x[:0] for x in xs])",
        "tn.concat(xs, out=tn.empty((n, 2), dtype='float64', order='F'))",
        "tn.concat(xs, out=tn.empty((n, 2), dtype='int8'))",
        "tn.concat(xs, out=tn.empty((n + 1, 2)))",
        "tn.split_into(xs, tn.ones((n, 3)))",
        "tn.split_into(xs, tn.ones((n, 2), dtype='complex64'))",
        "tn.split_into(xs, tn.ones((2, n), dtype='int8').T) or tn.concat(xs)",
        "tn.stack_padded(xs, fill=-1)",
        "tn.stack_padded(xs, fill=1j)",
        "tn.stack_padded(xs, fill=2**70)",
        "tn.stack_padded(xs, fill=np.float64(0.1), side='left', multiple=3)",
        "tn.stack_padded(xs, multiple=0)",
        "tn.stack_padded(xs, length=2)",
        "tn.stack_padded(xs, length=2, truncate='left')",
        "tn.stack_padded(xs, length=7, multiple=2)",
        "tn.stack_padded([*xs, np.ones((1, 3), 'f')])",
        "tn.stack_padded(xs, out=tn.empty((40, 6, 2), dtype='float32', order='F'), multiple=3)",
        "tn.stack_padded(xs, out=tn.empty((40, 6, 2), dtype='float32'), length=5)",
        "tn.stack_padded(xs, out=tn.empty((40, 6, 3), dtype='float32'))",
        "tn.stack_padded(xs, out=tn.empty((40, 3, 2), dtype='float64'), truncate='right')",
        "tn.stack_padded(xs, out=tn.empty((39, 6, 2), dtype='float32'))",
        "tn.unstack_padded_into(xs, tn.stack_padded(xs) + 1, side='left') or tn.concat(xs)",
        "tn.unstack_padded_into(xs, tn.ones((40, 2, 2), dtype='float32'))",
        "tn.pack(xs).values",
        "tn.pack(xs).segments.offsets",
    ],
)
def test_a_list_of_ndarrays_acts_as_one_of_tenons(call):
    def run(convert):
        xs = [convert(x) for x in pieces(np.random.default_rng(2), (1, 2), 0)]
        names = {"tn": tn, "np": np, "xs": xs, "n": sum(map(len, xs))}
        return outcome(lambda _: eval(call, names), [])

    assert run(lambda x: x) == run(tn.asarray)


def test_pieces_may_lie_in_the_whole():
    whole = np.arange(8.0)
    parts = [whole[6:], whole[2:6], whole[:2]]
    tn.concat(parts, out=whole)
    assert whole.tolist() == [6, 7, 2, 3, 4, 5, 0, 1]
    tn.split_into(parts, whole)
    assert whole.tolist() == list(range(8))
    tn.stack_padded([whole[5:], whole[:2]], out=whole.reshape(2, 4))
    assert whole.tolist() == [5, 6, 7, 0, 0, 1, 0, 0]


def test_a_list_crosses_to_a_gpu_and_back(gpu):
    xs = pieces(np.random.default_rng(3), (1, 2), 0)
    whole = tn.empty((sum(map(len, xs)), 2), dtype=tn.float32, device=gpu)
    before = gpu.counters()["transfers"]
    tn.concat(xs, out=whole)
    assert gpu.counters()["transfers"] == before + 1
    outs = [np.zeros_like(x) for x in xs]
    tn.split_into(outs, whole)
    assert all(map(np.array_equal, outs, xs))


def test_an_ndarray_lives_as_long_as_it_is_used_and_no_longer():
    keepers = tn.asarray, tn.flip, lambda x: tn.Joint([x]), lambda x: tn.broadcast_arrays(x, x)
    for keep in keepers:
        x = np.ones(3)
        alive, kept = weakref.ref(x), keep(x)
        tn.concat([x, x]), tn.pack([x]), tn.add(x, x)
        with pytest.raises(ValueError, match="resize"):
            x.resize(1000)
        del x
        assert alive() is not None
        del kept
        assert alive() is None


def test_a_recording_keeps_the_ndarrays_that_its_body_joins():
    xs = [np.ones(2), np.zeros(1)]
    function = tn.compile(lambda y: tn.concat(xs) + y)
    assert function(tn.ones(3)).tolist() == [2, 2, 1]
    xs[1][0] = 5
    gc.collect()
    assert function(tn.ones(3)).tolist() == [2, 2, 6]


@pytest.mark.parametrize("length", [8, 400, 4000])
def test_another_thread_may_replace_the_pieces(length):
    xs = [np.ones(length) for _ in range(500)]
    done = threading.Event()

    def replace():
        while not done.wait(1e-5):
            xs[:] = [np.ones(length) for _ in xs]
            [np.zeros(length) for _ in xs]  # takes the memory that has been freed

    thread = threading.Thread(target=replace)
    thread.start()
    try:
        assert all(np.asarray(tn.concat(xs)).all() for _ in range(15))
    finally:
        done.set()
        thread.join()


def run_program(text):
    ran = subprocess.run([sys.executable, "-c", text], capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr


def test_numpy_is_never_imported_and_may_come_later():
    run_program("""
import sys, tenon as tn
assert tn.concat(iter([b"a", b"b"])).tolist() == [97, 98]
assert not tn._tenon._reads_ndarrays() and "numpy" not in sys.modules
import numpy as np
assert tn.concat([np.ones(1)] * 2).tolist() == [1, 1] and tn._tenon._reads_ndarrays()
""")


def test_an_unknown_abi_leaves_arrays_to_the_buffer_protocol():
    run_program("""
import ctypes, sys, numpy as np, tenon as tn
version = ctypes.CFUNCTYPE(ctypes.c_uint)(lambda: 0x03000000)
table = (ctypes.c_void_p * 3)(ctypes.cast(version, ctypes.c_void_p), None, id(np.ndarray))
new = ctypes.pythonapi.PyCapsule_New
new.restype, new.argtypes = ctypes.py_object, [ctypes.c_void_p] * 3
for name in sys.modules.keys() & {f"numpy.{c}._multiarray_umath" for c in ("core", "_core")}:
    sys.modules[name]._ARRAY_API = new(table, None, None)
assert tn.concat([np.ones(1)] * 2).tolist() == [1, 1] and not tn._tenon._reads_ndarrays()
""")


# ---- Iterables


class Stream:
    """As PyTorch's IterableDataset, it has __getitem__ and no length."""

    def __init__(self, items):
        self.items = items

    def __iter__(self):
        yield from self.items

    def __getitem__(self, index):
        raise NotImplementedError


@pytest.mark.parametrize("own", [np.array, tn.asarray])
@pytest.mark.parametrize(
    "kind",
    [
        iter,
        lambda xs: (x for x in xs),
        lambda xs: dict(enumerate(xs)).values(),
        collections.deque,
        Stream,
    ],
)
def test_any_iterable_serves_as_a_list(kind, own):
    xs = [own([1, 2]), own([3])]
    assert tn.concat(kind(xs)).tolist() == tn.pack(kind(xs)).values.tolist() == [1, 2, 3]
    assert tn.concat(kind([*xs, own([0.5])])).tolist() == [1, 2, 3, 0.5]
    assert tn.stack(kind(xs[:1])).tolist() == [[1, 2]]
    assert tn.stack_padded(kind(xs)).tolist() == [[1, 2], [3, 0]]
    assert [x.shape for x in tn.split_like(tn.ones(3), kind(xs))] == [(2,), (1,)]
    joint = tn.Joint(kind(xs))
    tn.split_into(kind(xs), tn.asarray([4, 5, 6]))
    assert joint.read().tolist() == [4, 5, 6]
    tn.unstack_padded_into(kind(xs), tn.asarray([[7, 8], [9, 0]]))
    assert joint.read().tolist() == [7, 8, 9]


@pytest.mark.parametrize("function", [tn.concat, tn.stack_padded, tn.pack, tn.Joint])
def test_sets_mappings_and_text_are_refused(function):
    for wrong, reason in [
        ({1.0}, "is a set"),
        (frozenset([(1, 2)]), "is a set"),
        ({1: np.ones(1)}.keys(), "is a set"),
        ({1: np.ones(1)}, "is a mapping"),
        (collections.UserDict({1: np.ones(1)}), "is a mapping"),
        ("12", "not str"),
        (1.5, "not float"),
        (np.array(1.0), "not ndarray"),
        (tn.asarray(1.0), "not Array"),
    ]:
        with pytest.raises(TypeError, match=reason):
            function(wrong)


@pytest.mark.parametrize("error", [TypeError("mine"), KeyError("mine"), KeyboardInterrupt()])
def test_an_iterators_error_passes_through_and_nothing_is_written(error):
    out = np.zeros(1)

    def failing():
        yield out
        raise error

    class Unready:
        def __iter__(self):
            raise error

    for outs in failing(), Unready():
        with pytest.raises(type(error)) as caught:
            tn.split_into(outs, tn.ones(1))
        assert caught.value is error and out[0] == 0


def test_a_compiled_function_refuses_an_iterator():
    with pytest.raises(TypeError, match="iterator"):
        tn.compile(lambda xs: tn.concat(xs))(iter([tn.ones(1)]))
