"""tenon.fft beside NumPy in double precision, on every device, plain and compiled."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tenon as tn
from twice import noise, same_as_plain

ONE_AXIS = "fft", "ifft", "rfft", "irfft", "hfft", "ihfft"
SEVERAL_AXES = "fftn", "ifftn", "rfftn", "irfftn"
TAKE_REALS = "rfft", "ihfft", "rfftn"
GIVE_REALS = "irfft", "hfft", "irfftn"


def values(name, shape, real="float32"):
    parts = np.random.default_rng(sum(shape)).normal(size=(2, *shape)).astype(real)
    return parts[0] if name in TAKE_REALS else parts[0] + 1j * parts[1]


def check(name, x, device, **options):
    given = tn.asarray(x, device=device, copy=True)
    got = getattr(tn.fft, name)(given, **options)
    expected = getattr(np.fft, name)(x.astype(np.result_type(x, np.float64)), **options)
    dtype = x.real.dtype if name in GIVE_REALS else np.result_type(x, np.complex64)
    assert (got.shape, got.dtype, got.device) == (expected.shape, dtype, device)
    error = np.linalg.norm(got.to_numpy() - expected) / np.linalg.norm(expected)
    assert error < 8 * np.finfo(dtype).eps
    np.testing.assert_array_equal(given.to_numpy(), x)


@pytest.fixture(params=["float32", "float64"])
def real(request, device):
    if not device._supports(request.param):
        pytest.skip("the device has no float64")
    return request.param


@pytest.mark.parametrize("name", ONE_AXIS)
def test_one_axis_agrees_with_numpy(name, device, real):
    x = values(name, (5, 12, 7), real)
    check(name, x, device)
    check(name, x, device, axis=1, norm="ortho")
    check(name, x, device, n=3, axis=0, norm="forward")
    check(name, x, device, n=34, axis=-2)


@pytest.mark.parametrize("name", SEVERAL_AXES)
def test_several_axes_agree_with_numpy(name, device, real):
    x = values(name, (5, 12, 7), real)
    check(name, x, device)
    check(name, x, device, axes=(2, 0), norm="ortho")
    check(name, x, device, s=(-1, 17), axes=[1, 0], norm="forward")


def test_s_alone_counts_the_last_axes():
    x = tn.asarray(values("fftn", (2, 3, 4)))
    assert tn.fft.fftn(x, s=(5, 2)).tolist() == tn.fft.fftn(x, s=(5, 2), axes=(1, 2)).tolist()


@pytest.mark.parametrize("n", [1, 6, 7])
def test_frequencies_and_shifts_agree_with_numpy(n, device):
    for name in "fftfreq", "rfftfreq":
        got = getattr(tn.fft, name)(n, d=0.25, dtype=tn.float32, device=device)
        assert (got.dtype, got.device) == (tn.float32, device)
        np.testing.assert_allclose(got.to_numpy(), getattr(np.fft, name)(n, 0.25), rtol=2e-7)
    x = np.arange(3 * n).reshape(3, n)
    for name in "fftshift", "ifftshift":
        for axes in None, 1, (0,):
            got = getattr(tn.fft, name)(tn.asarray(x, device=device), axes=axes)
            assert got.tolist() == getattr(np.fft, name)(x, axes).tolist()


def test_other_dtypes_and_other_libraries_arrays_are_taken():
    assert tn.fft.fft([1, 0, -1, 0]).tolist() == [0, 2, 0, 2]
    assert tn.fft.rfft(np.ones(2, bool)).dtype == tn.complex128
    assert tn.fft.irfft(tn.ones(3, dtype=tn.bfloat16)).dtype == tn.float32


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        ("fft(x, n=-1)", ValueError, "fft: n is -1"),
        ("irfft(x, n=0)", ValueError, "irfft: n is 0"),
        ("fft(x, n=2.0)", TypeError, "fft: n must be an integer"),
        ("fft(x, n=4, axis=2)", tn.AxisError, "fft: axis 2"),
        ("hfft(x, norm=None)", TypeError, "hfft: norm must be a string"),
        ("ifft(x, norm='none')", ValueError, "'backward', 'ortho' or 'forward'"),
        ("rfft(x * 1j)", TypeError, "rfft: x"),
        ("fftn(x, s=(2, 2), axes=(0,))", ValueError, "s has 2 entries, but axes has 1"),
        ("fftn(x, s=(2, 2, 2))", ValueError, "fftn"),
        ("fftfreq(4, dtype=tn.int32)", TypeError, "fftfreq: dtype"),
    ],
)
def test_a_bad_argument_is_named(call, kind, words):
    with pytest.raises(kind, match=words):
        eval(f"tn.fft.{call}", {"tn": tn, "x": tn.ones((2, 3))})


@pytest.mark.parametrize("name", tn.fft.__all__)
def test_a_function_replays(name, device):
    function = getattr(tn.fft, name)

    def body(x):
        if name.endswith("freq"):
            return x[0, 0] * function(6, dtype=x.dtype, device=x.device)
        return function(x + 1) * 2

    assert same_as_plain(body, lambda k: [noise((4, 19), k, device)]).recordings == 1


def test_threads_share_more_lengths_than_the_cache_holds(device):
    def work(n):
        if n % 50 == 0:
            device.trim()
        check("fft", values("fft", (2, n % 100 + 1)), device)

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(work, range(200)))
