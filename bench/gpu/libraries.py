"""Each library's usual way to do what the workloads ask. A method that prepares returns a call."""

import ctypes
import itertools
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import numpy as np
import tenon as tn

Call = Callable[[], Any]

# Adam's. The rate is large enough for a check to see one step.
RATE, DECAY, SQUARE_DECAY, EPSILON = 0.1, 0.9, 0.999, 1e-8


def adam_update(xp: Any, p: Any, g: Any, m: Any, v: Any, rate: Any, scale: Any) -> None:
    m *= DECAY
    m += (1 - DECAY) * g
    v *= SQUARE_DECAY
    v += (1 - SQUARE_DECAY) * g * g
    p -= rate * m / (xp.sqrt(v) * scale + EPSILON)


def adam_factors() -> Iterator[tuple[float, float]]:
    """The rate and the scale of each step, which correct for starting from zero."""
    for step in itertools.count(1):
        yield RATE / (1 - DECAY**step), (1 - SQUARE_DECAY**step) ** -0.5


class Library:
    """The operations in NumPy's spelling, which is CuPy's."""

    def __init__(self, name: str, xp: Any, wait: Call) -> None:
        self.name = name
        self.xp = xp
        self.wait = wait
        self.description = f"{xp.__name__} {xp.__version__}"

    def in_use(self) -> AbstractContextManager[None]:
        """Surrounds all work on one row."""
        return nullcontext()

    def upload(self, x: np.ndarray) -> Any:
        return self.xp.array(x)

    def download(self, x: Any) -> np.ndarray:
        return x.get() if hasattr(x, "get") else x

    def copy(self, x: Any) -> Any:
        return x.copy()

    def concat(self, arrays: Sequence[Any], axis: int) -> Any:
        return self.xp.concatenate(arrays, axis)

    def cumulative_sum(self, x: Any, axis: int) -> Any:
        return self.xp.cumsum(x, axis)

    def sort(self, x: Any) -> Any:
        return self.xp.sort(x)

    def splitter(self, outs: Sequence[Any], x: Any) -> Call:
        cuts = np.cumsum([len(out) for out in outs[:-1]]).tolist()

        def split() -> None:
            for out, part in zip(outs, self.xp.split(x, cuts), strict=True):
                out[...] = part

        return split

    def reader(self, arrays: Sequence[Any]) -> Call:
        return lambda: self.concat(arrays, 0)

    def writer(self, arrays: Sequence[Any], x: Any) -> Call:
        return self.splitter(arrays, x)

    def padder(self, rows: Sequence[np.ndarray], width: int) -> Call:
        def pad() -> Any:
            batch = np.zeros((len(rows), width), np.float32)
            for place, row in zip(batch, rows, strict=True):
                place[: len(row)] = row
            return self.upload(batch)

        return pad

    def unpadder(self, rows: Sequence[np.ndarray], batch: Any) -> Call:
        def unpad() -> None:
            for row, place in zip(rows, self.download(batch), strict=True):
                row[:] = place[: len(row)]

        return unpad

    def compile(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """torch.compile is left out: it would take much of the time that there is on a GPU."""
        if not hasattr(self.xp, "fuse"):
            return function
        # CuPy names the kernel after the function, and a lambda's name is not valid C.
        fused: Callable[..., Any] = self.xp.fuse(kernel_name="fused")(function)
        return fused

    def adam(self, parameters: list[Any], gradients: list[Any]) -> Call:
        state = [[self.xp.zeros_like(p) for p in parameters] for _ in range(2)]
        update = self.adam_over_lists()
        factors = adam_factors()
        return lambda: update(parameters, gradients, *state, *next(factors))

    def adam_over_lists(self) -> Callable[..., None]:
        xp = self.xp
        one = self.compile(lambda p, g, m, v, rate, scale: adam_update(xp, p, g, m, v, rate, scale))

        def update(ps: Any, gs: Any, ms: Any, vs: Any, rate: float, scale: float) -> None:
            for arrays in zip(ps, gs, ms, vs, strict=True):
                one(*arrays, np.float32(rate), np.float32(scale))

        return update


class Torch(Library):
    def __init__(self, torch: Any, device: str) -> None:
        super().__init__("PyTorch", torch, torch.get_device_module(device).synchronize)
        self.device = device
        # Tenon never uses TF32.
        torch.set_float32_matmul_precision("highest")

    def upload(self, x: np.ndarray) -> Any:
        return self.xp.from_numpy(x).to(self.device, copy=True)

    def download(self, x: Any) -> np.ndarray:
        return x.cpu().numpy()

    def copy(self, x: Any) -> Any:
        return x.clone()

    def concat(self, arrays: Sequence[Any], axis: int) -> Any:
        return self.xp.cat(arrays, axis)

    def sort(self, x: Any) -> Any:
        """It always finds the indices too."""
        return self.xp.sort(x).values

    def splitter(self, outs: Sequence[Any], x: Any) -> Call:
        sizes = [len(out) for out in outs]
        return lambda: self.xp.split_with_sizes_copy(x, sizes, out=outs)

    def padder(self, rows: Sequence[np.ndarray], width: int) -> Call:
        tensors = [self.xp.from_numpy(row) for row in rows]
        pad = self.xp.nn.utils.rnn.pad_sequence
        return lambda: pad(tensors, batch_first=True).to(self.device)

    def adam(self, parameters: list[Any], gradients: list[Any]) -> Call:
        for parameter, gradient in zip(parameters, gradients, strict=True):
            parameter.grad = gradient
        betas = (DECAY, SQUARE_DECAY)
        step: Call = self.xp.optim.Adam(parameters, RATE, betas, EPSILON, fused=True).step
        return step


class Tenon(Library):
    """As it comes: the default cache, and no context current. Tuned, it keeps all freed memory, as
    the others do, and finds its context current, as it does beside them. A cache that has been set
    has no default any more, so the tuned one must run last."""

    def __init__(self, *, tuned: bool) -> None:
        self.device = tn.Device("cuda:0")
        self.tuned = tuned
        super().__init__("Tenon, tuned" if tuned else "Tenon", tn, self.device.synchronize)

    @contextmanager
    def in_use(self) -> Iterator[None]:
        driver = ctypes.CDLL("libcuda.so.1")
        before, context = ctypes.c_void_p(), ctypes.c_void_p()
        failed = driver.cuCtxGetCurrent(ctypes.byref(before))
        if self.tuned:
            tn.configure(cache_bytes=1 << 40)
            failed |= driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0)
        if failed | driver.cuCtxSetCurrent(context):
            raise RuntimeError("cannot change the current context")
        try:
            yield
        finally:
            driver.cuCtxSetCurrent(before)

    def upload(self, x: np.ndarray) -> Any:
        return tn.asarray(x, device=self.device)

    def download(self, x: Any) -> np.ndarray:
        return np.asarray(x.to_device("cpu"))

    def concat(self, arrays: Sequence[Any], axis: int) -> Any:
        return tn.concat(arrays, axis=axis)

    def cumulative_sum(self, x: Any, axis: int) -> Any:
        return tn.cumulative_sum(x, axis=axis)

    def splitter(self, outs: Sequence[Any], x: Any) -> Call:
        return lambda: tn.split_into(outs, x)

    def reader(self, arrays: Sequence[Any]) -> Call:
        return tn.Joint(arrays).read

    def writer(self, arrays: Sequence[Any], x: Any) -> Call:
        joint = tn.Joint(arrays)
        return lambda: joint.write(x)

    def padder(self, rows: Sequence[np.ndarray], width: int) -> Call:
        arrays = [tn.asarray(row, device="cpu") for row in rows]

        def pad() -> Any:
            batch = tn.empty((len(rows), width), dtype=tn.float32, device=self.device)
            return tn.stack_padded(arrays, out=batch)

        return pad

    def unpadder(self, rows: Sequence[np.ndarray], batch: Any) -> Call:
        arrays = [tn.asarray(row, device="cpu", copy=False) for row in rows]
        return lambda: tn.unstack_padded_into(arrays, batch)

    def compile(self, function: Callable[..., Any]) -> Callable[..., Any]:
        return tn.compile(function)

    def adam_over_lists(self) -> Callable[..., None]:
        def update(ps: Any, gs: Any, ms: Any, vs: Any, rate: float, scale: float) -> None:
            for p, g, m, v in zip(ps, gs, ms, vs, strict=True):
                adam_update(tn, p, g, m, v, rate, scale)

        return self.compile(update)


def pinned(x: np.ndarray) -> np.ndarray:
    """A copy in pinned memory, where PyTorch has a GPU."""
    import torch

    result: np.ndarray = (
        torch.from_numpy(x).pin_memory().numpy() if torch.cuda.is_available() else x
    )
    return result


def load_libraries(rehearse: bool) -> list[Library]:
    """Tenon as it comes is the first."""
    import torch

    tenons = [Tenon(tuned=False), Tenon(tuned=True)]
    if rehearse:
        return [*tenons, Torch(torch, "cpu"), Library("CuPy", np, lambda: None)]
    import cupy

    return [*tenons, Torch(torch, "cuda"), Library("CuPy", cupy, cupy.cuda.Device().synchronize)]
