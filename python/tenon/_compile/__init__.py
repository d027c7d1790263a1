"""tenon.compile. The modules here run only while a function is recorded; python/src/compile serves
the calls after that."""

import functools
from collections.abc import Callable
from typing import Any, ParamSpec, Protocol, TypeVar, cast

from .._tenon import _Generator, _make_compiled
from .arguments import array_types
from .floats import StandIn
from .keeper import Keeper, current

_P = ParamSpec("_P")
_R = TypeVar("_R", covariant=True)


class Compiled(Protocol[_P, _R]):
    @property
    def recordings(self) -> int: ...
    def __call__(self, *args: _P.args, **kwargs: _P.kwargs) -> _R: ...
    def explain(self, *args: _P.args, **kwargs: _P.kwargs) -> str: ...
    def __get__(self, instance: object, owner: type | None = None) -> "Compiled[..., _R]": ...


def compile(function: Callable[_P, _R], /) -> Compiled[_P, _R]:
    """The function, recorded on its first call and then replayed with its steps fused.

    It gives the same results, writes and errors. Arrays and floats may differ from call to call;
    new shapes, dtypes or other values record anew. A replay does not run the body, so Python's own
    state and side effects are seen only while recording, and the body may not read an array's
    values. The result has `recordings`, their number, and `explain(*arguments)`.
    """
    if not callable(function):
        raise TypeError(f"compile: function must be callable, not {type(function).__name__}")
    keeper = Keeper(function)
    compiled = _make_compiled(keeper, keeper.patterns, array_types, StandIn)
    return cast("Compiled[_P, _R]", functools.update_wrapper(compiled, function))


class Bound:
    """A compiled method of one object."""

    def __init__(self, function: Any, instance: object) -> None:
        self.__func__, self.__self__ = function, instance

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self.__func__(self.__self__, *args, **kwargs)

    def explain(self, /, *args: Any, **kwargs: Any) -> Any:
        return self.__func__.explain(self.__self__, *args, **kwargs)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.__func__, name)

    def __reduce__(self) -> tuple[Any, ...]:
        return getattr, (self.__self__, self.__func__.__name__)


def note_generator(generator: _Generator, seeded: bool, state: tuple[int, int]) -> None:
    """The body has made a generator."""
    if current.attempt:
        current.attempt.streams.note_made(generator, state if seeded else None)


def note_draw(generator: _Generator | None, count: int) -> bool:
    """The extension has made the latest argument a part of that generator, or of a new seed's.
    Returns whether the generator is to advance."""
    if current.attempt:
        current.attempt.streams.note_draw(generator, count)
    return not (current.attempt and current.attempt.explains)
