"""NumPy's dispatch protocols, through which Dask computes on its chunks.

A NumPy function that has a twin in Tenon runs in Tenon, on the arrays' device. Any other runs in
NumPy on the memory of CPU arrays, and is refused for a GPU's. So does a call on the CPU that the
twin would answer differently, or refuses. Either way, arrays come back as Tenon arrays.
"""

import functools
import inspect
import operator
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from . import _precedents
from . import _tenon as tn
from ._agreement import LISTS, NDARRAYS, function_agrees, is_importable, leaves, traps, ufunc_agrees
from ._tenon import Array, Device
from ._twins import FUNCTIONS, UFUNC_NAMES
from ._twins_at import COMBINERS, at_agrees, combine_at
from ._twins_composed import COMPOSED, composed_agrees, with_scalar
from ._twins_fft import FFT, fft_agrees
from ._twins_linalg import LINALG, LINALG_OPERANDS, linalg_agrees, with_scalars

_signature = functools.cache(inspect.signature)
_CPU, _BFLOAT16 = Device("cpu"), tn.DType("bfloat16")
_REFUSALS = TypeError, ValueError, IndexError, OverflowError
_MAY_BE_LISTS = {"a", "b", "condition", "x", "y", "indices", "repeats", "weights"}


class AxisError(np.exceptions.AxisError, tn.AxisError):
    """What a NumPy function raises for a Tenon array: it is caught as either library's."""


def to_numpy(x: Array, dtype: Any, copy: bool | None) -> Any:
    if x.device != "cpu":
        raise TypeError(f'NumPy cannot read an array on {x.device}; move it with to_device("cpu")')
    if x.dtype == "bfloat16":
        raise TypeError("NumPy has no bfloat16; convert the array with astype(tenon.float32)")
    return np.asarray(memoryview(x), dtype=dtype, copy=copy)


def _map(function: Callable[[Any], Any], value: Any) -> Any:
    """Applies a function to the leaves of nested lists, tuples and dicts."""
    if type(value) is dict:
        return {key: _map(function, item) for key, item in value.items()}
    if not isinstance(value, list | tuple):
        return function(value)
    rebuild = getattr(value, "_make", list if isinstance(value, list) else tuple)
    return rebuild(_map(function, item) for item in value)


def _bring(device: Device, operands: Any) -> Any:
    """Uploads the NumPy arrays and scalars among the operands of a call on a GPU."""

    def upload(value: Any) -> Any:
        hosted = is_importable(value) or isinstance(value, np.number | np.bool)
        return tn.asarray(value, device=device) if hosted else value

    return operands if device is _CPU else _map(upload, operands)


def _run_in_numpy(
    function: Callable[..., Any], device: Device, args: Sequence[Any], kwargs: Mapping[str, Any]
) -> Any:
    originals: dict[int, Any] = {}

    def lower(value: Any) -> Any:
        lowered = to_numpy(value, None, None) if isinstance(value, Array) else value
        if isinstance(value, tn.DType):
            lowered = np.dtype(value)
        originals[id(lowered)] = value
        return lowered

    def lift(value: Any) -> Any:
        if not is_importable(value):
            return value
        original = originals.get(id(value))
        if isinstance(original, Array) or (original is not None and "out" in kwargs):
            return original
        return tn.asarray(value, device=device)

    try:
        args, kwargs = _map(lower, tuple(args)), _map(lower, dict(kwargs))
    except ValueError as error:  # inside a compiled function
        name = getattr(function, "__self__", function).__name__  # a ufunc's method, or a function
        raise ValueError(f"{name} would run in NumPy: {error}") from None
    return _map(lift, function(*args, **kwargs))


def _is_foreign_type(kind: type) -> bool:
    """Whether a type that takes part in the dispatch is one that no twin may be given."""
    return kind is not Array and kind not in NDARRAYS


def _can_serve(kind: type, protocol: str) -> bool:
    """Whether a foreign type has its own way to serve a call. A masked array or a matrix has only
    NumPy's, which declines whenever a Tenon array takes part."""
    return getattr(kind, protocol) is not getattr(np.ndarray, protocol)


def _suits_numpy(values: Iterable[Any]) -> bool:
    """Whether NumPy can read all the arrays and dtypes among a call's arguments."""
    for x in leaves(values):
        if type(x) is Array:
            if x.device is not _CPU or x.dtype is _BFLOAT16:
                return False
        elif x is _BFLOAT16 or (type(x) is str and x == "bfloat16"):
            return False
    return True


def _stand_aside(
    function: Callable[..., Any], device: Device, args: Sequence[Any], kwargs: Mapping[str, Any]
) -> Any:
    """NumPy's answer in place of a twin's, which is a 0-d array where NumPy's is a scalar."""
    try:
        result = _run_in_numpy(function, device, args, kwargs)
    except np.exceptions.AxisError as error:
        raise AxisError(*error.args) from None
    if isinstance(result, np.number | np.bool) and result.dtype.char not in "gGm":
        return tn.asarray(result, device=device, copy=True)
    return result


