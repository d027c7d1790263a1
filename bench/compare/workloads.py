"""The groups of rows in which Tenon meets its peers. Each library gets its own idiom."""

from dataclasses import replace

from .model import Group, Input, Row, Target

Shapes = list[tuple[int, ...]]

NEIGHBOURS = "neighbouring sizes"


def spell(tenon: str, numpy: str | None = None, torch: str | None = None) -> dict[str, str]:
    """A peer without a spelling of its own takes the one before it. `xp` is the library."""
    return {"tenon": tenon, "numpy": numpy or tenon, "torch": torch or numpy or tenon}


def by(shape: tuple[int, ...]) -> str:
    return "x".join(str(n) if n > 0 else f"1..{-n}" for n in shape)


SMALL_CALLS = {
    "sum": spell("float(xp.sum(a))", "float(xp.add.reduce(a))", "a.sum().item()"),
    "add": spell("a + b"),
    "add in place": spell("a += b"),
    "subtract": spell("a - b"),
    "subtract in place": spell("a -= b"),
    "multiply": spell("a * b"),
    "multiply in place": spell("a *= b"),
    "cumsum": spell("xp.cumulative_sum(a)", "xp.add.accumulate(a)", "a.cumsum(0)"),
    "cumsum in place": spell(
        "xp.cumulative_sum(a, out=a)", "xp.add.accumulate(a, out=a)", "a.cumsum_(0)"
    ),
    "assign": spell("a[...] = b", torch="a.copy_(b)"),
}


def small_inputs(call: str, length: int) -> dict[str, Input]:
    first = "tail" if call == "cumsum in place" else "whole" if call == "assign" else "ones"
    return {"a": Input((length,), values=first), "b": Input((length,), values="ones")}


def small_c() -> Group:
    rows = [
        Row(
            f"{call}, {length}",
            small_inputs(call, length),
            dict.fromkeys(("tenon_c", "eigen", "eigen_array"), call.replace(" ", "_")),
            ("", "scans") if "cumsum" in call else ("",),
            reference=code["numpy"],
        )
        for length in (19, 100, 256, 1000)
        for call, code in SMALL_CALLS.items()
    ]
    return Group(rows, [Target("", 1.3, 0.6), Target("scans", 2, 0.6)])


def small_python() -> Group:
    rows = [Row(call, small_inputs(call, 256), code) for call, code in SMALL_CALLS.items()]
    return Group(rows, [Target("", 6, 2)])


def concat(
    count: int,
    shape: tuple[int, ...],
    axis: int = 0,
    *,
    part: str = "",
    eigen: bool = False,
    arrays_of: str | None = None,
) -> Row:
    code = spell(f"xp.concat(xs, axis={axis})", f"xp.concat(xs, {axis})", f"xp.cat(xs, {axis})")
    name = f"{count:,} of {by(shape)}" + (f", axis {axis}" if len(shape) > 1 else "")
    if arrays_of:
        name += f", {part}"
        code = {f"tenon_on_{arrays_of}": code["tenon"], arrays_of: code[arrays_of]}
    return Row(
        name,
        {"xs": Input(shape, count=count)},
        code | ({"eigen": "concat"} if eigen else {}),
        (part,),
        reference=f"xp.concat(xs, {axis})",
        split=axis,
    )


def small_concat() -> Group:
    shapes = [(1,), (32,), (-25,), (1, 32)]
    rows = [concat(count, shape) for count in (128, 1024, 8192) for shape in shapes]
    return Group([*rows, concat(50000, (1, 32))], [Target("", 10, 5)])


NUMPY_PADDING = """\
a = xp.zeros((len(xs), max(map(len, xs))), xp.float32)
for i, x in enumerate(xs):
    a[i, : len(x)] = x
"""
NUMPY_MASKED_PADDING = """\
lengths = xp.fromiter(map(len, xs), xp.int32, len(xs))
a = xp.zeros((len(xs), lengths.max()), xp.float32)
a[xp.arange(a.shape[1], dtype=xp.int32) < lengths[:, None]] = xp.concat(xs)
"""


