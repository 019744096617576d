"""The mean of each comparison, as a bar chart that reads on light and dark pages."""

from html import escape

from .results import Comparison, Section

WIDTH, LABEL_WIDTH, BAR_ROOM, ROW_HEIGHT, TOP = 860, 420, 380, 28, 44
INK, AHEAD, BEHIND = "#768390", "#2f81f7", "#d4802a"


def text(x: float, y: float, content: str, anchor: str = "start") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(content)}</text>'


def draw(sections: list[Section]) -> str:
    bars = [section for section in sections if isinstance(section, Comparison)]
    scale = BAR_ROOM / max([1.0, *(bar.mean for bar in bars)])
    bottom = TOP + ROW_HEIGHT * len(bars)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 28}" role="img" '
        f'font-family="system-ui, sans-serif" font-size="13" fill="{INK}">',
        text(WIDTH / 2, 22, "Speed of hhy relative to the peer (geometric mean; longer is faster)", "middle"),
    ]
    for index, bar in enumerate(bars):
        y, length = TOP + ROW_HEIGHT * index, bar.mean * scale
        colour = AHEAD if bar.mean >= 1 else BEHIND
        parts += [
            text(LABEL_WIDTH - 10, y + 14, bar.title, "end"),
            f'<rect x="{LABEL_WIDTH}" y="{y}" width="{length:.1f}" height="19" rx="2" fill="{colour}"/>',
            text(LABEL_WIDTH + max(length, scale) + 6, y + 14, f"{bar.mean:.2f}x"),
        ]
    level = LABEL_WIDTH + scale
    parts += [
        f'<path d="M{level:.1f} {TOP - 6}V{bottom}" stroke="{INK}" stroke-dasharray="4 3"/>',
        text(level, bottom + 16, "the peer", "middle"),
        "</svg>\n",
    ]
    return "\n".join(parts)
