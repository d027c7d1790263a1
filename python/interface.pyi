# The interface of the extension module. generate.py reads it to write the docstrings, the
# signatures and the C code that converts arguments, and ships it as the type stub after adding the
# element-wise operations of tenon.h. A method without a docstring is a slot of its type.

import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from types import ModuleType
from typing import Any, ClassVar, Literal, Self, SupportsIndex, final, type_check_only

from ._results import (
    QR,
    SVD,
    Eigensystem,
    FloatInfo,
    IntegerInfo,
    LeastSquares,
    LogDeterminant,
    Packed,
    TopK,
    UniqueAll,
    UniqueCounts,
    UniqueInverse,
)
from ._typing import (
    ArrayLike,
    Axes,
    Axis,
    Copying,
    DeviceLike,
    Diagonal,
    DTypeLike,
    File,
    Numbers,
    Operand,
    Output,
    PaddedLength,
    Pieces,
    Placement,
    RaggedArrays,
    Shape,
    Subscript,
)

__version__: str

class AxisError(ValueError, IndexError): ...

@final
class DType:
    """The type of an element. There is one object for each. numpy.dtype() accepts it, and once
    NumPy is imported it has the other attributes of NumPy's dtype too."""

    def __new__(cls, dtype: DTypeLike, /) -> Self:
        """The dtype that a name, a Python type or a NumPy dtype stands for."""
    @property
    def name(self) -> str:
        """The standard's name, such as "float32"."""
    @property
    def itemsize(self) -> int:
        """Bytes per element."""
    @property
    def kind(self) -> str:
        """NumPy's letter for the family: "b", "i", "u", "f" or "c"."""
    @property
    def dtype(self) -> Any:
        """The same dtype in NumPy, which has no bfloat16."""
    def __reduce__(self) -> tuple[Any, ...]:
        """Pickles the dtype by name."""
    def __getattribute__(self, name: str, /) -> Any: ...
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...

@final
class Device:
    """The CPU or a GPU. There is one object for each, and it equals its name."""

    def __new__(cls, device: DeviceLike, /) -> Self:
        """The device of a name: "cpu", "cuda:0", "opencl:1", "cuda", "opencl" or "best"."""
    @property
    def name(self) -> str:
        """The name, such as "opencl:0"."""
    @property
    def description(self) -> str:
        """The hardware in words."""
    def synchronize(self) -> None:
        """Waits until all queued work is done."""
    def counters(self) -> dict[str, int]:
        """The counts of launches, transfers, waits, compiles and allocations so far, and
        bytes_in_use and bytes_cached now."""
    def trim(self) -> None:
        """Gives cached memory back."""
    def _supports(self, dtype: DTypeLike, /) -> bool:
        """Whether the device has a dtype."""
    def __reduce__(self) -> tuple[Any, ...]:
        """Pickles the device by name."""
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...

