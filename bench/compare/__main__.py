"""Measures Tenon beside NumPy, PyTorch, Eigen and CLBlast, and beside the machine's limits."""

import argparse
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

from . import report, solo, workloads
from .model import Group, Outcome
from .race import CompareError, Field, race

ROOT = Path(__file__).resolve().parents[2]


def raced(group: Callable[[], Group]) -> Callable[[Field], Outcome]:
    return lambda field: race(field, group())


GROUPS: dict[str, Callable[[Field], Outcome]] = {
    "limits": solo.limits,
    "small-c": raced(workloads.small_c),
    "bounds": lambda field: solo.bounds(field, "cpu"),
    "small-python": raced(workloads.small_python),
    "small-concat": raced(workloads.small_concat),
    "foreign-concat": raced(workloads.foreign_concat),
    "padding": raced(workloads.padding),
    "bulky-concat": raced(workloads.bulky_concat),
    "large": raced(workloads.large),
    "gemm": raced(workloads.gemm),
    "small-gemm": raced(workloads.small_gemm),
    "rest": raced(workloads.rest),
    "scaling": solo.scaling,
    "opencl-bounds": lambda field: solo.bounds(field, "opencl"),
    "opencl-gemm": raced(workloads.opencl_gemm),
}


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser("tools/compare", description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=", ".join(GROUPS))
    parser.add_argument("--rows", default="", metavar="TEXT", help="only rows whose name has TEXT")
    parser.add_argument(
        "--write", action="store_true", help="update docs/performance.md, as a whole run does"
    )
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build folder")
    options = parser.parse_args()
    if unknown := set(options.groups) - set(GROUPS):
        parser.error(f"unknown group {min(unknown)!r}; the groups are {', '.join(GROUPS)}")
    if options.rows and options.write:
        parser.error("--write needs whole groups, so it cannot go with --rows")
    return options


def main() -> int:
    options = parse()
    field = Field(options.build.resolve(), len(os.sched_getaffinity(0)), options.rows)
    outcomes: dict[str, Outcome] = {}
    failed = False
    for name in options.groups or GROUPS:
        start = time.monotonic()
        print(f"\n{name}", flush=True)
        try:
            outcomes[name] = GROUPS[name](field)
            print(report.markdown(outcomes[name].table, aligned=True))
            print(f"({time.monotonic() - start:.0f} s)")
        except CompareError as error:
            print(f"compare: {name}: {error}", file=sys.stderr)
            failed = True
        finally:
            # No group inherits another's heap, caches or threads.
            field.close()
    print(f"\n{report.markdown(report.summary(outcomes), aligned=True)}")
    if options.write or not (options.groups or options.rows):
        report.write(ROOT / "docs", outcomes, report.machine(field.threads, field.versions))
        print("\nWrote docs/performance.md and docs/plots.")
    return failed


if __name__ == "__main__":
    sys.exit(main())
