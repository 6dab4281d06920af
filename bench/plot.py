"""Draws time against radius, with a panel for each file that voxpeak-bench wrote as format=tsv."""

import argparse
import collections
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt


def draw_panel(panel: Any, lines: list[str]) -> None:
    curves: dict[str, dict[int, float]] = collections.defaultdict(dict)
    for line in lines:
        if line.startswith("#"):
            panel.set_title(line.partition(": ")[2].partition(", compute")[0], fontsize="medium")
        else:
            _, work, radius, ms, floor_ms = line.split("\t")
            curves[work][int(radius)] = float(ms) / float(floor_ms)
    for work, curve in curves.items():
        panel.plot(list(curve), list(curve.values()), marker=".", label=work)
    radii = [1, 2, 4, 8, 16, 32]
    panel.axhline(1, color="gray", linestyle=":", label="one plain read")
    panel.set_xscale("log")
    panel.set_xticks(radii, radii)
    panel.minorticks_off()
    panel.set_xlabel("radius")
    panel.set_ylim(bottom=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", help="the file to write")
    parser.add_argument("tables", nargs="+", type=Path)
    options = parser.parse_args()
    count = len(options.tables)
    figure, (panels,) = plt.subplots(
        1, count, figsize=(3.6 * count, 3.2), layout="constrained", squeeze=False
    )
    for panel, table in zip(panels, options.tables, strict=True):
        draw_panel(panel, table.read_text().splitlines())
    panels[0].set_ylabel("time over the floor")
    panels[-1].legend(frameon=False)
    figure.savefig(options.picture, dpi=90)


if __name__ == "__main__":
    main()