@final
class Array:
    """An N-dimensional array on one device. Make one with asarray, zeros and the like."""

    __hash__: ClassVar[None]  # type: ignore[assignment]
    @property
    def dtype(self) -> DType:
        """The type of the elements."""
    @property
    def device(self) -> Device:
        """The device that holds the elements."""
    @property
    def ndim(self) -> int:
        """The number of axes."""
    @property
    def shape(self) -> tuple[int, ...]:
        """The extent of each axis."""
    @property
    def strides(self) -> tuple[int, ...]:
        """The step along each axis, in bytes."""
    @property
    def size(self) -> int:
        """The number of elements."""
    @property
    def itemsize(self) -> int:
        """Bytes per element."""
    @property
    def nbytes(self) -> int:
        """The number of elements times the size of one."""
    @property
    def T(self) -> Array:
        """A view with the axes reversed."""
    @property
    def mT(self) -> Array:
        """A view with the last two axes swapped."""
    @property
    def real(self) -> Array:
        """A view of the real parts, which can be assigned to. Of a real array, the array itself."""
    @real.setter
    def real(self, value: ArrayLike) -> None: ...
    @property
    def imag(self) -> Array:
        """A view of the imaginary parts, which can be assigned to. Of a real array, read-only
        zeros."""
    @imag.setter
    def imag(self, value: ArrayLike) -> None: ...
    @property
    def __torch_function__(self) -> Any:
        """Lets `tensor += x` and `tensor[i] = x` update a PyTorch tensor."""
    @property
    def __array_priority__(self) -> float:
        """Above NumPy's, so that Dask takes Tenon's functions where both kinds of array meet."""
    def astype(
        self, dtype: DTypeLike, *, copy: bool = True, device: DeviceLike | None = None
    ) -> Array:
        """The same as tenon.astype."""
    def copy(self, order: Literal["C", "F"] = "C") -> Array:
        """A dense copy in row-major ("C") or column-major ("F") order."""
    def reshape(self, *shape: object) -> Array:
        """The same as tenon.reshape. The extents may be separate arguments."""
    def ravel(self, *, order: Literal["C", "F", "A", "K"] = "C") -> Array:
        """The elements, in the order of flatten, as a dense 1-d array: a view if they lie so
        already, and otherwise a copy."""
    def flatten(self, order: Literal["C", "F", "A", "K"] = "C") -> Array:
        """A 1-d copy in row-major ("C") or column-major ("F") order. "A" is "F" only for a
        column-major array, and "K" takes the axes as they lie in memory."""
    def swapaxes(self, axis1: Axis, axis2: Axis, /) -> Array:
        """A view with two axes swapped."""
    def diagonal(self, offset: Diagonal = 0, axis1: Axis = 0, axis2: Axis = 1) -> Array:
        """A read-only view in which a last axis, along their diagonal, replaces two axes."""
    def squeeze(self, axis: Axes | None = None) -> Array:
        """The same as tenon.squeeze."""
    def transpose(self, *axes: object) -> Array:
        """The same as tenon.permute_dims, or without axes as T. They may be separate arguments."""
    def to_device(self, device: DeviceLike, /, *, stream: object = None) -> Array:
        """The array on a device: itself if it is there already. stream must be None."""
    def sum(
        self,
        axis: Axes | None = None,
        *,
        dtype: DTypeLike | None = None,
        keepdims: bool = False,
        out: Output | None = None,
    ) -> Array:
        """The same as tenon.sum."""
    def prod(
        self,
        axis: Axes | None = None,
        dtype: DTypeLike | None = None,
        out: Output | None = None,
        keepdims: bool = False,
    ) -> Array:
        """The same as tenon.prod."""
    def min(
        self, axis: Axes | None = None, *, keepdims: bool = False, out: Output | None = None
    ) -> Array:
        """The same as tenon.min."""
    def max(
        self, axis: Axes | None = None, *, keepdims: bool = False, out: Output | None = None
    ) -> Array:
        """The same as tenon.max."""
    def all(
        self, axis: Axes | None = None, *, keepdims: bool = False, out: Output | None = None
    ) -> Array:
        """The same as tenon.all."""
    def any(
        self, axis: Axes | None = None, *, keepdims: bool = False, out: Output | None = None
    ) -> Array:
        """The same as tenon.any."""
    def mean(
        self,
        axis: Axes | None = None,
        *,
        keepdims: bool = False,
        dtype: DTypeLike | None = None,
        out: Output | None = None,
    ) -> Array:
        """tenon.mean, of the array in a floating dtype if one is given."""
    def var(
        self,
        axis: Axes | None = None,
        dtype: DTypeLike | None = None,
        out: Output | None = None,
        ddof: float = 0,
        keepdims: bool = False,
    ) -> Array:
        """tenon.var, with ddof for correction, of the array in a floating dtype if one is given."""
    def std(
        self,
        axis: Axes | None = None,
        dtype: DTypeLike | None = None,
        out: Output | None = None,
        ddof: float = 0,
        keepdims: bool = False,
    ) -> Array:
        """The square root of var."""
    def argmax(
        self, axis: Axis | None = None, out: Output | None = None, *, keepdims: bool = False
    ) -> Array:
        """The same as tenon.argmax."""
    def argmin(
        self, axis: Axis | None = None, out: Output | None = None, *, keepdims: bool = False
    ) -> Array:
        """The same as tenon.argmin."""
    def cumsum(
        self, axis: Axis | None = None, dtype: DTypeLike | None = None, out: Output | None = None
    ) -> Array:
        """tenon.cumulative_sum along an axis, or of the flattened array."""
    def cumprod(
        self, axis: Axis | None = None, dtype: DTypeLike | None = None, out: Output | None = None
    ) -> Array:
        """tenon.cumulative_prod along an axis, or of the flattened array."""
    def trace(
        self,
        offset: Diagonal = 0,
        axis1: Axis = 0,
        axis2: Axis = 1,
        dtype: DTypeLike | None = None,
        out: Output | None = None,
    ) -> Array:
        """The sums along what diagonal gives."""
    def dot(self, other: Operand, /, out: Output | None = None) -> Array:
        """The sums of products over the last axis and other's last but one, or its only one. If
        either is 0-d, the plain product."""
    def sort(
        self,
        axis: Axis = -1,
        kind: Literal["quicksort", "mergesort", "heapsort", "stable"] | None = None,
        order: None = None,
        *,
        stable: bool | None = None,
    ) -> None:
        """Sorts in place along an axis: stably whatever the kind, with every NaN last."""
    def argsort(
        self,
        axis: Axis | None = -1,
        kind: Literal["quicksort", "mergesort", "heapsort", "stable"] | None = None,
        order: None = None,
        *,
        stable: bool | None = None,
    ) -> Array:
        """tenon.argsort along an axis, or for None of the flattened array."""
    def searchsorted(
        self, v: Operand, /, side: Literal["left", "right"] = "left", sorter: Operand | None = None
    ) -> Array:
        """The same as tenon.searchsorted."""
    def nonzero(self) -> tuple[Array, ...]:
        """The same as tenon.nonzero."""
    def take(
        self,
        indices: Operand,
        /,
        axis: Axis | None = None,
        out: Output | None = None,
        mode: Literal["raise", "wrap", "clip"] = "raise",
    ) -> Array:
        """tenon.take. With "wrap" an index out of range wraps round, and with "clip" it becomes the
        nearest from 0 to the last."""
    def repeat(self, repeats: Operand, /, axis: Axis | None = None) -> Array:
        """The same as tenon.repeat."""
    def clip(
        self, min: ArrayLike | None = None, max: ArrayLike | None = None, out: Output | None = None
    ) -> Array:
        """The array limited to [min, max]. Unlike tenon.clip it promotes with the bounds, and
        ignores
        a Python integer that limits nothing because it is beyond the dtype."""
    def round(self, decimals: SupportsIndex = 0, out: Output | None = None) -> Array:
        """Rounded to so many decimals, which may be negative; halves go to the even digit. As in
        NumPy, floats are scaled, rounded and scaled back."""
    def conj(self) -> Array:
        """The complex conjugates. Of a real array, the array itself."""
    def conjugate(self) -> Array:
        """The same as conj."""
    def fill(self, value: Operand, /) -> None:
        """Sets every element to one number."""
    def item(self, *, index: Shape | None = None) -> Any:
        """An element as a Python number: the only one, or that at an index into the flattened
        array,
        or that at a tuple with an index for each axis."""
    def tobytes(self, order: Literal["C", "F", "A"] = "C") -> bytes:
        """The elements' bytes, in the order of flatten."""
    def tolist(self) -> Any:
        """The elements as nested lists of Python numbers."""
    def to_numpy(self) -> Any:
        """The elements as a NumPy array: on the same memory for a CPU array, and a copy on the
        host for a GPU's."""
    def __array_namespace__(self, /, *, api_version: str | None = None) -> ModuleType:
        """The tenon module."""
    def __dlpack__(
        self,
        /,
        *,
        stream: object = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: Copying = None,
    ) -> Any:
        """A DLPack capsule on the array's memory, or on a copy where one is asked for."""
    def __dlpack_device__(self) -> tuple[int, int]:
        """DLPack's device type and device id."""
    def __array__(self, dtype: object = None, copy: object = None) -> Any:
        """A NumPy array on the memory of a CPU array."""
    def __array_function__(
        self,
        func: Callable[..., Any],
        types: Collection[type],
        args: Sequence[Any],
        kwargs: Mapping[str, Any],
    ) -> Any:
        """Serves a NumPy function that was given a Tenon array."""
    def __array_ufunc__(self, ufunc: Any, method: str, /, *inputs: Any, **kwargs: Any) -> Any:
        """Serves a NumPy ufunc that was given a Tenon array."""
    def __complex__(self) -> complex:
        """The value of a 0-d array."""
    def __round__(self, ndigits: SupportsIndex | None = None, /) -> Any:
        """The method round. Without ndigits, a real 0-d array gives a Python integer, as NumPy's
        scalars do."""
    def __format__(self, format_spec: str, /) -> str:
        """Formats a 0-d array as its value, and any other as str does."""
    def __reduce_ex__(self, protocol: SupportsIndex, /) -> tuple[Any, ...]:
        """Pickles the array. With protocol 5 a dense CPU array's memory goes out of band."""
    def __sizeof__(self) -> int:
        """The size of the object and its elements, in bytes."""
    if sys.version_info < (3, 12):
        @type_check_only
        def __buffer__(self, flags: int, /) -> memoryview: ...
    else:
        def __buffer__(self, flags: int, /) -> memoryview: ...
        def __release_buffer__(self, buffer: memoryview, /) -> None: ...
    def __bool__(self) -> bool: ...
    def __int__(self) -> int: ...
    def __index__(self) -> int: ...
    def __float__(self) -> float: ...
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[Array]: ...
    def __contains__(self, value: ArrayLike, /) -> bool: ...
    def __getitem__(self, key: Subscript, /) -> Array: ...
    def __setitem__(self, key: Subscript, value: ArrayLike, /) -> None: ...
    def __abs__(self) -> Array: ...
    def __neg__(self) -> Array: ...
    def __pos__(self) -> Array: ...
    def __invert__(self) -> Array: ...
    def __eq__(self, other: ArrayLike, /) -> Array: ...  # type: ignore[override]
    def __ne__(self, other: ArrayLike, /) -> Array: ...  # type: ignore[override]
    def __lt__(self, other: ArrayLike, /) -> Array: ...
    def __le__(self, other: ArrayLike, /) -> Array: ...
    def __gt__(self, other: ArrayLike, /) -> Array: ...
    def __ge__(self, other: ArrayLike, /) -> Array: ...
    def __add__(self, other: ArrayLike, /) -> Array: ...
    def __radd__(self, other: ArrayLike, /) -> Array: ...
    def __iadd__(self, other: ArrayLike, /) -> Self: ...
    def __sub__(self, other: ArrayLike, /) -> Array: ...
    def __rsub__(self, other: ArrayLike, /) -> Array: ...
    def __isub__(self, other: ArrayLike, /) -> Self: ...
    def __mul__(self, other: ArrayLike, /) -> Array: ...
    def __rmul__(self, other: ArrayLike, /) -> Array: ...
    def __imul__(self, other: ArrayLike, /) -> Self: ...
    def __truediv__(self, other: ArrayLike, /) -> Array: ...
    def __rtruediv__(self, other: ArrayLike, /) -> Array: ...
    def __itruediv__(self, other: ArrayLike, /) -> Self: ...
    def __floordiv__(self, other: ArrayLike, /) -> Array: ...
    def __rfloordiv__(self, other: ArrayLike, /) -> Array: ...
    def __ifloordiv__(self, other: ArrayLike, /) -> Self: ...
    def __mod__(self, other: ArrayLike, /) -> Array: ...
    def __rmod__(self, other: ArrayLike, /) -> Array: ...
    def __imod__(self, other: ArrayLike, /) -> Self: ...
    def __divmod__(self, other: ArrayLike, /) -> tuple[Array, Array]: ...
    def __rdivmod__(self, other: ArrayLike, /) -> tuple[Array, Array]: ...
    def __pow__(self, other: ArrayLike, mod: None = None, /) -> Array: ...
    def __rpow__(self, other: ArrayLike, mod: None = None, /) -> Array: ...
    def __ipow__(self, other: ArrayLike, /) -> Self: ...  # type: ignore[misc]
    def __matmul__(self, other: ArrayLike, /) -> Array: ...
    def __rmatmul__(self, other: ArrayLike, /) -> Array: ...
    def __imatmul__(self, other: ArrayLike, /) -> Self: ...
    def __and__(self, other: ArrayLike, /) -> Array: ...
    def __rand__(self, other: ArrayLike, /) -> Array: ...
    def __iand__(self, other: ArrayLike, /) -> Self: ...
    def __or__(self, other: ArrayLike, /) -> Array: ...
    def __ror__(self, other: ArrayLike, /) -> Array: ...
    def __ior__(self, other: ArrayLike, /) -> Self: ...
    def __xor__(self, other: ArrayLike, /) -> Array: ...
    def __rxor__(self, other: ArrayLike, /) -> Array: ...
    def __ixor__(self, other: ArrayLike, /) -> Self: ...
    def __lshift__(self, other: ArrayLike, /) -> Array: ...
    def __rlshift__(self, other: ArrayLike, /) -> Array: ...
    def __ilshift__(self, other: ArrayLike, /) -> Self: ...
    def __rshift__(self, other: ArrayLike, /) -> Array: ...
    def __rrshift__(self, other: ArrayLike, /) -> Array: ...
    def __irshift__(self, other: ArrayLike, /) -> Self: ...

