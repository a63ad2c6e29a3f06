#!/usr/bin/env python3
"""Draws docs/images/performance.svg from the table of peers in docs/performance.md."""

import re
from dataclasses import dataclass
from html import escape
from pathlib import Path

DOCS = Path(__file__).resolve().parent.parent / "docs"
ROW = re.compile(r"^\| ([^|]+) \|.*\| ([\d.]+)× \| ([\d.]+)×[^|]*\|$", re.MULTILINE)

WIDTH, LEFT, RIGHT, TOP, PITCH, BAR = 860, 230, 140, 60, 30, 18
MET, MISSED, INK = "#2a78b5", "#a9b4bf", "#1f2328"


@dataclass(frozen=True)
class Row:
    work: str
    ratio: float
    target: float


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(words)}</text>'


def draw(rows: list[Row]) -> str:
    scale = (WIDTH - LEFT - RIGHT) / max(max(row.ratio, row.target) for row in rows)
    height = TOP + PITCH * len(rows) + 6
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}"'
        f' font-family="sans-serif" font-size="13" fill="{INK}">',
        f'<rect width="{WIDTH}" height="{height}" fill="white"/>',
        text(LEFT, 22, "How many times as fast as the peer Posed is"),
        text(LEFT, 42, "A line marks the target, and a grey bar misses it."),
    ]
    for index, row in enumerate(rows):
        y = TOP + PITCH * index
        end, mark = row.ratio * scale, LEFT + row.target * scale
        colour = MET if row.ratio >= row.target else MISSED
        parts += [
            text(LEFT - 10, y + 14, row.work, "end"),
            f'<rect x="{LEFT}" y="{y}" width="{end:.0f}" height="{BAR}" fill="{colour}"/>',
            f'<rect x="{mark - 1:.0f}" y="{y - 3}" width="2" height="{BAR + 6}"/>',
            text(max(LEFT + end, mark) + 8, y + 14, f"{row.ratio:.1f}× (target {row.target:g}×)"),
        ]
    return "\n".join([*parts, "</svg>", ""])


def main() -> None:
    page = (DOCS / "performance.md").read_text(encoding="utf-8")
    rows = [Row(work, float(ratio), float(target)) for work, ratio, target in ROW.findall(page)]
    if not rows:
        raise SystemExit("docs/performance.md has no row that ends in a ratio and a target")
    (DOCS / "images/performance.svg").write_text(draw(rows), encoding="utf-8")


if __name__ == "__main__":
    main()
