"""Files cross between Tenon and the real NumPy and safetensors packages, both ways."""

import subprocess
import sys
import zipfile

import numpy as np
import pytest
import safetensors.numpy
import tenon

NAMES = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64"
DTYPES = [*NAMES.split(), "complex64", "complex128"]


def sample(dtype, shape=(2, 3, 4)):
    values = np.random.default_rng(7).integers(0, 100, (2, *shape))
    values = values[0] + 1j * values[1] if dtype.startswith("complex") else values[0]
    return np.asarray(values % 2 if dtype == "bool" else values).astype(dtype)


def samples(dtypes):
    arrays = {f"layer/{dtype} 権重": sample(dtype) for dtype in dtypes}
    return arrays | {"scalar": sample("int16", ()), "empty": sample("float32", (0, 3))}


def on_host(x):
    return np.from_dlpack(x.to_device("cpu")) if hasattr(x, "__array_namespace__") else x


def assert_same(found, expected):
    found = found if isinstance(found, np.ndarray) else on_host(found)
    np.testing.assert_array_equal(found, expected.astype(expected.dtype.name), strict=True)


def assert_same_arrays(found, expected):
    assert sorted(found) == sorted(expected)
    for name, array in expected.items():
        assert_same(found[name], array)


@pytest.mark.parametrize("dtype", DTYPES)
def test_npy_from_numpy_loads_in_any_version_order_and_endianness(tmp_path, dtype):
    path = tmp_path / "données 1.NPY"
    x = sample(dtype)
    swapped = x.astype(x.dtype.newbyteorder(">"))
    for version, array in enumerate([x, np.asfortranarray(x), swapped], start=1):
        with path.open("wb") as file:
            np.lib.format.write_array(file, array, version=(version, 0))
        assert_same(tenon.load(path), array)


@pytest.mark.parametrize("dtype", DTYPES)
def test_numpy_loads_npy_from_tenon(tmp_path, dtype):
    x = sample(dtype)
    for array in [x, x.T, x[::-1, :, ::2], x[:0], sample(dtype, ())]:
        tenon.save(tmp_path / "a.npy", tenon.asarray(array))
        assert_same(np.load(tmp_path / "a.npy"), array)


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_npz_from_numpy_loads_in_order(tmp_path, save):
    for arrays in [samples(DTYPES) | {"fortran": sample("int32").T}, {}]:
        save(tmp_path / "a.npz", **arrays)
        found = tenon.load(tmp_path / "a.npz")
        assert list(found) == list(arrays)
        assert_same_arrays(found, arrays)


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_zip64_records_load(tmp_path, monkeypatch, save):
    # With these limits zipfile writes the records that it writes beyond 2 GiB.
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 1)
    monkeypatch.setattr(zipfile, "ZIP_FILECOUNT_LIMIT", 1)
    arrays = samples(["float32", "int8"])
    save(tmp_path / "a.npz", **arrays)
    assert b"PK\6\6" in (tmp_path / "a.npz").read_bytes()
    assert_same_arrays(tenon.load(tmp_path / "a.npz"), arrays)


def test_numpy_loads_npz_from_tenon(tmp_path):
    arrays = samples(DTYPES)
    tenon.save(tmp_path / "a.NPZ", {name: tenon.asarray(x) for name, x in arrays.items()})
    with np.load(tmp_path / "a.NPZ") as found:
        assert_same_arrays(found, arrays)


def test_npz_holds_more_entries_than_a_plain_zip_can_count(tmp_path):
    names = [str(i) for i in range(66000)]
    tenon.save(tmp_path / "a.npz", dict.fromkeys(names, tenon.asarray([1], device="cpu")))
    with np.load(tmp_path / "a.npz") as found:
        assert found.files == names
    assert list(tenon.load(tmp_path / "a.npz")) == names


def test_safetensors_cross_both_ways(tmp_path):
    path, arrays = tmp_path / "a.safetensors", samples(DTYPES[:-1])
    safetensors.numpy.save_file(arrays, path, metadata={"format": "np"})
    assert_same_arrays(tenon.load(path), arrays)
    arrays["transposed"] = sample("int32").T
    tenon.save(path, {name: tenon.asarray(x) for name, x in arrays.items()})
    assert_same_arrays(safetensors.numpy.load_file(path), arrays)


def test_bfloat16_is_written_as_safetensors_spells_it(tmp_path):
    path = tmp_path / "a.safetensors"
    tenon.save(path, {"x": tenon.asarray([1.0, -2.0], dtype=tenon.bfloat16)})
    [(name, found)] = safetensors.deserialize(path.read_bytes())
    assert (name, found["dtype"], bytes(found["data"])) == ("x", "BF16", b"\x80\x3f\x00\xc0")


@pytest.mark.parametrize(
    ("array", "words"),
    [
        (np.array([None]), "objects"),
        (np.array(["text"]), "<U4"),
        (np.zeros(1, [("a", "i4")]), "records"),
        (np.zeros(1, "datetime64[s]"), "M8"),
        (np.zeros((1,) * 33), "32 axes"),
    ],
)
def test_what_tenon_lacks_is_refused_by_name(tmp_path, array, words):
    np.save(tmp_path / "a.npy", array)
    np.savez(tmp_path / "a.npz", fine=np.ones(1), odd=array)
    with pytest.raises(ValueError, match=words):
        tenon.load(tmp_path / "a.npy")
    with pytest.raises(ValueError, match=f"entry 'odd'.*{words}"):
        tenon.load(tmp_path / "a.npz", names=["odd"])


def test_a_missing_file_is_an_os_error(tmp_path):
    with pytest.raises(FileNotFoundError):
        tenon.load(tmp_path / "absent.npy")


MEASURE_LOAD = """
import re, sys, tenon
def peak(): return int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) << 10
before = peak()
tenon.load(sys.argv[1], device="cpu")
print(peak() - before)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("name", ["a.npy", "a.npz", "a.safetensors"])
def test_a_load_needs_little_more_memory_than_its_result(tmp_path, name):
    x, path = np.zeros(48 << 20, np.uint8), tmp_path / name
    {
        "a.npy": lambda: np.save(path, x),
        "a.npz": lambda: np.savez_compressed(path, x=x),
        "a.safetensors": lambda: safetensors.numpy.save_file({"x": x}, path),
    }[name]()
    grown = int(subprocess.check_output([sys.executable, "-c", MEASURE_LOAD, path]))
    assert grown < 1.25 * x.nbytes