@final
class Joint:
    """A list of arrays seen as their concatenation. It is checked and laid out once, so a read or
    a write costs one launch and no work per array."""

    def __new__(cls, arrays: Iterable[Output], axis: Axis | None = 0) -> Self:
        """The joint of arrays along an axis. With axis=None each array is flattened."""
    def read(self, out: Output | None = None) -> Array:
        """The concatenation of the arrays as they are now. out may have another dtype or device."""
    def write(self, x: ArrayLike) -> None:
        """Splits x into the arrays."""

@final
class Segments:
    """How the first axis of an array is cut into runs of rows, which may be empty. It is checked
    once and never changes, so its calls on a GPU do not wait. len() is the number of segments.

    Each method's x is on the same device, and has `total` rows of any shape."""

    def __new__(cls, lengths: Numbers, *, device: DeviceLike | None = None) -> Self:
        """Segments of these lengths, which are copied from any integer dtype. Without a device,
        they go where asarray would put the lengths."""
    @classmethod
    def from_offsets(cls, offsets: Numbers, *, device: DeviceLike | None = None) -> Segments:
        """The segments between these bounds, which start at 0 and never decrease: Arrow's offsets,
        a CSR matrix's indptr or attention's cu_seqlens."""
    @property
    def lengths(self) -> Array:
        """The rows of each segment, as a read-only int64 array."""
    @property
    def offsets(self) -> Array:
        """The first row of each segment and then the total, as a read-only int64 array."""
    @property
    def total(self) -> int:
        """The sum of the lengths."""
    @property
    def longest(self) -> int:
        """The greatest of the lengths, or 0 if there are none."""
    @property
    def device(self) -> Device:
        """The device whose arrays it cuts."""
    def to_device(self, device: DeviceLike, /) -> Segments:
        """The same segments on a device: itself if it is there already."""
    def split(self, x: ArrayLike, /) -> tuple[Array, ...]:
        """A view of x for each segment: the inverse of pack."""
    def sum(self, x: ArrayLike, /, *, dtype: DTypeLike | None = None) -> Array:
        """The sum of each segment's rows, with the dtypes of tenon.sum. An empty one gives 0."""
    def prod(self, x: ArrayLike, /, *, dtype: DTypeLike | None = None) -> Array:
        """The product of each segment's rows. An empty one gives 1."""
    def mean(self, x: ArrayLike, /) -> Array:
        """The mean of each segment's rows. An empty one gives NaN."""
    def var(self, x: ArrayLike, /, *, correction: float = 0.0) -> Array:
        """The variance of each segment's rows, as tenon.var gives it. An empty one gives NaN."""
    def max(self, x: ArrayLike, /) -> Array:
        """The greatest in each segment, or NaN if there is one. An empty one gives -inf, or the
        dtype's lowest value."""
    def min(self, x: ArrayLike, /) -> Array:
        """The least in each segment, or NaN if there is one. An empty one gives inf, or the dtype's
        highest value."""
    def argmax(self, x: ArrayLike, /) -> Array:
        """The index of each segment's first greatest element or first NaN, counted from the
        segment's start. An empty one gives -2**63, which take refuses."""
    def argmin(self, x: ArrayLike, /) -> Array:
        """As argmax, for the least."""
    def logsumexp(self, x: ArrayLike, /) -> Array:
        """The logarithm of each segment's sum of exp(x). An empty one gives -inf."""
    def cumulative_sum(self, x: ArrayLike, /, *, dtype: DTypeLike | None = None) -> Array:
        """Running sums, which start again with each segment."""
    def softmax(self, x: ArrayLike, /) -> Array:
        """The softmax over each segment's rows."""
    def sort(self, x: ArrayLike, /, *, descending: bool = False, stable: bool = True) -> Array:
        """x with each segment sorted along the first axis: always stably, with every NaN last."""
    def argsort(self, x: ArrayLike, /, *, descending: bool = False, stable: bool = True) -> Array:
        """The indices that sort each segment, counted from its start."""
    def expand(self, y: ArrayLike, /) -> Array:
        """y, which has a row for each segment, with that row repeated for each of the segment's."""
    def take(self, x: ArrayLike, /, indices: ArrayLike) -> Packed:
        """The segments at the 1-d indices, which may repeat or be negative: their rows of x, and
        the Segments that cuts those."""
    def pad(
        self,
        x: ArrayLike,
        /,
        *,
        fill: ArrayLike = 0,
        side: Literal["left", "right"] = "right",
        multiple: int = 1,
        length: PaddedLength | None = None,
        truncate: Literal["left", "right"] | None = None,
    ) -> Array:
        """The segments of x as a batch of shape (len(self), length, ...). The options are those of
        stack_padded."""
    def mask(
        self,
        *,
        side: Literal["left", "right"] = "right",
        multiple: int = 1,
        length: PaddedLength | None = None,
        truncate: Literal["left", "right"] | None = None,
    ) -> Array:
        """Bools of shape (len(self), length), which are False where pad puts padding."""
    def unpad(self, batch: ArrayLike, /, *, side: Literal["left", "right"] = "right") -> Array:
        """The inverse of pad: the rows of a batch without the padding, which is on that side."""
    def matmul(self, x: ArrayLike, /, weights: ArrayLike) -> Array:
        """Each segment of x (total, k) times its own matrix of weights (len(self), k, n)."""
    def __reduce__(self) -> tuple[Any, ...]:
        """Pickles the lengths and the device's name."""
    def __copy__(self) -> Self:
        """Itself, since it never changes."""
    def __deepcopy__(self, memo: object, /) -> Self:
        """Itself, since it never changes."""
    def __len__(self) -> int: ...

