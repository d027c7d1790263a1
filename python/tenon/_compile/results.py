"""What a body returns, as rows from which each call builds its own."""

import weakref
from collections.abc import Iterator, Sequence
from typing import Any

from .._tenon import Array, Joint, _parts_of_joint
from . import rows
from .arguments import Arguments, dict_maker, is_foreign_array, joint_maker, sequence_maker
from .floats import StandIn, Tape


class Results:
    """Takes a returned value apart. `views` stood for the arguments' arrays."""

    def __init__(self, arguments: Arguments, views: list[Array], tape: Tape) -> None:
        self.rows: list[rows.Row] = []
        self.arrays: list[Array] = []
        self._tape = tape
        self._given = {id(x): (rows.ARGUMENT, i) for i, x in enumerate(views)}
        self._given |= {id(x): (rows.OBJECT, i) for i, x in enumerate(arguments.objects)}

    def add(self, x: Any) -> None:
        items: Sequence[Any] = ()
        if id(x) in self._given:
            self.rows.append(self._given[id(x)])
        elif type(x) is Array:
            self.rows.append((rows.RESULT, len(self.arrays)))
            self.arrays.append(x)
        elif type(x) is StandIn:
            own = x._tape is self._tape
            self.rows.append(
                (rows.REGISTER, x._register) if own else (rows.CONSTANT, 0, 0, float(x))
            )
        elif type(x) is Joint:
            items, axis = _parts_of_joint(x)
            self.rows.append((rows.BUILD, len(items), 0, joint_maker(axis)))
        elif make := sequence_maker(x):
            items = x
            self.rows.append((rows.BUILD, len(items), 0, make))
        elif isinstance(x, dict):
            items = [item for pair in x.items() for item in pair]
            self.rows.append((rows.BUILD, len(items), 0, dict_maker(x)))
        elif is_foreign_array(x) and type(x).__weakrefoffset__:
            self.rows.append((rows.WEAK, 0, 0, weakref.ref(x)))
        else:
            self.rows.append((rows.CONSTANT, 0, 0, x))
        for item in items:
            self.add(item)

    def finish(self) -> list[rows.Row]:
        """The rows, once the returned value is gone. Another library's array must outlive that."""
        if any(row[0] == rows.WEAK and row[3]() is None for row in self.rows):
            raise ValueError(
                "compile: the function returns a new array of another library, which a replay"
                " would not compute again; return Tenon's, and convert it outside the function"
            )
        return [(rows.CONSTANT, 0, 0, r[3]()) if r[0] == rows.WEAK else r for r in self.rows]


def build(steps: Iterator[rows.Row], sources: dict[int, Sequence[Any]]) -> Any:
    """The first call's value. `sources` has the values of each kind of row that numbers them."""
    kind, number, *rest = next(steps)
    if kind == rows.BUILD:
        return rest[1]([build(steps, sources) for _ in range(number)])
    return rest[1] if kind == rows.CONSTANT else sources[kind][number]
