"""Runs contestants in turn, each in its own process, and checks their results first."""

import os
import pickle
import signal
import statistics
import subprocess
import sys
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np

from .contestants import CONTESTANTS
from .model import Array, Measurement, Row

ROUNDS = 7
BATCH_SECONDS = 0.008  # long beside a thread's waking, short beside the machine's drift
WARMED_SECONDS = 0.03  # a call this long gains nothing from a warm-up
ROW_SECONDS = 0.3  # a contestant that has used this much in three rounds sits out the rest
LONG_SECONDS = 1.0  # a call this long is timed once
SETTINGS = {
    "JAX_PLATFORMS": "cpu",
    "TORCHINDUCTOR_COMPILE_THREADS": "1",  # or it would leave processes that are not stopped
}


class CompareError(Exception):
    """A contestant failed, or gave a wrong result."""


class Worker:
    """A contestant's process. It is stopped between turns, so its idle threads cannot spin."""

    def __init__(self, name: str, field: "Field") -> None:
        contestant, threads = CONTESTANTS[name], str(field.threads)
        variables = ["TENON_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "NUMEXPR_NUM_THREADS"]
        environment = os.environ | dict.fromkeys(variables, threads) | SETTINGS
        # Every worker makes its inputs with NumPy, but few should start its threads.
        environment["OPENBLAS_NUM_THREADS"] = threads if contestant.openblas else "1"
        if contestant.libraries:
            environment["TENON_LIBRARIES"] = contestant.libraries
        self.name = name
        python = field.torch_python if contestant.with_torch else sys.executable
        self.process = subprocess.Popen(
            [python, "-m", f"{__package__}.worker", name, field.build, threads],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
        )

    def ask(self, *requests: tuple[Any, ...]) -> Any:
        """One turn: calls methods of the contestant, and returns the last one's answer."""
        assert self.process.stdin and self.process.stdout
        self.process.send_signal(signal.SIGCONT)
        try:
            for method, *arguments in requests:
                pickle.dump((method, arguments), self.process.stdin)
                self.process.stdin.flush()
                answer = pickle.load(self.process.stdout)
        except (EOFError, BrokenPipeError) as error:
            raise CompareError(
                f"the process of {self.name} ended with status {self.process.wait()}"
            ) from error
        self.process.send_signal(signal.SIGSTOP)
        return answer

    def close(self) -> None:
        self.process.kill()
        self.process.wait()


class Field:
    """The workers of one run, each started when it is first needed."""

    def __init__(self, build: Path, threads: int, only: str, torch_python: str) -> None:
        self.build, self.threads, self.only, self.torch_python = build, threads, only, torch_python
        self.workers: dict[str, Worker] = {}
        self.versions: dict[str, str] = {}
        self.absent: set[str] = set()

    def start(self, names: Collection[str]) -> list[str]:
        """Starts workers side by side, and returns the names of those that can take part."""
        new = [name for name in names if name not in self.workers]
        self.workers |= {name: Worker(name, self) for name in new}
        for name in new:
            version = self.workers[name].ask(("version",))
            if version is None:
                print(f"{CONTESTANTS[name].title} was not found, and is left out.")
                self.absent.add(name)
            elif CONTESTANTS[name].version_of:
                self.versions[CONTESTANTS[name].version_of] = version
        return [name for name in names if name not in self.absent]

    def __getitem__(self, name: str) -> Worker:
        self.start([name])
        return self.workers[name]

    def close(self, *names: str) -> None:
        """Ends these workers, or all."""
        for name in self.workers.keys() & (names or self.workers):
            self.workers.pop(name).close()


def agree(found: Array, expected: Array, slack: float) -> bool:
    if found.dtype != expected.dtype or found.size != expected.size:
        return False
    found, expected = found.ravel(), expected.ravel()
    if np.array_equal(found, expected):
        return True
    return expected.dtype.kind in "fc" and np.allclose(found, expected, rtol=1e-4, atol=slack)


def check(row: Row, name: str, found: Array, expected: Array) -> None:
    if row.invariants and found.size == expected.size:
        found, expected = (np.concat(row.invariants(x), axis=None) for x in (found, expected))
    if not agree(found, expected, row.slack):
        raise CompareError(f"{row.name}: the result of {name} differs from NumPy's")


def load_and_check(field: Field, row: Row, names: list[str]) -> None:
    expected = field["numpy"].ask(("load", row), ("result", None))
    for name in names:
        if name != "numpy":
            like = expected.dtype.name, expected.size
            check(row, name, field[name].ask(("load", row), ("result", like)), expected)


def time_turn(worker: Worker, repeats: int, expected: float) -> float:
    """The seconds of one batch. A short one first wakes the threads and refills the caches."""
    warm_up = [("time", repeats // 4 + 1)] if expected < WARMED_SECONDS else []
    return float(worker.ask(*warm_up, ("time", repeats)))


def time_in_turn(workers: list[Worker]) -> list[float]:
    """The median seconds of one call for each worker, of the row that it has loaded."""
    repeats = dict.fromkeys(workers, 1)
    batches: dict[Worker, list[float]] = {}
    for worker in workers:
        seconds = worker.ask(("time", 1))
        while seconds < WARMED_SECONDS:
            seconds = time_turn(worker, repeats[worker], seconds)
            if seconds > BATCH_SECONDS / 2:
                break
            repeats[worker] = int(repeats[worker] * min(BATCH_SECONDS / seconds, 100))
        batches[worker] = [seconds]
    for turn in range(1, ROUNDS):
        for worker in workers:
            if sum(batches[worker]) < (ROW_SECONDS if turn >= 3 else LONG_SECONDS):
                batches[worker].append(time_turn(worker, repeats[worker], min(batches[worker])))
    return [statistics.median(batches[worker]) / repeats[worker] for worker in workers]


def race(field: Field, rows: list[Row]) -> list[Measurement]:
    found = []
    for row in (row for row in rows if field.only in row.name):
        names = field.start(row.code)
        load_and_check(field, row, names)
        times = time_in_turn([field[name] for name in names])
        seconds = {CONTESTANTS[name].title: time for name, time in zip(names, times, strict=True)}
        rate = {"Tenon's GFLOP/s": round(row.flops / times[0] / 1e9, 1)} if row.flops else {}
        found.append(Measurement(row.name, seconds, row.parts, rate))
    return found