@final
class _Generator:
    """A stream of random numbers, the same on every device. Each draw advances it. Threads may
    share one, and each draw then gets its own part of the stream. A copy or a pickle goes on from
    the same place."""

    def __new__(cls, seed: SupportsIndex | None = None) -> Self:
        """The start of the stream of a seed in [0, 2**64), or of a new seed from the system."""
    def uniform(
        self,
        shape: Shape,
        *,
        low: float = 0.0,
        high: float = 1.0,
        dtype: DTypeLike | None = None,
        device: Placement = None,
    ) -> Array:
        """Values in [low, high)."""
    def normal(
        self,
        shape: Shape,
        *,
        mean: float = 0.0,
        std: float = 1.0,
        dtype: DTypeLike | None = None,
        device: Placement = None,
    ) -> Array:
        """Normally distributed values. Devices agree to within rounding."""
    def integers(
        self,
        low: SupportsIndex,
        high: SupportsIndex | None = None,
        shape: Shape = (),
        *,
        dtype: DTypeLike | None = None,
        device: Placement = None,
    ) -> Array:
        """Integers in [low, high), or without high in [0, low). The dtype, by default int64, must
        hold them all."""
    def permutation(
        self, x: Numbers, /, *, axis: Axis = 0, device: DeviceLike | None = None
    ) -> Array:
        """A copy of x with its slices along an axis in a random order. An integer x stands for
        arange(x)."""
    def choice(
        self,
        x: Numbers,
        /,
        shape: Shape = (),
        *,
        replace: bool = True,
        p: Numbers | None = None,
        axis: Axis = 0,
        device: DeviceLike | None = None,
    ) -> Array:
        """Slices drawn from x along an axis, whose place `shape` takes. An integer x stands for
        arange(x). p has a weight for each slice; they need not add up to 1. Without a device, the
        result is where x is, or else p. With p, or without replacement, the draw is made on the
        host."""
    def __reduce__(self) -> tuple[Any, ...]:
        """Pickles the seed and the place in its stream."""

# Devices and settings

def devices() -> list[Device]:
    """Every device, the CPU first. The first call loads the drivers."""

def _default_device() -> Device:
    """The device that TENON_DEVICE names, or the CPU."""

def configure(
    *,
    threads: int | None = None,
    element_threshold: int | None = None,
    slice_threshold: int | None = None,
    cache_bytes: int | None = None,
) -> dict[str, int]:
    """Changes the given process-wide settings, and returns the values of all four: the most
    threads per call, the fewest elements per thread, the fewest slices per thread in a reduction
    or scan along an axis, and the most freed memory kept per device. None changes a result."""

def set_printoptions(precision: int | None = None, threshold: float | None = None) -> None:
    """Sets, for the whole process, the most digits after the point that text shows, and the most
    elements that it shows in full. A precision of -1, the default, is as many digits as tell a
    value from its neighbours. The threshold is 1000 by default, and may be inf."""

def get_printoptions() -> dict[str, int]:
    """The precision and the threshold, as set_printoptions takes them."""

def _reads_ndarrays() -> bool:
    """Whether a NumPy is loaded whose arrays are read from their fields."""

# Dtypes

def astype(
    x: object, dtype: DTypeLike, /, *, copy: bool = True, device: DeviceLike | None = None
) -> Array:
    """x in another dtype. Casts from float to integer saturate, and NaN gives 0."""

def can_cast(from_: DTypeLike | Array, to: DTypeLike, /) -> bool:
    """Whether one dtype promotes to another."""

def finfo(type: DTypeLike | Array, /) -> FloatInfo:
    """The limits of a floating dtype; for a complex one, of each part."""

def iinfo(type: DTypeLike | Array, /) -> IntegerInfo:
    """The limits of an integer dtype."""

def isdtype(dtype: DTypeLike, kind: DType | str | tuple[DType | str, ...]) -> bool:
    """Whether dtype is a given dtype, or of a kind: "bool", "signed integer", "unsigned integer",
    "integral", "real floating", "complex floating" or "numeric"."""

def result_type(*arrays_and_dtypes: object) -> DType:
    """The dtype of an operation on these arrays, dtypes and Python numbers."""

# Making arrays

def asarray(
    obj: object,
    /,
    *,
    dtype: DTypeLike | None = None,
    device: DeviceLike | None = None,
    copy: Copying = None,
    order: Literal["C", "F"] | None = None,
) -> Array:
    """An array from a number, nested sequences, or any library's array. It shares that array's
    memory unless copy is True or the dtype, device or order requires a copy."""

def from_dlpack(x: object, /, *, device: DeviceLike | None = None, copy: Copying = None) -> Array:
    """An array on the memory of an object that has __dlpack__."""

def empty(
    shape: Shape,
    *,
    dtype: DTypeLike | None = None,
    device: Placement = None,
    order: Literal["C", "F"] = "C",
) -> Array:
    """An array whose elements are not set."""

def empty_like(
    x: ArrayLike, /, *, dtype: DTypeLike | None = None, device: DeviceLike | None = None
) -> Array:
    """An array of x's shape and layout whose elements are not set."""

def zeros(
    shape: Shape,
    *,
    dtype: DTypeLike | None = None,
    device: Placement = None,
    order: Literal["C", "F"] = "C",
) -> Array:
    """An array of zeros."""

def zeros_like(
    x: ArrayLike, /, *, dtype: DTypeLike | None = None, device: DeviceLike | None = None
) -> Array:
    """Zeros in x's shape and layout."""

def ones(
    shape: Shape,
    *,
    dtype: DTypeLike | None = None,
    device: Placement = None,
    order: Literal["C", "F"] = "C",
) -> Array:
    """An array of ones."""

def ones_like(
    x: ArrayLike, /, *, dtype: DTypeLike | None = None, device: DeviceLike | None = None
) -> Array:
    """Ones in x's shape and layout."""

