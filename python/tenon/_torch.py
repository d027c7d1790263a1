"""PyTorch's dispatch protocol, for updating a tensor from a Tenon array.

Without it `tensor += x` is declined by PyTorch, and Python then binds the name to `tensor + x`.
"""

import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from ._tenon import Array

# The in-place operators that do not arrive as a method with a final underscore, such as add_.
_OPERATORS = {f"__i{name}__" for name in ("and", "or", "xor", "lshift", "rshift", "div", "pow")}


def _updates(function: Callable[..., Any]) -> bool:
    name = getattr(function, "__name__", "")
    in_place = name.endswith("_") and not name.endswith("__")
    return in_place or name in _OPERATORS or name == "__setitem__"


def serve_function(
    function: Callable[..., Any],
    types: Collection[type],
    args: Sequence[Any] = (),
    kwargs: Mapping[str, Any] | None = None,
) -> Any:
    torch: Any = sys.modules["torch"]
    updates_tensor = args and isinstance(args[0], torch.Tensor) and _updates(function)
    if updates_tensor and any(isinstance(x, Array) for x in args):
        tensors = [torch.from_dlpack(x) if isinstance(x, Array) else x for x in args]
        return function(*tensors, **(kwargs or {}))
    # Any other call goes on as if Tenon's arrays did not have this protocol.
    with torch._C.DisableTorchFunctionSubclass():
        return function(*args, **(kwargs or {}))
