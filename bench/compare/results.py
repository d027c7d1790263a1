"""The raw figures of docs/performance.json, and the speeds that follow from them."""

import json
import os
import platform
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path

from .contestants import NOT_PEERS, TENON
from .model import Measurement, Target


@dataclass(frozen=True)
class Speed:
    """A row's speed as a multiple of what it is `beside`."""

    row: str
    ratio: float
    beside: str


def rivals(row: Measurement, beside: str = "") -> list[str]:
    """The contestants in a row that Tenon is judged against: some by name, or else the peers."""
    named = beside.split(", ")
    return [who for who in row.seconds if (who in named if beside else who not in NOT_PEERS)]


def speed(row: Measurement, beside: str = "") -> Speed | None:
    best = min(rivals(row, beside), key=row.seconds.__getitem__, default=None)
    if best is None or TENON not in row.seconds:
        return None
    return Speed(row.name, row.seconds[best] / row.seconds[TENON], best)


def speeds(rows: list[Measurement], target: Target | None = None) -> list[Speed]:
    """Of the rows that count towards a target, or of all."""
    chosen = [row for row in rows if not target or target.part in row.parts]
    return [found for row in chosen if (found := speed(row, target.beside if target else ""))]


def this_machine(threads: int) -> dict[str, str]:
    cpu = dict(re.findall(r"^(.+?)\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE))
    flags = cpu.get("flags", "").split()
    vectors = "AVX-512" if "avx512f" in flags else "AVX2" if "avx2" in flags else platform.machine()
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return {
        "Processor": f"{cpu.get('model name', platform.processor())}, {vectors}",
        "Threads": str(threads),
        "Memory": f"{memory / 2**30:.0f} GiB",
        "System": platform.freedesktop_os_release()["PRETTY_NAME"],
        "Python": platform.python_version(),
    }


@dataclass
class Results:
    machine: dict[str, str]  # and the libraries' versions
    groups: dict[str, list[Measurement]] = field(default_factory=dict)

    @staticmethod
    def load(path: Path) -> "Results":
        data = json.loads(path.read_text(encoding="utf-8"))
        groups = {
            name: [Measurement(**row) for row in rows] for name, rows in data["groups"].items()
        }
        return Results(data["machine"], groups)

    def comparable(self, other: "Results") -> bool:
        return all(self.machine[key] == other.machine[key] for key in ("Processor", "Threads"))

    def text(self) -> str:
        """JSON with a line for each row, to four digits."""

        def line(row: Measurement) -> str:
            fields = asdict(row)
            fields["seconds"] = {who: float(f"{time:.4g}") for who, time in row.seconds.items()}
            return json.dumps(fields)

        groups = ",\n".join(
            f'"{name}": [\n' + ",\n".join(map(line, rows)) + "]"
            for name, rows in self.groups.items()
        )
        return f'{{"machine": {json.dumps(self.machine)},\n"groups": {{\n{groups}}}}}\n'
