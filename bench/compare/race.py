"""Runs contestants in turn, each in its own process, and checks their results first."""

import os
import pickle
import signal
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np

from .model import TITLES, Array, Group, Outcome, Row, Speed

ROUNDS = 7
BATCH_SECONDS = 0.008  # long beside a thread's waking, short beside the machine's drift
WARMED_SECONDS = 0.03  # a call this long gains nothing from a warm-up
ROW_SECONDS = 0.3  # a contestant that has used this much in three rounds sits out the rest
LONG_SECONDS = 1.0  # a call this long is timed once


class CompareError(Exception):
    """A contestant failed, or gave a wrong result."""


class Worker:
    """A contestant's process. It is stopped between turns, so its idle threads cannot spin."""

    def __init__(self, name: str, build: Path, threads: int) -> None:
        variables = ["TENON_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"]
        environment = os.environ | dict.fromkeys(variables, str(threads))
        # Every worker makes its inputs with NumPy, but only one should start its threads.
        environment["OPENBLAS_NUM_THREADS"] = str(threads if name == "numpy" else 1)
        self.name = name
        self.process = subprocess.Popen(
            [sys.executable, "-m", f"{__package__}.worker", name, build, str(threads)],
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
                f"the process of {self.name} ended; see its message above"
            ) from error
        self.process.send_signal(signal.SIGSTOP)
        return answer

    def close(self) -> None:
        self.process.kill()
        self.process.wait()


class Field:
    """The workers of one run, each started when it is first needed."""

    def __init__(self, build: Path, threads: int, only: str) -> None:
        self.build, self.threads, self.only = build, threads, only
        self.workers: dict[str, Worker] = {}
        self.versions: dict[str, str] = {}

    def __getitem__(self, name: str) -> Worker:
        if name not in self.workers:
            self.workers[name] = Worker(name, self.build, self.threads)
            self.versions[name] = self.workers[name].ask(("version",))
        return self.workers[name]

    def close(self) -> None:
        while self.workers:
            self.workers.popitem()[1].close()


def agree(found: Array, expected: Array) -> bool:
    if found.dtype != expected.dtype or found.size != expected.size:
        return False
    found, expected = found.ravel(), expected.ravel()
    if np.array_equal(found, expected):
        return True
    return expected.dtype.kind in "fc" and np.allclose(found, expected, rtol=1e-4, atol=1e-6)


def load_and_check(field: Field, row: Row) -> None:
    expected = field["numpy"].ask(("load", row), ("result", None))
    for name in row.code.keys() - {"numpy"}:
        found = field[name].ask(("load", row), ("result", (expected.dtype.name, expected.size)))
        if not agree(found, expected):
            raise CompareError(f"{row.name}: the result of {name} differs from NumPy's")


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


def duration(seconds: float) -> str:
    for unit, scale in (("s", 1), ("ms", 1e3), ("µs", 1e6)):
        if seconds * scale >= 0.9995:
            return f"{seconds * scale:.3g} {unit}"
    return f"{seconds * 1e9:.3g} ns"


def race(field: Field, group: Group) -> Outcome:
    rows = [row for row in group.rows if field.only in row.name]
    names = list(dict.fromkeys(name for row in rows for name in row.code))
    rated = any(row.flops for row in rows)
    head = ["Row", *(TITLES[name] for name in names), "Speed", *["Tenon's GFLOP/s"] * rated]
    outcome = Outcome([head], targets=group.targets)
    for row in rows:
        load_and_check(field, row)
        seconds = dict(zip(row.code, time_in_turn([field[name] for name in row.code]), strict=True))
        tenon, *peers = seconds
        best = min(peers, key=seconds.__getitem__)
        ratio = seconds[best] / seconds[tenon]
        outcome.speeds.append(Speed(row.name, ratio, TITLES[best], row.parts))
        times = [duration(seconds[name]) if name in seconds else "" for name in names]
        rate = [f"{row.flops / seconds[tenon] / 1e9:.1f}"] * rated
        outcome.table.append([row.name, *times, f"{ratio:.2f}x", *rate])
    return outcome
