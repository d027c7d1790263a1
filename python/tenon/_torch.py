"""PyTorch's dispatch protocol, for updating a tensor from a Tenon array.

Without it `tensor += x` is declined by PyTorch, and Python then binds the name to `tensor + x`.
With it `torch.Tensor(x)` and its typed kin fail, since they take such an object for a storage. So
an array has the protocol only in an operator or an assignment to a subscript, and not in a call.
"""

import dis
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from ._tenon import Array

# The in-place operators that do not arrive as a method with a final underscore, such as add_.
_OPERATORS = {f"__i{name}__" for name in ("and", "or", "xor", "lshift", "rshift", "div", "pow")}
_INSTRUCTIONS = {"BINARY_OP", "STORE_SUBSCR", "STORE_SLICE"}
# Some operators pass through these on their way.
_WRAPPERS = {"torch._tensor", "torch.overrides"}


def _updates(function: Callable[..., Any]) -> bool:
    name = getattr(function, "__name__", "")
    in_place = name.endswith("_") and not name.endswith("__")
    return in_place or name in _OPERATORS or name == "__setitem__"


def _serve(
    function: Callable[..., Any],
    types: Collection[type],
    args: Sequence[Any] = (),
    kwargs: Mapping[str, Any] | None = None,
) -> Any:
    torch: Any = sys.modules["torch"]
    if args and isinstance(args[0], torch.Tensor) and _updates(function):
        args = [torch.from_dlpack(x) if isinstance(x, Array) else x for x in args]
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
