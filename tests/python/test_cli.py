"""The tenon command, run as a user runs it."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
import tenon

COMMAND = Path(tenon.__file__).parents[2] / "bin" / "tenon"
if sys.platform == "win32":
    COMMAND = Path(tenon.__file__).with_name("tenon.exe")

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
    for command in ["devices", "show", "concat", "check", "bench"]:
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
        ("concat --axis=0 -xo b.npy a.npy", "unknown option '-x'"),
        ("concat -o --b.npy -xy a.npy", "unknown option '-x'"),
        ("concat --stack=1 -o b.npy a.npy", "'--stack' takes no value"),
        ("check scan", "unknown family 'scan'; the families are: copies maps"),
        ("check --device", "'--device' needs a value"),
        ("bench --fast", "unknown option '--fast'"),
        ("bench --=1", "unknown option '--=1'"),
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
    for command in ["bench", "check"]:
        assert "'a\\x1b[2J'" in run(command, "--device", "a\x1b[2J", status=1)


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


def test_show_lists_everything_or_what_is_named():
    np.savez("a.npz", labels=["cat"], x=np.int8([1]), y=np.int8([2]))
    os.rename("a.npz", "blob")
    x, y = (f"dtype: int8\nshape: (1,)\norder: row-major\n[{value}]\n" for value in (1, 2))
    assert run("show", "blob") == (
        f"name:  x\n{x}\nname:  y\n{y}\n"
        "name:  labels\nskipped: it has dtype '<U3' (strings), which Tenon lacks\n"
    )
    assert run("show", "blob", "y") == f"name:  y\n{y}"
    assert "no entry 'z'" in run("show", "blob", "z", status=1)
    safetensors.numpy.save_file({"x": np.int8([1])}, "blob", metadata={"note": "a\x1bb"})
    assert run("show", "blob") == f"name:  x\n{x}\nmetadata:\n  note: a\\x1bb\n"


def test_concat_joins_thousands_of_files_with_few_descriptors():
    resource = pytest.importorskip("resource")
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


def test_options_may_be_joined_cut_short_and_ended():
    np.save("-a.npy", [[1]])
    for options in [["-ob.npy", "--ax=1"], ["--out", "b.npy", "--axis", "-1"]]:
        run("concat", "./-a.npy", *options, "--", "-a.npy")
        assert np.load("b.npy").tolist() == [[1, 1]]
        os.remove("b.npy")


def test_a_failed_concat_names_the_file_and_keeps_the_old_output():
    paths = save_all([np.ones((300, 4)), np.ones((2, 4)), np.ones((3, 5))])
    Path("out.npy").write_text("old")
    Path("text.npy").write_text("1,2,3")
    command = ["concat", "-o", "out.npy"]
    assert "'part 2.npy' has shape (3, 5)" in run(*command, *paths, status=1)
    assert "'part 1.npy' has shape (2, 4)" in run(*command, "--stack", *paths, status=1)
    assert "axis 2 is out of range" in run(*command, "--axis=2", *paths, status=1)
    assert "'text.npy': expected a .npy file" in run(*command, paths[0], "text.npy", status=1)
    if sys.platform != "win32":
        import resource

        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

        assert "too large" in run(*command, paths[0], status=1, preexec_fn=limit)
    assert Path("out.npy").read_text() == "old"
    assert len(list(Path().iterdir())) == 5


def test_concat_shows_progress_on_a_terminal():
    controller, terminal = pytest.importorskip("pty", exc_type=ImportError).openpty()
    paths = save_all([np.ones(1)] * 3)
    subprocess.run([COMMAND, "concat", "-o", "out.npy", *paths], stderr=terminal, check=True)
    os.close(terminal)
    assert b"reading 1 of 3 files" in os.read(controller, 4096)
    os.close(controller)


def test_the_quick_bench_checks_every_workload_order_and_axis():
    rows = json.loads(run("bench", "--quick", "--json", "--device", "cpu"))["rows"]
    joins = ["concat-random", "concat-fixed", "split-random", "split-fixed"]
    others = ["small", "gemm", "linalg", "compiled", "joints", "padding"]
    assert {row["workload"] for row in rows} == {*joins, *others}
    for workload in joins:
        found = {(row["order"], row["axis"]) for row in rows if row["workload"] == workload}
        assert found == {(order, axis) for order in ["row", "column"] for axis in range(3)}
    assert set(rows[0]) >= {
        *("workload", "device", "hardware", "shape", "order", "axis", "arrays", "kilobytes"),
        *("microseconds", "clone_microseconds", "of_bound", "clone_to_memcpy", "speed_up"),
    }


def test_the_quick_bench_is_a_short_summary_with_a_conclusion():
    text = run("bench", "--quick", "--device", "cpu")
    across = 4  # the lines that only a GPU has
    assert len(text[text.index("====") :].splitlines()) + across <= 60
    assert len(re.findall(r"\dx as fast as a copy call for each\n", text)) == 12
    assert re.search(r"On cpu, all \d+ cases gave the right result", text)
    assert "bound" not in text
    assert "time/bound" in run("bench", "--quick", "--verbose", "--device", "cpu", "split-random")


def test_a_full_bench_checks_every_main_function_of_linear_algebra():
    rows = json.loads(run("bench", "--json", "--device", "cpu", "linalg"))["rows"]
    functions = {"solve", "inv", "det", "cholesky", "qr", "eigh", "svd"}
    assert {row["function"] for row in rows} == functions


def test_bench_prints_tables_of_the_chosen_workloads():
    text = run("bench", "--device", "cpu", "small")
    assert "cumsum in place" in text
    assert "gemm" not in text


def verdicts(report):
    return dict(re.findall(r"^  (\w+) +(\w+) in \d+ of \d+ trials$", report, re.MULTILINE))


def test_check_runs_every_family_and_reports_versions_and_times():
    report = run("check", "--device", "cpu")
    families = run("check", "none", status=2).split("are: ")[1].splitlines()[0].split()
    assert verdicts(report) == dict.fromkeys(families, "right")
    assert report.startswith(f"Tenon {tenon.__version__} on ")
    assert "GFLOP/s" in report
    assert report.endswith(": right.\n")
    assert len(report.splitlines()) < 40


def test_check_does_not_pass_without_a_device_to_check():
    done = check_with(os.environ | {"TENON_LIBRARIES": "cuda=,opencl="})
    assert done.returncode == 1
    assert "no GPU or OpenCL device" in done.stderr
    assert "right" not in done.stdout


@pytest.fixture(scope="module")
def with_fault(tmp_path_factory):
    """Gives the environment in which OpenCL has one of the faults of faulty_opencl.c."""
    if not any(str(device).startswith("opencl") for device in tenon.devices()):
        pytest.skip("needs an OpenCL device")
    if sys.platform != "linux":
        pytest.skip("the faulty driver needs cc and libOpenCL.so")
    library = tmp_path_factory.mktemp("driver") / "faulty.so"
    source = Path(__file__).with_name("faulty_opencl.c")
    flags = ["-shared", "-fPIC", "-Wl,--no-as-needed", "-lOpenCL"]
    subprocess.run(["cc", source, *flags, "-o", library], check=True)
    return lambda name: os.environ | {"TENON_LIBRARIES": f"cuda=,opencl={library}", "FAULT": name}


def check_with(environment, *families):
    command = [COMMAND, "check", *families]
    return subprocess.run(command, capture_output=True, text=True, check=False, env=environment)


@pytest.mark.parametrize(
    ("fault", "verdict", "detail"),
    [
        ("none", "right", "right in 20 of 20"),
        ("lost-group", "wrong", r"arange, int64, \S+: \d+ of \d+ elements differ; element \d+ is "),
        ("refused-launch", "failed", "arange, int64, 7x33: .*opencl"),
    ],
)
def test_check_tells_a_right_device_from_a_wrong_or_failing_one(with_fault, fault, verdict, detail):
    done = check_with(with_fault(fault), "creation")
    assert verdicts(done.stdout) == {"creation": verdict}
    assert re.search(detail, done.stdout)
    assert re.search(rf"^Verdict on opencl:0, after \d+ s: {verdict}", done.stdout, re.MULTILINE)
    assert done.returncode == (verdict != "right")


def test_a_driver_cannot_steer_the_terminal_through_a_device_name(with_fault):
    for command in ["devices", "check creation", "bench --device opencl --quick across"]:
        text = run(*command.split(), env=with_fault("odd-name"))
        assert "\\x1b[2J" in text
        assert "\x1b" not in text
