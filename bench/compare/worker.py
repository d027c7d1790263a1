"""One contestant's process. It reads pickled requests from stdin, and answers each on stdout."""

import ast
import ctypes
import gc
import importlib
import math
import os
import pickle
import re
import sys
import timeit
from pathlib import Path
from typing import Any

import numpy as np

from .model import NATIVE, Array, Row

SEED = 2024


def make_inputs(row: Row) -> dict[str, Array | list[Array]]:
    rng = np.random.default_rng(SEED)
    return {name: spec.make(rng) for name, spec in row.inputs.items()}


def resident_bytes(key: str) -> int:
    return int(re.findall(rf"{key}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) << 10


class Interpreted:
    """NumPy, PyTorch or Tenon, called from Python."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.library, _, device = name.partition("_")
        self.device = device or "cpu"
        self.xp = importlib.import_module(self.library)
        self.names: dict[str, Any] = {}

    def version(self) -> str:
        version = str(self.xp.__version__)
        if self.library == "numpy":
            blas = self.xp.show_config("dicts")["Build Dependencies"]["blas"]
            return f"{version} ({blas['name']} {blas['version']})"
        if self.library == "torch":
            mkl = re.search(r"Math Kernel Library Version (\S+)", self.xp.__config__.show())
            return f"{version} (MKL {mkl[1]})" if mkl else f"{version} (without MKL)"
        return version

    def load(self, row: Row) -> None:
        self.names.clear()
        owner = (self.library == "tenon" and row.arrays_of) or self.library
        library = importlib.import_module(owner)

        def own(x: Array) -> Any:
            return x if owner == "numpy" else library.asarray(x, device=self.device, copy=True)

        self.names = {"xp": self.xp}
        for name, x in make_inputs(row).items():
            self.names[name] = [own(piece) for piece in x] if isinstance(x, list) else own(x)
        self.source = row.code.get(self.name) or row.reference or ""
        statement = self.source
        if self.device != "cpu":
            statement += "; a.device.synchronize()"
        # The inputs become locals of the timed loop, as in a user's function.
        setup = "; ".join(f"{name} = names['{name}']" for name in self.names)
        self.timer = timeit.Timer(statement, setup, globals={"names": self.names})

    def result(self, _like: tuple[str, int] | None) -> Array:
        names = dict(self.names)
        if isinstance(ast.parse(self.source).body[0], ast.Expr):
            result = eval(self.source, names)
        else:
            exec(self.source, names)
            result = names["a"]
        if "bfloat16" in str(getattr(result, "dtype", "")):
            result = self.xp.asarray(result, dtype=self.xp.float32)
        if self.device != "cpu":
            result = result.to_device("cpu")
        if isinstance(result, float | np.generic):
            return np.array(result, np.float32 if type(result) is float else None)
        return np.from_dlpack(result)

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
        ("threads", ctypes.c_int64),
        ("repeats", ctypes.c_int64),
        ("result", ctypes.c_void_p),
        ("result_bytes", ctypes.c_size_t),
    )


class Native:
    """A module that follows native/contestant.h. Its loop and its clock are its own."""

    def __init__(self, name: str, build: Path, threads: int) -> None:
        self.name, self.threads = name, threads
        self.module = ctypes.CDLL(f"{build}/bench/{name}.so")
        self.module.compare_run.restype = ctypes.c_double
        self.module.compare_version.restype = ctypes.c_char_p

    def version(self) -> str:
        return str(self.module.compare_version().decode())

    def load(self, row: Row) -> None:
        values = make_inputs(row).values()
        self.arrays = [
            x for value in values for x in (value if isinstance(value, list) else [value])
        ]
        inputs = (NativeInput * len(self.arrays))()
        for i, x in enumerate(self.arrays):
            inputs[i] = NativeInput(
                x.ctypes.data,
                math.prod(x.shape[: row.split]),
                math.prod(x.shape[row.split :]),
            )
        operation, dtype = row.code[self.name].encode(), self.arrays[0].dtype.name.encode()
        self.job = NativeJob(operation, dtype, inputs, len(inputs), self.threads)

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


def spread_threads(cpus: list[int]) -> None:
    """Pins the threads to the CPUs in turn. A process that is continued can have two threads
    woken on one CPU, and a pool that spins then loses a time slice in every call."""
    for index, thread in enumerate(sorted(map(int, os.listdir("/proc/self/task")))):
        os.sched_setaffinity(thread, {cpus[index % len(cpus)]})


def serve(name: str, build: Path, threads: int) -> None:
    contestant = Native(name, build, threads) if name in NATIVE else Interpreted(name)
    cpus = sorted(os.sched_getaffinity(0))
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        method, arguments = pickle.load(sys.stdin.buffer)
        if method == "time":
            spread_threads(cpus)
        pickle.dump(getattr(contestant, method)(*arguments), sys.stdout.buffer, protocol=5)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    serve(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]))
