"""What the first call of a compiled function costs, beside JAX's compilation."""

import statistics

from . import programs
from .contestants import CONTESTANTS
from .model import Measurement, Row
from .race import Field, check, time_in_turn

SHAPES = 8
PROCESSES = 3  # a first call happens once in each


def first_calls(field: Field, name: str, row: Row, count: int) -> list[float]:
    """The seconds of the first calls in a new process. Each result is checked."""
    field.close(name)
    field["numpy"].ask(("load", row))
    field[name].ask(("load", row))
    seconds = []
    for _ in range(count):
        expected = field["numpy"].ask(("result", None))
        taken, found = field[name].ask(("timed_result",))
        check(row, name, found, expected)
        seconds.append(taken)
    return seconds


def added(field: Field, row: Row, count: int) -> dict[str, list[float]]:
    """What each first call takes beyond Tenon's plain call, or beyond JAX's own warm one."""
    runs = [first_calls(field, "tenon", row, count) for _ in range(PROCESSES)]
    cold = {
        "tenon": [statistics.median(call) for call in zip(*runs, strict=True)],
        "jax": first_calls(field, "jax", row, count),
    }
    field["tenon_plain"].ask(("load", row))
    warm = time_in_turn([field["tenon_plain"], field["jax"]])
    # A difference that is lost in the noise counts as a tenth of the call, not as nothing.
    return {
        CONTESTANTS[name].title: [max(call - usual, usual / 10) for call in cold[name]]
        for name, usual in zip(cold, warm, strict=True)
    }


def measure(field: Field) -> list[Measurement]:
    found = []
    first, later, adam = "GELU, first", "GELU, each new shape", programs.first_adam()
    if field.only in first or field.only in later:
        calls = added(field, programs.new_shapes(SHAPES), SHAPES)
        found.append(Measurement(first, {who: calls[who][0] for who in calls}))
        found.append(Measurement(later, {who: statistics.median(calls[who][1:]) for who in calls}))
    if field.only in adam.name:
        calls = added(field, adam, 1)
        found.append(Measurement(adam.name, {who: calls[who][0] for who in calls}))
    return found
