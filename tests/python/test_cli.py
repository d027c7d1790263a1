"""The tenon command, run as a user runs it."""

import json
import os
import pty
import resource
import subprocess
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
import tenon

COMMAND = Path(tenon.__file__).parents[2] / "bin" / "tenon"

pytestmark = pytest.mark.skipif(not COMMAND.exists(), reason="needs a build folder's package")


@pytest.fixture(autouse=True)
def _work_in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments, status=0, **options):
    """Returns stdout after success and stderr after failure, when the other must be empty."""
    done = subprocess.run(
        [COMMAND, *arguments], capture_output=True, encoding="utf-8", check=False, **options
    )
    assert done.returncode == status, done.stderr
    assert (done.stdout if status else done.stderr) == ""
    return done.stderr if status else done.stdout


def save_all(arrays):
    paths = [f"part {i}.npy" for i in range(len(arrays))]
    for path, array in zip(paths, arrays, strict=True):
        np.save(path, array)
    return paths


def test_help_and_version():
    assert run("--version") == f"tenon {tenon.__version__}\n"
    for command in ["devices", "show", "concat", "bench"]:
        assert f"tenon {command}" in run("--help")
        assert run(command, "--help").startswith(f"usage: tenon {command}")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("", "usage"),
        ("join", "unknown command 'join'"),
        ("devices all", "unexpected argument 'all'"),
        ("show", "expected one file"),
        ("show -x a.npy", "unknown option '-x'"),
        ("concat a.npy", "-o OUT.npy"),
        ("concat -o b.npy", "at least one file"),
        ("concat a.npy -o", "'-o' needs a value"),
        ("concat --axis 1x -o b.npy a.npy", "not '1x'"),
        ("bench --fast", "unknown option '--fast'"),
        ("bench con", "unknown workload 'con'"),
    ],
)
def test_a_bad_command_line_is_explained(arguments, words):
    assert words in run(*arguments.split(), status=2)


def test_devices_lists_the_cpu_and_the_components():
    text = run("devices")
    assert text.startswith("cpu")
    assert all(word in text for word in ["memory", "complex128", "NVRTC", "minizip", "Jansson"])


def test_a_bad_variable_or_device_is_named():
    assert "TENON_THREADS" in run("devices", status=1, env=os.environ | {"TENON_THREADS": "x"})
    assert "abacus" in run("bench", "--device", "abacus", status=1)


def test_show_prints_dtype_shape_order_and_values():
    np.save("a.npy", np.arange(6, dtype=np.int16).reshape(3, 2).T)
    assert run("show", "a.npy") == (
        "dtype: int16\nshape: (2, 3)\norder: column-major\n[[0, 2, 4],\n [1, 3, 5]]\n"
    )
    assert "No such file" in run("show", "absent.npy", status=1)


def test_show_escapes_the_names_in_archives():
    arrays = {"権重\x1b[2J\n\u202e": np.array([0.5], np.float32)}
    np.savez("a.npz", **arrays)
    safetensors.numpy.save_file(arrays, "a.SAFETENSORS")
    for path in ["a.npz", "a.SAFETENSORS"]:
        assert run("show", path) == (
            "name:  権重\\x1b[2J\\x0a\\xe2\\x80\\xae\n"
            "dtype: float32\nshape: (1,)\norder: row-major\n[0.5]\n"
        )


def test_concat_joins_thousands_of_files_with_few_descriptors():
    arrays = [np.full((i % 3, 2), i, np.int32) for i in range(2000)]

    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32))

    run("concat", "-o", "out.npy", *save_all(arrays), preexec_fn=limit)
    np.testing.assert_array_equal(np.load("out.npy"), np.concat(arrays), strict=True)


@pytest.mark.parametrize(("flags", "join"), [([], np.concat), (["--stack"], np.stack)])
def test_concat_promotes_and_may_replace_an_input(flags, join):
    arrays = [np.arange(6, dtype=">i2").reshape(2, 3), np.ones((3, 2), np.float32).T]
    paths = save_all(arrays)
    run("concat", *paths, "--axis", "-1", *flags, "-o", paths[0])
    np.testing.assert_array_equal(np.load(paths[0]), join(arrays, axis=-1), strict=True)


def test_a_failed_concat_names_the_file_and_keeps_the_old_output():
    paths = save_all([np.ones((300, 4)), np.ones((2, 4)), np.ones((3, 5))])
    Path("out.npy").write_text("old")
    Path("text.npy").write_text("1,2,3")
    command = ["concat", "-o", "out.npy"]

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    assert "'part 2.npy' has shape (3, 5)" in run(*command, *paths, status=1)
    assert "'part 1.npy' has shape (2, 4)" in run(*command, "--stack", *paths, status=1)
    assert "axis 2 is out of range" in run(*command, "--axis=2", *paths, status=1)
    assert "'text.npy': expected a .npy file" in run(*command, paths[0], "text.npy", status=1)
    assert "too large" in run(*command, paths[0], status=1, preexec_fn=limit)
    assert Path("out.npy").read_text() == "old"
    assert len(list(Path().iterdir())) == 5


def test_concat_shows_progress_on_a_terminal():
    controller, terminal = pty.openpty()
    paths = save_all([np.ones(1)] * 3)
    subprocess.run([COMMAND, "concat", "-o", "out.npy", *paths], stderr=terminal, check=True)
    os.close(terminal)
    assert b"reading 1 of 3 files" in os.read(controller, 4096)
    os.close(controller)


def test_the_quick_bench_checks_every_workload_order_and_axis():
    rows = json.loads(run("bench", "--quick", "--json", "--device", "cpu"))["rows"]
    joins = ["concat-random", "concat-fixed", "split-random", "split-fixed"]
    assert {row["workload"] for row in rows} == {*joins, "small", "gemm", "joints", "padding"}
    for workload in joins:
        found = {(row["order"], row["axis"]) for row in rows if row["workload"] == workload}
        assert found == {(order, axis) for order in ["row", "column"] for axis in range(3)}


def test_bench_prints_tables_of_the_chosen_workloads():
    text = run("bench", "--device", "cpu", "small")
    assert "cumsum in place" in text
    assert "gemm" not in text
