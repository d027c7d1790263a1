"""The groups without a peer: the machine's limits, the bounds of concat and split, and scaling."""

import json
import subprocess
from collections.abc import Callable

from .model import Input, Outcome, Row, Speed, Target
from .race import CompareError, Field, Worker, duration, time_in_turn

FMA_FLOPS = 96 << 20  # in one repeat of native/limits.c


def limits(field: Field) -> Outcome:
    def seconds(operation: str, length: int) -> float:
        vector = Input((length,), values="ones")
        field["limits"].ask(("load", Row("", {"a": vector, "b": vector}, {"limits": operation})))
        return time_in_turn([field["limits"]])[0]

    table = [["Limit", "Rate"]]
    for side in (512, 4096):
        size = 4 * side**2
        rate = size / seconds("copy", side**2) / 1e9
        table.append([f"memcpy of {size >> 20} MiB", f"{rate:.1f} GB/s copied"])
    peak = FMA_FLOPS / seconds("fma", 1024) / 1e9
    table.append(["float32 FMA (float64 is half)", f"{peak:.0f} GFLOP/s"])
    return Outcome(table)


def bounds(field: Field, device: str) -> Outcome:
    """Concat and split beside their bounds, as the tenon command measures and checks them."""
    command = [str(field.build / "bin" / "tenon"), "bench", "--quick", "--json", "--device", device]
    done = subprocess.run([*command, "concat", "split"], stdout=subprocess.PIPE, check=False)
    if done.returncode:
        raise CompareError("tenon bench failed; see its message above")
    outcome = Outcome([["Row", "Time", "Clone", "Bound", "Speed"]], beside="the bound")
    clones: dict[float, Speed] = {}
    for row in json.loads(done.stdout)["rows"]:
        call, clone = row["microseconds"] * 1e-6, row["clone_microseconds"] * 1e-6
        part = row["workload"].split("-")[0]
        name = f"{part} {row['arrays']:,} of {row['shape']}, {row['order']}, axis {row['axis']}"
        if row["clone_to_memcpy"]:
            ratio = 1.3 / row["clone_to_memcpy"] + 100e-9 / clone
            size = row["kilobytes"]
            clones[size] = Speed(f"clone of {size:,.6g} kB", ratio, "its bound", ("clone",))
        if row["of_bound"] and field.only in name:
            outcome.speeds.append(Speed(name, 1 / row["of_bound"], "its bound", (part,)))
            times = map(duration, (call, clone, call / row["of_bound"]))
            outcome.table.append([name, *times, f"{1 / row['of_bound']:.2f}x"])
    outcome.speeds += [clones[size] for size in sorted(clones) if field.only in clones[size].row]
    outcome.targets = [Target(part, worst=1) for part in ("concat", "split", "clone")]
    return outcome


def many(shape: tuple[int, ...]) -> Callable[[int], dict[str, Input]]:
    return lambda n: {"xs": Input(shape, count=n)}


def long(n: int) -> dict[str, Input]:
    return {"a": Input((n,), values="real")}


# A name, the least n, the inputs for an n, and Tenon's source.
SCALING: list[tuple[str, int, Callable[[int], dict[str, Input]], str]] = [
    ("concat of n arrays", 1000, many((1, 32)), "xp.concat(xs)"),
    ("concat of n arrays, axis 1", 1000, many((8, 4)), "xp.concat(xs, axis=1)"),
    ("padding of n rows", 1000, many((-60,)), "xp.stack_padded(xs)"),
    ("concat of two of n", 200_000, long, "xp.concat([a, a])"),
    ("add of n", 200_000, long, "a + a"),
    ("sum of n", 200_000, long, "xp.sum(a)"),
    ("cumsum of n", 200_000, long, "xp.cumulative_sum(a)"),
    ("sort of n", 50_000, long, "xp.sort(a)"),
    ("argsort of n", 50_000, long, "xp.argsort(a)"),
]


def scaling(field: Field) -> Outcome:
    table = [["Row", "n", "Time", "Growth", "Memory"]]
    for name, least, inputs, source in SCALING:
        before = 0.0
        for n in (least, 10 * least, 100 * least) if field.only in name else ():
            # A new process has no freed memory in which a call could hide its needs.
            worker = Worker("tenon", field.build, field.threads)
            try:
                memory = worker.ask(("load", Row(name, inputs(n), {"tenon": source})), ("memory",))
                [seconds] = time_in_turn([worker])
            finally:
                worker.close()
            growth = f"{seconds / before:.1f}x" if before else ""
            table.append([name, f"{n:,}", duration(seconds), growth, f"{memory / 1e6:.1f} MB"])
            before = seconds
    return Outcome(table)
