"""No Python value passes through a narrower type, or a double, on its way into an array."""

from fractions import Fraction

import numpy as np
import pytest
import tenon as tn
from drawing import assert_same

BIG = 2**60 + 1


@pytest.mark.parametrize(
    "store",
    [
        lambda x, value: tn.asarray([value], dtype=x.dtype, device=x.device),
        lambda x, value: tn.asarray([[1], [value]], dtype=x.dtype, device=x.device),
        lambda x, value: tn.full(2, value, dtype=x.dtype, device=x.device),
        lambda x, value: tn.full_like(x, value),
        lambda x, value: tn.stack_padded([x, x[:1]], fill=value),
        lambda x, value: x.__setitem__(0, value),
        lambda x, value: x.__setitem__(x > 0, value),
        lambda x, value: x.__setitem__(..., [value, 1]),
    ],
)
@pytest.mark.parametrize(
    ("value", "dtype", "kind"),
    [
        (np.int64(300), "int8", OverflowError),
        (np.int8(-1), "uint64", OverflowError),
        (np.uint64(2**63), "int64", OverflowError),
        (np.array(256), "uint8", OverflowError),
        (np.float32(128), "int8", OverflowError),
        (2.0**63, "int64", OverflowError),
        (2.0**64, "uint64", OverflowError),
        (float("inf"), "int32", OverflowError),
        (float("nan"), "int32", ValueError),
        (np.float16("nan"), "uint8", ValueError),
    ],
)
def test_a_number_that_an_integer_dtype_lacks_is_refused(device, store, value, dtype, kind):
    x = tn.asarray([1, 2], dtype=dtype, device=device)
    with pytest.raises(kind):
        store(x, value)
    assert x.tolist() == [1, 2]


def test_the_extremes_of_a_dtype_are_stored():
    assert tn.asarray([np.uint64(2**63 - 1), np.int8(-1)], dtype=tn.int64).tolist() == [
        2**63 - 1,
        -1,
    ]
    assert tn.asarray([np.int64(-128), np.float64(127.9)], dtype=tn.int8).tolist() == [-128, 127]
    assert tn.full((), 2.0**63, dtype=tn.uint64).item() == 2**63


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("tn.stack_padded([[1, 2], []])", np.int64([[1, 2], [0, 0]])),
        ("tn.stack_padded([(), np.int8([1])], fill=np.float32(2))", np.int8([[2], [1]])),
        ("tn.stack_padded([[], []])", np.zeros((2, 0))),
        ("tn.stack_padded([[], []], out=tn.ones((2, 1), dtype='int32'))", np.int32([[0], [0]])),
        ("tn.concat([[], [BIG], []])", np.int64([BIG])),
        ("tn.concat([[[]], np.float32([[1]])], axis=1)", np.float32([[1]])),
        ("tn.diff(tn.asarray([0, BIG]), prepend=[])", np.int64([BIG])),
        ("tn.take(tn.ones(3), [])", np.zeros(0)),
        ("tn.repeat(tn.ones(0), [])", np.zeros(0)),
        ("tn.stack_padded([[1], [], [2**63 + 1]])", np.uint64([[1], [0], [2**63 + 1]])),
        ("tn.concat([[2**63], [-1], [0.5]])", np.array([2**63, -1, 0.5])),
        ("tn.stack([[255], [0]], out=tn.empty((2, 1), dtype='uint8'))", np.uint8([[255], [0]])),
    ],
)
def test_a_list_has_no_dtype_to_impose(call, expected):
    assert_same(eval(call), expected)


def test_a_list_must_fit_where_it_goes():
    out = tn.zeros((1, 2), dtype=tn.int8)
    with pytest.raises(OverflowError, match="int8"):
        tn.stack_padded([[1, 300]], out=out)
    with pytest.raises(TypeError, match="same_kind"):
        tn.stack_padded([[1, 0.5]], out=out)
    with pytest.raises(OverflowError, match="uint64"):
        tn.concat([[2**63], [-1]])
    assert out.tolist() == [[0, 0]]


@pytest.mark.parametrize("name", ["alpha", "beta"])
@pytest.mark.parametrize("kind", [int, np.int64, tn.asarray, Fraction])
def test_a_factor_of_an_integer_product_is_exact_or_refused(name, kind):
    one, zero = [[1]], [[0]]
    operands = (one, one, zero) if name == "alpha" else (one, zero, one)
    assert tn.gemm(*operands, **{name: kind(2**60)}).item() == 2**60
    with pytest.raises(OverflowError, match=f"{name} is {2**53 + 1}"):
        tn.gemm(*operands, **{name: kind(2**53 + 1)})
    assert tn.gemm([[1.0]], *operands[1:], **{name: kind(2**53 + 1)}).item() == 2**53
