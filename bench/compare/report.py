"""Tables for the terminal, and the generated parts of the README and docs/performance.md."""

import statistics
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from .contestants import PLAIN, TENON
from .groups import GROUPS, HEADLINES
from .model import Measurement, Target
from .plot import plot
from .results import Results, Speed, rivals, speed, speeds

Table = list[list[str]]

MOST_PLOTTED = 45  # rows; of a larger group the slowest are drawn


def markdown(table: Table, *, aligned: bool = False) -> str:
    widths = [max(map(len, column)) * aligned for column in zip(*table, strict=True)]
    lines = [table[0], ["-" * max(width, 3) for width in widths], *table[1:]]
    return "\n".join("| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in lines)


def duration(seconds: float) -> str:
    for unit, scale in (("s", 1), ("ms", 1e3), ("µs", 1e6)):
        if seconds * scale >= 0.9995:
            return f"{seconds * scale:.3g} {unit}"
    return f"{seconds * 1e9:.3g} ns"


def times(ratio: float) -> str:
    return f"{ratio:,.{0 if ratio >= 10 else 1 if ratio >= 2 else 2}f}x"


def rows_table(rows: list[Measurement]) -> Table:
    names = list(dict.fromkeys(who for row in rows for who in row.seconds))
    figures = list(dict.fromkeys(figure for row in rows for figure in row.figures))
    raced = bool(speeds(rows))
    table = [["Row", *names, *["Speed"] * raced, *figures]]
    for row in rows:
        found = speed(row)
        table.append(
            [
                row.name,
                *(duration(row.seconds[who]) if who in row.seconds else "" for who in names),
                *[times(found.ratio) if found else ""] * raced,
                *(f"{row.figures[key]:,.1f}" if key in row.figures else "" for key in figures),
            ]
        )
    return table


def scaling_table(rows: list[Measurement]) -> Table:
    table = [["Row", "Least n", "Time", "Growth to 10 n", "and to 100 n", "Memory at 100 n"]]
    for name, sizes in groupby(rows, lambda row: row.name.split(", n = ")[0]):
        least, middle, most = sizes
        a, b, c = (row.seconds[TENON] for row in (least, middle, most))
        n, memory = least.name.split(" = ")[1], f"{most.figures['MB']:.1f} MB"
        table.append([name, n, duration(a), f"{b / a:.1f}x", f"{c / b:.1f}x", memory])
    return table


def beside(rows: list[Measurement], target: Target) -> str:
    """Everyone that the target's rows were really measured against."""
    chosen = [row for row in rows if target.part in row.parts]
    return ", ".join(dict.fromkeys(who for row in chosen for who in rivals(row, target.beside)))


def mean_and_worst(found: list[Speed]) -> tuple[float, Speed]:
    return statistics.geometric_mean(s.ratio for s in found), min(found, key=lambda s: s.ratio)


def summary(results: Results) -> Table:
    table = [["Group", "Beside the best of", "Mean", "Target", "Worst row", "Target", "Met"]]
    for name, rows in results.groups.items():
        for target in GROUPS[name].targets:
            if not (found := speeds(rows, target)):
                continue
            mean, worst = mean_and_worst(found)
            met = mean >= (target.mean or 0) and worst.ratio >= (target.worst or 0)
            table.append(
                [
                    f"{name}: {target.part}" if target.part else name,
                    beside(rows, target),
                    times(mean),
                    f"{target.mean:g}x" if target.mean else "",
                    f"{times(worst.ratio)} ({worst.row})",
                    f"{target.worst:g}x" if target.worst else "",
                    "" if not (target.mean or target.worst) else "yes" if met else "no",
                ]
            )
    return table


def losses(results: Results) -> Table:
    table = [["Group", "Row", "Speed", "Beside"]]
    for name, rows in results.groups.items():
        found = speeds(rows) + speeds(rows, Target(beside=PLAIN))
        for loss in sorted(found, key=lambda loss: loss.ratio):
            if round(loss.ratio, 2) < 1:
                table.append([name, loss.row, times(loss.ratio), loss.beside])
    return table


def headlines(results: Results) -> str:
    table = [["Workload", "Beside the fastest of", "Mean", "Worst row"]]
    for workload, name, part in HEADLINES:
        rows, target = results.groups.get(name, []), Target(part)
        if found := speeds(rows, target):
            mean, worst = mean_and_worst(found)
            table.append([workload, beside(rows, target), times(mean), times(worst.ratio)])
    machine = results.machine
    return (
        f"{markdown(table)}\n\nMeasured on {machine['Threads']} threads ({machine['Processor']})."
    )


def plot_of(name: str, found: list[Speed]) -> tuple[str, str]:
    """A title and an SVG."""
    names = {speed.beside for speed in found}
    title = f"{name}: Tenon's speed beside {names.pop() if len(names) == 1 else 'the best peer'}"
    if len(found) > MOST_PLOTTED:
        found = sorted(found, key=lambda speed: speed.ratio)[:MOST_PLOTTED]
        title += f", slowest {MOST_PLOTTED} rows"
    return title, plot(title, found)


def filled(page: Path, blocks: dict[str, str]) -> str:
    """A Markdown page with new text between each <!-- name --> and <!-- /name -->."""
    text = page.read_text(encoding="utf-8")
    for name, content in blocks.items():
        opening = f"<!-- {name} -->\n"
        start, stop = text.index(opening) + len(opening), text.index(f"<!-- /{name} -->")
        text = f"{text[:start]}\n{content}\n\n{text[stop:]}"
    return text


def files(root: Path, results: Results) -> Iterator[tuple[Path, str]]:
    """Every file that is made from the results, and its text."""
    blocks = {
        "summary": markdown(summary(results)),
        "losses": markdown(losses(results)),
        "machine": markdown([["Part", "Used"], *map(list, results.machine.items())]),
    }
    for name in GROUPS:
        rows = results.groups.get(name, [])
        if not rows:
            blocks[name] = f"Not measured; `tools/compare --write {name}` does that."
        elif found := speeds(rows):
            title, picture = plot_of(name, found)
            yield root / "docs" / "plots" / f"{name}.svg", picture
            blocks[name] = f"![{title}](plots/{name}.svg)"
            # A table this short says more than its plot, since it has the times.
            if len(rows) <= 3:
                blocks[name] += f"\n\n{markdown(rows_table(rows))}"
        else:
            blocks[name] = markdown((scaling_table if name == "scaling" else rows_table)(rows))
    page, readme = root / "docs" / "performance.md", root / "README.md"
    yield page, filled(page, blocks)
    yield readme, filled(readme, {"headlines": headlines(results)})
