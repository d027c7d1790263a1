"""The groups without a peer: the machine's limits, the bounds of concat and split, and scaling."""

import json
import subprocess
from collections.abc import Callable

from .contestants import BOUND, CLONE, TENON
from .model import Input, Measurement, Row
from .race import CompareError, Field, time_in_turn

FMA_FLOPS = 96 << 20  # in one repeat of native/limits.c


def limits(field: Field) -> list[Measurement]:
    def seconds(operation: str, length: int) -> float:
        vector = Input((length,), values="ones")
        field["limits"].ask(("load", Row("", {"a": vector, "b": vector}, {"limits": operation})))
        return time_in_turn([field["limits"]])[0]

    found = []
    for side in (512, 4096):
        size = 4 * side**2
        rate = {"GB/s copied": round(size / seconds("copy", side**2) / 1e9, 1)}
        found.append(Measurement(f"memcpy of {size >> 20} MiB", {}, figures=rate))
    peak = {"GFLOP/s": round(FMA_FLOPS / seconds("fma", 1024) / 1e9, 1)}
    return [*found, Measurement("float32 FMA (float64 is half)", {}, figures=peak)]


def bounds(field: Field, device: str) -> list[Measurement]:
    """Concat and split beside their bounds, as the tenon command measures and checks them."""
    command = [str(field.build / "bin" / "tenon"), "bench", "--quick", "--json", "--device", device]
    done = subprocess.run([*command, "concat", "split"], stdout=subprocess.PIPE, check=False)
    if done.returncode:
        raise CompareError("tenon bench failed; see its message above")
    found = []
    clones: dict[float, Measurement] = {}
    for row in json.loads(done.stdout)["rows"]:
        call, clone = row["microseconds"] * 1e-6, row["clone_microseconds"] * 1e-6
        part = row["workload"].split("-")[0]
        name = f"{part} {row['arrays']:,} of {row['shape']}, {row['order']}, axis {row['axis']}"
        if row["clone_to_memcpy"]:
            size, allowed = row["kilobytes"], 1.3 * clone / row["clone_to_memcpy"] + 100e-9
            seconds = {TENON: clone, BOUND: allowed}
            clones[size] = Measurement(f"clone of {size:,.6g} kB", seconds, ("clone",))
        if row["of_bound"]:
            seconds = {TENON: call, CLONE: clone, BOUND: call / row["of_bound"]}
            found.append(Measurement(name, seconds, (part,)))
    found += [clones[size] for size in sorted(clones)]
    return [row for row in found if field.only in row.name]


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


def scaling(field: Field) -> list[Measurement]:
    found = []
    for name, least, inputs, source in SCALING:
        for n in (least, 10 * least, 100 * least) if field.only in name else ():
            # A new process has no freed memory in which a call could hide its needs.
            field.close()
            row = Row(f"{name}, n = {n:,}", inputs(n), {"tenon": source})
            memory = {"MB": round(field["tenon"].ask(("load", row), ("memory",)) / 1e6, 1)}
            [seconds] = time_in_turn([field["tenon"]])
            found.append(Measurement(row.name, {TENON: seconds}, figures=memory))
    return found
