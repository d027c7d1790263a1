"""Random arrays, by Philox4x32-10. A call without a seed takes a new one from the system."""

from ._tenon import _normal as normal
from ._tenon import _uniform as uniform

__all__ = ["normal", "uniform"]
