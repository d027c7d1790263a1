"""The stand-in for a float argument, and the tape on which a recording notes what becomes of it."""

import math
import operator
from collections.abc import Callable
from threading import get_ident
from typing import Any

from .._tenon import Array, _record_argument
from . import rows


class Tape:
    """The rows that work out a call's floats, and the registers as they are in this call."""

    def __init__(self) -> None:
        self.rows: list[rows.Row] = []
        self.values: list[float] = []
        self.tied: set[int] = set()
        self.open, self.thread = True, get_ident()
        self._known: dict[tuple[object, ...], int] = {}
        self._inputs: dict[int, tuple[int, ...]] = {}
        self._scalars: dict[int, Array] = {}

    def argument(self, value: float) -> "StandIn":
        """Arguments take the first registers, in their order."""
        self.values.append(value)
        return StandIn(self, len(self.values) - 1)

    def register(self, key: tuple[object, ...], row: rows.Row, value: float) -> int:
        if key not in self._known:
            self._known[key] = len(self.values)
            self.values.append(value)
            self.rows.append(row)
        return self._known[key]

    def number(self, value: float) -> int:
        key = value.hex() if type(value) is float else value
        return self.register((type(value), key), (rows.NUMBER, 0, 0, value), value)

    def apply(self, function: Callable[..., Any], *inputs: int) -> Any:
        """What raises or is no float does so for these very values, which ties them."""
        value = None
        try:
            value = function(*(self.values[i] for i in inputs))
        finally:
            if type(value) is not float:
                for i in inputs:
                    self.tie(i)
        if type(value) is not float:
            return value
        row = rows.ARITHMETIC, inputs[0], inputs[1] if len(inputs) > 1 else -1, function
        result = self.register((function, *inputs), row, value)
        self._inputs[result] = inputs
        return StandIn(self, result)

    def tie(self, register: int) -> float:
        value = self.values[register]
        if self.open and register not in self.tied and type(value) is float:
            self.tied.add(register)
            self.rows.append((rows.TIE, register, 0, value))
        return value

    def scalar(self, register: int) -> Array:
        if register not in self._scalars:
            self._scalars[register] = _record_argument(self.values[register])
            self.rows.append((rows.SCALAR, register))
        return self._scalars[register]

    def behind_ties(self) -> set[int]:
        """The registers that are tied, or that one which is depends on."""
        found = set(self.tied)
        for register in reversed(self._inputs):
            if register in found:
                found.update(self._inputs[register])
        return found

    def close(self) -> None:
        self.open = False
        self._scalars.clear()


def _is_current(value: Any) -> bool:
    return type(value) is StandIn and value._tape.open and value._tape.thread == get_ident()


def _plain(value: Any) -> Any:
    return value._tape.tie(value._register) if type(value) is StandIn else value


def _arithmetic(function: Callable[..., Any]) -> tuple[Any, Any]:
    """An operator's method, and its reflection."""
    return (
        lambda self, other: self._combine(function, self, other),
        lambda self, other: self._combine(function, other, self),
    )


def _use(function: Callable[..., Any]) -> Any:
    """A method that uses the value. It leaves a Tenon array to take it, and so stays weak."""

    def use(self: "StandIn", *others: Any) -> Any:
        if others and type(others[0]) is Array:
            return NotImplemented
        return function(_plain(self), *map(_plain, others))

    return use


class StandIn:
    """A float that may differ from call to call. It is no subclass of float, whose value C code
    would read unseen. One that outlives its recording is a constant."""

    __slots__ = ("_register", "_tape")

    def __init__(self, tape: Tape, register: int) -> None:
        self._tape, self._register = tape, register

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return float

    def _operand(self) -> Array | float:
        """What Tenon's functions take in its place."""
        return self._tape.scalar(self._register) if _is_current(self) else float(self)

    def _combine(self, function: Callable[..., Any], left: Any, right: Any) -> Any:
        if type(right) is Array:
            return NotImplemented
        both = left, right
        if not all(type(x) in (float, int, bool) or _is_current(x) for x in both):
            return function(_plain(left), _plain(right))
        tape = self._tape
        registers = [x._register if type(x) is StandIn else tape.number(x) for x in both]
        return tape.apply(function, *registers)

    def __neg__(self) -> Any:
        return self._tape.apply(operator.neg, self._register) if _is_current(self) else -float(self)

    def __abs__(self) -> Any:
        return self._tape.apply(abs, self._register) if _is_current(self) else abs(float(self))

    def __pos__(self) -> "StandIn":
        return self

    def __getattr__(self, name: str) -> Any:
        getattr(0.0, name)  # a probe for what no float has ties nothing
        return getattr(_plain(self), name)

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return float, (_plain(self),)

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        import numpy as np

        return np.array(_plain(self), dtype=dtype)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        return getattr(ufunc, method)(*map(_plain, inputs), **options)

    def __float__(self) -> float:
        return self._tape.tie(self._register)

    __add__, __radd__ = _arithmetic(operator.add)
    __sub__, __rsub__ = _arithmetic(operator.sub)
    __mul__, __rmul__ = _arithmetic(operator.mul)
    __truediv__, __rtruediv__ = _arithmetic(operator.truediv)
    __floordiv__, __rfloordiv__ = _arithmetic(operator.floordiv)
    __mod__, __rmod__ = _arithmetic(operator.mod)
    __pow__, __rpow__ = _arithmetic(operator.pow)
    __divmod__, __rdivmod__ = _use(divmod), _use(lambda right, left: divmod(left, right))
    __eq__, __ne__, __hash__ = _use(operator.eq), _use(operator.ne), _use(hash)
    __lt__, __le__ = _use(operator.lt), _use(operator.le)
    __gt__, __ge__ = _use(operator.gt), _use(operator.ge)
    __bool__, __int__, __complex__ = _use(bool), _use(int), _use(complex)
    __str__, __repr__, __format__ = _use(str), _use(repr), _use(format)
    __round__, __trunc__ = _use(round), _use(math.trunc)
    __floor__, __ceil__ = _use(math.floor), _use(math.ceil)
