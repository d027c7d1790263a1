"""Random arrays, by Philox4x32-10. A Generator is a stream that advances. The functions keep no
state: a call without a seed takes a new one from the system."""

from . import _hints
from ._tenon import _Generator as Generator
from ._tenon import _normal as normal
from ._tenon import _uniform as uniform

__all__ = ["Generator", "normal", "uniform"]

_hints.install(globals())
