"""What to write in place of the well-known names that Tenon spells differently or lacks."""

from typing import Any


def _same(advice: str, names: str) -> dict[str, str]:
    """One piece of advice for several names, each of which takes the place of {}."""
    return {name: advice.format(name) for name in names.split()}


_RENAMED = {
    "absolute": "abs",
    "amax": "max",
    "amin": "min",
    "arctan2": "atan2",
    "bool_": "bool",
    "cat": "concat",
    "clamp": "clip",
    "concatenate": "concat",
    "conjugate": "conj",
    "double": "float64",
    "expit": "sigmoid",
    "fabs": "abs",
    "fix": "trunc",
    "float": "float64",
    "half": "float16",
    "identity": "eye",
    "in1d": "isin",
    "Inf": "inf",
    "int": "int64",
    "int_": "int64",
    "intp": "int64",
    "invert": "bitwise_invert",
    "left_shift": "bitwise_left_shift",
    "mod": "remainder",
    "NaN": "nan",
    "ndarray": "Array",
    "dtype": "DType",
    "permute": "permute_dims",
    "power": "pow",
    "right_shift": "bitwise_right_shift",
    "rint": "round",
    "single": "float32",
    "Tensor": "Array",
    "topk": "top_k",
    "true_divide": "divide",
    "unsqueeze": "expand_dims",
} | {f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")}

_TENON = {
    **{name: f"tenon.{own}" for name, own in _RENAMED.items()},
    **_same("tenon.linalg.{}", "outer cross"),
    **_same("x.{}(...)", "copy diagonal ravel swapaxes trace"),
    **_same("x.{}", "ndim shape size"),
    **_same("tenon.asarray(x), with copy=True for a copy", "array tensor"),
    **_same("tenon.asarray(x)", "asanyarray as_tensor from_numpy"),
    **_same("tenon.save(path, dict_of_arrays)", "savez"),
    "savez_compressed": "tenon.save(path, dict_of_arrays, compress=True)",
    "append": "tenon.concat([a, b], axis=None)",
    "argwhere": "tenon.stack(tenon.nonzero(x), axis=1)",
    "around": "x.round(decimals)",
    "array_equal": "a.shape == b.shape and bool(tenon.all(a == b))",
    "array_split": "tenon.split(x, sizes), which takes the extent of each part",
    "ascontiguousarray": 'tenon.asarray(x, order="C")',
    "asfortranarray": 'tenon.asarray(x, order="F")',
    "average": "tenon.mean(x), or tenon.sum(x * weights) / tenon.sum(weights)",
    "column_stack": "tenon.stack(arrays, axis=1) for 1-d arrays, else tenon.concat(arrays, axis=1)",
    "cumprod": "tenon.cumulative_prod(x, axis=...) or x.cumprod()",
    "cumsum": "tenon.cumulative_sum(x, axis=...) or x.cumsum()",
    "diag": "x.diagonal() for a matrix, or tenon.where(tenon.eye(len(x)) == 1, x, 0) for a vector",
    "divmod": "divmod(a, b)",
    "dot": "a @ b or a.dot(b)",
    "flatnonzero": "x.ravel().nonzero()[0]",
    "fliplr": "tenon.flip(x, axis=1)",
    "flipud": "tenon.flip(x, axis=0)",
    "hstack": "tenon.concat(arrays, axis=1), or for 1-d arrays tenon.concat(arrays)",
    "inner": "tenon.tensordot(a, b, axes=(-1, -1))",
    "issubdtype": "tenon.isdtype(dtype, kind)",
    "norm": "tenon.linalg.vector_norm or tenon.linalg.matrix_norm",
    "promote_types": "tenon.result_type",
    "ptp": "x.max() - x.min()",
    "rand": "tenon.random.uniform(shape)",
    "randn": "tenon.random.normal(shape)",
    "transpose": "tenon.permute_dims(x, axes), x.transpose() or x.T",
    "unique": "tenon.unique_values, unique_counts, unique_inverse or unique_all",
    "vdot": "tenon.vecdot(a.ravel(), b.ravel())",
    "vstack": "tenon.concat(arrays), or for 1-d arrays tenon.stack(arrays)",
}

_RANDOM = {
    **_same("tenon.random.Generator(seed), and draw from that", "default_rng RandomState seed"),
    **_same("tenon.random.uniform(shape)", "rand random random_sample"),
    **_same("tenon.random.normal(shape)", "randn standard_normal"),
    **_same("tenon.random.Generator().integers(low, high, shape)", "randint integers"),
    **_same("tenon.random.Generator().{}(x)", "choice permutation"),
    "shuffle": "x[...] = tenon.random.Generator().permutation(x)",
}

_LINALG = {
    "norm": "tenon.linalg.vector_norm, or for a matrix tenon.linalg.matrix_norm",
    "cond": "s[..., 0] / s[..., -1], where s = tenon.linalg.svdvals(x)",
    "dot": "a @ b or a.dot(b)",
    "inverse": "tenon.linalg.inv",
    "multi_dot": "a @ b @ c",
}

_FFT = {
    f"{name}2": f"tenon.fft.{name}n(x, axes=(-2, -1))" for name in ("fft", "ifft", "rfft", "irfft")
}

MODULES = {"tenon": _TENON, "tenon.random": _RANDOM, "tenon.linalg": _LINALG, "tenon.fft": _FFT}

# src/types/absent.c makes an attribute of each, which raises.
ARRAY = {
    **_same("tenon.{}(x)", "abs exp log sqrt"),
    **_same("tenon.top_k(x, k) or tenon.sort(x)", "argpartition partition topk"),
    **_same("x.to_device(device), or x.astype(dtype)", "to"),
    **_same('x.to_device("{}")', "cpu cuda"),
    **_same("x.copy()", "clone contiguous"),
    "clamp": "x.clip(min, max)",
    "compress": "x[condition]",
    "data": "memoryview(x)",
    "dim": "x.ndim",
    "double": "x.astype(tenon.float64)",
    "flags": "x.strides for the layout, or memoryview(x).readonly",
    "flat": "x.ravel()",
    "float": "x.astype(tenon.float32)",
    "long": "x.astype(tenon.int64)",
    "numel": "x.size",
    "numpy": "x.to_numpy()",
    "permute": "x.transpose(axes)",
    "ptp": "x.max() - x.min()",
    "put": "x[indices] = values",
    "resize": "x.reshape(shape), or tenon.concat for a longer array",
    "tofile": "tenon.save(path, x) or file.write(x.tobytes())",
    "tostring": "x.tobytes()",
    "unsqueeze": "tenon.expand_dims(x, axis)",
    "view": "x[...] for a view, x.reshape(shape) for another shape, or x.to_numpy().view(dtype)",
}


def visible(x: object) -> list[str]:
    """An array's dir()."""
    return [name for name in object.__dir__(x) if name not in ARRAY]


def install(namespace: dict[str, Any]) -> None:
    """Gives a module a __getattr__. A type checker that saw one would accept any name."""
    module = namespace["__name__"]
    hints = MODULES[module]

    def explain(name: str) -> Any:
        hint = f"; write {hints[name]}" if name in hints else ""
        raise AttributeError(f"module {module!r} has no attribute {name!r}{hint}")

    namespace["__getattr__"] = explain