def full(
    shape: Shape,
    fill_value: ArrayLike,
    *,
    dtype: DTypeLike | None = None,
    device: Placement = None,
    order: Literal["C", "F"] = "C",
) -> Array:
    """An array with fill_value everywhere."""

def full_like(
    x: ArrayLike,
    /,
    fill_value: ArrayLike,
    *,
    dtype: DTypeLike | None = None,
    device: DeviceLike | None = None,
) -> Array:
    """fill_value in x's shape and layout."""

def arange(
    start: ArrayLike,
    /,
    stop: ArrayLike | None = None,
    step: ArrayLike = 1,
    *,
    dtype: DTypeLike | None = None,
    device: Placement = None,
) -> Array:
    """start, start + step, ... short of stop. Without stop it runs from 0 to start."""

def linspace(
    start: ArrayLike,
    stop: ArrayLike,
    /,
    num: int,
    *,
    dtype: DTypeLike | None = None,
    device: Placement = None,
    endpoint: bool = True,
) -> Array:
    """num evenly spaced values from start to stop, which is the last one if endpoint is set."""

def eye(
    n_rows: int,
    n_cols: int | None = None,
    /,
    *,
    k: Diagonal = 0,
    dtype: DTypeLike | None = None,
    device: Placement = None,
) -> Array:
    """A matrix with ones on diagonal k and zeros elsewhere."""

def tril(x: ArrayLike, /, *, k: Diagonal = 0) -> Array:
    """x's matrices with zeros above diagonal k."""

def triu(x: ArrayLike, /, *, k: Diagonal = 0) -> Array:
    """x's matrices with zeros below diagonal k."""

def meshgrid(*arrays: ArrayLike, indexing: Literal["xy", "ij"] = "xy") -> tuple[Array, ...]:
    """One coordinate grid for each 1-d array. With "xy" the first two axes are swapped."""

def _uniform(
    shape: Shape,
    *,
    low: float = 0.0,
    high: float = 1.0,
    seed: SupportsIndex | None = None,
    dtype: DTypeLike | None = None,
    device: Placement = None,
) -> Array:
    """Values in [low, high). A seed in [0, 2**64) gives the same values on every device."""

def _normal(
    shape: Shape,
    *,
    mean: float = 0.0,
    std: float = 1.0,
    seed: SupportsIndex | None = None,
    dtype: DTypeLike | None = None,
    device: Placement = None,
) -> Array:
    """Normally distributed values. With a seed in [0, 2**64), devices agree to within rounding."""

def _unpickle(
    data: object, shape: Shape, dtype: DTypeLike, order: Literal["C", "F"], device: DeviceLike, /
) -> Array:
    """The array that Array.__reduce_ex__ took apart."""

def _unpickle_segments(version: int, state: tuple[Any, ...], /) -> Segments:
    """What Segments.__reduce__ took apart. Version 1 has the lengths and the device's name."""

def _unpickle_generator(version: int, state: tuple[Any, ...], /) -> _Generator:
    """What Generator.__reduce__ took apart. Version 1 has the seed and the counter."""

# Files

def load(path: File, /, *, device: Placement = None, names: Iterable[str] | None = None) -> Any:
    """The array in a .npy file, or a dict of the arrays in a .npz or .safetensors file. The content
    decides which. path may be a binary file object, which is left just after what was read.

    Entries that Tenon cannot hold, such as strings, are left out with a warning, and the dict's
    .skipped gives the reasons. Its .metadata is a .safetensors file's. With names, only those
    arrays are read."""

def save(
    path: File,
    x: ArrayLike | Mapping[str, ArrayLike],
    /,
    *,
    compress: bool = False,
    format: Literal["npy", "npz", "safetensors"] | None = None,
    metadata: Mapping[str, str] | None = None,
) -> None:
    """Writes an array as a .npy file, or a dict of arrays as a .npz or .safetensors file, by format
    or else by the extension. A file at a path is replaced completely or left as it was. path may be
    a binary file object; a dict then needs no format, and makes a .npz unless it has metadata.

    compress deflates a .npz. metadata goes into a .safetensors file, and by default is what x was
    loaded with."""

# Views

def broadcast_arrays(*arrays: ArrayLike) -> tuple[Array, ...]:
    """Read-only views of the arrays in their common shape."""

def broadcast_shapes(*shapes: Shape) -> tuple[int, ...]:
    """The shape that the given ones broadcast to."""

def broadcast_to(x: ArrayLike, /, shape: Shape) -> Array:
    """A read-only view of x repeated to a shape."""

def expand_dims(x: ArrayLike, /, axis: Axes = 0) -> Array:
    """A view with new axes of extent 1, at these positions of the result."""

def flip(x: ArrayLike, /, *, axis: Axes | None = None) -> Array:
    """A view reversed along these axes, or along all."""

def matrix_transpose(x: ArrayLike, /) -> Array:
    """A view with the last two axes swapped."""

def moveaxis(x: ArrayLike, source: Axes, destination: Axes, /) -> Array:
    """A view with axes moved from source to destination."""

def permute_dims(x: ArrayLike, /, axes: Axes) -> Array:
    """A view with the axes in the given order."""

def reshape(x: ArrayLike, /, shape: Shape, *, copy: Copying = None) -> Array:
    """x's elements, in row-major order, in another shape, of which one extent may be -1. A view
    where the strides and copy allow."""

def squeeze(x: ArrayLike, /, axis: Axes | None = None) -> Array:
    """A view without these axes, whose extents must be 1; by default, without all such axes."""

def unstack(x: ArrayLike, /, *, axis: Axis = 0) -> tuple[Array, ...]:
    """One view for each index along an axis."""

def split(x: ArrayLike, sizes: Sequence[int], /, *, axis: Axis = 0) -> tuple[Array, ...]:
    """Cuts x along an axis into views with these extents, which must add up to x's."""

def split_like(x: ArrayLike, like: Iterable[ArrayLike], /) -> tuple[Array, ...]:
    """Cuts a 1-d x into row-major views shaped like the given arrays, whose sizes must add up to
    x's."""

# Joining and splitting

def concat(
    arrays: Iterable[ArrayLike], /, *, axis: Axis | None = 0, out: Output | None = None
) -> Array:
    """Joins arrays along an existing axis. With axis=None each is flattened. out may be on another
    device, and the data then crosses once."""

def stack(arrays: Iterable[ArrayLike], /, *, axis: Axis = 0, out: Output | None = None) -> Array:
    """Joins arrays of one shape along a new axis."""

def split_into(outs: Iterable[Output], x: ArrayLike, axis: Axis | None = 0) -> None:
    """The inverse of concat: fills existing arrays, whose extents along axis say where to cut."""

def stack_padded(
    arrays: RaggedArrays,
    *,
    fill: ArrayLike = 0,
    out: Output | None = None,
    side: Literal["left", "right"] = "right",
    multiple: int = 1,
    length: PaddedLength | None = None,
    truncate: Literal["left", "right"] | None = None,
) -> Array:
    """Stacks arrays of one rank on a new first axis, each padded with fill to the largest extents,
    or to out's.

    On each array's first axis the padding goes on `side`, and on the others at the end. That axis
    gets the extent `length`, which `multiple` must divide, or else the longest rounded up to a
    multiple. A longer array is refused, unless truncate names the end that it loses."""

