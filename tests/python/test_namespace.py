"""The namespace's names, signatures, text and inspection utilities."""

import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest
import tenon as tn


def public_names():
    """Each public name, with the signature of what can be called."""
    dunders = {"__array_api_version__", "__array_namespace_info__", "__version__"}
    classes = tn.Array, tn.DType, tn.Device, tn.Joint, tn.Segments, tn.random.Generator
    for owner in tn, tn.fft, tn.linalg, tn.random, *classes:
        prefix = (
            owner.__name__ if inspect.ismodule(owner) else f"{owner.__module__}.{owner.__name__}"
        )
        for name in sorted(vars(owner)):
            value = getattr(owner, name)
            protocol = inspect.isclass(owner) and name.startswith(("__array", "__dlpack"))
            if name.startswith("_") and name not in dunders and not protocol:
                continue
            if not callable(value) or value in (tn.Array, tn.AxisError, tn.linalg.LinAlgError):
                yield f"{prefix}.{name}"
                continue
            assert value.__doc__, f"{name} has no docstring"
            parameters = inspect.signature(value).parameters.values()
            bare = [parameter.replace(annotation=parameter.empty) for parameter in parameters]
            yield f"{prefix}.{name}{inspect.Signature(bare)}"


def earlier_forms(name):
    """The name, and its signature before each keyword-only parameter with a default was added."""
    while True:
        yield name
        added = re.fullmatch(r"(.*[(, ]\*(?:\w+)?(?:, .*)?), \w+=[^=]*\)", name)
        if not added:
            return
        name = re.sub(r"(, )?\*$", "", added[1]) + ")"


def test_no_recorded_name_has_gone_or_changed():
    recorded = (Path(__file__).parent / "public_names.txt").read_text().splitlines()
    present = {form for name in public_names() for form in earlier_forms(name)}
    assert sorted(set(recorded) - present) == []


@pytest.mark.parametrize(
    ("x", "text"),
    [
        (tn.asarray(True), "Array(True, dtype=bool)"),
        (tn.asarray([[1, 2], [3, 4]]), "Array([[1, 2],\n       [3, 4]], dtype=int64)"),
        (tn.asarray([0.1], dtype=tn.float32), "Array([0.1], dtype=float32)"),
        (tn.zeros((0, 3)), "Array([], shape=(0, 3), dtype=float64)"),
    ],
)
def test_repr(x, text):
    assert repr(x) == text


def test_a_large_array_is_shown_by_its_edges_and_shape(device):
    text = repr(tn.asarray(range(100_000), device=device))
    assert len(text) < 200 and "99999" in text and "shape=(100000,)" in text
    assert (f"device='{device}'" in text) == (device != "cpu")


def test_a_0d_array_acts_as_its_value(device):
    x = tn.asarray([2.75, 0], dtype=tn.float32, device=device)
    assert (float(x[0]), int(x[0]), complex(x[0]), x[:1].item()) == (2.75, 2, 2.75, 2.75)
    assert (bool(x[0]), bool(x[1]), f"{x[0]:.1f}", f"{x[0]}") == (True, False, "2.8", "2.75")
    assert range(2**64)[tn.asarray(2**64 - 1, device=device)] == 2**64 - 1


def test_inspection(device):
    info = tn.__array_namespace_info__()
    assert tn.zeros(1).__array_namespace__(api_version="2025.12") is tn
    assert info.default_device() is info.devices()[0] is tn.Device("cpu")
    assert info.default_dtypes(device=device)["real floating"] is tn.zeros(0, device=device).dtype
    assert list(info.dtypes(device=device, kind=("bool", "unsigned integer"))) == [
        "bool", "uint8", "uint16", "uint32", "uint64",
    ]  # fmt: skip
    assert tn.empty((1,) * info.capabilities()["max dimensions"]).size == 1


def test_a_device_counts_its_memory(device):
    device.synchronize()
    before = device.counters()["bytes_in_use"]
    x = tn.empty(1 << 20, dtype=tn.uint8, device=device.name)
    assert device.counters()["bytes_in_use"] >= before + x.nbytes
    del x
    cached = device.counters()["bytes_cached"]
    device.trim()
    assert device.counters()["bytes_cached"] <= max(cached - 1, 0)


def test_settings_change():
    before = tn.configure()
    assert tn.configure(threads=3, slice_threshold=7) == before | {
        "threads": 3,
        "slice_threshold": 7,
    }
    assert tn.configure()["threads"] == 3
    assert tn.configure(**before) == before


def test_the_environment_chooses_the_default_device(monkeypatch, gpu):
    monkeypatch.setenv("TENON_DEVICE", gpu.name)
    program = """
import tenon as tn
print(tn.empty(1).device, tn.asarray([1]).device, tn.asarray(b"a").device)
print(tn.asarray(b"a", copy=False).device, tn.asarray(tn.empty(1, device="cpu")).device)
"""
    output = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout
    assert output.split() == [gpu.name] * 3 + ["cpu"] * 2


if __name__ == "__main__":
    print(*public_names(), sep="\n")