def _as_array(value: Any, device: Device, numbers: bool = False) -> Any:
    """A list, and with `numbers` a Python number, as the array that NumPy would make of it."""
    if isinstance(value, LISTS) or (numbers and value.__class__ in (bool, int, float, complex)):
        return tn.asarray(value, device=device)
    return value


def _operands_as_arrays(function: Any, arguments: dict[str, Any], device: Device) -> bool:
    """Converts them in place, and says whether there were any to convert."""
    converted = False
    for name in arguments.keys() & _MAY_BE_LISTS:
        given = arguments[name]
        arguments[name] = _as_array(given, device, numbers=name in ("a", "b"))
        converted |= arguments[name] is not given
    if isinstance(given := arguments.get("arrays"), LISTS):
        arguments["arrays"] = [_as_array(x, device, function is np.stack) for x in given]
        converted |= any(map(operator.is_not, arguments["arrays"], given))
    return converted


def serve_function(
    x: Array,
    function: Callable[..., Any],
    types: Collection[type],
    args: Sequence[Any],
    kwargs: Mapping[str, Any],
) -> Any:
    twin = FUNCTIONS.get(function) or FFT.get(function)
    key = _precedents.key_of(function, args, kwargs, ufunc=False) if twin else None
    if (known := _precedents.find(key)) and not traps():
        try:
            return known(*args, **kwargs)
        except _REFUSALS:
            pass  # NumPy gets its turn below
    foreign = [kind for kind in types if _is_foreign_type(kind)]
    if any(_can_serve(kind, "__array_function__") for kind in foreign):
        return NotImplemented
    if function in LINALG:
        return _serve_linalg(function, x.device, args, kwargs)
    if function in COMPOSED and not foreign:
        return _serve_composed(function, x.device, args, kwargs)
    if function is np.result_type:
        return function(*(np.dtype(x.dtype) if isinstance(x, Array) else x for x in args))
    if foreign or not twin:
        return _run_in_numpy(function, x.device, args, kwargs)
    try:
        arguments = _signature(twin).bind(*args, **kwargs).arguments
    except TypeError:  # an option that the twin lacks
        return _run_in_numpy(function, x.device, args, kwargs)

    out = arguments.get("out")
    has_choice = _suits_numpy(arguments.values())
    agrees = fft_agrees if function in FFT else function_agrees
    try:
        converted = _operands_as_arrays(function, arguments, x.device)
        if has_choice and agrees(function, arguments):
            if not converted:
                _precedents.remember(key, twin)
            return twin(**arguments)
        if not has_choice:
            # What is written to a copy of `out` would be lost.
            placed = _bring(x.device, arguments | {"out": None})
            return twin(**{name: out if name == "out" else placed[name] for name in arguments})
    except _REFUSALS as error:
        if not has_choice and isinstance(error, tn.AxisError):
            raise AxisError(str(error)) from None
        if not has_choice:
            raise
    if function in FFT:  # some of which return another array than `out`
        return _stand_aside(function, x.device, (), arguments)
    result = _stand_aside(function, x.device, args, kwargs)
    return result if out is None else out


def _serve_linalg(
    function: Callable[..., Any], device: Device, args: Sequence[Any], kwargs: Mapping[str, Any]
) -> Any:
    """Unlike the other twins, these give a single number as NumPy's scalar if NumPy could run."""
    twin = LINALG[function]
    # NumPy has checked the call against the same signature.
    arguments = dict(zip(_signature(twin).parameters, args, strict=False), **kwargs)
    has_choice = _suits_numpy(arguments.values()) and not tn._is_recording()
    try:
        if not has_choice or linalg_agrees(function, arguments):
            for name in arguments.keys() & LINALG_OPERANDS:
                if type(arguments[name]) is not Array:
                    arguments[name] = tn.asarray(arguments[name], device=device)
            result = twin(**arguments)
            return with_scalars(function, result) if has_choice else result
    except _REFUSALS as error:
        if not has_choice and isinstance(error, tn.AxisError):
            raise AxisError(str(error)) from None
        if not has_choice:
            raise
    return _run_in_numpy(function, device, args, kwargs)


def _serve_composed(
    function: Callable[..., Any], device: Device, args: Sequence[Any], kwargs: Mapping[str, Any]
) -> Any:
    """These too give NumPy's scalar for a single number, if NumPy could run."""
    twin = COMPOSED[function]
    key = _precedents.key_of(function, args, kwargs, ufunc=False)
    known = _precedents.find(key)
    has_choice = (known or _suits_numpy([*args, *kwargs.values()])) and not tn._is_recording()
    try:
        if not has_choice:
            return twin(device, *args, **kwargs)
        if not traps() and (known or composed_agrees(function, args, kwargs)):
            if not known:
                _precedents.remember(key, twin)
            return with_scalar(function, twin(device, *args, **kwargs))
    except NotImplementedError:
        pass  # an option that the twin lacks
    except _REFUSALS as error:
        if not has_choice and isinstance(error, tn.AxisError):
            raise AxisError(str(error)) from None
        if not has_choice:
            raise
    return _run_in_numpy(function, device, args, kwargs)


