"""stack_padded and Segments pad, cut and unpad as a loop over the pieces does."""

import numpy as np
import pytest
import tenon as tn
from drawing import assert_same, drawn


def padded(pieces, fill, side, multiple, length, truncate):
    if length is None:
        length = -(-max(map(len, pieces)) // multiple) * multiple
    batch = np.full((len(pieces), length, *pieces[0].shape[1:]), fill, pieces[0].dtype)
    for row, piece in zip(batch, pieces, strict=True):
        count = min(len(piece), length)
        kept = piece[len(piece) - count :] if truncate == "left" else piece[:count]
        row[slice(length - count, None) if side == "left" else slice(count)] = kept
    return batch


def some_pieces(draw):
    rows, dtype = draw.choice((), (3,)), draw.dtype()
    pairs = [draw.array((draw.integer(0, 9), *rows), dtype) for _ in range(draw.integer(1, 5))]
    return [x for x, _ in pairs], [values for _, values in pairs]


@drawn
def test_padding_goes_on_a_side_to_a_length(draw):
    arrays, pieces = some_pieces(draw)
    multiple = draw.choice(1, 2, 4)
    length = draw.choice(None, 0, multiple, 12)
    options = {
        "side": draw.choice("left", "right"),
        "multiple": multiple,
        "length": length,
        "truncate": draw.choice("left", "right", *[None] * (length in (None, 12))),
    }
    expected = padded(pieces, 1, **options)
    values, segments = tn.pack(arrays)
    assert_same(tn.stack_padded(arrays, fill=1, **options), expected)
    assert_same(segments.pad(values, fill=1, **options), expected)
    ones = [np.ones(len(piece), bool) for piece in pieces]
    assert_same(segments.mask(**options), padded(ones, False, **options))
    out, _ = draw.array(expected.shape, expected.dtype)
    assert tn.stack_padded(arrays, fill=1, out=out, **options) is out
    assert_same(out, expected)


@drawn
def test_the_inverses_take_the_side(draw):
    arrays, pieces = some_pieces(draw)
    side = draw.choice("left", "right")
    batch = draw.lay_out(padded(pieces, 1, side, 4, None, None))
    assert_same(tn.pack(arrays).segments.unpad(batch, side=side), np.concat(pieces))
    outs = [tn.zeros_like(x) for x in arrays]
    tn.unstack_padded_into(outs, batch, side=side)
    for out, piece in zip(outs, pieces, strict=True):
        assert_same(out, piece)


def test_only_the_first_axis_has_a_side():
    batch = tn.stack_padded([[[1]], [[2, 3], [4, 5]]], side="left")
    assert batch.tolist() == [[[0, 0], [1, 0]], [[2, 3], [4, 5]]]


@pytest.mark.parametrize(
    ("options", "kind", "text"),
    [
        ({"length": 2}, ValueError, "3"),
        ({"length": -1}, ValueError, "length is -1"),
        ({"length": 4.0}, TypeError, "length"),
        ({"length": 6, "multiple": 4}, ValueError, "multiple"),
        ({"multiple": 0}, ValueError, "multiple"),
        ({"side": "top"}, ValueError, "side must be 'left' or 'right'"),
        ({"truncate": True}, TypeError, "truncate"),
    ],
)
def test_bad_options_are_refused(options, kind, text):
    pieces = [[1], [2, 3, 4]]
    values, segments = tn.pack(pieces)
    out = tn.full((2, 6), 9)
    for call in (
        lambda: tn.stack_padded(pieces, **options),
        lambda: segments.pad(values, **options),
        lambda: segments.mask(**options),
    ):
        with pytest.raises(kind, match=text):
            call()
    with pytest.raises(kind):
        tn.stack_padded(pieces, out=out, **options)
    assert out.tolist() == [[9] * 6] * 2


def test_an_empty_list_is_a_piece_without_rows_of_any_shape(device):
    for piece in [[1, 2]], tn.asarray([[1, 2]], device=device):
        batch = tn.stack_padded([[], piece, ()], fill=9)
        assert batch.dtype == tn.int64
        assert batch.tolist() == [[[9, 9]], [[1, 2]], [[9, 9]]]
    with pytest.raises(ValueError, match="as many axes"):
        tn.stack_padded([tn.zeros(0), [[1, 2]]])


def test_integers_are_not_padded_with_nan():
    with pytest.raises((ValueError, OverflowError), match="fill"):
        tn.Segments([1, 2]).pad([1, 2, 3], fill=float("nan"))


def test_a_batch_too_short_to_unpad_is_refused():
    with pytest.raises(ValueError, match="batch"):
        tn.Segments([1, 3]).unpad(tn.ones((2, 2)))
