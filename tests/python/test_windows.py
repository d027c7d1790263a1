"""What is particular to Windows: its paths, its open files and its command line."""

import ctypes
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import tenon as tn

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="needs Windows")


def command(*arguments):
    line = [sys.executable, "-m", "tenon", *arguments]
    return subprocess.run(line, capture_output=True, encoding="utf-8", check=False)


@pytest.fixture
def _in_a_wheel(tmp_path, monkeypatch):
    if not Path(tn.__file__).with_name("tenon.exe").exists():
        pytest.skip("needs an installed wheel")
    monkeypatch.chdir(tmp_path)


def test_a_path_is_the_one_that_python_means(tmp_path):
    folder = Path(f"\\\\?\\{tmp_path}", *["数据 é 🙂" * 10] * 4)
    folder.mkdir(parents=True)
    plain = str(folder / "α.npy").removeprefix("\\\\?\\")  # noqa: RUF001
    assert len(plain) > 260
    tn.save(plain, tn.arange(3))
    (file,) = folder.iterdir()
    assert file.name == Path(plain).name
    assert np.load(file).tolist() == tn.load(file).tolist() == [0, 1, 2]


def test_a_file_that_python_has_open_is_left_whole(tmp_path):
    path = tmp_path / "a.npy"
    np.save(path, [1, 2])
    with path.open("rb"), pytest.raises(PermissionError, match="cannot be replaced"):
        tn.save(path, tn.arange(3))
    assert np.load(path).tolist() == [1, 2]
    assert os.listdir(tmp_path) == ["a.npy"]


def test_integers_keep_64_bits_where_a_long_has_32():
    large = 2**40 + 1
    assert tn.asarray([large, -large]).tolist() == [large, -large]
    assert int(tn.asarray(2**63 + 1, dtype=tn.uint64)) == 2**63 + 1
    assert tn.broadcast_to(tn.asarray(1), (large,))[large - 2 :].shape == (2,)
    assert np.asarray(memoryview(tn.arange(2))).dtype == np.int64
    assert type(np.asarray(tn.arange(2, dtype=tn.uint32))[0]) is np.uint32
    assert tn.asarray((ctypes.c_long * 2)(1, 2)).dtype == tn.int32
    with pytest.raises(OverflowError, match=str(large)):
        tn.arange(large, large + 2, dtype=tn.int8)


@pytest.mark.usefixtures("_in_a_wheel")
def test_the_command_takes_any_name_and_expands_wildcards():
    for i in range(3):
        np.save(f"部分{i}.npy", [i])
    assert command("concat", "-o", "🙂.npy", "部分*.npy").returncode == 0
    assert np.load("🙂.npy").tolist() == [0, 1, 2]
    absent = command("show", "é🙂2.npy")
    assert absent.returncode == 1
    assert "'é🙂2.npy' cannot be opened" in absent.stderr
