"""Records a function's body, and keeps the tables that warm calls follow."""

import contextlib
import gc
import inspect
import itertools
import threading
import warnings
import weakref
from collections import Counter
from collections.abc import Callable
from typing import Any

from .._tenon import (
    Array,
    _describe_recording,
    _is_recording,
    _make_table,
    _record,
    _recording_limits,
)
from . import results, rows
from .arguments import Arguments, Path, array_types, name_of
from .floats import Tape
from .streams import Streams
from .variables import is_outdated, is_rebound, variables_of, with_value

MOST_RECORDINGS, MOST_BYTES = _recording_limits()
# Recordings that one value has caused before the program is warned.
PATIENCE = 8


class _Current(threading.local):
    attempt: "Attempt | None" = None


current = _Current()


class Attempt:
    """One run of a body while it is recorded."""

    def __init__(
        self, keeper: "Keeper", values: tuple[Any, ...], keywords: tuple[str, ...]
    ) -> None:
        self.keeper, self.keywords, self.count = keeper, keywords, len(values)
        self.tape = Tape()
        self.variables = [with_value(variable) for variable in keeper.variables]
        self.included = {keeper}
        self.returned: list[rows.Row] = []
        self.is_second = self.explains = False
        self.arguments = Arguments(keeper.forgetter())
        positional = len(values) - len(keywords)
        self.arguments.rows.append((rows.CALL, positional, len(keywords), keywords))
        names = [
            *keeper.names[:positional],
            *(f"argument {i + 1}" for i in range(len(keeper.names), positional)),
            *keywords,
        ]
        for name, value in zip(names, values, strict=True):
            self.arguments.add(value, (name,))
        self.streams = Streams(self.tape.rows, self.arguments.objects)

    def _run_body(self) -> list[Array]:
        values, views, doubles = self.arguments.for_body(self.count, self.tape)
        self.streams.note_arguments(doubles)
        found = results.Results(self.arguments, views, doubles, self.tape, self.streams)
        found.add(self.keeper.run_plainly(tuple(values), self.keywords))
        self.arguments.check_containers()
        self.returned = found.finish()
        return found.arrays

    def _run(self) -> list[Array]:
        arrays = self._run_body()
        if self.is_second:
            gc.collect()  # so that garbage is not taken for state
        return arrays

    def record(self, previous: object, explains: bool) -> tuple[object, tuple[Array, ...]]:
        self.is_second, self.explains = previous is not None, explains
        current.attempt = self
        try:
            return _record(self._run, previous, explains)
        except ValueError as error:
            if self.arguments.copied and "read-only" in str(error):
                names = ", ".join(map(name_of, self.arguments.copied))
                error.args = (
                    f"{error}; a write to what had to be copied on import ({names}) would be lost",
                )
            raise
        finally:
            current.attempt = None
            self.tape.close()
            self.arguments.hand_back()

    def tied_floats(self) -> dict[Path, object]:
        tied = self.tape.behind_ties()
        return {
            path: value.hex() for i, (path, value) in enumerate(self.arguments.floats) if i in tied
        }


def _forget_dead(patterns: list[Any]) -> None:
    for pattern in list(patterns):
        if any(row[0] == rows.WEAK and row[3]() is None for row in pattern.rows):
            with contextlib.suppress(ValueError):
                patterns.remove(pattern)


