"""PyTorch's dispatch protocol, for updating or indexing a tensor with a Tenon array.

Without it `tensor += x` is declined by PyTorch, and Python then binds the name to `tensor + x`.
With it `torch.Tensor(x)` and its typed kin fail, since they take such an object for a storage. So
an array has the protocol only in an operator or a subscript, and not in a call.
"""

import dis
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from ._tenon import Array

# The in-place operators that do not arrive as a method with a final underscore, such as add_.
_OPERATORS = {f"__i{name}__" for name in ("and", "or", "xor", "lshift", "rshift", "div", "pow")}
_INSTRUCTIONS = {"BINARY_OP", "BINARY_SUBSCR", "STORE_SUBSCR", "STORE_SLICE"}
# Some operators pass through these on their way.
_WRAPPERS = {"torch._tensor", "torch.overrides"}


def _needs_tensors(function: Callable[..., Any]) -> bool:
    """Whether it is an update or a subscript."""
    name = getattr(function, "__name__", "")
    in_place = name.endswith("_") and not name.endswith("__")
    return in_place or name in _OPERATORS or name in ("__getitem__", "__setitem__")


def _as_tensors(value: Any) -> Any:
    if type(value) is tuple:
        return tuple(map(_as_tensors, value))
    return sys.modules["torch"].from_dlpack(value) if isinstance(value, Array) else value


def _serve(
    function: Callable[..., Any],
    types: Collection[type],
    args: Sequence[Any] = (),
    kwargs: Mapping[str, Any] | None = None,
) -> Any:
    torch: Any = sys.modules["torch"]
    if args and isinstance(args[0], torch.Tensor) and _needs_tensors(function):
        args = _as_tensors(tuple(args))
    # This is a call, so an array that is left does not lead back here.
    return function(*args, **(kwargs or {}))


def protocol() -> Any:
    """What Array.__torch_function__ is for the code that asks. None if PyTorch is not loaded."""
    frame = sys._getframe().f_back
    while frame and frame.f_globals.get("__name__") in _WRAPPERS:
        frame = frame.f_back
    if frame and dis.opname[frame.f_code.co_code[frame.f_lasti]] in _INSTRUCTIONS:
        return _serve
    return getattr(sys.modules.get("torch._C"), "_disabled_torch_function_impl", None)
