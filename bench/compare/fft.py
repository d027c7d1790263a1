"""The group of Fourier transforms."""

import math

from .model import Group, Input, Row, Target
from .workloads import by

SHAPES = [(256,), (16384, 16), (4096, 64), (2048, 256), (2000, 400), (1000, 1009), (1 << 20,)]
IMAGE = (512, 512)
FRAMES = (2048, 256)
MAIN, OTHERS = "transforms", "the other functions"


def row(function: str, dtype: str, shape: tuple[int, ...], part: str) -> Row:
    code = dict.fromkeys(("tenon", "numpy", "torch"), f"xp.fft.{function}(a)")
    code["scipy"] = f"xp.fft.{function}(a, workers=workers)"
    if function == "ihfft":
        code["torch"] += ".resolve_conj()"  # or the result is only marked as conjugated
    # Values of about 1 give results of about the root of the number of points.
    points = math.prod(shape) if function.endswith("n") else shape[-1]
    slack = (1e-10 if dtype in ("float64", "complex128") else 2e-5) * points**0.5
    return Row(
        f"{function}, {dtype} {by(shape)}",
        {"a": Input(shape, dtype)},
        code,
        (part,),
        setup={"scipy": "import os; workers = len(os.sched_getaffinity(0))"},
        slack=slack,
    )


def helper_row(name: str, arguments: str, inputs: dict[str, Input], title: str) -> Row:
    code = dict.fromkeys(("tenon", "numpy", "torch"), f"xp.fft.{name}({arguments})")
    if not inputs:
        code["torch"] = f"xp.fft.{name}({arguments}, dtype=xp.float64)"
    return Row(f"{name}, {title}", inputs, code, (OTHERS,))


def transforms() -> Group:
    kinds = [("fft", "complex64"), ("fft", "complex128"), ("rfft", "float32")]
    rows = [row(function, dtype, shape, MAIN) for function, dtype in kinds for shape in SHAPES]
    rows += [row(f"{function}n", dtype, IMAGE, MAIN) for function, dtype in kinds]
    half_frames, half_image = ((*shape[:-1], shape[-1] // 2 + 1) for shape in (FRAMES, IMAGE))
    rows += [
        row("ifft", "complex64", FRAMES, OTHERS),
        row("irfft", "complex64", half_frames, OTHERS),
        row("hfft", "complex64", half_frames, OTHERS),
        row("ihfft", "float32", FRAMES, OTHERS),
        row("ifftn", "complex64", IMAGE, OTHERS),
        row("irfftn", "complex64", half_image, OTHERS),
    ]
    image = {"a": Input(IMAGE, "complex64")}
    rows += [helper_row(name, "a", image, by(IMAGE)) for name in ("fftshift", "ifftshift")]
    rows += [helper_row(name, "4096", {}, "4096") for name in ("fftfreq", "rfftfreq")]
    targets = [
        Target(MAIN, mean=2, worst=0.8, beside="NumPy, SciPy"),
        Target(MAIN, mean=1, worst=0.4, beside="PyTorch"),
        Target(OTHERS),
    ]
    return Group(rows, targets)
