"""load and save with file objects."""

import gzip
import io
import tarfile
import tempfile

import numpy as np
import pytest
import safetensors.numpy
import tenon

pytestmark = pytest.mark.filterwarnings("error")


class Pipe:
    """Cannot seek, and moves only part of what it is asked to."""

    def __init__(self, data=b""):
        self.file = io.BytesIO(data)

    def read(self, count):
        return self.file.read(count // 2 + 1)

    def write(self, data):
        return self.file.write(data[: len(data) // 2 + 1])


def plain(found):
    if hasattr(found, "keys"):
        return {name: found[name].tolist() for name in found}
    return found.tolist()


def write_everything(file, x):
    """Returns what a load should give for each file, and where each ends."""
    writers = [
        (x, lambda: np.save(file, x)),
        ({"a": x}, lambda: np.savez(file, a=x)),
        ({"b": x}, lambda: np.savez_compressed(file, b=x)),
        ({}, lambda: np.savez(file)),
        ({"c": x}, lambda: file.write(safetensors.numpy.save({"c": x}))),
        ({"d": x, "e": x}, lambda: tenon.save(file, {"d": x, "e": x})),
        ({"f": x}, lambda: tenon.save(file, {"f": x}, compress=True)),
        ({"g": x}, lambda: tenon.save(file, {"g": x}, format="safetensors")),
        (x, lambda: tenon.save(file, x)),
    ]
    return [(plain(content), (write(), file.tell())[1]) for content, write in writers]


@pytest.mark.parametrize("size", [0, 3, 20_000])
@pytest.mark.parametrize("kind", ["memory", "file", "unbuffered", "gzip", "pipe"])
def test_a_stream_is_left_just_after_each_file(tmp_path, kind, size):
    whole = io.BytesIO()
    expected = write_everything(whole, np.arange(size))
    data, path = whole.getvalue(), tmp_path / "all"
    path.write_bytes(data)
    pipe = Pipe(data)
    with {
        "memory": lambda: io.BytesIO(data),
        "file": lambda: path.open("rb"),
        "unbuffered": lambda: path.open("rb", buffering=0),
        "gzip": lambda: gzip.open(io.BytesIO(gzip.compress(data, 1))),
        "pipe": lambda: pipe.file,
    }[kind]() as file:
        source = pipe if kind == "pipe" else file
        for content, end in expected:
            assert (plain(tenon.load(source)), file.tell()) == (content, end)
        with pytest.raises(EOFError, match="is empty"):
            tenon.load(source)


def test_an_npz_that_was_written_to_a_pipe_fills_the_stream_or_is_refused():
    class Sink(io.BytesIO):
        def seek(self, *where):
            raise io.UnsupportedOperation

    written = Sink()
    np.savez(written, x=[1, 2])
    assert plain(tenon.load(Pipe(written.getvalue()))) == {"x": [1, 2]}
    with pytest.raises(ValueError, match="what follows"):
        tenon.load(io.BytesIO(written.getvalue() * 2))


@pytest.mark.parametrize(
    ("x", "name", "options"),
    [
        ([1, 2], "a.npy", {}),
        ({"x": [1, 2], "y": [3.0]}, "a.npz", {}),
        ({"x": [1, 2], "y": [3.0]}, "a.npz", {"compress": True}),
        ({"x": [1, 2]}, "a.safetensors", {"metadata": {"k": "v"}}),
    ],
)
def test_a_stream_gets_the_bytes_that_a_path_does(tmp_path, x, name, options):
    tenon.save(tmp_path / name, x, **options)
    expected = (tmp_path / name).read_bytes()
    pipe = Pipe()
    tenon.save(pipe, x, **options)
    assert pipe.file.getvalue() == expected
    with (tmp_path / name).open("ab") as file:
        tenon.save(file, x, **options)
        assert (tmp_path / name).read_bytes() == expected * 2


def test_a_member_of_a_streamed_tar_loads(tmp_path):
    np.savez(tmp_path / "a.npz", x=[1, 2])
    with tarfile.open(tmp_path / "a.tar", "w") as tar:
        tar.add(tmp_path / "a.npz", "a.npz")
    with tarfile.open(tmp_path / "a.tar", "r|") as tar:
        assert plain(tenon.load(tar.extractfile(tar.next()))) == {"x": [1, 2]}


def test_a_file_objects_name_chooses_the_format(tmp_path):
    with tempfile.NamedTemporaryFile(suffix=".safetensors", dir=tmp_path) as file:
        tenon.save(file, {"x": [1]})
        assert plain(safetensors.numpy.load_file(file.name)) == {"x": [1]}


def test_arrays_of_many_chunks_pass_through_a_stream(device):
    x, file = tenon.arange(1_200_000, device=device), io.BytesIO()
    tenon.save(file, {"x": x[::-1]})
    for source in [io.BytesIO(file.getvalue()), Pipe(file.getvalue())]:
        assert tenon.all(tenon.load(source, device=device)["x"][::-1] == x)


def test_a_refused_load_leaves_the_stream_where_it_was():
    whole = io.BytesIO(b"head")
    whole.seek(4)
    tenon.save(whole, tenon.zeros(20_000))
    for data in [b"head and no array", whole.getvalue()[:50], whole.getvalue()[:-1]]:
        file = io.BytesIO(data)
        file.seek(4)
        with pytest.raises(ValueError, match="the stream"):
            tenon.load(file)
        assert file.tell() == 4


@pytest.mark.parametrize("format", ["npz", "safetensors"])
def test_a_file_objects_exception_comes_through_from_any_call(format):
    class Failing(io.BytesIO):
        calls_left = 0

        def attempt(self, method, *arguments):
            self.calls_left -= 1
            if self.calls_left < 0:
                raise KeyboardInterrupt
            return method(self, *arguments)

        def read(self, count):
            return self.attempt(io.BytesIO.read, count)

        def write(self, data):
            return self.attempt(io.BytesIO.write, data)

        def seek(self, offset, whence):
            return self.attempt(io.BytesIO.seek, offset, whence)

    arrays, data = {"x": np.arange(20_000), "y": np.ones(1)}, b""
    for act in [lambda file: tenon.save(file, arrays, format=format), tenon.load]:
        for allowed in range(100):
            file = Failing(data)
            file.calls_left = allowed
            try:
                found = act(file)
                break
            except KeyboardInterrupt:
                assert file.calls_left == -1
        assert allowed > 0 and file.calls_left == 0
        data = file.getvalue()
    assert plain(found) == plain(arrays)


def test_what_is_no_binary_file_is_refused():
    for file, words in [(io.StringIO(), "open as text"), (3, "binary file, not int")]:
        with pytest.raises(TypeError, match=words):
            tenon.load(file)
        with pytest.raises(TypeError, match=words):
            tenon.save(file, [1])


def test_a_files_content_is_not_taken_for_its_path():
    with pytest.raises(ValueError, match="BytesIO"):
        tenon.load(safetensors.numpy.save({"x": np.ones(1)}))


def test_a_null_character_is_refused_by_name():
    with pytest.raises(ValueError, match=r"save: metadata cannot have a null .* 'a\\x00'"):
        tenon.save(io.BytesIO(), {}, metadata={"key": "a\0"})


class Metered(io.BytesIO):
    given = 0

    def read(self, count=-1):
        data = super().read(count)
        self.given += len(data)
        return data


@pytest.mark.parametrize("kind", ["gzip", "tar"])
def test_a_loop_over_a_compressed_stream_unpacks_it_once(kind):
    x, plain_file, packed = np.random.default_rng(0).random(20_000), io.BytesIO(), io.BytesIO()
    np.save(plain_file, x)
    data, count = plain_file.getvalue(), 8
    if kind == "gzip":
        source = Metered(gzip.compress(data * count, 1))
        streams = [gzip.GzipFile(fileobj=source)] * count
    else:
        member = tarfile.TarInfo("x.npy")
        member.size = len(data)
        with tarfile.open(fileobj=packed, mode="w") as tar:
            for _ in range(count):
                tar.addfile(member, io.BytesIO(data))
        source = Metered(gzip.compress(packed.getvalue(), 1))
        tar = tarfile.TarFile.open(fileobj=source)
        streams = map(tar.extractfile, tar)
    assert [np.array_equal(tenon.load(stream), x) for stream in streams] == [True] * count
    assert source.given < 1.5 * len(source.getvalue())