def unstack_padded_into(
    outs: Iterable[Output], x: ArrayLike, *, side: Literal["left", "right"] = "right"
) -> None:
    """The inverse of stack_padded: fills outs[i] from x[i], whose padding is on that side."""

def pack(arrays: Pieces, device: DeviceLike | None = None) -> Packed:
    """The arrays joined along their first axis, and the Segments that cuts them apart again. Both
    are on the device, by default the arrays' own. From the host they cross in one transfer."""

# Rearranging and choosing

def repeat(x: ArrayLike, repeats: ArrayLike, /, *, axis: Axis | None = None) -> Array:
    """Each element along an axis repeated; repeats is one integer, or one for each."""

def roll(x: ArrayLike, /, shift: Shape, *, axis: Axes | None = None) -> Array:
    """x with its elements moved cyclically along axes, or as if it were flat."""

def tile(x: ArrayLike, repetitions: Shape, /) -> Array:
    """x as a whole repeated along each axis."""

def _pad(
    x: ArrayLike,
    widths: tuple[SupportsIndex, ...],
    mode: Literal["constant", "edge", "reflect", "symmetric", "wrap"],
    fill: ArrayLike | None = None,
    /,
) -> Array:
    """tn_pad, on which tenon/_pad.py builds NumPy's forms."""

def take(x: ArrayLike, indices: ArrayLike, /, *, axis: Axis | None = None) -> Array:
    """The slices of x at these indices along an axis, or the elements of the flattened x."""

def take_along_axis(x: ArrayLike, indices: ArrayLike, /, *, axis: Axis = -1) -> Array:
    """For each 1-d slice along an axis, its elements at the indices in the matching slice."""

def scatter_reduce_into(
    out: Output,
    indices: ArrayLike,
    values: ArrayLike,
    *,
    op: Literal["sum", "prod", "max", "min"] = "sum",
    axis: Axis = 0,
) -> Array:
    """For each i, combines out's slice at indices[i] along an axis with the slice of values at i,
    and returns out. indices is 1-d and may repeat; values broadcasts to the shape that take would
    give. The bits are the same on every run and at any thread count."""

def bincount(x: ArrayLike, /, weights: ArrayLike | None = None, minlength: int = 0) -> Array:
    """How often each number from 0 to the greatest occurs in the 1-d x, in at least minlength
    bins. With weights it is the sum of theirs, in the dtype that sum gives."""

def clip(
    x: ArrayLike,
    /,
    min: ArrayLike | None = None,
    max: ArrayLike | None = None,
    *,
    out: Output | None = None,
) -> Array:
    """x limited to [min, max], in x's dtype. NaN propagates."""

def nan_to_num(
    x: ArrayLike | Array,
    /,
    copy: bool = True,
    nan: ArrayLike | float = 0.0,
    posinf: ArrayLike | float | None = None,
    neginf: ArrayLike | float | None = None,
) -> Array:
    """x with each NaN and infinity replaced: by default with 0 and the dtype's finite limits.
    Without copy, an array x is itself changed and returned."""

def isclose(
    a: ArrayLike, b: ArrayLike, rtol: float = 1e-05, atol: float = 1e-08, equal_nan: bool = False
) -> Array:
    """Whether a equals b, or b is finite and abs(a - b) <= atol + rtol * abs(b); with equal_nan,
    also whether both are NaN. Integers are subtracted exactly."""

def allclose(
    a: ArrayLike, b: ArrayLike, rtol: float = 1e-05, atol: float = 1e-08, equal_nan: bool = False
) -> Array:
    """Whether isclose holds everywhere, as a 0-d array, which serves in `if` and `assert`."""

def where(
    condition: ArrayLike, a: ArrayLike, b: ArrayLike, /, *, out: Output | None = None
) -> Array:
    """a where condition holds, b elsewhere."""

# Reductions and scans

def sum(
    x: ArrayLike,
    /,
    *,
    axis: Axes | None = None,
    dtype: DTypeLike | None = None,
    keepdims: bool = False,
    out: Output | None = None,
) -> Array:
    """The sum. Bools and narrow integers add up in 64 bits, unless dtype or out says otherwise."""

def prod(
    x: ArrayLike,
    /,
    *,
    axis: Axes | None = None,
    dtype: DTypeLike | None = None,
    keepdims: bool = False,
    out: Output | None = None,
) -> Array:
    """The product, with the dtypes of sum."""

def max(
    x: ArrayLike, /, *, axis: Axes | None = None, keepdims: bool = False, out: Output | None = None
) -> Array:
    """The greatest element, or NaN if there is one."""

def min(
    x: ArrayLike, /, *, axis: Axes | None = None, keepdims: bool = False, out: Output | None = None
) -> Array:
    """The least element, or NaN if there is one."""

def mean(
    x: ArrayLike, /, *, axis: Axes | None = None, keepdims: bool = False, out: Output | None = None
) -> Array:
    """The arithmetic mean."""

def median(x: ArrayLike, /, axis: Axes | None = None, *, keepdims: bool = False) -> Array:
    """The middle element in order, or the mean of the two. It is NaN if any element is, or if
    there are none."""

def var(
    x: ArrayLike,
    /,
    *,
    axis: Axes | None = None,
    correction: float = 0.0,
    keepdims: bool = False,
    out: Output | None = None,
) -> Array:
    """The squared distances from the mean, summed and divided by their number less correction."""

def std(
    x: ArrayLike,
    /,
    *,
    axis: Axes | None = None,
    correction: float = 0.0,
    keepdims: bool = False,
    out: Output | None = None,
) -> Array:
    """The square root of var."""

def all(
    x: ArrayLike, /, *, axis: Axes | None = None, keepdims: bool = False, out: Output | None = None
) -> Array:
    """Whether every element is nonzero."""

def any(
    x: ArrayLike, /, *, axis: Axes | None = None, keepdims: bool = False, out: Output | None = None
) -> Array:
    """Whether some element is nonzero."""

def count_nonzero(
    x: ArrayLike, /, *, axis: Axes | None = None, keepdims: bool = False, out: Output | None = None
) -> Array:
    """How many elements are nonzero."""

def argmax(
    x: ArrayLike, /, *, axis: Axis | None = None, keepdims: bool = False, out: Output | None = None
) -> Array:
    """The index of the first greatest element, or of the first NaN."""

def argmin(
    x: ArrayLike, /, *, axis: Axis | None = None, keepdims: bool = False, out: Output | None = None
) -> Array:
    """The index of the first least element, or of the first NaN."""

def cumulative_sum(
    x: ArrayLike,
    /,
    *,
    axis: Axis | None = None,
    dtype: DTypeLike | None = None,
    include_initial: bool = False,
    out: Output | None = None,
) -> Array:
    """Running sums along an axis, after a leading 0 if include_initial is set."""

def cumulative_prod(
    x: ArrayLike,
    /,
    *,
    axis: Axis | None = None,
    dtype: DTypeLike | None = None,
    include_initial: bool = False,
    out: Output | None = None,
) -> Array:
    """Running products along an axis, after a leading 1 if include_initial is set."""

def diff(
    x: ArrayLike,
    /,
    *,
    axis: Axis = -1,
    n: int = 1,
    prepend: ArrayLike | None = None,
    append: ArrayLike | None = None,
) -> Array:
    """The n-th forward differences along an axis, of x between prepend and append."""

