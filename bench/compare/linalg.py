"""The groups of linear algebra. Factors are not unique, so they are checked by their products."""

from collections.abc import Callable
from functools import partial

import numpy as np

from .contestants import PLAIN
from .model import Array, Group, Input, Row, Target
from .programs import COMPILE
from .workloads import by

FUNCTIONS = ("solve", "inv", "det", "cholesky", "qr", "eigh", "svd")
DTYPES = ("float32", "float64")
PEERS = ("numpy", "torch")
BATCHES = {2: 10_000, 3: 10_000, 4: 10_000, 6: 3000, 8: 2000, 16: 400, 32: 100}
# native/eigen_linalg.cpp has these, each of which takes it many seconds to compile.
FIXED_SIZES = [("float32", 3), ("float32", 4), ("float64", 6)]


def cut(flat: Array, n: int, *rows: int) -> list[Array]:
    """Cuts a result into its batches of matrices, which have n columns and these many rows."""
    count = flat.size // (n * sum(rows))
    pieces = np.split(flat.ravel(), np.cumsum(rows[:-1]) * n * count)
    return [piece.reshape(count, -1, n) for piece in pieces]


def qr_products(n: int, flat: Array) -> list[Array]:
    q, r = cut(flat, n, n, n)
    return [q @ r, q.mT @ q, np.tril(r, -1)]


def eigh_products(n: int, flat: Array) -> list[Array]:
    values, vectors = cut(flat, n, 1, n)
    return [values, vectors * values @ vectors.mT, vectors.mT @ vectors]


def svd_products(n: int, flat: Array) -> list[Array]:
    u, s, vh = cut(flat, n, n, 1, n)
    return [s, u * s @ vh, u.mT @ u, vh @ vh.mT]


PRODUCTS: dict[str, Callable[[int, Array], list[Array]]] = {
    "qr": qr_products,
    "eigh": eigh_products,
    "svd": svd_products,
}


def row(function: str, dtype: str, shape: tuple[int, ...], *names: str, part: str = "") -> Row:
    """`names` are the contestants, which are all native or all in Python."""
    inputs = {
        "a": Input(shape, dtype, "definite" if function in ("cholesky", "eigh") else "regular")
    }
    if function == "solve":
        inputs["b"] = Input(shape[:-1] + (1,) * (len(shape) > 2), dtype, "real")
    source = f"xp.linalg.{function}({', '.join(inputs)})"
    return Row(
        f"{function}, {dtype} {by(shape)}",
        inputs,
        dict.fromkeys(names, function if "tenon_linalg" in names else source),
        (part,),
        reference=source,
        slack=1e-4 if dtype == "float32" else 1e-10,
        invariants=partial(PRODUCTS[function], shape[-1]) if function in PRODUCTS else None,
    )


def small() -> Group:
    shapes = [(6, 6), *((count, n, n) for n, count in BATCHES.items())]
    rows = [
        row(function, dtype, shape, "tenon", *PEERS)
        for function in FUNCTIONS
        for dtype in DTYPES
        for shape in shapes
    ]
    return Group(rows, [Target(mean=6, worst=1.2)])


def small_c() -> Group:
    parts = {"one matrix": False, "batches": True}
    rows = [
        row(
            function,
            dtype,
            (BATCHES[n],) * many + (n, n),
            "tenon_linalg",
            "eigen_linalg",
            part=part,
        )
        for part, many in parts.items()
        for function in FUNCTIONS
        for dtype, n in FIXED_SIZES
    ]
    return Group(rows, [Target(part) for part in parts])


def large_rows(functions: tuple[str, ...], tenon: str) -> list[Row]:
    return [
        row(function, dtype, (n, n), tenon, *PEERS)
        for function in functions
        for dtype in DTYPES
        for n in (128, 1000)
    ]


def large() -> Group:
    return Group(large_rows(FUNCTIONS, "tenon_with_lapack"), [Target(mean=0.9, worst=0.6)])


def without_lapack() -> Group:
    return Group(large_rows(("eigh", "svd"), "tenon_without_lapack"), [Target()])


KALMAN = """
def f(x, P, z, F, Q, H, R):
    x, P = F @ x, F @ P @ F.mT + Q
    HP = H @ P
    K = xp.linalg.solve(HP @ H.mT + R, HP).mT
    return x + K @ (z - H @ x), P - K @ HP
"""


def kalman_row(dtype: str, tracks: int) -> Row:
    batch = (tracks,) * (tracks > 1)
    inputs = {
        "x": Input((*batch, 6, 1), dtype, "real"),
        "P": Input((*batch, 6, 6), dtype, "definite"),
        "z": Input((*batch, 3, 1), dtype, "real"),
        "F": Input((6, 6), dtype, "regular"),
        "Q": Input((6, 6), dtype, "definite"),
        "H": Input((3, 6), dtype, "real"),
        "R": Input((3, 3), dtype, "definite"),
    }
    setup = {"tenon": KALMAN + COMPILE} | dict.fromkeys((*PEERS, "tenon_plain"), KALMAN)
    code = dict.fromkeys(setup, f"f({', '.join(inputs)})")
    name = f"{dtype}, {tracks:,} track{'s' * (tracks > 1)}"
    return Row(name, inputs, code, setup=setup, slack=1e-4 if dtype == "float32" else 1e-10)


def kalman() -> Group:
    rows = [kalman_row(dtype, tracks) for tracks in (1, 5000) for dtype in DTYPES]
    return Group(rows, [Target(worst=8), Target(beside=PLAIN)])
