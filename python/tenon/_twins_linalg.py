"""Tenon's twins of numpy.linalg's functions, with NumPy's parameters, dtypes and exceptions.

Their operands arrive as Tenon arrays. What a twin refuses is left to NumPy where that can run.
"""

import functools
import math
import operator
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from . import _tenon as tn
from . import linalg
from ._agreement import function_agrees
from ._tenon import Array, DType

Function = Callable[..., Any]

LINALG_OPERANDS = {"a", "b", "A", "x", "x1", "x2"}
# Past this many elements, NumPy's drivers for lstsq and for Hermitian matrices are preferred to
# the whole SVD that a twin takes.
_MOST_BY_SVD = 1024
_UNSET = object()
_REAL_OF = {"complex64": "float32", "complex128": "float64"}


def _real(dtype: DType) -> DType:
    return DType(_REAL_OF.get(dtype.name, dtype))


def _double(x: Array) -> str:
    return "float64" if x.device._supports("float64") else "float32"


def _widened(*operands: Array, square: bool = False) -> tuple[Any, ...]:
    """The results' dtype, and then the operands in double precision, in which NumPy factors every
    matrix. The first must hold matrices."""
    a = operands[0]
    if a.ndim < 2 or (square and a.shape[-1] != a.shape[-2]):
        raise np.linalg.LinAlgError(
            f"the last two axes must hold {'square ' * square}matrices, but the shape is {a.shape}"
        )
    if any(x.dtype == "float16" for x in operands):
        raise TypeError("array type float16 is unsupported in linalg")
    dtype = tn.result_type(*(x if x.dtype.kind in "fc" else _double(a) for x in operands))
    wide = tn.result_type(dtype, _double(a))
    return dtype, *(tn.astype(x, wide, copy=False) for x in operands)


def _rounded(x: Array, dtype: DType) -> Array:
    """A result in NumPy's dtype and layout. It stays real or complex."""
    like = tn.result_type(dtype, "complex64") if x.dtype.kind == "c" else _real(dtype)
    return tn.asarray(x, dtype=like, order="C")


def _take_sample(function: Function) -> Any:
    """NumPy's own result, whose class is private and whose dtype depends on its version."""
    return function(np.eye(1))


_sample = functools.cache(_take_sample)


def _named(function: Function, dtype: DType, results: tuple[Array, ...]) -> Any:
    return _sample(function)._make(_rounded(x, dtype) for x in results)


def _of_square(function: Function) -> Function:
    def twin(a: Array) -> Array:
        dtype, a = _widened(a, square=True)
        return _rounded(function(a), dtype)

    return twin


_inv = _of_square(linalg.inv)


def _solve(a: Array, b: Array) -> Array:
    dtype, a, b = _widened(a, b, square=True)
    return _rounded(linalg.solve(a, b), dtype)


def _slogdet(a: Array) -> Any:
    dtype, a = _widened(a, square=True)
    return _named(np.linalg.slogdet, dtype, linalg.slogdet(a))


def _matrix_power(a: Array, n: Any) -> Array:
    if a.ndim < 2 or a.shape[-1] != a.shape[-2]:
        _widened(a, square=True)  # raises NumPy's class
    n = operator.index(n)
    if n < 0:
        a, n = _inv(a), -n
    return a if n == 1 else linalg.matrix_power(a, n)


def _cholesky(a: Array, *, upper: Any = False) -> Array:
    dtype, a = _widened(a, square=True)
    return _rounded(linalg.cholesky(a, upper=bool(upper)), dtype)


def _qr(a: Array, mode: Any = "reduced") -> Any:
    dtype, a = _widened(a)
    if mode == "r":
        return _rounded(tn._qr_triangle(a), dtype)
    return _named(np.linalg.qr, dtype, linalg.qr(a, mode=mode))


def _lower(a: Array, triangle: str) -> Array:
    """A matrix whose lower triangle stands for the same Hermitian one as this triangle of a."""
    if triangle.upper() not in ("L", "U"):
        raise ValueError("UPLO argument must be 'L' or 'U'")
    return a if triangle.upper() == "L" else tn.conj(a.mT)


def _eigh(a: Array, UPLO: str = "L") -> Any:
    dtype, a = _widened(a, square=True)
    return _named(np.linalg.eigh, dtype, linalg.eigh(_lower(a, UPLO)))


def _eigvalsh(a: Array, UPLO: str = "L") -> Array:
    dtype, a = _widened(a, square=True)
    return _rounded(linalg.eigvalsh(_lower(a, UPLO)), dtype)


