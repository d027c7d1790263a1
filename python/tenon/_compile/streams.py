"""The random generators that a body makes and draws from, as rows that do the same in each call."""

import copy
import functools
import gc
import weakref
from typing import Any

from .._tenon import _Generator, _unpickle_generator
from . import rows


class Streams:
    """Numbers the generators as a call's objects: the arguments' first, and then the body's own."""

    def __init__(self, tape: list[rows.Row], objects: list[Any]) -> None:
        self._tape, self._objects = tape, objects
        self._numbers = weakref.WeakKeyDictionary[_Generator, int]()
        self._first_made = len(objects)
        self._returned: set[int] = set()

    def note_arguments(self, doubles: dict[int, Any]) -> None:
        self._numbers.update({x: i for i, x in doubles.items() if type(x) is _Generator})

    def note_made(self, generator: _Generator, state: tuple[int, int] | None) -> None:
        """Without a state, its seed came from the system."""
        make = functools.partial(_unpickle_generator, 1, state) if state else _Generator
        self._tape.append((rows.MAKE, 0, 0, make))
        self._numbers[generator] = len(self._objects)
        self._objects.append(None)

    def note_draw(self, generator: _Generator | None, count: int) -> None:
        number = self._numbers.get(generator, -1) if generator else -1
        held = (generator,) if generator and number < 0 else ()
        self._tape.append((rows.DRAW, count, number, *held))

    def row_of_result(self, generator: _Generator) -> rows.Row:
        number = self._numbers.get(generator)
        if number is None:
            return rows.CONSTANT, 0, 0, generator
        if number >= self._first_made:
            self._objects[number] = generator
            self._returned.add(number)
        return rows.OBJECT, number

    def any_outlives(self) -> bool:
        """Whether the program has kept one that the body made or was given, which a replay would
        not do again. Those that it has only returned are replaced by copies."""
        returned = {number: weakref.ref(self._objects[number]) for number in self._returned}
        for number in returned:
            self._objects[number] = copy.copy(self._objects[number])
        if self._numbers:
            gc.collect()  # so that garbage is not taken for state
        for number, reference in returned.items():
            self._objects[number] = reference() or self._objects[number]
        return bool(self._numbers)
