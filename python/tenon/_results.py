"""The named tuples that some functions return."""

from typing import NamedTuple

from ._tenon import Array, DType, Segments


class FloatInfo(NamedTuple):
    """The limits of a floating dtype."""

    bits: int
    eps: float
    max: float
    min: float
    smallest_normal: float
    dtype: DType


class IntegerInfo(NamedTuple):
    """The limits of an integer dtype."""

    bits: int
    max: int
    min: int
    dtype: DType


class UniqueCounts(NamedTuple):
    """What unique_counts returns."""

    values: Array
    counts: Array


class UniqueInverse(NamedTuple):
    """What unique_inverse returns."""

    values: Array
    inverse_indices: Array


class UniqueAll(NamedTuple):
    """What unique_all returns."""

    values: Array
    indices: Array
    inverse_indices: Array
    counts: Array


class TopK(NamedTuple):
    """What top_k returns."""

    values: Array
    indices: Array


class Packed(NamedTuple):
    """What pack and Segments.take return."""

    values: Array
    segments: Segments


class LogDeterminant(NamedTuple):
    """What linalg.slogdet returns."""

    sign: Array
    logabsdet: Array


class QR(NamedTuple):
    """What linalg.qr returns."""

    Q: Array
    R: Array


class Eigensystem(NamedTuple):
    """What linalg.eigh and linalg.eig return."""

    eigenvalues: Array
    eigenvectors: Array


class SVD(NamedTuple):
    """What linalg.svd returns."""

    U: Array
    S: Array
    Vh: Array


class LeastSquares(NamedTuple):
    """What linalg.lstsq returns."""

    solution: Array
    rank: Array
