"""One contestant's process. It reads pickled requests from stdin, and answers each on stdout."""

import ast
import ctypes
import gc
import importlib
import itertools
import math
import os
import pickle
import re
import sys
import time
import timeit
from pathlib import Path
from typing import Any

import numpy as np

from .contestants import CONTESTANTS
from .model import Array, Row

SEED = 2024


def make_inputs(row: Row) -> dict[str, Array | list[Array]]:
    rng = np.random.default_rng(SEED)
    return {name: spec.make(rng) for name, spec in row.inputs.items()}


def resident_bytes(key: str) -> int:
    return int(re.findall(rf"{key}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) << 10


class Interpreted:
    """A library that is called from Python."""

    def __init__(self, name: str) -> None:
        self.name, contestant = name, CONTESTANTS[name]
        self.library, self.device = contestant.library, contestant.device
        self.owner = contestant.arrays or self.library
        self.xp = importlib.import_module("jax.numpy" if self.library == "jax" else self.library)
        if self.library == "jax":
            # Each call is waited for, so handing it to another thread would only add to its time.
            sys.modules["jax"].config.update("jax_cpu_enable_async_dispatch", False)
        self.names: dict[str, Any] = {}

    def version(self) -> str:
        version = str(sys.modules[self.library].__version__)
        if self.library == "numpy":
            blas = self.xp.show_config("dicts")["Build Dependencies"]["blas"]
            return f"{version} ({blas['name']} {blas['version']})"
        if self.library == "torch":
            mkl = re.search(r"Math Kernel Library Version (\S+)", self.xp.__config__.show())
            return f"{version} (MKL {mkl[1]})" if mkl else f"{version} (without MKL)"
        return version

    def _own(self, x: Array) -> Any:
        if self.owner == "numpy":
            return x
        if self.owner == "jax":
            return self.xp.asarray(x).block_until_ready()
        return importlib.import_module(self.owner).asarray(x, device=self.device, copy=True)

    def load(self, row: Row) -> None:
        self.names.clear()
        self.names = {"xp": self.xp}
        for name, x in make_inputs(row).items():
            self.names[name] = list(map(self._own, x)) if isinstance(x, list) else self._own(x)
        exec(row.setup.get(self.name, ""), self.names)
        statement = row.code.get(self.name) or row.reference or ""
        has_value = isinstance(ast.parse(statement).body[0], ast.Expr)
        self.code = compile(statement, row.name, "eval" if has_value else "exec")
        if self.device != "cpu":
            statement += "; a.device.synchronize()"
        # The inputs become locals of the timed loop, as in a user's function.
        setup = "; ".join(f"{name} = names['{name}']" for name in self.names if name[0] != "_")
        self.timer = timeit.Timer(statement, setup, globals={"names": self.names})

    def _to_numpy(self, result: Any) -> Array:
        if isinstance(result, list | tuple):
            return np.concat([self._to_numpy(part).ravel() for part in result])
        if "bfloat16" in str(getattr(result, "dtype", "")):
            result = self.xp.asarray(result, dtype=self.xp.float32)
        if self.device != "cpu":
            result = result.to_device("cpu")
        if isinstance(result, float | np.generic):
            return np.array(result, np.float32 if type(result) is float else None)
        return np.from_dlpack(result)

    def timed_result(self) -> tuple[float, Array]:
        names = dict(self.names)
        start = time.perf_counter()
        result = eval(self.code, names)
        seconds = time.perf_counter() - start
        return seconds, self._to_numpy(
            names.get("out", names.get("a")) if result is None else result
        )

    def result(self, _like: tuple[str, int] | None) -> Array:
        return self.timed_result()[1]

    def time(self, repeats: int) -> float:
        return self.timer.timeit(repeats)

    def memory(self) -> int:
        """How far one call raises the process's memory. Only a process's first call shows it."""
        gc.collect()
        ctypes.CDLL(None).malloc_trim(0)  # or the call could reuse what making the inputs freed
        Path("/proc/self/clear_refs").write_text("5")
        before = resident_bytes("VmRSS")
        self.time(1)
        return resident_bytes("VmHWM") - before


class NativeInput(ctypes.Structure):
    _fields_ = (("data", ctypes.c_void_p), ("rows", ctypes.c_int64), ("columns", ctypes.c_int64))


class NativeJob(ctypes.Structure):
    _fields_ = (
        ("operation", ctypes.c_char_p),
        ("dtype", ctypes.c_char_p),
        ("inputs", ctypes.POINTER(NativeInput)),
        ("count", ctypes.c_size_t),
        ("out", ctypes.c_void_p),
        ("threads", ctypes.c_int64),
        ("repeats", ctypes.c_int64),
        ("result", ctypes.c_void_p),
        ("result_bytes", ctypes.c_size_t),
    )


def aligned(x: Array) -> Array:
    """A copy that starts on a cache line, as Tenon's own arrays do."""
    block = np.empty(x.nbytes + 64, np.uint8)
    copy = block[-block.ctypes.data % 64 :][: x.nbytes].view(x.dtype).reshape(x.shape)
    copy[...] = x
    return copy


def blas_of(name: str) -> tuple[Path | None, bytes, bytes]:
    """NumPy's or conda's PyTorch's BLAS, and what its functions' names start and end with."""
    if name == "mkl":
        return min(Path(sys.prefix).glob("lib/libmkl_rt.so*"), default=None), b"", b"_64"
    bundled = Path(np.__file__).parents[1].glob("numpy.libs/libscipy_openblas64_*")
    return min(bundled, default=None), b"scipy_", b"64_"


class Native:
    """A module that follows native/contestant.h. Its loop and its clock are its own."""

    def __init__(self, name: str, build: Path, threads: int) -> None:
        self.name, self.threads = name, threads
        self.module = ctypes.CDLL(f"{build}/bench/{CONTESTANTS[name].library}.so")
        self.module.compare_run.restype = ctypes.c_double
        self.module.compare_version.restype = ctypes.c_char_p
        self.found = True
        if CONTESTANTS[name].library == "blas":
            path, prefix, suffix = blas_of(name)
            self.found = bool(path and self.module.compare_open(bytes(path), prefix, suffix))

    def version(self) -> str | None:
        return self.module.compare_version().decode() if self.found else None

    def load(self, row: Row) -> None:
        values = make_inputs(row)
        out = row.native_out or row.inputs.get("out")
        self.out = aligned(np.zeros(out.shape, out.dtype)) if out else None
        values.pop("out", None)
        self.arrays = [
            aligned(x)
            for value in values.values()
            for x in (value if isinstance(value, list) else [value])
        ]
        inputs = (NativeInput * len(self.arrays))()
        for i, x in enumerate(self.arrays):
            inputs[i] = NativeInput(
                x.ctypes.data,
                math.prod(x.shape[: row.split]),
                math.prod(x.shape[row.split :]),
            )
        operation, dtype = row.code[self.name].encode(), self.arrays[0].dtype.name.encode()
        address = None if self.out is None else self.out.ctypes.data
        self.job = NativeJob(operation, dtype, inputs, len(inputs), address, self.threads)

    def result(self, like: tuple[str, int]) -> Array:
        result = np.empty(like[1], like[0])
        self.job.result, self.job.result_bytes = result.ctypes.data, result.nbytes
        self.time(1)
        self.job.result = None
        return result

    def time(self, repeats: int) -> float:
        self.job.repeats = repeats
        seconds = float(self.module.compare_run(ctypes.byref(self.job)))
        if seconds < 0:
            raise RuntimeError(f"{self.name} failed at {self.job.operation.decode()}")
        return seconds


def spread_threads(cpus: list[int], pools: bool) -> None:
    """Pins the threads to the CPUs in turn. A process that is continued can have two threads
    woken on one CPU, and a pool that spins then loses a time slice in every call."""
    others = itertools.cycle((cpus[1:] or cpus) if pools else cpus[1:] + cpus[:1])
    for index, thread in enumerate(sorted(map(int, os.listdir("/proc/self/task")))):
        os.sched_setaffinity(thread, {next(others) if index else cpus[0]})


def serve(name: str, build: Path, threads: int) -> None:
    # Whatever a library prints must not get among the answers.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    contestant = Native(name, build, threads) if CONTESTANTS[name].native else Interpreted(name)
    cpus = sorted(os.sched_getaffinity(0))
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        method, arguments = pickle.load(sys.stdin.buffer)
        if method == "time" and CONTESTANTS[name].pinned:
            spread_threads(cpus, CONTESTANTS[name].pools)
        pickle.dump(getattr(contestant, method)(*arguments), answers, protocol=5)
        answers.flush()


if __name__ == "__main__":
    serve(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]))
