"""The groups of segments and scatters. `a` has the values, and `n` the segments' lengths."""

from .model import Group, Input, Row, Target
from .workloads import by, spell

# Each library has its description of the segments ready.
SETUP = {
    "tenon": "s = xp.Segments(n)",
    "numpy": """
ends = n.cumsum()
starts, ids = ends - n, xp.arange(len(n)).repeat(n)
views = xp.split(a, ends[:-1])

def softmax(a):
    e = a - xp.maximum.reduceat(a, starts).repeat(n, 0)
    xp.exp(e, out=e)
    e /= xp.add.reduceat(e, starts).repeat(n, 0)
    return e

def softmax_of_views(a):
    out = xp.empty_like(a)
    for x, e in zip(views, xp.split(out, ends[:-1])):
        xp.exp(xp.subtract(x, x.max(), out=e), out=e)
        e /= e.sum()
    return out
""",
    "torch": """
offsets = xp.cat([n.new_zeros(1), n.cumsum(0)])
ids, views = xp.repeat_interleave(n), a.split(n.tolist())
shape = (len(n), *a.shape[1:])

def reduce(a, op):
    return xp.segment_reduce(a, op, offsets=offsets, unsafe=True)

def sum_rows(a, every=xp.arange(len(a))):
    return xp.nn.functional.embedding_bag(every, a, offsets[:-1], mode="sum")

def max_rows(a):
    return a.new_full(shape, -xp.inf).scatter_reduce_(0, ids[:, None].expand_as(a), a, "amax")

def softmax(a, sums=lambda a: reduce(a, "sum"), maxima=lambda a: reduce(a, "max")):
    e = (a - maxima(a).index_select(0, ids)).exp_()
    return e.div_(sums(e).index_select(0, ids))
""",
}

Shape = tuple[int, int, int]  # the segments, the most rows in one, and a row's width or 0
SHORT, OF_ROWS, LONG = (30_000, 60, 0), (2000, 40, 64), (50, 40_000, 0)

REDUCEAT = {
    "sum": "xp.add.reduceat(a, starts)",
    "max": "xp.maximum.reduceat(a, starts)",
    "softmax": "softmax(a)",
}
# NumPy's forms and PyTorch's.
FORMS = {
    SHORT: (
        REDUCEAT,
        {"sum": "reduce(a, 'sum')", "max": "reduce(a, 'max')", "softmax": "softmax(a)"},
    ),
    OF_ROWS: (
        REDUCEAT,
        {"sum": "sum_rows(a)", "max": "max_rows(a)", "softmax": "softmax(a, sum_rows, max_rows)"},
    ),
    LONG: (
        REDUCEAT | {"softmax": "softmax_of_views(a)"},
        {
            "sum": "xp.stack([x.sum() for x in views])",
            "max": "xp.stack([x.max() for x in views])",
            "softmax": "xp.cat([x.softmax(0) for x in views])",
        },
    ),
}


def row(name: str, shape: Shape, code: dict[str, str], values: str = "whole", **setup: str) -> Row:
    """`setup` is more source for a contestant, after SETUP's."""
    count, longest, width = shape
    n = Input((count,), "int64", "lengths", scale=longest)
    rest = (width,) * (width > 0)
    inputs = {"a": Input((int(n.lengths().sum()), *rest), values=values), "n": n}
    sources = {who: f"{source}\n{setup.get(who, '')}" for who, source in SETUP.items()}
    title = f"{name}, {count:,} of {by((-longest, *rest))}"
    return Row(title, inputs, code, setup=sources, slack=1e-5)


def scatter(name: str, count: int, shape: tuple[int, ...], code: dict[str, str]) -> Row:
    inputs = {
        "out": Input(shape, values="zeros"),
        "i": Input((count,), "int64", "indices", scale=shape[0]),
        "a": Input((count, *shape[1:])),
    }
    return Row(f"{name}, {by(inputs['a'].shape)} into {by(shape)}", inputs, code)


def folds() -> Group:
    rows = [
        row(
            name,
            shape,
            spell(f"s.{name}(a)", numpy[name], torch[name]),
            "whole" if name == "sum" else "real",
        )
        for shape, (numpy, torch) in FORMS.items()
        for name in numpy
    ]
    add = spell(
        "xp.scatter_reduce_into(out, i, a)", "xp.add.at(out, i, a)", "out.index_add_(0, i, a)"
    )
    rows += [
        scatter("scatter-add", 1_000_000, (10_000,), add),
        scatter("scatter-add", 50_000, (2000, 64), add),
    ]
    return Group(rows, [Target(mean=3, worst=0.9)])


EXPERTS = """
ends = n.cumsum(0).tolist()
used = [(start, end, w) for start, end, w in zip([0, *ends], ends, weights) if end > start]

def f(a):
    out = xp.empty((len(a), weights.shape[2]), dtype=a.dtype)
    for start, end, w in used:
        xp.matmul(a[start:end], w, out=out[start:end])
    return out
"""


