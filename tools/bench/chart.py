"""A bar chart of muster's time beside another tool's, as SVG."""

from html import escape

PEER_COLOUR, OWN_COLOUR = "#8c959f", "#0969da"
LABEL_WIDTH, BAR_WIDTH, BAR_HEIGHT, ROW_HEIGHT, WIDTH = 230, 380, 16, 46, 780
Row = tuple[str, str, float, float]


def draw(title: str, rows: list[Row]) -> str:
    """Each row is a label, the peer's name, its seconds and muster's. Each has its own scale."""
    height = 44 + ROW_HEIGHT * len(rows)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" font-family="sans-serif"'
        ' font-size="13">',
        f'<rect width="{WIDTH}" height="{height}" fill="white"/>',
        f'<text x="12" y="22" font-weight="bold">{escape(title)}</text>',
    ]
    for row, (label, peer_name, peer, ours) in enumerate(rows):
        top = 40 + ROW_HEIGHT * row
        parts.append(f'<text x="12" y="{top + 21}">{escape(label)}</text>')
        for y, tool, colour, seconds, note in (
            (top, peer_name, PEER_COLOUR, peer, ""),
            (top + BAR_HEIGHT + 2, "muster", OWN_COLOUR, ours, f", {peer / ours:.1f}× as fast"),
        ):
            width = BAR_WIDTH * seconds / max(peer, ours)
            parts += [
                f'<rect x="{LABEL_WIDTH}" y="{y}" width="{width:.1f}" height="{BAR_HEIGHT}" fill="{colour}"/>',
                f'<text x="{LABEL_WIDTH + width + 6:.1f}" y="{y + 13}">{escape(tool)}: {seconds:,.1f} s{note}</text>',
            ]
    return "\n".join([*parts, "</svg>", ""])
