"""The survey: ordinary calls from all over the namespace, each at three sizes."""

from .model import Group, Input, Row, Target
from .workloads import by, spell

SIDES = (5, 64, 1000)

# A name, its inputs (letters of `kinds`), and the source for Tenon, NumPy and PyTorch, as `spell`
# takes them. The inputs are called a, b and c, and n is their side.
CALLS = [
    # Arithmetic
    ("add", "xx", "a + b"),
    ("add in place", "ww", "a += b"),
    ("add a row", "xv", "a + b"),
    ("subtract a column", "xc", "a - b"),
    ("add a transpose", "xx", "a + b.T"),
    ("times a number", "x", "a * 2.5"),
    ("float64 divide", "DD", "a / b"),
    ("float32 times int32", "xi", "a * b", "a * b", "a.double() * b"),
    ("float16 add", "hh", "a + b"),
    ("complex multiply", "zz", "a * b"),
    ("int32 remainder", "i", "a % 7"),
    ("uint8 // 3", "u", "a // 3"),
    ("x**2", "x", "a**2"),
    ("x**3", "x", "a**3"),
    ("x**1.5", "p", "a**1.5"),
    ("complex x**2", "z", "a**2"),
    # Functions of elements
    ("abs", "x", "abs(a)"),
    ("sqrt", "p", "xp.sqrt(a)"),
    ("exp", "x", "xp.exp(a)"),
    ("float64 log", "D", "xp.log(a)"),
    ("log1p", "p", "xp.log1p(a)"),
    ("sin", "x", "xp.sin(a)"),
    ("tanh", "x", "xp.tanh(a)"),
    ("atan2", "xx", "xp.atan2(a, b)"),
    ("round", "x", "xp.round(a)", "xp.rint(a)", "a.round()"),
    ("isnan", "x", "xp.isnan(a)"),
    ("less", "xx", "a < b"),
    ("mask & mask", "mm", "a & b"),
    ("maximum with 0", "x", "xp.maximum(a, 0.0)", "xp.maximum(a, 0.0)", "a.relu()"),
    ("clip", "x", "xp.clip(a, -1.0, 1.0)", "a.clip(-1.0, 1.0)"),
    ("where", "mxx", "xp.where(a, b, c)"),
    # Casts, copies and new arrays
    ("float32 to uint8", "p", "xp.astype(a, xp.uint8)", "a.astype(xp.uint8)", "a.byte()"),
    ("float32 to int32", "x", "xp.astype(a, xp.int32)", "a.astype(xp.int32)", "a.int()"),
    ("int64 to float32", "l", "xp.astype(a, xp.float32)", "a.astype(xp.float32)", "a.float()"),
    ("copy of a transpose", "x", "xp.reshape(a.T, (-1,))", "a.T.ravel()"),
    ("zeros", "", "xp.zeros((n, n), dtype=xp.float32)"),
    ("arange", "", "xp.arange(n * n)"),
    ("tril", "x", "xp.tril(a)"),
    # Reductions and scans
    ("sum", "w", "xp.sum(a)", "a.sum()"),
    ("sum axis 0", "w", "xp.sum(a, axis=0)", "a.sum(0)"),
    ("mean", "w", "xp.mean(a)", "a.mean()"),
    ("mean axis 1", "w", "xp.mean(a, axis=1)", "a.mean(1)"),
    ("max", "x", "xp.max(a)", "a.max()"),
    ("min axis 1", "x", "xp.min(a, axis=1)", "a.min(1)", "a.amin(1)"),
    ("argmax", "x", "xp.argmax(a)", "a.argmax()"),
    ("std axis 0", "x", "xp.std(a, axis=0)", "a.std(0)", "a.std(0, correction=0)"),
    ("any, decided early", "m", "xp.any(a)", "a.any()"),
    ("all, decided last", "t", "xp.all(a)", "a.all()"),
    ("count_nonzero", "m", "xp.count_nonzero(a)"),
    ("cumulative_sum axis 1", "w", "xp.cumulative_sum(a, axis=1)", "a.cumsum(1)"),
    ("diff", "x", "xp.diff(a)"),
    # Indexing
    ("x[1, 2]", "x", "a[1, 2]"),
    ("x[1, 2] = 1.0", "x", "a[1, 2] = 1.0"),
    ("x[1:, ::2]", "x", "a[1:, ::2]"),
    ("x[:, 1] = v", "xv", "a[:, 1] = b"),
    ("vector[indices]", "fk", "a[b]"),
    ("matrix[indices]", "xr", "a[b]"),
    ("x[mask]", "xm", "a[b]"),
    ("x[mask] = 0.0", "xm", "a[b] = 0.0"),
    ("nonzero", "m", "xp.nonzero(a)", "a.nonzero()", "a.nonzero(as_tuple=True)"),
    # Rearranging
    ("reshape", "x", "xp.reshape(a, (-1,))", "a.reshape(-1)"),
    ("concat", "xx", "xp.concat((a, b), axis=1)"),
    ("stack", "xx", "xp.stack((a, b))"),
    ("roll", "x", "xp.roll(a, 2, axis=1)", "xp.roll(a, 2, 1)"),
    ("tile", "v", "xp.tile(a, (n, 1))"),
    ("repeat with counts", "fq", "xp.repeat(a, b)", "a.repeat(b)", "a.repeat_interleave(b)"),
    # Order and sets
    ("sort rows", "x", "xp.sort(a)", "xp.sort(a)", "a.sort()[0]"),
    ("argsort rows", "x", "xp.argsort(a, stable=True)", "a.argsort(stable=True)"),
    ("argsort 8-bit rows", "u", "xp.argsort(a, stable=True)", "a.argsort(stable=True)"),
    ("searchsorted", "sx", "xp.searchsorted(a, b)", "a.searchsorted(b)", "xp.searchsorted(a, b)"),
    ("isin of small integers", "lr", "xp.isin(a, b)"),
    ("unique", "i", "xp.unique_values(a)", "xp.unique(a)"),
    # Products
    ("matrix @ vector", "wv", "a @ b", "a.dot(b)", "a.mv(b)"),
    ("outer", "vv", "xp.linalg.outer(a, b)", "xp.outer(a, b)"),
    ("vector_norm", "w", "xp.linalg.vector_norm(a)", "xp.linalg.norm(a)"),
]


