"""What a body returns, as rows from which each call builds its own."""

import sys
from collections.abc import Iterator, Sequence
from typing import Any

from .._tenon import (
    Array,
    Joint,
    Segments,
    _argument_of_segments,
    _Generator,
    _parts_of_joint,
    _segments_of_argument,
)
from . import rows
from .arguments import (
    Arguments,
    dict_maker,
    is_foreign_array,
    joint_maker,
    parts_of_dict,
    sequence_maker,
)
from .floats import StandIn, Tape
from .streams import Streams


def _is_value(x: Any) -> bool:
    """Whether all calls may share x. Hashing it ties the floats in it, and fails on an array."""
    parts = (x.start, x.stop, x.step) if type(x) is slice else (x,)
    try:
        hash(parts)
    except TypeError:
        return False
    hashing: object = type(x).__hash__
    return hashing is not object.__hash__


class Results:
    """Takes a returned value apart. `views` stood for the arguments' arrays, and `doubles` for
    some of their objects."""

    def __init__(
        self,
        arguments: Arguments,
        views: list[Array],
        doubles: dict[int, Any],
        tape: Tape,
        streams: Streams,
    ) -> None:
        self.rows: list[rows.Row] = []
        self.arrays: list[Array] = []
        self._tape, self._streams = tape, streams
        self._others: dict[int, Any] = {}  # by id, which is all that their rows have so far
        self._given = {id(x): (rows.ARGUMENT, i) for i, x in enumerate(views)}
        self._given |= {
            id(doubles.get(i, x)): (rows.OBJECT, i) for i, x in enumerate(arguments.objects)
        }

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
        elif type(x) is Segments:
            items = [_argument_of_segments(x)]
            self.rows.append((rows.BUILD, 1, 0, lambda parts: _segments_of_argument(*parts)))
        elif type(x) is _Generator:
            self.rows.append(self._streams.row_of_result(x))
        elif make := sequence_maker(x):
            items = x
            self.rows.append((rows.BUILD, len(items), 0, make))
        elif isinstance(x, dict):
            items = parts_of_dict(x)
            self.rows.append((rows.BUILD, len(items), 0, dict_maker(x)))
        elif _is_value(x):
            self.rows.append((rows.CONSTANT, 0, 0, x))
        else:
            self.rows.append((rows.SAME, id(x)))
            self._others[id(x)] = x
        for item in items:
            self.add(item)

    def finish(self) -> list[rows.Row]:
        """The rows, once the returned value is gone. Any other object must outlive that, since
        every replay returns the same one."""
        others = self._others | {0: object()}
        self._others.clear()
        for key in filter(None, others):
            if sys.getrefcount(others[key]) == sys.getrefcount(others[0]):
                _refuse_new(others[key])
        return [(rows.CONSTANT, 0, 0, others[r[1]]) if r[0] == rows.SAME else r for r in self.rows]


def _refuse_new(x: object) -> None:
    if is_foreign_array(x):
        raise ValueError(
            "compile: the function returns a new array of another library, which a replay"
            " would not compute again; return Tenon's, and convert it outside the function"
        )
    raise TypeError(
        f"compile: the function returns a new {type(x).__name__}, which a replay would not make"
        " again; return its parts in a list, tuple, named tuple or dict"
    )


def build(steps: Iterator[rows.Row], sources: dict[int, Sequence[Any]]) -> Any:
    """The first call's value. `sources` has the values of each kind of row that numbers them."""
    kind, number, *rest = next(steps)
    if kind == rows.BUILD:
        return rest[1]([build(steps, sources) for _ in range(number)])
    return rest[1] if kind == rows.CONSTANT else sources[kind][number]
