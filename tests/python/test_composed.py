"""einsum, isclose, allclose, pad, nan_to_num and median against NumPy's, and as its twins."""

import numpy as np
import pytest
import tenon as tn
from tenon import _numpy
from tenon._twins_composed import COMPOSED
from test_twins import TURNS, assert_same_values, attempt, compare, take_turns
from twice import noise, same_as_plain

VALUES = np.float32([[1, np.nan, 3], [-np.inf, 5, 6]])
CUBE = np.arange(18, dtype=np.float32).reshape(2, 3, 3) % 7
CALLS = [
    "xp.einsum('bij,bkj->kbi', c, c)",
    "xp.einsum('...ii', c)",
    "xp.einsum('bij,bjk,bkl', c, c, c, optimize=True)",
    "xp.einsum('bij,j', c, [1, 2, 3])",
    "xp.einsum(c, [..., 30, 1], c, [..., 1, 0])",
    "xp.einsum(c, (0, 1, 1), [1, 0])",
    "xp.isclose(x, 5.1, 0.1)",
    "xp.isclose(a=x, b=x[::-1, ::-1], atol=2, equal_nan=True)",
    "xp.isclose(c.astype('uint8'), -1, atol=2)",
    "xp.allclose(c, c + 1e-9)",
    "xp.allclose(x, x)",
    "xp.pad(x, 1)",
    "xp.pad(x, (1, 2), constant_values=-1.5)",
    "xp.pad(x, [[1], [2]], constant_values=(7, 8))",
    "xp.pad(c, ((1, 0), (0, 2), (3, 1)), constant_values=((1, 2), (3, 4), (5, 6)))",
    "xp.pad(x, np.array([[0, 1]]), 'constant', constant_values=np.array([7, 8]))",
    "xp.pad(array=x, pad_width=(7, 4), mode='symmetric')",
    "xp.nan_to_num(x)",
    "xp.nan_to_num(x, nan=-1, neginf=9)",
    "xp.nan_to_num(x, False, 2.5) is x and x",
    "xp.median(x, 1)",
    "xp.median(c)",
    "xp.median(c.astype('int16'), axis=(0, 2), keepdims=True)",
]


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("xp", [tn, np], ids=["tenon", "twin"])
def test_numpys_forms_give_numpys_answers(xp, call, device, monkeypatch):
    monkeypatch.setattr(_numpy, "_suits_numpy", lambda values: False)
    x, c = (tn.asarray(a, device=device, copy=True) for a in (VALUES, CUBE))
    got = eval(call, {"xp": xp, "np": np, "x": x, "c": c})
    expected = eval(call, {"xp": np, "np": np, "x": VALUES.copy(), "c": CUBE})
    assert got.device == device
    np.testing.assert_array_equal(got.to_numpy(), expected, strict=device._supports("float64"))


def test_allclose_serves_as_a_condition(device):
    x = tn.asarray([1.0, 2.0], device=device)
    assert tn.allclose(x, [1, 2 + 1e-6]) and not tn.allclose(x, [1, 2.1])


def test_widths_may_be_given_by_axis():
    assert tn.pad([[1]], {-1: (0, 2), 0: 1}, "edge").shape == (3, 3)
    assert tn.pad([[1]], {1: (0, 2)}).tolist() == [[1, 0, 0]]


def test_nan_to_num_changes_another_librarys_array_in_place():
    x = VALUES.copy()
    assert tn.nan_to_num(x, copy=False, neginf=4) is x
    assert x.tolist() == [[1, 0, 3], [4, 5, 6]]


def test_nan_to_num_in_place_needs_to_write_only_floats():
    floats, integers = np.broadcast_to(np.nan, 2), np.broadcast_to(7, 2)
    with pytest.raises(ValueError, match="nan_to_num: x is read-only"):
        tn.nan_to_num(floats, copy=False)
    assert tn.nan_to_num(integers, copy=False) is integers


