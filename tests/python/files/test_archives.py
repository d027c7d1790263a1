"""Archives as people keep them: with text among the arrays, with metadata, and under any name."""

import copy
import gzip
import io
import json
import pickle
import struct
import zipfile

import numpy as np
import pytest
import safetensors.numpy
import scipy.sparse
import tenon

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def values(arrays):
    return {name: x.tolist() for name, x in arrays.items()}


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def safetensors_of(header, data=b""):
    text = json.dumps(header).encode()
    return io.BytesIO(struct.pack("<Q", len(text)) + text + data)


def load_with_warning(path, words="skipped", **options):
    with pytest.warns(UserWarning, match=words) as caught:
        found = tenon.load(path, **options)
    assert [warning.filename for warning in caught] == [__file__]
    return found


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
@pytest.mark.parametrize(
    ("odd", "words"),
    [
        (["cat", "dog"], "strings"),
        (np.array([b"csr"]), "strings"),
        (np.array([None]), "objects"),
        (np.zeros(1, [("a", "i4")]), "records"),
        (np.zeros(1, "datetime64[s]"), "dates"),
        (np.zeros(1, "V3"), "raw bytes"),
        (np.zeros((1,) * 33), "32 axes"),
    ],
)
def test_the_other_members_load(device, save, odd, words):
    save("a.npz", x=[1, 2], odd=odd, y=[3.5])
    found = load_with_warning("a.npz", f"1 of 3 entries: 'odd' .*{words}", device=device)
    assert values(found) == {"x": [1, 2], "y": [3.5]} and found["y"].device == device
    assert list(found.skipped) == ["odd"] and words in found.skipped["odd"]
    assert "odd" not in found and found.get("odd") is None
    with pytest.raises(KeyError, match=f"'odd' was skipped: it .*{words}"):
        found["odd"]
    with pytest.raises(KeyError, match=r"^'absent'$"):
        found["absent"]


def test_a_scipy_sparse_matrix_loads():
    scipy.sparse.save_npz("a.npz", scipy.sparse.csr_matrix([[0, 2.5], [4, 0]]))
    found = load_with_warning("a.npz", "'format'")
    expected = {"data": [2.5, 4], "indices": [1, 0], "indptr": [0, 1, 2], "shape": [2, 2]}
    assert values(found) == expected


def test_members_that_are_no_arrays_are_skipped():
    with zipfile.ZipFile("a.npz", "w") as archive:
        archive.writestr("notes.json", "{}")
        archive.writestr("__MACOSX/._x.npy", b"\0\5\26\7" + bytes(20))
        archive.writestr("packed.npy", npy([1]), zipfile.ZIP_BZIP2)
        archive.writestr("x.npy", npy([2]))
    found = load_with_warning("a.npz")
    assert values(found) == {"x": [2]}
    assert found.skipped == {
        "notes.json": "is not a .npy file",
        "__MACOSX/._x": "is not a .npy file",
        "packed": "is neither stored nor deflated",
    }


def test_another_kind_of_zip_does_not_pass_for_an_empty_archive():
    with zipfile.ZipFile("model.pt", "w") as archive:
        archive.writestr("model/data.pkl", pickle.dumps({}))
    with pytest.raises(ValueError, match=r"no \.npy file.*'model/data\.pkl'"):
        tenon.load("model.pt")


def test_the_warning_stays_short():
    np.savez("a.npz", **{f"text{i}": "a" for i in range(100)})
    assert len(load_with_warning("a.npz", "and 95 more").skipped) == 100


def test_8_bit_floats_are_skipped_but_must_lie_in_the_file():
    header = {
        "q": {"dtype": "F8_E4M3", "shape": [2], "data_offsets": [0, 2]},
        "x": {"dtype": "U8", "shape": [1], "data_offsets": [2, 3]},
    }
    assert values(load_with_warning(safetensors_of(header, b"ab\7"), "F8_E4M3")) == {"x": [7]}
    header["q"]["data_offsets"] = [0, 9]
    with pytest.raises(ValueError, match="claims more"):
        tenon.load(safetensors_of(header, b"ab\7"))