def softmax(x: ArrayLike, /, *, axis: Axis = -1, out: Output | None = None) -> Array:
    """exp(x) divided by its sum along an axis, without overflow. An element of -inf gives 0. A
    slice that holds a NaN or +inf, or nothing but -inf, gives NaN throughout."""

def log_softmax(x: ArrayLike, /, *, axis: Axis = -1, out: Output | None = None) -> Array:
    """The logarithm of softmax, which stays finite where that rounds to 0."""

def logsumexp(
    x: ArrayLike, /, *, axis: Axes | None = None, keepdims: bool = False, out: Output | None = None
) -> Array:
    """The logarithm of the sum of exp(x), without overflow. It is -inf for no elements."""

# Sorting, searching and sets

def sort(
    x: ArrayLike, /, *, axis: Axis = -1, descending: bool = False, stable: bool = True
) -> Array:
    """x sorted along an axis. The sort is always stable, with every NaN last."""

def argsort(
    x: ArrayLike, /, *, axis: Axis = -1, descending: bool = False, stable: bool = True
) -> Array:
    """The indices that sort x along an axis."""

def top_k(x: ArrayLike, /, k: int, *, axis: Axis = -1, largest: bool = True) -> TopK:
    """The k greatest elements along an axis, or the k least, and their indices. They are the first
    k of sort and argsort, so ties keep their order and every NaN comes last."""

def searchsorted(
    x: ArrayLike,
    values: ArrayLike,
    /,
    *,
    side: Literal["left", "right"] = "left",
    sorter: ArrayLike | None = None,
) -> Array:
    """Where each of values would go in the ascending 1-d x, or in x taken at sorter."""

def nonzero(x: ArrayLike, /) -> tuple[Array, ...]:
    """The indices of the nonzero elements in row-major order: one array for each axis."""

def isin(a: ArrayLike, b: ArrayLike, /, *, invert: bool = False) -> Array:
    """Whether each element of a is in b, or with invert is not."""

def unique_values(x: ArrayLike, /) -> Array:
    """The distinct elements, ascending. Each NaN is distinct."""

def unique_counts(x: ArrayLike, /) -> UniqueCounts:
    """The distinct elements, and how often each occurs."""

def unique_inverse(x: ArrayLike, /) -> UniqueInverse:
    """The distinct elements, and for each element of x its index among them."""

def unique_all(x: ArrayLike, /) -> UniqueAll:
    """The distinct elements, where each first occurs, the inverse indices and the counts."""

# Matrix products

def matmul(a: ArrayLike, b: ArrayLike, /, *, out: Output | None = None) -> Array:
    """The matrix product. Leading axes broadcast. A 1-d a is a row, and a 1-d b a column."""

def gemm(
    a: ArrayLike,
    b: ArrayLike,
    c: ArrayLike | None = None,
    *,
    alpha: complex = 1,
    beta: complex | None = None,
    op_a: Literal["N", "T", "C"] = "N",
    op_b: Literal["N", "T", "C"] = "N",
    out: Output | None = None,
) -> Array:
    """alpha op(a) op(b) + beta c. "T" transposes an operand, and "C" conjugates it too. beta
    defaults to 1 with a c. c broadcasts, and out may be c."""

def vecdot(a: ArrayLike, b: ArrayLike, /, *, axis: Axis = -1, out: Output | None = None) -> Array:
    """The sum of conj(a) * b along an axis. The other axes broadcast."""

def tensordot(a: ArrayLike, b: ArrayLike, /, *, axes: int | tuple[Axes, Axes] = 2) -> Array:
    """The sum of products over pairs of axes: the last of a and the first of b if axes is a
    count."""

def einsum(*operands: object, optimize: object = None) -> Array:
    """The sum of products that NumPy's subscripts describe, as in einsum("bij,bjk->bik", a, b) or
    einsum(a, [0, 1], b, [1, 2], [0, 2]). The result is never a view. The operands are always
    multiplied in an order that keeps the work small, so optimize is ignored."""

# Linear algebra, which tenon/linalg.py publishes

def _solve(a: ArrayLike, b: ArrayLike, /, *, errors: Literal["raise", "nan"] = "raise") -> Array:
    """The x for which a @ x is b. Only a 1-d b is a vector."""

def _solve_triangular(
    a: ArrayLike,
    b: ArrayLike,
    /,
    *,
    upper: bool,
    unit_diagonal: bool = False,
    errors: Literal["raise", "nan"] = "raise",
) -> Array:
    """As solve, for a triangular a. The other triangle is not read, nor is a unit diagonal."""

def _inv(x: ArrayLike, /, *, errors: Literal["raise", "nan"] = "raise") -> Array:
    """The inverse."""

def _det(x: ArrayLike, /) -> Array:
    """The determinant. The product of the pivots overflows or underflows only if its value does."""

def _slogdet(x: ArrayLike, /) -> LogDeterminant:
    """The determinant's sign or phase, and the logarithm of its magnitude. For 0, 0 and -inf."""

def _matrix_power(x: ArrayLike, n: int, /, *, errors: Literal["raise", "nan"] = "raise") -> Array:
    """x to the power n. Unless n is negative, any dtype is kept."""

def _cholesky(
    x: ArrayLike, /, *, upper: bool = False, errors: Literal["raise", "nan"] = "raise"
) -> Array:
    """The lower triangular L of x = L @ conj(L.mT), or with upper its adjoint. Only that triangle
    of x is read."""

def _qr(x: ArrayLike, /, *, mode: Literal["reduced", "complete"] = "reduced") -> QR:
    """x = Q @ R, with orthonormal columns in Q and an upper triangular R. A complete Q is
    square."""

def _qr_triangle(x: ArrayLike, /) -> Array:
    """Only the reduced R, for NumPy's mode="r"."""

def _eigh(x: ArrayLike, /, *, errors: Literal["raise", "nan"] = "raise") -> Eigensystem:
    """The ascending eigenvalues of a Hermitian x, of which only the lower triangle is read, and its
    orthonormal eigenvectors as columns. From a GPU, large matrices go through the host."""

def _eigvalsh(x: ArrayLike, /, *, errors: Literal["raise", "nan"] = "raise") -> Array:
    """Only the eigenvalues of eigh."""

def _eig(x: ArrayLike, /, *, errors: Literal["raise", "nan"] = "raise") -> Eigensystem:
    """The eigenvalues, in no particular order, and the eigenvectors as columns of norm 1. Both are
    always complex. From a GPU, it goes through the host."""

def _eigvals(x: ArrayLike, /, *, errors: Literal["raise", "nan"] = "raise") -> Array:
    """Only the eigenvalues of eig."""

def _svd(
    x: ArrayLike, /, *, full_matrices: bool = True, errors: Literal["raise", "nan"] = "raise"
) -> SVD:
    """x = U @ diag(S) @ Vh, with S descending. U and Vh are square if full_matrices is set. From a
    GPU, large matrices go through the host."""

def _svdvals(x: ArrayLike, /, *, errors: Literal["raise", "nan"] = "raise") -> Array:
    """Only the singular values of svd."""

def _matrix_rank(
    x: ArrayLike, /, *, rtol: ArrayLike | None = None, errors: Literal["raise", "nan"] = "raise"
) -> Array:
    """The number of singular values above rtol times the greatest. rtol broadcasts with the batch
    axes, and by default is eps times the greater extent of a matrix."""

