"""Arrays pass to and from NumPy, PyTorch and pickle, without a copy where the memory allows."""

import array
import copy
import ctypes
import hashlib
import pickle
import weakref

import numpy as np
import pytest
import tenon as tn
from drawing import DTYPES, assert_same, drawn, to_numpy

NAMES = [name for names in DTYPES.values() for name in names]


def place(x):
    return x.ctypes.data, x.shape, x.strides, x.dtype


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("enter", [tn.asarray, tn.from_dlpack])
@pytest.mark.parametrize("leave", [np.asarray, np.from_dlpack])
def test_numpy_memory_makes_the_round_trip(name, enter, leave):
    x = np.arange(24).astype(name).reshape(4, 6)[::-1, 1::2].T
    shared = enter(x, copy=False)
    assert shared.strides == x.strides
    assert place(leave(shared)) == place(x)


@pytest.mark.parametrize(
    "x",
    [
        np.arange(6, dtype=">i2").reshape(2, 3).T,
        np.array([1 + 2j, 3], dtype=">c8"),
        np.frombuffer(bytearray(range(17)), np.int64, offset=1),
        np.array([(1, 2.5), (3, 4.5)], dtype="u1,f4")["f1"],
        np.array([(1j, 2), (3j, 4)], dtype="c8,f4")["f0"],
    ],
    ids=["swapped", "swapped complex", "misaligned", "packed record", "odd stride"],
)
def test_awkward_memory_is_copied_but_never_as_an_output(x):
    assert_same(tn.asarray(x), x.astype(x.dtype.newbyteorder("=")))
    with pytest.raises(ValueError, match="copy"):
        tn.asarray(x, copy=False)
    with pytest.raises(ValueError, match="in place"):
        tn.positive(x, out=x)
    with pytest.raises(ValueError, match=r"arrays\[1\] cannot be used in place"):
        tn.Joint([tn.asarray(x), x])


def test_other_buffers_are_arrays_too():
    assert_same(tn.asarray(array.array("q", [1, 2])), np.int64([1, 2]))
    assert_same(tn.asarray((ctypes.c_float * 2 * 1)((1, 2))), np.float32([[1, 2]]))
    assert_same(tn.asarray(np.empty((0, 3), np.int8)), np.empty((0, 3), np.int8))


def test_read_only_memory_stays_read_only():
    x = tn.asarray(b"abc")
    assert not np.asarray(x).flags.writeable
    assert not np.asarray(tn.broadcast_to(tn.ones(1), (2,))).flags.writeable
    with pytest.raises(ValueError, match="read-only"):
        x[0] = 1


def test_a_consumer_that_needs_dense_memory_gets_it_or_an_error():
    x = tn.arange(6, dtype=tn.uint8)
    assert hashlib.sha256(x).digest() == hashlib.sha256(bytes(range(6))).digest()
    with pytest.raises(BufferError, match="dense"):
        hashlib.sha256(x[::2])


def test_numpy_is_told_what_it_cannot_read(gpu):
    with pytest.raises(TypeError, match="to_device"):
        np.asarray(tn.asarray([1], device=gpu))
    with pytest.raises(TypeError, match="bfloat16"):
        np.asarray(tn.ones(1, dtype=tn.bfloat16))


def test_numpy_arrays_are_inputs_and_outputs():
    x, out = np.arange(3.0), np.zeros(6)
    assert tn.concat([x, tn.asarray(x) + x], out=out) is out
    assert out.tolist() == [0, 1, 2, 0, 2, 4]
    tn.split_into([x[:1], x[1:]], out[3:])
    assert x.tolist() == [0, 2, 4]
    assert (tn.ones(1, dtype=tn.float32) * np.float64(2)).dtype == tn.float64


@pytest.mark.parametrize("protocol", [2, 4, 5])
@drawn(gpu_share=3)
def test_pickle_keeps_values_and_device(draw, protocol):
    a, x = draw.array()
    back = pickle.loads(pickle.dumps(a, protocol))
    assert back.device is a.device and back.dtype is a.dtype
    assert_same(back, x)
    back[...] = 0
    assert_same(a, x)


