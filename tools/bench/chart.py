"""A bar chart of muster's time beside spirv-opt's, as SVG."""

from html import escape

COLOURS = {"spirv-opt": "#8c959f", "muster": "#0969da"}
LABEL_WIDTH, BAR_WIDTH, BAR_HEIGHT, ROW_HEIGHT, WIDTH = 230, 380, 16, 46, 780


def draw(title: str, rows: list[tuple[str, float, float]]) -> str:
    """Each row is a label, spirv-opt's seconds and muster's. Each has its own scale."""
    height = 44 + ROW_HEIGHT * len(rows)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" font-family="sans-serif"'
        ' font-size="13">',
        f'<rect width="{WIDTH}" height="{height}" fill="white"/>',
        f'<text x="12" y="22" font-weight="bold">{escape(title)}</text>',
    ]
    for row, (label, peer, ours) in enumerate(rows):
        top = 40 + ROW_HEIGHT * row
        parts.append(f'<text x="12" y="{top + 21}">{escape(label)}</text>')
        for y, tool, seconds, note in (
            (top, "spirv-opt", peer, ""),
            (top + BAR_HEIGHT + 2, "muster", ours, f", {peer / ours:.1f}× as fast"),
        ):
            width = BAR_WIDTH * seconds / max(peer, ours)
            parts += [
                f'<rect x="{LABEL_WIDTH}" y="{y}" width="{width:.1f}" height="{BAR_HEIGHT}" fill="{COLOURS[tool]}"/>',
                f'<text x="{LABEL_WIDTH + width + 6:.1f}" y="{y + 13}">{tool} {seconds * 1000:,.0f} ms{note}</text>',
            ]
    return "\n".join([*parts, "</svg>", ""])
