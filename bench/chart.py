"""Draws speed ratios as an SVG bar chart on a logarithmic axis."""

import math
from xml.sax.saxutils import escape

WIDTH, ROW, TOP, EVEN, OCTAVE = 760, 22, 44, 430, 52


def draw(title, bars):
    """`bars` holds a label, a ratio and the peer's name for each row."""
    height = TOP + ROW * len(bars) + 12
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" font-family="sans-serif" '
        'font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="12" y="24" font-weight="bold">{escape(title)}</text>',
    ]
    for row, (label, ratio, peer) in enumerate(bars):
        y = TOP + ROW * row
        end = EVEN + OCTAVE * math.log2(ratio)
        colour = "#2a7ab9" if ratio >= 1 else "#d1603d"
        parts += [
            f'<text x="12" y="{y + 13}">{escape(label.replace("`", ""))}</text>',
            f'<rect x="{min(end, EVEN):.1f}" y="{y}" width="{abs(end - EVEN):.1f}" height="16" fill="{colour}"/>',
            f'<text x="{max(end, EVEN) + 6:.1f}" y="{y + 13}">{ratio:.2f}× {escape(peer)}</text>',
        ]
    parts.append(f'<path d="M{EVEN} {TOP - 6}V{height - 10}" stroke="black"/></svg>\n')
    return "\n".join(parts)
