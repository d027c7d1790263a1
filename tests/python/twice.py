"""Runs a function plainly and compiled, on equal inputs, for the tests of tenon.compile."""

import numpy as np
import tenon as tn


def contents(x):
    """What tells one value from another: an array's dtype, shape and bits, at any depth."""
    if type(x) is tn.Array:
        x = x.to_device("cpu")
        bits = np.asarray(tn.astype(x, tn.float32) if x.dtype == tn.bfloat16 else x)
        return x.dtype, x.shape, bits.tobytes()
    if isinstance(x, np.ndarray):
        return x.dtype, x.shape, x.tobytes()
    if isinstance(x, tn.Joint):
        return contents(x.read())
    if isinstance(x, tn.Segments):
        return tn.Segments, x.device, x.lengths.tolist()
    if isinstance(x, list | tuple):
        return type(x), [contents(item) for item in x]
    if isinstance(x, dict):
        return type(x), [(key, contents(value)) for key, value in x.items()]
    return type(x), repr(x)


def outcome(function, arguments):
    """The result or the error, and the arguments as the call left them."""
    try:
        result = contents(function(*arguments))
    except (ArithmeticError, IndexError, TypeError, ValueError) as error:
        result = type(error), str(error)
    return result, contents(arguments)


def same_as_plain(body, make_arguments, calls=3, compiled=None):
    """make_arguments(k) gives the k-th call's. Returns the compiled function."""
    compiled = compiled or tn.compile(body)
    for k in range(calls):
        assert outcome(compiled, make_arguments(k)) == outcome(body, make_arguments(k)), k
    return compiled


def noise(shape, seed, device=None, dtype=tn.float32):
    values = np.random.default_rng(seed).standard_normal(shape) * 3
    return tn.astype(tn.asarray(values), dtype).to_device(device or "cpu")