def test_an_incomplete_result_is_saved_only_on_request():
    np.savez("a.npz", x=[1], labels=["cat"])
    found = load_with_warning("a.npz")
    merged = [found | {"y": 1}, {"y": 1} | found, tenon.load("a.npz", names=[]) | found]
    for same in [found, found.copy(), copy.copy(found), copy.deepcopy(found), *merged]:
        with pytest.raises(ValueError, match=r"would lose 'labels'.*dict\(x\)"):
            tenon.save("a.npz", same)
    with np.load("a.npz") as kept:
        assert kept["labels"].tolist() == ["cat"]
    tenon.save("b.npz", dict(found))
    assert values(tenon.load("b.npz")) == {"x": [1]}
    found["labels"] = [0]
    tenon.save("b.npz", found)
    assert values(tenon.load("b.npz")) == {"x": [1], "labels": [0]}


def test_a_merge_keeps_the_metadata_of_both_sides():
    tenon.save("a.safetensors", {"x": 1, "y": 2}, metadata={"step": "1", "by": "a"})
    tenon.save("b.safetensors", {"y": 3}, metadata={"step": "2"})
    a, b = tenon.load("a.safetensors"), tenon.load("b.safetensors")
    tenon.save("c.safetensors", {"w": 0, "x": 0} | a | b | {"z": 4})
    c = tenon.load("c.safetensors")
    assert list(values(c).items()) == [("w", 0), ("x", 1), ("y", 3), ("z", 4)]
    assert c.metadata == {"step": "2", "by": "a"}
    assert values(a) == {"x": 1, "y": 2} and a.metadata["step"] == "1"


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        (gzip.compress(npy([1])), "compressed with gzip"),
        (b"\x89HDF\r\n\x1a\n" + bytes(8), "HDF5"),
        (b"version", "does not start like one"),
    ],
    ids=["lfs", "gzip", "hdf5", "text"],
)
def test_what_stands_in_a_files_place_is_named(content, words):
    with pytest.raises(ValueError, match=words):
        tenon.load(io.BytesIO(content))


@pytest.mark.parametrize("protocol", range(6))
def test_the_result_pickles_as_a_plain_dict(protocol):
    tenon.save("a.npz", {"x": [1]})
    back = pickle.loads(pickle.dumps(tenon.load("a.npz"), protocol))
    assert type(back) is dict and values(back) == {"x": [1]}


class Counting(io.BytesIO):
    taken = 0

    def read(self, count):
        self.taken += count
        return super().read(count)


@pytest.mark.parametrize("format", ["npz", "safetensors"])
def test_names_reads_only_those_in_their_order(format):
    file = Counting()
    tenon.save(file, {"a": [1], "large": tenon.zeros(1 << 20), "b": [2]}, format=format)
    size = file.tell()
    file.seek(0)
    found = tenon.load(file, names=iter(["b", "a", "b"]))
    assert list(values(found).items()) == [("b", [2]), ("a", [1])]
    assert file.taken < size / 100 and file.tell() == size and found.skipped == {}


def test_names_are_there_or_refused():
    np.savez("a.npz", x=[1], labels=["cat"])
    np.save("a.npy", [1])
    assert values(tenon.load("a.npz", names=["x"])) == {"x": [1]}
    assert tenon.load("a.npz", names=[]) == {}
    for path, names, error, words in [
        ("a.npz", ["x", "y"], KeyError, "no entry .?'y"),
        ("a.npz", ["labels"], ValueError, "'labels' has dtype '<U3'"),
        ("a.npz", "x", TypeError, "list of strings, not str"),
        ("a.npz", 1, TypeError, "list of strings, not int"),
        ("a.npz", [0], TypeError, "a string, not int"),
        ("a.npy", ["x"], ValueError, "one array has no name"),
    ]:
        with pytest.raises(error, match=words):
            tenon.load(path, names=names)


