"""Tables for the terminal, and the generated parts of docs/performance.md."""

import os
import platform
import re
import statistics
from pathlib import Path

from .model import TITLES, Outcome
from .plot import plot

Table = list[list[str]]

MOST_PLOTTED = 45  # rows; of a larger group the slowest are drawn


def markdown(table: Table, *, aligned: bool = False) -> str:
    widths = [max(map(len, column)) * aligned for column in zip(*table, strict=True)]
    lines = [table[0], ["-" * max(width, 3) for width in widths], *table[1:]]
    return "\n".join("| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in lines)


def summary(outcomes: dict[str, Outcome]) -> Table:
    def times(ratio: float | None) -> str:
        return "" if ratio is None else f"{ratio:g}x"

    table = [["Group", "Beside", "Geometric mean", "Target", "Worst row", "Target", "Met"]]
    for name, outcome in outcomes.items():
        for target in outcome.targets:
            speeds = [speed for speed in outcome.speeds if target.part in speed.parts]
            if not speeds:
                continue
            mean = statistics.geometric_mean(speed.ratio for speed in speeds)
            worst = min(speeds, key=lambda speed: speed.ratio)
            met = mean >= (target.mean or 0) and worst.ratio >= (target.worst or 0)
            table.append(
                [
                    f"{name}: {target.part}" if target.part else name,
                    outcome.beside,
                    f"{mean:.2f}x",
                    times(target.mean),
                    f"{worst.ratio:.2f}x ({worst.row})",
                    times(target.worst),
                    "" if not (target.mean or target.worst) else "yes" if met else "no",
                ]
            )
    return table


def losses(outcomes: dict[str, Outcome]) -> Table:
    return [["Group", "Row", "Speed", "Beside"]] + [
        [name, speed.row, f"{speed.ratio:.2f}x", speed.beside]
        for name, outcome in outcomes.items()
        for speed in sorted(outcome.speeds, key=lambda speed: speed.ratio)
        if round(speed.ratio, 2) < 1
    ]


def machine(threads: int, versions: dict[str, str]) -> Table:
    cpu = dict(re.findall(r"^(.+?)\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE))
    flags = cpu.get("flags", "").split()
    vectors = "AVX-512" if "avx512f" in flags else "AVX2" if "avx2" in flags else platform.machine()
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    libraries = {TITLES.get(name, "C compiler"): version for name, version in versions.items()}
    return [
        ["Part", "Used"],
        ["Processor", f"{cpu.get('model name', platform.processor())}, {vectors}"],
        ["Threads for each library", str(threads)],
        ["Memory", f"{memory / 2**30:.0f} GiB"],
        ["System", platform.freedesktop_os_release()["PRETTY_NAME"]],
        ["Python", platform.python_version()],
        *map(list, sorted(libraries.items())),
    ]


class Page:
    """A Markdown page whose generated blocks lie between <!-- name --> and <!-- /name -->."""

    def __init__(self, path: Path) -> None:
        self.path, self.text = path, path.read_text(encoding="utf-8")

    def _span(self, name: str) -> slice:
        opening = f"<!-- {name} -->\n"
        return slice(self.text.index(opening) + len(opening), self.text.index(f"<!-- /{name} -->"))

    def replace(self, name: str, content: str) -> None:
        span = self._span(name)
        self.text = f"{self.text[: span.start]}\n{content}\n\n{self.text[span.stop :]}"
        self.path.write_text(self.text, encoding="utf-8")

    def merge(self, name: str, table: Table, keys: list[str]) -> None:
        """Replaces the lines whose first cell, up to a colon, is among the keys."""
        old = [line[2:-2].split(" | ") for line in self.text[self._span(name)].strip().split("\n")]
        kept = [line for line in old[2:] if line[0].split(":")[0] not in keys]
        lines = sorted(kept + table[1:], key=lambda line: self._position(line[0].split(":")[0]))
        self.replace(name, markdown([table[0], *lines]))

    def _position(self, block: str) -> int:
        return self.text.find(f"<!-- {block} -->")


def write(docs: Path, outcomes: dict[str, Outcome], about: Table) -> None:
    page = Page(docs / "performance.md")
    (docs / "plots").mkdir(exist_ok=True)
    for name, outcome in outcomes.items():
        content, speeds = markdown(outcome.table), outcome.speeds
        if speeds:
            title = f"{name}: Tenon's speed beside {outcome.beside}"
            if len(speeds) > MOST_PLOTTED:
                speeds = sorted(speeds, key=lambda speed: speed.ratio)[:MOST_PLOTTED]
                title += f", slowest {MOST_PLOTTED} rows"
            (docs / "plots" / f"{name}.svg").write_text(plot(title, speeds), encoding="utf-8")
            folded = f"<details><summary>Times</summary>\n\n{content}\n\n</details>"
            content = f"![{title}](plots/{name}.svg)\n\n{folded}"
        page.replace(name, content)
    page.merge("summary", summary(outcomes), list(outcomes))
    page.merge("losses", losses(outcomes), list(outcomes))
    page.merge("machine", about, [line[0] for line in about])