def _kind_of(operand: Any) -> str | type:
    """The name of an operand's dtype, or the type of a number that NumPy takes as weak."""
    if type(operand) in (int, float, complex):
        return type(operand)
    return (operand.dtype if isinstance(operand, Array) else tn.result_type(operand)).name


def _find_casts(
    ufunc: Any, twin: Any, kinds: tuple[Any, ...], out: Any, dtype: Any
) -> tuple[Any, ...]:
    """The dtype to which each input must be cast, or None, for the twin to compute as NumPy does.
    It raises what NumPy would for these dtypes."""
    if "bfloat16" in (*kinds, out, dtype):
        return (dtype,) * len(kinds)
    given = tuple(np.dtype(kind) if isinstance(kind, str) else kind for kind in (*kinds, out))
    options = {"signature": (*[None] * len(kinds), dtype)} if dtype else {}
    *loop, result = ufunc.resolve_dtypes(given, **options)
    samples = [
        tn.empty((0, 0), dtype=k, device="cpu") if isinstance(k, str) else k() for k in kinds
    ]
    return (None,) * len(kinds) if not dtype and twin(*samples).dtype == result else tuple(loop)


_casts = functools.lru_cache(maxsize=1024)(_find_casts)


def _call_twin(
    ufunc: Any, twin: Any, inputs: list[Any], out: Any, dtype: Any, device: Device, key: Hashable
) -> Any:
    """With a key, it leaves a precedent if the twin needs nothing done for it."""
    casts = _casts(
        ufunc,
        twin,
        tuple(map(_kind_of, inputs)),
        None if out is None else _kind_of(out),
        None if dtype is None else tn.DType(dtype).name,
    )
    inputs = [
        x if cast is None else tn.asarray(x, dtype=cast, device=device)
        for x, cast in zip(_bring(device, inputs), casts, strict=True)
    ]
    if ufunc is np.power and tn.result_type(*inputs).kind == "i":
        exponent = inputs[1]
        if exponent < 0 if isinstance(exponent, int) else tn.any(tn.less(exponent, 0)):
            raise ValueError("power: an integer cannot be raised to a negative integer power")
    elif dtype is None and all(cast is None for cast in casts):
        _precedents.remember(key, twin)
    return twin(*inputs, out=out)


def _serve_at(ufunc: Any, a: Array, subscript: Any, values: Any) -> None:
    has_choice = _suits_numpy(
        [a, values, *(subscript if type(subscript) is tuple else [subscript])]
    )
    try:
        if not has_choice or at_agrees(ufunc, a, subscript, values):
            return combine_at(ufunc, a, subscript, values)
    except _REFUSALS:
        if not has_choice or tn._is_recording():
            raise
    _stand_aside(ufunc.at, a.device, (a, subscript, values), {})


def serve_ufunc(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    ufunc, method, *given = args
    key = _precedents.key_of((ufunc, method), given, kwargs, ufunc=True)
    if (known := _precedents.find(key)) and not traps():
        try:
            return known(*given, out=kwargs["out"][0]) if "out" in kwargs else known(*given)
        except _REFUSALS:
            pass  # NumPy gets its turn below
    function = getattr(ufunc, method)
    operands = [*given, *kwargs.get("out", ())]
    foreign = [
        k for k in map(type, operands) if _is_foreign_type(k) and hasattr(k, "__array_ufunc__")
    ]
    if any(_can_serve(kind, "__array_ufunc__") for kind in foreign):
        return NotImplemented
    if (
        method == "at"
        and ufunc in COMBINERS
        and not foreign
        and type(given[0]) is Array
        and len(given) == 3
    ):
        return _serve_at(ufunc, *given)
    device = next((x.device for x in operands if isinstance(x, Array)), _CPU)
    name = ufunc.__name__
    twin = getattr(tn, UFUNC_NAMES.get(name, name), None)
    # Dask sums the blocks of a matrix product with a dtype.
    options = {"out", "dtype"} if ufunc is np.add else {"out"}
    if not (
        twin
        and not foreign
        and getattr(np, name, None) is ufunc
        and method == "__call__"
        and set(kwargs) <= options
    ):
        return _run_in_numpy(function, device, given, kwargs)

    out, dtype = kwargs.get("out", [None])[0], kwargs.get("dtype")
    has_choice = _suits_numpy([operands, dtype])
    try:
        inputs = [_as_array(x, device) for x in given]
        if not has_choice or ufunc_agrees(ufunc, inputs, out):
            as_given = has_choice and all(map(operator.is_, inputs, given))
            return _call_twin(ufunc, twin, inputs, out, dtype, device, key if as_given else None)
    except _REFUSALS:
        if not has_choice:
            raise
    return _stand_aside(function, device, given, kwargs)