def padding() -> Group:
    code = spell("xp.stack_padded(xs)", NUMPY_PADDING, "xp.nn.utils.rnn.pad_sequence(xs, True)")
    code["numpy_masked"] = NUMPY_MASKED_PADDING
    rows = [
        Row(f"{count:,} rows of up to {longest}", {"xs": Input((-longest,), count=count)}, code)
        for count, longest in [(64, 500), (4000, 60)]
    ]
    return Group(rows, [Target("", 8, 4)])


NUMPY_SPLITTING = """\
start = 0
for x in out:
    x[...] = a[start : (start := start + len(x))]
"""
NUMPY_PACKING = """\
offsets = xp.zeros(len(xs) + 1, xp.int64)
xp.fromiter(map(len, xs), xp.int64, len(xs)).cumsum(out=offsets[1:])
a = xp.concat(xs)
"""
DESCENT = """
def step(ps, gs):
    for p, g in zip(ps, gs):
        p -= 0.5 * g
"""
FOREIGN_REST = "other calls on NumPy arrays"


def on_numpy(name: str, inputs: dict[str, Input], tenon: str, numpy: str, **more: str) -> Row:
    code = {"tenon_on_numpy": tenon, "numpy": numpy, **more}
    return Row(name, inputs, code, (FOREIGN_REST,))


def foreign_rest() -> list[Row]:
    ragged, pair = Input((-25,), count=1024), {"a": Input((256,)), "b": Input((256,))}
    halves = {"out": Input((32,), count=1024), "a": Input((32 * 1024,))}
    lists = {"a": Input((-200,), count=300), "g": Input((-200,), count=300)}
    return [
        on_numpy("split_into 1,024 of 32", halves, "xp.split_into(out, a)", NUMPY_SPLITTING),
        on_numpy("pack 1,024 of 1..25", {"xs": ragged}, "xp.pack(xs).values", NUMPY_PACKING),
        on_numpy("add, 256", pair, "xp.add(a, b)", "xp.add(a, b)"),
        on_numpy("sum, 256", pair, "xp.sum(a)", "a.sum()"),
        replace(
            on_numpy("a compiled step on 300 of 1..200", lists, "step(a, g)", "step(a, g)"),
            setup={"tenon_on_numpy": f"{DESCENT}step = xp.compile(step)", "numpy": DESCENT},
        ),
    ]


def foreign_concat() -> Group:
    arrays, tensors = "NumPy arrays", "PyTorch tensors"
    counts = 100, 1024, 50000
    rows = [
        concat(count, shape, part=arrays, arrays_of="numpy")
        for shape in [(1, 32), (-25,)]
        for count in counts
    ]
    for count in counts:
        name, inputs = f"pad {count:,} of 1..60, {arrays}", {"xs": Input((-60,), count=count)}
        row = on_numpy(
            name, inputs, "xp.stack_padded(xs)", NUMPY_PADDING, numpy_masked=NUMPY_MASKED_PADDING
        )
        rows.append(replace(row, parts=(arrays,)))
    rows += [concat(count, (1, 32), part=tensors, arrays_of="torch") for count in counts]
    targets = [Target(arrays, 4, 2), Target(tensors, 1), Target(FOREIGN_REST)]
    return Group(rows + foreign_rest(), targets)


def bulky_concat() -> Group:
    cases = {
        "": [
            (4096, (-25, 13, 13), 0),
            (4096, (13, -25, 13), 1),
            (4096, (13, 13, -25), 2),
            (32, (1, 600), 0),
            (128, (1, 1024), 0),
            (512, (32, 32), 1),
            (1024, (128, 128), 1),
            (2, (4096, 4096), 0),
            (2, (4096, 4096), 1),
        ],
        NEIGHBOURS: [
            (4000, (7, 19, -25), 2),
            (33, (1, 601), 0),
            (125, (1, 1000), 0),
            (500, (31, 33), 1),
            (1000, (127, 127), 1),
            (2, (4095, 4095), 1),
        ],
    }
    rows = [concat(*case, part=part, eigen=True) for part in cases for case in cases[part]]
    return Group(rows, [Target(part, 1.7, 1.1) for part in cases])


