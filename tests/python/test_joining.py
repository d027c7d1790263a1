"""Joining, splitting, padding and joints agree with NumPy."""

import numpy as np
import pytest
import tenon as tn
from drawing import assert_all_same, assert_same, drawn, to_numpy


def pieces(draw, shape, axis, dtype=None):
    """Arrays whose shapes differ along one axis."""
    shapes = [list(shape) for _ in range(draw.integer(1, 6))]
    for each in shapes:
        each[axis] = draw.integer(0, 5)
    arrays, values = zip(*(draw.array(tuple(each), dtype) for each in shapes), strict=True)
    return draw.choice(list, tuple)(arrays), values


@drawn
def test_concat_and_split_into_are_inverses(draw):
    shape = draw.shape(least=1)
    axis = draw.axis(len(shape))
    arrays, values = pieces(draw, shape, axis, draw.dtype())
    axis = draw.choice(axis, None)
    expected = np.concatenate(values, axis)
    assert_same(tn.concat(arrays, axis=axis), expected)
    out, _ = draw.array(expected.shape, expected.dtype)
    assert tn.concat(arrays, axis=axis, out=out) is out
    outs = [draw.array(x.shape, x.dtype)[0] for x in values]
    tn.split_into(outs, out, axis)
    assert_all_same(tuple(outs), values)


@drawn
def test_concat_promotes(draw):
    (a, x), (b, y) = draw.array((2,)), draw.array((3,), kinds="iufcb")
    assert_same(tn.concat([a, b]), np.concatenate([x, y]))


@drawn
def test_stack(draw):
    shape, dtype = draw.shape(), draw.dtype()
    arrays, values = zip(
        *(draw.array(shape, dtype) for _ in range(draw.integer(1, 4))), strict=True
    )
    axis = draw.axis(len(shape) + 1)
    expected = np.stack(values, axis)
    assert_same(tn.stack(arrays, axis=axis), expected)
    assert_same(tn.stack(arrays, axis=axis, out=draw.array(expected.shape, dtype)[0]), expected)


@drawn
def test_split_gives_views(draw):
    shape = draw.shape(least=1)
    axis = draw.axis(len(shape))
    _, values = pieces(draw, shape, axis, draw.dtype())
    whole = draw.lay_out(np.concatenate(values, axis))
    views = tn.split(whole, [x.shape[axis] for x in values], axis=axis)
    assert_all_same(views, values)
    flat = draw.lay_out(np.concatenate(values, None))
    parts = tn.split_like(flat, views)
    assert_all_same(parts, values)
    whole[...] = flat[...] = 0
    assert not any(to_numpy(view).any() for view in views + parts)


@drawn
def test_padding_and_its_inverse(draw):
    ndim, dtype = draw.integer(1, 3), draw.dtype()
    values = [draw.values(draw.shape(ndim, ndim), dtype) for _ in range(draw.integer(1, 5))]
    arrays = [draw.lay_out(x) for x in values]
    extents = np.max([x.shape for x in values], axis=0)

    def padded(extents, fill):
        widths = ([(0, n) for n in extents - x.shape] for x in values)
        return np.stack(
            [np.pad(x, w, constant_values=fill) for x, w in zip(values, widths, strict=True)]
        )

    assert_same(tn.stack_padded(arrays), padded(extents, 0))
    out, _ = draw.array((len(values), *(extents + 1)), dtype)
    assert_same(tn.stack_padded(arrays, fill=True, out=out), padded(extents + 1, 1))
    outs = [draw.array(x.shape, dtype)[0] for x in values]
    tn.unstack_padded_into(outs, out)
    assert_all_same(tuple(outs), values)


@drawn
def test_a_joint_reads_and_writes_its_arrays(draw):
    shape = draw.shape(least=1)
    axis = draw.axis(len(shape))
    arrays, values = pieces(draw, shape, axis, draw.dtype())
    axis = draw.choice(axis, None)
    joint = tn.Joint(arrays, axis=axis)
    assert_same(joint.read(), np.concatenate(values, axis))
    whole, expected = draw.array(joint.read().shape, values[0].dtype)
    joint.write(whole)
    assert_same(tn.concat(arrays, axis=axis), expected)
    assert_same(joint.read(out=tn.empty_like(whole)), expected)


@pytest.mark.parametrize(("count", "length"), [(511, 3), (513, 3), (50_000, 2), (3, 100_000)])
def test_lists_of_any_size_join(count, length):
    whole = np.arange(count * length).reshape(count, length)
    assert_same(tn.stack(list(tn.asarray(whole))), whole)
    assert_same(tn.stack(list(whole)), whole)


def test_numpy_rows_cross_to_a_gpu_in_one_launch(gpu):
    rows = [np.full(i % 7, i, np.float32) for i in range(4000)]
    batch = tn.empty((4000, 6), dtype=tn.float32, device=gpu)
    before = gpu.counters()
    tn.stack_padded(rows, out=batch)
    after = gpu.counters()
    assert after["launches"] - before["launches"] <= 1
    assert 1 <= after["transfers"] - before["transfers"] <= 2
    back = [np.zeros_like(row) for row in rows]
    tn.unstack_padded_into(back, batch)
    np.testing.assert_array_equal(np.concatenate(back), np.concatenate(rows))