@pytest.mark.parametrize("order", ["C", "F"])
def test_protocol_5_sends_dense_memory_out_of_band(order):
    x, buffers = tn.ones((100, 200), order=order), []
    data = pickle.dumps(x, 5, buffer_callback=buffers.append)
    assert len(data) < 200
    assert place(np.asarray(pickle.loads(data, buffers=buffers))) == place(np.asarray(x))
    with pytest.raises(ValueError, match="bytes"):
        pickle.loads(data, buffers=[b"short"])


def test_copies_and_pickles_of_everything():
    x = tn.asarray([1.5, -2], dtype=tn.bfloat16)
    for clone in copy.copy, copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value, 5)):
        y = clone(x)
        y += y
        assert (x.tolist(), y.tolist(), y.dtype) == ([1.5, -2], [3, -4], tn.bfloat16)
        assert all(clone(value) is value for value in (tn.int8, x.device, tn.concat))


@pytest.fixture(scope="module")
def torch():
    return pytest.importorskip("torch")


@pytest.mark.parametrize("name", [*NAMES, "bfloat16"])
@pytest.mark.parametrize("enter", [tn.asarray, tn.from_dlpack])
def test_torch_memory_makes_the_round_trip(torch, name, enter):
    x = torch.arange(24).to(getattr(torch, name)).reshape(4, 6)[1:, ::2].T
    shared = enter(x, copy=False)
    back = torch.from_dlpack(shared)
    assert shared.tolist() == x.tolist()
    assert (back.data_ptr(), back.stride(), back.dtype) == (x.data_ptr(), x.stride(), x.dtype)


def test_torch_tensors_are_inputs_and_outputs(torch):
    rows, out = [torch.full((n,), float(n)) for n in range(3)], torch.empty(3, 2)
    assert tn.stack_padded(rows, fill=-1, out=out) is out
    assert out.tolist() == [[-1, -1], [1, -1], [2, 2]]
    tn.Joint(rows).write(tn.arange(3, dtype=tn.float32))
    assert torch.cat(rows).tolist() == [0, 1, 2]
    assert to_numpy(tn.arange(3)[torch.tensor([2, 0])]).tolist() == [2, 0]


def test_torch_tensors_whose_memory_is_not_their_value_are_refused(torch):
    conjugated = torch.tensor([5 + 7j]).conj()
    cases = (
        (conjugated, "resolve_conj"),
        (conjugated.imag, "resolve_neg"),
        (torch.eye(2).to_sparse(), "layout"),
    )
    for x, advice in cases:
        for take in tn.asarray, tn.sum, lambda x: tn.Joint([x]), lambda x: tn.add(1, 1, out=x):
            with pytest.raises(BufferError, match=advice):
                take(x)
        with pytest.raises(BufferError):
            tn.from_dlpack(x)
    assert tn.asarray(conjugated.imag.resolve_neg()).tolist() == [-7]


def test_torch_parameters_are_shared_whatever_their_dtype(torch):
    parameters = [torch.nn.Parameter(torch.ones(1, dtype=d)) for d in (torch.float32, torch.cfloat)]
    for parameter in parameters:
        tn.Joint([parameter]).write(tn.asarray([2.0]))
        assert parameter.tolist() == [2]


@pytest.mark.parametrize(
    "keep",
    [
        lambda t: tn.asarray(t).copy,
        lambda t: tn.from_dlpack(t).copy,
        lambda t: tn.reshape(t, -1).copy,
        lambda t: tn.broadcast_arrays(*[t] * 9)[-1].copy,
        lambda t: tn.Joint([t]).read,
    ],
)
def test_a_torch_tensors_memory_outlives_a_change_of_its_data(torch, keep):
    memory = np.full(1000, 7.0)
    tensor, alive = torch.from_numpy(memory), weakref.ref(memory)
    read = keep(tensor)
    del memory
    tensor.data = torch.zeros(1000)  # as a module's to() and half() do
    assert alive() is not None and read().tolist() == [7] * 1000
    del read
    assert alive() is None


