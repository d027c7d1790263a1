"""Finds the LAPACK that SciPy or NumPy brings, without importing either."""

import sys
from importlib.machinery import EXTENSION_SUFFIXES, PathFinder
from pathlib import Path

# Each package's extension that links its LAPACK, be that a wheel's, conda's or the system's.
_EXTENSIONS = {"scipy": "_flapack", "numpy": "_umath_linalg"}


def files() -> tuple[bytes, ...]:
    """The shared objects to try, in order."""
    found: list[Path] = []
    for package, extension in _EXTENSIONS.items():
        spec = PathFinder.find_spec(package)
        if not spec or not spec.origin:
            continue
        folder = Path(spec.origin).parent
        if sys.platform == "win32":
            # A DLL does not offer the functions of those that it links, so name the wheel's own.
            found += sorted(folder.with_suffix(".libs").glob("*openblas*.dll"))[:1]
        else:
            found.append(folder / "linalg" / (extension + EXTENSION_SUFFIXES[0]))
    return tuple(bytes(file) for file in found if file.is_file())