def experts() -> Group:
    rows = []
    for usual, k, columns in [(4, 256, 512), (64, 64, 128), (64, 256, 512), (256, 128, 256)]:
        n = Input((64,), "int64", "uneven", scale=usual)
        total = int(n.lengths().sum())
        rows.append(
            Row(
                f"{total:,} rows, {k}x{columns}",
                {"a": Input((total, k)), "weights": Input((64, k, columns)), "n": n},
                spell("s.matmul(a, weights)", "f(a)"),
                setup=spell(SETUP["tenon"], EXPERTS),
                flops=2.0 * total * k * columns,
            )
        )
    return Group(rows, [Target(mean=1.5)])


NUMPY_REST = """
counts, places = n.astype(a.dtype), xp.arange(len(a)) - starts[ids]

def var(a):
    d = a - (xp.add.reduceat(a, starts) / counts).repeat(n)
    return xp.add.reduceat(d * d, starts) / counts

def arg(extreme, a):
    hits = a == extreme.reduceat(a, starts).repeat(n)
    return xp.minimum.reduceat(xp.where(hits, places, len(a)), starts)

def logsumexp(a):
    most = xp.maximum.reduceat(a, starts)
    return most + xp.log(xp.add.reduceat(xp.exp(a - most.repeat(n)), starts))

def cumsum(a):
    sums = a.cumsum()
    sums -= (sums[starts] - a[starts]).repeat(n)
    return sums

def mask():
    return xp.arange(n.max()) < n[:, None]

def pad(a, fill=0):
    batch = xp.full((len(n), n.max()), fill, a.dtype)
    batch[kept] = a
    return batch

def take(a, chosen):
    lengths = n[chosen]
    shifts = starts[chosen] - (lengths.cumsum() - lengths)
    return a[xp.arange(lengths.sum()) + shifts.repeat(lengths)]

kept = mask()
batch, y, chosen = pad(a), a[: len(n)], xp.arange(len(n))[::-3].copy()
"""
TORCH_REST = """
def mask():
    return xp.arange(int(n.max())) < n[:, None]

kept = mask()
batch, y = a.new_zeros(kept.shape).masked_scatter_(kept, a), a[: len(n)]
"""
TENON_REST = """
batch, y, views = s.pad(a), a[: len(s)], s.split(a)
chosen = xp.arange(len(s) - 1, -1, -3)
"""
# Tenon's form, NumPy's, and PyTorch's if it has one.
METHODS = {
    "prod": ("s.prod(a)", "xp.multiply.reduceat(a, starts)", "reduce(a, 'prod')"),
    "mean": ("s.mean(a)", "xp.add.reduceat(a, starts) / counts", "reduce(a, 'mean')"),
    "var": ("s.var(a)", "var(a)"),
    "min": ("s.min(a)", "xp.minimum.reduceat(a, starts)", "reduce(a, 'min')"),
    "argmax": ("s.argmax(a)", "arg(xp.maximum, a)"),
    "argmin": ("s.argmin(a)", "arg(xp.minimum, a)"),
    "logsumexp": ("s.logsumexp(a)", "logsumexp(a)"),
    "cumulative_sum": ("s.cumulative_sum(a)", "cumsum(a)"),
    "sort": ("s.sort(a)", "xp.sort(pad(a, xp.inf))[kept]"),
    "argsort": ("s.argsort(a)", "xp.argsort(pad(a, xp.inf), stable=True)[kept]"),
    "expand": ("s.expand(y)", "y.repeat(n)", "y.index_select(0, ids)"),
    "take": ("s.take(a, chosen)[0]", "take(a, chosen)"),
    "pad": ("s.pad(a)", "pad(a)", "a.new_zeros(kept.shape).masked_scatter_(kept, a)"),
    "mask": ("s.mask()", "mask()", "mask()"),
    "unpad": ("s.unpad(batch)", "batch[kept]", "batch.masked_select(kept)"),
    "split": ("s.split(a)", "xp.split(a, ends[:-1])", "a.split(n.tolist())"),
    "pack": (
        "xp.pack(views)[0]",
        "(xp.concat(views), xp.fromiter(map(len, views), int).cumsum())[0]",
    ),
    # It checks the lengths, and finds the longest.
    "Segments": ("xp.Segments(n).offsets[1:]", *["(n.min(), n.max(), n.cumsum(0))[2]"] * 2),
}


def rest() -> Group:
    setup = {"tenon": TENON_REST, "numpy": NUMPY_REST, "torch": TORCH_REST}
    rows = [
        row(
            name,
            (10_000, 60, 0),
            dict(zip(setup, forms, strict=False)),
            "whole" if name == "cumulative_sum" else "real",
            **setup,
        )
        for name, forms in METHODS.items()
    ]
    maxima = spell(
        "xp.scatter_reduce_into(out, i, a, op='max')",
        "xp.maximum.at(out, i, a)",
        "out.scatter_reduce_(0, i, a, 'amax')",
    )
    indices = {"i": Input((1_000_000,), "int64", "indices", scale=10_000)}
    rows += [
        scatter("scatter-max", 1_000_000, (10_000,), maxima),
        Row("bincount, 1000000 into 10000", indices, spell("xp.bincount(i)")),
        Row(
            "bincount with weights, 1000000 into 10000",
            indices | {"a": Input((1_000_000,), "float64")},
            spell("xp.bincount(i, weights=a)"),
        ),
    ]
    return Group(rows, [Target()])
