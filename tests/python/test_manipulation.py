"""Views, rearranging and indexing agree with NumPy."""

import numpy as np
import pytest
import tenon as tn
from drawing import assert_all_same, assert_same, drawn
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp


@drawn
def test_attributes(draw):
    a, x = draw.array()
    assert (a.shape, a.ndim, a.size, a.nbytes) == (x.shape, x.ndim, x.size, x.nbytes)
    assert_same(a.T, x.T)
    if x.ndim:
        assert len(a) == len(x)
        assert_all_same(tuple(a), x)
    if x.ndim > 1:
        assert_same(a.mT, x.mT)
        assert_same(tn.matrix_transpose(a), x.mT)


@drawn
def test_moving_adding_and_dropping_axes(draw):
    a, x = draw.array()
    order = tuple(draw(st.permutations(range(x.ndim))))
    assert_same(tn.permute_dims(a, order), np.permute_dims(x, order))
    assert_same(
        tn.moveaxis(a, order[:2], order[::-1][:2]), np.moveaxis(x, order[:2], order[::-1][:2])
    )
    axes = draw.axes(x.ndim)
    assert_same(tn.flip(a, axis=axes), np.flip(x, axes))
    new = draw(hnp.valid_tuple_axes(x.ndim + 2, min_size=2, max_size=2))
    assert_same(tn.expand_dims(a, new), np.expand_dims(x, new))
    assert_same(tn.squeeze(tn.expand_dims(a, new), new), x)
    assert_same(a.squeeze(), x.squeeze())
    assert_same(a.transpose(*order).transpose().ravel(), x.transpose(*order).transpose().ravel())


@drawn
def test_reshape(draw):
    a, x = draw.array()
    shape = draw.choice((x.size,), x.shape[::-1], (1, -1))
    assert_same(tn.reshape(a, shape, copy=draw.choice(None, True)), x.reshape(shape))
    assert_same(a.reshape(*shape, 1), x.reshape(*shape, 1))


@drawn
def test_broadcasting(draw):
    shape = draw.shape()
    (a, x), (b, y) = (draw.array(draw.broadcastable(shape)) for _ in range(2))
    assert_same(tn.broadcast_to(a, shape), np.broadcast_to(x, shape))
    assert_all_same(tn.broadcast_arrays(a, b), np.broadcast_arrays(x, y))
    assert tn.broadcast_shapes(x.shape, y.shape, ()) == np.broadcast_shapes(x.shape, y.shape)


@drawn
def test_unstack(draw):
    a, x = draw.array(draw.shape(least=1))
    axis = draw.axis(x.ndim)
    assert_all_same(tn.unstack(a, axis=axis), np.unstack(x, axis=axis))


@drawn
def test_roll_and_tile(draw):
    a, x = draw.array(draw.shape(least=1, most=3))
    axis, shift = draw.choice(None, draw.axis(x.ndim), (0, -1)), draw.choice(1, -7, (2, 3))
    assert_same(tn.roll(a, shift, axis=axis), np.roll(x, shift, axis))
    repetitions = tuple(draw(st.lists(st.integers(0, 3), max_size=4)))
    assert_same(tn.tile(a, repetitions), np.tile(x, repetitions))


@drawn
def test_repeat(draw):
    a, x = draw.array(draw.shape(least=1))
    axis, count = draw.axis(x.ndim), draw.integer(0, 3)
    counts = draw.rng.integers(0, 3, x.shape[axis])
    assert_same(tn.repeat(a, count), np.repeat(x, count))
    assert_same(tn.repeat(a, draw.lay_out(counts), axis=axis), np.repeat(x, counts, axis))


@drawn
def test_take(draw):
    a, x = draw.array(draw.shape(least=1, shortest=1))
    axis = draw.axis(x.ndim)
    row, grid = (draw.rng.integers(-x.shape[axis], x.shape[axis], shape) for shape in (5, x.shape))
    assert_same(tn.take(a, draw.lay_out(row), axis=axis), np.take(x, row, axis))
    assert_same(
        tn.take_along_axis(a, draw.lay_out(grid), axis=axis), np.take_along_axis(x, grid, axis)
    )


@drawn
def test_basic_subscripts(draw):
    a, x = draw.array()
    key = draw(hnp.basic_indices(x.shape, allow_newaxis=True))
    assert_same(a[key], x[key])
    a[key], x[key] = draw.array(draw.broadcastable(x[key].shape), x.dtype)
    assert_same(a, x)
    a[key] = x[key] = 1
    assert_same(a, x)


@drawn
def test_masks(draw):
    a, x = draw.array()
    mask, chosen = draw.array(x.shape[: draw.integer(0, x.ndim)], "bool")
    assert_same(a[mask], x[chosen])
    a[mask], x[chosen] = draw.array(x[chosen].shape, x.dtype)
    assert_same(a, x)


def test_a_mask_may_have_extents_of_zero():
    x = tn.ones((2, 3, 4))
    for shape, expected in ((0,), (0, 3, 4)), ((2, 0), (0, 4)):
        assert x[tn.zeros(shape, dtype=tn.bool)].shape == expected


@drawn
def test_integer_arrays_among_slices(draw):
    a, x = draw.array(draw.shape(least=1, shortest=1))
    key = [draw.choice(draw.rng.integers(-n, n, 3), slice(None, None, -1), 0) for n in x.shape]
    forms = draw.choice(draw.lay_out, np.asarray, np.ndarray.tolist)
    ours = tuple(forms(entry) if isinstance(entry, np.ndarray) else entry for entry in key)
    assert_same(a[ours], x[tuple(key)])
    a[ours] = x[tuple(key)] = 0
    assert_same(a, x)


@pytest.mark.parametrize(
    "key",
    [
        True,
        (0, False),
        [],
        np.int8(1),
        np.s_[-(10**30) : 10**30],
        np.s_[: -(10**30)],
        np.s_[-(10**30) :: -1],
        np.s_[:: -(10**30)],
        np.s_[:: 10**30],
    ],
    ids=repr,
)
def test_unusual_subscripts(key):
    x = np.arange(6).reshape(2, 3)
    assert_same(tn.asarray(x)[key], x[key])


def test_assignment_takes_lists_and_drops_leading_ones():
    x = tn.zeros(2, dtype=tn.uint64)
    x[:] = [1, 2**64 - 1]
    assert x.tolist() == [1, 2**64 - 1]
    x[...] = tn.asarray([[[3, 4]]])
    assert x.tolist() == [3, 4]
    assert 3 in x and 5 not in x and "3" not in x