def _become_real(a: Array, eigenvalues: Array) -> bool:
    """Whether NumPy would give these eigenvalues of a, and their vectors, a real dtype."""
    narrows = a.dtype.kind == _sample(np.linalg.eigvals).dtype.kind == "f"
    return narrows and not tn.any(tn.imag(eigenvalues))


def _eig(a: Array) -> Any:
    dtype, a = _widened(a, square=True)
    values, vectors = linalg.eig(a)
    if _become_real(a, values):
        values, vectors = tn.real(values), tn.real(vectors)
    return _named(np.linalg.eig, dtype, (values, vectors))


def _eigvals(a: Array) -> Array:
    dtype, a = _widened(a, square=True)
    values = linalg.eigvals(a)
    return _rounded(tn.real(values) if _become_real(a, values) else values, dtype)


def _widened_whole(a: Array, hermitian: Any) -> tuple[Any, ...]:
    """As _widened. A matrix that is said to be Hermitian is given by its lower triangle."""
    dtype, a = _widened(a, square=bool(hermitian))
    if hermitian:
        below = tn.tril(a, k=-1)
        a = below + tn.conj(below.mT) + tn.tril(tn.triu(tn.real(a)))
    return dtype, a


def _svd(
    a: Array, full_matrices: Any = True, compute_uv: Any = True, hermitian: Any = False
) -> Any:
    dtype, a = _widened_whole(a, hermitian)
    if not compute_uv:
        return _rounded(linalg.svdvals(a), dtype)
    return _named(np.linalg.svd, dtype, linalg.svd(a, full_matrices=bool(full_matrices)))


def _tolerance(value: Any, a: Array) -> Array:
    return tn.asarray(value, dtype=_double(a), device=a.device)


def _matrix_rank(A: Array, tol: Any = None, hermitian: Any = False, *, rtol: Any = None) -> Any:
    if tol is not None and rtol is not None:
        raise ValueError("`tol` and `rtol` can't be both set.")
    if A.ndim < 2:
        return int(tn.any(A))
    dtype, a = _widened_whole(A, hermitian)
    if tol is not None:
        values = _rounded(linalg.svdvals(a), dtype)
        return tn.count_nonzero(values > _tolerance(tol, a)[..., None], axis=-1)
    rtol = max(a.shape[-2:]) * tn.finfo(dtype).eps if rtol is None else rtol
    return linalg.matrix_rank(a, rtol=_tolerance(rtol, a))


def _pinv(a: Array, rcond: Any = None, hermitian: Any = False, *, rtol: Any = _UNSET) -> Array:
    if rcond is not None and rtol is not _UNSET:
        raise ValueError("`rtol` and `rcond` can't be both set.")
    if rtol is _UNSET:
        rtol = 1e-15 if rcond is None else rcond
    elif rtol is None:
        rtol = max(a.shape[-2:]) * tn.finfo(a).eps
    dtype, a = _widened_whole(a, hermitian)
    return _rounded(linalg.pinv(a, rtol=tn.broadcast_to(_tolerance(rtol, a), a.shape[:-2])), dtype)


def _lstsq(a: Array, b: Array, rcond: Any = None) -> tuple[Array, ...]:
    if a.ndim != 2 or b.ndim not in (1, 2) or len(a) != len(b):
        raise np.linalg.LinAlgError(f"Incompatible dimensions: {a.shape} and {b.shape}")
    dtype, a, b = _widened(a, b)
    if rcond is not None and not 0 < rcond < 1:
        rcond = tn.finfo(a).eps / 2  # as in LAPACK
    solution, rank = linalg.lstsq(a, b, rtol=None if rcond is None else float(rcond))
    rows, columns = a.shape
    residuals = tn.empty(0, dtype=_real(dtype), device=a.device)
    if rows > columns and int(rank) == columns:
        misses = tn.reshape(a @ solution - b, (rows, -1))
        residuals = _rounded(tn.sum(tn.square(tn.abs(misses)), axis=0), dtype)
    values = _rounded(linalg.svdvals(a), dtype)
    return _rounded(solution, dtype), residuals, tn.astype(rank, "int32"), values


def _vector_norm(x: Array, *, axis: Any = None, keepdims: Any = False, ord: Any = 2) -> Array:
    if isinstance(ord, str):
        raise ValueError(f"Invalid norm order '{ord}' for vectors")
    return linalg.vector_norm(x, axis=axis, keepdims=keepdims, ord=2 if ord is None else ord)


