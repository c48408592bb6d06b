"""A bar chart of waiting times, as SVG."""

LEFT, SPAN, ROW = 170, 380, 34


def bars(times: dict[str, tuple[float, float]]) -> str:
    """Takes each name's p50 and p95, in milliseconds."""
    scale = SPAN / max(p95 for _, p95 in times.values())
    width, height = LEFT + SPAN + 130, ROW * len(times) + 50
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="sans-serif">',
        f'<rect width="{width}" height="{height}" fill="white"/>',
        f'<text x="{LEFT}" y="24" font-size="14" font-weight="bold">The wait for the text: p50 (dark) and p95</text>',
    ]
    for row, (name, (p50, p95)) in enumerate(times.items()):
        y = 42 + row * ROW
        lines += [
            f'<text x="{LEFT - 8}" y="{y + 16}" font-size="13" text-anchor="end">{name}</text>',
            f'<rect x="{LEFT}" y="{y}" width="{p95 * scale:.1f}" height="22" fill="#b8cfe8"/>',
            f'<rect x="{LEFT}" y="{y}" width="{p50 * scale:.1f}" height="22" fill="#1f5a96"/>',
            f'<text x="{LEFT + p95 * scale + 6:.1f}" y="{y + 16}" font-size="13">{p50:.0f} / {p95:.0f} ms</text>',
        ]
    return "\n".join([*lines, "</svg>\n"])