class Keeper:
    """All that one compiled function knows. The extension reads `patterns`, newest first."""

    def __init__(self, body: Callable[..., Any]) -> None:
        self.body = body
        self.variables = variables_of(body)
        self.patterns: list[Any] = []
        self.names: list[str] = []
        with contextlib.suppress(TypeError, ValueError):
            parameters = inspect.signature(body).parameters.values()
            self.names = [p.name for p in parameters if p.kind <= p.POSITIONAL_OR_KEYWORD]
        self._dropped: dict[Any, object] = {}  # by pattern
        self._keeping: set[Any] = set()  # the patterns whose latest call has kept a generator
        self._latest: dict[Path, object] = {}
        self._latest_weak: dict[Path, weakref.ref[Any]] = {}
        self._causes: Counter[Path] | None = Counter()

    def __repr__(self) -> str:
        return f"tenon.compile({self.body!r})"

    @property
    def recordings(self) -> int:
        return sum(len(pattern.payload) for pattern in list(self.patterns))

    def forgetter(self) -> Callable[[Any], None]:
        """What drops the recordings for an argument once that is gone, and all that they hold."""
        own = weakref.ref(self)

        def forget(_: Any) -> None:
            if keeper := own():
                _forget_dead(keeper.patterns)
                keeper._drop_unlisted()

        return forget

    def run_plainly(self, values: tuple[Any, ...], keywords: tuple[str, ...] | None) -> Any:
        positional = len(values) - len(keywords or ())
        return self.body(
            *values[:positional], **dict(zip(keywords or (), values[positional:], strict=True))
        )

    def run_inside(self, values: tuple[Any, ...], keywords: tuple[str, ...] | None, _: None) -> Any:
        attempt = current.attempt
        if attempt and self not in attempt.included:
            attempt.included.add(self)
            attempt.variables += map(with_value, self.variables)
        return self.run_plainly(values, keywords)

    def explain(self, /, *args: Any, **kwargs: Any) -> str:
        """The steps of a call with these arguments, as text: what is fused, what is not, and why.

        It runs the body, but writes to no argument, and keeps no recording.
        """
        if _is_recording():
            raise ValueError("explain: it cannot be called inside a compiled function")
        attempt = Attempt(self, (*args, *kwargs.values()), tuple(kwargs))
        text = _describe_recording(attempt.record(None, explains=True)[0])[2]
        return text + "".join(
            f"the value of {name_of(path)} was used, so each new one records anew\n"
            for path in attempt.tied_floats()
        )

    def record(
        self, values: tuple[Any, ...], keywords: tuple[str, ...] | None, pattern: Any
    ) -> Any:
        """Serves a call that no recording suits. `pattern` is the one that it matches, or None."""
        attempt = Attempt(self, values, keywords or ())
        arguments = attempt.arguments
        if arguments.learned and self.patterns:
            return array_types
        self._warn_of_repeats(attempt)
        recording, arrays = attempt.record(self._dropped.get(pattern), explains=False)
        self._latest = self._latest | attempt.tied_floats()
        if pattern is None:
            pattern = _make_table(arguments.rows, [])
            self.patterns.insert(0, pattern)
        self._dropped[pattern] = recording
        if _describe_recording(recording)[0]:
            self._dropped.pop(pattern, None)
            # A replay would not rebind a variable, so a body that does must run again.
            if not any(map(is_rebound, attempt.variables)) and not self._keeps(attempt, pattern):
                steps = [*attempt.variables, *attempt.tape.rows, (rows.REPLAY, len(arrays))]
                pattern.payload.insert(0, _make_table(steps + attempt.returned, recording))
        self._make_room(pattern)
        sources: dict[int, Any] = {
            rows.RESULT: arrays,
            rows.ARGUMENT: arguments.arrays,
            rows.REGISTER: attempt.tape.values,
            rows.OBJECT: arguments.objects,
        }
        return results.build(iter(attempt.returned), sources)

    def _keeps(self, attempt: Attempt, pattern: Any) -> bool:
        """Whether the body has kept a generator for later. Like an array, it may do so once."""
        if not attempt.streams.any_outlives():
            self._keeping.discard(pattern)
            return False
        if pattern in self._keeping:
            raise ValueError(
                "compile: the function keeps an argument's generator, or a new one, in each call,"
                " which a replay cannot do; keep it outside the function, or return it"
            )
        self._keeping.add(pattern)
        return True

    def _drop_unlisted(self) -> None:
        self._keeping.intersection_update(list(self.patterns))
        for pattern in self._dropped.keys() - set(self.patterns):
            self._dropped.pop(pattern, None)

    def _make_room(self, newest: Any) -> None:
        """Drops what has not served for longest, and what holds a variable's former array."""
        count = size = 0
        for pattern in list(self.patterns):
            kept = []
            for entry in list(pattern.payload):
                own = _describe_recording(entry.payload)[1]
                fits = count == 0 or (count < MOST_RECORDINGS and size + own <= MOST_BYTES)
                if fits and not any(map(is_outdated, _variable_rows(entry))):
                    kept.append(entry)
                    count, size = count + 1, size + own
            pattern.payload[:] = kept
        wanted = [p for p in self.patterns if p.payload or p is newest or p in self._dropped]
        self.patterns[:] = wanted[: 2 * MOST_RECORDINGS]
        self._drop_unlisted()

    def _warn_of_repeats(self, attempt: Attempt) -> None:
        """Counts the recordings that differ from the one before in a single value.

        Another object counts only if the one before is gone, or no recording is to spare: each
        layer of a model may well have its own.
        """
        # Other threads may be here too, so no dict is changed once it is shared.
        variables: dict[Path, object] = {(row[4],): id(row[-1]) for row in attempt.variables}
        now = attempt.arguments.plain | variables
        before, causes, self._latest = self._latest, self._causes, now
        now = now | {path: value.hex() for path, value in attempt.arguments.floats}
        changed = [path for path, value in before.items() if now.get(path, value) != value]
        objects, self._latest_weak = self._latest_weak, attempt.arguments.weak
        is_full = self.recordings >= MOST_RECORDINGS
        changed += [
            path
            for path, reference in attempt.arguments.weak.items()
            if (old := objects.get(path, reference)()) is None
            or (is_full and old is not reference())
        ]
        if causes is None or len(changed) != 1:
            return
        causes[changed[0]] += 1
        if causes[changed[0]] == PATIENCE:
            self._causes = None
            name = getattr(self.body, "__name__", "a compiled function")
            advice = (
                "it counts by identity, so pass what it holds in a named tuple or dict"
                if changed[0] in attempt.arguments.weak
                else "pass it as an array, or as a float that is used only in arithmetic"
            )
            warnings.warn(
                f"{name} is recorded anew for each value of {name_of(changed[0])}; {advice}",
                RuntimeWarning,
                stacklevel=3,
            )


def _variable_rows(entry: Any) -> Any:
    return itertools.takewhile(lambda row: row[0] in (rows.CELL, rows.GLOBAL), entry.rows)