def test_a_call_keeps_no_torch_tensor(torch):
    pieces = [torch.ones(n) for n in range(9)]
    alive = [weakref.ref(piece) for piece in pieces]
    assert tn.concat(pieces).size == 36
    with pytest.raises(BufferError):
        tn.concat([*pieces, torch.eye(2).to_sparse()])
    del pieces
    assert not any(piece() is not None for piece in alive)


@pytest.mark.parametrize("symbol", ["+", "-", "*", "/", "//", "%", "**", "&", "|", "^", "<<", ">>"])
def test_a_torch_tensor_is_updated_in_place(torch, symbol):
    values = np.array([12, 7], np.float64 if symbol == "/" else np.int64)
    expected = eval(f"values {symbol} np.array([3, 2])")
    tensor = torch.tensor(values)
    names = {"tensor": tensor, "x": tn.asarray([2, 3])[::-1]}
    assert_same(eval(f"tensor {symbol} x", names), expected)
    exec(f"tensor {symbol}= x", names)
    assert names["tensor"] is tensor and tensor.tolist() == expected.tolist()


def test_torch_takes_an_array_as_a_value_or_a_size(torch):
    tensor, x = torch.zeros(2, 2), tn.asarray([1.0, 2.0])
    tensor[0] = x
    tensor[1] -= x
    assert tensor.tolist() == [[1, 2], [-1, -2]]
    assert_same(tensor @ x, [5.0, -5.0])
    assert_same(tensor == x, [[True, True], [False, False]])
    assert torch.zeros(tn.asarray(3)).shape == (3,)
    assert tensor.view(tn.asarray(4), -1).shape == (4, 1)


@pytest.mark.filterwarnings("ignore:Using a non-tuple sequence")
@pytest.mark.parametrize(
    "index",
    ["a(1)", "a([1, 0])", "a([[1, 0], [0, 0]])", "a([True, False])", ":, a([2, 0])",
     "a([1, 0]), a([0, 2])", ": a(1)"],
)  # fmt: skip
def test_an_array_indexes_a_torch_tensor_as_a_tensor_would(torch, index):
    def outcome(make):
        names = {"t": torch.arange(6).reshape(2, 3), "a": make}
        exec(f"read = t[{index}].tolist(); t[{index}] += 10", names)
        return names["read"], names["t"].tolist()

    assert outcome(tn.asarray) == outcome(torch.tensor)


def test_torchs_constructors_take_an_array(torch):
    x = tn.asarray([1, 2])
    for make in torch.Tensor, torch.FloatTensor, torch.LongTensor, torch.ones(1).new, torch.tensor:
        assert make(x).tolist() == [1, 2]


def test_a_subclass_of_torch_tensor_is_updated_and_vetted_as_a_tensor_is(torch):
    class Plain(torch.Tensor):
        pass

    class Negated(torch.Tensor):
        def is_neg(self):
            return True

    tensor = before = torch.full((2,), 3.0).as_subclass(Plain)
    tensor += tn.ones(2)
    tensor **= tn.asarray([1, 2])
    assert tensor is before and tensor.tolist() == [4, 16]
    for negated in torch.tensor([7j]).conj().imag.as_subclass(Plain), tensor.as_subclass(Negated):
        with pytest.raises(BufferError, match=r"arrays\[1\] is lazily negated"):
            tn.concat([tensor, negated])


def test_torch_gets_a_copy_of_a_reversed_array(torch):
    x = tn.flip(tn.reshape(tn.arange(4), (2, 2)), axis=1)
    assert torch.from_dlpack(x).tolist() == torch.as_tensor(x).tolist() == [[1, 0], [3, 2]]
    with pytest.raises(BufferError, match="reversed"):
        torch.from_dlpack(x, copy=False)
