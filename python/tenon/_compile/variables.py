"""The closure variables and globals of a function, which a recording is tied to by identity."""

import dis
import functools
from collections.abc import Iterator
from types import CodeType, FunctionType, MethodType
from typing import Any

from . import rows

# A row without its value.
Variable = tuple[int, int, int, Any, str]


def _global_names(code: CodeType) -> Iterator[str]:
    yield from (i.argval for i in dis.get_instructions(code) if i.opname.endswith("_GLOBAL"))
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _global_names(constant)


def variables_of(body: Any) -> list[Variable]:
    """Those of a function, or of the functions behind a method, a partial or a decorator."""
    if isinstance(body, MethodType):
        return variables_of(body.__func__)
    if isinstance(body, functools.partial):
        return variables_of(body.func)
    if not isinstance(body, FunctionType):
        call = type(body).__call__
        return variables_of(call) if isinstance(call, FunctionType) else []
    code = body.__code__
    cells = zip(body.__closure__ or (), code.co_freevars, strict=True)
    found: list[Variable] = [(rows.CELL, 0, 0, cell, name) for cell, name in cells]
    found += [
        (rows.GLOBAL, 0, 0, body.__globals__, name) for name in dict.fromkeys(_global_names(code))
    ]
    return found + (variables_of(body.__wrapped__) if hasattr(body, "__wrapped__") else [])


def with_value(variable: rows.Row) -> rows.Row:
    """The row of a variable as it is now."""
    kind, _, _, holder, name = place = variable[:5]
    try:
        return *place, holder.cell_contents if kind == rows.CELL else holder[name]
    except (ValueError, KeyError):
        return place


def is_rebound(row: rows.Row) -> bool:
    """Whether a variable is no longer as its row has it."""
    now = with_value(row)
    return len(now) != len(row) or now[-1] is not row[-1]


def is_outdated(row: rows.Row) -> bool:
    """Whether the row holds an object that its variable has lost. A plain value may return."""
    if row[0] not in (rows.CELL, rows.GLOBAL) or len(row) < 6:
        return False
    return not isinstance(row[5], int | float | str | None) and is_rebound(row)
