"""The group of NumPy's everyday functions that the standard lacks."""

from .model import Group, Input, Row, Target
from .workloads import by, spell

SIDES = (5, 1000)


def row(name: str, inputs: list[Input], code: dict[str, str]) -> Row:
    title = f"{name}, {inputs[0].dtype} {by(inputs[0].shape)}"
    return Row(title, dict(zip("abc", inputs, strict=False)), code)


def einsum(subscripts: str, *shapes: tuple[int, ...], optimize: bool = True) -> Row:
    """NumPy is quicker with `optimize` only where the operands are large."""
    call = f"xp.einsum('{subscripts}', {', '.join('abc'[: len(shapes)])}"
    code = spell(f"{call})", f"{call}, optimize={optimize})", f"{call})")
    return row(f"einsum {subscripts}", [Input(shape) for shape in shapes], code)


def functions() -> Group:
    rows = [
        einsum("ij,jk->ik", (5, 5), (5, 5), optimize=False),
        einsum("bij,bj->bi", (10000, 3, 3), (10000, 3), optimize=False),
        einsum("bqhd,bkhd->bhqk", (4, 128, 8, 64), (4, 128, 8, 64)),
        einsum("ij,jk,kl->il", (256, 256), (256, 256), (256, 8)),
    ]
    pad, reflect = "xp.pad(a, 2)", "xp.pad(a, 2, 'reflect')"
    torch_pad = "xp.nn.functional.pad"
    for side in SIDES:
        whole, real = Input((side, side)), Input((side, side), values="real")
        rows += [
            row("isclose", [whole, whole], spell("xp.isclose(a, b)")),
            row("allclose", [whole], spell("float(xp.allclose(a, a))")),
            row("nan_to_num", [real], spell("xp.nan_to_num(a)")),
            row("pad", [real], spell(pad, pad, f"{torch_pad}(a, (2, 2, 2, 2))")),
            row(
                "pad by reflection",
                [real],
                spell(reflect, reflect, f"{torch_pad}(a[None], (2, 2, 2, 2), 'reflect')[0]"),
            ),
        ]
    # PyTorch's median is the lower of the middle two, so the lengths are odd.
    median, of_rows = "xp.median(a)", "xp.median(a, 1)"
    reals, integers = Input((1_000_001,), values="real"), Input((1_000_001,), "int32", "indices")
    matrix = Input((1000, 1001), values="real")
    rows += [
        row("median", [reals], spell(median)),
        row("median", [integers], spell(median, median, "a.median().double()")),
        row("median of rows", [matrix], spell(of_rows, of_rows, "a.median(1)[0]")),
    ]
    return Group(rows, [Target()])
