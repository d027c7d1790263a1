"""Each library's usual way to do what the workloads ask. A method that prepares returns a call."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import tenon as tn

Call = Callable[[], Any]


class Library:
    """The operations in NumPy's spelling, which is CuPy's."""

    def __init__(self, name: str, xp: Any, wait: Call) -> None:
        self.name = name
        self.xp = xp
        self.wait = wait
        self.description = f"{xp.__name__} {xp.__version__}"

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

    def splitter(self, outs: Sequence[Any], x: Any) -> Call:
        sizes = [len(out) for out in outs]
        return lambda: self.xp.split_with_sizes_copy(x, sizes, out=outs)

    def padder(self, rows: Sequence[np.ndarray], width: int) -> Call:
        tensors = [self.xp.from_numpy(row) for row in rows]
        pad = self.xp.nn.utils.rnn.pad_sequence
        return lambda: pad(tensors, batch_first=True).to(self.device)


class Tenon(Library):
    def __init__(self) -> None:
        self.device = tn.Device("cuda:0")
        super().__init__("Tenon", tn, self.device.synchronize)
        # The others keep all freed memory too.
        tn.configure(cache_bytes=1 << 40)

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


def load_libraries(rehearse: bool) -> list[Library]:
    import torch

    if rehearse:
        return [Tenon(), Torch(torch, "cpu"), Library("CuPy", np, lambda: None)]
    import cupy

    return [Tenon(), Torch(torch, "cuda"), Library("CuPy", cupy, cupy.cuda.Device().synchronize)]
