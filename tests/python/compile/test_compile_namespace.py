"""Every function of the namespace gives the same inside a compiled function, on new inputs."""

import inspect
import operator

import numpy as np
import pytest
import tenon as tn
from twice import noise, outcome, same_as_plain

# x and y are (4, 6) floats, and i is 3 indices below 4.
CALLS = {
    "all": lambda x, y, i: tn.all(x > -4, axis=0),
    "any": lambda x, y, i: tn.any(x > 4, axis=1),
    "arange": lambda x, y, i: x * tn.arange(6, dtype=x.dtype, device=x.device),
    "asarray": lambda x, y, i: tn.asarray([x[0], y[1], [2] * 6], device=x.device) + 1,
    "astype": lambda x, y, i: tn.astype(tn.astype(x * 50, tn.int8), tn.float16),
    "broadcast_arrays": lambda x, y, i: [a + 1 for a in tn.broadcast_arrays(x, y[0])],
    "broadcast_to": lambda x, y, i: tn.broadcast_to(x[0] + 1, (3, 6)),
    "clip": lambda x, y, i: tn.clip(x, y, 2.0),
    "concat": lambda x, y, i: tn.concat([x, y + 1, x[:, :1]], axis=1) * 2,
    "cumulative_prod": lambda x, y, i: tn.cumulative_prod(x, axis=0, include_initial=True),
    "cumulative_sum": lambda x, y, i: tn.cumulative_sum(x + y, axis=1),
    "diff": lambda x, y, i: tn.diff(x, n=2, prepend=y),
    "einsum": lambda x, y, i: [
        tn.einsum("ij,kj,kl->li", x, y + 1, y),
        tn.einsum("ij,ij->j", x, y) * 2,
        tn.einsum("ii,jk->ki", x[:, :4] * 2, y),
    ],
    "empty": lambda x, y, i: tn.add(x, y, out=tn.empty((4, 6), dtype=x.dtype, device=x.device)),
    "empty_like": lambda x, y, i: tn.add(x, y, out=tn.empty_like(x)),
    "expand_dims": lambda x, y, i: tn.expand_dims(x, axis=1) * y,
    "eye": lambda x, y, i: tn.eye(4, 6, k=1, dtype=x.dtype, device=x.device) * x,
    "from_dlpack": lambda x, y, i: x * tn.from_dlpack(np.arange(6, dtype="f"), device=x.device),
    "full": lambda x, y, i: tn.full(3, 2, device=x.device) + i,
    "full_like": lambda x, y, i: tn.full_like(x, y[0, 0]),
    "gemm": lambda x, y, i: tn.gemm(x, y.mT, x[:, :4], alpha=2.0, beta=0.5),
    "indexing": lambda x, y, i: (x[i], x[:, i], x[i, i], x[i[0]], x[::-1, None, 2]),
    "assignment": lambda x, y, i: [x.__setitem__(at, y[0, 0]) for at in (i, y > 0, (0, 1))],
    "masks": lambda x, y, i: [
        x.__setitem__(x[:, 0] > y[0, 0], v) for v in (0.5, y[1], x[0, :1], y[:1])
    ],
    "isin": lambda x, y, i: tn.isin(tn.round(x), tn.round(y[0])),
    "isclose": lambda x, y, i: (tn.isclose(x, y, 0.5, 1.0, True), tn.isclose(i, i[0], atol=1)),
    "linspace": lambda x, y, i: x + tn.linspace(0, 1, 6, dtype=x.dtype, device=x.device),
    "matmul": lambda x, y, i: (tn.matmul(x, y.mT + 1), x[0] @ y[0]),
    "median": lambda x, y, i: (tn.median(x + y, 0), tn.median(x[:, :5], 1), tn.median(i)),
    "meshgrid": lambda x, y, i: [a * 2 for a in tn.meshgrid(x[0], y[:, 0])],
    "moveaxis": lambda x, y, i: tn.moveaxis(x, 0, 1) + 1,
    "nan_to_num": lambda x, y, i: tn.nan_to_num(tn.log(tn.round(x)), nan=y),
    "ones": lambda x, y, i: tn.ones(3, dtype=i.dtype, device=x.device) + i,
    "pack": lambda x, y, i: tn.pack([x, y[:1] * 2, x[:0]]),
    "pad": lambda x, y, i: [
        tn.pad(x + 1, 1) * 2,
        tn.pad(x[0] + 1, 0) * 2,
        tn.pad(x, (1, 2), constant_values=y[0, 0]),
        tn.pad(x, 1, constant_values=(2, y[1, 1])),
        *(tn.pad(x * 2, (2, 9), mode) + 1 for mode in ("edge", "reflect", "wrap")),
    ],
    "permute_dims": lambda x, y, i: tn.permute_dims(x + y, (1, 0)),
    "repeat": lambda x, y, i: tn.repeat(x, 2, axis=1),
    "reshape": lambda x, y, i: tn.reshape(x.mT, (3, 8)) + tn.reshape(y, (3, 8)),
    "roll": lambda x, y, i: tn.roll(x, (1, 2), axis=(0, 1)),
    "scatter_reduce_into": lambda x, y, i: tn.scatter_reduce_into(x, i // 2, y[:3] * 2),
    "searchsorted": lambda x, y, i: tn.searchsorted(x[0], y, sorter=tn.argsort(x[0])),
    "split": lambda x, y, i: tn.split(x + 1, [1, 3]),
    "split_into": lambda x, y, i: tn.split_into([y[:1], y[1:]], x * 2),
    "split_like": lambda x, y, i: tn.split_like(tn.reshape(x * 2, (-1,)), [y[:1], y[1:]]),
    "squeeze": lambda x, y, i: tn.squeeze(x[:1], axis=0) + 1,
    "stack": lambda x, y, i: tn.stack([x, y * 2], axis=2),
    "stack_padded": lambda x, y, i: tn.stack_padded([x[0], y[1, :2] * 2], fill=-1),
    "take": lambda x, y, i: tn.take(x, i, axis=1),
    "take_along_axis": lambda x, y, i: tn.take_along_axis(x, tn.argsort(y), axis=1),
    "tensordot": lambda x, y, i: tn.tensordot(x, y, axes=([0], [0])),
    "tile": lambda x, y, i: tn.tile(x, (2, 2)),
    "to_device": lambda x, y, i: (x.to_device("cpu") + 1).to_device(x.device) * y,
    "top_k": lambda x, y, i: tn.top_k(x + y, 2),
    "truncation": lambda x, y, i: tn.stack_padded(
        [x[0], y[1, :2]], side="left", length=4, truncate="left"
    ),
    "unstack_padded_into": lambda x, y, i: tn.unstack_padded_into([y[0], y[1, :2]], x[:2] + 1),
    "where": lambda x, y, i: tn.where(x > y, x, 0.0),
    "zeros": lambda x, y, i: tn.zeros(100_000, dtype=x.dtype, device=x.device) + x[0, 0],
}
NO_ARRAYS = """Array AxisError DType Device Joint Segments broadcast_shapes can_cast compile
    configure counters default_device devices finfo iinfo isdtype load result_type save synchronize
    trim get_printoptions printoptions set_printoptions"""
SIZED_BY_DATA = "bincount nonzero unique_all unique_counts unique_inverse unique_values"


def call_by_signature(name):
    function = getattr(tn, name)
    parameters = inspect.signature(function).parameters.values()
    count = sum(p.default is p.empty for p in parameters)
    if name.startswith("bitwise"):
        return lambda x, y, i: function(*(i, i[::-1])[:count])
    return lambda x, y, i: function(*(x, y)[:count])


CALLS |= {
    name: call_by_signature(name)
    for name, value in vars(tn).items()
    if callable(value) and name[0] != "_"
    if name not in (*CALLS, *NO_ARRAYS.split(), *SIZED_BY_DATA.split())
}
# A GPU compiles each kernel first, and the element-wise functions have tests of their own there.
ON_GPUS = """asarray assignment concat cumulative_sum eye gemm indexing isin linspace masks matmul
    mean pack scatter_reduce_into searchsorted softmax split_into stack_padded to_device top_k var
    zeros einsum median pad"""


def check(name, device):
    def arguments(k):
        indices = tn.asarray([k, (k + 1) % 4, (k + 3) % 4], device=device)
        return noise((4, 6), k, device), noise((4, 6), 10 + k, device), indices

    CALLS[name](*arguments(0))
    assert same_as_plain(CALLS[name], arguments).recordings == 1


@pytest.mark.parametrize("name", CALLS)
def test_a_function_replays(name):
    check(name, "cpu")


@pytest.mark.parametrize("name", ON_GPUS.split())
def test_a_function_replays_on_a_gpu(name, gpu):
    check(name, gpu)


def replayed(body, *arguments):
    """The outcome of a call that is not the first."""
    f = tn.compile(body)
    f(*(tn.zeros_like(x) for x in arguments))
    result = f(*arguments)
    assert f.recordings == 1
    return result


def test_a_product_is_rounded_before_it_is_added(device):
    a = tn.full(5000, 4097 * 2.0**10, dtype=tn.float32, device=device)
    assert set(replayed(lambda a, b, c: tn.exp(a * b - c), a, a * 1, a * a).tolist()) == {1}


def test_narrow_intermediates_are_rounded_and_wrapped(device):
    x = tn.asarray([2049, 70000], dtype=tn.float32, device=device)
    through_half = replayed(lambda x: tn.astype(tn.astype(x, tn.float16), tn.float32), x)
    assert through_half.tolist() == [2048, float("inf")]
    a, b = (tn.asarray([n], dtype=tn.uint8, device=device) for n in (200, 100))
    assert replayed(lambda a, b: (a + b) // 2, a, b).tolist() == [22]


def test_a_shifted_write_reads_the_old_values(device):
    x = tn.asarray([1, 2, 3, 4], device=device)
    replayed(lambda x: operator.setitem(x, slice(1, None), 2 * x[:-1] + x[1:]), x)
    assert x.tolist() == [1, 4, 7, 10]


@pytest.mark.parametrize("length", [100, 40_000])
def test_a_value_for_each_row_is_updated_once_beside_a_fold_that_nothing_reads(device, length):
    def body(x, count):
        y = x * count
        tn.sum(y, axis=1)
        count += 1
        return y

    same_as_plain(body, lambda k: [noise((3, length), k, device), noise((3, 1), k, device)])


def test_empty_arrays_in_a_list_stay_empty(device):
    xs = [tn.asarray(x, dtype=tn.int32, device=device) for x in ([1, 2], [], [5], [])]
    results = replayed(lambda *xs: [x + 1 for x in xs], *xs)
    assert [x.tolist() for x in results] == [[2, 3], [], [6], []]


def test_a_loaded_file_is_part_of_the_recording(tmp_path):
    tn.save(tmp_path / "w.npy", tn.asarray([1.0, 2.0]))

    def body(x):
        w = tn.load(tmp_path / "w.npy")
        w += x
        return w

    same_as_plain(body, lambda k: [tn.full(2, float(k))])
    saves = tn.compile(lambda x: tn.save(tmp_path / "x.npy", x + 1))
    assert "compiled function" in outcome(saves, [tn.ones(2)])[0][1]
    assert not (tmp_path / "x.npy").exists()
