"""numpy.fft gives on Tenon's arrays what it gives on its own: values, dtypes, layouts, refusals."""

import numpy as np
import pytest
import tenon as tn
from tenon import _numpy
from tenon._twins_fft import FFT
from test_twins import TURNS, compare, take_turns
from twice import noise, same_as_plain


def arguments_of(d, name):
    shape = d.shape() if d.rarely() else tuple(d.randint(1, 7) for _ in range(d.randint(1, 3)))
    x, ndim = d.array(shape), len(shape)
    axes = [d.axis(ndim) for _ in range(d.randint(0, 3))] if d.rarely() else d.axes(ndim)
    if name.endswith("shift"):
        return [x], d.options(axes=axes)

    def length():
        return d.pick(0, -1, -2, None, 2.0, True, np.int8(3)) if d.rarely() else d.randint(1, 9)

    norm = d.pick("other", 1, "") if d.rarely() else d.pick(None, "backward", "ortho", "forward")
    if name.endswith("fft"):
        return [x, *d.pick([], [length()])], d.options(axis=d.axis(ndim), norm=norm)
    count = len(axes) if isinstance(axes, list | tuple) and not d.rarely() else 2
    s = d.pick(None, [length() for _ in range(count)])
    return [x], d.pick({"s": s, "axes": axes}, d.options(s=s, axes=axes)) | d.options(norm=norm)


def assert_near(got, expected, narrowest):
    """An error is relative to the whole result. Where a NaN spreads depends on the radices."""
    assert (got.shape, got.dtype) == (expected.shape, expected.dtype)
    assert np.isfinite(got).all() == np.isfinite(expected).all()
    compared = np.isfinite(expected) & np.isfinite(got)
    got, expected = got[compared].astype(complex), expected[compared].astype(complex)
    error = 16 * float(np.finfo(narrowest).eps) if narrowest else 0
    assert np.linalg.norm(got - expected) <= error * max(np.linalg.norm(expected), 1)


@pytest.mark.parametrize("function", FFT, ids=lambda function: function.__name__)
def test_a_twin_gives_what_numpy_does(function, monkeypatch):
    name = function.__name__

    def check(function, args, kwargs):
        result = compare(function, args, kwargs, "cpu", same_values=assert_near)

        def follow_up(d):
            compare(function, args, kwargs, "cpu", same_values=assert_near)  # now by precedent
            if isinstance(result, np.ndarray) and not name.endswith("shift"):
                shape = d.shape() if d.rarely() else result.shape
                kwargs["out"] = d.array(shape, d.pick(result.dtype, result.dtype, None))
                kwargs["out"].foreign = d.rarely()
                compare(function, args, kwargs, "cpu", [result], assert_near)

        return follow_up

    take_turns(function, lambda d: arguments_of(d, name), check, monkeypatch, TURNS // 20)


VALUES = np.float32(np.random.default_rng(0).normal(size=(4, 6)))


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize(
    "call",
    [
        "fft(x, 7, 0, 'ortho')",
        "irfft(x.astype('float16'))",
        "hfft(x.T, 9)",
        "ihfft(x, out=x[:, :4].astype('complex64'))",
        "fft2(x, s=(3, None))",
        "ifftn(x, axes=(0, 1, 0))",
        "fftn(x, axes=())",
        "rfftn(x, s=[5])",
        "irfft2(x, s=(-1, -1))",
        "irfftn(x, axes=(1, 1))",
        "fftshift(x, (1, 1))",
        "ifftshift(x[:3], 0)",
    ],
)
def test_a_twin_serves_without_numpys_help(device, call, monkeypatch):
    monkeypatch.setattr(_numpy, "_suits_numpy", lambda values: False)
    got = eval(f"np.fft.{call}", {"np": np, "x": tn.asarray(VALUES, device=device)})
    expected = eval(f"np.fft.{call}", {"np": np, "x": VALUES})
    assert got.device == device
    assert_near(got.to_numpy(), expected, expected.real.dtype)


@pytest.mark.parametrize(
    ("call", "kind"),
    [
        ("fft(x, 0)", ValueError),
        ("fft(x, 2.0)", TypeError),
        ("fft(x, axis=2)", IndexError),
        ("fft(x, 3, axis=2)", np.exceptions.AxisError),
        ("fft(x, norm='other')", ValueError),
        ("fft(x, out=x)", TypeError),
        ("fft(x, out=x[:1] * 1j)", ValueError),
        ("rfft(x * 1j)", TypeError),
        ("irfft(x[:, :1])", ValueError),
        ("fft2(x[0])", IndexError),
        ("fftn(x, (2, 2), (0,))", ValueError),
        ("rfftn(x, axes=())", IndexError),
        ("fftshift(x, 2)", IndexError),
    ],
)
def test_numpys_exception_is_raised_on_every_device(device, call, kind):
    for x in VALUES, tn.asarray(VALUES, device=device):
        with pytest.raises(kind):
            eval(f"np.fft.{call}", {"np": np, "x": x})


def test_a_column_major_array_is_served_too(monkeypatch):
    monkeypatch.delattr(_numpy, "_run_in_numpy")
    got = np.fft.rfft2(tn.asarray(VALUES).T).to_numpy()
    assert got.flags.f_contiguous
    assert_near(got, np.fft.rfft2(VALUES.T), np.float32)


def test_a_twin_is_recorded_whatever_the_layout(device):
    def body(x):
        return np.fft.rfft2(np.fft.fftshift(x).transpose(1, 0, 2))

    assert same_as_plain(body, lambda k: [noise((3, 4, 6), k, device)]).recordings == 1