def _pinv(
    x: ArrayLike, /, *, rtol: ArrayLike | None = None, errors: Literal["raise", "nan"] = "raise"
) -> Array:
    """The pseudo-inverse, from the singular values that matrix_rank counts."""

def _lstsq(
    a: ArrayLike,
    b: ArrayLike,
    /,
    *,
    rtol: ArrayLike | None = None,
    errors: Literal["raise", "nan"] = "raise",
) -> LeastSquares:
    """The solution of least norm among those that minimise the norm of a @ solution - b, and a's
    rank as matrix_rank gives it. Only a 1-d b is a vector."""

def _vector_norm(
    x: ArrayLike, /, *, axis: Axes | None = None, keepdims: bool = False, ord: float = 2
) -> Array:
    """The ord-norm over these axes, without needless overflow or underflow. An ord of 0 counts the
    nonzero elements, and inf and -inf give the extreme magnitudes."""

def _matrix_norm(
    x: ArrayLike,
    /,
    *,
    keepdims: bool = False,
    ord: float | Literal["fro", "nuc"] | None = "fro",
    errors: Literal["raise", "nan"] = "raise",
) -> Array:
    """A norm of each matrix: Frobenius's ("fro"), the sum of the singular values ("nuc"), or the
    greatest column sum (1), singular value (2) or row sum (inf). -1, -2 and -inf give the least."""

def _diagonal(x: ArrayLike, /, *, offset: Diagonal = 0) -> Array:
    """A read-only view of each matrix's diagonal: above the main one for a positive offset."""

def _trace(x: ArrayLike, /, *, offset: Diagonal = 0, dtype: DTypeLike | None = None) -> Array:
    """The sum of that diagonal, with the dtypes of sum."""

def _cross(a: ArrayLike, b: ArrayLike, /, *, axis: Axis = -1) -> Array:
    """The cross product along an axis of extent 3. The other axes broadcast."""

def _outer(a: ArrayLike, b: ArrayLike, /) -> Array:
    """The matrix a[i] * b[j] of two 1-d arrays."""

# Fourier transforms, which tenon/fft.py publishes

def _fft(
    x: ArrayLike,
    /,
    *,
    n: int | None = None,
    axis: Axis = -1,
    norm: Literal["backward", "ortho", "forward"] = "backward",
) -> Array:
    """The discrete Fourier transform along an axis, which is first cut or padded with zeros to n
    points. norm says which direction is divided by n; with "ortho" each is, by its square root."""

def _ifft(
    x: ArrayLike,
    /,
    *,
    n: int | None = None,
    axis: Axis = -1,
    norm: Literal["backward", "ortho", "forward"] = "backward",
) -> Array:
    """The inverse of fft."""

def _rfft(
    x: ArrayLike,
    /,
    *,
    n: int | None = None,
    axis: Axis = -1,
    norm: Literal["backward", "ortho", "forward"] = "backward",
) -> Array:
    """The first n // 2 + 1 points of the transform of a real x. The others are their conjugates."""

def _irfft(
    x: ArrayLike,
    /,
    *,
    n: int | None = None,
    axis: Axis = -1,
    norm: Literal["backward", "ortho", "forward"] = "backward",
) -> Array:
    """The inverse of rfft: n real points, by default 2 * (m - 1) for m of x's. It ignores the
    imaginary parts that symmetry makes zero."""

def _hfft(
    x: ArrayLike,
    /,
    *,
    n: int | None = None,
    axis: Axis = -1,
    norm: Literal["backward", "ortho", "forward"] = "backward",
) -> Array:
    """The n real points of the transform of a Hermitian signal, whose first half is x. x and n are
    read as in irfft."""

def _ihfft(
    x: ArrayLike,
    /,
    *,
    n: int | None = None,
    axis: Axis = -1,
    norm: Literal["backward", "ortho", "forward"] = "backward",
) -> Array:
    """The inverse of hfft."""

def _fftn(
    x: ArrayLike,
    /,
    *,
    s: Shape | None = None,
    axes: Axes | None = None,
    norm: Literal["backward", "ortho", "forward"] = "backward",
) -> Array:
    """fft along several axes: by default all, or the last len(s). s has an n for each, with -1 for
    x's own extent."""

def _ifftn(
    x: ArrayLike,
    /,
    *,
    s: Shape | None = None,
    axes: Axes | None = None,
    norm: Literal["backward", "ortho", "forward"] = "backward",
) -> Array:
    """The inverse of fftn."""

def _rfftn(
    x: ArrayLike,
    /,
    *,
    s: Shape | None = None,
    axes: Axes | None = None,
    norm: Literal["backward", "ortho", "forward"] = "backward",
) -> Array:
    """rfft along the last of these axes, and fft along the others."""

def _irfftn(
    x: ArrayLike,
    /,
    *,
    s: Shape | None = None,
    axes: Axes | None = None,
    norm: Literal["backward", "ortho", "forward"] = "backward",
) -> Array:
    """The inverse of rfftn."""

def _fftfreq(
    n: int, /, *, d: float = 1.0, dtype: DTypeLike | None = None, device: Placement = None
) -> Array:
    """The frequency of each point of fft, for n samples that lie d apart."""

def _rfftfreq(
    n: int, /, *, d: float = 1.0, dtype: DTypeLike | None = None, device: Placement = None
) -> Array:
    """The same for rfft."""

def _fftshift(x: ArrayLike, /, *, axes: Axes | None = None) -> Array:
    """x rolled along these axes, by default all, so that the frequency zero is in the middle."""

def _ifftshift(x: ArrayLike, /, *, axes: Axes | None = None) -> Array:
    """The inverse of fftshift."""

# What tenon.compile is made of

def _make_compiled(
    keeper: object, patterns: list[Any], array_types: set[type], stand_in: type, /
) -> Any:
    """A compiled function, which follows the patterns and otherwise asks the keeper."""

def _make_table(rows: list[Any], payload: object, /) -> Any:
    """A pattern, whose payload is a list of entries, or an entry, whose payload is a recording."""

def _record(
    body: Callable[[], list[Array]], previous: object, explains: bool, /
) -> tuple[object, tuple[Array, ...]]:
    """Records the body, and gives the recording and the arrays that it returned."""

def _describe_recording(capsule: object, /) -> tuple[bool, int, str]:
    """Whether a recording replays, its bytes, and its text."""

def _recording_limits() -> tuple[int, int]:
    """The most recordings that a function keeps, and the most bytes of them."""

def _is_recording() -> bool:
    """Whether this thread is recording."""

def _record_argument(x: ArrayLike, /) -> Array:
    """Makes x the recording's next argument, and gives a view to use in its place."""

def _import_for_call(object: Any, /) -> tuple[Array, bool]:
    """Another library's array as an argument, and whether it had to be copied."""

def _parts_of_joint(object: Joint, /) -> tuple[tuple[Array, ...], int]:
    """A joint's arrays and its axis."""

def _argument_of_segments(object: Segments, /) -> Array:
    """The array that stands for segments among a recording's arguments."""

def _segments_of_argument(x: ArrayLike, /) -> Segments:
    """The segments that such an array stands for."""

def _alias_generator(object: _Generator, /) -> _Generator:
    """Another object that draws from the same stream, and advances it."""
