"""Measures Tenon beside other libraries, and beside the machine's limits."""

import argparse
import os
import sys
import time
from pathlib import Path

from . import report
from .groups import GROUPS
from .race import CompareError, Field, race
from .results import Results, this_machine

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "docs" / "performance.json"


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser("tools/compare", description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=", ".join(GROUPS))
    parser.add_argument("--rows", default="", metavar="TEXT", help="only rows whose name has TEXT")
    parser.add_argument(
        "--write", action="store_true", help="update the docs' figures, as a whole run does"
    )
    parser.add_argument(
        "--redraw", action="store_true", help=f"measure nothing; remake the docs from {DATA.name}"
    )
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build folder")
    parser.add_argument(
        "--torch-python", default=sys.executable, metavar="PATH", help="a Python that has PyTorch"
    )
    options = parser.parse_args()
    if unknown := set(options.groups) - set(GROUPS):
        parser.error(f"unknown group {min(unknown)!r}; the groups are {', '.join(GROUPS)}")
    if options.rows and options.write:
        parser.error("--write needs whole groups, so it cannot go with --rows")
    if options.groups and options.write:
        recorded = Results.load(DATA)
        if not recorded.comparable(Results(this_machine(len(os.sched_getaffinity(0))))):
            parser.error(
                f"{DATA.name} is from another machine ({recorded.machine['Processor']}, "
                f"{recorded.machine['Threads']} threads), so only a whole run can replace it"
            )
    return options


def redraw() -> None:
    for path, text in report.files(ROOT, Results.load(DATA)):
        path.write_text(text, encoding="utf-8")
    print("\nWrote the figures of README.md, docs/performance.md and docs/plots.")


def record(new: Results) -> None:
    """Groups that did not run keep their figures, if those are from this machine."""
    old = Results.load(DATA)
    if not old.comparable(new):
        old = Results({})
    groups = old.groups | new.groups
    merged = Results(old.machine | new.machine, {n: groups[n] for n in GROUPS if n in groups})
    DATA.write_text(merged.text(), encoding="utf-8")
    redraw()


def main() -> int:
    options = parse()
    if options.redraw:
        redraw()
        return 0
    threads = len(os.sched_getaffinity(0))
    field = Field(options.build.resolve(), threads, options.rows, options.torch_python)
    results = Results(this_machine(threads))
    failed = []
    for name in options.groups or GROUPS:
        group, start = GROUPS[name], time.monotonic()
        print(f"\n{name}", flush=True)
        try:
            results.groups[name] = (
                group.measure(field) if group.measure else race(field, group.rows)
            )
            print(report.markdown(report.rows_table(results.groups[name]), aligned=True))
            print(f"({time.monotonic() - start:.0f} s)")
        except CompareError as error:
            print(f"compare: {name}: {error}", file=sys.stderr)
            failed.append(name)
        finally:
            # No group inherits another's heap, caches or threads.
            field.close()
    results.machine |= sorted(field.versions.items())
    print(f"\n{report.markdown(report.summary(results), aligned=True)}")
    if results.groups and (options.write or not (options.groups or options.rows)):
        record(results)
    if failed:
        print(f"compare: these groups failed: {' '.join(failed)}", file=sys.stderr)
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
