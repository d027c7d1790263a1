"""Times Tenon on cuda:0 beside PyTorch and CuPy, and prints one Markdown table.

Each result is checked against NumPy first. A figure is the median of several rounds, each of which
ends with a wait. The targets are for Tenon as it comes; "tuned" has its context current and a cache
without a limit. With --rehearse the sizes are tiny, PyTorch runs on the CPU and NumPy plays CuPy.
"""

import argparse
import itertools
import statistics
import sys
import time
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from libraries import Library, load_libraries
from ragged import ragged_workloads
from transforms import transforms
from workloads import Workload, all_workloads

ROUNDS = 7
BLOCK = 1 << 18


def seconds_per_call(call: Callable[[], object], wait: Callable[[], object], calls: int) -> float:
    times = []
    for _ in range(1 + ROUNDS):
        wait()
        start = time.perf_counter()
        for _ in range(calls):
            call()
        wait()
        times.append((time.perf_counter() - start) / calls)
    return statistics.median(times[1:])


def on_host(result: object, library: Library) -> np.ndarray:
    """A list of pieces is joined."""
    if isinstance(result, list):
        return np.concat([on_host(piece, library) for piece in result])
    return result if isinstance(result, np.ndarray) else library.download(result)


def agrees(got: np.ndarray, expected: np.ndarray) -> bool:
    """In blocks and on threads, since whole temporaries take longer than all the timing."""
    if got.shape != expected.shape:
        return False
    got, expected = got.ravel(), expected.ravel()

    def largest(start: int) -> tuple[float, float]:
        block = slice(start, start + BLOCK)
        return np.abs(got[block] - expected[block]).max(), np.abs(expected[block]).max()

    with ThreadPoolExecutor() as threads:
        error, scale = np.max(list(threads.map(largest, range(0, got.size, BLOCK))), axis=0)
    # Another library's sums differ in rounding, and a wrong element is off by far more.
    return bool(error <= 1e-3 * scale)


def measure(work: Workload, library: Library) -> float:
    call = work.prepare(library)
    if not agrees(on_host(call(), library), work.expected):
        raise AssertionError("the result differs from NumPy's")
    return seconds_per_call(call, library.wait, work.calls)


def verdict(work: Workload, times: dict[str, float], copy_rate: float) -> str:
    """Tenon's standing against the workload's targets."""
    if "Tenon" not in times:
        return "FAILED"
    standings = [
        (times[rival] / times["Tenon"], target, f"{{:.3g}}x {rival}")
        for rival, target in work.speedups.items()
        if rival in times
    ]
    if work.bandwidth and copy_rate:
        share = work.bytes_moved / times["Tenon"] / copy_rate
        standings.append((share, work.bandwidth, "{:.0%} of a copy"))
    return "; ".join(
        f"{form.format(value)} ({'met' if value >= target else 'MISSED'}: {target:g})"
        for value, target, form in standings
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rehearse", action="store_true", help="for the stand-in driver")
    rehearse = parser.parse_args().rehearse
    libraries = load_libraries(rehearse)
    print(", ".join(library.description for library in libraries[1:]), end="\n\n")
    print("| work |", " | ".join(f"{library.name} µs" for library in libraries), "| target |")
    print("|---|" + "--:|" * len(libraries) + "---|")

    failures = []

    def attempt(work: Workload, library: Library) -> dict[str, float]:
        try:
            with library.in_use():
                return {library.name: measure(work, library)}
        except Exception:  # time on a GPU is rare, so the other rows go on
            failures.append(f"{work.name}, {library.name}: {traceback.format_exc(-2)}")
            return {}

    copy_rate = 0.0
    workloads = itertools.chain(
        all_workloads(rehearse), transforms(rehearse), ragged_workloads(rehearse)
    )
    for work, times in [(work, attempt(work, libraries[0])) for work in workloads]:
        for library in libraries[1:]:
            times.update(attempt(work, library))
        if work.name.startswith("copy") and times:
            copy_rate = work.bytes_moved / min(times.values())
        cells = [f"{1e6 * times[lib.name]:,.1f}" if lib.name in times else "" for lib in libraries]
        print(f"| {work.name} |", " | ".join(cells), f"| {verdict(work, times, copy_rate)} |")
    print(f"\nThe fastest copy read and wrote {copy_rate / 1e9:,.0f} GB/s.", *failures, sep="\n\n")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