LARGE_OPERATIONS = {
    "add": spell("a + b"),
    "add row": spell("a + b"),
    "add transposed": spell("a + b.mT"),
    "exp": spell("xp.exp(a)"),
    "transposed copy": spell("a.mT.copy(order='C')", torch="a.mT.contiguous()"),
    "sum": spell("xp.sum(a)", "a.sum()"),
    "sum axis 0": spell("xp.sum(a, axis=0)", "a.sum(0)"),
    "max axis 1": spell("xp.max(a, axis=1)", "a.max(1)", "a.amax(1)"),
    "cumsum flat": spell("xp.cumulative_sum(xp.reshape(a, (-1,)))", "a.ravel().cumsum(0)"),
    "cumsum axis 0": spell("xp.cumulative_sum(a, axis=0)", "a.cumsum(0)"),
}


LARGE_OPERATIONS_INTO = {
    "add": spell("xp.add(a, b, out=out)"),
    "add row": spell("xp.add(a, b, out=out)"),
    "add transposed": spell("xp.add(a, b.mT, out=out)"),
    "exp": spell("xp.exp(a, out=out)"),
    "transposed copy": spell("out[...] = a.mT", torch="out.copy_(a.mT)"),
    "sum": spell("xp.sum(a, out=out)", "a.sum(out=out)", "xp.sum(a, (0, 1), out=out)"),
    "sum axis 0": spell("xp.sum(a, axis=0, out=out)", "a.sum(0, out=out)", "xp.sum(a, 0, out=out)"),
    "max axis 1": spell(
        "xp.max(a, axis=1, out=out)", "a.max(1, out=out)", "xp.amax(a, 1, out=out)"
    ),
    "cumsum flat": spell(
        "xp.cumulative_sum(xp.reshape(a, (-1,)), out=out)",
        "a.ravel().cumsum(out=out)",
        "xp.cumsum(a.ravel(), 0, out=out)",
    ),
    "cumsum axis 0": spell(
        "xp.cumulative_sum(a, axis=0, out=out)", "a.cumsum(0, out=out)", "xp.cumsum(a, 0, out=out)"
    ),
}


def large_row(name: str, n: int, part: str = "", *, into: bool = False) -> Row:
    inputs = {"a": Input((n, n))}
    if name.startswith("add"):
        inputs["b"] = Input((n,) if name == "add row" else (n, n))
    if into:
        shapes = {"sum": (), "sum axis 0": (n,), "max axis 1": (n,), "cumsum flat": (n * n,)}
        inputs["out"] = Input(shapes.get(name, (n, n)), values="zeros")
    code = (LARGE_OPERATIONS_INTO if into else LARGE_OPERATIONS)[name]
    return Row(f"{name}, {n}x{n}", inputs, code | {"eigen": name.replace(" ", "_")}, (part,))


def large() -> Group:
    sizes = [(512, ""), (4096, ""), (500, NEIGHBOURS), (4095, NEIGHBOURS)]
    rows = [large_row(name, n, part) for n, part in sizes for name in LARGE_OPERATIONS]
    return Group(rows, [Target("", 2, 0.9), Target(NEIGHBOURS, 2, 0.9)])


def large_out() -> Group:
    rows = [large_row(name, n, into=True) for n in (512, 4096) for name in LARGE_OPERATIONS]
    return Group(rows, [Target("", worst=0.9)])


GEMM_DTYPES = ("float32", "float64", "complex64")


def product(dtype: str, shape: tuple[int, ...], code: dict[str, str], note: str, part: str) -> Row:
    batches = shape[0] if len(shape) == 3 else 1
    return Row(
        f"{dtype} {by(shape)} {note}".strip(),
        {"a": Input(shape, dtype), "b": Input(shape, dtype)},
        code,
        (part,),
        reference=code.get("numpy", "a @ b"),
        native_out=Input(shape, dtype) if "tenon_c" in code else None,
        flops=(8 if dtype == "complex64" else 2) * batches * shape[-1] ** 3,
    )


def gemm() -> Group:
    forms = {"NN": "a @ b", "TN": "a.mT @ b", "NT": "a @ b.mT"}
    cases = [(n, ops, "") for n in (512, 1024) for ops in forms]
    cases += [(513, "NT", NEIGHBOURS), (767, "TN", NEIGHBOURS), (1000, "NN", NEIGHBOURS)]
    rows = [
        product(dtype, (n, n), spell(forms[ops]) | {"eigen": f"gemm_{ops}"}, ops, part)
        for dtype in GEMM_DTYPES
        for n, ops, part in cases
    ]
    return Group(rows, [Target("", 0.95, 0.85), Target(NEIGHBOURS, 0.95, 0.85)])


