"""A call's arguments: their pattern, and the copy of them that the body is given."""

import copy
import weakref
from collections.abc import Callable, Hashable, Iterator, Mapping, MappingView, Sequence, Set
from typing import Any

from .._tenon import (
    Array,
    Joint,
    Segments,
    _alias_generator,
    _argument_of_segments,
    _Generator,
    _import_for_call,
    _parts_of_joint,
    _record_argument,
    _segments_of_argument,
)
from . import rows
from .floats import Tape

# The axis of a joint of flattened arrays, as the extension gives it.
FLAT = -(2**31)

# Other libraries' types that have been seen to be arrays, which a warm call then imports.
array_types: set[type] = set()

_PROTOCOLS = "__dlpack__", "__array__", "__array_interface__", "__array_struct__"
# Those that are equal only if no use tells them apart, and those for which repr does that.
_BY_EQUALITY = type(None), type(...), int, str, bytes
_BY_REPR = float, complex, slice, range, frozenset

Path = tuple[object, ...]


def is_foreign_array(x: object) -> bool:
    if isinstance(x, type | bytes | str):
        return False
    if any(hasattr(type(x), name) for name in _PROTOCOLS):
        return True
    try:
        memoryview(x).release()  # type: ignore[arg-type]
    except TypeError:
        return False
    return True


def sequence_maker(x: object) -> Callable[[Any], Any] | None:
    """What makes a list, tuple or named tuple like x from its items."""
    kind = type(x)
    if kind is list or kind is tuple:
        return kind
    return getattr(kind, "_make", None) if isinstance(x, tuple) else None


def has_attributes(x: object) -> bool:
    return type(x).__dictoffset__ != 0


def parts_of_dict(x: dict[Any, Any]) -> list[Any]:
    """Its keys and values in turn, and then a dict of its attributes if its type allows any."""
    parts = [item for pair in x.items() for item in pair]
    return [*parts, dict(vars(x))] if has_attributes(x) else parts


def dict_maker(x: dict[Any, Any]) -> Callable[[Any], Any]:
    """What makes a dict like x from such parts."""
    empty = copy.copy(x)
    empty.clear()
    if has_attributes(x):
        vars(empty).clear()

    def make(parts: Any) -> Any:
        made = copy.copy(empty)
        if len(parts) % 2:
            vars(made).update(parts[-1])
        for i in range(1, len(parts), 2):
            made[parts[i - 1]] = parts[i]
        return made

    return make


def _held_by(x: list[Any] | dict[Any, Any]) -> list[Any]:
    if isinstance(x, list):
        return x[:]
    pairs = [*x.items(), *(vars(x).items() if has_attributes(x) else ())]
    return [item for pair in pairs for item in pair]


def joint_maker(axis: int) -> Callable[[Any], Joint]:
    return lambda members: Joint(members, None if axis == FLAT else axis)


def name_of(path: Path) -> str:
    return f"{path[0]}" + "".join(f"[{step!r}]" for step in path[1:])


