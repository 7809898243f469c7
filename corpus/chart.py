"""Draws wall times as bars, on a logarithmic scale."""

import math
from collections.abc import Mapping
from xml.sax.saxutils import escape

from corpus.measure import Usage

_LEFT, _WIDTH, _ROW = 400, 870, 24
_DECADE = 85


def duration(seconds: float) -> str:
    if seconds >= 5400:
        return f"{seconds / 3600:.1f} h"
    return f"{seconds / 60:.0f} min" if seconds >= 600 else f"{seconds:.3g} s"


def chart(rows: Mapping[str, Usage]) -> str:
    height = _ROW * len(rows) + 40
    shapes = [f'<rect width="{_WIDTH}" height="{height}" fill="white"/>']
    for index, (label, usage) in enumerate(rows.items()):
        top = 10 + index * _ROW
        length = max(2, round(_DECADE * math.log10(max(usage.wall, 1))))
        colour = "#9aa4b1" if usage.estimated else "#1f6feb"
        text = duration(usage.wall) + (" (estimated)" if usage.estimated else "")
        shapes += [
            f'<text x="{_LEFT - 8}" y="{top + 14}" text-anchor="end">{escape(label)}</text>',
            f'<rect x="{_LEFT}" y="{top}" width="{length}" height="18" fill="{colour}"/>',
            f'<text x="{_LEFT + length + 6}" y="{top + 14}">{text}</text>',
        ]
    shapes.append(f'<text x="{_LEFT}" y="{height - 10}">Wall time, logarithmic from 1 s</text>')
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{height}"'
    return "\n".join([f'{opening} font-family="sans-serif" font-size="13">', *shapes, "</svg>\n"])
