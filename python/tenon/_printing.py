"""Print options for the length of a `with` block."""

import contextlib
from collections.abc import Iterator

from ._tenon import get_printoptions, set_printoptions


@contextlib.contextmanager
def printoptions(
    precision: int | None = None, threshold: float | None = None
) -> Iterator[dict[str, int]]:
    """set_printoptions until the `with` block ends. Other threads see the change too."""
    before = get_printoptions()
    set_printoptions(precision, threshold)
    try:
        yield get_printoptions()
    finally:
        set_printoptions(**before)