SMALL_MATRICES: Shapes = [(12, 12), (32, 32), (64, 64), (1000, 4, 4), (1000, 16, 16)]
ODD_MATRICES: Shapes = [(13, 13), (31, 31), (65, 65), (1000, 5, 5), (1000, 15, 15)]


def small_gemm() -> Group:
    cases = {"": SMALL_MATRICES, NEIGHBOURS: ODD_MATRICES}
    forms = {2: spell("a @ b", "a.dot(b)", "a.mm(b)"), 3: spell("a @ b", torch="a.bmm(b)")}
    rows = [
        product(dtype, shape, forms[len(shape)], "", part)
        for part in cases
        for dtype in GEMM_DTYPES
        for shape in cases[part]
    ]
    return Group(rows, [Target(part, 2, 1) for part in cases])


def gemm_c() -> Group:
    code = dict.fromkeys(("tenon_c", "openblas", "mkl", "eigen_matrix"), "matmul")
    cases: dict[str, Shapes] = {
        "small": SMALL_MATRICES,
        NEIGHBOURS: ODD_MATRICES,
        "large": [(512, 512), (1024, 1024)],
    }
    rows = [
        product(dtype, shape, code, "", part)
        for part in cases
        for dtype in GEMM_DTYPES
        for shape in cases[part]
    ]
    return Group(rows, [Target("small"), Target(NEIGHBOURS), Target("large", 0.95, 0.85)])


def opencl_gemm() -> Group:
    code = {"tenon_opencl": "a @ b", "clblast": "gemm"}
    rows = [product(d, (n, n), code, "", "") for d in ("float32", "complex64") for n in (512, 1024)]
    return Group(rows, [Target("", worst=4)])


def rest() -> Group:
    n, side = 1_000_000, 1000
    real, half = Input((n,), values="real"), Input((n,), "float16")
    whole = Input((n,), "int32")
    indices, mask = Input((n,), "int64", "indices"), Input((n,), "bool")

    def row(name: str, inputs: list[Input], *code: str) -> Row:
        return Row(name, dict(zip("abc", inputs, strict=False)), spell(*code))

    def cast(x: Input, dtype: str) -> Row:
        to = f"xp.astype(a, xp.{dtype})"
        return row(f"{x.dtype} to {dtype}", [x], to, to, f"a.to(xp.{dtype})")

    def matmul(a: tuple[int, ...], b: tuple[int, ...], dtype: str = "float32") -> Row:
        return row(f"{dtype} {by(a)} @ {by(b)}", [Input(a, dtype), Input(b, dtype)], "a @ b")

    sort, argsort = ("xp.sort(a)", "xp.sort(a)", "a.sort()[0]"), "xp.argsort(a, stable=True)"
    to_bfloat16 = {"tenon": "xp.astype(a, xp.bfloat16)", "torch": "a.bfloat16()"}
    rows = [
        row("sort float32", [real], *sort),
        row("sort int64", [indices], *sort),
        row("argsort float32", [real], argsort),
        row("nonzero", [mask], "xp.nonzero(a)[0]", "a.nonzero()[0]", "a.nonzero()"),
        row("int32 floor divide", [whole], "a // 3"),
        row("var", [real], "xp.var(a)", "a.var()", "a.var(correction=0)"),
        cast(real, "float64"),
        cast(real, "float16"),
        cast(half, "float32"),
        Row("float32 to bfloat16", {"a": Input((n,))}, to_bfloat16, reference="a"),
        row("float16 sum axis 1", [Input((side, side), "float16")], "xp.sum(a, axis=1)"),
        matmul((200, 200), (200, 200), "float16"),
        matmul((256, 256), (256, 256), "int32"),
        matmul((256, 256), (256, 256), "int64"),
        matmul((2048, 2048), (2048,)),
        matmul((2048,), (2048, 2048)),
        matmul((8, 2048), (2048, 2048)),
        matmul((20000, 64), (64, 8)),
        matmul((16, 50000), (50000, 16)),
        matmul((2000, 8), (8, 2000)),
    ]
    return Group(rows, [Target("", worst=0.5)])