class Arguments:
    """Takes the arguments apart, in the order in which a warm call meets them."""

    def __init__(self, forget: Callable[[Any], None]) -> None:
        self.rows: list[rows.Row] = []
        self.arrays: list[Array] = []
        self.floats: list[tuple[Path, float]] = []
        self.objects: list[Any] = []
        self.plain: dict[Path, object] = {}  # what tells each plain value from another
        self.weak: dict[Path, weakref.ref[Any]] = {}
        self.copied: list[Path] = []
        self.lent: list[object] = []  # by other libraries, on a GPU
        self.learned = False
        self._forget = forget
        # To put them together again: a kind of row, what makes it or is it, and a count or the
        # number of its object.
        self._steps: list[tuple[int, Any, int]] = []
        self._containers: list[tuple[Path, Any, list[Any]]] = []
        self._paths: list[Path] = []

    def add(self, x: Any, path: Path) -> None:
        if type(x) is float:
            self.floats.append((path, x))
            self.rows.append((rows.FLOAT,))
            self._steps.append((rows.FLOAT, None, 0))
        elif self._is_array(x):
            self.rows.append((rows.ARRAY,))
            self._add_array(x, path)
        elif type(x) is Joint:
            members, axis = _parts_of_joint(x)
            self.rows.append((rows.JOINT, len(members), axis, Joint))
            self._open(joint_maker(axis), len(members), path)
            for member in members:
                self._add_array(member, path)
            self.lent.append(x)
        elif type(x) is Segments:
            self.rows.append((rows.SEGMENTS,))
            self.arrays.append(_argument_of_segments(x))
            self._steps.append((rows.SEGMENTS, None, len(self.objects)))
            self.objects.append(x)
        elif type(x) is _Generator:
            self.rows.append((rows.STREAM, 0, 0, _Generator))
            self._steps.append((rows.STREAM, x, len(self.objects)))
            self.objects.append(x)
        elif make := sequence_maker(x):
            self._add_sequence(x, make, path)
        elif isinstance(x, dict):
            self.rows.append((rows.DICT, len(x), has_attributes(x), type(x)))
            self._open(dict_maker(x), 2 * len(x) + has_attributes(x), path)
            for key, value in dict(x).items():
                self._add_key(key, path)
                self.add(value, (*path, key))
            if has_attributes(x):
                self.add(dict(vars(x)), (f"vars({name_of(path)})",))
        else:
            self._add_plain(x, path)

    def _is_array(self, x: object) -> bool:
        kind = type(x)
        if kind is Array or kind in array_types:
            return True
        if kind in (float, int, bool, str, list, tuple, dict) or not is_foreign_array(x):
            return False
        array_types.add(kind)
        self.learned = True
        return True

    def _open(self, make: Callable[[Any], Any], count: int, path: Path) -> None:
        self._steps.append((rows.BUILD, make, count))
        self._paths.append(path)

    def _add_array(self, x: Any, path: Path) -> None:
        if type(x) is not Array:
            given, (x, copied) = x, _import_for_call(x)
            self.copied += [path] if copied else []
            self.lent += [given] if x.device != "cpu" else []
        self.arrays.append(x)
        self._steps.append((rows.ARRAY, None, 0))

    def _add_sequence(self, x: Any, make: Callable[[Any], Any], path: Path) -> None:
        items = tuple(x)
        only_arrays = all(map(self._is_array, items))
        self.rows.append((rows.ARRAYS if only_arrays else rows.SEQUENCE, len(items), 0, type(x)))
        self._open(make, len(items), path)
        add = self._add_array if only_arrays else self.add
        for index, item in enumerate(items):
            add(item, (*path, index))

    def _add_key(self, key: Any, path: Path) -> None:
        """A key is looked up, so it stays what it is."""
        if type(key) is tuple or type(key) is float:
            self.rows.append((rows.REPR, 0, 0, type(key), repr(key)))
            self._steps.append((rows.CONSTANT, key, 0))
        else:
            self._add_plain(key, (*path, "a key"))

    def _add_plain(self, x: Any, path: Path) -> None:
        row: rows.Row
        if isinstance(x, Iterator | MappingView):
            raise TypeError(
                f"compile: {name_of(path)} is a {type(x).__name__}, whose items a later call"
                " could not compare; pass a list"
            )
        # A method cannot choose its `self`, whose items are state like its attributes.
        changes = isinstance(x, Sequence | Set | Mapping) and not isinstance(x, Hashable)
        if changes and path != ("self",):
            raise TypeError(
                f"compile: {name_of(path)} is a {type(x).__name__}, in which a later call would"
                " not see a change; pass a list, tuple, dict or frozenset"
            )
        if isinstance(x, _BY_EQUALITY + _BY_REPR):
            by_repr = isinstance(x, _BY_REPR)
            self.plain[path] = told = type(x), repr(x) if by_repr else x
            row = rows.REPR if by_repr else rows.EQUAL, 0, 0, *told
        elif type(x).__weakrefoffset__:
            self.objects.append(x)
            self.weak[path] = weakref.ref(x, self._forget)
            row = rows.WEAK, 0, 0, self.weak[path]
        else:
            self.objects.append(x)
            self.plain[path] = id(x)
            row = rows.SAME, 0, 0, x
        self.rows.append(row)
        self._steps.append((rows.CONSTANT, x, 0))

    def for_body(self, count: int, tape: Tape) -> tuple[list[Any], list[Array], dict[int, Any]]:
        """The `count` arguments with views and stand-ins in them; those views; and by number, what
        stands for each Segments and generator."""
        views = [_record_argument(x) for x in self.arrays]
        # One array that is given twice stays one object, as tied weights are.
        first: dict[int, Array] = {}
        given = [first.setdefault(id(x), view) for x, view in zip(self.arrays, views, strict=True)]
        stand_ins = [tape.argument(value) for _, value in self.floats]
        sources = iter(self._steps), iter(given), iter(stand_ins), iter(self._paths)
        doubles: dict[int, Any] = {}
        return [self._rebuild(*sources, doubles) for _ in range(count)], views, doubles

    def _rebuild(
        self,
        steps: Iterator[tuple[int, Any, int]],
        views: Iterator[Array],
        floats: Iterator[Any],
        paths: Iterator[Path],
        doubles: dict[int, Any],
    ) -> Any:
        kind, given, count = next(steps)
        if kind == rows.SEGMENTS:
            return doubles.setdefault(count, _segments_of_argument(next(views)))
        if kind == rows.STREAM:
            # Each place has its own alias, since a later call may fill them with other generators.
            return doubles.setdefault(count, _alias_generator(given))
        if kind != rows.BUILD:
            return (
                next(views) if kind == rows.ARRAY else next(floats) if kind == rows.FLOAT else given
            )
        path = next(paths)
        items = [self._rebuild(steps, views, floats, paths, doubles) for _ in range(count)]
        made = given(items)
        if isinstance(made, list | dict):
            self._containers.append((path, made, _held_by(made)))
        return made

    def check_containers(self) -> None:
        """Refuses a body that has left other items in a list or dict, and lets go of them all."""
        containers, self._containers = self._containers, []
        for path, made, before in containers:
            now = _held_by(made)
            if len(now) != len(before) or any(a is not b for a, b in zip(now, before, strict=True)):
                raise ValueError(
                    f"compile: the function has changed which items {name_of(path)} holds, which a"
                    " replay cannot do; write into the arrays, or return the new ones"
                )

    def hand_back(self) -> None:
        """Makes the lenders' streams wait for the work that the body has queued."""
        for x in self.lent:
            _parts_of_joint(x) if type(x) is Joint else _import_for_call(x)