def test_a_number_beyond_the_dtype_is_close_to_nothing_finite():
    x = tn.asarray([0.0, 1.0, 3e38], dtype="float32")
    assert tn.isclose(x, 1e300).tolist() == [False] * 3
    assert tn.compile(tn.isclose)(x, -1e300).tolist() == [False] * 3


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        ("tn.einsum('ij,jk', x, x)", ValueError, "'j' has extent 2"),
        ("tn.einsum('ij\\0k', x)", ValueError, "null character"),
        ("tn.einsum('ij', 'x')", TypeError, r"arrays\[0\]"),
        ("tn.einsum(x)", TypeError, "give subscripts"),
        ("tn.einsum(x, 'ij')", TypeError, "must be an integer"),
        ("tn.einsum(x, [0, 52])", ValueError, "from 0 to 51"),
        ("tn.pad(x, 1.5)", TypeError, "pad_width"),
        ("tn.pad(x, (1, 2, 3))", ValueError, "pad_width is"),
        ("tn.pad(x, [(1, 2)] * 3)", ValueError, "of which there are 2"),
        ("tn.pad(x, {2: 1})", tn.AxisError, "axis 2"),
        ("tn.pad(x, 1, 'mean')", ValueError, "'symmetric' or 'wrap'"),
        ("tn.pad(x, 1, 'edge', constant_values=1)", ValueError, "constant_values is given"),
        ("tn.pad(x > 0, 1, constant_values=(0, 0.5))", ValueError, "0.5"),
        ("tn.nan_to_num(x, nan=1j)", TypeError, "nan"),
        ("tn.nan_to_num(tn.broadcast_to(x, (2, 3)), copy=False)", ValueError, "read-only"),
        ("tn.median(x, 2)", tn.AxisError, "median"),
    ],
)
def test_bad_arguments_are_named(call, kind, words):
    with pytest.raises(kind, match=words):
        eval(call, {"tn": tn, "x": tn.asarray(VALUES)})


def test_a_compiled_function_follows_its_numbers():
    def body(x, number):
        return [
            tn.isclose(x, number, atol=2),
            tn.isclose(x, 0, atol=number),
            tn.nan_to_num(tn.sqrt(x), nan=number),
            tn.einsum(",ij->j", number, x),
            tn.pad(x, 1, constant_values=number),
            np.median(np.pad(x, 1, constant_values=(number, 1)), axis=0),
        ]

    for kind in int, float:
        same_as_plain(body, lambda k, kind=kind: [noise((3, 4), k), kind(k)])


def arguments_of_einsum(d):
    extents = {letter: d.pick(1, 2, 2, 3, 3, 0 if d.rarely() else 4) for letter in "ijkB"}
    batch, dtype = d.shape()[:2], d.pick(None, d.choice(d.dtypes), "float64")
    words, operands = [], []
    for _ in range(d.pick(1, 2, 2, 3)):
        letters = d.choices("ijkB", k=d.randint(0, 3))
        shape = [d.pick(1, 2) if d.random() < 0.05 else extents[letter] for letter in letters]
        if d.rarely():
            at = d.randint(0, len(letters))
            letters[at:at], shape[at:at] = ["..."], d.narrowed(batch)
        words.append("".join(letters))
        make = d.other if operands else d.array
        operands.append(make(tuple(shape), dtype=dtype))
    used = sorted(set("".join(words)) - {"."})
    output = d.pick("", "...") + "".join(d.sample(used, d.randint(0, len(used))))
    return [",".join(words) + d.pick("", "->" + output), *operands], {}


def arguments_of(d, name):
    a = d.array()
    ndim = len(a.shape)

    def sides(draw):
        pairs = [(draw(), draw()) for _ in range(ndim + d.rarely())]
        return d.pick(draw(), (draw(),), [draw(), draw()], pairs, [*pairs[:-1], (draw(),)])

    match name:
        case "einsum":
            return arguments_of_einsum(d)
        case "isclose" | "allclose":
            operands = d.sample([a, d.other(d.narrowed(a.shape))], 2)
            return operands, d.options(rtol=d.pick(0.5, 1, [0.5]), atol=0.5, equal_nan=True)
        case "pad":
            mode = d.pick("constant", "constant", "edge", "reflect", "symmetric", "wrap", "maximum")
            constants = d.options(constant_values=sides(lambda: d.pick(1, 0, 1, 2.5, -1, 300)))
            widths = sides(lambda: d.pick(-1, 1.0) if d.random() < 0.02 else d.randint(0, 7))
            return [a, widths, mode], constants if mode == "constant" or d.rarely() else {}
        case "nan_to_num":
            return [a], d.options(copy=False, nan=d.pick(2, 1j), posinf=d.pick(0.1, 1e300, None))
    return [a], d.options(axis=d.axes(ndim), keepdims=True)


@pytest.mark.parametrize("function", COMPOSED, ids=lambda function: function.__name__)
def test_a_twin_gives_what_numpy_does(function, monkeypatch):
    def check(function, args, kwargs):
        expected, _ = attempt(function, args, kwargs, None)
        if not isinstance(expected, np.generic | bool):
            compare(function, args, kwargs, "cpu")
            return lambda d: compare(function, args, kwargs, "cpu")  # now by precedent
        got, _ = attempt(function, args, kwargs, "cpu")
        assert type(got) is type(expected)
        assert_same_values(np.asarray(got), np.asarray(expected), np.float32)
        return None

    take_turns(
        function, lambda d: arguments_of(d, function.__name__), check, monkeypatch, TURNS // 20
    )