def kinds(n: int) -> dict[str, Input]:
    square = n, n
    return {
        "x": Input(square, values="real"),
        "w": Input(square),
        "p": Input(square, values="positive"),
        "D": Input(square, "float64", "positive"),
        "h": Input(square, "float16"),
        "z": Input(square, "complex64"),
        "i": Input(square, "int32"),
        "l": Input(square, "int64", "indices", scale=2 * n),
        "u": Input(square, "uint8", "indices", scale=256),
        "m": Input(square, "bool"),
        "t": Input(square, "bool", "ones"),
        "v": Input((n,)),
        "c": Input((n, 1)),
        "s": Input((n,), values="ascending"),
        "r": Input((n,), "int64", "indices"),
        "f": Input((n * n,), values="real"),
        "k": Input((n * n,), "int64", "indices"),
        "q": Input((n * n,), "int64", "indices", scale=4),
    }


def row(n: int, name: str, letters: str, *source: str) -> Row:
    inputs = {variable: kinds(n)[letter] for variable, letter in zip("abc", letters, strict=False)}
    code, size = spell(*source), by((n, n))
    return Row(f"{name}, {size}", inputs, code, ("", size), setup=dict.fromkeys(code, f"n = {n}"))


def everyday() -> Group:
    rows = [row(n, *call) for call in CALLS for n in SIDES]
    return Group(rows, [Target(mean=2.8, worst=0.7), *(Target(by((n, n))) for n in SIDES)])
