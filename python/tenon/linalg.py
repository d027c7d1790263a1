"""The linalg extension of the Python Array API standard, with solve_triangular and lstsq.

The last two axes hold a matrix, and leading axes are batch axes and broadcast. A matrix that is
singular, is not positive definite where it must be, or keeps an iteration from converging raises
LinAlgError. With errors="nan" its results are NaN instead, its rank is -1, and a GPU does not wait.
"""

from . import _hints
from ._errors import LinAlgError
from ._tenon import _cholesky as cholesky
from ._tenon import _cross as cross
from ._tenon import _det as det
from ._tenon import _diagonal as diagonal
from ._tenon import _eig as eig
from ._tenon import _eigh as eigh
from ._tenon import _eigvals as eigvals
from ._tenon import _eigvalsh as eigvalsh
from ._tenon import _inv as inv
from ._tenon import _lstsq as lstsq
from ._tenon import _matrix_norm as matrix_norm
from ._tenon import _matrix_power as matrix_power
from ._tenon import _matrix_rank as matrix_rank
from ._tenon import _outer as outer
from ._tenon import _pinv as pinv
from ._tenon import _qr as qr
from ._tenon import _slogdet as slogdet
from ._tenon import _solve as solve
from ._tenon import _solve_triangular as solve_triangular
from ._tenon import _svd as svd
from ._tenon import _svdvals as svdvals
from ._tenon import _trace as trace
from ._tenon import _vector_norm as vector_norm
from ._tenon import matmul, matrix_transpose, tensordot, vecdot

__all__ = [
    "LinAlgError",
    "cholesky",
    "cross",
    "det",
    "diagonal",
    "eig",
    "eigh",
    "eigvals",
    "eigvalsh",
    "inv",
    "lstsq",
    "matmul",
    "matrix_norm",
    "matrix_power",
    "matrix_rank",
    "matrix_transpose",
    "outer",
    "pinv",
    "qr",
    "slogdet",
    "solve",
    "solve_triangular",
    "svd",
    "svdvals",
    "tensordot",
    "trace",
    "vecdot",
    "vector_norm",
]

_hints.install(globals())