def _norm(x: Array, ord: Any = None, axis: Any = None, keepdims: Any = False) -> Array:
    if axis is None and ord is None:
        return linalg.vector_norm(x, keepdims=keepdims)
    if not isinstance(axis, tuple):
        axis = tuple(range(x.ndim)) if axis is None else (operator.index(axis),)
    if len(axis) == 1:
        return _vector_norm(x, axis=axis, keepdims=keepdims, ord=ord)
    if len(axis) != 2:
        raise ValueError("Improper number of dimensions to norm.")
    ord = "fro" if ord == "f" else ord
    matrices = tn.moveaxis(x, axis, (-2, -1))
    if ord in (2, -2, "nuc"):
        dtype, matrices = _widened(matrices)
        norms = _rounded(linalg.matrix_norm(matrices, ord=ord), dtype)
    else:
        norms = linalg.matrix_norm(matrices, ord=ord)
    return tn.expand_dims(norms, axis) if keepdims else norms


def _trace(x: Array, *, offset: Any = 0, dtype: Any = None) -> Array:
    if dtype is not None and not tn.can_cast(x, dtype):
        raise TypeError(f"trace: {x.dtype} does not promote to {DType(dtype)}")
    return linalg.trace(x, offset=offset, dtype=dtype)


def _cross(x1: Array, x2: Array, *, axis: Any = -1) -> Array:
    """NumPy counts the axis in each operand, and in the result."""
    product = linalg.cross(tn.moveaxis(x1, axis, -1), tn.moveaxis(x2, axis, -1))
    return tn.moveaxis(tn.asarray(product, order="C"), -1, axis)


_FACTORING: dict[Function, Function] = {
    np.linalg.solve: _solve,
    np.linalg.inv: _inv,
    np.linalg.det: _of_square(linalg.det),
    np.linalg.slogdet: _slogdet,
    np.linalg.cholesky: _cholesky,
    np.linalg.qr: _qr,
    np.linalg.eigh: _eigh,
    np.linalg.eigvalsh: _eigvalsh,
    np.linalg.eig: _eig,
    np.linalg.eigvals: _eigvals,
    np.linalg.svd: _svd,
    np.linalg.svdvals: lambda x: _svd(x, compute_uv=False),
    np.linalg.matrix_rank: _matrix_rank,
    np.linalg.pinv: _pinv,
    np.linalg.lstsq: _lstsq,
}
LINALG: dict[Function, Function] = {
    **_FACTORING,
    np.linalg.matrix_power: _matrix_power,
    np.linalg.norm: _norm,
    np.linalg.vector_norm: _vector_norm,
    np.linalg.matrix_norm: lambda x, *, keepdims=False, ord="fro": _norm(
        x, ord, (-2, -1), keepdims
    ),
    np.linalg.trace: _trace,
    np.linalg.diagonal: lambda x, *, offset=0: linalg.diagonal(x, offset=offset),
    np.linalg.cross: _cross,
    np.linalg.outer: lambda x1, x2: linalg.outer(x1, x2),
    np.linalg.matrix_transpose: lambda x: tn.matrix_transpose(x),
    np.linalg.matmul: lambda x1, x2: np.matmul(x1, x2),
    np.linalg.vecdot: lambda x1, x2, *, axis=-1: tn.vecdot(
        tn.moveaxis(x1, axis, -1), tn.moveaxis(x2, axis, -1)
    ),
    np.linalg.tensordot: lambda x1, x2, *, axes=2: np.tensordot(x1, x2, axes),
}


def linalg_agrees(function: Function, arguments: Mapping[str, Any]) -> bool:
    """As _agreement.function_agrees, for these functions."""
    operands = [value for name, value in arguments.items() if name in LINALG_OPERANDS]
    if function is np.linalg.lstsq or arguments.get("hermitian"):
        large = any(math.prod(np.shape(x)[-2:]) > _MOST_BY_SVD for x in operands)
        if large or function is np.linalg.svd:  # whose Hermitian results are views
            return False
    if function in _FACTORING and function is not np.linalg.qr:
        # Only the batch axes' layout reaches the results.
        operands = [x[..., :1, :1] if np.ndim(x) > 1 else x for x in operands]
    return function_agrees(function, {"arrays": operands, "axis": arguments.get("axis")})


def with_scalars(function: Function, result: Any) -> Any:
    """A twin's result on the CPU, with NumPy's scalars where NumPy gives them."""
    if isinstance(result, tuple):
        return getattr(result, "_make", tuple)(with_scalars(function, x) for x in result)
    if type(result) is Array and result.ndim == 0 and function is not np.linalg.tensordot:
        return result.to_numpy()[()]
    return result
