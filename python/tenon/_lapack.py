"""Finds the LAPACK that SciPy or NumPy brings, without importing either."""

from importlib.machinery import EXTENSION_SUFFIXES, PathFinder
from pathlib import Path

# Each package's extension that links its LAPACK, be that a wheel's, conda's or the system's.
_EXTENSIONS = {"scipy": "_flapack", "numpy": "_umath_linalg"}


def files() -> tuple[bytes, ...]:
    """The shared objects to try, in order."""
    found = []
    for package, extension in _EXTENSIONS.items():
        spec = PathFinder.find_spec(package)
        if spec and spec.origin:
            file = Path(spec.origin).parent / "linalg" / (extension + EXTENSION_SUFFIXES[0])
            found.append(file)
    return tuple(bytes(file) for file in found if file.is_file())
