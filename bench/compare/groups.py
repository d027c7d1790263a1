"""Every group of the comparison, in the order of docs/performance.md."""

from functools import partial

from . import (
    everyday,
    fft,
    inference,
    linalg,
    programs,
    recording,
    segments,
    solo,
    survey,
    workloads,
)
from .contestants import BOUND
from .model import Group, Target

BOUNDS = [Target(part, worst=1, beside=BOUND) for part in ("concat", "split", "clone")]

GROUPS = {
    "limits": Group(measure=solo.limits),
    "compiled": programs.compiled(),
    "adam": programs.adam(),
    "recording": Group(targets=[Target(worst=200)], measure=recording.measure),
    "small-c": workloads.small_c(),
    "small-python": workloads.small_python(),
    "small-concat": workloads.small_concat(),
    "foreign-concat": workloads.foreign_concat(),
    "padding": workloads.padding(),
    "bulky-concat": workloads.bulky_concat(),
    "bounds": Group(targets=BOUNDS, measure=partial(solo.bounds, device="cpu")),
    "large": workloads.large(),
    "large-out": workloads.large_out(),
    "gemm": workloads.gemm(),
    "small-gemm": workloads.small_gemm(),
    "gemm-c": workloads.gemm_c(),
    "small-linalg": linalg.small(),
    "small-linalg-c": linalg.small_c(),
    "large-linalg": linalg.large(),
    "without-lapack": linalg.without_lapack(),
    "kalman": linalg.kalman(),
    "segments": segments.folds(),
    "experts": segments.experts(),
    "inference": inference.functions(),
    "encoder": inference.encoder(),
    "segments-rest": segments.rest(),
    "inference-rest": inference.rest(),
    "fft": fft.transforms(),
    "survey": survey.everyday(),
    "everyday-functions": everyday.functions(),
    "rest": workloads.rest(),
    "scaling": Group(measure=solo.scaling),
    "opencl-bounds": Group(targets=BOUNDS, measure=partial(solo.bounds, device="opencl")),
    "opencl-gemm": workloads.opencl_gemm(),
}

# The README's lines: what was measured, and the group and part that measured it.
HEADLINES = [
    ("compiled chains, softmax, layer norm and Runge-Kutta, from Python", "compiled", ""),
    ("a compiled Adam step over 300 to 5,000 arrays, from Python", "adam", ""),
    ("concat of 128 to 50,000 small Tenon arrays, from Python", "small-concat", ""),
    ("concat and padding of a list of NumPy's arrays", "foreign-concat", "NumPy arrays"),
    ("concat of a list of PyTorch's tensors", "foreign-concat", "PyTorch tensors"),
    ("padding ragged rows, from Python", "padding", ""),
    ("75 everyday calls, each on 5x5, 64x64 and 1000x1000, from Python", "survey", ""),
    ("small calls on 256 elements, from Python", "small-python", ""),
    ("small calls on 19 to 1,000 elements, from C", "small-c", ""),
    ("large maps, sums and scans, each into a new array", "large", ""),
    ("the same into an existing array (`out=`)", "large-out", ""),
    ("small and batched matrix products, from Python", "small-gemm", ""),
    ("the same from C, into an existing array", "gemm-c", "small"),
    ("matrix products at 512 and 1,024, from Python", "gemm", ""),
    ("matrix products at 512 and 1,024, from C", "gemm-c", "large"),
    ("linear algebra on one 6x6 and on batches up to 32x32, from Python", "small-linalg", ""),
    ("linear algebra at 128 and 1,000, from Python", "large-linalg", ""),
    ("a compiled Kalman step for 1 and 5,000 tracks, from Python", "kalman", ""),
    ("sums, maxima and softmax of segments, and scatter-add, from Python", "segments", ""),
    ("64 uneven segments, each times its own matrix, beside a loop", "experts", ""),
    ("softmax, exact GELU and `top_k`, from Python", "inference", ""),
    ("a sentence encoder on 64 ragged sentences, beside the padded batch", "encoder", ""),
    ("Fourier transforms of 16 to 2^20 points, from Python", "fft", fft.MAIN),
]
