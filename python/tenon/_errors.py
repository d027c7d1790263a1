"""The exception of linear algebra, which code that expects NumPy's catches too."""

import functools
import sys
from typing import Any


class LinAlgError(ValueError):
    """A matrix is singular or not positive definite, or an iteration does not converge. The message
    has the matrix's index. Once NumPy is loaded, it is a numpy.linalg.LinAlgError as well."""

    __module__ = "tenon.linalg"


def _join_with(theirs: type) -> Any:
    def reduce(error: Exception) -> tuple[Any, ...]:
        return linalg_error, error.args, vars(error)

    members = {"__module__": LinAlgError.__module__, "__reduce__": reduce}
    return type("LinAlgError", (LinAlgError, theirs), members)


_joined_with = functools.cache(_join_with)


def linalg_error(*args: object) -> Any:
    """The exception to raise. A program that has not loaded NumPy cannot be catching its class."""
    theirs = getattr(sys.modules.get("numpy.linalg"), "LinAlgError", None)
    return (_joined_with(theirs) if theirs else LinAlgError)(*args)
