"""A group's speeds as an SVG of bars on a logarithmic axis."""

import math
from html import escape

from .results import Speed

LABELS, BARS, MARGIN, LINE, TOP = 330, 400, 50, 16, 44  # in pixels


def plot(title: str, speeds: list[Speed]) -> str:
    powers = [math.log2(speed.ratio) for speed in speeds]
    low, high = math.floor(min(-1, *powers)), math.ceil(max(1, *powers))
    width, height = LABELS + BARS + MARGIN, TOP + LINE * len(speeds) + 8

    def x_of(power: float) -> int:
        return round(LABELS + BARS * (power - low) / (high - low))

    def text(x: int, y: int, anchor: str, words: str) -> str:
        return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{escape(words)}</text>'

    shapes = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
        ' font-family="sans-serif" font-size="11">',
        f'<rect width="{width}" height="{height}" fill="white"/>',
        text(LABELS + BARS // 2, 16, "middle", title),
    ]
    for tick in range(low, high + 1):
        colour = "#ddd" if tick else "#333"
        shapes.append(f'<path d="M{x_of(tick)} {TOP - 4}V{height - 6}" stroke="{colour}"/>')
        shapes.append(text(x_of(tick), TOP - 9, "middle", f"{2.0**tick:g}x"))
    for index, (speed, power) in enumerate(zip(speeds, powers, strict=True)):
        y, colour = TOP + LINE * index + LINE // 2, "#2b7bba" if power >= 0 else "#d9730d"
        shapes += [
            text(LABELS - 8, y + 4, "end", speed.row),
            f'<path d="M{x_of(0)} {y}H{x_of(power)}" stroke="{colour}" stroke-width="11"/>',
            text(
                x_of(max(power, 0)) + 4,
                y + 4,
                "start",
                f"{speed.ratio:.{2 if speed.ratio < 100 else 0}f}",
            ),
        ]
    return "\n".join([*shapes, "</svg>\n"])