def test_metadata_survives_a_load_and_a_save():
    metadata = {"format": "pt", "": "", "注\n": '{"a": 1}\\'}
    safetensors.numpy.save_file({"x": np.ones(1)}, "a.safetensors", metadata=metadata)
    found = tenon.load("a.safetensors")
    assert found.metadata == metadata == tenon.load("a.safetensors", names=[]).metadata
    for given, expected in [(None, metadata), ({"k": "v"}, {"k": "v"}), ({}, None)]:
        tenon.save("b.safetensors", found, metadata=given)
        with safetensors.safe_open("b.safetensors", "np") as file:
            assert file.metadata() == expected and file.get_tensor("x").tolist() == [1]
    tenon.save("b.npz", found)
    assert tenon.load("b.npz").metadata == {}


def test_metadata_that_is_not_text_is_kept_as_json():
    header = {"__metadata__": {"step": 3, "sizes": [1, {"a": None}]}}
    assert tenon.load(safetensors_of(header)).metadata == {"step": "3", "sizes": '[1,{"a":null}]'}
    assert tenon.load(safetensors_of({"__metadata__": None})).metadata == {}


@pytest.mark.parametrize(
    ("path", "x", "options", "error", "words"),
    [
        ("a.npz", {}, {"metadata": {"k": "v"}}, ValueError, "only a .safetensors"),
        ("a.npy", [1], {"metadata": {"k": "v"}}, ValueError, "only a .safetensors"),
        ("a.safetensors", {}, {"metadata": {"k": 1}}, TypeError, "strings.*'k': 1"),
        ("a.safetensors", {}, {"metadata": ["k"]}, TypeError, "not list"),
        ("a.safetensors", {}, {"metadata": {"k": "a\0b"}}, ValueError, "null"),
        ("a", {}, {}, ValueError, "format="),
        ("a", {}, {"format": "zip"}, ValueError, "safetensors"),
        ("a", {"": [1]}, {"format": "npy"}, ValueError, "one array"),
        ("a", [1], {"format": "npz"}, TypeError, "a dict"),
    ],
)
def test_a_refused_save_writes_nothing(tmp_path, path, x, options, error, words):
    with pytest.raises(error, match=words):
        tenon.save(path, x, **options)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("path", ["blob", "a.npy", "a.npz", "a.safetensors"])
def test_the_content_decides_whatever_the_name(path):
    tenon.save(path, [1], format="npy")
    assert tenon.load(path).tolist() == np.load(path).tolist() == [1]
    tenon.save(path, {"x": [2]}, format="npz")
    assert zipfile.is_zipfile(path) and values(tenon.load(path)) == {"x": [2]}
    tenon.save(path, {"x": [3]}, format="safetensors")
    assert values(tenon.load(path)) == values(safetensors.numpy.load_file(path)) == {"x": [3]}


SPELLINGS = (
    "float32 bool int8 uint64 float16 complex128 ? b B h >H i <I q Q l L e >f d F >D "
    "byte ubyte short ushort intc uintc long ulong longlong ulonglong int uint intp uintp "
    "half single double float csingle cdouble complex =f4 f4"
)


@pytest.mark.parametrize("descr", SPELLINGS.split())
def test_a_dtype_may_be_spelled_as_numpy_reads_it(descr):
    if descr in ("l", "L", "long", "ulong") and np.dtype("long").itemsize == 4:
        pytest.skip("Tenon reads a long as 64 bits on every system")
    header = repr({"descr": descr, "fortran_order": False, "shape": (2,)}).encode()
    data = b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header
    data += np.array([0, 3], descr).tobytes()
    found, expected = tenon.load(io.BytesIO(data)), np.load(io.BytesIO(data))
    assert (found.dtype.name, found.tolist()) == (expected.dtype.name, expected.tolist())


@pytest.mark.parametrize("count", [1, 2])
def test_a_member_with_two_names_is_refused(tmp_path, count):
    np.savez("a.npz", a=[1], b=[2])
    data = (tmp_path / "a.npz").read_bytes().replace(b"b.npy", b"c.npy", count)
    (tmp_path / "a.npz").write_bytes(data.replace(b"c.npy", b"b.npy", count - 1))
    with pytest.raises(ValueError, match="name it differently"):
        tenon.load("a.npz")
